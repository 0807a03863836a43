//! A lab as a pool of independent tasks, from which each attempt draws some.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::limits::MAX_STEPS;
use super::reader::Place;
use super::{Lab, Step, Test, is_covered, variables};
use crate::error::{Error, Result};
use crate::text;

/// A week.
pub const MAX_MINUTES: u32 = 7 * 24 * 60;

/// Makes the lab's steps independent tasks, which all begin at the start and can be done in any order.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Exam {
    /// The time limit, unless the class file or `--minutes` gives another.
    pub minutes: Option<u32>,
    /// How many of the tasks an attempt gets. By default all.
    pub draw: Option<usize>,
    /// The subjects that tasks belong to, by the name that a step's `domain` gives.
    #[serde(default)]
    pub domains: IndexMap<String, Domain>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Domain {
    /// What results call it.
    pub title: String,
    /// Its share of the tasks that are drawn, in proportion to the other domains' weights.
    pub weight: u32,
}

impl Exam {
    /// How many tasks are drawn from each domain, by the largest remainder. Without domains, all tasks are as one.
    fn quotas(&self, draw: usize) -> Vec<(Option<&str>, usize)> {
        let total: u64 = self.domains.values().map(|domain| u64::from(domain.weight)).sum();
        if total == 0 {
            return vec![(None, draw)];
        }
        let shares = Vec::from_iter(self.domains.values().map(|domain| draw as u64 * u64::from(domain.weight)));
        let mut counts = Vec::from_iter(shares.iter().map(|share| (share / total) as usize));
        let mut by_remainder = Vec::from_iter(0..shares.len());
        by_remainder.sort_by_key(|index| std::cmp::Reverse(shares[*index] % total));
        let left = draw - counts.iter().sum::<usize>();
        by_remainder.into_iter().take(left).for_each(|index| counts[index] += 1);
        self.domains.keys().map(|name| Some(name.as_str())).zip(counts).collect()
    }

    /// `root` is the lab's file, and `steps` are all that it lists.
    pub(super) fn validate(&self, steps: &[Step], root: &Place) {
        let place = root.at("exam");
        if self.minutes.is_some_and(|minutes| !(1..=MAX_MINUTES).contains(&minutes)) {
            place.at("minutes").problem("this is no time limit", format!("give from 1 to {MAX_MINUTES} minutes"));
        }
        if place.at("domains").ensure_at_most(MAX_STEPS, self.domains.len(), "domains").is_none() {
            return;
        }
        for (name, domain) in &self.domains {
            let place = place.at("domains").at(name.as_str());
            if domain.weight == 0 {
                place.at("weight").problem(format!("`{name}` has no weight"), "give it 1 or more");
            }
            if domain.title.trim().is_empty() || self.domains.values().filter(|it| it.title == domain.title).count() > 1
            {
                place.at("title").problem(format!("`{name}` has no title of its own"), "give it one");
            }
        }
        match self.draw {
            Some(draw) if !(1..=steps.len()).contains(&draw) => {
                let why = format!("{draw} tasks cannot be drawn from {}", steps.len());
                place.at("draw").problem(why, format!("give a number from 1 to {}", steps.len()));
            }
            Some(draw) => self.validate_quotas(draw, steps, root),
            None => {}
        }
    }

    fn validate_quotas(&self, draw: usize, steps: &[Step], root: &Place) {
        for (domain, quota) in self.quotas(draw) {
            let own = Vec::from_iter(steps.iter().filter(|step| step.domain_name() == domain));
            let place = domain.map_or(root.at("exam"), |name| root.at("exam").at("domains").at(name));
            let name = domain.unwrap_or_default();
            if quota == 0 {
                place.problem(format!("no task of `{name}` would be drawn"), "raise its weight, or `draw`");
            } else if quota > own.len() {
                let why = format!("by its weight, {quota} tasks are drawn from `{name}`, and it has {}", own.len());
                place.problem(why, "add tasks to it, or lower its weight or `draw`");
            } else if let Some(odd) = own.iter().find(|step| quota < own.len() && step.points != own[0].points) {
                let why = format!(
                    "`{}` has {} points, and `{}`, which may be drawn in its place, has {}",
                    odd.id, odd.points, own[0].id, own[0].points
                );
                let fix = "give them the same, so that everyone is marked out of the same total";
                root.at("steps").at(odd.number - 1).problem(why, fix);
            }
        }
    }

    /// The domain that a step's entry names at `place`, with its title.
    pub(super) fn domain(exam: Option<&Self>, name: Option<String>, place: &Place) -> Option<StepDomain> {
        let none = IndexMap::new();
        let domains = exam.map_or(&none, |exam| &exam.domains);
        let Some(name) = name else {
            if !domains.is_empty() {
                place.problem("the task has no `domain`", "give it one of those under `exam`");
            }
            return None;
        };
        let title = domains.get(&name).map(|domain| domain.title.clone());
        if title.is_none() {
            let fix = match domains.len() {
                0 => "list it under `exam: { domains: … }`".to_owned(),
                _ => text::suggest(&name, domains.keys().map(String::as_str)),
            };
            place.at("domain").problem(format!("the lab has no domain `{name}`"), fix);
        }
        Some(StepDomain { title: title?, name })
    }
}

#[derive(Clone, Debug)]
pub struct StepDomain {
    pub name: String,
    pub title: String,
}

impl Step {
    fn domain_name(&self) -> Option<&str> {
        self.domain.as_ref().map(|domain| domain.name.as_str())
    }
}

impl Lab {
    /// The steps that the attempt with this seed gets, in the lab's order. A task added to the pool displaces at most one.
    pub fn steps_for(&self, seed: &str) -> Vec<&Step> {
        let Some((exam, draw)) = self.exam.as_ref().and_then(|exam| Some((exam, exam.draw?))) else {
            return self.steps.iter().collect();
        };
        let of_domain = |(domain, quota)| {
            let mut own = Vec::from_iter(self.steps.iter().filter(|step| step.domain_name() == domain));
            // No variable has a name with a space.
            own.sort_by_cached_key(|step| variables::draw(seed, &format!("task {}", step.id), 0));
            own.into_iter().take(quota)
        };
        let mut drawn = Vec::from_iter(exam.quotas(draw).into_iter().flat_map(of_domain));
        drawn.sort_by_key(|step| step.number);
        drawn
    }

    /// Whether attempts may differ in which steps they have.
    pub fn draws_tasks(&self) -> bool {
        self.exam.as_ref().is_some_and(|exam| exam.draw.is_some())
    }

    /// The lab with only the steps that this seed draws.
    pub fn drawn_for(self, seed: &str) -> Result<Self> {
        let ids = Vec::from_iter(self.steps_for(seed).into_iter().map(|step| step.id.clone()));
        self.with_tasks(&ids)
    }

    /// The lab with these steps, numbered anew in this order. One that has left the lab is passed over.
    pub fn with_tasks(mut self, ids: &[String]) -> Result<Self> {
        let mut all: IndexMap<String, Step> = self.steps.drain(..).map(|step| (step.id.clone(), step)).collect();
        self.steps = ids.iter().filter_map(|id| all.swap_remove(id)).collect();
        let is_others = |path: &str| {
            let lists =
                |step: &Step| step.starter.iter().any(|pattern| is_covered(path, &format!("starter/{pattern}")));
            all.values().any(lists) && !self.steps.iter().any(lists)
        };
        self.files.retain(|path, _| !is_others(path));
        self.exact.retain(|path, _| !is_others(path));
        for (step, own) in self.steps.iter_mut().zip(1..) {
            step.number = own;
            for check in &mut step.checks {
                if let Test::Begun { number, .. } = &mut check.test {
                    *number = own;
                }
            }
        }
        if self.steps.is_empty() {
            return Err(Error::lab(format!("{} no longer has any of the tasks that this attempt drew", self.id)));
        }
        Ok(self)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::super::LabSource;
    use super::*;

    const EXAM: &str = "{ draw: 4, domains: { a: { title: A, weight: 50 }, b: { title: B, weight: 30 }, c: { title: C, weight: 20 } } }";
    const TASKS: [&str; 8] = ["a1", "a2", "a3", "b1", "b2", "b3", "c1", "c2"];

    fn load(exam: &str, tasks: &[&str], edit: (&str, &str)) -> Result<Lab> {
        let step =
            |id: &&str| format!("  - {{ id: {id}, domain: {}, objects: {{ ConfigMap/{id}: present }} }}\n", &id[..1]);
        let steps: String = tasks.iter().map(step).collect();
        let yaml = format!("format: 1\nid: t\nnamespace: t\nexam: {exam}\nsteps:\n{steps}").replace(edit.0, edit.1);
        let texts = Vec::from_iter(tasks.iter().chain(&["lab"]).map(|id| format!("text/en/{id}.md")));
        let files = texts.iter().map(|path| (path.as_str(), "# T")).chain([
            ("lab.yaml", yaml.as_str()),
            ("starter/a/b", ""),
            ("starter/c", ""),
        ]);
        Lab::load(&LabSource::of(files), "", "en")
    }

    fn drawn(lab: &Lab, seed: usize) -> Vec<String> {
        lab.steps_for(&seed.to_string()).iter().map(|step| step.id.clone()).collect()
    }

    #[test]
    fn every_seed_draws_the_same_number_from_each_domain_and_every_task_as_often() {
        let lab = load(EXAM, &TASKS, ("", "")).unwrap();
        let mut counts = BTreeMap::<String, usize>::new();
        for seed in 0..600 {
            let ids = drawn(&lab, seed);
            assert_eq!(String::from_iter(ids.iter().map(|id| &id[..1])), "aabc");
            ids.into_iter().for_each(|id| *counts.entry(id).or_default() += 1);
        }
        for (id, expected) in TASKS.into_iter().zip([400, 400, 400, 200, 200, 200, 300, 300]) {
            assert!(counts[id].abs_diff(expected) < 45, "{counts:?}");
        }
    }

    #[test]
    fn a_seed_draws_the_same_in_every_release_and_the_tasks_are_numbered_anew() {
        let lab = load(EXAM, &TASKS, ("", "")).unwrap().drawn_for("1").unwrap();
        let numbered = lab.steps.iter().map(|step| format!("{} {}", step.number, step.id));
        assert_eq!(Vec::from_iter(numbered), ["1 a1", "2 a3", "3 b1", "4 c1"]);
    }

    #[test]
    fn a_tasks_own_starter_files_go_only_to_those_who_draw_it() {
        let given = |task: &str| {
            let lab = load(EXAM, &TASKS, ("id: a1,", "id: a1, starter: [a],"))
                .unwrap()
                .with_tasks(&[task.to_owned()])
                .unwrap();
            Vec::from_iter(lab.files_in("starter").map(|(path, _)| path)).join(" ")
        };
        assert_eq!([given("a1"), given("a2")], ["a/b c", "c"]);
    }

    #[test]
    fn the_draw_is_shared_by_the_largest_remainder() {
        let quotas = |draw, weights: &[u32]| {
            let domain =
                |(index, weight): (usize, &u32)| (index.to_string(), Domain { title: String::new(), weight: *weight });
            let exam = Exam { domains: weights.iter().enumerate().map(domain).collect(), ..Exam::default() };
            Vec::from_iter(exam.quotas(draw).into_iter().map(|(_, count)| count))
        };
        assert_eq!(quotas(16, &[20, 20, 15, 25, 20]), [3, 3, 3, 4, 3]);
        assert_eq!(quotas(4, &[1, 1, 1]), [2, 1, 1]);
        assert_eq!(quotas(3, &[u32::MAX, u32::MAX]), [2, 1]);
        assert_eq!(quotas(5, &[]), [5]);
    }

    #[test]
    fn a_pool_that_could_not_be_drawn_fairly_is_refused_with_its_line() {
        for (edit, line, said) in [
            (("draw: 4", "draw: 9"), 4, "9 tasks cannot be drawn from 8"),
            (("draw: 4", "draw: 0"), 4, "0 tasks cannot be drawn from 8"),
            (("draw: 4", "draw: 8"), 4, "by its weight, 4 tasks are drawn from `a`, and it has 3"),
            (("draw: 4", "draw: 2"), 4, "no task of `c` would be drawn"),
            (("draw: 4", "minutes: 0"), 4, "this is no time limit"),
            (("weight: 20", "weight: 0"), 4, "`c` has no weight"),
            (("title: B", "title: A"), 4, "`a` has no title of its own"),
            (
                ("id: b2,", "id: b2, points: 7,"),
                10,
                "`b2` has 7 points, and `b1`, which may be drawn in its place, has 10",
            ),
            (("id: c2, domain: c", "id: c2, domain: d"), 13, "the lab has no domain `d`"),
            (("id: c2,", "id: c2, starter: [d],"), 13, "starter/ has no file or folder `d`"),
            (("id: c2, domain: c", "id: c2"), 13, "the task has no `domain`"),
        ] {
            let problems = load(EXAM, &TASKS, edit).unwrap_err().problems;
            assert!(problems.iter().any(|it| it.message == said && it.line == line), "{said}: {problems:?}");
        }
    }
}
