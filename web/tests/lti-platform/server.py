"""Open edX's LTI 1.3 platform, lti-consumer-xblock, behind as little HTTP as a browser needs.

Open edX's code makes each login and launch, and verifies labrun's token requests, deep linking responses and scores.
Usage: server.py PORT URL, where URL gives labrun's configuration for Canvas. It prints its own address.
"""

import json
import sys
import uuid
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit
from urllib.request import urlopen

import django
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from django.conf import settings

settings.configure(
    PLATFORM_NAME="Test platform",
    OPENEDX_TELEMETRY=[],
    INSTALLED_APPS=["django.contrib.auth", "django.contrib.contenttypes", "lti_consumer"],
)
django.setup()

# These need Django to be set up.
from lti_consumer.data import Lti1p3LaunchData
from lti_consumer.lti_1p3.consumer import LtiAdvantageConsumer
from lti_consumer.lti_1p3.extensions.rest_framework.parsers import LineItemScoreParser
from lti_consumer.lti_1p3.extensions.rest_framework.serializers import (
    LtiAgsScoreSerializer,
)
from lti_consumer.models import LtiAgsScore
from lti_consumer.utils import get_data_from_cache

SCORE_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
KEY_ID = str(uuid.uuid4())
KEY = rsa.generate_private_key(65537, 2048).private_bytes(
    serialization.Encoding.PEM,
    serialization.PrivateFormat.PKCS8,
    serialization.NoEncryption(),
)

with urlopen(sys.argv[2]) as configuration:
    TOOL = json.load(configuration)

# What deep linking has added to the course, and the scores that were taken.
links: list[dict[str, Any]] = []
scores: list[dict[str, Any]] = []
latest_scores: dict[str, Any] = {}


def consumer() -> Any:
    platform = LtiAdvantageConsumer(
        iss=ORIGIN,
        lti_oidc_url=TOOL["oidc_initiation_url"],
        lti_launch_url=TOOL["target_link_uri"],
        client_id="labrun",
        deployment_id="1",
        rsa_key=KEY,
        rsa_key_id=KEY_ID,
        redirect_uris=[TOOL["target_link_uri"]],
        tool_keyset_url=TOOL["public_jwk_url"],
    )
    placement = TOOL["extensions"][0]["settings"]["placements"][0]
    platform.enable_deep_linking(placement["target_link_uri"], f"{ORIGIN}/picked")
    platform.enable_ags(f"{ORIGIN}/items", f"{ORIGIN}/items/1")
    for link in links[-1:]:
        platform.set_dl_content_launch_parameters(link["url"], link["custom"])
    return platform


def course_page(query: dict[str, str]) -> str:
    """A link that launches the tool for `user`, or with `frame` a frame that does."""
    data = Lti1p3LaunchData(
        user_id=query["user"],
        user_role=query["role"],
        config_id="labrun",
        resource_link_id="link-1",
        context_id=query.get("course", "course-1"),
        message_type=query.get("message", "LtiResourceLinkRequest"),
    )
    url = escape(consumer().prepare_preflight_url(data))
    if "frame" in query:
        return f'<iframe src="{url}" width="720" height="560"></iframe>'
    return f'<a href="{url}">Launch</a>'


def launch_page(query: dict[str, str]) -> str:
    platform, data = consumer(), get_data_from_cache(query["lti_message_hint"])
    platform.set_user_data(data.user_id, data.user_role, f"<b>{data.user_id}")
    platform.set_resource_link_claim(data.resource_link_id)
    platform.set_context_claim(data.context_id)
    inputs = "".join(
        f'<input type="hidden" name="{name}" value="{escape(value)}">'
        for name, value in platform.generate_launch_request(query).items()
    )
    form = f'<form method="post" action="{escape(query["redirect_uri"])}">{inputs}</form>'
    return f"{form}<script>document.forms[0].submit()</script>"


def take_score(token: str, score: dict[str, Any]) -> None:
    if not consumer().check_token(token, [SCORE_SCOPE]):
        raise PermissionError("the token is not for scores")
    serializer = LtiAgsScoreSerializer(latest_scores.get(score["userId"]), data=score)
    serializer.is_valid(raise_exception=True)
    record = LtiAgsScore(**serializer.validated_data)
    record.clean_fields(exclude=["line_item"])
    latest_scores[score["userId"]] = record
    scores.append(score)


class Handler(BaseHTTPRequestHandler):
    def route(self, path: str, query: dict[str, str], body: str) -> object:
        match self.command, path:
            case "GET", "/course":
                return course_page(query)
            case "GET", "/auth":
                return launch_page(query)
            case "GET", "/keys":
                return consumer().get_public_keyset()
            case "GET", "/state":
                return {"links": links, "scores": scores}
            case "POST", "/token":
                return consumer().access_token(dict(parse_qsl(body)))
            case "POST", "/picked":
                token = dict(parse_qsl(body))["JWT"]
                links.extend(consumer().check_and_decode_deep_linking_token(token))
                return "<p>The link was added.</p>"
            case "POST", "/items/1/scores" if (
                self.headers["Content-Type"] == LineItemScoreParser.media_type
            ):
                token = self.headers["Authorization"].removeprefix("Bearer ")
                take_score(token, json.loads(body))
                return {}
        return None

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        answer = self.route(url.path, dict(parse_qsl(url.query)), body)
        is_page = isinstance(answer, str)
        self.send_response(404 if answer is None else 200)
        self.send_header("Content-Type", "text/html" if is_page else "application/json")
        self.end_headers()
        self.wfile.write((str(answer) if is_page else json.dumps(answer)).encode())

    def do_POST(self) -> None:
        self.do_GET()

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        pass


server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler)
# To a browser this is another site than 127.0.0.1, where labrun is.
ORIGIN = f"http://localhost:{server.server_port}"
print(ORIGIN, flush=True)
server.serve_forever()
