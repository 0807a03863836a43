//! What would only distract a learner from who changed what.

use jiff::Timestamp;
use serde_json::Value;

use super::FieldChange;
use crate::expr::LAST_APPLIED;
use crate::record::User;

const SYSTEM_NAMESPACES: &[&str] = &["kube-system", "kube-public", "kube-node-lease", "local-path-storage"];
/// Who sets up a kind node.
const INSTALLERS: &[&str] = &["kubernetes-admin", "kubernetes-super-admin"];
/// What Kubernetes' controllers write to keep the cluster itself in order.
const UPKEEP: &[&str] = &[
    "certificatesigningrequests",
    "clusterroles",
    "controllerrevisions",
    "csinodes",
    "ipaddresses",
    "nodes",
    "servicecidrs",
];
/// What an add-on installs for itself.
const INSTALLED: &[&str] = &[
    "apiservices",
    "appprojects",
    "clusterrolebindings",
    "clusterroles",
    "configmaps",
    "customresourcedefinitions",
    "mutatingadmissionpolicies",
    "mutatingadmissionpolicybindings",
    "namespaces",
    "secrets",
    "services",
    "validatingadmissionpolicies",
    "validatingadmissionpolicybindings",
];
/// How the annotations start that tools keep for themselves.
const BOOKKEEPING: &[&str] = &[
    LAST_APPLIED,
    "argocd.argoproj.io/hydrate",
    "argocd.argoproj.io/refresh",
    "autoscaling.alpha.kubernetes.io/",
    "deployment.kubernetes.io/",
    "deprecated.daemonset.template.generation",
];
/// Of an Application's `status` and `operation`, the fields that tell how a sync goes.
const SYNC_FIELDS: &[&str] = &[
    "operation.initiatedBy.automated",
    "operation.initiatedBy.username",
    "status.health.status",
    "status.operationState.phase",
    "status.sync.revision",
    "status.sync.status",
];

/// Whether objects of this resource are left out, whoever writes them.
pub(super) fn is_resource(group: &str, resource: &str) -> bool {
    matches!(
        (group, resource),
        ("", "events" | "endpoints")
            | ("events.k8s.io" | "coordination.k8s.io" | "discovery.k8s.io", _)
            | ("authentication.k8s.io" | "authorization.k8s.io", _)
    )
}

/// Whether an entry of the history is the work of the cluster or of labrun on itself. `name` is the object's.
pub(super) fn is_machinery(entry: &Value, by: &str, name: &str) -> bool {
    let text = |key: &str| entry[key].as_str().unwrap_or_default();
    let resource = text("resource");
    if by == User::Learner.role() {
        return false;
    }
    if SYSTEM_NAMESPACES.contains(&text("namespace")) || INSTALLERS.contains(&by) {
        return true;
    }
    if by == User::Controller.role() {
        return UPKEEP.contains(&resource)
            || matches!((resource, name), ("serviceaccounts", "default") | ("configmaps", "kube-root-ca.crt"));
    }
    // labrun's own client gives no name.
    text("agent").is_empty() && (INSTALLED.contains(&resource) || (by, resource) == ("nodes", "nodes"))
}

/// Whether a field is left out, whoever writes it.
pub(super) fn is_field(kind: &str, path: &str, value: &Value) -> bool {
    if let Some(key) = path.strip_prefix("metadata.annotations.") {
        return BOOKKEEPING.iter().any(|start| key.starts_with(start));
    }
    let is_condition = path.starts_with("status.conditions[");
    if kind == "Application" && (path.starts_with("status") || path.starts_with("operation")) {
        return !(SYNC_FIELDS.contains(&path) || (is_condition && path.ends_with(".message")));
    }
    let is_time = || value.as_str().is_some_and(|text| text.parse::<Timestamp>().is_ok());
    let is_empty = value.as_object().is_some_and(|map| map.is_empty());
    path.ends_with(".creationTimestamp")
        || (path.starts_with("status") && (is_empty || path.ends_with(".observedGeneration") || is_time()))
        || (is_condition && (path.ends_with("].type") || path.ends_with("].message")))
        || (path.starts_with("status.currentMetrics") && !path.contains(".current."))
}

/// Whether Argo CD is only clearing away what it noted of a sync.
pub(super) fn is_tidying(kind: &str, field: &FieldChange) -> bool {
    kind == "Application"
        && SYNC_FIELDS.contains(&field.path.as_str())
        && field.now.as_deref().is_none_or(str::is_empty)
}

/// Whether a controller's change of this field is worth telling by itself.
pub(super) fn is_news(kind: &str, field: &FieldChange) -> bool {
    kind == "Application"
        || !field.path.starts_with("status")
        || (kind.ends_with("Autoscaler") && !field.path.starts_with("status.currentMetrics"))
}
