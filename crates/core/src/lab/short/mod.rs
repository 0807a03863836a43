//! The short forms of a check. Each brings its own evidence, title, message and `look`.

mod answers;
mod brought;
pub mod format;
mod happened;
pub(super) mod manifests;
mod objects;
mod outline;
#[cfg(test)]
mod tests;

pub use answers::{Answer, AnswerType, Observed};
pub(super) use brought::validate_shared_parameters;
pub use happened::{Action, Happening};
pub(super) use objects::validate_fields;
pub(super) use outline::outline;

use super::check_ids::CheckIds;
use super::checks::{Caller, Expansion};
use super::format::CheckEntry;
use super::reader::Place;
use super::{Check, Source, Test};
use crate::expr::Expr;

/// Each form's key, and what may stand beside it apart from [`ANYWHERE`].
const FORMS: [(&str, &[&str]); 4] = [
    ("objects", &["title", "wait", "obstacles", "mistakes", "show"]),
    ("manifest", &["has", "as", "title", "mistakes", "show"]),
    ("happened", &["as", "all", "title", "wait", "obstacles", "mistakes", "show"]),
    ("answers", &[]),
];
const ANYWHERE: [&str; 6] = ["id", "if", "points", "hidden", "message", "look"];

/// Whether the entry at `place` is in a short form. A key that has no effect there is a problem.
pub(super) fn is_short(place: &Place) -> bool {
    let Some((form, own)) = FORMS.iter().find(|(form, _)| !place.raw()[form].is_null()) else {
        for key in ["as", "all"].into_iter().filter(|key| !place.raw()[key].is_null()) {
            place.at(key).problem(format!("`{key}` has no effect without `happened`"), "remove it");
        }
        return false;
    };
    let keys = place.entries().map(|(key, _)| key);
    for key in keys.filter(|key| key != form && !own.contains(key) && !ANYWHERE.contains(key)) {
        let fix = if *form == "happened" && key == "has" {
            "move it into `happened`"
        } else {
            "remove it, or give it a check of its own"
        };
        place.at(key).problem(format!("`{key}` has no effect beside `{form}`"), fix);
    }
    true
}

/// Where the checks of one short entry go.
pub(super) struct Target<'a> {
    /// An index into the step's scopes.
    pub scope: usize,
    /// The entry's, among the checks.
    pub position: usize,
    pub ids: &'a mut CheckIds,
    /// The entry's own id, if it was given one.
    pub id: Option<String>,
    pub caller: Option<Caller<'a>>,
}

impl Target<'_> {
    /// The id of one of the entry's several checks.
    fn id_of_part(&mut self, written: &str) -> String {
        match &self.id {
            Some(id) => self.ids.derive_under(id, written),
            None => self.ids.derive(written),
        }
    }

    /// The id of the entry's only check.
    fn only_id(&mut self, place: &Place, written: &str) -> String {
        self.id.take().unwrap_or_else(|| self.ids.derive(place.raw()["title"].as_str().unwrap_or(written)))
    }
}

impl Expansion<'_> {
    pub(super) fn add_short(&mut self, entry: &CheckEntry, place: &Place, mut target: Target) -> Option<()> {
        if entry.objects.is_some() {
            self.add_objects(entry, place, &mut target)
        } else if entry.manifest.is_some() {
            self.add_manifest(entry, place, &mut target)
        } else if entry.happened.is_some() {
            self.add_happened(entry, place, &mut target)
        } else {
            self.add_answers(entry, place, &mut target)
        }
    }

    /// Adds evidence to a scope, and gives an expression for it.
    fn evidence(&mut self, scope: usize, mut source: Source, place: &Place) -> Option<Expr> {
        self.complete(&mut source, place);
        Expr::parse(&self.step.scopes[scope].name_of(source), "").ok()
    }

    /// A check with the entry's own wording where it has any, and otherwise this title and `look`.
    fn worded(&self, entry: &CheckEntry, place: &Place, plain: Check) -> Check {
        let check_scope = &self.step.scopes[plain.scope];
        let mut known = check_scope.names();
        known.extend(matches!(plain.test, Test::Answer(_)).then_some("it"));
        let title = entry.title.clone().unwrap_or(plain.title);
        let reads = check_scope.reads(plain.test.exprs());
        self.with_wording(Check { title, reads, ..plain }, entry, &known, place)
    }
}

/// The command that shows an object, or all of a kind.
fn look(resource: &str, name: Option<&str>, namespace: Option<&str>) -> String {
    let namespace = match namespace {
        Some("*") => vec!["-A"],
        Some(namespace) => vec!["-n", namespace],
        None => Vec::new(),
    };
    let resource = crate::kinds::Kind::named(resource).map_or(resource, |kind| kind.name).to_lowercase();
    let one = name.into_iter().filter(|name| !name.contains('*')).flat_map(|name| [name, "-o", "yaml"]);
    shlex::try_join(["kubectl"].into_iter().chain(namespace).chain(["get", &resource]).chain(one)).unwrap_or_default()
}
