//! Which kinds and resources an API server serves.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::APIResource;
use kube::core::GroupVersion;
use kube::discovery::{ApiGroup, ApiResource, Scope, pinned_group};

use super::outage::{REQUEST_TIMEOUT, ensure_server_works};
use crate::error::{Context, Result};

/// The longest name of an API group.
const MAX_NAME: usize = 253;

/// By `apiVersion` and `kind`.
type Kinds = HashMap<(String, String), (ApiResource, Scope)>;

#[derive(Clone)]
pub struct Discovery {
    client: kube::Client,
    kinds: Arc<Mutex<Kinds>>,
}

impl Discovery {
    pub(super) fn new(client: kube::Client) -> Self {
        Self { client, kinds: Arc::default() }
    }

    /// A kind that is served is remembered, along with the others of its `api_version`.
    pub async fn kind(&self, api_version: &str, kind: &str) -> Result<Option<(ApiResource, Scope)>> {
        let key = (api_version.to_owned(), kind.to_owned());
        if let Some(known) = self.kinds().get(&key) {
            return Ok(Some(known.clone()));
        }
        let Some(version) = group_version(api_version) else { return Ok(None) };
        let Some(group) = if_served(pinned_group(&self.client, &version)).await? else { return Ok(None) };
        let mut kinds = self.kinds();
        for (resource, capabilities) in group.versioned_resources(&version.version) {
            kinds.insert((api_version.to_owned(), resource.kind.clone()), (resource, capabilities.scope));
        }
        Ok(kinds.get(&key).cloned())
    }

    pub(super) fn forget_kinds(&self) {
        self.kinds().clear();
    }

    /// The resources of a group's preferred version, with their singular and short names, which [`ApiResource`] lacks.
    /// A group that is not served has none.
    pub async fn preferred_resources(&self, group: &str) -> Result<Vec<APIResource>> {
        let list = async {
            if group == ApiGroup::CORE_GROUP {
                return Ok(self.client.list_core_api_resources("v1").await?.resources);
            }
            let found = self.client.list_api_groups().await?.groups.into_iter().find(|found| found.name == group);
            let Some(version) = found.and_then(|found| found.preferred_version) else { return Ok(Vec::new()) };
            Ok(self.client.list_api_group_resources(&version.group_version).await?.resources)
        };
        Ok(if_served(list).await?.unwrap_or_default())
    }

    /// Each resource and subresource of any version, such as `deployments/scale`, with its group.
    pub async fn resource_names(&self) -> Result<Vec<(String, String)>> {
        let all = if_served(kube::Discovery::new(self.client.clone()).run_aggregated()).await?;
        let mut names = Vec::new();
        for group in all.iter().flat_map(kube::Discovery::groups_alphabetical) {
            for (resource, capabilities) in group.versions().flat_map(|version| group.versioned_resources(version)) {
                names.push((resource.plural.clone(), resource.group.clone()));
                for (subresource, _) in capabilities.subresources {
                    names.push((format!("{}/{}", resource.plural, subresource.plural), resource.group.clone()));
                }
            }
        }
        Ok(names)
    }

    fn kinds(&self) -> MutexGuard<'_, Kinds> {
        self.kinds.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// `None` for an `apiVersion` that no server could serve. kube would put it in a URL as it is.
fn group_version(api_version: &str) -> Option<GroupVersion> {
    let is_name = |part: &str| {
        part.len() <= MAX_NAME
            && part.starts_with(|first: char| first.is_ascii_alphanumeric())
            && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-.".contains(&byte))
    };
    api_version.splitn(2, '/').all(is_name).then(|| api_version.parse().ok())?
}

/// What `request` found, or `None` if the server refused it or answered with something else.
async fn if_served<T>(request: impl Future<Output = kube::Result<T>>) -> Result<Option<T>> {
    let what = "reach the API server";
    match tokio::time::timeout(REQUEST_TIMEOUT, request).await.context(what)? {
        Err(kube::Error::Api(status)) => ensure_server_works(status.code, &status.message).map(|()| None),
        Err(kube::Error::SerdeError(_) | kube::Error::Discovery(_)) => Ok(None),
        found => found.map(Some).context(what),
    }
}
