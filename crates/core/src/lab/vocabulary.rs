//! Words that the API server never answers to, so that a check that uses one could not fail, or could not pass.

use super::reader::Place;
use super::{CheckScope, Need, Source};
use crate::expr::Expr;
use crate::text;

/// The verbs of the requests that a history holds.
const RECORDED_VERBS: [&str; 7] = ["get", "list", "create", "update", "patch", "delete", "deletecollection"];
/// The other verbs that Kubernetes' own authorization asks about.
const OTHER_VERBS: [&str; 10] =
    ["watch", "*", "approve", "attest", "bind", "escalate", "impersonate", "proxy", "sign", "use"];

/// Complains of the words in one piece of evidence.
pub(super) fn evidence(source: &Source, needs: &[Need], place: &Place) {
    let requests = match source {
        Source::History(history) => {
            history.verbs.iter().for_each(|verb| recorded_verb(verb, &["write"], place));
            history.by.iter().filter(|by| *by != "*").for_each(|by| author(by, needs, place));
            return;
        }
        Source::Access(access) => &access.to,
        Source::Rights(rights) => &rights.besides,
        _ => return,
    };
    for request in requests {
        let known = || RECORDED_VERBS.into_iter().chain(OTHER_VERBS);
        // A resource of another group may have verbs of its own.
        let is_own_group = !request.group.contains('.') || request.group.ends_with(".k8s.io");
        if !known().any(|verb| verb == request.verb)
            && (is_own_group || text::nearest(&request.verb, known()).is_some())
        {
            place.problem(format!("`{}` is no verb of the API", request.verb), text::suggest(&request.verb, known()));
        }
    }
}

/// Complains of the words that an expression compares an entry's `verb` or `by` with.
pub(super) fn expression(expr: &Expr, check_scope: &CheckScope, needs: &[Need], place: &Place) {
    let of_entries = |field| {
        let is_entries =
            |list: &str| matches!(check_scope.evidence.get(list), Some(Source::History(_) | Source::Timeline(_)));
        expr.compared_with(field).into_iter().filter(move |(list, _)| is_entries(list)).map(|(_, word)| word)
    };
    of_entries("verb").for_each(|verb| recorded_verb(verb, &[], place));
    of_entries("by").for_each(|by| author(by, needs, place));
}

fn recorded_verb(verb: &str, also: &[&str], place: &Place) {
    let known = || RECORDED_VERBS.iter().chain(also).copied();
    if !known().any(|known| known == verb) {
        place.problem(format!("no entry of a history has the verb `{verb}`"), text::suggest(verb, known()));
    }
}

fn author(by: &str, needs: &[Need], place: &Place) {
    let known = || ["learner", "controller", "lab"].into_iter().chain(needs.iter().map(|need| need.name()));
    let is_account = by.starts_with("system:serviceaccount:") && !by.starts_with("system:serviceaccount:kube-system:");
    // Only on kind can a certificate give a user any other name.
    let may_be_user = needs.contains(&Need::Pods) && !by.starts_with("system:") && text::nearest(by, known()).is_none();
    if !(known().any(|known| known == by) || is_account || may_be_user) {
        place.problem(format!("no entry of this lab's history is by `{by}`"), text::suggest(by, known()));
    }
}
