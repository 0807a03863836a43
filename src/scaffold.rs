//! The files of a new lab.

use std::collections::BTreeMap;

use include_dir::{Dir, include_dir};

use crate::lab::Schema;

static TEMPLATE: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates/new-lab");
/// The id and namespace that the template has.
const PLACEHOLDER: &str = "my-lab";

/// A small working lab, named after its folder.
pub fn scaffold(folder_name: &str) -> BTreeMap<String, String> {
    let mut files = labrun_engine::embedded_files(&TEMPLATE);
    let id = id_for(folder_name);
    files.values_mut().for_each(|text| *text = text.replace(PLACEHOLDER, &id));
    for (name, schema) in [("lab", Schema::Lab), ("tests", Schema::Tests), ("check", Schema::Check)] {
        files.insert(format!(".schema/{name}.json"), schema.json());
    }
    files
}

/// A valid id that YAML reads as text and that is not a namespace which every cluster has.
fn id_for(name: &str) -> String {
    let lower: String = name.to_ascii_lowercase().chars().take(50).collect();
    let words = lower.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let id = words.collect::<Vec<_>>().join("-");
    let is_text = crate::text::Document::parse(&id).is_ok_and(|read| read.value.is_string());
    match id.as_str() {
        "" => PLACEHOLDER.to_owned(),
        _ if !is_text || id == "default" || id.starts_with("kube-") => format!("lab-{id}"),
        _ => id,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lab::Lab;

    #[test]
    fn any_folder_name_gives_a_lab_that_lints() {
        for (name, id) in [
            ("Week 3_RBAC!", "week-3-rbac"),
            ("101", "lab-101"),
            ("no", "lab-no"),
            ("演習", "my-lab"),
            ("default", "lab-default"),
        ] {
            assert_eq!(Lab::lint(&crate::settings::library().source(name, scaffold(name))).unwrap().id, id);
        }
    }
}
