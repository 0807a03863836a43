//! Proving a lab before class: its checks fail when they should, and pass when they should.

mod damage;
pub mod inspect;
mod mutation;
mod outcome;
mod resave;
mod solved;
mod variant;
mod walk;

use std::collections::BTreeMap;

use futures::future::try_join_all;
use tokio::sync::Semaphore;

pub use outcome::{Finding, Proof, Trial};

use crate::check::StepVerdict;
use crate::cluster::Backend;
use crate::error::{Doing, Fault, Result};
use crate::evidence::{Workspace, write_files};
use crate::lab::{DEFAULT_LANGUAGE, Folder, Lab, Tests};
use crate::{grade, store};
use mutation::Mutation;
use solved::Solved;

/// A workspace's files by path.
type Files = BTreeMap<String, String>;

pub struct Prover<'a> {
    pub folder: &'a Folder,
    pub backend: Backend,
    /// Variants and mutants are tried under the first.
    pub seeds: Vec<String>,
    pub mutate: bool,
    /// One permit for each cluster that may run at once.
    pub clusters: Semaphore,
    /// Told of each piece of work as it begins.
    pub on_progress: &'a dyn Fn(&str),
}

impl Prover<'_> {
    pub async fn prove(&self, outline: &Lab) -> Result<Proof> {
        let seeds = self.seeds.iter().enumerate().map(|(index, seed)| self.under_seed(seed, index == 0));
        let trials = try_join_all(seeds).await?.into_iter().flatten().collect();
        Ok(Proof::new(&outline.id, trials))
    }

    fn load(&self, seed: &str) -> Result<Lab> {
        Lab::load(self.folder, seed, DEFAULT_LANGUAGE)
    }

    async fn under_seed(&self, seed: &str, in_depth: bool) -> Result<Vec<Trial>> {
        let lab = self.load(seed)?;
        let tests = if in_depth { Tests::load(self.folder, &lab)? } else { Tests::default() };
        let name = |what: &str| if lab.seeded { format!("{what}, seed {seed}") } else { what.to_owned() };
        let (near, far): (Vec<_>, Vec<_>) =
            tests.variants.iter().partition(|(_, variant)| variant::needs_no_new_cluster(variant, &lab));

        // All that the solved cluster can answer is asked before it is given up.
        let on_solved = async |solved: &Solved<'_>| {
            let mut trials = Vec::new();
            for (name, variant) in &near {
                trials.push(self.variant_on_solved(name, variant, solved).await?);
            }
            let mutation = if self.mutate && in_depth {
                trials.push(resave::trial(solved, self.on_progress).await?);
                Some(Mutation::begin(solved, &tests, self.on_progress).await?)
            } else {
                None
            };
            Ok((solved.files.clone(), trials, mutation))
        };
        let (walked, kept) = self.walk(&lab, name("solution"), on_solved).await?;
        let Some((files, near, mutation)) = kept else { return Ok(vec![walked]) };

        let far = far.iter().map(|(name, variant)| self.variant_on_new(name, variant, seed, &files));
        let mutated = try_join_all(mutation.into_iter().map(|mutation| mutation.finish(self, seed, &files)));
        let (graded, far, mutated) =
            futures::try_join!(self.full_marks(&lab, name("grade"), &files), try_join_all(far), mutated)?;
        Ok([walked, graded].into_iter().chain(far).chain(near).chain(mutated).collect())
    }

    async fn full_marks(&self, lab: &Lab, name: String, files: &Files) -> Result<Trial> {
        let findings = match labs_fault(self.replay(lab, files, &name).await)? {
            Ok(verdicts) => Finding::of_failed("`grade` refuses the solved workspace", &verdicts),
            Err(finding) => vec![finding],
        };
        Ok(Trial::new(name, "the solved workspace gets full marks", findings))
    }

    /// What `grade` makes of these files.
    async fn replay(&self, lab: &Lab, files: &Files, purpose: &str) -> Result<Vec<StepVerdict>> {
        let _turn = self.clusters.acquire().await.doing("wait for a cluster")?;
        (self.on_progress)(&format!("Replaying: {purpose}"));
        let dir = store::scratch_dir()?;
        write_files(dir.path(), files)?;
        let workspace = Workspace::open(dir.path())?;
        Ok(grade::replay_on_new_cluster(lab, self.backend, &workspace, &[]).await?.verdicts)
    }
}

/// A fault of the lab's is what a test is there to find. Any other error ends the test.
fn labs_fault<T>(outcome: Result<T>) -> Result<Result<T, Finding>> {
    match outcome {
        Err(error) if error.fault == Fault::Lab => Ok(Err(Finding::new(error.message))),
        outcome => outcome.map(Ok),
    }
}
