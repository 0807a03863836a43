//! What the class's page and the feedback pages share. The templates escape every value that they are given.

use serde_json::{Value, json};
use tera::Tera;

use super::wording::{self, check_name, place, points, step_name, trouble};
use crate::check::{CheckVerdict, Status, StepVerdict, Submission};
use crate::error::{Context, Result};

pub const BASE_STYLE: &str = include_str!("html/base.css");
const TEMPLATES: [(&str, &str); 5] = [
    ("page.html", include_str!("html/page.html")),
    ("summary.html", include_str!("html/summary.html")),
    ("detail.html", include_str!("html/detail.html")),
    ("reasons.html", include_str!("html/reasons.html")),
    ("feedback.html", include_str!("html/feedback.html")),
];
const DOING: &str = "write an HTML page";

pub struct Templates(Tera);

impl Templates {
    pub fn new() -> Result<Self> {
        let mut tera = Tera::new();
        tera.add_raw_templates(TEMPLATES.map(|(name, text)| (name, text.trim_end()))).context(DOING)?;
        Ok(Self(tera))
    }

    pub fn render(&self, name: &str, values: &Value) -> Result<String> {
        self.0.render(name, &tera::Context::from_serialize(values).context(DOING)?).context(DOING)
    }
}

/// The values that a template shows of a submission.
pub fn submission(submission: &Submission) -> Value {
    json!({
        "name": submission.name,
        "status": submission.status,
        "points": points(submission.score, submission.max_score),
        "trouble": trouble(submission),
        "remedy": wording::remedy(submission),
        "judged": wording::judged(submission),
        "circumstances": wording::circumstances(submission).join(" "),
        "late": submission.late,
        "domains": wording::domains(submission),
        "notes": submission.notes,
        "seed": submission.seed,
        // Without a total, no step is a verdict.
        "steps": submission.steps.iter().map(|each| submission.score.map_or_else(|| unjudged(each), |_| step(submission, each))).collect::<Vec<_>>(),
    })
}

fn unjudged(step: &StepVerdict) -> Value {
    let points = points(None, step.max_score);
    json!({ "name": step_name(step), "kind": "error", "sign": "?", "points": points, "has_reasons": false })
}

fn step(submission: &Submission, step: &StepVerdict) -> Value {
    let earned = step.score.filter(|score| *score > 0).map(|score| score.to_string());
    let (kind, sign) = match (step.outcome(), earned) {
        (_, earned) if step.solved => ("solved", format!("S{}", earned.unwrap_or_default())),
        (_, earned) if step.needs_hand_in => ("unseen", format!("H{}", earned.unwrap_or_default())),
        (Status::Passed, _) => ("passed", "✓".to_owned()),
        (_, Some(earned)) => ("partial", earned),
        (_, None) => ("failed", "✗".to_owned()),
    };
    let remarks = wording::remarks(step, submission.judged);
    let credit = |(check, earned): (&CheckVerdict, String)| json!({ "title": check_name(check), "status": check.status, "points": earned });
    json!({
        "name": step_name(step),
        "kind": kind,
        "sign": sign,
        "points": points(step.score, step.max_score),
        "has_reasons": step.status != Status::Passed || !remarks.is_empty(),
        "remarks": remarks,
        "credits": wording::credits(step).into_iter().map(credit).collect::<Vec<_>>(),
        "faults": step.faults().map(fault).collect::<Vec<_>>(),
        "skipped": wording::skipped(step),
    })
}

fn fault(check: &CheckVerdict) -> Value {
    let known = [("found", &check.found), ("expected", &check.expected)];
    let facts = known.into_iter().filter_map(|(label, text)| Some((label, text.as_ref()?)));
    let details = check.details.iter().map(|detail| (detail.label.as_str(), &detail.text));
    let facts = facts.chain(details).chain(check.look.iter().map(|look| ("look", look)));
    json!({
        "title": check_name(check),
        "place": place(check),
        "message": check.message,
        "facts": facts.map(|(label, text)| json!({ "label": label, "text": text.trim_end() })).collect::<Vec<_>>(),
    })
}
