//! Grading a class, so that whatever becomes of one submission or of the run, the other verdicts are kept.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use futures::future::BoxFuture;
use futures::{StreamExt, stream};

use super::grader::Grader;
use super::saved::SavedVerdicts;
use super::seeds;
use super::shard::Shard;
use super::submissions::{self, Entry};
use crate::check::{Report, ShardOf, Submission};
use crate::cluster::Backend;
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::event::Progress;
use crate::lab::{DEFAULT_LANGUAGE, Lab};
use crate::operations::Operation;
use crate::{addon, machine, process};

#[derive(Clone, Debug, Default)]
pub struct GradeOptions {
    /// A lab's name, or the path to its folder.
    pub lab: String,
    /// The submissions, a folder each.
    pub dirs: Vec<PathBuf>,
    pub shard: Option<Shard>,
    /// A CSV file of `name,seed`.
    pub seeds: Option<PathBuf>,
    pub backend: Option<Backend>,
    /// How many to grade at once. By default what the cores and memory allow.
    pub jobs: Option<NonZeroUsize>,
    /// Whether to run learners' scripts even if this kernel cannot confine them.
    pub unconfined: bool,
}

/// A class that is being graded. Its reports are for the instructor, and hold every answer.
pub struct Grading {
    engine: Engine,
    class: Arc<Class>,
}

struct Class {
    grader: Grader,
    saved: SavedVerdicts,
    entries: Vec<Entry>,
    /// One for each entry.
    verdicts: Vec<OnceLock<Submission>>,
    shard: Option<ShardOf>,
    jobs: usize,
    confinement_gap: Option<String>,
}

impl Engine {
    /// Makes sure that the lab, the folders and the machine will do. Nothing is fetched or graded yet.
    pub fn prepare_grading(&self, options: GradeOptions) -> Operation<Grading> {
        self.run(async move |engine| {
            Ok(Grading { engine: engine.clone(), class: Arc::new(Class::new(engine, &options)?) })
        })
    }
}

impl Class {
    fn new(Engine { host, library, .. }: &Engine, options: &GradeOptions) -> Result<Self> {
        let source = library.find(&options.lab)?;
        let outline = Lab::load(&source, "", DEFAULT_LANGUAGE)?;
        let everyone = submissions::entries(&host.config.current_dir, &options.dirs)?;
        let seeds = options.seeds.as_ref().map(|path| seeds::read(&host.config.current_dir.join(path), &everyone));
        let seeds = seeds.transpose()?.unwrap_or_default();
        let folders = everyone.iter().map(|entry| entry.path.clone());
        let secrets = folders.chain([PathBuf::from(&source.location), host.config.state_dir.clone()]).collect();
        let (entries, shard) = match options.shard.map(|shard| shard.take(&everyone, &source)) {
            Some((entries, of)) => (entries, Some(of)),
            None => (everyone, None),
        };
        let backend = Backend::choose(host, options.backend, &outline.needs)?;
        let confinement_gap = process::confinement_gap().filter(|_| outline.runs_learner_scripts());
        if let Some(gap) = confinement_gap.as_ref().filter(|_| !options.unconfined) {
            return Err(Error::environment(format!("{} runs learners' scripts, and {gap}", outline.id)).with_help(
                "grade on another machine, or pass --unconfined if this one is disposable and holds no secret",
            ));
        }
        let jobs = options.jobs.map_or_else(|| machine::default_jobs(backend, &outline), usize::from);
        let grader = Grader { host: host.clone(), source, outline, backend, secrets, seeds };
        let verdicts = entries.iter().map(|_| OnceLock::new()).collect();
        Ok(Self { saved: SavedVerdicts::new(&grader), grader, entries, verdicts, shard, jobs, confinement_gap })
    }

    /// Says whether the verdict is one that an earlier run saved.
    async fn grade(&self, index: usize) -> bool {
        let entry = &self.entries[index];
        let digest = self.saved.digest(&self.grader, entry);
        if let Some(verdict) = self.saved.load(entry, &digest) {
            return self.verdicts[index].set(verdict).is_ok();
        }
        let verdict = self.grader.grade(entry).await;
        // A submission that changed meanwhile was judged as neither the one nor the other.
        if verdict.score.is_some() && self.saved.digest(&self.grader, entry) == digest {
            self.saved.save(entry, digest, &verdict);
        }
        self.verdicts[index].get_or_init(|| verdict);
        false
    }
}

impl Grading {
    pub fn class_size(&self) -> usize {
        self.class.entries.len()
    }

    pub fn backend(&self) -> Backend {
        self.class.grader.backend
    }

    /// Why learners' scripts are not fully confined, if they are run and are not.
    pub fn confinement_gap(&self) -> Option<&str> {
        self.class.confinement_gap.as_deref()
    }

    /// Grades everyone. Dropping the future ends every process, and keeps the verdicts so far.
    pub fn run(&self) -> BoxFuture<'_, Result<()>> {
        Box::pin(self.grade_everyone())
    }

    async fn grade_everyone(&self) -> Result<()> {
        let class = Arc::clone(&self.class);
        let fetch = async move |engine: &Engine| {
            addon::fetch_with_images(&engine.host, class.grader.backend, &class.grader.outline).await
        };
        self.engine.run(fetch).await?;

        let total = self.class_size();
        let mut graded = stream::iter(0..total).map(|index| self.grade(index)).buffer_unordered(self.class.jobs);
        let mut reused = 0;
        for done in 0..=total {
            self.engine.host.tell(Progress::Graded { done, reused, total });
            reused += usize::from(graded.next().await == Some(true));
        }
        Ok(())
    }

    async fn grade(&self, index: usize) -> bool {
        let class = Arc::clone(&self.class);
        let graded = self.engine.run(async move |_| Ok(class.grade(index).await)).await;
        graded.unwrap_or_else(|error| {
            self.class.verdicts[index].get_or_init(|| self.unjudged(&self.class.entries[index], &error));
            false
        })
    }

    fn unjudged(&self, entry: &Entry, why: &Error) -> Submission {
        Submission::unjudged(&entry.name, &self.class.grader.outline.steps, why)
    }

    /// The verdicts so far. `stopped` is why any others are missing, and is given for them in place of a score.
    pub fn report(&self, stopped: Option<&Error>) -> Report {
        let Class { grader, entries, verdicts, shard, .. } = &*self.class;
        let submissions = entries.iter().zip(verdicts).filter_map(|(entry, verdict)| {
            verdict.get().cloned().or_else(|| stopped.map(|why| self.unjudged(entry, why)))
        });
        Report { shard: shard.clone(), ..Report::new(&grader.outline, submissions.collect()) }
    }

    /// Forgets the saved verdicts, once a whole report is safe, so that the next run grades everyone afresh.
    pub fn forget(&self) -> Operation<()> {
        let class = Arc::clone(&self.class);
        let forget = async move |_: &Engine| {
            class.entries.iter().for_each(|entry| class.saved.forget(entry));
            Ok(())
        };
        self.engine.run(forget)
    }
}
