//! A step's `manifests`: a list, or a map from each file to what it holds.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::lab::format::{Apply, Manifest};
use crate::lab::reader::Place;

/// What a file must hold: `Kind/name`, or a list of those.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected Kind/name, or a list of those")]
enum Held {
    One(String),
    Several(Vec<String>),
}

/// Unlike an untagged enum, it keeps the place and cause of an error.
pub(in crate::lab) fn list_or_map<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Manifest>, D::Error> {
    struct Either;
    impl<'de> Visitor<'de> for Either {
        type Value = Vec<Manifest>;

        fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
            formatter.write_str("a list, or a map of files")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
            Vec::deserialize(SeqAccessDeserializer::new(list))
        }

        fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
            let files = IndexMap::<String, Held>::deserialize(MapAccessDeserializer::new(map))?;
            if files.contains_key("path") {
                return Err(A::Error::custom("manifests with a `path` stand in a list, so start each with `-`"));
            }
            let manifest = |(path, held)| {
                let objects = match held {
                    Held::One(object) => vec![object],
                    Held::Several(objects) => objects,
                };
                Manifest { path, objects, namespace: None, apply: Apply::Auto }
            };
            Ok(files.into_iter().map(manifest).collect())
        }
    }
    deserializer.deserialize_any(Either)
}

pub(in crate::lab) fn schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
    let forms = [generator.subschema_for::<Vec<Manifest>>(), generator.subschema_for::<IndexMap<String, Held>>()];
    schemars::json_schema!({ "anyOf": forms })
}

/// The path of one of a step's manifests as it is written, and the manifest's place.
pub(in crate::lab) fn written<'a>(step: &Place<'a>, index: usize) -> (&'a str, Place<'a>) {
    let all = step.at("manifests");
    all.entries().nth(index).unwrap_or_else(|| (all.raw()[index]["path"].as_str().unwrap_or("file"), all.at(index)))
}

/// The place of one of a manifest's objects.
pub(in crate::lab) fn object<'a>(manifest: &Place<'a>, index: usize) -> Place<'a> {
    let held = if manifest.raw().is_object() { manifest.at("objects") } else { *manifest };
    if held.raw().is_array() { held.at(index) } else { held }
}
