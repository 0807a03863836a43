//! Evidence that names what it looks at as kubectl would: `Deployment/web`, or `write: hpa/web/status`.

use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::format::{HistorySource, ObjectSource, TimelineSource};
use super::reader::Place;
use super::short::Action;
use crate::kinds::Kind;

impl ObjectSource {
    /// Splits `Kind/name`, and fills in the `apiVersion` of a kind of Kubernetes' own. `None` means that it has a problem.
    pub(super) fn complete(&mut self, place: &Place) -> Option<()> {
        if let Some((kind, name)) = self.kind.clone().split_once('/') {
            if name.is_empty() || name.contains(['/', '*']) || self.name.replace(name.to_owned()).is_some() {
                place.problem(
                    format!("`{}` does not name one object", self.kind),
                    "write its kind and one name, as in `Deployment/web`",
                );
                return None;
            }
            kind.clone_into(&mut self.kind);
        }
        let own =
            Kind::named(&self.kind).filter(|kind| self.api_version.is_empty() || self.api_version == kind.api_version);
        if let Some(kind) = own {
            kind.api_version.clone_into(&mut self.api_version);
            kind.name.clone_into(&mut self.kind);
        } else if self.api_version.is_empty() {
            let fix = Kind::nearest(&self.kind)
                .map_or("give its `apiVersion` too".to_owned(), |meant| format!("did you mean `{meant}`?"));
            place.problem(format!("`{}` is not one of Kubernetes' own kinds", self.kind), fix);
            return None;
        }
        Some(())
    }
}

impl HistorySource {
    /// Spells out a short form, and gives what it asked for. The outer `None` means that it has a problem.
    pub(super) fn complete(&mut self, place: &Place) -> Option<Option<Action>> {
        if self.change.is_some() && self.write.is_none() {
            self.write = self.change.take();
            return self.complete(place).inspect(|_| self.verbs.push("delete".to_owned()));
        }
        let written = [self.write.take(), self.create.take(), self.delete.take(), self.read.take()];
        let mut given =
            Action::KEYS.into_iter().zip(written).filter_map(|((key, action), path)| Some((key, action, path?)));
        let Some((key, action, path)) = given.next() else { return Some(None) };
        let is_long_too =
            !self.resource.is_empty() || self.name.is_some() || self.subresource.is_some() || !self.verbs.is_empty();
        let parts: Vec<&str> = path.split('/').collect();
        if given.next().is_some() || self.change.is_some() || is_long_too {
            place.at(key).problem(
                format!("`{key}` says all of what was asked for"),
                "remove the other keys but `namespace` and `by`",
            );
            return None;
        }
        if parts.len() > 3 || parts.iter().any(|part| part.is_empty() || part.contains(char::is_whitespace)) {
            place.at(key).problem(
                format!("`{path}` is not RESOURCE, RESOURCE/NAME or RESOURCE/NAME/SUBRESOURCE"),
                "write one such as `deployments/web`",
            );
            return None;
        }
        self.resource = match (Kind::named(parts[0]), Kind::nearest(parts[0])) {
            (Some(kind), _) => kind.resource(),
            (None, None) if parts[0] == parts[0].to_lowercase() => parts[0].to_owned(),
            (None, meant) => {
                let fix = meant.map_or(String::new(), |meant| format!("did you mean `{meant}`? "));
                let fix = format!("{fix}For another kind, write its plural and its group, as in `widgets.example.com`");
                place.at(key).problem(format!("`{}` is not one of Kubernetes' own kinds", parts[0]), fix);
                return None;
            }
        };
        self.name = parts.get(1).filter(|name| **name != "*").map(|name| (*name).to_owned());
        self.subresource = parts.get(2).map(|part| (*part).to_owned());
        self.verbs = action.verbs();
        self.ok = true;
        Some(Some(action))
    }
}

impl TimelineSource {
    /// Splits `RESOURCE/NAME`.
    pub(super) fn complete(&mut self, place: &Place) {
        let mut short = HistorySource { write: Some(self.resource.clone()), ..HistorySource::default() };
        if self.name.is_empty() && short.complete(place).is_some() {
            self.resource = short.resource;
            self.name =
                short.name.filter(|name| !name.contains('*') && short.subresource.is_none()).unwrap_or_default();
            if self.name.is_empty() {
                place.problem("the timeline does not name one object", "write one such as `resource: Deployment/web`");
            }
        }
    }
}

/// Reads `Kind/name` or `Kind` as well as the map. Unlike an untagged enum, it keeps the place and cause of an error.
pub(super) fn object_or_name<'de, D: Deserializer<'de>>(deserializer: D) -> Result<ObjectSource, D::Error> {
    struct Either;
    impl<'de> Visitor<'de> for Either {
        type Value = ObjectSource;

        fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
            formatter.write_str("Kind/name, or a map")
        }

        fn visit_str<E>(self, kind: &str) -> Result<ObjectSource, E> {
            Ok(ObjectSource { kind: kind.to_owned(), ..ObjectSource::default() })
        }

        fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<ObjectSource, A::Error> {
            ObjectSource::deserialize(MapAccessDeserializer::new(map))
        }
    }
    deserializer.deserialize_any(Either)
}

pub(super) fn object_or_name_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
    schemars::json_schema!({ "anyOf": [{ "type": "string" }, generator.subschema_for::<ObjectSource>()] })
}
