//! Argo CD's controller, repository server and API server, and the valkey that is their cache.

use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};

use tokio::net::TcpStream;

use super::repository::Access;
use super::settings::Secrets;
use super::{ARGOCD, NAMESPACE, USER, VALKEY, home};
use crate::cluster::{Cluster, Program, Services, free_port, path_string, wait_until};
use crate::error::{Error, Result};
use crate::process::{Os, Platform, ServerSandbox};
use crate::store;

/// Another program can take a free port before a server binds it.
const PORT_TRIES: usize = 4;
const PORTS: std::ops::Range<u16> = 12_000..30_000;
const CACHE_SOCKET: &str = "valkey.sock";
/// In bytes. Linux allows four more than macOS.
const MAX_SOCKET_PATH: usize = 103;
/// For services that are not run. Their default names would be looked up in DNS.
const NOWHERE: &str = "127.0.0.1:1";

/// Starts them all, and gives the port of Argo CD's API.
pub(super) async fn start(cluster: &Cluster, services: &mut Services, secrets: &Secrets, git: &Access) -> Result<u16> {
    let servers = Servers { cluster, secrets, dir: home(cluster).join("run") };
    store::remove_dir(&servers.dir)?;
    store::private_dir(&servers.dir)?;
    services.program("valkey", &servers.valkey()?)?;
    services.alongside(wait_until("start valkey", || async { Ok(servers.dir.join(CACHE_SOCKET).exists()) })).await?;

    let mut tries_left = PORT_TRIES;
    loop {
        tries_left -= 1;
        let (repo_port, api_port) = ports()?;
        let repo = services.launcher.launch("argocd-repo-server", &servers.repo_server(repo_port, git)?)?;
        let api = services.launcher.launch("argocd-server", &servers.api_server(api_port, repo_port)?)?;
        let listening = async { tokio::try_join!(await_port(&repo, repo_port), await_port(&api, api_port)) };
        match services.alongside(listening).await {
            Ok(_) => {
                services.adopt(repo);
                services.adopt(api);
                services.program("argocd-application-controller", &servers.controller(repo_port)?)?;
                return Ok(api_port);
            }
            Err(error) if tries_left > 0 && error.message.contains("address already in use") => {}
            Err(error) => return Err(error),
        }
    }
}

/// Two below those that the system hands out. One of those could go to a server's metrics, which would then seem to be the server.
fn ports() -> Result<(u16, u16)> {
    let drawn = u16::from_str_radix(&crate::random::hex(2)?, 16).unwrap_or_default();
    let first = PORTS.start + drawn % (PORTS.end - PORTS.start);
    Ok((free_port(first)?, free_port(first + 1)?))
}

async fn await_port(server: &Program, port: u16) -> Result<()> {
    let open =
        wait_until("start Argo CD", || async { Ok(TcpStream::connect((Ipv4Addr::LOCALHOST, port)).await.is_ok()) });
    tokio::select! { failure = server.failure() => Err(failure), open = open => open }
}

struct Servers<'a> {
    cluster: &'a Cluster,
    secrets: &'a Secrets,
    /// Where they run. It holds only what can be made again.
    dir: PathBuf,
}

impl Servers<'_> {
    fn valkey(&self) -> Result<duct::Expression> {
        // In a file, because every user of the machine can read a command line.
        let password = &self.secrets.cache_password;
        let config = format!("port 0\nunixsocket {CACHE_SOCKET}\nrequirepass {password}\nsave \"\"\n");
        store::write(&self.dir.join("valkey.conf"), config)?;
        Ok(duct::cmd!(VALKEY.bin(&self.cluster.host).join("valkey-server"), "valkey.conf").dir(&self.dir))
    }

    fn repo_server(&self, port: u16, git: &Access) -> Result<duct::Expression> {
        let flags = format!("{} --disable-tls --revision-cache-expiration=1s", listen_on(port));
        let command = self.argocd(
            "argocd-repo-server",
            &flags,
            ServerSandbox { read: git.read.clone(), ..ServerSandbox::default() },
        )?;
        let command = command.env("ARGOCD_ASK_PASS_SOCK", "ask-pass.sock").env("ARGOCD_GIT_MODULES_ENABLED", "false");
        Ok(git.env.iter().fold(command, |command, (name, value)| command.env(name, value)))
    }

    fn api_server(&self, port: u16, repo_port: u16) -> Result<duct::Expression> {
        let flags = format!("{} --insecure --dex-server={NOWHERE}", listen_on(port));
        // It answers HTTP by calling its own gRPC port.
        self.cluster_client(
            "argocd-server",
            &flags,
            repo_port,
            ServerSandbox { connect: vec![port], ..ServerSandbox::default() },
        )
    }

    fn controller(&self, repo_port: u16) -> Result<duct::Expression> {
        // It never polls: a push tells it to look. Self-heal backs off as it does by default, only from a quicker start.
        let flags = format!(
            "--commit-server={NOWHERE} --app-resync=0 --app-resync-jitter=0 --metrics-port=0 \
             --self-heal-backoff-timeout-seconds=1 --self-heal-backoff-factor=2"
        );
        // Its metrics have no setting for an address, and it hands manifests to kubectl's code through /dev/shm.
        let sandbox = ServerSandbox { block_listen: true, write: vec!["/dev/shm".into()], ..ServerSandbox::default() };
        self.cluster_client("argocd-application-controller", &flags, repo_port, sandbox)
    }

    /// A server that talks to the cluster and to the repository server.
    fn cluster_client(
        &self,
        name: &str,
        flags: &str,
        repo_port: u16,
        mut sandbox: ServerSandbox,
    ) -> Result<duct::Expression> {
        let kubeconfig = self.cluster.kubeconfig(USER);
        sandbox.read.push(kubeconfig.clone());
        sandbox.connect.extend([repo_port, self.cluster.endpoint()?.port]);
        let flags =
            format!("{flags} --namespace={NAMESPACE} --repo-server=127.0.0.1:{repo_port} --repo-server-plaintext");
        Ok(self.argocd(name, &flags, sandbox)?.env("KUBECONFIG", kubeconfig).env("ARGOCD_FAKE_IN_CLUSTER", "true"))
    }

    fn argocd(&self, name: &str, flags: &str, mut sandbox: ServerSandbox) -> Result<duct::Expression> {
        let (program, own) = (ARGOCD.bin(&self.cluster.host).join("argocd"), self.dir.join(name));
        // It takes any socket in the folder for plug-ins to be one.
        store::private_dir(&own.join("plugins"))?;
        sandbox.read.push(program.clone());
        sandbox.write.push(own.clone());
        let cache = cache_address(&self.dir, Os::CURRENT_DIR_LINK)?;
        let common = ["--redis", &cache, "--loglevel=warn", "--logformat=text"];
        let command = duct::cmd(program, flags.split_whitespace().chain(common))
            .dir(&own)
            .env("ARGOCD_BINARY_NAME", name)
            .env("ARGOCD_GPG_ENABLED", "false")
            .env("ARGOCD_PLUGINSOCKFILEPATH", own.join("plugins"))
            .env("REDIS_PASSWORD", &self.secrets.cache_password);
        let folders = ["HOME", "TMPDIR", "ARGOCD_SSH_DATA_PATH", "ARGOCD_TLS_DATA_PATH", "ARGOCD_GNUPGHOME"];
        Ok(sandbox.around(&folders.iter().fold(command, |command, name| command.env(name, &own))))
    }
}

fn listen_on(port: u16) -> String {
    format!("--address=127.0.0.1 --port={port} --metrics-address=127.0.0.1 --metrics-port=0")
}

/// valkey's socket in `dir`, for a server that runs in a folder just below that. Argo CD takes only an absolute path.
fn cache_address(dir: &Path, current_dir_link: Option<&str>) -> Result<String> {
    let path = path_string(&dir.join(CACHE_SOCKET))?;
    if path.len() <= MAX_SOCKET_PATH {
        return Ok(path);
    }
    current_dir_link.map(|link| format!("{link}/../{CACHE_SOCKET}")).ok_or_else(|| {
        Error::environment(format!("{path} is longer than the {MAX_SOCKET_PATH} bytes that a socket's path can have"))
            .with_help("name shorter folders in XDG_STATE_HOME and TMPDIR")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_long_path_to_the_cache_needs_the_link() {
        let long = PathBuf::from(format!("/{}", "x".repeat(100)));
        for link in [None, Some("/link")] {
            assert_eq!(cache_address(Path::new("/Users/a b/run"), link).unwrap(), "/Users/a b/run/valkey.sock");
        }
        assert_eq!(cache_address(&long, Some("/link")).unwrap(), "/link/../valkey.sock");
        assert!(cache_address(&long, None).unwrap_err().help.unwrap().contains("XDG_STATE_HOME"));
    }
}
