use labrun_engine::Engine;
use labrun_engine::attempt::TimelineQuery;

use super::Which;
use crate::error::{Error, Exit, Result};
use crate::report;

const USUAL_FIELDS: [&str; 2] = ["spec.replicas", "spec.template.spec.containers[0].image"];

/// Show each value that an object's fields had, and who wrote it
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  labrun timeline deployment/web\n  labrun timeline hpa/web status.desiredReplicas")]
pub struct Args {
    /// The object, as in deployment/web
    #[arg(value_name = "KIND/NAME")]
    object: String,
    /// Fields, as in 'spec.template.spec.containers[0].resources' or lastApplied.spec.replicas [default: the replicas and the first image]
    #[arg(value_name = "FIELD")]
    fields: Vec<String>,
    /// The object's namespace [default: the lab's]
    #[arg(short, long)]
    namespace: Option<String>,
    #[command(flatten)]
    which: Which,
}

impl Args {
    pub async fn run(self, engine: &Engine) -> Result<Exit> {
        let (kind, name) =
            self.object.split_once('/').filter(|(kind, name)| !kind.is_empty() && !name.is_empty()).ok_or_else(
                || {
                    Error::usage(format!("`{}` does not name an object", self.object))
                        .with_help("write it as in deployment/web")
                },
            )?;
        let fields = if self.fields.is_empty() { USUAL_FIELDS.map(str::to_owned).into() } else { self.fields };
        let query = TimelineQuery {
            kind: kind.to_owned(),
            name: name.to_owned(),
            namespace: self.namespace,
            fields: fields.clone(),
        };
        let changes = self.which.find(engine).await?.timeline(query).await?;
        if changes.is_empty() {
            return Err(Error::usage(format!("{} has never had {}", self.object, fields.join(" or ")))
                .with_help("name a field after the object, as `kubectl get -o yaml` spells it"));
        }
        report::print(&report::timeline::render(&fields, &changes))?;
        Ok(Exit::Passed)
    }
}
