//! `happened`: a request that succeeded at some time, whatever came before or after it.

use std::time::Duration;

use serde_json::Value;

use super::objects::validate_fields;
use super::{Target, look};
use crate::expr::Expr;
use crate::kinds::Kind;
use crate::lab::checks::Expansion;
use crate::lab::format::{CheckEntry, HistorySource};
use crate::lab::reader::Place;
use crate::lab::{Check, CheckScope, Source, Test, vocabulary};
use crate::text;

/// For anyone but the learner to act.
const WAIT: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Write,
    Create,
    Delete,
    Read,
}

impl Action {
    pub(in crate::lab) const KEYS: [(&str, Self); 4] =
        [("write", Self::Write), ("create", Self::Create), ("delete", Self::Delete), ("read", Self::Read)];

    pub(in crate::lab) fn verbs(self) -> Vec<String> {
        let verbs: &[&str] = match self {
            Self::Write => &["create", "update", "patch"],
            Self::Create => &["create"],
            Self::Delete => &["delete"],
            Self::Read => &["get", "list"],
        };
        verbs.iter().map(|verb| (*verb).to_owned()).collect()
    }

    pub fn past(self) -> &'static str {
        match self {
            Self::Write => "changed",
            Self::Create => "made",
            Self::Delete => "deleted",
            Self::Read => "read",
        }
    }
}

/// The moments of a history that a `happened` asks for.
#[derive(Debug)]
pub struct Happening {
    /// Its position among the checks.
    pub(in crate::lab) entry: usize,
    /// How many of the scope's `let`s come before it.
    pub lets_before: usize,
    /// The name of the list of its moments.
    pub all: String,
    /// The name of the object at the latest of them.
    pub latest: Option<String>,
    pub action: Action,
    /// The name of the evidence that it picks from.
    pub requests: String,
    /// The name of everyone's writes, which say how an object was at a request.
    pub writes: Option<String>,
    /// For an object's name.
    pub pattern: Option<String>,
    pub has: Option<Value>,
    pub condition: Option<Expr>,
    /// The `all` of the happening that must have come first.
    pub after: Option<String>,
    pub is_learners: bool,
    /// The object, in words.
    pub what: String,
    /// What to say if nothing came near, and the lab has no message.
    pub fallback: String,
}

impl Happening {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        [self.all.as_str()].into_iter().chain(self.latest.as_deref())
    }

    /// The names of the scope that it needs.
    pub fn needs(&self) -> impl Iterator<Item = String> {
        let own = self.condition.iter().flat_map(Expr::names).filter(|name| name != "it" && name != "e");
        own.chain([self.requests.clone()]).chain(self.writes.clone()).chain(self.after.clone())
    }
}

impl Expansion<'_> {
    /// Gives a scope the names of the `happened` in the entry at `position`, which `let`s may use too.
    pub(in crate::lab) fn define_happening(
        &self,
        check_scope: &mut CheckScope,
        (position, entry): (usize, &CheckEntry),
        of_entry: &Place,
    ) -> Option<()> {
        let (happened, place) = (entry.happened.as_ref()?, of_entry.at("happened"));
        let mut requests = HistorySource {
            write: happened.write.clone(),
            create: happened.create.clone(),
            delete: happened.delete.clone(),
            read: happened.read.clone(),
            namespace: happened.namespace.clone(),
            by: happened.by.clone(),
            ..HistorySource::default()
        };
        let Some(action) = requests.complete(&place)? else {
            place.problem(
                "it is not clear what has to happen",
                "give one of `write`, `create`, `delete` and `read`, as in `write: deployments/web`",
            );
            return None;
        };
        // Refusals and dry runs are kept, so that a failure can name them.
        requests.ok = false;
        // A server-side apply makes an object by a patch. Kubernetes' own controllers make none that way.
        let may_apply = action == Action::Create && requests.by.as_deref() != Some("controller");
        requests.verbs.extend(may_apply.then(|| "patch".to_owned()));
        let (kind, pattern) = (Kind::named(&requests.resource), requests.name.clone());
        let what = match (kind, &pattern) {
            (_, Some(name)) => format!("{} {name}", kind.map_or(requests.resource.as_str(), |kind| kind.name)),
            (Some(kind), None) => format!("any {}", kind.name),
            (None, None) => format!("any of {}", requests.resource),
        };
        let what = requests
            .subresource
            .as_ref()
            .filter(|part| *part != "*")
            .map_or(what.clone(), |part| format!("the {part} of {what}"));
        // A list has no name, and shows every object.
        requests.name.take_if(|_| action == Action::Read);
        let is_whole = requests.subresource.is_none();
        if is_whole && action == Action::Write {
            requests.subresource = Some("*".to_owned());
        }
        if let Some((kind, fields)) =
            kind.zip(happened.has.as_ref()).filter(|_| requests.subresource.as_deref() != Some("scale"))
        {
            validate_fields(
                Kind::of(fields["apiVersion"].as_str().unwrap_or_default(), kind.name)
                    .unwrap_or(kind)
                    .root()
                    .objections(fields),
                &place.at("has"),
            );
        }
        if happened.has.as_ref().is_some_and(|fields| !fields.is_object()) {
            place.at("has").problem("`has` is not a map", "write the object's fields between { and }");
        }
        let is_learners = requests.by.as_deref().is_none_or(|by| by == "learner");
        let writes = (is_whole && is_learners && action != Action::Create).then(|| HistorySource {
            name: pattern.clone(),
            subresource: Some("*".to_owned()),
            by: Some("*".to_owned()),
            verbs: vec!["write".to_owned(), "delete".to_owned()],
            ok: true,
            ..requests.clone()
        });
        let requests = Source::History(requests);
        if self.problems.thorough {
            vocabulary::evidence(&requests, self.needs, &place);
        }

        let earlier = || check_scope.happenings.iter();
        let after = happened.after.as_ref().and_then(|name| {
            let found = earlier().find(|happening| happening.names().any(|own| own == name));
            if found.is_none() {
                let names = earlier().filter_map(|happening| happening.latest.as_deref());
                place
                    .at("after")
                    .problem(format!("no `happened` above this one has `as: {name}`"), text::suggest(name, names));
            }
            found.map(|happening| happening.all.clone())
        });
        let known = [check_scope.names(), vec!["it", "e"]].concat();
        let condition = happened.condition.as_ref().and_then(|source| place.at("where").expr(source, &known));
        for (key, name) in [("as", &entry.latest), ("all", &entry.all)] {
            let Some(name) = name else { continue };
            let taken = known.iter().copied().chain(entry.latest.as_deref().filter(|_| key == "all"));
            of_entry.at(key).validate_new_name(name, &taken.collect::<Vec<_>>());
            if entry.hidden {
                of_entry.at(key).problem(
                    "a hidden check cannot name what happened, since the learners' copy lacks it",
                    format!("remove `{key}`"),
                );
            }
        }
        let done = action.past();
        let fallback = match (is_learners, happened.has.is_some() || condition.is_some()) {
            (true, false) => format!("The history does not show that you {done} {what}."),
            (true, true) => format!("The history does not show that you {done} {what} as the task asks."),
            (false, _) => format!("The history does not show that the cluster {done} {what} as the task expects."),
        };
        let happening = Happening {
            fallback: self.messages.translate(fallback, &place, &check_scope.values, self.problems),
            entry: position,
            lets_before: check_scope.lets.len(),
            all: entry.all.clone().unwrap_or_else(|| format!("_happened{position}")),
            latest: entry.latest.clone(),
            action,
            requests: check_scope.name_of(requests),
            writes: writes.map(|writes| check_scope.name_of(Source::History(writes))),
            pattern,
            has: happened.has.clone(),
            condition,
            after,
            is_learners,
            what,
        };
        check_scope.happenings.push(happening);
        Some(())
    }

    pub(super) fn add_happened(&mut self, entry: &CheckEntry, place: &Place, target: &mut Target) -> Option<()> {
        let check_scope = &self.step.scopes[target.scope];
        let index = check_scope.happenings.iter().position(|happening| happening.entry == target.position)?;
        let happening = &check_scope.happenings[index];
        let Source::History(requests) = &check_scope.evidence[&happening.requests] else { return None };
        let (key, _) = Action::KEYS.into_iter().find(|(_, action)| *action == happening.action)?;
        let id = target.only_id(place, &format!("{key} {}", place.raw()["happened"][key].as_str()?));

        let (what, done) = (&happening.what, happening.action.past());
        let how = if happening.has.is_some() || happening.condition.is_some() { " as the task asks" } else { "" };
        let title = if happening.is_learners {
            format!("You {done} {what}{how}")
        } else {
            format!("The cluster {done} {what}{how}")
        };
        let name = requests.name.as_deref().filter(|_| happening.action != Action::Delete);
        let test = Test::Happened { moments: Expr::parse(&happening.all, "").ok()?, index };
        let plain = Check {
            look: Some(look(&requests.resource, name, requests.namespace.as_deref())),
            wait: (!happening.is_learners).then_some(WAIT),
            ..Check::new(id, title, target.scope, test)
        };
        self.step.checks.push(self.worded(entry, place, plain));
        Some(())
    }
}
