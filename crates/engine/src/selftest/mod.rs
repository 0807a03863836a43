//! Proving a lab before class: its checks fail when they should, and pass when they should.

mod damage;
mod edit;
pub mod inspect;
mod mutation;
mod outcome;
mod resave;
mod served;
mod solved;
mod variant;
mod walk;
mod ways;

use std::collections::BTreeMap;

use futures::future::try_join_all;
use tokio::sync::Semaphore;

pub use outcome::{Finding, Proof, Trial};

use crate::check::{Status, StepVerdict};
use crate::cluster::Backend;
use crate::error::{Context, Fault, Result};
use crate::evidence::{Workspace, write_files};
use crate::lab::{DEFAULT_LANGUAGE, Lab, LabSource, Tests};
use crate::{grade, store};
use mutation::Mutation;
use solved::Solved;

/// A workspace's files by path.
type Files = BTreeMap<String, String>;

pub struct SelfTest<'a> {
    pub folder: &'a LabSource,
    pub backend: Backend,
    pub seeds: Vec<String>,
    pub mutate: bool,
    /// One permit for each cluster that may run at once.
    pub clusters: Semaphore,
    /// Told of each piece of work as it begins.
    pub on_progress: &'a dyn Fn(&str),
}

impl SelfTest<'_> {
    pub async fn run(&self, outline: &Lab) -> Result<Proof> {
        let seeds = self.seeds.iter().map(|seed| self.under_seed(seed));
        let (trials, solved): (Vec<Vec<Trial>>, Vec<Option<Files>>) = try_join_all(seeds).await?.into_iter().unzip();
        let copying = if self.mutate { self.copying(&solved).await? } else { None };
        Ok(Proof::new(&outline.id, trials.into_iter().flatten().chain(copying).collect()))
    }

    fn load(&self, seed: &str) -> Result<Lab> {
        Lab::load(self.folder, seed, DEFAULT_LANGUAGE)
    }

    /// Also gives the solved files, unless the solution does not work.
    async fn under_seed(&self, seed: &str) -> Result<(Vec<Trial>, Option<Files>)> {
        let lab = self.load(seed)?;
        let tests = Tests::load(self.folder, &lab)?;
        let name = |what: &str| if lab.is_seeded() { format!("{what}, seed {seed}") } else { what.to_owned() };
        let variants = tests.variants.iter().map(|(id, variant)| (name(&format!("variant {id}")), variant));
        let (near, far): (Vec<_>, Vec<_>) =
            variants.partition(|(_, variant)| variant::needs_no_new_cluster(variant, &lab));

        // All that the solved cluster can answer is asked before it is given up.
        let on_solved = async |solved: &Solved<'_>| {
            let mut trials = Vec::new();
            for (name, variant) in &near {
                trials.push(self.variant_on_solved(name, variant, solved).await?);
            }
            let mutation = if self.mutate {
                trials.push(resave::trial(name("re-saving"), solved, self.on_progress).await?);
                Some(Mutation::begin(solved, &tests, self.on_progress).await?)
            } else {
                None
            };
            Ok((solved.files.clone(), trials, mutation))
        };
        let (walked, kept) = self.walk(&lab, name("solution"), on_solved).await?;
        let Some((files, near, mutation)) = kept else { return Ok((vec![walked], None)) };

        let far = far.iter().map(|(name, variant)| self.variant_on_new(name, variant, seed, &files));
        let mutated = mutation.into_iter().map(|mutation| mutation.finish(name("mutation"), self, seed, &files));
        // How a manifest reaches the cluster does not depend on its numbers.
        let ways = ways::OTHER_WAYS.into_iter().filter(|_| self.seeds.first().is_some_and(|first| first == seed));
        let ways = ways.map(|way| self.way(way, name(&format!("way {}", way.name())), seed, &tests, &files));
        let graded = self.full_marks(&lab, name("grade"), &files);
        let (graded, ways, far, mutated) =
            futures::try_join!(graded, try_join_all(ways), try_join_all(far), try_join_all(mutated))?;
        let trials = [walked, graded].into_iter().chain(ways.into_iter().flatten());
        Ok((trials.chain(far).chain(near).chain(mutated).collect(), Some(files)))
    }

    /// Grades the first seed's files under the next seed that gave other values and other files, if there is one.
    async fn copying(&self, solved: &[Option<Files>]) -> Result<Option<Trial>> {
        let mut solved = self.seeds.iter().zip(solved).filter_map(|(seed, files)| Some((seed, files.as_ref()?)));
        let Some((first, copied)) = solved.next() else { return Ok(None) };
        let drawn = self.load(first)?.drawn;
        for (seed, _) in solved.filter(|(_, own)| *own != copied) {
            let lab = self.load(seed)?;
            if lab.drawn == drawn {
                continue;
            }
            let claim = format!("the files of seed {first} fail under seed {seed}");
            let verdicts = match labs_fault(self.replay(&lab, copied, "copying").await)? {
                Ok(verdicts) => verdicts,
                Err(finding) => return Ok(Some(Trial::new("copying", claim, vec![finding]))),
            };
            let with = |status| verdicts.iter().filter(move |verdict| verdict.status == status);
            let mut findings: Vec<_> = with(Status::Error).map(|it| Finding::about("a check breaks", it)).collect();
            if with(Status::Passed).count() == verdicts.len() {
                findings.push(Finding::new("they get full marks, so no check holds a learner to the values drawn"));
            }
            let claim = format!("{claim} ({} of {} steps)", with(Status::Failed).count(), verdicts.len());
            return Ok(Some(Trial::new("copying", claim, findings)));
        }
        Ok(None)
    }

    async fn full_marks(&self, lab: &Lab, name: String, files: &Files) -> Result<Trial> {
        let findings = match labs_fault(self.replay(lab, files, &name).await)? {
            Ok(verdicts) => Finding::of_failed("`grade` refuses the solved workspace", &verdicts),
            Err(finding) => vec![finding],
        };
        Ok(Trial::new(name, "the solved workspace gets full marks", findings))
    }

    /// What `grade` makes of these files. As there, a failure of the environment is tried once more.
    async fn replay(&self, lab: &Lab, files: &Files, purpose: &str) -> Result<Vec<StepVerdict>> {
        let _turn = self.clusters.acquire().await.context("wait for a cluster")?;
        (self.on_progress)(&format!("Replaying: {purpose}"));
        let dir = store::scratch_dir()?;
        write_files(dir.path(), files)?;
        let workspace = Workspace::open(dir.path())?;
        let replay = || grade::replay_on_new_cluster(lab, self.backend, &workspace, &[]);
        let replayed = match replay().await {
            Err(error) if error.fault == Fault::Environment => {
                (self.on_progress)(&format!("Replaying once more, because {}", error.message));
                replay().await
            }
            replayed => replayed,
        };
        Ok(replayed?.verdicts)
    }
}

/// A fault of the lab's is what a test is there to find. Any other error ends the test.
fn labs_fault<T>(outcome: Result<T>) -> Result<Result<T, Finding>> {
    match outcome {
        Err(error) if error.fault == Fault::Lab => Ok(Err(Finding::new(error.message))),
        outcome => outcome.map(Ok),
    }
}
