//! Which checks earn points, and which cannot when there are only files to go by.

use super::{CheckVerdict, Status, StepVerdict};
use crate::lab::{Lab, Step};

const NEEDS_HAND_IN: &str = "This needs a hand-in: files alone cannot show it. Run `labrun submit`, and hand in what it writes. \
     In a Git repository, run `labrun submit --git`, and commit hand-in.labrun.";

/// The points of a `use` go with the first of its checks that did not pass, so a score is always the sum of those that did.
pub(super) fn give_points(step: &Step, verdicts: &mut [CheckVerdict]) {
    let mut start = 0;
    for entry in step.checks.chunk_by(|one, next| one.credit == next.credit) {
        let own = &mut verdicts[start..start + entry.len()];
        let deciding = own.iter().position(|verdict| verdict.status != Status::Passed).unwrap_or(0);
        own[deciding].points = entry[0].credit.points;
        start += entry.len();
    }
}

/// The verdict, from files alone, on a step that only a record can show.
pub fn needing_hand_in(step: &Step) -> StepVerdict {
    StepVerdict { needs_hand_in: true, ..StepVerdict::new(step, vec![unseen("The work can be seen")]) }
}

fn unseen(title: &str) -> CheckVerdict {
    CheckVerdict { needs_hand_in: true, ..CheckVerdict::new(title, Status::Failed, NEEDS_HAND_IN) }
}

/// A replay's verdict, without the points that the lab's own commands may have earned.
pub fn without_labs_own_work(lab: &Lab, step: &Step, mut verdict: StepVerdict) -> StepVerdict {
    for check in step.checks.iter().filter(|check| lab.is_beyond_files(step, check)) {
        let Some(own) = verdict.checks.iter_mut().find(|own| own.id == check.id && own.status != Status::Error) else {
            continue;
        };
        *own = CheckVerdict { id: check.id.clone(), points: own.points, hidden: own.hidden, ..unseen(&check.title) };
        verdict.needs_hand_in = true;
        verdict.status = verdict.status.max(Status::Failed);
    }
    StepVerdict { score: verdict.earned(), ..verdict }
}
