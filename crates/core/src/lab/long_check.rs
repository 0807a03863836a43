//! A check with a title and a test of its own, and the wording that any check may have.

use std::time::Duration;

use serde_json::Value;

use super::checks::Expansion;
use super::format::{CheckEntry, MistakeEntry};
use super::reader::Place;
use super::short::validate_fields;
use super::{Check, CheckScope, Source, Test, limits};
use crate::expr::Expr;

impl Expansion<'_> {
    pub(super) fn long_check(&self, entry: &CheckEntry, id: String, scope: usize, place: &Place) -> Option<Check> {
        let check_scope = &self.step.scopes[scope];
        let mut known = check_scope.names();
        let each = entry.each.as_ref().and_then(|source| place.at("each").expr(source, &known));
        known.extend(entry.each.as_ref().map(|_| "item"));
        let title = entry.title.clone().unwrap_or_default();
        let worded = self.with_wording(Check::new(id, title, scope, Test::Present), entry, &known, place);
        if entry.title.is_none() {
            place.problem("the check has no title", "add `title:`, saying what is true when it passes");
        }
        if !entry.with.is_empty() {
            place.at("with").problem("`with` has no effect without `use`", "remove it, or add `use:`");
        }

        let test = self.test(entry, &known, place)?;
        self.validate_known_words(check_scope, each.iter().chain(test.exprs()), place);
        if let Test::Has(actual, fields) = &test {
            self.validate_expected_fields(check_scope, actual, fields, &place.at("has"));
        }
        let reads = match &test {
            Test::Script(path) => vec![Source::Script(path.clone())],
            test => check_scope.reads(each.iter().chain(test.exprs())),
        };
        place.spend(limits::weight(&reads))?;
        let all_known = test.exprs().iter().flat_map(|expr| expr.names()).all(|name| known.contains(&name.as_str()));
        // A `let` that does not parse has been reported, and may have been meant to read some.
        if reads.is_empty() && all_known && (check_scope.lets.is_empty() || self.problems.is_empty()) {
            place.problem(
                "the check reads no evidence, so nothing that a learner does can change it",
                "use a name from `evidence` in it",
            );
        }
        entry.title.is_some().then_some(Check { reads, each, test, ..worded })
    }

    fn test(&self, entry: &CheckEntry, known: &[&str], place: &Place) -> Option<Test> {
        let expr = |key: &str, source: &str| place.at(key).expr(source, known);
        let actual = entry.actual.as_ref().map(|source| expr("actual", source));
        let CheckEntry { that, why, is, has, equals, one_of, script, .. } = entry;
        let tests = [that, why, equals, one_of, script].into_iter().flatten().count() + is.iter().chain(has).count();
        match (actual, entry) {
            _ if tests != 1 => {}
            (None, CheckEntry { that: Some(that), .. }) => return expr("that", that).map(Test::That),
            (None, CheckEntry { why: Some(why), .. }) => return expr("why", why).map(Test::Why),
            (None, CheckEntry { script: Some(script), .. }) => {
                return self.lab_file(script, &place.at("script")).map(|_| Test::Script(script.clone()));
            }
            (Some(actual), CheckEntry { is: Some(value), .. }) => return Some(Test::Is(actual?, value.clone())),
            (Some(actual), CheckEntry { has: Some(fields), .. }) => return Some(Test::Has(actual?, fields.clone())),
            (Some(actual), CheckEntry { equals: Some(observed), .. }) => {
                return expr("equals", observed).and_then(|observed| Some(Test::Equals(actual?, observed)));
            }
            (Some(actual), CheckEntry { one_of: Some(observed), .. }) => {
                return expr("oneOf", observed).and_then(|observed| Some(Test::OneOf(actual?, observed)));
            }
            _ => {}
        }
        place.problem(
            "the check needs exactly one test",
            "give it `that`, `why` or `script`, or `actual` with one of `is`, `has`, `equals` and `oneOf`",
        );
        None
    }

    /// Only `lint` looks, and only at names, so that every lab that ran in the first release still runs.
    fn validate_expected_fields(&self, check_scope: &CheckScope, actual: &Expr, fields: &Value, place: &Place) {
        if self.problems.thorough
            && let Some((name, path)) = actual.as_path()
            && let Some(root) = check_scope.evidence.get(&name).and_then(|source| self.root_of(source))
        {
            let field = path.iter().fold(root, |field, segment| field.at(segment));
            validate_fields(field.objections(fields).into_iter().filter(|objection| objection.is_of_name), place);
        }
    }

    /// Translates the title, and adds what the entry says of a failure and how long it waits.
    pub(super) fn with_wording(&self, check: Check, entry: &CheckEntry, known: &[&str], place: &Place) -> Check {
        let values = &self.step.scopes[check.scope].values;
        let translate =
            |text: &String, place: Place| self.messages.translate(text.clone(), &place, values, self.problems);
        let causes = |key: &str, entries: &[MistakeEntry]| {
            let causes = entries.iter().enumerate().filter_map(|(position, cause)| {
                let place = place.at(key).at(position);
                Some((place.at("when").expr(&cause.when, known)?, translate(&cause.message, place.at("message"))))
            });
            causes.collect()
        };
        if !entry.obstacles.is_empty() && entry.wait.is_none() && check.wait.is_none() {
            place.at("obstacles").problem("the check does not wait", "add `wait:`, or call these `mistakes`");
        }
        let show = entry.show.iter().filter_map(|(label, source)| {
            Some((label.clone(), place.at("show").at(label.as_str()).expr(source, known)?))
        });
        place.at("wait").validate_seconds(entry.wait.unwrap_or_default());
        Check {
            mistakes: causes("mistakes", &entry.mistakes),
            obstacles: causes("obstacles", &entry.obstacles),
            show: show.collect(),
            title: translate(&check.title, place.at("title")),
            message: entry.message.as_ref().map(|message| translate(message, place.at("message"))),
            wait: entry.wait.map(Duration::from_secs).or(check.wait),
            look: entry.look.clone().or(check.look),
            ..check
        }
    }
}
