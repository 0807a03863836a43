//! Ids for checks that are the same under every seed and language.
//!
//! They come from what the author wrote, before any template is filled in and whatever any `if` decides.
//! Adding or removing a check changes no other id, except that repeats of one title or `use` are numbered in order.

use std::collections::{HashMap, HashSet};

use super::digest;
use super::load::validate_id;
use super::reader::Place;

const MAX_SLUG: usize = 60;

/// The words of `title`, in lower case with hyphens between them. Letters that are not ASCII add a digest.
pub fn slug(title: &str) -> String {
    let mut slug = String::new();
    for word in title.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty()) {
        if slug.len() + word.len() > MAX_SLUG {
            break;
        }
        slug.extend([&word.to_ascii_lowercase(), "-"]);
    }
    if slug.is_empty() || title.chars().any(|letter| letter.is_alphabetic() && !letter.is_ascii()) {
        return slug + &digest([title])[..8];
    }
    slug.pop();
    slug
}

/// The ids in one list of checks. Those of a reusable check follow the id of its `use` and a dot.
pub(super) struct CheckIds {
    prefix: String,
    taken: HashSet<String>,
    /// The last suffix that each slug was given.
    repeats: HashMap<String, usize>,
}

impl CheckIds {
    /// Sets aside the ids that the author gave in `checks`.
    pub fn new(checks: &Place, used_as: Option<&str>) -> Self {
        let mut taken = HashSet::new();
        for position in 0..checks.raw().as_array().map_or(0, Vec::len) {
            let place = checks.at(position).at("id");
            let Some(id) = place.raw().as_str() else { continue };
            validate_id(&place, id);
            if !taken.insert(id.to_owned()) {
                place.problem(format!("two checks have the id `{id}`"), "rename one of them");
            }
        }
        Self { prefix: used_as.map(|id| format!("{id}.")).unwrap_or_default(), taken, repeats: HashMap::new() }
    }

    /// The id of an entry of `checks`. Ask once for each, in order.
    pub fn of_entry(&mut self, entry: &Place) -> String {
        let written = |key: &str| entry.raw()[key].as_str();
        match written("id") {
            Some(id) => format!("{}{id}", self.prefix),
            None => self.derive(written("use").or(written("title")).unwrap_or("check")),
        }
    }

    pub fn derive(&mut self, title: &str) -> String {
        self.unique(slug(title))
    }

    /// The id of a part of the entry that has the id `whole`.
    pub fn derive_under(&mut self, whole: &str, title: &str) -> String {
        self.unique(format!("{}.{}", whole.strip_prefix(&self.prefix).unwrap_or(whole), slug(title)))
    }

    fn unique(&mut self, slug: String) -> String {
        let count = self.repeats.entry(slug.clone()).or_default();
        loop {
            *count += 1;
            let id = if *count == 1 { slug.clone() } else { format!("{slug}-{count}") };
            if self.taken.insert(id.clone()) {
                return format!("{}{id}", self.prefix);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Lab, LabSource};
    use super::*;
    use crate::error::Result;

    fn ids(checks: &str, seed: &str) -> Result<Vec<String>> {
        let lab = format!(
            "format: 1\nid: a\nnamespace: a\nvariables: {{ pet: {{ name: cat }} }}\nsteps:\n- id: a\n  \
            files: [a.txt, '{{{{ pet }}}}.txt']\n  evidence: {{ a: {{ file: {{ path: a.txt, as: text }} }} }}\n  checks: [{checks}]"
        );
        let reusable = "format: 1\nabout: a\nevidence: { a: { file: { path: a.txt, as: text } } }\n\
            checks: [{ title: It is long, that: size(a) > 9 }, { id: own, title: B, that: a != '' }]";
        let files =
            [("lab.yaml", &*lab), ("text/en/lab.md", "# A"), ("text/en/a.md", "# A"), ("checks/long.yaml", reusable)];
        let lab = Lab::load(&LabSource::of(files), seed, "en")?;
        Ok(lab.steps[0].checks.iter().map(|check| check.id.clone()).collect())
    }

    #[test]
    fn ids_come_from_what_was_written() {
        let checks = "{ title: 'Has {{ pet }}', that: a == pet }, { title: Same, if: 'false', that: a == '' }, \
            { title: Same, that: a == '' }, { title: B, that: a == '' }, { id: b, title: C, that: a == '' }, \
            { use: long }, { use: long, id: again }";
        let wanted = "pet-txt-is-saved has-pet same-2 b-2 b long.it-is-long long.own again.it-is-long again.own";
        for seed in ["1", "2"] {
            assert_eq!(ids(checks, seed).unwrap().join(" "), wanted);
        }
    }

    #[test]
    fn a_given_id_is_a_plain_name_used_once() {
        for (checks, cause) in [
            ("{ id: a, use: long }, { id: a, use: long }", "two checks have the id `a`"),
            ("{ id: '{{ pet }}', use: long }", "is not a valid name"),
        ] {
            assert!(ids(checks, "").unwrap_err().problems[0].message.contains(cause), "{checks}");
        }
    }

    #[test]
    fn a_built_in_lab_has_the_same_ids_under_any_seed_and_language() {
        let folder = LabSource::built_in("op-scale");
        let [one, other] = [("1", "en"), ("2", "ja")].map(|(seed, language)| {
            let steps = Lab::load(&folder, seed, language).unwrap().steps;
            let ids = steps.iter().flat_map(|step| step.checks.iter().map(|check| format!("{}/{}", step.id, check.id)));
            ids.collect::<Vec<_>>()
        });
        assert_eq!(one, other);
        assert_eq!(one.iter().collect::<HashSet<_>>().len(), one.len());
    }

    #[test]
    fn a_slug_is_short_and_never_empty() {
        assert_eq!(slug("web.yaml holds Deployment web, applied"), "web-yaml-holds-deployment-web-applied");
        assert!(slug(&"word ".repeat(99)).len() <= MAX_SLUG);
        assert_ne!(slug("web の値"), slug("web の名"));
        assert!(!slug("?").is_empty());
    }
}
