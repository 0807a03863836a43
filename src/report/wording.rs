//! The plain sentences that the formats share.

use jiff::Timestamp;

use crate::check::{CheckVerdict, Judged, Overridden, Status, StepVerdict, Submission};
use crate::error::Fault;

/// `6. Leave out the selector path`
pub fn step_name(step: &StepVerdict) -> String {
    format!("{}. {}", step.number, step.title)
}

/// `70/80`, or words that cannot be taken for a score.
pub fn points(score: Option<u32>, most: u32) -> String {
    score.map_or_else(|| "not graded".to_owned(), |score| format!("{score}/{most}"))
}

/// `1 step`, `2 steps`
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// `answer.txt:1`
pub fn place(check: &CheckVerdict) -> Option<String> {
    let file = check.file.as_ref()?;
    Some(check.line.map_or_else(|| file.clone(), |line| format!("{file}:{line}")))
}

/// Why the submission has no score, if it has none.
pub fn trouble(submission: &Submission) -> Option<&str> {
    let reason = submission.error.as_ref().map_or("no reason was recorded", |error| &error.message);
    (submission.status == Status::Error).then_some(reason)
}

/// What to do about a submission without a score.
pub fn remedy(submission: &Submission) -> &'static str {
    match submission.error.as_ref().map(|error| error.fault) {
        Some(Fault::Submission) => "What was handed in cannot be judged as it is. This is no verdict on the work.",
        _ => "This is no verdict on the work; grade it again.",
    }
}

/// The words that follow "judged".
pub fn how(judged: Judged) -> &'static str {
    match judged {
        Judged::Live => "live, in the running attempt",
        Judged::AtEnd => "as it stood when the exam ended",
        Judged::HandIn => "by the hand-in's record",
        Judged::Files => "by the files alone",
    }
}

pub fn judged(submission: &Submission) -> Option<String> {
    submission.judged.map(|judged| format!("Judged {}.", how(judged)))
}

/// How many of a class were judged in each way.
pub fn judged_counts(class: &[Submission]) -> Option<String> {
    let share = |way| match class.iter().filter(|submission| submission.judged == Some(way)).count() {
        0 => None,
        number => Some(format!("{number} {}", how(way))),
    };
    let shares: Vec<String> =
        [Judged::HandIn, Judged::Files, Judged::Live, Judged::AtEnd].into_iter().filter_map(share).collect();
    (!shares.is_empty()).then(|| format!("Judged: {}.", shares.join("; ")))
}

/// `Design 30/48; Networking 48/48.`
pub fn domains(submission: &Submission) -> Option<String> {
    let scores =
        submission.by_domain().into_iter().map(|it| format!("{} {}", it.title, points(it.score, it.max_score)));
    let scores = Vec::from_iter(scores);
    (!scores.is_empty() && submission.score.is_some()).then(|| scores.join("; ") + ".")
}

/// How it was judged, and then its notes: a line each.
pub fn preamble(submission: &Submission) -> Vec<String> {
    judged(submission).into_iter().chain(submission.notes.iter().map(|note| format!("Note: {note}"))).collect()
}

/// What the LMS and the hand-in say of a submission, a sentence each.
pub fn circumstances(submission: &Submission) -> Vec<String> {
    let time = |time: Timestamp| time.strftime("%Y-%m-%d %H:%M UTC").to_string();
    let mut sentences = Vec::from_iter(submission.late.then(|| "Handed in late.".to_owned()));
    sentences.extend(submission.attempt.iter().map(|attempt| {
        let opening = attempt.started.map_or("Submitted".to_owned(), |at| format!("Started {}, submitted", time(at)));
        let (hints, resets) = (count(attempt.hints, "hint"), count(attempt.resets, "reset"));
        format!("{opening} {}, with {hints} and {resets}.", time(attempt.submitted))
    }));
    sentences.extend(submission.lms_id.iter().map(|id| format!("LMS id {id}.")));
    sentences
}

/// The numbers of the steps that are `chosen`: `1, 4`
pub fn step_numbers(submission: &Submission, chosen: fn(&StepVerdict) -> bool) -> String {
    let numbers = submission.steps.iter().filter(|step| chosen(step)).map(|step| step.number.to_string());
    numbers.collect::<Vec<_>>().join(", ")
}

/// Whether the step lost what its checks earned, because labrun solved it.
pub fn is_forfeited(step: &StepVerdict) -> bool {
    step.overridden.is_none() && step.score < step.earned()
}

/// What a step's checks do not tell, a sentence each.
pub fn remarks(step: &StepVerdict, judged: Option<Judged>) -> Vec<String> {
    let solved = match judged {
        _ if is_forfeited(step) => "labrun solved this step, so it earns nothing.",
        Some(Judged::Live) => "labrun solved this step. It earns nothing when it is marked.",
        _ if step.score > Some(0) => "labrun solved this step. The instructor lets it count.",
        _ => "labrun solved this step.",
    };
    let unseen = "This step needs a hand-in from `labrun submit`. What files alone cannot show earns nothing, \
                  and is not a wrong answer.";
    let hidden = format!("Grading also counts {} in this step.", count(step.hidden_checks, "hidden check"));
    let all = [(step.solved, solved), (step.needs_hand_in, unseen), (step.hidden_checks > 0, &hidden)];
    let sentences = all.into_iter().filter(|(applies, _)| *applies).map(|(_, sentence)| sentence.to_owned());
    sentences.chain(step.overridden.as_ref().map(overridden)).collect()
}

pub fn overridden(Overridden { was, reason }: &Overridden) -> String {
    let was = was.map(|score| format!(", in place of {score}")).unwrap_or_default();
    format!("The instructor set this score{was}: {reason}")
}

pub fn check_name(check: &CheckVerdict) -> String {
    if check.hidden { format!("{} (hidden)", check.title) } else { check.title.clone() }
}

/// Each check with points in a failed step, and what it earned of them: `2/2` or `0/3`.
pub fn credits(step: &StepVerdict) -> Vec<(&CheckVerdict, String)> {
    if step.status != Status::Failed || is_forfeited(step) {
        return Vec::new();
    }
    let earned = |check: &CheckVerdict, most| points(Some(if check.status == Status::Passed { most } else { 0 }), most);
    step.checks.iter().filter_map(|check| Some((check, earned(check, check.points?)))).collect()
}

/// The step's remarks, what each check earned, and everything that is known about those that kept it from passing.
pub fn explain(step: &StepVerdict, judged: Option<Judged>) -> String {
    let mut paragraphs = remarks(step, judged);
    let credits: Vec<String> =
        credits(step).iter().map(|(check, earned)| format!("  {earned} {}", check_name(check))).collect();
    if !credits.is_empty() {
        paragraphs.push(format!("Points:\n{}", credits.join("\n")));
    }
    paragraphs.extend(step.faults().map(explain_check));
    paragraphs.extend(skipped(step));
    paragraphs.join("\n\n")
}

pub fn skipped(step: &StepVerdict) -> Option<String> {
    let skipped = step.checks.iter().filter(|check| check.skipped).count();
    (skipped > 0).then(|| format!("{} not judged until that is put right.", count(skipped, "more check")))
}

pub fn explain_check(check: &CheckVerdict) -> String {
    let labelled = |label: &str, text: &str| match text.trim_end() {
        text if text.contains('\n') => format!("{label}:\n{}", textwrap::indent(text, "  ")),
        text => format!("{label}: {text}"),
    };
    let mut lines = Vec::new();
    match (place(check), &check.found) {
        (Some(place), Some(found)) => lines.push(labelled(&place, found)),
        (None, Some(found)) => lines.push(labelled("found", found)),
        (place, None) => lines.extend(place),
    }
    lines.push(check.message.clone());
    lines.extend(check.expected.iter().map(|expected| labelled("expected", expected)));
    lines.extend(check.details.iter().map(|detail| labelled(&detail.label, &detail.text)));
    lines.extend(check.look.iter().map(|look| labelled("look", look)));
    let verdict = if check.status == Status::Error { "Not judged" } else { "Failed" };
    format!("{verdict}: {}\n{}", check_name(check), textwrap::indent(&lines.join("\n"), "  ")).trim_end().to_owned()
}
