//! The `local` back end: etcd, kube-apiserver and kube-controller-manager as the user's own processes.

use std::net::{Ipv4Addr, TcpListener};

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};

use super::supervisor::{Program, Services};
use super::{AUDIT_LOG, AUDIT_POLICY, Cluster, Endpoint, TOKENS, User, flags, hpa_nudge, path_string, pins, settle};
use crate::error::{Doing, Result};
use crate::store;

/// etcd listens on Unix sockets in the cluster's private folder, so it has no port and no other user can reach it.
/// It wants even these to look like `host:port`; being relative keeps them under the limit on a socket's path.
const ETCD_CLIENTS: &str = "etcd-clients:0";
const ETCD_PEERS: &str = "etcd-peers:0";
/// Another program can take a free port before the API server binds it.
const PORT_TRIES: usize = 4;

pub(super) async fn boot(cluster: &Cluster, services: &mut Services) -> Result<()> {
    services.program("etcd", &etcd(cluster)?)?;
    let authority = write_keys(cluster)?;
    // An API server that finds no etcd backs off for a second.
    services.alongside(settle("start etcd", || async { Ok(cluster.dir.join(ETCD_CLIENTS).exists()) })).await?;

    let mut port = cluster.endpoint().map_or(0, |endpoint| endpoint.port);
    for tries_left in (0..PORT_TRIES).rev() {
        cluster.publish(&Endpoint { port: free_port(port)?, authority: authority.clone() })?;
        let server = services.launcher.launch("kube-apiserver", &api_server(cluster)?)?;
        match services.alongside(await_ready(cluster, &server)).await {
            Ok(()) => {
                services.adopt(server);
                break;
            }
            Err(error) if tries_left > 0 && error.message.contains("address already in use") => port = 0,
            Err(error) => return Err(error),
        }
    }

    let (launcher, command) = (services.launcher.clone(), controller_manager(cluster)?);
    let launch = move || launcher.launch("kube-controller-manager", &command);
    services.task("kube-controller-manager", hpa_nudge::run(cluster.api(User::Checker).await?, launch));
    Ok(())
}

async fn await_ready(cluster: &Cluster, server: &Program) -> Result<()> {
    let api = cluster.api(User::Checker).await?;
    let ready = settle("answer", || async { Ok(matches!(api.get_path("/readyz").await, Ok(Ok(_)))) });
    tokio::select! { failure = server.failure() => Err(failure), ready = ready => ready }
}

/// `wanted` if it is free, or else any port that is.
fn free_port(wanted: u16) -> Result<u16> {
    let listener =
        TcpListener::bind((Ipv4Addr::LOCALHOST, wanted)).or_else(|_| TcpListener::bind((Ipv4Addr::LOCALHOST, 0)));
    Ok(listener.and_then(|listener| listener.local_addr()).doing("find a free port on loopback")?.port())
}

/// Makes the cluster's keys on its first boot, and gives its authority. The certificates last until the year 4096.
fn write_keys(cluster: &Cluster) -> Result<String> {
    if let Ok(endpoint) = cluster.endpoint() {
        return Ok(endpoint.authority);
    }
    let make = || -> Result<[(&str, String); 5], rcgen::Error> {
        let mut authority = CertificateParams::default();
        authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        authority.distinguished_name.push(DnType::CommonName, "labrun cluster authority");
        let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate()?)?;
        let (key, accounts) = (KeyPair::generate()?, KeyPair::generate()?);
        let serving =
            CertificateParams::new(["127.0.0.1".to_owned(), "localhost".to_owned()])?.signed_by(&key, &authority)?;
        Ok([
            ("authority.crt", authority.pem()),
            ("serving.crt", serving.pem()),
            ("serving.key", key.serialize_pem()),
            ("accounts.key", accounts.serialize_pem()),
            ("accounts.pub", accounts.public_key_pem()),
        ])
    };
    let files = make().doing("make the cluster's keys")?;
    for (name, pem) in &files {
        store::replace(&cluster.dir.join(name), pem)?;
    }
    let [(_, authority), ..] = files;
    Ok(authority)
}

fn etcd(cluster: &Cluster) -> Result<duct::Expression> {
    for socket in [ETCD_CLIENTS, ETCD_PEERS] {
        let _ = std::fs::remove_file(cluster.dir.join(socket));
    }
    let flags = [
        "--data-dir=etcd".to_owned(),
        format!("--listen-client-urls=unix://{ETCD_CLIENTS}"),
        format!("--advertise-client-urls=unix://{ETCD_CLIENTS}"),
        format!("--listen-peer-urls=unix://{ETCD_PEERS}"),
        format!("--initial-advertise-peer-urls=unix://{ETCD_PEERS}"),
        format!("--initial-cluster=default=unix://{ETCD_PEERS}"),
        // A lone member only ever elects itself, and need not wait long to.
        "--heartbeat-interval=20".to_owned(),
        "--election-timeout=100".to_owned(),
        "--enable-grpc-gateway=false".to_owned(),
        "--logger=zap".to_owned(),
        "--log-level=error".to_owned(),
        format!("--unsafe-no-fsync={}", !cluster.plan().lasting),
    ];
    Ok(duct::cmd(pins::ETCD.bin()?.join("etcd"), flags))
}

fn api_server(cluster: &Cluster) -> Result<duct::Expression> {
    let flags = [
        format!("--etcd-servers=unix://{ETCD_CLIENTS}"),
        format!("--secure-port={}", cluster.endpoint()?.port),
        format!("--token-auth-file={TOKENS}"),
        format!("--audit-policy-file={AUDIT_POLICY}"),
        format!("--audit-log-path={AUDIT_LOG}"),
    ];
    let fixed = [
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        "--endpoint-reconciler-type=none",
        "--tls-cert-file=serving.crt",
        "--tls-private-key-file=serving.key",
        "--anonymous-auth=false",
        "--authorization-mode=RBAC",
        "--service-account-issuer=https://kubernetes.default.svc",
        "--service-account-key-file=accounts.pub",
        "--service-account-signing-key-file=accounts.key",
        "--service-cluster-ip-range=10.96.0.0/16",
        "--watch-cache=false",
        "--enable-priority-and-fairness=false",
        "--profiling=false",
    ];
    let shared = flags::api_server(&cluster.plan().needs).into_iter().map(|flag| flag.to_string());
    let flags = flags.into_iter().chain(fixed.map(str::to_owned)).chain(shared);
    Ok(duct::cmd(pins::SERVERS.bin()?.join("kube-apiserver"), flags).env("GOGC", "200"))
}

fn controller_manager(cluster: &Cluster) -> Result<duct::Expression> {
    let kubeconfig = format!("--kubeconfig={}", path_string(&cluster.kubeconfig(User::Controller))?);
    let flags = [
        &kubeconfig,
        "--secure-port=0",
        "--service-account-private-key-file=accounts.key",
        "--root-ca-file=authority.crt",
        "--flex-volume-plugin-dir=volume-plugins",
    ];
    let shared = flags::controller_manager().into_iter().map(|flag| flag.to_string());
    let flags = flags.map(str::to_owned).into_iter().chain(shared);
    Ok(duct::cmd(pins::SERVERS.bin()?.join("kube-controller-manager"), flags))
}
