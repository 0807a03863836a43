//! Kubernetes' own kinds: their names, their fields, and whether an object is as a lab expects it.

mod field;
mod fit;
#[cfg(test)]
mod tests;

use std::sync::OnceLock;

use k8s_openapi::Resource;
use k8s_openapi::api::{
    admissionregistration, apps, autoscaling, batch, certificates, core, discovery, networking, node, policy, rbac,
    scheduling, storage,
};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions;
use serde_json::Value;

pub use field::{Field, Objection};
pub use fit::{Misfit, Reason, misfit};

/// One version of a kind.
#[derive(Debug)]
pub struct Kind {
    pub api_version: &'static str,
    pub name: &'static str,
    group: &'static str,
    plural: &'static str,
    /// What kubectl also calls it.
    short: &'static str,
    generate_schema: fn() -> schemars::Schema,
    schema: OnceLock<Value>,
}

const fn kind<T: Resource + schemars::JsonSchema>(short: &'static str) -> Kind {
    Kind {
        api_version: T::API_VERSION,
        name: T::KIND,
        group: T::GROUP,
        plural: T::URL_PATH_SEGMENT,
        short,
        generate_schema: || schemars::schema_for!(T),
        schema: OnceLock::new(),
    }
}

/// Of two versions, the one that kubectl prefers comes first.
static KINDS: [Kind; 40] = [
    kind::<core::v1::ConfigMap>("cm"),
    kind::<core::v1::Endpoints>("ep"),
    kind::<core::v1::Event>("ev"),
    kind::<core::v1::LimitRange>("limits"),
    kind::<core::v1::Namespace>("ns"),
    // Its short name is a word that answers hold for other reasons, as in `no/yes`.
    kind::<core::v1::Node>(""),
    kind::<core::v1::PersistentVolume>("pv"),
    kind::<core::v1::PersistentVolumeClaim>("pvc"),
    kind::<core::v1::Pod>("po"),
    kind::<core::v1::ReplicationController>("rc"),
    kind::<core::v1::ResourceQuota>("quota"),
    kind::<core::v1::Secret>(""),
    kind::<core::v1::Service>("svc"),
    kind::<core::v1::ServiceAccount>("sa"),
    kind::<apps::v1::ControllerRevision>(""),
    kind::<apps::v1::DaemonSet>("ds"),
    kind::<apps::v1::Deployment>("deploy"),
    kind::<apps::v1::ReplicaSet>("rs"),
    kind::<apps::v1::StatefulSet>("sts"),
    kind::<autoscaling::v2::HorizontalPodAutoscaler>("hpa"),
    kind::<autoscaling::v1::HorizontalPodAutoscaler>("hpa"),
    kind::<batch::v1::CronJob>("cj"),
    kind::<batch::v1::Job>(""),
    kind::<certificates::v1::CertificateSigningRequest>("csr"),
    kind::<discovery::v1::EndpointSlice>(""),
    kind::<networking::v1::Ingress>("ing"),
    kind::<networking::v1::IngressClass>(""),
    kind::<networking::v1::NetworkPolicy>("netpol"),
    kind::<node::v1::RuntimeClass>(""),
    kind::<policy::v1::PodDisruptionBudget>("pdb"),
    kind::<rbac::v1::ClusterRole>(""),
    kind::<rbac::v1::ClusterRoleBinding>(""),
    kind::<rbac::v1::Role>(""),
    kind::<rbac::v1::RoleBinding>(""),
    kind::<scheduling::v1::PriorityClass>("pc"),
    kind::<storage::v1::StorageClass>("sc"),
    kind::<admissionregistration::v1::ValidatingAdmissionPolicy>(""),
    kind::<admissionregistration::v1::ValidatingAdmissionPolicyBinding>(""),
    kind::<apiextensions::v1::CustomResourceDefinition>("crd"),
    kind::<autoscaling::v1::Scale>(""),
];

impl Kind {
    /// The kind that kubectl takes `word` for: `Deployment`, `deploy`, `deployments` or `deployments.apps`.
    pub fn named(word: &str) -> Option<&'static Self> {
        let word = word.to_lowercase();
        let (word, group) = word.split_once('.').map_or((word.as_str(), None), |(word, group)| (word, Some(group)));
        let is_named =
            |kind: &&Self| [kind.name, kind.plural, kind.short].iter().any(|own| own.eq_ignore_ascii_case(word));
        KINDS.iter().filter(is_named).find(|kind| !word.is_empty() && group.is_none_or(|group| group == kind.group))
    }

    pub fn of(api_version: &str, name: &str) -> Option<&'static Self> {
        KINDS.iter().find(|kind| kind.api_version == api_version && kind.name == name)
    }

    /// The kind whose name or plural `word` is most likely a slip for.
    pub fn nearest(word: &str) -> Option<&'static str> {
        crate::text::nearest(word, KINDS.iter().flat_map(|kind| [kind.name, kind.plural]))
    }

    /// As a history names it, such as `deployments.apps`.
    pub fn resource(&self) -> String {
        if self.group.is_empty() { self.plural.to_owned() } else { format!("{}.{}", self.plural, self.group) }
    }

    /// A whole object of this kind.
    pub fn root(&'static self) -> Field {
        Field::root(self.schema.get_or_init(|| (self.generate_schema)().to_value()))
    }
}

/// A whole object. Of a kind that is not Kubernetes' own, only the `metadata` is known.
pub fn root(api_version: &str, kind: &str) -> Field {
    Kind::of(api_version, kind).map_or_else(|| KINDS[0].root().with_only_metadata(), Kind::root)
}
