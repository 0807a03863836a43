//! Making one piece of evidence whole, and sure to be something that can be gathered.

use super::checks::Expansion;
use super::reader::{PARSING, Place};
use super::{Shape, Source};
use crate::text::{self, Document};

impl Expansion<'_> {
    /// Fills in what a source may leave out, and makes sure that what it names exists.
    pub(super) fn complete(&self, source: &mut Source, place: &Place) {
        if let Some(path) = source.file().filter(|path| !self.step.paths().any(|known| known == *path)) {
            let advice = text::nearest(path, self.step.paths()).map(|meant| format!("did you mean `{meant}`?"));
            place.problem(
                format!("`{path}` is not one of this step's files"),
                advice.as_deref().unwrap_or("add it to the step's `files` or `manifests`"),
            );
            return;
        }
        match source {
            Source::File(file) => match self.step.manifest(&file.path).map(|manifest| manifest.objects.as_slice()) {
                None if file.shape == Shape::Applied => {
                    place.problem(format!("`{}` is not a manifest", file.path), "list it under the step's `manifests`")
                }
                Some(objects) if matches!(file.shape, Shape::Yaml | Shape::Applied) => {
                    let wanted = file.object.clone();
                    let mut matching = objects.iter().filter(|object| {
                        wanted
                            .as_ref()
                            .is_none_or(|wanted| *object == wanted || object.split('/').next() == Some(wanted))
                    });
                    match (matching.next(), matching.next()) {
                        (Some(only), None) => file.object = Some(only.clone()),
                        _ => place.problem(
                            format!("it is not clear which object of `{}` is meant", file.path),
                            format!("set `object:` to one of: {}", objects.join(", ")),
                        ),
                    }
                }
                _ => {}
            },
            Source::Run(run) => {
                if run.cases.is_empty() {
                    place.problem("the script is run on no case", "add one under `cases:`");
                }
                if let Some(path) = &run.objects
                    && let Some(text) = self.lab_file(path, place)
                    && place.spend(PARSING * text.len()).is_some()
                    && let Err(error) = Document::parse_all(text)
                {
                    place.problem(format!("{path}:{}: {}", error.line, error.message), "correct that file");
                }
            }
            Source::Timeline(timeline) => {
                timeline.complete(place);
                for why in timeline.fields.values().filter_map(|field| crate::expr::field_path(field).err()) {
                    place.problem(why, "correct it under `fields`");
                }
            }
            Source::Object(object) => drop(object.complete(place)),
            Source::History(history) => {
                if history.complete(place).is_some() && history.resource.is_empty() {
                    place.problem(
                        "the key `resource` is missing",
                        "add `resource:`, or a short form such as `write: deployments/web`",
                    );
                }
            }
            Source::Access(_) | Source::Rights(_) | Source::Script(_) => {}
        }
    }

    pub(super) fn lab_file(&self, path: &str, place: &Place) -> Option<&str> {
        let found = self.files.get(path).map(String::as_str);
        if found.is_none() {
            place.problem(
                format!("the lab's folder has no {path}"),
                "write it, or correct the path, which starts at the lab's folder",
            );
        }
        found
    }
}
