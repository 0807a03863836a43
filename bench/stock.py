"""The grading baseline: a control plane with stock flags, taken through op-scale with plain kubectl."""

from __future__ import annotations

import json
import os
import re
import secrets
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path

from measure import PROJECT, output, program

LAB = PROJECT / "labs/op-scale"


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def do_op_scale(folder: Path) -> tuple[float, Path]:
    """How long the boot and the lab took, and the finished workspace."""
    workspace = folder / "op-scale"
    workspace.mkdir(parents=True)
    token, (client, peer, port) = secrets.token_hex(16), (free_port() for _ in range(3))
    (folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
    output(["openssl", "genrsa", "-out", folder / "accounts.key", "2048"])
    (folder / "kubeconfig").write_text(json.dumps({
        "apiVersion": "v1", "kind": "Config", "current-context": "stock",
        "clusters": [{"name": "stock", "cluster": {"server": f"https://127.0.0.1:{port}", "insecure-skip-tls-verify": True}}],
        "users": [{"name": "stock", "user": {"token": token}}],
        "contexts": [{"name": "stock", "context": {"cluster": "stock", "user": "stock"}}],
    }))
    env = {
        "KUBECONFIG": str(folder / "kubeconfig"),
        "KUBECACHEDIR": str(folder / "cache"),
        "PATH": f"{program('kubectl').parent}:{program('jq').parent}:{os.environ['PATH']}",
    }

    def wait_for(*args: str) -> None:
        deadline = time.monotonic() + 120
        while not output([program("kubectl"), *args], codes=(0, 1), env=env).startswith(("ok", "NAME")):
            if time.monotonic() > deadline:
                raise RuntimeError(f"kubectl {' '.join(args)} never succeeded")
            time.sleep(0.1)

    with ExitStack() as running:

        def launch(name: str, flags: str) -> None:
            command = [str(program(name)), *flags.split()]
            process = running.enter_context(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))
            running.callback(process.kill)

        started = time.monotonic()
        etcd = f"http://127.0.0.1:{client}"
        launch("etcd", f"--listen-client-urls={etcd} --advertise-client-urls={etcd} --listen-peer-urls=http://127.0.0.1:{peer}")
        launch("kube-apiserver", f"""--etcd-servers={etcd} --secure-port={port} --bind-address=127.0.0.1 --cert-dir=certificates
            --advertise-address=127.0.0.1 --endpoint-reconciler-type=none --token-auth-file=tokens.csv --authorization-mode=RBAC
            --service-account-issuer=https://stock --service-account-key-file=accounts.key --service-account-signing-key-file=accounts.key""")
        wait_for("get", "--raw", "/readyz")
        launch("kube-controller-manager", "--kubeconfig=kubeconfig --secure-port=0 --flex-volume-plugin-dir=plugins")
        wait_for("get", "serviceaccount", "default")
        time.sleep(1)
        for step in re.findall(r"^  - id: (\S+)", (LAB / "lab.yaml").read_text(), re.MULTILINE):
            for file in (LAB / "steps" / step).glob("solution/*"):
                Path(shutil.copy(file, workspace)).chmod(0o755)
            output(["bash", "-euo", "pipefail", LAB / "steps" / step / "solve.sh"], env=env, cwd=workspace)
        return time.monotonic() - started, workspace
