//! Gathering what a step's checks look at. One module for each kind of evidence, named as its YAML key.

mod access;
mod applied;
mod deleted;
mod dry_run;
mod fixtures;
pub mod history;
mod lab_cluster;
mod lab_script;
mod object;
mod placement;
mod probe;
mod rights;
mod run;
mod step_setup;
mod workspace;

use std::sync::Arc;

use serde_json::Value;

pub use crate::record::{Depth, Fact, Facts, Found, Missing, as_written, find_object, timeline, without_nulls};
use crate::record::{file, near_miss, relocate, sameness};
pub use applied::has_content_of;
pub use deleted::deletion;
pub use dry_run::stored_alone;
pub use lab_cluster::LabCluster;
pub use placement::Placement;
pub use probe::probe_files;
pub use step_setup::SetupState;
pub use workspace::{KEPT, MAX_FILE, Workspace, is_clutter};

use crate::error::{Error, Result};
use crate::lab::{Lab, Shape, Source, Step};

/// Gathers all of a step's evidence down to `depth`.
pub async fn gather(lab_cluster: &LabCluster<'_>, workspace: &Workspace, step: &Step, depth: Depth) -> Result<Facts> {
    gather_some(lab_cluster, workspace, step, depth, |_| true).await
}

/// Gathers the evidence of a step that is `wanted`.
pub async fn gather_some(
    lab_cluster: &LabCluster<'_>,
    workspace: &Workspace,
    step: &Step,
    depth: Depth,
    wanted: impl Fn(&Source) -> bool,
) -> Result<Facts> {
    let sources: Vec<&Source> = step.sources().into_iter().filter(|source| wanted(source)).collect();

    // Objects are read before the history, so that it holds every write that they show.
    let mut facts = Facts::new();
    for source in sources.iter().filter(|_| depth >= Depth::Cluster) {
        if let Source::Object(object) = source {
            facts.insert((*source).clone(), object::gather(lab_cluster, object).await?);
        }
    }
    let history = if depth >= Depth::Applied {
        lab_cluster.histories.of_step(&lab_cluster.segments, step.number)?
    } else {
        Arc::default()
    };

    let mut timelines = timeline::Timelines::new(&history, &lab_cluster.lab.namespace);
    for source in sources {
        let deferred = Depth::of(source) > depth;
        let fact = match source {
            Source::File(file) => {
                match read(lab_cluster.lab, workspace, &file.path)?
                    .and_then(|text| file::parse(file, &text, &step.keys(source)))
                {
                    Ok(_) if deferred => Fact::Deferred,
                    Ok(found) if file.shape == Shape::Applied => {
                        applied::gather(lab_cluster, step, file, found, &history).await?.into()
                    }
                    read => read.into(),
                }
            }
            Source::Run(run) => match read(lab_cluster.lab, workspace, &run.script)? {
                Err(missing) => Fact::Missing(missing),
                Ok(_) if deferred => Fact::Deferred,
                Ok(script) => run::gather(lab_cluster, workspace, step, run, &script).await?,
            },
            _ if deferred => Fact::Deferred,
            Source::Object(_) => continue,
            Source::Timeline(source) => Value::from(timelines.changes(source).map_err(Error::lab)?).into(),
            Source::Access(access) => access::gather(lab_cluster, access).await?,
            Source::Rights(rights) => rights::gather(lab_cluster, rights).await?,
            Source::History(filter) => Value::from(history.select(filter, &lab_cluster.lab.namespace)).into(),
            Source::Script(path) => probe::gather(lab_cluster, workspace, path).await?,
        };
        facts.insert(source.clone(), fact);
    }
    Ok(facts)
}

/// One of the lab's files in the workspace. Where it is missing, one with nearly its name is pointed out.
pub fn read(lab: &Lab, workspace: &Workspace, path: &str) -> Result<Result<String, Missing>> {
    let own = lab.steps.iter().flat_map(Step::paths).chain(lab.contents_in("starter").map(|(path, _)| path));
    workspace.read_among(path, &own.collect::<Vec<_>>())
}
