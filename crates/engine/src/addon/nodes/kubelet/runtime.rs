//! What the container runtime refuses, in the words of containerd and runc.

use std::path::Path;

use serde_json::Value;

use super::container::{Container, Role, command_line};
use super::volumes;
use super::world::Look;
use crate::addon::events::Event;
use crate::addon::object::{items, name, namespace, text, uid};

/// runc itself cannot start under a memory limit of fewer bytes.
const LEAST_MEMORY: i64 = 2 << 20;
/// A Pod's token volume counts against its memory limit, and holds three files of a page each.
const TOKEN_VOLUME: i64 = 3 << 12;
const MAX_HOST_NAME: usize = 64;
const NO_TASK: &str =
    "failed to create containerd task: failed to create shim task: OCI runtime create failed: runc create failed";
const NO_PROCESS: &str = "unable to start container process";

/// The warning with which a Pod stays `ContainerCreating`, although all that its volumes refer to is there.
pub fn sandbox_error(look: &Look, all: &[Container]) -> Option<Event> {
    let spec = &look.pod["spec"];
    let limit = all.first().and_then(|it| it.pod_limit).or(memory_limit(all)).unwrap_or(i64::MAX);
    let mut volumes = items(&spec["volumes"]).iter().map(|volume| text(&volume["name"]));
    if let Some(token) = volumes.find(|name| name.starts_with("kube-api-access-")).filter(|_| limit < TOKEN_VOLUME) {
        let file = format!("{}/volumes/kubernetes.io~projected/{token}/..data/token", folder(look));
        let message = format!("MountVolume.SetUp failed for volume {token:?} : write {file}: no space left on device");
        return Some(Event::warning("FailedMount", message));
    }
    let context = &spec["securityContext"];
    let why = if let Some(host) = full_host_name(look.pod).filter(|host| host.len() > MAX_HOST_NAME) {
        format!(
            "failed to construct FQDN from pod hostname and cluster domain, FQDN {host} is too long \
             ({MAX_HOST_NAME} characters is the max, {} characters requested)",
            host.len()
        )
    } else if let Some(group) = context["runAsGroup"].as_i64().filter(|_| context["runAsUser"].is_null()) {
        // The misspelling is containerd's.
        format!(
            "rpc error: code = Unknown desc = failed to generate sanbdox container spec options: \
             failed to generate user string: user group \"{group}\" is specified without user"
        )
    } else if limit < LEAST_MEMORY {
        let cause = "container init was OOM-killed (memory limit too low?)";
        format!("rpc error: code = Unknown desc = {NO_TASK}: {NO_PROCESS}: {cause}: unknown")
    } else {
        return None;
    };
    Some(Event::warning("FailedCreatePodSandBox", format!("Failed to create pod sandbox: {why}")))
}

/// Without one of its own, a Pod has a limit only if each of its containers has.
fn memory_limit(all: &[Container]) -> Option<i64> {
    let together: Option<i64> = all.iter().filter(|it| it.serves()).map(Container::memory_limit).sum();
    all.iter().filter(|it| it.role == Role::Init).try_fold(together?, |most, it| Some(most.max(it.memory_limit()?)))
}

fn full_host_name(pod: &Value) -> Option<String> {
    let spec = &pod["spec"];
    let subdomain = spec["subdomain"].as_str().filter(|_| spec["setHostnameAsFQDN"] == true)?;
    let host = spec["hostname"].as_str().unwrap_or(name(pod));
    Some(format!("{host:.63}.{subdomain}.{}.svc.cluster.local", namespace(pod)))
}

/// Why a container cannot be made. A new machine has no seccomp profiles of its own.
pub fn create_error(look: &Look, container: &Container) -> Option<String> {
    let profile = container.security(look, "seccompProfile")["localhostProfile"].as_str()?;
    let path = format!("/var/lib/kubelet/seccomp/{profile}");
    let cause = format!("cannot load seccomp profile {path:?}: open {path}: no such file or directory");
    (*container.security(look, "privileged") != true).then(|| format!("failed to create containerd container: {cause}"))
}

/// Why a container that has been made cannot be started.
pub fn start_error<'a>(look: &Look<'a>, container: &Container<'a>) -> Option<String> {
    let in_init = |cause| format!("{NO_PROCESS}: error during container init: {cause}: unknown");
    let why = if let Some((index, mount)) = volumes::file_on_folder(look, container) {
        let source = format!("{}/volume-subpaths/{}/{}/{index}", folder(look), text(&mount["name"]), container.name());
        let target = Path::new("/").join(text(&mount["mountPath"])).display().to_string();
        in_init(format!("error mounting {source:?} to rootfs at {target:?}: mount {source}:{target}: not a directory"))
    } else if let Some(limit) = container.memory_limit().filter(|limit| *limit < LEAST_MEMORY) {
        in_init(format!("error setting cgroup config for procHooks process: unable to set memory limit to {limit}"))
    } else if container.does.not_found == Some(true) {
        no_such_program(command_line(container.spec).first().unwrap_or(&""))
    } else {
        return None;
    };
    Some(format!("{NO_TASK}: {why}"))
}

/// What is said of a program that the image lacks.
pub fn no_such_program(program: &str) -> String {
    let cause = if program.contains('/') {
        format!("stat {program}: no such file or directory")
    } else {
        "executable file not found in $PATH".to_owned()
    };
    format!("{NO_PROCESS}: exec: {program:?}: {cause}: unknown")
}

fn folder(look: &Look) -> String {
    format!("/var/lib/kubelet/pods/{}", uid(look.pod))
}
