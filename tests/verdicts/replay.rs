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
