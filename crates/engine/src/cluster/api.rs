//! Requests to an API server, with objects as plain JSON.

use std::time::{Duration, Instant};

use http::{Method, StatusCode};
use hyper_util::client::legacy::{self, connect::HttpConnector};
use hyper_util::rt::TokioExecutor;
use k8s_openapi::api::core::v1::{Namespace, ServiceAccount};
use kube::Resource;
use kube::api::{ApiResource, DynamicObject};
use kube::client::ConfigExt;
use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::discovery::Scope;
use kube::runtime::wait::await_condition;
use serde_json::{Value, json};
use tokio::sync::watch;

use super::discovery::Discovery;
use super::mirror::{Mirror, Mirrors};
use super::outage::{REQUEST_TIMEOUT, ensure_server_works};
use super::wait::{wait_until, within_time};
use crate::error::{Context, Result};

/// What the API server answered: an object, or the `Status` of a refusal.
/// Not reaching it at all is an error instead.
pub type Reply = Result<Value, Refusal>;

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    pub code: u16,
    pub message: String,
    pub status: Value,
}

impl Refusal {
    fn not_found(message: String) -> Self {
        let status = json!({ "kind": "Status", "code": 404, "reason": "NotFound", "message": message });
        Self { code: 404, message, status }
    }
}

/// An object, or without a name every object of its kind.
#[derive(Clone, Copy, Debug)]
pub struct Address<'a> {
    pub api_version: &'a str,
    pub kind: &'a str,
    /// `None` means all namespaces. It is ignored for a kind that has none.
    pub namespace: Option<&'a str>,
    pub name: Option<&'a str>,
}

impl<'a> Address<'a> {
    /// Where `object` belongs; in `namespace` unless it names its own.
    pub fn of(object: &'a Value, namespace: &'a str) -> Self {
        Self {
            api_version: object["apiVersion"].as_str().unwrap_or_default(),
            kind: object["kind"].as_str().unwrap_or_default(),
            namespace: object["metadata"]["namespace"].as_str().filter(|own| !own.is_empty()).or(Some(namespace)),
            name: object["metadata"]["name"].as_str(),
        }
    }
}

#[derive(Clone)]
pub struct Api {
    client: kube::Client,
    discovery: Discovery,
    mirrors: Mirrors,
}

impl Api {
    pub(super) async fn connect(kubeconfig: Value, mirrors: Mirrors) -> Result<Self> {
        let what = "set up a client for the cluster";
        let kubeconfig: Kubeconfig = serde_json::from_value(kubeconfig).context(what)?;
        let config =
            kube::Config::from_custom_kubeconfig(kubeconfig, &KubeConfigOptions::default()).await.context(what)?;
        // kube's own client would send even loopback traffic to HTTPS_PROXY, and it leaves Nagle's algorithm on,
        // which holds the first request of each connection for 40 ms.
        let mut tcp = HttpConnector::new();
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        let https = config.rustls_https_connector_with_connector(tcp).context(what)?;
        let service = tower::ServiceBuilder::new()
            .layer(config.base_uri_layer())
            .option_layer(config.auth_layer().context(what)?)
            .layer(config.extra_headers_layer().context(what)?)
            .map_err(tower::BoxError::from)
            .service(legacy::Client::builder(TokioExecutor::new()).build(https));
        let client = kube::Client::new(service, config.default_namespace);
        Ok(Self { discovery: Discovery::new(client.clone()), client, mirrors })
    }

    /// The underlying client, for watches and typed requests.
    pub fn client(&self) -> kube::Client {
        self.client.clone()
    }

    /// A copy of every object of a kind, which is kept up to date.
    pub fn mirror(&self, resource: ApiResource) -> watch::Receiver<Mirror> {
        self.mirrors.of(&self.client, resource)
    }

    /// Sends one request. `body` is its content type and its content.
    pub async fn request(&self, method: Method, path: &str, body: Option<(&str, &Value)>) -> Result<Reply> {
        let what = "reach the API server";
        let (content_type, content) =
            body.map_or(("application/json", Vec::new()), |(kind, body)| (kind, body.to_string().into_bytes()));
        let request = http::Request::builder().method(method).uri(path).header("Content-Type", content_type);
        let request = request.body(content.into()).context(format!("ask for {path}"))?;
        let exchange = async {
            let response = self.client.send(request).await?;
            Ok::<_, kube::Error>((response.status(), response.into_body().collect_bytes().await?))
        };
        let (code, bytes) = tokio::time::timeout(REQUEST_TIMEOUT, exchange).await.context(what)?.context(what)?;
        let value =
            serde_json::from_slice(&bytes).unwrap_or_else(|_| Value::from(String::from_utf8_lossy(&bytes).trim()));
        if code.is_success() {
            return Ok(Ok(value));
        }
        let message = value["message"].as_str().or(value.as_str()).unwrap_or_default().to_owned();
        let is_refused_eviction = code == StatusCode::TOO_MANY_REQUESTS && path.ends_with("/eviction");
        if !is_refused_eviction {
            ensure_server_works(code.as_u16(), &message)?;
        }
        let status = if value.is_object() {
            value
        } else {
            json!({ "kind": "Status", "code": code.as_u16(), "message": message })
        };
        Ok(Err(Refusal { code: code.as_u16(), message, status }))
    }

    pub async fn get_path(&self, path: &str) -> Result<Reply> {
        self.request(Method::GET, path, None).await
    }

    /// What the server serves.
    pub fn discovery(&self) -> &Discovery {
        &self.discovery
    }

    /// Whether objects of this kind live in namespaces. A kind that is not served has none.
    pub async fn is_namespaced(&self, address: Address<'_>) -> Result<bool> {
        let kind = self.discovery.kind(address.api_version, address.kind).await?;
        Ok(kind.is_some_and(|(_, scope)| scope == Scope::Namespaced))
    }

    /// Sends a request to `address`. `suffix` is a subresource such as `/scale`, a query, or both.
    pub async fn send(
        &self,
        method: Method,
        address: Address<'_>,
        suffix: &str,
        body: Option<(&str, &Value)>,
    ) -> Result<Reply> {
        let Some((resource, scope)) = self.discovery.kind(address.api_version, address.kind).await? else {
            return Ok(Err(Refusal::not_found(format!(
                "the cluster has no kind {} in {}",
                address.kind, address.api_version
            ))));
        };
        let namespace = address.namespace.filter(|_| scope == Scope::Namespaced);
        let name = address.name.map(|name| format!("/{}", escape(name))).unwrap_or_default();
        let path = format!("{}{name}{suffix}", DynamicObject::url_path(&resource, namespace));
        if path.parse::<http::Uri>().is_err() {
            return Ok(Err(Refusal::not_found(format!("no {} can have such a name or namespace", address.kind))));
        }
        self.request(method, &path, body).await
    }

    pub async fn get(&self, address: Address<'_>) -> Result<Reply> {
        self.send(Method::GET, address, "", None).await
    }

    /// Applies `object` on the server's side. A new CRD is ready for use when this returns.
    pub async fn apply(&self, object: &Value, namespace: &str) -> Result<Reply> {
        let body = Some(("application/apply-patch+yaml", object));
        let query = "?fieldManager=labrun&force=true&fieldValidation=Strict";
        let reply = self.send(Method::PATCH, Address::of(object, namespace), query, body).await?;
        if let Ok(applied) = &reply
            && applied["kind"] == "CustomResourceDefinition"
        {
            self.await_served(applied).await?;
        }
        Ok(reply)
    }

    /// Waits until discovery lists a CRD's kind, or until the server has turned its names down.
    pub async fn await_served(&self, crd: &Value) -> Result<()> {
        let spec = &crd["spec"];
        let mut versions = spec["versions"].as_array().into_iter().flatten();
        let Some(version) = versions.find(|version| version["served"] == true) else { return Ok(()) };
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let api_version = format!("{}/{}", text(&spec["group"]), text(&version["name"]));
        let kind = text(&spec["names"]["kind"]);
        self.discovery.forget_kinds();
        wait_until(&format!("serve the kind {kind}"), || async {
            if self.discovery.kind(&api_version, &kind).await?.is_some() {
                return Ok(true);
            }
            let now = self.get(Address::of(crd, "")).await?.unwrap_or_default();
            let mut conditions = now["status"]["conditions"].as_array().into_iter().flatten();
            Ok(now["metadata"]["deletionTimestamp"].is_string()
                || conditions.any(|found| found["type"] == "NamesAccepted" && found["status"] == "False"))
        })
        .await
    }

    /// Waits until a namespace, if there is one of this name, has the ServiceAccount without which it takes no Pod.
    pub async fn await_default_account(&self, namespace: &str) -> Result<()> {
        let found = self.get_path(&format!("/api/v1/namespaces/{}", escape(namespace))).await?;
        if !found.is_ok_and(|found| found["status"]["phase"] == "Active") {
            return Ok(());
        }
        let accounts = kube::Api::<ServiceAccount>::namespaced(self.client(), namespace);
        let made = await_condition(accounts, "default", |account: Option<&ServiceAccount>| account.is_some());
        let is_ending = |now: Option<&Namespace>| now.is_none_or(|now| now.metadata.deletion_timestamp.is_some());
        let ended = await_condition(kube::Api::all(self.client()), namespace, is_ending);
        within_time(&format!("make the default ServiceAccount of {namespace}"), async {
            tokio::select! { made = made => made.map(drop), ended = ended => ended.map(drop) }
                .context("reach the API server")
        })
        .await
    }

    /// Makes that ServiceAccount in the namespace `default`, unless its controller already has.
    pub async fn make_default_account(&self) -> Result<()> {
        let accounts = "/api/v1/namespaces/default/serviceaccounts";
        // A refused request would stand in the history.
        if self.get_path(&format!("{accounts}/default")).await?.is_ok() {
            return Ok(());
        }
        let create = format!("{accounts}?fieldManager=kube-controller-manager");
        let account = json!({ "metadata": { "name": "default" } });
        match self.request(Method::POST, &create, Some(("application/json", &account))).await? {
            Err(refusal) if refusal.code == 409 => Ok(()),
            made => made.map(drop).context("make the default ServiceAccount"),
        }
    }

    /// Deletes an object and waits until it is gone, lifting any finalizer that holds it for long.
    pub async fn remove(&self, address: Address<'_>) -> Result<()> {
        if self.send(Method::DELETE, address, "?gracePeriodSeconds=0", None).await?.is_err() {
            return Ok(());
        }
        let started = Instant::now();
        wait_until(&format!("delete {} {}", address.kind, address.name.unwrap_or_default()), || async {
            let Ok(object) = self.get(address).await? else { return Ok(true) };
            // The server's own finalizer on a CRD is what deletes its objects.
            let finalizers = object["metadata"]["finalizers"].as_array().into_iter().flatten();
            let (kept, lifted): (Vec<_>, Vec<_>) =
                finalizers.partition(|name| *name == "customresourcecleanup.apiextensions.k8s.io");
            if !lifted.is_empty() && started.elapsed() > Duration::from_secs(1) {
                let patch = json!({ "metadata": { "finalizers": kept } });
                let _ = self.send(Method::PATCH, address, "", Some(("application/merge-patch+json", &patch))).await?;
            }
            Ok(false)
        })
        .await?;
        if address.kind == "CustomResourceDefinition" {
            self.discovery.forget_kinds();
        }
        Ok(())
    }
}

/// Makes text safe as one part of a URL.
pub fn escape(text: &str) -> String {
    const RESERVED: &percent_encoding::AsciiSet =
        &percent_encoding::NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b':');
    percent_encoding::utf8_percent_encode(text, RESERVED).to_string()
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, Mutex};

    use super::*;
    use crate::error::Fault;

    /// A server of ConfigMaps alone, which answers all else with `code`, and the paths that it was asked for.
    fn server(code: u16) -> (Api, Arc<Mutex<Vec<String>>>) {
        let paths = Arc::new(Mutex::new(Vec::new()));
        let asked = Arc::clone(&paths);
        let service = tower::service_fn(move |request: http::Request<kube::client::Body>| {
            asked.lock().unwrap().push(request.uri().to_string());
            let resource = json!({ "name": "configmaps", "kind": "ConfigMap", "namespaced": true });
            let (code, body) = match request.uri().path() {
                "/api/v1" => (200, json!({ "groupVersion": "v1", "resources": [resource] }).to_string()),
                _ => (code, "no".to_owned()),
            };
            std::future::ready(http::Response::builder().status(code).body(kube::client::Body::from(body.into_bytes())))
        });
        let client = kube::Client::new(service, "default");
        (Api { discovery: Discovery::new(client.clone()), client, mirrors: Mirrors::default() }, paths)
    }

    const CONFIG_MAP: Address = Address { api_version: "v1", kind: "ConfigMap", namespace: Some("a"), name: Some("b") };

    #[tokio::test]
    async fn an_odd_address_is_refused_and_stays_within_its_part_of_the_path() {
        let (api, paths) = server(404);
        let long = "x".repeat(70_000);
        for api_version in ["", "/v1", "v1/", "v1?x", "apps/v1/deployments", "../v1", "a b", "é", &long, "apps/v9"] {
            assert_eq!(api.get(Address { api_version, ..CONFIG_MAP }).await.unwrap().unwrap_err().code, 404);
        }
        for odd in ["a/b?c#d%", &long] {
            let address = Address { namespace: Some(odd), name: Some(odd), ..CONFIG_MAP };
            assert_eq!(api.get(address).await.unwrap().unwrap_err().code, 404);
        }
        let escaped = "/api/v1/namespaces/a%2Fb%3Fc%23d%25/configmaps/a%2Fb%3Fc%23d%25";
        assert_eq!(*paths.lock().unwrap(), ["/apis/apps/v9", "/api/v1", escaped]);
    }

    #[tokio::test]
    async fn a_server_that_does_not_work_is_the_fault_of_the_environment() {
        let (api, _) = server(503);
        for api_version in ["v1", "apps/v1"] {
            assert_eq!(api.get(Address { api_version, ..CONFIG_MAP }).await.unwrap_err().fault, Fault::Environment);
        }
    }
}
