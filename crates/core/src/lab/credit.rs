//! What each check counts for: its points, whether it is hidden, and whether files alone can earn it.

use std::collections::{BTreeMap, BTreeSet};

use super::{Check, Lab, Step, Test, mentions};

/// What an entry under a step's `checks` says of itself. The checks that one `use` brings in all have the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Credit {
    /// The entry's position. A check that labrun adds has none.
    pub entry: Option<usize>,
    /// Earned if every check of the entry passes.
    pub points: Option<u32>,
    pub is_hidden: bool,
}

impl Lab {
    /// The lab as a learner has it. What the hidden checks look at stays, so that a hand-in records it.
    pub fn without_hidden_checks(mut self) -> Self {
        for step in &mut self.steps {
            let had_partial_credit = step.has_partial_credit();
            let hidden = step.checks.extract_if(.., |check| check.credit.is_hidden);
            step.withheld += hidden.map(|check| check.credit.entry).collect::<BTreeSet<_>>().len();
            if had_partial_credit {
                step.points = step.points_of_checks();
            }
        }
        self
    }

    /// Whether no file decides the step, so that a replay of it would show only what the lab's own commands do.
    pub fn needs_hand_in(&self, step: &Step) -> bool {
        let mut judging = step.checks.iter().filter(|check| !matches!(check.test, Test::Present | Test::Begun { .. }));
        let may_read_files = |check: &Check| {
            check.reads_file() || step.paths().next().is_some() && matches!(check.test, Test::Script(_))
        };
        // Without a `replay.sh`, nothing brings a new cluster to what the learner's answers are about.
        let asks_of_own_cluster = !self.files.contains_key(&step.own("replay.sh"))
            && judging.clone().flat_map(|check| &check.reads).any(|source| source.file().is_none());
        let decides =
            |check: &Check| may_read_files(check) && !(asks_of_own_cluster && matches!(check.test, Test::Answer(_)));
        !self.replays_files(step) && !judging.any(decides)
    }

    /// Whether a replay of the step puts something of the learner's into the cluster: a manifest, or a file that `replay.sh` names.
    pub fn replays_files(&self, step: &Step) -> bool {
        let script = self.files.get(&step.own("replay.sh"));
        !step.manifests.is_empty()
            || script.is_some_and(|script| step.paths().any(|path| mentions::names(script, path)))
    }

    /// Whether only a trial can show that the step gives no points for files with no work in them.
    pub fn may_reward_any_file(&self, step: &Step) -> bool {
        let is_scripted = step.manifests.is_empty() && self.files.contains_key(&step.own("replay.sh"));
        step.paths().next().is_some() && !self.needs_hand_in(step) && (is_scripted || step.has_partial_credit())
    }

    /// Whether a replay could give this check its points for what the lab's own commands do, whatever the files hold.
    pub fn is_beyond_files(&self, step: &Step, check: &Check) -> bool {
        let mut alike = step.checks.iter().filter(|other| other.credit.entry == check.credit.entry);
        check.credit.points.is_some()
            && (step.manifests.is_empty() || self.files.contains_key(&step.own("replay.sh")))
            && alike.all(|other| !other.reads_file())
    }
}

impl Step {
    pub fn has_partial_credit(&self) -> bool {
        self.checks.iter().any(|check| check.credit.points.is_some())
    }

    pub(super) fn points_of_checks(&self) -> u32 {
        let credits = self.checks.iter().map(|check| check.credit);
        let by_entry: BTreeMap<_, _> = credits.filter_map(|credit| Some((credit.entry, credit.points?))).collect();
        by_entry.into_values().fold(0, u32::saturating_add)
    }
}
