//! Doing to the cluster what a learner's kubectl did with one object.

use http::Method;
use serde_json::{Value, json};

use crate::cluster::{Address, Api, Reply, User};
use crate::error::{Context, Result};
use crate::evidence::{LabCluster, has_content_of, stored_alone, without_nulls};
use crate::expr::LAST_APPLIED;
use crate::store::write_files;

/// An object's annotations may take 256 KiB. A larger manifest can be created, but not noted as applied.
const MAX_NOTE: usize = 200 << 10;

pub(super) struct Applier<'a> {
    lab_cluster: &'a LabCluster<'a>,
    learner: Api,
}

impl<'a> Applier<'a> {
    pub async fn new(lab_cluster: &'a LabCluster<'a>) -> Result<Self> {
        Ok(Self { lab_cluster, learner: lab_cluster.cluster.api(User::Learner).await? })
    }

    /// As `kubectl apply` does. Where that is refused, the learner may have replaced the object, so that is tried too.
    pub async fn apply(&self, object: &Value, namespace: &str, is_new: bool) -> Result<Reply> {
        if is_new {
            return self.create(object, namespace).await;
        }
        // Merging lists by their keys takes the schema, so this is left to kubectl itself.
        let dir = self.lab_cluster.cluster.host.scratch_dir()?;
        write_files(dir.path(), [("object.json", placed(object, namespace).to_string())])?;
        let command = "kubectl apply -f object.json";
        let applied = self.lab_cluster.run_bash("apply", command, User::Learner, dir.path(), Vec::new()).await?;
        if !applied.succeeded() {
            return self.replace(object, namespace).await;
        }
        let reply = self.lab_cluster.api.get(Address::of(object, namespace)).await?;
        self.await_usable(reply).await
    }

    /// As `kubectl replace` does, with `--force` if a field cannot be changed.
    pub async fn replace(&self, object: &Value, namespace: &str) -> Result<Reply> {
        let address = Address::of(object, namespace);
        let refusal = loop {
            let Ok(now) = self.lab_cluster.api.get(address).await? else { return self.create(object, namespace).await };
            let mut body = noted(object, namespace);
            body["metadata"]["resourceVersion"] = now["metadata"]["resourceVersion"].clone();
            match self.send(Method::PUT, address, "", &body).await? {
                // A controller wrote first.
                Err(refusal)
                    if refusal.code == 409 && self.lab_cluster.api.get(address).await?.is_ok_and(|new| new != now) => {}
                Err(refusal) => break refusal,
                stored => return self.await_usable(stored).await,
            }
        };
        if !self.could_be_created(object, namespace).await? {
            return Ok(Err(refusal));
        }
        self.learner.remove(address).await?;
        Ok(self.create(object, namespace).await?.map_err(|again| if again.code == 409 { refusal } else { again }))
    }

    /// Whether the object holds something that an earlier version left, and that replacing it would take away.
    pub async fn has_leftovers(&self, object: &Value, stored: &Value, namespace: &str) -> Result<bool> {
        Ok(stored_alone(&self.lab_cluster.api, object, namespace)
            .await?
            .is_ok_and(|alone| !has_content_of(stored, &alone)))
    }

    /// A new object is validated before its name can clash.
    async fn could_be_created(&self, object: &Value, namespace: &str) -> Result<bool> {
        let address = Address { name: None, ..Address::of(object, namespace) };
        let reply = self.send(Method::POST, address, "&dryRun=All", &noted(object, namespace)).await?;
        Ok(reply.is_err_and(|refusal| refusal.code == 409))
    }

    async fn create(&self, object: &Value, namespace: &str) -> Result<Reply> {
        let address = Address { name: None, ..Address::of(object, namespace) };
        let create = async || {
            if address.kind == "Pod" {
                self.lab_cluster.api.await_default_account(namespace).await?;
            }
            self.send(Method::POST, address, "", &noted(object, namespace)).await
        };
        let mut reply = create().await?;
        // Making the namespace is a command of the learner's that leaves no file.
        let lacks_namespace =
            |status: &Value| status["details"]["kind"] == "namespaces" && status["details"]["name"] == namespace;
        if reply.as_ref().is_err_and(|refusal| refusal.code == 404 && lacks_namespace(&refusal.status)) {
            let made = json!({ "apiVersion": "v1", "kind": "Namespace", "metadata": { "name": namespace } });
            let all = Address { name: None, ..Address::of(&made, "") };
            self.send(Method::POST, all, "", &made).await?.context(format!("make the namespace {namespace}"))?;
            reply = create().await?;
        }
        self.await_usable(reply).await
    }

    async fn send(&self, method: Method, address: Address<'_>, more: &str, body: &Value) -> Result<Reply> {
        let query = format!("?fieldManager=kubectl-client-side-apply&fieldValidation=Strict{more}");
        self.learner.send(method, address, &query, Some(("application/json", body))).await
    }

    /// Waits until a CRD's kind is served.
    ///
    /// For 5 s after that, the API server holds each new object of the kind for 2 s, in case it has peers. A learner is
    /// never that quick, so the CRD is given an earlier time.
    async fn await_usable(&self, reply: Reply) -> Result<Reply> {
        let Some(crd) = reply.as_ref().ok().filter(|stored| stored["kind"] == "CustomResourceDefinition") else {
            return Ok(reply);
        };
        self.learner.await_served(crd).await?;
        let address = Address::of(crd, "");
        let now = self.lab_cluster.api.get(address).await?.unwrap_or_default();
        let mut conditions = now["status"]["conditions"].as_array().into_iter().flatten();
        if let Some(index) = conditions.position(|condition| condition["type"] == "Established") {
            let earlier = format!("{:.0}", jiff::Timestamp::now() - jiff::SignedDuration::from_secs(60));
            let patch = json!([{ "op": "replace", "path": format!("/status/conditions/{index}/lastTransitionTime"), "value": earlier }]);
            let _ = self
                .lab_cluster
                .api
                .send(Method::PATCH, address, "/status", Some(("application/json-patch+json", &patch)))
                .await?;
        }
        Ok(reply)
    }
}

/// With its namespace, which kubectl drops again from a kind that has none.
fn placed(object: &Value, namespace: &str) -> Value {
    let mut placed = object.clone();
    placed["metadata"]["namespace"] = Address::of(object, namespace).namespace.into();
    placed
}

/// What `kubectl apply` sends for a new object: no empty value, and the manifest as a note for the next apply.
fn noted(object: &Value, namespace: &str) -> Value {
    let (mut body, note) = (without_nulls(&placed(object, namespace)), format!("{object}\n"));
    let annotations = &mut body["metadata"]["annotations"];
    if note.len() <= MAX_NOTE && (annotations.is_null() || annotations.is_object()) {
        annotations[LAST_APPLIED] = note.into();
    }
    body
}
