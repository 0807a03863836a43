//! Objects that exist only while a learner's script is run on them.

use std::fs::File;
use std::path::PathBuf;

use futures::future::try_join_all;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::LabCluster;
use crate::cluster::{Address, Api, Refusal};
use crate::error::{Error, Result};
use crate::lab::Lab;
use crate::store;
use crate::text::Document;

/// Written before the objects are made, so that the next check removes what a killed one left.
#[derive(Default, Serialize, Deserialize)]
struct Record {
    namespace: String,
    objects: Vec<Value>,
}

pub(super) struct Fixtures {
    api: Api,
    record: PathBuf,
    /// Two checks at once take turns, so that neither's script sees the other's objects.
    _turn: File,
}

impl Fixtures {
    /// Waits for its turn, and clears away what an earlier check left.
    pub async fn begin(lab_cluster: &LabCluster<'_>) -> Result<Self> {
        let dir = lab_cluster.cluster.dir();
        let turn = store::lock(&dir.join("fixtures.lock")).await?;
        let fixtures = Self { api: lab_cluster.api.clone(), record: dir.join("fixtures.json"), _turn: turn };
        fixtures.remove().await?;
        Ok(fixtures)
    }

    /// Makes the objects in the lab's file `path`.
    pub async fn add_file(&self, lab: &Lab, path: &str) -> Result<()> {
        let documents = Document::parse_all(lab.files.get(path).map_or("", String::as_str))
            .map_err(|error| Error::lab(format!("{path}:{}: {}", error.line, error.message)))?;
        let objects: Vec<Value> = documents.into_iter().map(|found| found.value).collect();
        let made = self.add(&objects, &lab.namespace).await?;
        made.map_err(|refusal| Error::lab(format!("an object in the lab's {path} was refused: {refusal}")))
    }

    pub async fn add(&self, objects: &[Value], namespace: &str) -> Result<Result<(), Refusal>> {
        let earlier = store::load::<Record>(&self.record)?.unwrap_or_default().objects;
        store::save(&self.record, &Record { namespace: namespace.to_owned(), objects: [&earlier, objects].concat() })?;
        for batch in batches(objects) {
            let replies = try_join_all(batch.iter().map(|object| self.api.apply(object, namespace))).await?;
            if let Some(refusal) = replies.into_iter().find_map(Result::err) {
                return Ok(Err(refusal));
            }
        }
        Ok(Ok(()))
    }

    pub async fn remove(&self) -> Result<()> {
        let Some(record) = store::load::<Record>(&self.record)? else { return Ok(()) };
        for batch in batches(&record.objects).into_iter().rev() {
            try_join_all(batch.iter().map(|object| self.api.remove(Address::of(object, &record.namespace)))).await?;
        }
        self.abandon();
        Ok(())
    }

    /// Leaves the objects where they are, in a cluster that is about to be thrown away.
    pub fn abandon(&self) {
        let _ = std::fs::remove_file(&self.record);
    }
}

/// Kinds and namespaces first, then what needs them.
fn batches(objects: &[Value]) -> [Vec<&Value>; 2] {
    objects
        .iter()
        .partition(|object| matches!(object["kind"].as_str(), Some("CustomResourceDefinition" | "Namespace")))
        .into()
}

/// Covers Ctrl-C, which drops the check midway.
impl Drop for Fixtures {
    fn drop(&mut self) {
        if self.record.exists() {
            let _ = tokio::task::block_in_place(|| tokio::runtime::Handle::current().block_on(self.remove()));
        }
    }
}
