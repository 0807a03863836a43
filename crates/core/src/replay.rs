//! The bookkeeping of a replay: which step comes next, with whose files, and on which cluster.
//!
//! One mistake must cost one step. So after a step has failed, the cluster is taken through it with the lab's own files,
//! and a failure that an earlier one may have caused is tried again on a new cluster. Steps are named by their numbers.

use std::collections::{BTreeSet, VecDeque};

use serde::{Deserialize, Serialize};

use crate::check::{Status, StepVerdict};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ReplayState {
    pub verdicts: Vec<StepVerdict>,
    /// A step stalled with the learner's files and then worked with the lab's, which a hiccup could also cause.
    pub doubtful: bool,
    /// The step and the position of a check whose wait ran out in the last replay.
    timed_out_check: Option<(usize, usize)>,
    /// The steps that a new cluster is taken through with the learner's own files, since those did them rightly.
    sound_steps: BTreeSet<usize>,
    /// The steps whose files took too much to judge, and must not be read again.
    oversized_steps: BTreeSet<usize>,
    #[serde(skip)]
    cluster: ClusterState,
}

/// What is known of the cluster at hand.
#[derive(Clone, Debug, Default)]
struct ClusterState {
    /// Judged steps that it has yet to be taken through. That waits until a later step can use it.
    pending_steps: VecDeque<usize>,
    /// Whether it holds objects of the learner's from steps that are done.
    has_learners_objects: bool,
    /// Whether a failed step has reached it. The objects are taken back, but not what controllers did with them.
    is_contaminated: bool,
}

/// How far a step got with the learner's files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// Its files are wrong on any cluster.
    Files,
    /// The API server refused one of its objects.
    Refused,
    /// It was judged by what the cluster did. A wrong answer in a file still leaves the cluster as it should be.
    Cluster { is_right: bool },
    /// Its script failed, or the wait of the check at this position ran out.
    /// Only the lab's own files can show whether that is the learner's doing.
    Stalled { timed_out_check: Option<usize> },
}

/// One step, replayed with the learner's files.
#[derive(Clone, Debug)]
pub struct Replayed {
    pub verdict: StepVerdict,
    pub reach: Reach,
    pub replays_files: bool,
    pub applied_objects: bool,
}

/// What to do after a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    /// Keep what the step applied, and go on.
    Keep,
    /// Go on. The step is pending, and what it applied is taken back before the cluster is next used.
    Defer,
    /// Do the pending steps at once, to learn whether the lab's own files work.
    RedoNow,
    /// The verdict does not count: replay the step on a new cluster.
    NewCluster,
}

/// Whose files a pending step is done with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Author {
    Learner,
    Lab,
}

impl ReplayState {
    /// Notes that a new cluster stands at the start of the lab.
    pub fn begin_cluster(&mut self) {
        self.cluster = ClusterState { pending_steps: (1..self.next_step()).collect(), ..ClusterState::default() };
    }

    /// For a new cluster that is to be taken through this many steps with the lab's own files.
    pub fn with_pending_steps(count: usize) -> Self {
        Self {
            cluster: ClusterState { pending_steps: (1..=count).collect(), ..ClusterState::default() },
            ..Self::default()
        }
    }

    /// The first step without a verdict.
    pub fn next_step(&self) -> usize {
        self.verdicts.len() + 1
    }

    /// Notes that the next step fails without having touched the cluster.
    pub fn fail_unreplayed(&mut self, verdict: StepVerdict) {
        self.cluster.pending_steps.push_back(self.next_step());
        self.verdicts.push(verdict);
    }

    /// Notes that the next step fails because judging it passed a limit.
    pub fn fail_oversized(&mut self, verdict: StepVerdict) {
        self.note_oversized(self.next_step());
        self.fail_unreplayed(verdict);
    }

    pub fn note_oversized(&mut self, step: usize) {
        self.oversized_steps.insert(step);
    }

    pub fn is_oversized(&self, step: usize) -> bool {
        self.oversized_steps.contains(&step)
    }

    /// Notes how the next step went.
    pub fn record(&mut self, Replayed { verdict, reach, replays_files, applied_objects }: Replayed) -> Next {
        let step = self.next_step();
        let has_failed = verdict.status == Status::Failed;
        self.timed_out_check = match reach {
            Reach::Stalled { timed_out_check } => timed_out_check.map(|check| (step, check)),
            _ => None,
        };
        if has_failed && self.cluster.is_contaminated && reach != Reach::Files {
            return Next::NewCluster;
        }
        self.verdicts.push(verdict);
        if reach == (Reach::Cluster { is_right: true }) {
            self.sound_steps.insert(step);
            self.cluster.has_learners_objects |= replays_files;
            return Next::Keep;
        }
        // A file that is never applied reaches the cluster through the script.
        let was_performed = matches!(reach, Reach::Cluster { .. } | Reach::Stalled { .. });
        self.cluster.is_contaminated |= applied_objects || (was_performed && replays_files);
        self.cluster.pending_steps.push_back(step);
        let has_stalled = matches!(reach, Reach::Stalled { .. });
        self.doubtful |= has_failed && has_stalled;
        if has_stalled { Next::RedoNow } else { Next::Defer }
    }

    /// The next step to take the cluster through before it can be used.
    pub fn take_pending_step(&mut self, replays_files: impl FnOnce(usize) -> bool) -> Option<(usize, Author)> {
        let step = self.cluster.pending_steps.pop_front()?;
        if !self.sound_steps.contains(&step) {
            return Some((step, Author::Lab));
        }
        self.cluster.has_learners_objects |= replays_files(step);
        Some((step, Author::Learner))
    }

    /// Whether a pending step has failed, given that the wait of this check ran out in it.
    pub fn is_timeout_a_failure(&self, step: usize, check: usize) -> bool {
        self.cluster.is_contaminated || self.timed_out_check == Some((step, check))
    }

    /// Notes that a pending step has failed, and says whether a new cluster might do better.
    /// On one with nothing of the learner's in it, a failure can only be the lab's or the environment's.
    pub fn retries_pending_steps(&mut self) -> bool {
        if !self.cluster.is_contaminated && self.cluster.has_learners_objects {
            // An object of the learner's, though it passed its own step, may keep the lab's own files from working.
            self.sound_steps.clear();
        }
        self.cluster.is_contaminated || self.cluster.has_learners_objects
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RIGHT: Reach = Reach::Cluster { is_right: true };
    const WRONG: Reach = Reach::Cluster { is_right: false };
    const STALLED: Reach = Reach::Stalled { timed_out_check: Some(4) };

    fn replayed(status: Status, reach: Reach) -> Replayed {
        let verdict = StepVerdict {
            domain: None,
            overridden: None,
            number: 0,
            id: String::new(),
            title: String::new(),
            status,
            score: None,
            max_score: 0,
            solved: false,
            needs_hand_in: false,
            hidden_checks: 0,
            checks: Vec::new(),
        };
        Replayed { verdict, reach, replays_files: true, applied_objects: reach != Reach::Files }
    }

    fn pending(state: &mut ReplayState) -> Vec<(usize, Author)> {
        std::iter::from_fn(|| state.take_pending_step(|_| true)).collect()
    }

    #[test]
    fn a_wrong_answer_leaves_the_cluster_usable() {
        let mut state = ReplayState::default();
        assert_eq!(state.record(replayed(Status::Failed, RIGHT)), Next::Keep);
        assert_eq!(state.record(replayed(Status::Failed, Reach::Files)), Next::Defer);
        assert_eq!(pending(&mut state), [(2, Author::Lab)]);
        assert_eq!(state.record(replayed(Status::Failed, WRONG)), Next::Defer);
    }

    #[test]
    fn a_failure_after_a_wrong_object_is_tried_again_on_a_new_cluster() {
        let mut state = ReplayState::default();
        state.record(replayed(Status::Passed, RIGHT));
        state.record(replayed(Status::Failed, WRONG));
        assert_eq!(state.record(replayed(Status::Failed, Reach::Refused)), Next::NewCluster);
        state.begin_cluster();
        assert_eq!(pending(&mut state), [(1, Author::Learner), (2, Author::Lab)]);
        assert_eq!(state.next_step(), 3);
    }

    #[test]
    fn a_wait_that_runs_out_with_the_labs_files_too_is_not_the_learners_failure() {
        let mut state = ReplayState::default();
        let stalled = Replayed { replays_files: false, applied_objects: false, ..replayed(Status::Failed, STALLED) };
        assert_eq!(state.record(stalled), Next::RedoNow);
        assert!(state.doubtful && state.is_timeout_a_failure(1, 4) && !state.is_timeout_a_failure(1, 3));
        assert!(!state.retries_pending_steps());
    }

    #[test]
    fn objects_that_passed_are_dropped_once_the_labs_files_fail_on_them() {
        let mut state = ReplayState::default();
        state.record(replayed(Status::Passed, RIGHT));
        state.record(replayed(Status::Failed, Reach::Files));
        assert!(state.retries_pending_steps());
        state.begin_cluster();
        assert_eq!(pending(&mut state), [(1, Author::Lab), (2, Author::Lab)]);
        assert!(!state.retries_pending_steps());
    }

    #[test]
    fn whatever_happens_a_replay_ends_within_three_clusters_a_step() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..2000 {
            let steps = random.usize(1..9);
            let (mut state, mut clusters) = (ReplayState::default(), 1);
            while state.next_step() <= steps {
                let has_pending_step_failed = !pending(&mut state).is_empty() && random.bool();
                if has_pending_step_failed && !state.retries_pending_steps() {
                    break;
                }
                let reach = random.choice([Reach::Files, Reach::Refused, RIGHT, WRONG, STALLED]).unwrap();
                let status = if reach == RIGHT && random.bool() { Status::Passed } else { Status::Failed };
                if has_pending_step_failed || state.record(replayed(status, reach)) == Next::NewCluster {
                    state.begin_cluster();
                    clusters += 1;
                }
                assert!(clusters <= 3 * steps, "{state:?}");
            }
        }
    }
}
