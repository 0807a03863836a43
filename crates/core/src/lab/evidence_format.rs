//! The kinds of evidence, as `lab.yaml` and a hand-in name them.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::references::{object_or_name, object_or_name_schema};
use super::request::Request;

/// What the entries of `history` and `timeline` evidence both have.
pub const ENTRY_FIELDS: [&str; 16] = [
    "n",
    "time",
    "by",
    "impersonated",
    "agent",
    "verb",
    "uri",
    "group",
    "resource",
    "subresource",
    "namespace",
    "name",
    "dryRun",
    "code",
    "ok",
    "error",
];

/// What only an entry of `history` has.
pub const BODY_FIELDS: [&str; 2] = ["request", "response"];

/// One piece of evidence. Hand-ins store it, so a field that is added needs a default.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Source {
    /// A file in the learner's workspace.
    File(FileSource),
    /// An object or a list, as the cluster has it now.
    #[serde(deserialize_with = "object_or_name")]
    Object(#[schemars(schema_with = "object_or_name_schema")] ObjectSource),
    /// Whether a user may do each of some things now.
    Access(AccessSource),
    /// The rights that RBAC gives a user now.
    Rights(RightsSource),
    /// Requests that the API server has answered, oldest first.
    History(HistorySource),
    /// The writes that changed some fields of one object, oldest first.
    Timeline(TimelineSource),
    /// A learner's script, run on inputs that the lab chooses.
    Run(RunSource),
    /// The outcome of a lab's own script that serves as a check.
    #[serde(skip)]
    Script(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FileSource {
    pub path: String,
    #[serde(rename = "as")]
    pub shape: Shape,
    /// For `yaml` and `applied`: which of the file's objects, as `Kind/name` or `Kind`.
    pub object: Option<String>,
    /// For `table`: how many cells each row must have.
    pub columns: Option<usize>,
}

/// How a file is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Shape {
    /// A map from the `key=value` lines. Other lines are ignored.
    KeyValue,
    /// One YAML or JSON document.
    Yaml,
    /// A manifest's object as the API server stored it when the learner applied this very file.
    Applied,
    /// A list of rows, each a list of the cells between tabs.
    Table,
    /// The whole text.
    Text,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ObjectSource {
    /// It may be left out for Kubernetes' own kinds.
    #[serde(default)]
    pub api_version: String,
    /// `Kind/name` gives the name too.
    pub kind: String,
    /// Without a name, the evidence is the list of all such objects.
    pub name: Option<String>,
    /// The lab's namespace by default; `*` for all.
    pub namespace: Option<String>,
    /// Such as `scale` or `status`.
    pub subresource: Option<String>,
    /// A label selector for a list.
    pub selector: Option<String>,
    /// Makes a refusal the evidence, as a `Status`, where it would otherwise fail the check.
    #[serde(default)]
    pub errors: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AccessSource {
    /// A user's name, such as `system:serviceaccount:NAMESPACE:NAME`.
    #[serde(rename = "as")]
    pub user: String,
    /// Groups besides those that the server gives such a user.
    #[serde(default)]
    pub groups: Vec<String>,
    /// Requests such as `get secrets/db` or `list deployments.apps -A`.
    #[schemars(with = "Vec<String>")]
    #[serde(deserialize_with = "list_or_null")]
    pub to: Vec<Request>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RightsSource {
    /// A user's name, such as `system:serviceaccount:NAMESPACE:NAME`.
    #[serde(rename = "as")]
    pub user: String,
    /// Groups besides those that the server gives such a user.
    #[serde(default)]
    pub groups: Vec<String>,
    /// Rights to leave out, written as the requests of `access` are.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    pub besides: Vec<Request>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct HistorySource {
    /// The plural, as in `deployments`; with its group, as in `deployments.apps`, where that matters.
    #[serde(default)]
    pub resource: String,
    pub name: Option<String>,
    /// The lab's namespace by default; `*` for all.
    pub namespace: Option<String>,
    /// Such as `scale`. By default only the object itself; `*` for it and all its subresources.
    pub subresource: Option<String>,
    /// `learner` by default; or `controller`, `lab`, an add-on's name, a user's name, or `*` for anyone.
    pub by: Option<String>,
    /// Such as `get` or `delete`; `write` stands for create, update and patch. By default all.
    #[serde(default)]
    pub verbs: Vec<String>,
    /// True to leave out refusals and dry runs.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub ok: bool,
    /// In place of the keys above but `namespace` and `by`: the successful writes to `RESOURCE[/NAME[/SUBRESOURCE]]`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub write: Option<String>,
    /// Likewise its successful creations.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub create: Option<String>,
    /// Likewise its successful deletions.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub delete: Option<String>,
    /// Likewise its successful writes and deletions.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub change: Option<String>,
    /// Likewise its successful gets and lists.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub read: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TimelineSource {
    /// The plural, as in `deployments.apps`. `Deployment/web` gives the name too.
    pub resource: String,
    #[serde(default)]
    pub name: String,
    /// The lab's namespace by default.
    pub namespace: Option<String>,
    /// Fields such as `spec.replicas`, by the name that each has under an entry's `was` and `now`.
    pub fields: std::collections::BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RunSource {
    /// The learner's script.
    pub script: String,
    /// The file in the workspace that each case's `input` replaces.
    pub input: Option<String>,
    /// A manifest in the lab's folder. Its objects exist only while the cases run.
    pub objects: Option<String>,
    /// Seconds that each case may take.
    #[serde(default = "twenty")]
    pub timeout: u64,
    pub cases: Vec<Case>,
}

fn twenty() -> u64 {
    20
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Case {
    #[serde(default)]
    pub input: String,
    #[serde(default)]
    pub args: Vec<String>,
    /// Any value. It is handed to the checks with the case's outcome.
    #[serde(default)]
    pub expect: Value,
}

/// A reusable check's parameter that was not given is null.
fn list_or_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Request>, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}
