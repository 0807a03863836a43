"""The Pods and Jobs that both kubelets are given, and what is then mended. lab/lab.yaml says what each command does."""

from typing import Any

Object = dict[str, Any]

IMAGE = "busybox:local"
SLEEP = ["sleep", "3600"]
SERVE = "mkdir /www; echo ok >/www/healthz; exec httpd -f -p 8080 -h /www"


def thing(kind: str, name: str, api: str = "v1", **fields: Any) -> Object:
    return {"apiVersion": api, "kind": kind, "metadata": {"name": name}, **fields}


def box(script: str = "", name: str = "app", **fields: Any) -> Object:
    return {"name": name, "image": IMAGE, "command": ["sh", "-c", script] if script else SLEEP, **fields}


def pod(name: str, *containers: Object, held: bool = False, **spec: Any) -> Object:
    made = thing("Pod", name, spec={"containers": containers or [box()], "terminationGracePeriodSeconds": 1, **spec})
    made["metadata"]["finalizers"] = ["example.com/hold"] if held else []
    return made


def job(name: str, container: Object, policy: str, **spec: Any) -> Object:
    template = {"spec": pod(name, container, restartPolicy=policy)["spec"]}
    return thing("Job", name, "batch/v1", spec={"template": template, **spec})


def controller(kind: str, name: str, container: Object, **spec: Any) -> Object:
    labels = {"app": name}
    template = {"metadata": {"labels": labels}, "spec": pod(name, container)["spec"]}
    return thing(kind, name, "apps/v1", spec={"selector": {"matchLabels": labels}, "template": template, **spec})


def key(kind: str, name: str, wanted: str, variable: str = "X", **more: Any) -> list[Object]:
    return [{"name": variable, "valueFrom": {f"{kind}KeyRef": {"name": name, "key": wanted, **more}}}]


def mounting(name: str, source: Object, script: str = "", mount: Object | None = None, **spec: Any) -> Object:
    mounts = [{"name": "v", "mountPath": "/v", **(mount or {})}]
    return pod(name, box(script, volumeMounts=mounts), volumes=[{"name": "v", **source}], **spec)


def probe(action: str, timing: Object | None = None, **fields: Any) -> Object:
    return {action: fields, "periodSeconds": 3, "timeoutSeconds": 5, **(timing or {})}


def claim(name: str, storage_class: str, **more: str) -> Object:
    spec = {"accessModes": ["ReadWriteOnce"], "storageClassName": storage_class, **more}
    return thing("PersistentVolumeClaim", name, spec={**spec, "resources": {"requests": {"storage": "1Mi"}}})


def volume(storage_class: str, **more: str) -> Object:
    spec = {"accessModes": ["ReadWriteOnce"], "storageClassName": storage_class, "capacity": {"storage": "1Mi"}}
    return thing("PersistentVolume", storage_class, spec={**spec, **more, "hostPath": {"path": f"/mnt/{storage_class}"}})


def variables() -> list[Object]:
    needs = 'test -n "$URL" || exit 1; exec sleep 3600'
    exact = 'test "$URL" = db:5432 || exit 1; exec sleep 3600'
    host = {"name": "HOST", "value": "db"}
    return [
        pod("env-sound", box(env=key("configMap", "settings", "COLOUR") + key("secret", "login", "user", "Y"))),
        pod("env-no-map", box(env=key("configMap", "later", "A"))),
        pod("env-no-key", box(env=key("configMap", "settings", "SIZE"))),
        pod("env-binary-key", box(env=key("configMap", "settings", "blob"))),
        pod("env-no-secret", box(env=key("secret", "later", "A"))),
        pod("env-no-secret-key", box(env=key("secret", "login", "password"))),
        pod("env-optional", box(env=key("secret", "never", "A", optional=True))),
        pod("from-no-map", box(envFrom=[{"configMapRef": {"name": "later"}}])),
        pod("from-no-secret", box(envFrom=[{"secretRef": {"name": "never"}}])),
        pod("from-optional", box(envFrom=[{"configMapRef": {"name": "never", "optional": True}}])),
        pod("from-before-env", box(env=key("secret", "never", "A"), envFrom=[{"configMapRef": {"name": "never"}}])),
        pod("env-deleted", box(env=key("configMap", "doomed", "A"))),
        pod("env-one-of-two", box(), box(name="second", env=key("configMap", "later", "A"))),
        pod("env-never-restarts", box(env=key("configMap", "later", "A")), restartPolicy="Never"),
        pod("needs-unset", box(needs)),
        pod("needs-later", box(needs, env=key("configMap", "later", "A", "URL", optional=True))),
        pod("needs-expanded", box(exact, env=[host, {"name": "URL", "value": "$(HOST):5432"}])),
        pod("needs-expanded-early", box(exact, env=[{"name": "URL", "value": "$(HOST):5432"}, host])),
        pod("needs-prefix", box(exact, envFrom=[{"prefix": "U", "secretRef": {"name": "login"}}])),
    ]


def volumes(node: str) -> list[Object]:
    size = [{"key": "SIZE", "path": "size"}]
    needs = "test -f /v/COLOUR || exit 1; exec sleep 3600"
    settings = {"configMap": {"name": "settings"}}
    return [
        mounting("vol-no-map", {"configMap": {"name": "later"}}),
        mounting("vol-no-secret", {"secret": {"secretName": "later"}}),
        mounting("vol-optional", {"secret": {"secretName": "never", "optional": True}}),
        mounting("vol-no-item", {"configMap": {"name": "settings", "items": size}}),
        mounting("vol-no-secret-item", {"secret": {"secretName": "login", "items": size}}),
        mounting("vol-optional-item", {"configMap": {"name": "settings", "items": size, "optional": True}}),
        mounting("vol-projected", {"projected": {"sources": [settings, {"secret": {"name": "later"}}]}}),
        mounting(
            "vol-projected-two",
            {"projected": {"sources": [{"configMap": {"name": "never"}}, {"secret": {"name": "never"}}]}},
        ),
        mounting("vol-projected-item", {"projected": {"sources": [{"secret": {"name": "login", "items": size}}]}}),
        mounting("vol-deleted", {"configMap": {"name": "doomed"}}),
        mounting("vol-host-absent", {"hostPath": {"path": "/no/such", "type": "Directory"}}),
        mounting("vol-host-no-file", {"hostPath": {"path": "/tmp", "type": "File"}}),
        mounting("vol-host-there", {"hostPath": {"path": "/var/log", "type": "Directory"}}),
        mounting("vol-host-made", {"hostPath": {"path": "/mnt/made", "type": "DirectoryOrCreate"}}),
        mounting("vol-no-driver", {"csi": {"driver": "none.example.com"}}),
        mounting("vol-no-subpath", settings, mount={"subPath": "nothing"}),
        mounting("vol-subpath-unset", {"emptyDir": {}}, mount={"subPathExpr": "$(WHO)"}),
        mounting("claim-bound", {"persistentVolumeClaim": {"claimName": "bound"}}),
        mounting("claim-unbound", {"persistentVolumeClaim": {"claimName": "unbound"}}),
        mounting("claim-absent", {"persistentVolumeClaim": {"claimName": "never"}}),
        mounting("claim-unbound-placed", {"persistentVolumeClaim": {"claimName": "unbound"}}, nodeName=node),
        mounting("claim-absent-placed", {"persistentVolumeClaim": {"claimName": "never"}}, nodeName=node),
        mounting("claim-block", {"persistentVolumeClaim": {"claimName": "block"}}),
        mounting("file-projected", {"projected": {"sources": [{"secret": {"name": "never", "optional": True}}, settings]}}, needs),
        mounting("file-renamed", {"configMap": {"name": "settings", "items": [{"key": "COLOUR", "path": "colour"}]}}, needs),
        mounting("file-subpath-on-folder", settings, needs, {"subPath": "COLOUR"}),
        mounting("file-given", settings, needs),
        mounting("file-elsewhere", settings, needs, {"mountPath": "/w"}),
        mounting("file-subpath", settings, needs, {"mountPath": "/v/COLOUR", "subPath": "COLOUR"}),
        mounting("file-empty", {"emptyDir": {}}, needs),
        mounting("init-no-volume", {"configMap": {"name": "later"}}, initContainers=[box("exit 0", "first")]),
        pod("vol-unmounted", volumes=[{"name": "v", "configMap": {"name": "never"}}]),
    ]


def images() -> list[Object]:
    non_root = {"runAsNonRoot": True}
    return [
        pod("image-upper", box(image="Busybox:local")),
        pod("image-two-tags", box(image="busybox:a:b")),
        pod("image-short-digest", box(image="busybox@sha256:abc")),
        pod("image-url", box(image="https://example.com/busybox")),
        pod("image-absent", box(image="absent:1")),
        pod("image-mended", box(image="absent:2")),
        pod("image-never", box(image="absent:1", imagePullPolicy="Never")),
        pod("image-never-there", box(imagePullPolicy="Never")),
        pod("image-long-name", box(image="docker.io/library/busybox:local")),
        pod("image-changed"),
        pod("image-broken"),
        pod("image-changed-never", restartPolicy="Never"),
        pod("image-changed-crashing", box("echo broken; exit 3")),
        pod("image-one-of-two", box(), box(name="second", image="absent:1")),
        pod("image-and-no-map", box(image="absent:1", env=key("configMap", "never", "A"))),
        pod("image-no-pull-secret", imagePullSecrets=[{"name": "never"}]),
        pod("root-image", securityContext=non_root),
        pod("root-container", box(securityContext={**non_root, "runAsUser": 0}), securityContext={"runAsUser": 5}),
        pod("root-allowed", box(securityContext={"runAsNonRoot": False}), securityContext=non_root),
        pod("root-avoided", box(securityContext=non_root), securityContext={"runAsUser": 1000}),
        pod("root-and-no-map", box(env=key("configMap", "never", "A")), securityContext=non_root),
        pod("user-number", box(image="busybox:1000"), securityContext=non_root),
        pod("user-name", box(image="busybox:nobody"), securityContext=non_root),
    ]


def exits() -> list[Object]:
    greedy = box("head -c 200m /dev/zero | tail", resources={"limits": {"memory": "32Mi"}})
    return [
        pod("exit-3-always", box("echo broken; exit 3")),
        pod("exit-0-always", box("exit 0")),
        pod("exit-0-never", box("exit 0"), restartPolicy="Never"),
        pod("exit-3-never", box("echo broken; exit 3"), restartPolicy="Never"),
        pod("exit-0-on-failure", box("exit 0"), restartPolicy="OnFailure"),
        pod("exit-3-on-failure", box("echo broken; exit 3"), restartPolicy="OnFailure"),
        pod("exit-later", box("sleep 5"), restartPolicy="Never"),
        pod("exit-one-of-two", box(), box("exit 0", "second"), restartPolicy="Never"),
        pod("exit-crash-one-of-two", box(), box("echo broken; exit 3", "second")),
        pod(
            "exit-message",
            box("echo broken; exit 3", terminationMessagePolicy="FallbackToLogsOnError"),
            restartPolicy="Never",
        ),
        pod("start-absent", box(command=["absent"])),
        pod("start-absent-never", box(command=["/bin/absent"]), restartPolicy="Never"),
        pod("oom-always", greedy),
        pod("oom-never", greedy, restartPolicy="Never"),
        pod("deadline", activeDeadlineSeconds=100),
        pod("deadline-waiting", box(env=key("configMap", "never", "A")), activeDeadlineSeconds=100),
        pod("hook-fails", box(lifecycle={"postStart": {"exec": {"command": ["false"]}}})),
        pod("hook-closed", box(lifecycle={"postStart": {"httpGet": {"port": 81}}}), restartPolicy="Never"),
        pod("hook-absent", box(lifecycle={"postStart": {"exec": {"command": ["absent"]}}}), restartPolicy="Never"),
        pod("exit-mixed-never", box("exit 0"), box("echo broken; exit 3", "second"), restartPolicy="Never"),
        pod("exit-mixed-on-failure", box("exit 0"), box("echo broken; exit 3", "second"), restartPolicy="OnFailure"),
        pod("exit-beside-waiting", box("exit 0"), box(name="second", env=key("secret", "later", "A")), restartPolicy="Never"),
        pod("hook-passes", box(lifecycle={"postStart": {"exec": {"command": ["true"]}}})),
        job("job-completes", box("exit 0"), "Never", completions=2),
        job("job-fails", box("echo broken; exit 3"), "Never", backoffLimit=1),
        job("job-restarts", box("echo broken; exit 3"), "OnFailure", backoffLimit=1),
    ]


def init_containers() -> list[Object]:
    done, sidecar = box("exit 0", "first"), box(name="side", restartPolicy="Always")
    fails = box("echo broken; exit 3", "second")
    closed = probe("tcpSocket", {"failureThreshold": 1000}, port=81)
    return [
        pod("init-sound", initContainers=[done, box("exit 0", "second")]),
        pod("init-for-ever", initContainers=[done, box(name="second")]),
        pod("init-fails", initContainers=[done, fails]),
        pod("init-fails-never", initContainers=[fails, done], restartPolicy="Never"),
        pod("init-no-map", initContainers=[{**done, "env": key("configMap", "later", "A")}]),
        pod("init-no-image", initContainers=[{**done, "image": "absent:1"}]),
        pod("init-then-no-map", box(env=key("configMap", "later", "A")), initContainers=[done]),
        pod("init-absent", initContainers=[box(name="first", command=["absent"])], restartPolicy="Never"),
        pod("init-fails-on-failure", initContainers=[fails], restartPolicy="OnFailure"),
        pod("init-root", initContainers=[done], securityContext={"runAsNonRoot": True}),
        pod("init-deadline", initContainers=[box(name="first")], activeDeadlineSeconds=100),
        pod("init-image-mended", initContainers=[{**done, "image": "absent:2"}]),
        pod("init-deleted-held", initContainers=[box(name="first")], held=True),
        pod("sidecar-no-map", initContainers=[{**sidecar, "env": key("configMap", "later", "A")}]),
        pod("sidecar-then-fails", initContainers=[sidecar, fails], restartPolicy="Never"),
        pod("sidecar-main-fails", box("echo broken; exit 3"), initContainers=[sidecar], restartPolicy="Never"),
        pod("sidecar-killed", initContainers=[{**sidecar, "livenessProbe": probe("tcpSocket", port=81)}]),
        pod("sidecar-crashes", initContainers=[{**fails, "restartPolicy": "Always", "startupProbe": closed}]),
        pod("sidecar-sound", initContainers=[sidecar, done]),
        pod("sidecar-ends", box("exit 0"), initContainers=[sidecar], restartPolicy="Never"),
        pod("sidecar-not-started", initContainers=[{**sidecar, "startupProbe": closed}]),
        pod("sidecar-not-ready", initContainers=[{**sidecar, "readinessProbe": closed}]),
    ]


def probes() -> list[Object]:
    ports = [{"name": "web", "containerPort": 8080}]
    sound, wrong = probe("httpGet", port=8080, path="/healthz"), probe("httpGet", port=8080, path="/wrong")
    patient = probe("tcpSocket", {"failureThreshold": 100}, port=8080)
    return [
        pod("ready-http", box(SERVE, readinessProbe=sound)),
        pod("ready-named", box(SERVE, ports=ports, readinessProbe=probe("httpGet", port="web", path="healthz?a=1"))),
        pod("ready-no-name", box(SERVE, readinessProbe=probe("httpGet", port="web"))),
        pod("ready-404", box(SERVE, readinessProbe=wrong)),
        pod("ready-closed", box(SERVE, readinessProbe=probe("httpGet", port=81))),
        pod("ready-tcp-closed", box(readinessProbe=probe("tcpSocket", port=81))),
        pod("ready-grpc-closed", box(readinessProbe=probe("grpc", {"timeoutSeconds": 1}, port=81))),
        pod("ready-exec-fails", box(readinessProbe=probe("exec", command=["false"]))),
        pod("ready-exec-absent", box(readinessProbe=probe("exec", command=["absent"]))),
        pod("ready-neighbour", box(SERVE), box(name="second", readinessProbe=sound)),
        pod("ready-delayed", box(SERVE, readinessProbe={**sound, "initialDelaySeconds": 3000})),
        pod("live-404", box(SERVE, livenessProbe={**wrong, "failureThreshold": 1, "initialDelaySeconds": 2})),
        pod("live-closed-never", box(livenessProbe=probe("tcpSocket", port=81)), restartPolicy="Never"),
        pod("live-no-name", box(SERVE, livenessProbe=probe("tcpSocket", port="web"))),
        pod("slow-killed", box(f"sleep 30; {SERVE}", livenessProbe=sound), restartPolicy="Never"),
        pod("slow-protected", box(f"sleep 30; {SERVE}", livenessProbe=sound, startupProbe=patient)),
        pod("startup-fails", box(startupProbe=probe("tcpSocket", port=81)), restartPolicy="Never"),
        pod("startup-restarts", box(startupProbe=probe("tcpSocket", port=81))),
        pod("startup-holds-liveness", box(startupProbe={**patient, "failureThreshold": 1000}, livenessProbe=sound)),
        pod("live-on-failure", box(livenessProbe=probe("exec", command=["false"])), restartPolicy="OnFailure"),
        pod("live-exec-absent", box(livenessProbe=probe("exec", command=["absent"]))),
        pod("ready-localhost", box(SERVE, readinessProbe=probe("tcpSocket", port=8080, host="127.0.0.1"))),
        pod("gated", readinessGates=[{"conditionType": "example.com/open"}]),
        pod("gate-closed", readinessGates=[{"conditionType": "example.com/open"}]),
    ]


def admission(node: str) -> list[Object]:
    port = box(ports=[{"containerPort": 80, "hostPort": 8099}])
    return [
        pod("placed", port, nodeName=node),
        pod("placed-same-port", port, nodeName=node),
        pod("placed-selector", nodeName=node, nodeSelector={"disk": "none"}),
        pod("placed-cpu", box(resources={"requests": {"cpu": "500"}}), nodeName=node),
        pod("placed-memory", box(resources={"requests": {"memory": "9Ti"}}), nodeName=node),
        pod("placed-windows", nodeName=node, os={"name": "windows"}),
        pod("sysctl", securityContext={"sysctls": [{"name": "net.core.somaxconn", "value": "1024"}]}),
        pod("host-network", hostNetwork=True),
        pod("deleted"),
        pod("deleted-held", held=True),
        pod("deleted-held-crashing", box("echo broken; exit 3"), held=True),
        pod("deleted-held-waiting", box(env=key("secret", "never", "A")), held=True),
        pod("wants-disk", box(resources={"requests": {"ephemeral-storage": "1Mi"}})),
        pod("wants-amd64", nodeSelector={"kubernetes.io/arch": "amd64"}),
        pod("resized", box(resources={"requests": {"cpu": "10m"}})),
        pod("resized-too-far", box(resources={"requests": {"cpu": "10m"}})),
    ]


def runtime() -> list[Object]:
    seccomp = {"seccompProfile": {"type": "Localhost", "localhostProfile": "absent.json"}}
    volumes = [{"name": "v", "configMap": {"name": "settings"}}, {"name": "w", "secret": {"secretName": "login"}}]
    outer = {"name": "v", "mountPath": "/v"}
    inner = {"name": "w", "mountPath": "/v/user", "subPath": "user"}
    return [
        pod("seccomp-pod", securityContext=seccomp),
        pod("seccomp-container", box(securityContext=seccomp)),
        pod("seccomp-default", securityContext={"seccompProfile": {"type": "RuntimeDefault"}}),
        pod("group-only", securityContext={"runAsGroup": 3000}),
        pod("memory-millibytes", box(resources={"limits": {"memory": "128m"}})),
        pod("memory-bytes", box(resources={"limits": {"memory": "128"}})),
        pod("memory-one-of-two", box(), box(name="second", resources={"limits": {"memory": "128"}})),
        pod("mount-file-in-map", box(volumeMounts=[outer, inner]), volumes=volumes),
        pod("mount-folder-in-map", box(volumeMounts=[outer, {"name": "w", "mountPath": "/v/w"}]), volumes=volumes),
        mounting("mount-over-token", {"secret": {"secretName": "login"}}, mount={"mountPath": "/var/run/secrets"}),
        pod("memory-kilobytes", box(resources={"limits": {"memory": "128Ki"}})),
        pod("long-fqdn", hostname="h" * 30, subdomain="s" * 30, setHostnameAsFQDN=True),
    ]


def controllers() -> list[Object]:
    waiting = box(env=key("configMap", "later", "A"))
    return [
        controller("StatefulSet", "ordered", waiting, replicas=2),
        controller("DaemonSet", "daemon-waiting", waiting),
    ]


def referred_to() -> list[Object]:
    return [
        thing("ConfigMap", "settings", data={"COLOUR": "teal"}, binaryData={"blob": "AA=="}),
        thing("ConfigMap", "doomed", data={"A": "1"}),
        thing("Secret", "login", stringData={"user": "shop", "RL": "db:5432"}),
        volume("early"),
        claim("bound", "early"),
        claim("unbound", "late"),
        volume("raw", volumeMode="Block"),
        claim("block", "raw", volumeMode="Block"),
    ]


def workloads(node: str) -> list[Object]:
    of_objects = variables() + volumes(node) + admission(node) + runtime() + controllers()
    return of_objects + images() + exits() + init_containers() + probes()


def added_later() -> list[Object]:
    return [
        thing("ConfigMap", "later", data={"A": "1"}),
        thing("Secret", "later", stringData={"A": "1"}),
        volume("late"),
    ]


def gate(name: str, status: str) -> list[str]:
    condition = f'{{"status":{{"conditions":[{{"type":"example.com/open","status":"{status}"}}]}}}}'
    return ["patch", "pod", name, "--subresource=status", "-p", condition]


def resize(name: str, cpu: str) -> list[str]:
    container = f'{{"name":"app","resources":{{"requests":{{"cpu":"{cpu}"}}}}}}'
    return ["patch", "pod", name, "--subresource=resize", "-p", f'{{"spec":{{"containers":[{container}]}}}}']


CHANGES = [
    ["patch", "configmap", "settings", "-p", '{"data":{"SIZE":"2"}}'],
    ["patch", "secret", "login", "-p", '{"stringData":{"password":"x","SIZE":"2"}}'],
    ["delete", "configmap", "doomed"],
    ["set", "image", "pod/image-mended", f"app={IMAGE}"],
    ["set", "image", "pod/image-changed", "pod/image-changed-never", "pod/image-changed-crashing", "app=busybox:1000"],
    ["set", "image", "pod/init-image-mended", f"first={IMAGE}"],
    ["set", "image", "pod/image-broken", "app=absent:3"],
    ["delete", "pod", "deleted", "deleted-held", "deleted-held-crashing", "deleted-held-waiting", "init-deleted-held", "--wait=false"],
    resize("resized", "20m"),
    resize("resized-too-far", "500"),
    gate("gated", "True"),
    gate("gate-closed", "False"),
]
