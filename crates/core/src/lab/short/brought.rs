//! What a step need not repeat: the files that a reusable check brings, and the parameters that the whole lab gives.

use std::collections::BTreeSet;

use super::manifests;
use crate::lab::LabSource;
use crate::lab::checks::Expansion;
use crate::lab::format::Manifest;
use crate::lab::limits::MAX_ENTRIES;
use crate::lab::load::validate_inside;
use crate::lab::reader::Place;
use crate::text::{self, Document};

impl Expansion<'_> {
    /// `place` is the step's.
    pub(in crate::lab) fn validate_listed_manifests(&self, place: &Place) {
        for (index, manifest) in self.step.manifests.iter().enumerate() {
            self.validate_manifest(manifest, &manifests::written(place, index).1);
        }
    }

    /// Adds those whose file the step does not have yet. `place` is the `use` that brings them.
    pub(in crate::lab) fn bring_manifests(&mut self, brought: Vec<Manifest>, place: &Place) -> Option<()> {
        for manifest in brought {
            place.spend(self.step.manifests.len() + self.step.files.len())?;
            if !self.step.paths().any(|known| known == manifest.path) {
                self.validate_manifest(&manifest, place);
                self.step.manifests.push(manifest);
                let objects = self.step.manifests.iter().map(|manifest| manifest.objects.len().max(1)).sum();
                place.ensure_at_most(MAX_ENTRIES, objects, "objects in one step")?;
            }
        }
        Some(())
    }

    /// Likewise for its other files.
    pub(in crate::lab) fn bring_files(&mut self, brought: Vec<String>, place: &Place) -> Option<()> {
        for path in brought {
            place.spend(self.step.manifests.len() + self.step.files.len())?;
            if !self.step.paths().any(|known| known == path) {
                validate_inside(place, &path);
                self.step.files.push(path);
                place.ensure_at_most(MAX_ENTRIES, self.step.files.len(), "files in one step")?;
            }
        }
        Some(())
    }

    fn validate_manifest(&self, manifest: &Manifest, place: &Place) {
        validate_inside(place, &manifest.path);
        if manifest.objects.is_empty() {
            place.problem("the manifest names no object", "list what it must hold, as in `objects: [Deployment/web]`");
        }
        let reference = self.step.own(&format!("solution/{}", manifest.path));
        if !self.is_packed && !self.files.contains_key(&reference) {
            place.problem(
                format!("{reference} is missing"),
                "write it: `grade` applies it when a learner's own is wrong",
            );
        }
    }
}

/// A misspelt key under the lab's `with` would leave a check at its default, unnoticed.
pub(in crate::lab) fn validate_shared_parameters(folder: &LabSource, lab: &Place) {
    if lab.raw()["with"].is_null() {
        return;
    }
    let steps = lab.raw()["steps"].as_array().into_iter().flatten();
    let entries = steps.flat_map(crate::lab::checks::written_entries);
    let used: BTreeSet<&str> = entries.filter_map(|entry| entry["use"].as_str()).collect();
    // With a template for a name, any check could be meant.
    let Some(files) =
        used.into_iter().map(|name| Document::parse(folder.check(name)?.1).ok()).collect::<Option<Vec<_>>>()
    else {
        return;
    };
    let declared = files.iter().filter_map(|file| file.value["params"].as_object()).flatten();
    let declared: BTreeSet<&str> = declared.map(|(key, _)| key.as_str()).collect();
    if let Some((key, place)) = lab.at("with").entries().find(|(key, _)| !declared.contains(key)) {
        place.problem(format!("no check that a step uses has the parameter `{key}`"), text::suggest(key, declared));
    }
}

#[cfg(test)]
mod tests {
    use crate::lab::{Apply, Lab, LabSource};

    const POD: &str = "format: 1\nabout: A Pod.\nparams: { step: { about: S }, file: { about: F }, host: { about: H, default: none } }\n\
        manifests: [{ path: '{{ file }}', objects: [Pod/p], apply: never }]\nfiles: [a.txt]\n\
        checks: [{ manifest: '{{ file }}', has: { spec: { hostname: '{{ host }}' } } }]";

    fn source(shared: &str, step: &str) -> LabSource {
        let lab = format!(
            "format: 1\nid: t\nnamespace: t\nvariables: {{ app: {{ cel: \"'web'\" }} }}\nwith: {shared}\nsteps:\n- {{ id: s, {step} }}"
        );
        let texts = [
            ("steps/s/solve.sh", "true"),
            ("text/en/lab.md", "# T"),
            ("text/en/s.md", "# S\np.yaml a.txt"),
            ("checks/pod.yaml", POD),
        ];
        let solution = ("steps/s/solution/p.yaml", "{ apiVersion: v1, kind: Pod, metadata: { name: p } }");
        LabSource::of([("lab.yaml", &*lab), solution].into_iter().chain(texts))
    }

    #[test]
    fn a_use_has_the_labs_parameters_unless_it_gives_its_own() {
        let checks = "objects: { Pod/p: { ready: true } }, \
            checks: [{ use: pod }, { use: pod, with: { host: own } }, { use: ready, with: { workload: Pod/p } }]";
        let whole = source("{ file: p.yaml, host: '{{ app }}', replicas: 7 }", checks);
        for lab in [Lab::lint(&whole), Lab::load(&whole.learners_copy().unwrap(), "", "en")] {
            let scopes = lab.unwrap().steps.remove(0).scopes;
            let given = |key: &str| {
                scopes.iter().filter_map(|scope| Some(scope.values.get(key)?.to_string())).collect::<Vec<_>>()
            };
            assert_eq!(given("host"), ["\"web\"", "\"own\""]);
            assert_eq!(given("step"), ["\"s\""; 2]);
            assert_eq!(given("replicas"), ["null", "7"], "`objects` is no `use`");
        }
        let problems = Lab::lint(&source("{ file: p.yaml, hots: a }", "checks: [{ use: pod }]")).unwrap_err().problems;
        assert_eq!((problems[0].line, &*problems[0].fix), (5, "did you mean `host`?"));
    }

    #[test]
    fn a_use_brings_its_manifest_unless_the_step_lists_it() {
        let applies = |source: &LabSource| {
            let step = Lab::load(source, "", "en").unwrap().steps.remove(0);
            assert_eq!(step.files, ["a.txt"]);
            step.manifests.iter().map(|manifest| manifest.apply).collect::<Vec<_>>()
        };
        let of = |step: &str| source("{ file: p.yaml }", step);
        assert_eq!(applies(&of("checks: [{ use: pod }, { use: pod }]")), [Apply::Never]);
        assert_eq!(applies(&of("manifests: { p.yaml: Pod/p }, checks: [{ use: pod }]")), [Apply::Auto]);
        let hidden = of("objects: { Pod/p: present }, checks: [{ use: pod, hidden: true }]");
        assert_eq!(applies(&hidden.learners_copy().unwrap()), [Apply::Never]);
        let problems = Lab::lint(&source("{ file: q.yaml }", "checks: [{ use: pod }]")).unwrap_err().problems;
        assert_eq!((problems[0].line, &*problems[0].message), (7, "steps/s/solution/q.yaml is missing"));
    }
}
