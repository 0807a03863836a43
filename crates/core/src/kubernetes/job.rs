//! Jobs and CronJobs.

use serde::Deserialize;
use serde_json::Value;

use super::by_hand::StatusWrites;
use super::cron::Schedule;
use super::readiness::{explained, hindrance};
use super::workload::{container_statuses, has_image, images, is_leaving, is_ready, pods_of};
use super::{Awaited, Work, ensure_stays, stall};
use super::{
    Judged, bad_parameter, because, condition, count, ensure_alike, ensure_named, entries, listed, or, text, title,
};
use crate::check::Stall;

#[derive(Deserialize)]
pub struct Job {
    name: String,
    /// The Job, or the `Status` that says why there is none.
    object: Value,
    changes: Vec<Value>,
}

impl Job {
    /// Its spec and conditions now, or as they were when its time to live ran out.
    fn state(&self) -> Judged<(&Value, &Value)> {
        if self.object["kind"] == "Job" && !is_leaving(&self.object) {
            return Ok((&self.object["spec"], &self.object["status"]["conditions"]));
        }
        let has_expired = |change: &&Value| {
            change["now"]["spec"].is_null()
                && change["by"] == "controller"
                && !change["was"]["spec"]["ttlSecondsAfterFinished"].is_null()
        };
        match self.changes.last().filter(has_expired) {
            Some(change) => Ok((&change["was"]["spec"], &change["was"]["conditions"])),
            None if self.changes.is_empty() => because(format!("There is no Job/{}.", self.name)),
            None => because(format!("Job/{} has been deleted.", self.name)),
        }
    }
}

/// `settings` are by the names of their fields, with `image` besides.
fn ensure_settings(whose: &str, spec: &Value, settings: &Value) -> Judged {
    let pod = &spec["template"]["spec"];
    for (field, wanted) in entries(settings).filter(|(_, wanted)| !wanted.is_null()) {
        // A CronJob's template is stored without the defaults that its Jobs get.
        let default = match field.as_str() {
            "completions" if spec["parallelism"].as_i64().unwrap_or(1) == 1 => 1.into(),
            "parallelism" => 1.into(),
            "backoffLimit" => 6.into(),
            _ => Value::Null,
        };
        match field.as_str() {
            "image" if has_image(pod, None, text(wanted)) => {}
            "image" => super::differs(&format!("The image of {whose}"), &listed(images(pod, None)).into(), wanted)?,
            "restartPolicy" => ensure_named(&format!("The restartPolicy of {whose}"), &pod[field], wanted)?,
            "activeDeadlineSeconds" if spec[field].is_null() && !pod[field].is_null() => {
                return because(format!(
                    "In {whose}, {field} is in the Pod's spec, where it limits one Pod. The task asks for the Job's."
                ));
            }
            _ => ensure_alike(&format!("In {whose}, {field}"), or(&spec[field], &default), wanted)?,
        }
    }
    Ok(())
}

#[derive(Deserialize)]
pub struct Settings {
    job: Job,
    settings: Value,
}

impl Settings {
    pub fn judge(&self) -> Judged {
        ensure_settings(&format!("Job/{}", self.job.name), self.job.state()?.0, &self.settings)
    }
}

#[derive(Deserialize)]
pub struct Completed {
    job: Job,
    pods: Vec<Value>,
    pods_by_hand: StatusWrites,
    by_hand: StatusWrites,
}

impl Awaited for Completed {
    fn judge(&self, _: &Work) -> Judged {
        let ((spec, conditions), name) = (self.job.state()?, &self.job.name);
        // The Job and its Pods may be gone by now.
        let uid =
            self.job.changes.last().map_or(&Value::Null, |change| or(&change["now"]["uid"], &change["was"]["uid"]));
        self.by_hand.ensure_none_of(self.by_hand.objects().filter(|job| job["metadata"]["uid"] == *uid))?;
        let is_own = |pod: &&Value| pod["metadata"]["ownerReferences"][0]["uid"] == *uid;
        self.pods_by_hand.ensure_none_of(self.pods_by_hand.objects().filter(is_own))?;
        let cause = hindrance(&Value::Null, pods_of("Job", name, &self.pods));
        let failed = condition(conditions, "Failed");
        if spec["completions"] == 0 {
            because(format!("Job/{name} asks for 0 completions, so it runs nothing."))
        } else if condition(conditions, "Complete")["status"] == "True" {
            Ok(())
        } else if failed["status"] == "True" {
            because(format!(
                "Job/{name} has failed{}.{cause} A Job that has failed must be made anew.",
                explained(failed)
            ))
        } else if spec["suspend"] == true {
            because(format!("Job/{name} is suspended."))
        } else {
            let (done, wanted) =
                (count(&self.job.object["status"]["succeeded"]), spec["completions"].as_i64().unwrap_or(1));
            because(format!("Job/{name} has {done} of {wanted} completions.{cause}"))
        }
    }

    fn stall(&self, _: &Work) -> Option<Stall> {
        let Ok((spec, conditions)) = self.job.state() else { return Some(Stall::default()) };
        let has_ended = ["Complete", "Failed"].iter().any(|kind| condition(conditions, kind)["status"] == "True");
        if has_ended || spec["suspend"] == true {
            return Some(Stall::default());
        }
        // Nothing tells how long a running Pod will take.
        let pods = || pods_of("Job", &self.job.name, &self.pods);
        let runs =
            |pod: &Value| is_ready(pod) || container_statuses(pod).any(|own| own["state"]["running"].is_object());
        (!pods().any(runs)).then(|| stall::of_pods(pods()).unwrap_or_else(Stall::uncertain))
    }
}

#[derive(Deserialize)]
pub struct CronJob {
    cronjob: Value,
    schedule: Option<String>,
    time_zone: Option<String>,
    settings: Value,
    job_settings: Value,
}

impl CronJob {
    pub fn judge(&self) -> Judged {
        let (title, spec) = (title(&self.cronjob), &self.cronjob["spec"]);
        ensure_stays(&self.cronjob)?;
        if let Some(wanted) = &self.schedule {
            let Some(times) = Schedule::parse(wanted) else {
                return bad_parameter(format!("`{wanted}` is no schedule"));
            };
            let found = text(&spec["schedule"]);
            if Schedule::parse(found) != Some(times) {
                return because(format!(
                    "The schedule of {title} is `{found}`, which does not give the times that the task asks for. \
                     Its fields are the minute, hour, day of the month, month and day of the week."
                ));
            }
        }
        let zone = |name: &str| name.trim_start_matches("Etc/").to_owned();
        if self.time_zone.as_ref().is_some_and(|wanted| zone(wanted) != zone(text(&spec["timeZone"]))) {
            return super::differs(
                &format!("The timeZone of {title}"),
                &spec["timeZone"],
                &self.time_zone.clone().into(),
            );
        }
        for (field, wanted) in entries(&self.settings) {
            let default = if field == "suspend" { Value::Bool(false) } else { Value::Null };
            ensure_alike(&format!("In {title}, {field}"), or(&spec[field], &default), wanted)?;
        }
        ensure_settings(&format!("the Job template of {title}"), &spec["jobTemplate"]["spec"], &self.job_settings)
    }
}
