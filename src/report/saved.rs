//! Reading JSON reports back, and merging them.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::Deserialize;

use super::visible;
use crate::check::{REPORT_VERSION, Report, Status, StepVerdict, Submission};
use crate::error::{Error, Result};

const MAX_BYTES: u64 = 256 << 20;

/// A report and the file that it came from.
pub struct Saved {
    pub path: PathBuf,
    pub report: Report,
}

impl Saved {
    pub fn read(path: &Path) -> Result<Self> {
        let refuse = |why: String| Error::usage(visible::line(&format!("cannot read {}: {why}", path.display())));
        let text = contents(path).map_err(refuse)?;
        let foreign = |why| refuse(why).with_help("`labrun report` reads what `labrun grade --format json` wrote");

        #[derive(Deserialize)]
        #[serde(expecting = "a labrun report")]
        struct Head {
            version: u32,
        }
        let Head { version } = parse(&text).map_err(foreign)?;
        if version != REPORT_VERSION {
            let error = refuse(format!("it has version {version}, and this labrun reads version {REPORT_VERSION}"));
            return Err(if version > REPORT_VERSION { error.with_help("upgrade labrun") } else { error });
        }
        let report: Report = parse(&text).map_err(foreign)?;
        for submission in &report.submissions {
            if let Some(why) = contradiction(submission) {
                return Err(foreign(format!("in the result of `{}`, {why}", submission.name)));
            }
        }
        Ok(Self { path: path.to_owned(), report })
    }
}

fn contents(path: &Path) -> Result<String, String> {
    let file = File::open(path).map_err(|error| error.to_string())?;
    let mut bytes = Vec::new();
    let stated = file.metadata().map_or(0, |metadata| metadata.len());
    if stated > MAX_BYTES
        || file.take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(|error| error.to_string())? as u64 > MAX_BYTES
    {
        return Err(format!("it is larger than {} MiB", MAX_BYTES >> 20));
    }
    let text = crate::text::decode(&bytes)?;
    if text.trim().is_empty() { Err("it is empty".to_owned()) } else { Ok(text) }
}

fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, String> {
    serde_json::from_str(text).map_err(|error| crate::text::shorten(&error.to_string(), 300))
}

/// Formats show different fields, so they can only agree if the fields do.
fn contradiction(submission: &Submission) -> Option<String> {
    for step in &submission.steps {
        let forfeited = step.earned().map(|_| 0);
        let judged = step.overridden.as_ref().map_or(step.score, |overridden| overridden.was);
        if judged != step.earned() && !(step.solved && judged == forfeited) {
            return Some(format!(
                "the score of step {} does not fit its status, {}, and its checks",
                step.number, step.status
            ));
        }
        if step.earned().max(step.score) > Some(step.max_score) {
            return Some(format!("the checks of step {} earn more than the step is worth", step.number));
        }
    }
    let score: Option<u64> = submission.steps.iter().map(|step| step.score.map(u64::from)).sum();
    let most: u64 = submission.steps.iter().map(|step| u64::from(step.max_score)).sum();
    let status = submission.steps.iter().map(StepVerdict::outcome).max();
    let judged = submission.overridden.as_ref().map_or(submission.score, |overridden| overridden.was);
    if judged.map(u64::from) != score
        || u64::from(submission.max_score) != most
        || submission.score > Some(submission.max_score)
    {
        return Some("the total is not the sum of the steps".to_owned());
    }
    let is_fitting = match submission.overridden {
        Some(_) => submission.score.is_some() && submission.status != Status::Error,
        None => status == Some(submission.status),
    };
    (!is_fitting).then(|| format!("the status, {}, is not that of the steps", submission.status))
}

/// One report of everyone in `parts`. With `replace`, a later result takes the place of an earlier one of that name.
pub fn merge(parts: Vec<Saved>, replace: bool) -> Result<Report> {
    let refuse = |why: String| Error::usage(visible::line(&why));
    let Some(first) = parts.first() else { return Err(Error::usage("there is no report to read")) };
    let (lab, lab_version) = (first.report.lab.clone(), first.report.lab_version);
    if let Some(other) = parts.iter().find(|part| part.report.lab != lab || part.report.lab_version != lab_version) {
        let of = |part: &Saved| {
            format!("{} is of {} version {}", part.path.display(), part.report.lab, part.report.lab_version)
        };
        return Err(refuse(format!("cannot merge reports of different labs: {}, and {}", of(first), of(other)))
            .with_help("grade everyone with one version of one lab"));
    }
    labrun_engine::grade::ensure_whole(parts.iter().map(|part| (part.path.as_path(), &part.report)))
        .map_err(|error| Error { message: visible::line(&error.message), ..error })?;
    let draws_tasks = parts.iter().all(|part| part.report.draws_tasks);
    let is_like = |one: &Submission, other: &Submission| draws_tasks || same_steps(one, other);
    let is_sharded = parts.iter().any(|part| part.report.shard.is_some());
    let mut class: IndexMap<String, (PathBuf, Submission)> = IndexMap::new();
    for Saved { path, report } in parts {
        for submission in report.submissions {
            let name = submission.name.clone();
            if let Some((_, (source, model))) = class.first().filter(|(_, (_, model))| !is_like(model, &submission)) {
                let (path, source) = (path.display(), source.display());
                return Err(refuse(format!(
                    "`{name}` in {path} has other steps or points than `{}` in {source}",
                    model.name
                ))
                .with_help("grade everyone with one version of one lab"));
            }
            if let Some((earlier, _)) = class.get(&name).filter(|_| !replace) {
                return Err(refuse(format!("`{name}` is in {} and again in {}", earlier.display(), path.display()))
                    .with_help(
                        "if the later one is the same work graded again, add --replace; if not, rename one folder",
                    ));
            }
            class.insert(name, (path.clone(), submission));
        }
    }
    if is_sharded {
        class.sort_keys();
    }
    let submissions = class.into_values().map(|(_, submission)| submission).collect();
    Ok(Report { version: REPORT_VERSION, lab, lab_version, draws_tasks, shard: None, submissions })
}

fn same_steps(one: &Submission, other: &Submission) -> bool {
    let [one, other] = [one, other].map(|of| of.steps.iter().map(|step| (step.number, &step.id, step.max_score)));
    one.eq(other)
}
