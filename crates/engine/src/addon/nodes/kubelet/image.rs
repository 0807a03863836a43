//! Whether a container's image can be had, and whom it runs as.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::container::Container;
use super::status::{State, second};
use super::world::{Look, SECRET, decoded, fields};
use crate::addon::events::Event;
use crate::addon::object::{condition, items, text};
use crate::lab::simulate::{Scalar, split_registry};
use crate::text::matches_glob;

/// How long a Pod shows `ErrImagePull` before `ImagePullBackOff`.
const FIRST_TRY: i64 = 3;

/// A registry, a path, a tag and a digest.
static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    let label = "[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?";
    let registry = format!(r"(?:{label}(?:\.{label})*|\[[a-fA-F0-9:]+\])(?::[0-9]+)?");
    let part = "[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*";
    let tag = "[a-zA-Z0-9_][a-zA-Z0-9_.-]{0,127}";
    let algorithm = "[a-zA-Z][a-zA-Z0-9]*(?:[-_+.][a-zA-Z][a-zA-Z0-9]*)*";
    Regex::new(&format!("^(?:{registry}/)?({part}(?:/{part})*)(?::{tag})?(?:@({algorithm}):([0-9a-fA-F]{{32,}}))?$"))
        .expect("the pattern is valid")
});

/// Why `image` is not the name of one.
pub fn objection(image: &str) -> Option<String> {
    if image.len() == 64 && is_lower_hex(image) {
        return Some(format!("invalid repository name ({image}), cannot specify 64-byte hexadecimal strings"));
    }
    let (registry, rest) = split_registry(image);
    let path = rest.split(':').next().unwrap_or_default();
    if path != path.to_lowercase() {
        return Some(format!("invalid reference format: repository name ({path}) must be lowercase"));
    }
    let whole = format!("{registry}/{rest}");
    let Some(parts) = REFERENCE.captures(&whole) else { return Some("invalid reference format".to_owned()) };
    if parts[1].len() > 255 {
        return Some("repository name must not be more than 255 characters".to_owned());
    }
    let digest = parts.get(3)?.as_str();
    let why = match (&parts[2], digest.len()) {
        ("sha256", 64) | ("sha384", 96) | ("sha512", 128) if is_lower_hex(digest) => return None,
        ("sha256", 64) | ("sha384", 96) | ("sha512", 128) => "invalid checksum digest format",
        ("sha256" | "sha384" | "sha512", _) => "invalid checksum digest length",
        _ => "unsupported digest algorithm",
    };
    Some(why.to_owned())
}

fn is_lower_hex(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

/// Gets the image, or else gives the state in which the container waits for it.
pub fn pull(look: &mut Look, container: &Container) -> Result<(), State> {
    let image = text(&container.spec["image"]);
    if let Some(why) = objection(image) {
        let message =
            format!("Failed to apply default image tag {image:?}: couldn't parse image name {image:?}: {why}");
        container.tell(look, Event::warning("InspectFailed", &message));
        return Err(give_up(look, container, "InvalidImageName", message));
    }
    let is_listed = look.table().is_none() || container.image.is_some();
    if container.spec["imagePullPolicy"] == "Never" && (!is_listed || container.does.pull_secret) {
        let message = format!("Container image {image:?} is not present with pull policy of Never");
        container.tell(look, Event::warning("ErrImageNeverPull", &message));
        return Err(give_up(look, container, "ErrImageNeverPull", message));
    }
    let (registry, rest) = split_registry(image);
    let whole = format!("{registry}/{rest}{}", if rest.contains([':', '@']) { "" } else { ":latest" });
    let failure = format!("failed to pull and unpack image {whole:?}: failed to resolve reference {whole:?}");
    if !is_listed {
        let message = format!("rpc error: code = NotFound desc = {failure}: {whole}: not found");
        return Err(back_off(look, container, message));
    }
    if container.does.pull_secret && !has_login(look, registry, &rest) {
        let cause = "pull access denied, repository does not exist or may require authorization";
        let message = format!("{failure}: {cause}: authorization failed: no basic auth credentials");
        return Err(back_off(look, container, message));
    }
    Ok(())
}

fn give_up(look: &mut Look, container: &Container, reason: &str, message: String) -> State {
    container.tell(look, Event::warning("Failed", format!("Error: {reason}")));
    State::waiting(reason, message)
}

fn back_off(look: &mut Look, container: &Container, cause: String) -> State {
    let image = text(&container.spec["image"]);
    let since = second(&condition(look.pod, "ContainersReady")["lastTransitionTime"]).unwrap_or(look.world.now);
    let is_first = !container.status.waits_for("ErrImagePull") && !container.status.waits_for("ImagePullBackOff");
    if is_first {
        container.tell(look, Event::normal("Pulling", format!("Pulling image {image:?}")));
    }
    container.tell(look, Event::warning("Failed", format!("Failed to pull image {image:?}: {cause}")));
    if is_first {
        look.has_come(look.world.now + FIRST_TRY);
    }
    if is_first || container.status.waits_for("ErrImagePull") && !look.has_come(since + FIRST_TRY) {
        return give_up(look, container, "ErrImagePull", cause);
    }
    let message = format!("Back-off pulling image {image:?}");
    container.tell(look, Event { is_lasting: true, ..Event::normal("BackOff", &message) });
    give_up(look, container, "ImagePullBackOff", format!("{message}: ErrImagePull: {cause}"))
}

/// Whether one of the Pod's pull Secrets has an entry for this registry. Nothing can tell if its password is right.
fn has_login(look: &Look, registry: &str, path: &str) -> bool {
    let names = items(&look.pod["spec"]["imagePullSecrets"]).iter().map(|reference| text(&reference["name"]));
    names.filter_map(|name| look.find(SECRET, name)).any(|secret| {
        let parsed = |key: &str| serde_json::from_str::<Value>(&decoded(&secret["data"][key])).unwrap_or_default();
        let logins = match text(&secret["type"]) {
            "kubernetes.io/dockerconfigjson" => parsed(".dockerconfigjson")["auths"].clone(),
            "kubernetes.io/dockercfg" => parsed(".dockercfg"),
            _ => Value::Null,
        };
        fields(&logins).any(|(server, _)| covers(server, registry, path))
    })
}

fn covers(server: &str, registry: &str, path: &str) -> bool {
    let server = server.split_once("://").map_or(server, |(_, rest)| rest);
    let (host, prefix) = server.split_once('/').unwrap_or((server, ""));
    let host = if host == "index.docker.io" { "docker.io" } else { host };
    let prefix = prefix.strip_prefix("v1/").or_else(|| prefix.strip_prefix("v2/")).unwrap_or(prefix);
    matches_glob(host, registry) && path.starts_with(prefix)
}

/// Warns of pull Secrets that do not exist, as a kubelet does whether or not it needs them.
pub fn warn_of_missing_secrets(look: &mut Look) {
    let names = items(&look.pod["spec"]["imagePullSecrets"]).iter().map(|reference| text(&reference["name"]));
    let missing: Vec<_> = names.filter(|name| !name.is_empty() && look.find(SECRET, name).is_none()).collect();
    if !missing.is_empty() {
        let message = format!(
            "Unable to retrieve some image pull secrets ({}); attempting to pull the image may not succeed.",
            missing.join(", ")
        );
        look.events.push(Event::warning("FailedToRetrieveImagePullSecret", message));
    }
}

/// Refuses a container that must not run as root, and might.
pub fn ensure_user(look: &Look, container: &Container) -> Result<(), String> {
    let setting = |key| container.security(look, key);
    if *setting("runAsNonRoot") != true {
        return Ok(());
    }
    let user = container.does.user.as_ref().map(Scalar::text).unwrap_or_default();
    let user = user.split(':').next().filter(|user| !user.is_empty()).unwrap_or("0");
    let why = match (setting("runAsUser").as_i64(), user.parse::<i64>()) {
        (Some(0), _) => "container's runAsUser breaks non-root policy".to_owned(),
        (None, Ok(0)) => "container has runAsNonRoot and image will run as root".to_owned(),
        (None, Err(_)) => {
            format!(
                "container has runAsNonRoot and image has non-numeric user ({user}), cannot verify user is non-root"
            )
        }
        (Some(_), _) | (None, Ok(_)) => return Ok(()),
    };
    Err(format!("{why} (pod: {:?}, container: {})", look.title(), container.name()))
}
