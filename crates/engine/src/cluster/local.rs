//! The `local` back end: etcd, kube-apiserver and kube-controller-manager as the user's own processes.

use std::net::{Ipv4Addr, TcpListener};

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};

use super::blank_store::BlankStore;
use super::directory::{AUDIT_LOG, AUDIT_POLICY, Cluster, TOKENS};
use super::hpa_rest::Rest;
use super::identity::Endpoint;
use super::services::Services;
use super::wait::wait_until;
use super::{flags, hpa_nudge, pins, tunnel};
use crate::error::{Context, Result};
use crate::lab::Need;
use crate::process::ServerSandbox;
use crate::record::User;
use crate::sandbox::bubblewrap;
use crate::store::{self, path_string};

/// etcd listens on Unix sockets in the cluster's private folder, so it has no port and no other user can reach it.
/// It wants even these to look like `host:port`; being relative keeps them under the limit on a socket's path.
const ETCD_CLIENTS: &str = "etcd-clients:0";
const ETCD_PEERS: &str = "etcd-peers:0";
/// Another program can take a free port before the API server binds it.
const PORT_TRIES: usize = 4;
pub(super) const ETCD_DATA: &str = "etcd";
/// Is there once etcd holds all that an API server writes on its first boot.
const BOOTSTRAPPED: &str = "bootstrapped";

/// What a lean cluster leaves out: the APIs for running workloads, and the admission plugins that watch them.
const WORKLOAD_APIS: &str = "apps/v1=false,batch/v1=false,policy/v1=false,node.k8s.io/v1=false,resource.k8s.io/v1=false,\
    storage.k8s.io/v1=false,scheduling.k8s.io/v1=false,flowcontrol.apiserver.k8s.io/v1=false";
const WORKLOAD_ADMISSION: &str = "Priority,DefaultStorageClass,PersistentVolumeClaimResize,RuntimeClass";
const LEAN_CONTROLLERS: &str = "namespace-controller,garbage-collector-controller,serviceaccount-controller,\
    serviceaccount-token-controller,clusterrole-aggregation-controller,horizontal-pod-autoscaler-controller";
const MANAGER: &str = "kube-controller-manager";
const HPA_CONTROLLER: &str = "horizontal-pod-autoscaler-controller";

pub(super) async fn boot(cluster: &Cluster, services: &mut Services) -> Result<()> {
    let (data, bootstrapped) = (cluster.dir.join(ETCD_DATA), cluster.dir.join(BOOTSTRAPPED));
    let blank = BlankStore::for_server(
        &cluster.host.config.cache_dir,
        &pins::SERVERS.bin(&cluster.host).join("kube-apiserver"),
        &api_server_flags(cluster),
    )?;
    let is_new = !bootstrapped.exists();
    let restored = is_new && blank.restore(&data)?;

    let etcd = services.launcher.launch("etcd", &etcd(cluster)?)?;
    let served = tokio::select! {
        failure = etcd.failure() => Err(failure),
        served = serve(cluster, services, restored || !is_new) => served,
    };
    served.inspect_err(|_| {
        if restored {
            blank.discard()
        }
    })?;
    if is_new && !restored {
        etcd.while_paused(|| blank.keep(&data));
    }
    if is_new {
        store::replace(&bootstrapped, "")?;
    }
    services.adopt(etcd);
    start_controllers(cluster, services).await
}

/// Where HPAs may sit idle for hours, their controller has a process of its own, so that it alone can be paused.
async fn start_controllers(cluster: &Cluster, services: &mut Services) -> Result<()> {
    let plan = cluster.plan();
    let is_apart = plan.lasting && plan.needs.contains(&Need::Metrics);
    let whole = controller_manager(cluster, if plan.lean { LEAN_CONTROLLERS } else { "*" })?;
    let hpa = controller_manager(cluster, HPA_CONTROLLER)?;
    let others = controller_manager(cluster, &format!("*,-{HPA_CONTROLLER}"))?;
    let launcher = services.launcher.clone();
    let api = cluster.api(User::Checker).await?;
    services.task(MANAGER, async move {
        // A controller manager that finds the API server unhealthy sleeps for a second.
        wait_until("become healthy", || async { Ok(api.get_path("/healthz").await?.is_ok()) }).await?;
        if !is_apart {
            return hpa_nudge::run(api, None, || launcher.launch(MANAGER, &whole)).await;
        }
        let others = launcher.launch(MANAGER, &others)?;
        let rest = Rest::new(&api);
        tokio::select! {
            failure = others.failure() => Err(failure),
            ended = hpa_nudge::run(api, Some(rest), || launcher.launch(HPA_CONTROLLER, &hpa)) => ended,
        }
    });
    Ok(())
}

/// Starts the API server on an etcd that is starting, and waits until it is ready.
async fn serve(cluster: &Cluster, services: &mut Services, bootstrapped: bool) -> Result<()> {
    let authority = write_keys(cluster)?;
    // An API server that finds no etcd backs off for a second.
    wait_until("start etcd", || async { Ok(cluster.dir.join(ETCD_CLIENTS).exists()) }).await?;

    // These hooks sleep for a second before they look, only to find that their objects are there.
    let done_before = "?exclude=poststarthook/rbac/bootstrap-roles&exclude=poststarthook/scheduling/bootstrap-system-priority-classes";
    let readiness = format!("/readyz{}", if bootstrapped { done_before } else { "" });
    let (mut port, mut tries) = (cluster.endpoint().map_or(0, |endpoint| endpoint.port), 1);
    loop {
        cluster.publish(&Endpoint { port: free_port(port)?, authority: authority.clone() })?;
        let server = services.launcher.launch("kube-apiserver", &api_server(cluster)?)?;
        let api = cluster.api(User::Checker).await?;
        let ready = wait_until("answer", || async { Ok(matches!(api.get_path(&readiness).await, Ok(Ok(_)))) });
        match tokio::select! { failure = server.failure() => Err(failure), ready = ready => ready } {
            Err(error) if tries < PORT_TRIES && error.message.contains("address already in use") => {
                (port, tries) = (0, tries + 1)
            }
            ready => return ready.map(|()| services.adopt(server)),
        }
    }
}

/// `wanted` if it is free, or else any port that is.
pub fn free_port(wanted: u16) -> Result<u16> {
    let listener =
        TcpListener::bind((Ipv4Addr::LOCALHOST, wanted)).or_else(|_| TcpListener::bind((Ipv4Addr::LOCALHOST, 0)));
    Ok(listener.and_then(|listener| listener.local_addr()).context("find a free port on loopback")?.port())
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
    let files = make().context("make the cluster's keys")?;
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
        format!("--data-dir={ETCD_DATA}"),
        format!("--listen-client-urls=unix://{ETCD_CLIENTS}"),
        format!("--advertise-client-urls=unix://{ETCD_CLIENTS}"),
        format!("--listen-peer-urls=unix://{ETCD_PEERS}"),
        format!("--initial-advertise-peer-urls=unix://{ETCD_PEERS}"),
        format!("--initial-cluster=default=unix://{ETCD_PEERS}"),
        // A lone member only ever elects itself, and the API server waits until it has. A faster tick costs more when idle.
        "--heartbeat-interval=20".to_owned(),
        "--election-timeout=100".to_owned(),
        "--enable-grpc-gateway=false".to_owned(),
        "--logger=zap".to_owned(),
        "--log-level=error".to_owned(),
        format!("--unsafe-no-fsync={}", !cluster.plan().lasting),
    ];
    Ok(duct::cmd(pins::ETCD.bin(&cluster.host).join("etcd"), flags).env("GOMAXPROCS", "1"))
}

fn api_server(cluster: &Cluster) -> Result<duct::Expression> {
    let mut flags = api_server_flags(cluster);
    flags.push(format!("--secure-port={}", cluster.endpoint()?.port));
    if tunnel::is_wanted(cluster.plan()) {
        flags.push(tunnel::configure(cluster, tunnel::FOLDER)?.to_string());
    }
    Ok(duct::cmd(pins::SERVERS.bin(&cluster.host).join("kube-apiserver"), flags).env("GOGC", "200"))
}

/// Those that can bear on what a first boot stores, so that like clusters have the same ones.
fn api_server_flags(cluster: &Cluster) -> Vec<String> {
    let mut flags = vec![
        format!("--etcd-servers=unix://{ETCD_CLIENTS}"),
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
    flags.extend(flags::api_server(&cluster.plan().needs).iter().map(ToString::to_string));
    flags.extend(fixed.map(str::to_owned));
    if cluster.plan().lean {
        flags.extend([
            format!("--runtime-config={WORKLOAD_APIS}"),
            format!("--disable-admission-plugins={WORKLOAD_ADMISSION}"),
        ]);
    }
    flags
}

fn controller_manager(cluster: &Cluster, controllers: &str) -> Result<duct::Expression> {
    let kubeconfig = format!("--kubeconfig={}", path_string(&cluster.kubeconfig(User::Controller))?);
    let controllers = format!("--controllers={controllers}");
    let flags = [
        &kubeconfig,
        &controllers,
        "--secure-port=0",
        "--service-account-private-key-file=accounts.key",
        "--root-ca-file=authority.crt",
        "--flex-volume-plugin-dir=volume-plugins",
    ];
    let shared = flags::controller_manager(cluster.plan().lean).into_iter().map(|flag| flag.to_string());
    let flags = flags.map(str::to_owned).into_iter().chain(shared);
    let program = pins::SERVERS.bin(&cluster.host).join(MANAGER);
    store::private_dir(&cluster.dir.join("volume-plugins"))?;
    // It deletes the folder of a released `hostPath` volume, which would be one of this machine's. So it may write nothing.
    let command = if cluster.plan().machine.is_some() {
        // A scenario may be a stranger's, and bubblewrap works where Landlock is switched off.
        let read_only = ["--ro-bind", "/", "/", "--tmpfs", "/proc", "--cap-drop", "ALL", "--die-with-parent", "--"]
            .map(str::to_owned);
        duct::cmd(bubblewrap::find(&cluster.host), read_only.into_iter().chain([path_string(&program)?]).chain(flags))
    } else {
        let sandbox = ServerSandbox {
            read: vec!["/".into()],
            connect: vec![cluster.endpoint()?.port],
            ..ServerSandbox::default()
        };
        sandbox.around(&duct::cmd(program, flags))
    };
    // A lean one has little to keep in memory, and is restarted while a grading waits for it.
    Ok(command.env("GOMAXPROCS", "1").env("GOGC", if cluster.plan().lean { "400" } else { "100" }))
}
