//! `grade` does to the cluster what the learner's kubectl did.

use crate::common::{User, copy_dir, edit, steps_with};
use crate::with_solved_kiosk;

/// A change to one file of the solved workspace, the steps that must then fail, and words that the report must hold.
type Case<'a> = (&'a str, &'a str, &'a str, &'a [u64], &'a str);

fn grade_each(user: &User, cases: &[Case]) {
    let mut args = ["grade", "./lab", "--format", "json"].map(str::to_owned).to_vec();
    for (index, (file, old, new, ..)) in cases.iter().enumerate() {
        let folder = format!("class/{index}");
        let nested = user.path(&folder).join("home/me/kiosk");
        copy_dir(&user.path("work"), &nested);
        edit(&nested.join(file), old, new);
        args.push(folder);
    }
    let report = user.run(&args.iter().map(String::as_str).collect::<Vec<_>>()).json();
    for (index, (.., failed, words)) in cases.iter().enumerate() {
        let graded = &report["submissions"][index];
        assert_eq!(
            (steps_with(graded, "failed"), steps_with(graded, "error")),
            (failed.to_vec(), vec![]),
            "{graded:#}"
        );
        assert!(graded.to_string().contains(words), "no {words:?} in {graded:#}");
        assert!(!graded.to_string().contains("labrun reset"), "{graded:#}");
    }
}

#[test]
fn each_mistake_costs_its_own_step_and_nothing_else_does() {
    let user = with_solved_kiosk();
    user.run(&["stop"]).expect(0);
    grade_each(
        &user,
        &[
            // The setup's Deployment has another selector, so this takes `replace --force`.
            ("till.yaml", "{ app: till }", "{ app: till, tier: front }", &[], ""),
            ("service.yaml", "spec:\n", "spec:\n  undeclared:\n", &[], ""),
            ("till.yaml", "spec:\n  selector", "spec:\n  replicas: 100000\n  selector", &[1], "at most 500"),
            ("service.yaml", "app: till", "app: tilt", &[2], "Its selector matches no Pod.\""),
            ("settings.yaml", "  size: small\n", "", &[3], "data.size is missing"),
            ("job.yaml", "  backoffLimit: 0\n", "", &[3], "The file does not set spec.backoffLimit, so it is 6"),
            ("job.yaml", "backoffLimit: 0", "backoffLimit:\u{a0}0", &[3], "U+00A0"),
            (".labrun.json", "\"seed\": \"", "\"seed\": \"x", &[3], "The seed in .labrun.json was edited"),
        ],
    );
}

#[test]
fn a_field_that_only_a_replace_takes_away_is_gone() {
    let user = with_solved_kiosk();
    user.run(&["stop"]).expect(0);
    // With no note of an earlier apply, `kubectl apply` leaves the node selector where it is.
    edit(&user.path("lab/setup.sh"), "kubectl apply", "kubectl create");
    grade_each(&user, &[("till.yaml", "till:1", "till:2", &[], "")]);
}

#[test]
fn a_pod_keeps_its_node_unless_only_the_learners_cluster_had_it() {
    let user = User::new();
    user.write(
        "lab/lab.yaml",
        "format: 1
id: pod
namespace: default
needs: [nodes]
steps:
  - id: run
    manifests: [{ path: pod.yaml, objects: [Pod/web] }]
    evidence: { pod: { object: { apiVersion: v1, kind: Pod, name: web } } }
    checks:
      - { title: It runs, that: \"pod.status.phase == 'Running'\", wait: 10 }
      - { title: It is where it asks to be, that: 'pod.spec.nodeName.startsWith(pod.metadata.labels.place)' }
",
    );
    let pod = |node: &str, place: &str, status: &str| {
        format!(
            "{{ apiVersion: v1, kind: Pod, metadata: {{ name: web, labels: {{ place: {place} }} }}, status: {{ {status} }}, \
            spec: {{ nodeName: {node}, containers: [{{ name: web, image: web }}] }} }}"
        )
    };
    user.write("lab/text/en/lab.md", "# Pod");
    user.write("lab/text/en/run.md", "# Run\npod.yaml");
    user.write("lab/steps/run/solution/pod.yaml", pod("node-1", "node", ""));
    let scheduled = "conditions: [{ type: PodScheduled, status: 'True' }]";
    for (name, node, place, status) in [
        ("edited", "node1", "node", scheduled),
        ("from-kind", "labrun-abc-control-plane", "node", ""),
        ("on-1", "node-1", "node-1", scheduled),
        ("on-2", "node-2", "node-2", scheduled),
        ("mistyped", "node1", "node", ""),
    ] {
        user.write(&format!("{name}/pod.yaml"), pod(node, place, status));
    }
    let graded = user.run(&["grade", "./lab", "edited", "from-kind", "on-1", "on-2", "mistyped", "--format", "json"]);
    let report = graded.expect(1).json();
    let statuses: Vec<_> = report["submissions"].as_array().unwrap().iter().map(|one| &one["status"]).collect();
    assert_eq!(statuses, ["failed", "passed", "passed", "passed", "failed"], "{report:#}");
}

#[test]
fn a_built_in_role_has_its_rights_from_a_clusters_first_moment() {
    let user = User::new();
    user.write(
        "lab/lab.yaml",
        "format: 1\nid: viewer\nnamespace: default\nworkloads: false\nsteps:\n- id: bind\n  manifests: { bind.yaml: RoleBinding/viewer }\n  \
         evidence: { may: { access: { as: guest, to: [list pods] } } }\n  \
         checks: [{ title: The guest has no access, that: \"!may['list pods']\", message: The guest can list pods. }]\n",
    );
    user.write("lab/text/en/lab.md", "# Viewer\n");
    user.write("lab/text/en/bind.md", "# Bind\n\nWrite `bind.yaml`.\n");
    let binding = |role: &str| {
        format!(
            "apiVersion: rbac.authorization.k8s.io/v1\nkind: RoleBinding\nmetadata: {{ name: viewer }}\n\
             roleRef: {{ kind: ClusterRole, name: '{role}' }}\nsubjects: [{{ kind: User, name: guest }}]\n"
        )
    };
    user.write("lab/steps/bind/solution/bind.yaml", binding("system:basic-user"));
    user.write("work/bind.yaml", binding("admin"));
    user.run(&["grade", "./lab", "work"]).expect(1).says("The guest can list pods.");
}
