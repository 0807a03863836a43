//! What the short forms may hold, once their templates are filled in.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::lab::format::MistakeEntry;

/// For each `Kind/name`: the word `present` or `absent`, or fields that it must have. `ready` is true, or a number of Pods.
pub type Objects = IndexMap<String, Value>;

/// For each file, the keys of its `KEY=value` lines.
pub type Answers = IndexMap<String, IndexMap<String, AnswerEntry>>;

/// One answer. It has exactly one type, whose value says what is right: a number, `{ is: VALUE }`,
/// `{ of: Kind/name, field: PATH }`, or CEL. Where that gives a list, any of its items is right.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AnswerEntry {
    /// A number, with no unit.
    pub number: Option<Value>,
    /// An amount in any unit, such as `500m` or `0.5`.
    pub quantity: Option<Value>,
    /// A number, with or without `%`.
    pub percent: Option<Value>,
    /// A condition's `status/reason`.
    pub condition: Option<Value>,
    /// An object's name, with or without its kind.
    pub name: Option<Value>,
    /// Several names in any order, with commas or spaces between them.
    pub names: Option<Value>,
    /// Words, in any case and spacing.
    pub text: Option<Value>,
    /// Text that must be the same letter for letter.
    pub exact: Option<Value>,
    /// What is true when it is right.
    pub title: Option<String>,
    /// Why a wrong answer is wrong.
    pub message: Option<String>,
    /// Common wrong answers, each with what to say of it.
    #[serde(default)]
    pub wrong: IndexMap<String, String>,
    /// Mistakes that take CEL, in which `it` is what the learner typed.
    #[serde(default)]
    pub mistakes: Vec<MistakeEntry>,
    /// A command that helps the learner see for themselves.
    pub look: Option<String>,
    /// CEL over variables and parameters. The answer is not asked for if it is false.
    #[serde(rename = "if")]
    pub applies: Option<String>,
}

/// What is right, other than by CEL.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct RightAnswer {
    pub is: Option<Value>,
    pub of: Option<String>,
    pub field: Option<String>,
    pub api_version: Option<String>,
    pub namespace: Option<String>,
}

/// A request that succeeded. It has exactly one of `write`, `create`, `delete` and `read`, each `RESOURCE[/NAME[/SUBRESOURCE]]`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct HappenedEntry {
    /// What was made or changed, in any way: `deployments/web`. `*` in the name matches any text.
    pub write: Option<String>,
    /// What was made.
    pub create: Option<String>,
    /// What was deleted.
    pub delete: Option<String>,
    /// What was read or listed.
    pub read: Option<String>,
    /// The lab's namespace by default; `*` for all.
    pub namespace: Option<String>,
    /// `learner` by default; or `controller`, `lab`, an add-on's name, or `*` for anyone.
    pub by: Option<String>,
    /// Fields that the object then had, as under `objects`.
    pub has: Option<Value>,
    /// CEL that was then true of the object `it` and the history's entry `e`. A missing field makes it false.
    #[serde(rename = "where")]
    pub condition: Option<String>,
    /// The `as` of an earlier `happened`, which must have come first.
    pub after: Option<String>,
}
