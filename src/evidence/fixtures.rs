//! Objects that exist only while a learner's script is run on them.

use std::fs::File;
use std::path::PathBuf;

use futures::future::try_join_all;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Site;
use crate::cluster::{Address, Api};
use crate::error::{Error, Result};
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
    /// Makes the objects in the lab's file `path`, if it names one.
    pub async fn make(site: &Site<'_>, path: Option<&str>) -> Result<Self> {
        let dir = site.cluster.dir();
        let fixtures = Self {
            api: site.api.clone(),
            record: dir.join("fixtures.json"),
            _turn: store::lock(&dir.join("fixtures.lock")).await?,
        };
        fixtures.remove().await?;
        let Some((path, text)) = path.and_then(|path| site.lab.files.get_key_value(path)) else { return Ok(fixtures) };
        let documents = Document::parse_all(text)
            .map_err(|error| Error::lab(format!("{path}:{}: {}", error.line, error.message)))?;
        let record = Record {
            namespace: site.lab.namespace.clone(),
            objects: documents.into_iter().map(|found| found.value).collect(),
        };
        store::save(&fixtures.record, &record)?;
        for batch in batches(&record.objects) {
            for reply in try_join_all(batch.iter().map(|object| site.api.apply(object, &record.namespace))).await? {
                reply.map_err(|refusal| Error::lab(format!("an object in the lab's {path} was refused: {refusal}")))?;
            }
        }
        Ok(fixtures)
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
