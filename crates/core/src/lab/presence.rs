//! The checks that a step gets without asking, for files and manifests that its own checks do not read.

use std::collections::HashSet;

use super::check_ids::CheckIds;
use super::checks::Expansion;
use super::format::FileSource;
use super::reader::Place;
use super::short::manifests;
use super::{Apply, Check, Shape, Source};
use crate::text;

impl Expansion<'_> {
    /// A file that no check reads must still be there, and a manifest must still be applied.
    pub fn add_presence_checks(&mut self, place: &Place, mut ids: CheckIds) -> Option<()> {
        let step = &mut *self.step;
        let file = |path: &str, shape, object: Option<&String>| FileSource {
            path: path.to_owned(),
            shape,
            object: object.cloned(),
            columns: None,
        };
        let shown = step.checks.iter().filter(|check| !check.credit.is_hidden);
        let read: HashSet<&Source> = shown.flat_map(|check| &check.reads).collect();
        let read_paths: HashSet<&str> = read.iter().filter_map(|source| source.file()).collect();
        let written = |place: Place| text::shorten(place.raw().as_str().unwrap_or("file"), 100);
        let mut wanted = Vec::new();
        for (index, manifest) in step.manifests.iter().enumerate() {
            let (path, place) = manifests::written(place, index);
            // One that a `use` brings is written nowhere. Only in a lab with no variables is its name the same for all.
            let is_named_as_filled_in = place.raw().is_null() && self.variables.len() == 1;
            for (index, object) in manifest.objects.iter().enumerate() {
                place.spend(manifest.path.len())?;
                let held = written(manifests::object(&place, index));
                let (path, held) = if is_named_as_filled_in { (&*manifest.path, object) } else { (path, &held) };
                let id = ids.derive(&format!("{} holds {held}", text::shorten(path, 100)));
                let (shape, state) =
                    if manifest.apply == Apply::Never { (Shape::Yaml, "") } else { (Shape::Applied, ", applied") };
                let source = Source::File(file(&manifest.path, shape, Some(object)));
                if !read.contains(&source) {
                    wanted.push((id, format!("{} holds {}{state}", manifest.path, object.replace('/', " ")), source));
                }
            }
        }
        for (index, path) in step.files.iter().enumerate() {
            let id = ids.derive(&format!("{} is saved", written(place.at("files").at(index))));
            if !read_paths.contains(path.as_str()) {
                wanted.push((id, format!("{path} is saved"), Source::File(file(path, Shape::Text, None))));
            }
        }
        let checks = wanted.into_iter().map(|(id, title, source)| Check::of_presence(id, title, vec![source]));
        step.checks.splice(0..0, checks);
        Some(())
    }
}
