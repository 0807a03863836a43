//! An object as the API server sent it, for a watch to follow.
//!
//! `DynamicObject` parses every time in the metadata, and the API server accepts years that it cannot read. One such object would fail the whole list.

use std::borrow::Cow;

use kube::api::{ApiResource, ObjectMeta};
use kube::core::DynamicResourceScope;
use serde::Deserialize;
use serde_json::{Map, Value};

#[derive(Clone, Debug, Deserialize)]
#[serde(from = "Map<String, Value>")]
pub(super) struct RawObject {
    pub fields: Map<String, Value>,
    /// Only what a watch needs to go on.
    metadata: ObjectMeta,
}

impl From<Map<String, Value>> for RawObject {
    fn from(fields: Map<String, Value>) -> Self {
        let version = fields.get("metadata").and_then(|metadata| metadata["resourceVersion"].as_str());
        Self { metadata: ObjectMeta { resource_version: version.map(str::to_owned), ..ObjectMeta::default() }, fields }
    }
}

impl kube::Resource for RawObject {
    type DynamicType = ApiResource;
    type Scope = DynamicResourceScope;

    fn kind(resource: &ApiResource) -> Cow<'_, str> {
        resource.kind.as_str().into()
    }

    fn group(resource: &ApiResource) -> Cow<'_, str> {
        resource.group.as_str().into()
    }

    fn version(resource: &ApiResource) -> Cow<'_, str> {
        resource.version.as_str().into()
    }

    fn plural(resource: &ApiResource) -> Cow<'_, str> {
        resource.plural.as_str().into()
    }

    fn meta(&self) -> &ObjectMeta {
        &self.metadata
    }

    fn meta_mut(&mut self) -> &mut ObjectMeta {
        &mut self.metadata
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn any_time_can_be_read() {
        let object =
            json!({ "metadata": { "resourceVersion": "7", "managedFields": [{ "time": "9999-12-31T23:59:59Z" }] } });
        let read: RawObject = serde_json::from_value(object.clone()).unwrap();
        assert_eq!((read.metadata.resource_version.as_deref(), Value::Object(read.fields)), (Some("7"), object));
    }
}
