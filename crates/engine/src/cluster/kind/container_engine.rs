//! The container engine that holds kind's nodes, driven through its own command.

use std::net::IpAddr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::error::{Context, Error, Result};
use crate::host::Host;
use crate::process::{Child, Lifetime};
use crate::text;

const ENGINES: [&str; 2] = ["docker", "podman"];
/// For a request that moves no image.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(90);

/// The name of the engine's command.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct ContainerEngine(pub String);

impl ContainerEngine {
    pub fn find(host: &Host) -> Result<Self> {
        let wanted = host.config.kind.provider.as_deref().map_or(ENGINES.to_vec(), |name| vec![name]);
        let found = wanted.iter().find(|name| host.on_path(name).is_some());
        found.map(|name| Self((*name).to_owned())).ok_or_else(|| {
            Error::environment(format!("kind needs a container engine, and PATH has no {}", wanted.join(" or ")))
                .with_help("install Docker; or, on x86-64 Linux, run a lab that needs no Pods with `--backend local`")
        })
    }

    /// Makes sure that the engine is on this machine and answers this user.
    pub async fn probe(&self, host: &Host) -> Result<()> {
        if let Some(address) =
            host.config.kind.docker_host.as_ref().filter(|address| self.0 == "docker" && is_remote(address))
        {
            return Err(Error::environment(format!("DOCKER_HOST names another machine, {address}"))
                .with_help("unset it: the node shares files with labrun and listens on loopback"));
        }
        self.run(&["version"]).await.map(drop).map_err(|error| {
            let remedy = if error.message.to_lowercase().contains("permission denied") {
                format!("join the `{0}` group (`sudo usermod -aG {0} $USER`) and log in again", self.0)
            } else {
                format!("start the engine, and try again once `{} version` works", self.0)
            };
            error.with_help(remedy)
        })
    }

    /// Runs the engine's command and gives what it printed.
    pub async fn run(&self, arguments: &[&str]) -> Result<String> {
        output(&format!("{} {}", self.0, arguments[0]), &duct::cmd(&self.0, arguments), REQUEST_TIMEOUT).await
    }

    /// The names of all containers, running or not, whose name holds `part`.
    pub async fn containers(&self, part: &str) -> Result<Vec<String>> {
        let names = self.run(&["ps", "--all", "--filter", &format!("name={part}"), "--format", "{{.Names}}"]).await?;
        Ok(names.lines().map(str::to_owned).collect())
    }

    pub async fn remove(&self, container: &str) -> Result<()> {
        self.run(&["rm", "--force", "--volumes", container]).await.map(drop)
    }

    /// As [`Self::remove`], but blocking. Says whether it worked.
    pub fn remove_now(&self, container: &str) -> bool {
        let command =
            duct::cmd!(&self.0, "rm", "--force", "--volumes", container).stdin_null().stdout_null().stderr_null();
        command.start().is_ok_and(|removal| matches!(removal.wait_timeout(REQUEST_TIMEOUT), Ok(Some(_))))
    }

    /// Returns once `container` has stopped.
    pub async fn wait(&self, container: &str) -> Result<()> {
        output(&format!("{} wait", self.0), &duct::cmd!(&self.0, "wait", container), Duration::MAX).await.map(drop)
    }
}

/// Runs a command in the user's own environment, which says where the engine is. Dropping the future ends it.
pub(super) async fn output(name: &str, command: &duct::Expression, timeout: Duration) -> Result<String> {
    let what = format!("run `{name}`");
    let child =
        Child::spawn(&command.stdin_null().stdout_capture().stderr_capture(), Lifetime::Killed).context(&what)?;
    let Ok(ended) = tokio::time::timeout(timeout, child.wait()).await else {
        return Err(Error::environment(format!("`{name}` was still running after {} s", timeout.as_secs())));
    };
    let ended = ended.context(what)?;
    if ended.status.success() {
        return Ok(String::from_utf8_lossy(&ended.stdout).trim().to_owned());
    }
    Err(Error::environment(format!("`{name}` failed: {}", complaint(&String::from_utf8_lossy(&ended.stderr)))))
}

/// kind names its trouble on one line, and may follow that with pages of kubeadm's output.
fn complaint(stderr: &str) -> String {
    match stderr.split_once("ERROR: ").map(|(_, rest)| rest.split_once('\n').unwrap_or((rest, ""))) {
        Some((headline, rest)) => format!("{headline}\n{}", text::tail(rest, 4)).trim().to_owned(),
        None => text::tail(stderr, 4),
    }
}

fn is_remote(docker_host: &str) -> bool {
    let Ok(url) = reqwest::Url::parse(docker_host) else { return false };
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    let here = host.is_empty() || host == "localhost" || host.parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback());
    matches!(url.scheme(), "tcp" | "ssh") && !here
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_engine_on_another_machine_is_remote() {
        for here in ["unix:///run/docker.sock", "tcp://127.0.0.1:2375", "tcp://localhost:2375", "tcp://[::1]:2375"] {
            assert!(!is_remote(here), "{here}");
        }
        for away in ["ssh://me@build.invalid", "tcp://build.invalid:2376"] {
            assert!(is_remote(away), "{away}");
        }
    }

    #[test]
    fn kinds_own_error_survives_long_output() {
        let said =
            complaint(&format!("Creating cluster\nERROR: failed to init node\n{}last words\n", "noise\n".repeat(99)));
        assert!(said.starts_with("failed to init node\n") && said.ends_with("last words"), "{said}");
        assert!(said.lines().count() < 7, "{said}");
    }
}
