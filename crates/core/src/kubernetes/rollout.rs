//! Rollouts and rollbacks, read from a workload's timeline.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;
use serde_json::Value;

use super::by_hand::StatusWrites;
use super::readiness::{Progress, rollout_hindrance};
use super::workload::{all_containers, belongs_to, full_image, has_image, images, pods_of};
use super::{Awaited, Judged, Work, asked_number, bad_parameter, because, count, listed, or, plain, stall, text};
use crate::check::Stall;

const CHANGE_CAUSE: &str = "kubernetes.io/change-cause";

#[derive(Deserialize)]
pub struct Timeline {
    /// As `Kind/name`.
    workload: String,
    changes: Vec<Value>,
    container: Option<String>,
}

impl Timeline {
    fn kind_and_name(&self) -> Judged<(&str, &str)> {
        let kinds = [("Deployment", "deploy"), ("StatefulSet", "sts"), ("DaemonSet", "ds")];
        let known = |(kind, name): (&str, _)| {
            let kind = kind.trim_end_matches(".apps");
            let is_meant = |(long, short): &(&str, &str)| {
                short.eq_ignore_ascii_case(kind) || long.eq_ignore_ascii_case(kind.strip_suffix('s').unwrap_or(kind))
            };
            Some((kinds.into_iter().find(is_meant)?.0, name))
        };
        let found = self.workload.split_once('/').and_then(known);
        found.map_or_else(|| bad_parameter("only a Deployment, a StatefulSet or a DaemonSet has rollouts"), Ok)
    }

    /// The changes of each object that has had the name, oldest first.
    fn lives(&self) -> Judged<Vec<&[Value]>> {
        self.kind_and_name()?;
        let exists = |state: &Value| !state["template"].is_null();
        let lives = self.changes.chunk_by(|_, next| exists(&next["was"]) && exists(&next["now"]));
        let lives: Vec<_> = lives.filter(|life| exists(&life[0]["now"])).collect();
        if lives.is_empty() { because(format!("There has been no {}.", self.workload)) } else { Ok(lives) }
    }

    fn latest(&self) -> &Value {
        self.changes.last().map_or(&Value::Null, |change| &change["now"])
    }

    fn has(&self, change: &Value, image: &str) -> bool {
        has_image(&change["now"]["template"]["spec"], self.container.as_deref(), image)
    }

    fn ensure_had(&self, image: &str) -> Judged {
        if self.changes.iter().any(|change| self.has(change, image)) {
            return Ok(());
        }
        because(format!("{} has never had the image {image}. {}", self.workload, self.present()))
    }

    fn present(&self) -> String {
        let spec = &self.latest()["template"]["spec"];
        let found = listed(images(spec, self.container.as_deref()));
        match &self.container {
            _ if spec.is_null() => "It has been deleted.".to_owned(),
            Some(name) if images(spec, Some(name)).next().is_none() => format!("It has no container {name}."),
            Some(name) => format!("Its container {name} now has {found}."),
            None => format!("It now has {found}."),
        }
    }

    fn progress(&self, state: &Value) -> Progress {
        Progress::of(self.kind_and_name().unwrap_or_default().0, &state["replicas"], &state["status"])
    }

    fn is_complete(&self, change: &Value) -> bool {
        let state = &change["now"];
        let is_by_hand = change["by"] == "learner" && change["subresource"] == "status";
        !is_by_hand
            && count(&state["status"]["observedGeneration"]) >= count(&state["generation"])
            && self.progress(state).is_complete()
    }

    /// Passes if the rollout was complete after one of these changes, which are in order.
    fn ensure_complete(&self, changes: &[&Value], pods: &[Value], by_hand: &StatusWrites) -> Judged {
        let (kind, name) = self.kind_and_name()?;
        by_hand.ensure_none_of(pods_of(kind, name, pods))?;
        // The Pod may be gone by now, and the workload's timeline keeps what the controller believed.
        // It may have been of any template until then, and going back to that template uses it again.
        let mut faked: Vec<i64> = by_hand.places(|pod| belongs_to(pod, kind, name)).collect();
        faked.sort_unstable();
        let mut first_seen = HashMap::new();
        for change in self.changes.iter().filter(|_| !faked.is_empty()) {
            first_seen.entry(&change["now"]["template"]).or_insert(count(&change["n"]));
        }
        let faked_before = |place: i64| faked.partition_point(|write| *write < place);
        let is_faked = |change: &Value| {
            let since = first_seen.get(&change["now"]["template"]);
            since.is_some_and(|since| faked_before(*since) < faked_before(count(&change["n"]).saturating_add(1)))
        };
        let mut complete = changes.iter().filter(|change| self.is_complete(change)).peekable();
        if complete.peek().is_some() {
            if complete.any(|change| !is_faked(change)) {
                return Ok(());
            }
            return because(format!(
                "The status of a Pod of {} was written by hand, so that rollout shows nothing. Get new Pods with `kubectl rollout restart`, and do the step again from there.",
                self.workload
            ));
        }
        if changes.last().copied() != self.changes.last() {
            return because(format!(
                "{} was changed again before that rollout was complete. Do it again, and wait with `kubectl rollout status`.",
                self.workload
            ));
        }
        let state = self.latest();
        let progress = self.progress(state);
        if progress.is_complete() {
            return because(format!("The controller has not yet acted on the last change to {}.", self.workload));
        }
        let cause = rollout_hindrance(&state["paused"], &state["status"], pods_of(kind, name, pods));
        because(progress.in_words(&self.workload) + &cause)
    }

    /// Only the rollout that is under way can yet be completed.
    fn stall(&self, changes: &[&Value], pods: &[Value]) -> Option<Stall> {
        let ((kind, name), state) = (self.kind_and_name().ok()?, self.latest());
        if changes.is_empty() || changes.last().copied() != self.changes.last() || state["replicas"] == 0 {
            return Some(Stall::default());
        }
        stall::of_controller(&state["generation"], &state["status"], pods_of(kind, name, pods))
    }
}

#[derive(Deserialize)]
pub struct Rollout {
    #[serde(flatten)]
    timeline: Timeline,
    image: Option<String>,
    from: Option<String>,
    replicas: Value,
    now: bool,
}

#[derive(Deserialize)]
pub struct RolloutComplete {
    rollout: Rollout,
    pods: Vec<Value>,
    by_hand: StatusWrites,
}

impl Rollout {
    pub fn begun(&self) -> Judged {
        self.moments().map(drop)
    }

    /// The changes after which the workload's spec was as asked.
    fn moments(&self) -> Judged<Vec<&Value>> {
        let (timeline, title) = (&self.timeline, &self.timeline.workload);
        let mut moments = Vec::new();
        for life in timeline.lives()? {
            let left = |from: &str| life.iter().position(|change| timeline.has(change, from));
            let start = self.from.as_deref().map_or(0, |from| left(from).map_or(life.len(), |at| at + 1));
            moments.extend(&life[start..]);
        }
        if let Some(image) = &self.image {
            timeline.ensure_had(image)?;
            moments.retain(|change| timeline.has(change, image));
        } else if let Some(from) = &self.from {
            moments.retain(|change| !timeline.has(change, from));
        }
        if let Some(from) = self.from.as_ref().filter(|_| moments.is_empty()) {
            return because(format!(
                "{title} was not updated from {from}. Making it anew is no rollout: give it {from}, and then change the image."
            ));
        }
        if let Some((from, image)) = self.from.as_ref().zip(self.image.as_ref()) {
            let old = timeline.changes.iter().flat_map(|change| containers_with(change, from));
            let old: HashSet<&str> = old.collect();
            moments.retain(|change| {
                !timeline.has(change, from) || containers_with(change, image).any(|name| old.contains(name))
            });
            if moments.is_empty() {
                return because(format!("{title} was given {image} in another container, and has kept {from}."));
            }
        }
        if let Some(wanted) = asked_number("replicas", &self.replicas)? {
            let last = moments.last().map_or(0, |change| timeline.progress(&change["now"]).wanted);
            moments.retain(|change| timeline.progress(&change["now"]).wanted == wanted);
            if moments.is_empty() {
                return because(format!(
                    "The number of replicas of {title} was {last}, and the task asks for {wanted}."
                ));
            }
        }
        if self.now {
            moments.drain(..moments.len().saturating_sub(1));
            if moments.last().copied() != timeline.changes.last() {
                return because(format!("{title} was as the task asks, and no longer is. {}", self.what_changed()?));
            }
        }
        Ok(moments)
    }

    /// Why the workload is not as asked now, when it was before.
    fn what_changed(&self) -> Judged<String> {
        let timeline = &self.timeline;
        let has_lost = |image: &str| !timeline.changes.last().is_some_and(|change| timeline.has(change, image));
        if timeline.latest()["template"].is_null() || self.image.as_deref().is_some_and(has_lost) {
            return Ok(timeline.present());
        }
        let lives = timeline.lives()?;
        let is_anew = |from: &&str| lives.last().is_some_and(|life| !life.iter().any(|it| timeline.has(it, from)));
        if let Some(from) = self.from.as_deref().filter(is_anew) {
            return Ok(format!("It was deleted and made anew, so the present one was not updated from {from}."));
        }
        let found = timeline.progress(timeline.latest()).wanted;
        Ok(match asked_number("replicas", &self.replicas)? {
            Some(wanted) if wanted != found => {
                format!("Its number of replicas is now {found}, and the task asks for {wanted}.")
            }
            _ => timeline.present(),
        })
    }
}

/// The names of those that have the image after a change.
fn containers_with<'a>(change: &'a Value, image: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let (image, containers) = (full_image(image), all_containers(&change["now"]["template"]["spec"]));
    containers.filter(move |own| full_image(text(&own["image"])) == image).map(|own| text(&own["name"]))
}

impl Awaited for RolloutComplete {
    fn judge(&self, _: &Work) -> Judged {
        self.rollout.timeline.ensure_complete(&self.rollout.moments()?, &self.pods, &self.by_hand)
    }

    fn stall(&self, _: &Work) -> Option<Stall> {
        self.rollout.timeline.stall(&self.rollout.moments().unwrap_or_default(), &self.pods)
    }
}

#[derive(Deserialize)]
pub struct Rollback {
    #[serde(flatten)]
    timeline: Timeline,
    from: String,
    to: Option<String>,
    undo: bool,
}

#[derive(Deserialize)]
pub struct RollbackComplete {
    rollback: Rollback,
    pods: Vec<Value>,
    by_hand: StatusWrites,
}

/// A template without what makes no difference to what runs: the time of a restart, and the spelling of an image.
fn essence(template: &Value) -> String {
    let mut template = template.clone();
    if let Some(metadata) = template.get_mut("metadata").and_then(Value::as_object_mut) {
        metadata.remove("creationTimestamp");
        let annotations = metadata.entry("annotations").or_insert_with(|| serde_json::json!({}));
        annotations.as_object_mut().map(|annotations| annotations.remove("kubectl.kubernetes.io/restartedAt"));
    }
    for container in template.pointer_mut("/spec/containers").and_then(Value::as_array_mut).into_iter().flatten() {
        if let Some(image) = container.get_mut("image") {
            *image = full_image(text(image)).into();
        }
    }
    template.sort_all_objects();
    template.to_string()
}

/// Each other command of kubectl's names a field manager.
fn is_undo(change: &Value) -> bool {
    change["verb"] == "patch" && change["manager"] == "kubectl" && !text(&change["uri"]).contains("fieldManager=")
}

/// The runs of changes over which the template stayed the same. One that a Deployment had only while paused is no revision.
fn revisions(life: &[Value]) -> impl Iterator<Item = &[Value]> {
    let runs = life.chunk_by(|one, next| one["now"]["template"] == next["now"]["template"]);
    runs.filter(|run| run.iter().any(|change| change["now"]["paused"] != true))
}

impl Rollback {
    pub fn begun(&self) -> Judged {
        self.moments().map(drop)
    }

    /// The changes after which the workload was back at a template that it had before the image `from`.
    fn moments(&self) -> Judged<Vec<&Value>> {
        let (timeline, title, from) = (&self.timeline, &self.timeline.workload, &self.from);
        let lives = timeline.lives()?;
        timeline.ensure_had(from)?;
        if !lives.iter().flat_map(|life| revisions(life)).any(|revision| timeline.has(&revision[0], from)) {
            return because(format!("{title} had {from} only while it was paused, so there was no rollout to undo."));
        }
        let (mut moments, mut is_by_other_means) = (Vec::new(), false);
        let mut goals = HashSet::new();
        for life in lives {
            goals.clear();
            // What would count as going back, if `from` came next.
            let (mut previous, mut sound, mut named) = (None, None, Vec::new());
            for revision in revisions(life) {
                if timeline.has(&revision[0], from) {
                    goals.extend(previous.take().into_iter().chain(sound.take()).filter(|_| self.to.is_none()));
                    goals.extend(named.drain(..));
                    continue;
                }
                let template = essence(&revision[0]["now"]["template"]);
                let is_back = goals.contains(&template);
                if is_back && (!self.undo || is_undo(&revision[0])) {
                    moments.extend(revision);
                }
                is_by_other_means |= is_back;
                if self.to.as_ref().is_some_and(|to| timeline.has(&revision[0], to)) {
                    named.push(template.clone());
                }
                if revision.iter().any(|change| timeline.is_complete(change)) {
                    sound = Some(template.clone());
                }
                previous = Some(template);
            }
        }
        let goal = self.to.as_ref().map(|to| format!(" with {to}")).unwrap_or_default();
        if !moments.is_empty() {
            Ok(moments)
        } else if is_by_other_means {
            because(format!(
                "{title} went back, but not by `kubectl rollout undo`. Give it {from} again, and undo that."
            ))
        } else if goals.is_empty() {
            because(format!(
                "This {title} had no template{goal} before {from} to go back to. Making it anew loses its revisions: roll out the earlier image, then {from}, and go back."
            ))
        } else if timeline.changes.last().is_some_and(|change| timeline.has(change, from)) {
            because(format!("{title} still has the image {from}."))
        } else {
            because(format!(
                "{title} has left {from}, but its Pod template is not the one that it had before{goal}. {} \
                 Variables, volumes, probes and resources are part of it too. Compare the revisions with `kubectl rollout history --revision=N`, \
                 and go back with `kubectl rollout undo --to-revision=N`.",
                timeline.present()
            ))
        }
    }
}

impl Awaited for RollbackComplete {
    fn judge(&self, _: &Work) -> Judged {
        self.rollback.timeline.ensure_complete(&self.rollback.moments()?, &self.pods, &self.by_hand)
    }

    fn stall(&self, _: &Work) -> Option<Stall> {
        self.rollback.timeline.stall(&self.rollback.moments().unwrap_or_default(), &self.pods)
    }
}

#[derive(Deserialize)]
pub struct History {
    #[serde(flatten)]
    timeline: Timeline,
    images: Vec<String>,
    revisions: Value,
    cause: Value,
}

impl History {
    pub fn judge(&self) -> Judged {
        if self.images.is_empty() && self.revisions.is_null() && self.cause.is_null() {
            return bad_parameter("give `images`, `revisions` or `cause`");
        }
        let outcomes = self.timeline.lives()?.into_iter().map(|life| self.judge_one(life));
        outcomes.reduce(Result::or).unwrap_or(Ok(()))
    }

    fn judge_one(&self, life: &[Value]) -> Judged {
        let (timeline, title) = (&self.timeline, &self.timeline.workload);
        let in_force: Vec<&Value> = revisions(life).flatten().collect();
        let (mut rest, mut skip) = (&in_force[..], 0);
        for image in &self.images {
            let Some(at) = rest.iter().skip(skip).position(|change| timeline.has(change, image)) else {
                let specs = revisions(life).map(|revision| &revision[0]["now"]["template"]["spec"]);
                let had = listed(
                    specs.map(|spec| images(spec, timeline.container.as_deref()).collect::<Vec<_>>().join(" with ")),
                );
                return because(format!(
                    "{title} has had {had}, and the task asks for {} in that order.",
                    listed(&self.images)
                ));
            };
            (rest, skip) = (&rest[skip + at..], 1);
        }
        let templates: HashSet<&Value> = in_force.iter().map(|change| &change["now"]["template"]).collect();
        if let Some(least) = asked_number("revisions", &self.revisions)?.filter(|least| *least > templates.len() as i64)
        {
            return because(format!(
                "The task asks for {least} revisions of {title}, and it has had {}. Only a change of the Pod template makes one.",
                templates.len()
            ));
        }
        let current = rest.iter().filter(|change| self.images.last().is_none_or(|image| timeline.has(change, image)));
        // `kubectl rollout history` shows the template's annotation if the workload has none.
        let states = current.map(|change| &change["now"]);
        let causes = states.map(|now| or(&now["cause"], &now["template"]["metadata"]["annotations"][CHANGE_CAUSE]));
        let causes: Vec<&str> = causes.filter_map(Value::as_str).collect();
        let wanted = plain(&self.cause);
        if self.cause.is_null() || causes.iter().any(|cause| cause.trim() == wanted.trim()) {
            return Ok(());
        }
        let found = causes.last().map_or_else(|| "not set".to_owned(), |cause| format!("{cause:?}"));
        let when = self.images.last().map(|image| format!(" while it had {image}")).unwrap_or_default();
        because(format!(
            "The annotation {CHANGE_CAUSE} of {title} was {found}{when}, and the task asks for {wanted:?}."
        ))
    }
}
