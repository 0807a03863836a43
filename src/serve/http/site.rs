//! What is the same for a class and for one learner: the page itself, the checks on every request, cookies and errors.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::rejection::JsonRejection;
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use base64::prelude::{BASE64_STANDARD, Engine};
use cookie::{Cookie, SameSite};
use labrun_core::{lab, random};

use crate::error::{Error, Fault, Result};
use crate::page::Page;
use crate::serve::lti::{LAUNCH_PATH, LOGIN_PATH};

const MAX_BODY: usize = 16 << 10;
const COOKIE_DAYS: i64 = 180;
const NOTHING_ELSE: &str = "default-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";
/// An LMS frames these pages and takes a form from them, at an address that no registration names.
const FOR_PLATFORMS: &str = "default-src 'none'; base-uri 'none'";
const ON_EVERY_RESPONSE: [(&str, &str); 6] = [
    ("content-security-policy", NOTHING_ELSE),
    ("cache-control", "no-store"),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "same-origin"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
];

pub struct Site {
    origins: Vec<String>,
    index: String,
    script: Bytes,
    style: Bytes,
}

/// An error as an answer.
pub struct Refusal(pub StatusCode, pub Error);

pub type Answer<T> = Result<T, Refusal>;

impl Refusal {
    pub fn not_signed_in() -> Self {
        Self(StatusCode::UNAUTHORIZED, Error::usage("you are not signed in").with_help("open your link again"))
    }

    pub fn unknown_link() -> Self {
        let error = Error::usage("this link does not work").with_help("see that it is whole, or ask for a new one");
        Self(StatusCode::FORBIDDEN, error)
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self(if error.fault == Fault::Usage { StatusCode::BAD_REQUEST } else { StatusCode::SERVICE_UNAVAILABLE }, error)
    }
}

impl From<JsonRejection> for Refusal {
    fn from(rejection: JsonRejection) -> Self {
        Self(rejection.status(), Error::usage(rejection.body_text()))
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.0, Json(self.1)).into_response()
    }
}

/// Every value of the cookie with this name.
pub fn cookies<'a>(headers: &'a HeaderMap, name: &'a str) -> impl Iterator<Item = String> + 'a {
    let sent = headers.get_all(header::COOKIE).iter().map(|line| String::from_utf8_lossy(line.as_bytes()).into_owned());
    sent.flat_map(Cookie::split_parse)
        .flatten()
        .filter(move |cookie| cookie.name() == name)
        .map(|cookie| cookie.value().to_owned())
}

impl Site {
    pub fn new(Page { index, script, style }: Page, origins: Vec<String>) -> Self {
        // The addresses change with the files, so browsers may keep them.
        let version = lab::digest([&script, &style]);
        let index =
            index.replace("app.js", &format!("app.js?{version}")).replace("app.css", &format!("app.css?{version}"));
        Self { origins, index, script: script.into(), style: style.into() }
    }

    /// The header that sets a cookie, or without a value removes it.
    pub fn set_cookie(&self, name: &str, value: Option<&str>) -> [(HeaderName, String); 1] {
        let cookie =
            Cookie::build((name, value.unwrap_or_default())).path("/").http_only(true).same_site(SameSite::Strict);
        let life = cookie::time::Duration::days(if value.is_some() { COOKIE_DAYS } else { 0 });
        [(header::SET_COOKIE, cookie.secure(self.origins[0].starts_with("https:")).max_age(life).to_string())]
    }

    /// The page with the parameters of an LMS's request in it. It shows nothing that a cookie gives access to.
    pub fn page_for_platform(&self, form: &[u8]) -> Answer<Response> {
        let meta = format!("<meta name=\"lti\" content=\"{}\"></head>", BASE64_STANDARD.encode(form));
        with_policy(&self.index.replace("</head>", &meta), FOR_PLATFORMS)
    }

    /// Adds the page to the routes of `api`, and guards them all.
    pub fn around(self: Arc<Self>, api: Router) -> Router {
        let asset = |kind: &'static str, content: &Bytes| {
            let headers = [(header::CONTENT_TYPE, kind), (header::CACHE_CONTROL, "max-age=31536000, immutable")];
            get((headers, content.clone()))
        };
        let screens = ["/", "/enter", "/lab/{assignment}", "/class", "/class/{assignment}/{learner}"];
        let pages = screens.iter().fold(Router::new(), |pages, screen| pages.route(screen, get(page)));
        api.merge(pages.with_state(Arc::clone(&self)))
            .route("/assets/app.js", asset("text/javascript; charset=utf-8", &self.script))
            .route("/assets/app.css", asset("text/css; charset=utf-8", &self.style))
            .fallback(async || Refusal(StatusCode::NOT_FOUND, Error::usage("there is nothing at this address")))
            .layer(DefaultBodyLimit::max(MAX_BODY))
            .layer(middleware::from_fn_with_state(self, guard))
    }
}

async fn page(State(site): State<Arc<Site>>) -> Answer<Response> {
    with_policy(&site.index, NOTHING_ELSE)
}

fn with_policy(index: &str, base: &str) -> Answer<Response> {
    let nonce = random::hex(16)?;
    // xterm.js colours text through the style attribute.
    let styles = format!("style-src 'self' 'nonce-{nonce}'; style-src-attr 'unsafe-inline'");
    let policy = format!("{base}; script-src 'self'; {styles}; img-src 'self' data:; connect-src 'self'");
    Ok(([(header::CONTENT_SECURITY_POLICY, policy)], Html(index.replace("{{nonce}}", &nonce))).into_response())
}

/// Another site's page may neither write nor open a socket.
async fn guard(State(site): State<Arc<Site>>, request: Request, next: Next) -> Response {
    let headers = request.headers();
    let only_reads = matches!(*request.method(), Method::GET | Method::HEAD) && !headers.contains_key(header::UPGRADE);
    let is_ours = headers.get(header::ORIGIN).is_some_and(|origin| site.origins.iter().any(|own| origin == own));
    // An LMS posts to these, which only answer with the page.
    let is_for_platforms = [LOGIN_PATH, LAUNCH_PATH].contains(&request.uri().path());
    let mut response = if only_reads || is_ours || is_for_platforms {
        next.run(request).await
    } else {
        let error = Error::usage(format!("this server takes requests only from its page at {}", site.origins[0]));
        Refusal(StatusCode::FORBIDDEN, error.with_help("open that address, or serve with another in --url"))
            .into_response()
    };
    for (name, value) in ON_EVERY_RESPONSE {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
