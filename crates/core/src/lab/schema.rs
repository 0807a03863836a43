//! JSON Schemas of a lab's YAML files, for editors.

use schemars::generate::SchemaSettings;

use super::Tests;
use super::format::{CheckFile, LabFile};

#[derive(Clone, Copy, Debug)]
pub enum Schema {
    /// lab.yaml
    Lab,
    /// tests.yaml
    Tests,
    /// A reusable check
    Check,
}

impl Schema {
    pub fn json(self) -> String {
        // The draft that every editor reads.
        let generator = SchemaSettings::draft07().into_generator();
        let schema = match self {
            Self::Lab => generator.into_root_schema_for::<LabFile>(),
            Self::Tests => generator.into_root_schema_for::<Tests>(),
            Self::Check => generator.into_root_schema_for::<CheckFile>(),
        };
        format!("{:#}\n", schema.as_value())
    }
}
