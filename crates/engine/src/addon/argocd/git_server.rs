//! In a seat, the learner reaches the repository only by Git's own protocol, so they cannot touch its hooks or settings.

use std::net::Ipv4Addr;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use tokio::io::AsyncReadExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;

use crate::cluster::{Cluster, Services};
use crate::error::{Context, Error, Result};
use crate::host::Host;
use crate::process::{Child, Lifetime};

/// A seat has a network of its own, so Git's usual port is free.
pub const URL: &str = "git://127.0.0.1/lab.git";
const PORT: u16 = 9418;
const AT_ONCE: usize = 4;
const TIMEOUT: Duration = Duration::from_secs(60);
const SETTINGS: [&str; 4] = ["-c", "receive.maxInputSize=16m", "-c", "receive.fsckObjects=true"];

pub(super) async fn start(cluster: &Cluster, services: &mut Services, origin: PathBuf) -> Result<()> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, PORT)).await.context("serve the lab's repository")?;
    let (host, turns) = (cluster.host.clone(), Arc::new(Semaphore::new(AT_ONCE)));
    services.task("the Git server", async move {
        while let Ok(turn) = Arc::clone(&turns).acquire_owned().await {
            let Ok((client, _)) = listener.accept().await else { continue };
            let (host, origin) = (host.clone(), origin.clone());
            tokio::spawn(async move {
                let answered = tokio::time::timeout(TIMEOUT, serve(&host, &origin, client)).await;
                tracing::debug!(?answered);
                drop(turn);
            });
        }
        Ok(())
    });
    Ok(())
}

/// The client's first packet is its length in four hexadecimal digits, the service's name, and a path that is ignored.
async fn serve(host: &Host, origin: &Path, mut client: TcpStream) -> Result<()> {
    let what = "answer a Git client";
    let mut length = [0; 4];
    client.read_exact(&mut length).await.context(what)?;
    let length = u16::from_str_radix(&String::from_utf8_lossy(&length), 16).context(what)?;
    let mut request = vec![0; length.saturating_sub(4).into()];
    client.read_exact(&mut request).await.context(what)?;
    let is_asked = |service: &&str| request.starts_with(format!("git-{service} ").as_bytes());
    let service = ["upload-pack", "receive-pack"].into_iter().find(is_asked);
    let service = service.ok_or_else(|| Error::usage("the client asked for no service of Git's"))?;

    let client = client.into_std().context(what)?;
    client.set_nonblocking(false).context(what)?;
    let (input, output) = (OwnedFd::from(client.try_clone().context(what)?), OwnedFd::from(client));
    let git = duct::cmd("git", SETTINGS.into_iter().chain([service, "."])).dir(origin);
    let git = git.full_env([("PATH", host.config.path.clone().unwrap_or_default())]);
    let git = Child::spawn(&git.stdin_file(input).stdout_file(output).stderr_null(), Lifetime::Killed).context(what)?;
    git.wait().await.map(drop).context(what)
}
