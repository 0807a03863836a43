//! What Argo CD reads from the cluster, and the credentials of its API and its cache.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use ring::hmac;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::repository::URL;
use super::{NAMESPACE, USER, home};
use crate::addon::control::install;
use crate::cluster::Cluster;
use crate::error::Result;
use crate::store;

const ACCOUNT: &str = "learner";
const TOKEN_ID: &str = "lab";
/// Argo CD wants a time of issue. The token never expires, so any past time will do.
const ISSUED_AT: u64 = 1;

#[derive(Serialize, Deserialize)]
pub(super) struct Secrets {
    signing_key: String,
    pub cache_password: String,
}

impl Secrets {
    /// Draws them on the first start.
    pub fn of(cluster: &Cluster) -> Result<Self> {
        let path = home(cluster).join("secrets.json");
        if let Some(secrets) = store::load(&path)? {
            return Ok(secrets);
        }
        let secrets = Self { signing_key: crate::random::hex(32)?, cache_password: crate::random::hex(24)? };
        store::save(&path, &secrets)?;
        Ok(secrets)
    }

    /// The learner's API token: a JSON Web Token such as `argocd account generate-token` makes.
    fn token(&self) -> String {
        let header = json!({ "alg": "HS256", "typ": "JWT" });
        let claims = json!({ "iss": "argocd", "sub": format!("{ACCOUNT}:apiKey"), "iat": ISSUED_AT, "jti": TOKEN_ID });
        let signed = [header, claims].map(|part| URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
        let signature = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, self.signing_key.as_bytes()), signed.as_bytes());
        format!("{signed}.{}", URL_SAFE_NO_PAD.encode(signature))
    }

    /// The command line's settings file, logged in to the server on `port`.
    pub fn client_config(&self, port: u16) -> String {
        let server = format!("127.0.0.1:{port}");
        let config = json!({
            "current-context": "labrun",
            "contexts": [{ "name": "labrun", "server": server, "user": ACCOUNT }],
            "servers": [{ "server": server, "plain-text": true }],
            "users": [{ "name": ACCOUNT, "auth-token": self.token() }],
        });
        format!("{config:#}\n")
    }
}

pub(super) async fn put(cluster: &Cluster, secrets: &Secrets) -> Result<()> {
    let api = cluster.api(USER).await?;
    install(&api, include_str!("guard.yaml")).await?;
    install(&api, include_str!("crds.yaml")).await?;
    install(&api, &objects(&cluster.plan().namespace, secrets).map(|object| object.to_string()).join("\n---\n")).await
}

fn objects(lab_namespace: &str, secrets: &Secrets) -> [Value; 5] {
    let setting = |kind: &str, name: &str, data: Value| {
        let metadata =
            json!({ "name": name, "namespace": NAMESPACE, "labels": { "app.kubernetes.io/part-of": "argocd" } });
        json!({ "apiVersion": "v1", "kind": kind, "metadata": metadata, "data": data })
    };
    // Every kind in these groups costs a watch. Samples of metrics would wake the controller all the time.
    let groups = ["", "apps", "autoscaling", "batch", "policy", "networking.k8s.io", "datadoghq.com"];
    let general = json!({
        "admin.enabled": "false",
        format!("accounts.{ACCOUNT}"): "apiKey",
        // Each of these can fetch from elsewhere or read other files.
        "helm.enable": "false",
        "kustomize.enable": "false",
        "jsonnet.enable": "false",
        "resource.inclusions": json!([{ "apiGroups": groups, "kinds": ["*"], "clusters": ["*"] }]).to_string(),
    });
    let rights = ["applications, *", "projects, get", "clusters, get", "repositories, get"];
    let policy = rights.map(|right| format!("p, {ACCOUNT}, {right}, *, allow")).join("\n");
    let keys = json!({
        "server.secretkey": STANDARD.encode(&secrets.signing_key),
        format!("accounts.{ACCOUNT}.tokens"): STANDARD.encode(json!([{ "id": TOKEN_ID, "iat": ISSUED_AT }]).to_string()),
    });
    [
        json!({ "apiVersion": "v1", "kind": "Namespace", "metadata": { "name": NAMESPACE } }),
        setting("ConfigMap", "argocd-cm", general),
        setting("ConfigMap", "argocd-rbac-cm", json!({ "policy.csv": policy })),
        setting("Secret", "argocd-secret", keys),
        // A project that lists no cluster-wide kinds may write none.
        json!({
            "apiVersion": "argoproj.io/v1alpha1",
            "kind": "AppProject",
            "metadata": { "name": "default", "namespace": NAMESPACE },
            "spec": {
                "sourceRepos": [URL],
                "destinations": [{ "server": "https://kubernetes.default.svc", "namespace": lab_namespace }],
            },
        }),
    ]
}
