use std::collections::{BTreeSet, HashSet};

use super::*;

const LAB: &str = "format: 1\nid: t\nnamespace: t
variables: { flag: { choice: [true] }, shown: { name: a }, answer: { cel: shown + 'SECRET' }, user: { name: u }, scripted: { name: s } }
steps:
- id: s # SECRET
  files: [a.sh]
  evidence:
    pod: { object: { apiVersion: v1, kind: Pod, name: '{{ shown }}' } }
    other: { object: { apiVersion: v1, kind: Pod, name: other } }
    runs: { run: { script: a.sh, objects: steps/s/cases.yaml, cases: [{ input: SECRET }] } }
  let: { wanted: \"'SECRET'\", size_now: size(pod) }
  checks:
  - { title: SECRET title, hidden: true, points: 2, that: other.name == wanted + answer }
  - { title: The answer is there, points: 5, that: size_now > 0 }
  - { use: outer, hidden: true, points: 4, with: { who: '{{ user }}', value: SECRET } }
  - { hidden: true, checks: [{ objects: { Pod/g: { spec: { hostname: SECRET } } } }, { checks: [{ use: outer, with: { who: g, value: SECRET } }] }] }
  - { title: It runs, hidden: true, that: size(runs) > 0 }
  - { title: By script, hidden: true, script: probe.sh }";
const OUTER: &str = "format: 1\nabout: SECRET\nparams: { who: { about: a }, value: { about: b } }
evidence: { held: { object: { apiVersion: v1, kind: ConfigMap, name: '{{ who }}' } } }
checks: [{ title: SECRET, that: held.data == value }, { use: access, with: { user: '{{ who }}', can: [get pods] } }]";

fn source() -> LabSource {
    let secret = [
        "tests.yaml",
        "README.md",
        "steps/s/solve.sh",
        "steps/s/replay.sh",
        "steps/s/solution/a.sh",
        "probe.sh",
        "helper.sh",
    ];
    let given = [
        ("lab.yaml", LAB),
        ("checks/outer.yaml", OUTER),
        ("steps/s/cases.yaml", "kind: SECRET"),
        ("text/en/lab.md", "# T"),
        ("text/en/s.md", "# S\nThe answer is for {{ shown }}. `labrun reset 1` takes you back."),
        ("text/ja/messages.yaml", "SECRET title: SECRET\nThe answer is there: ある"),
        ("setup.sh", "bash $LAB_DIR/first.sh $LAB_SCRIPTED"),
        ("first.sh", "kubectl apply -f $LAB_DIR/objects"),
        ("objects/a.yaml", "kind: Pod"),
        ("starter/a.sh", "#!/bin/sh"),
    ];
    LabSource::of(given.into_iter().chain(secret.map(|path| (path, "# SECRET"))))
}

#[test]
fn the_learners_copy_gives_nothing_away_and_keeps_what_they_need() {
    let copy = source().learners_copy().unwrap();
    for (path, text) in &copy.files {
        assert!(!text.contains("SECRET"), "{path}:\n{text}");
    }
    for path in ["setup.sh", "first.sh", "objects/a.yaml", "starter/a.sh"] {
        assert!(copy.files.contains_key(path), "{path}");
    }
    let lab = Lab::load(&copy, "1", "ja").unwrap();
    let titles: Vec<&str> = lab.steps[0].checks.iter().map(|check| check.title.as_str()).collect();
    assert_eq!((titles, lab.steps[0].withheld, lab.steps[0].points), (vec!["a.sh is saved", "ある"], 5, 5));
    assert!(lab.variables.contains_key("scripted") && lab.steps[0].text.contains("`labrun reset` takes"));
    assert_eq!(copy.digest(), source().learners_copy().unwrap().digest());
    assert!(copy.learners_copy().unwrap_err().message.contains("learners' copy"));
}

#[test]
fn the_copy_records_all_that_the_whole_lab_looks_at_and_shows_the_same() {
    let built_in = [
        "op-scale",
        "rbac-basics",
        "hpa-math",
        "vpa",
        "cluster-autoscaler",
        "argo-replicas",
        "dpa-migration",
        "workloads",
        "troubleshooting",
        "developer-exam",
    ];
    for whole in built_in.map(LabSource::built_in).into_iter().chain([source()]) {
        let load = |source: &LabSource| Lab::load_as_seen(source, "7", "8", "en").unwrap().without_hidden_checks();
        for (whole, copy) in load(&whole).steps.iter().zip(&load(&whole.learners_copy().unwrap()).steps) {
            let recorded = |step: &Step| -> HashSet<Source> {
                step.sources().into_iter().filter(|source| !matches!(source, Source::Run(_))).cloned().collect()
            };
            let shown = |step: &Step| {
                (step.points, step.withheld, step.checks.iter().map(|check| check.title.clone()).collect::<Vec<_>>())
            };
            assert_eq!((recorded(whole), shown(whole)), (recorded(copy), shown(copy)), "{}", whole.id);
        }
    }
}

#[test]
fn a_folder_or_a_pattern_keeps_only_what_it_can_mean() {
    let files =
        ["a.yml", "ANSWERS.md", "a.sh", "scripts/shown.sh", "scripts/hidden.sh", "scripts/other.sh", "data/b.yml"];
    for (set_up, kept) in [
        ("true", "scripts/shown.sh"),
        (r#"kubectl apply -f "$LAB_DIR"/*.yml"#, "a.yml scripts/shown.sh"),
        (
            r#"kubectl apply -f "${LAB_DIR}/data/$LAB_SHOWN.yml"; cat $LAB_DIR/scripts/"#,
            "scripts/shown.sh scripts/other.sh data/b.yml",
        ),
        (r#"kubectl apply -f "${LAB_DIR:?not set}/data""#, "data/b.yml"),
        ("echo ${LAB_DIRECTION} $LAB_DIRECTORY data", "scripts/shown.sh"),
        (r#"cd "$LAB_DIR" && kubectl apply -f data"#, "a.yml data/b.yml"),
    ] {
        let mut source = source();
        let lab = LAB.replace("probe.sh }", "scripts/hidden.sh }\n  - { title: Shown, script: scripts/shown.sh }");
        source.files.extend(
            [("lab.yaml", &*lab), ("setup.sh", set_up)]
                .into_iter()
                .chain(files.map(|path| (path, "")))
                .map(|(path, text)| (path.into(), text.into())),
        );
        let copy = source.learners_copy().unwrap();
        let found: BTreeSet<&str> = files.into_iter().filter(|path| copy.files.contains_key(*path)).collect();
        assert_eq!(found, kept.split(' ').chain(["scripts/shown.sh"]).collect(), "{set_up}");
    }
}

#[test]
fn a_set_up_that_needs_a_solution_cannot_be_packed() {
    let mut source = source();
    source.files.insert("setup.sh".into(), "bash $LAB_DIR/steps/s/solve.sh".into());
    assert!(source.learners_copy().unwrap_err().message.contains("setup.sh needs steps/s/solve.sh"));
}

#[test]
fn points_and_hiding_are_refused_where_they_could_not_work() {
    for (file, old, new, cause) in [
        ("lab.yaml", "  files: [a.sh]", "  points: 10\n  files: [a.sh]", "add up to 11"),
        (
            "lab.yaml",
            "title: It runs, hidden: true",
            "title: It runs, hidden: '{{ flag }}'",
            "cannot come from a template",
        ),
        ("lab.yaml", "size(runs) > 0", "size(runs) > size(pod)", "cannot compare a run with the cluster"),
        ("checks/outer.yaml", "title: SECRET,", "title: a, points: 1,", "a reusable check cannot give points"),
        ("lab.yaml", "steps:", "verbatim: [starter/chart]\nsteps:", "no file or folder `starter/chart`"),
    ] {
        let mut source = source();
        source.files.insert(file.into(), source.files[file].replace(old, new));
        let problems = Lab::load(&source, "", "en").unwrap_err().problems;
        assert!(problems[0].message.contains(cause), "{problems:?}");
    }
}

#[test]
fn files_that_are_no_templates_keep_their_bytes() {
    let mut source = source();
    source.files.insert("lab.yaml".into(), LAB.replace("steps:", "verbatim: [starter/chart/]\nsteps:"));
    let exact: [(&str, &[u8]); 3] =
        [("chart/a.yaml", b"a: {{ .Values.a }}\r\n"), ("key.bin", b"\xff\x01\r"), ("logo.png", b"\x89PNG\r\n\0{{")];
    for (path, bytes) in exact.into_iter().chain([("b.yaml", &b"\xef\xbb\xbfa: {{ namespace }} # caf\xe9\r\n"[..])]) {
        let _ = source.add(&format!("starter/{path}"), bytes);
    }
    for source in [source.learners_copy().unwrap(), source] {
        let lab = Lab::load(&source, "", "en").unwrap();
        let written: BTreeMap<&str, &[u8]> = lab.contents_in("starter").collect();
        assert_eq!(exact.map(|(path, _)| (path, written[path])), exact);
        assert_eq!(written["b.yaml"], "a: t # caf\u{fffd}\n".as_bytes());
    }
}
