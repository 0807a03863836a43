//! A learner's files outlast every command, and the attempt follows them.

use std::fs;

use crate::common::{Ran, User, copy_dir};
use crate::{attempt_dir, notes, passing, read};

const OWN: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: { name: first }\ndata: { by: me }\n";

#[test]
fn no_command_destroys_a_file_and_a_workspace_can_move() {
    let user = User::new();
    user.write("work/first.yaml", OWN);
    user.write("work/diary.md", "mine");
    let work = user.start(&notes());
    assert_eq!(read(work.join("first.yaml")), OWN, "the starter file does not replace it");
    user.run(&["start", "op-scale", "--dir", "work"]).expect(2).says("holds an attempt at notes");
    user.sh("kubectl apply -f first.yaml -o jsonpath='uid={.metadata.uid}' >first.txt");
    user.run(&["solve", "1"]).expect(0).says("already passes");

    let outside = user.write("outside.txt", "precious");
    std::os::unix::fs::symlink(&outside, work.join("second.txt")).unwrap();
    user.write("work/second.yaml", b"half \xff done");
    user.run(&["solve", "second"]).expect(0).says(".labrun-kept/1-solve-2: second.txt second.yaml");
    assert_eq!(read(&outside), "precious");
    assert_eq!(fs::read(work.join(".labrun-kept/1-solve-2/second.yaml")).unwrap(), b"half \xff done");

    // A copy is another attempt, but a workspace that is in one place only is this one.
    copy_dir(&work, &user.path("copy"));
    user.run(&["check", "--dir", "copy"]).expect(2).says("no cluster on this machine");
    let moved = user.path("moved");
    fs::rename(&work, &moved).unwrap();
    user.run(&["check"]).expect(2).says("is gone");
    Ran::from(user.command(&["check"]).current_dir(&moved).output().unwrap()).expect(0).says("has moved");
    user.run(&["clean"]).expect(0).says("nothing to remove");

    user.run(&["reset", "2"]).expect(0).says("2-reset-2: second.txt second.yaml");
    assert_eq!(user.sh("kubectl get configmap first second --ignore-not-found -o jsonpath='{..by}'"), "me");
    assert_eq!(passing(&user), [1]);

    user.run(&["reset"]).expect(0).says("3-reset-1: first.txt first.yaml");
    assert_eq!(read(moved.join("first.yaml")), "# Write the ConfigMap here.\n");
    assert_eq!(read(moved.join("diary.md")), "mine");
    copy_dir(&moved.join(".labrun-kept/3-reset-1"), &moved);
    assert_eq!(read(moved.join("first.yaml")), OWN);
    user.run(&["check", "1"]).expect(1).says("written but not applied");

    fs::remove_dir_all(&moved).unwrap();
    user.run(&["start", "--no-shell"]).expect(0).says("The workspace was gone");
    fs::remove_dir_all(&moved).unwrap();
    let private = attempt_dir(&user);
    user.run(&["clean", "--dry-run"]).expect(0).says("Would remove the cluster and progress of");
    assert!(private.exists());
    user.run(&["clean"]).expect(0).says("Removed");
    assert!(!private.exists() && user.path("copy/first.txt").exists());
    assert_eq!(user.processes(), []);
}

#[test]
fn clean_leaves_the_programs_unless_asked() {
    let user = User::new();
    let [program, partial] =
        ["tool-1.2", "tool-1.3.partial"].map(|name| user.write(&format!("cache/labrun/programs/{name}/bin/tool"), ""));
    let clean =
        |args| Ran::from(user.command(args).env("XDG_CACHE_HOME", user.path("cache")).output().unwrap()).expect(0);
    clean(&["clean"]);
    assert!(program.exists() && !partial.exists());
    clean(&["clean", "--all"]);
    assert!(!program.exists());
}

#[test]
fn the_flag_chooses_the_language_before_the_locale() {
    let user = User::new();
    let list = |locale, args| Ran::from(user.command(args).env("LC_ALL", locale).output().unwrap()).expect(0);
    list("ja_JP.UTF-8", &["list"]).says("scale サブリソースという約束");
    list("ja_JP.UTF-8", &["list", "--lang", "en"]).says("The scale subresource is a contract");
    list("fr_FR.UTF-8", &["list"]).says("The scale subresource is a contract");
}
