//! `--format`, `--output` and `--exit-zero`.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::desk::{Desk, submission};

#[test]
fn formats_and_outputs_pair_in_order() {
    for flags in [
        "--format csv --output a --format junit --output -",
        "--format csv --format junit --output a --output -",
        "--format csv --output a --format junit",
        "--format junit --output /dev/stdout --format csv --output a",
    ] {
        let desk = Desk::with(&[submission("ada", "p")]);
        let ran = desk.run(&format!("report in.json {flags}"));
        assert!(ran.stdout.starts_with("<?xml") && desk.read("a").starts_with("name,"), "{flags}: {}", ran.stderr);
    }
}

#[test]
fn without_a_format_the_files_ending_decides() {
    let desk = Desk::with(&[submission("ada", "p")]);
    desk.run("report in.json --output a.HTML --output a.csv --output a.xml --output a.json --output a.log");
    for (file, start) in [("a.HTML", "<!doctype"), ("a.csv", "name,"), ("a.xml", "<?xml"), ("a.json", "{")] {
        assert!(desk.read(file).starts_with(start), "{file}");
    }
    assert_eq!(desk.read("a.log"), desk.run("report in.json").stdout);
}

#[test]
fn what_cannot_be_delivered_is_refused_before_grading_starts() {
    let desk = Desk::new();
    for folder in ["ada", "bo", "no-programs"] {
        fs::create_dir(desk.path(folder)).unwrap();
    }
    fs::write(desk.path("kept"), "earlier").unwrap();
    for (flags, words) in [
        ("--format csv --format json", "--output"),
        ("--format csv --format json --output kept", "cannot tell"),
        ("--output kept --format csv --format json", "cannot tell"),
        ("--format csv --output kept --output b", "cannot tell"),
        ("--format csv --output - --format json", "standard output"),
        ("--format csv --output kept --format json --output ada/../kept", "kept"),
        ("--format csv --output kept --format json --output absent/b", "cannot write absent/b"),
        ("--output kept/b", "cannot write kept/b"),
        ("--output ada", "a folder"),
        ("--output new/", "a folder"),
        ("--output /proc/labrun.csv", "cannot write"),
        ("--format gradescope", "one submission"),
        ("--format classroom50", "one submission"),
    ] {
        // Grading would end with exit 3 for want of programs.
        desk.run_with(&format!("grade op-scale ada bo {flags}"), &[("LABRUN_PROGRAMS", "no-programs")])
            .refused(&[words]);
        assert_eq!(desk.read("kept"), "earlier");
    }
}

#[test]
fn a_conversion_does_not_overwrite_its_source() {
    let desk = Desk::with(&[submission("ada", "pf")]);
    let before = desk.read("in.json");
    desk.run("report in.json --format csv --output ./in.json").refused(&["in.json"]);
    desk.run("report in.json --output in.json").refused(&["in.json", "--reveal"]);
    assert_eq!(desk.read("in.json"), before);
}

#[test]
fn a_link_is_replaced_and_a_report_has_the_usual_permissions() {
    let desk = Desk::with(&[submission("ada", "p")]);
    fs::write(desk.path("other"), "kept").unwrap();
    symlink("other", desk.path("result.json")).unwrap();
    desk.run("report in.json --format classroom50 --output result.json");
    assert_eq!((desk.read("other").as_str(), &desk.json("result.json")["score"]), ("kept", &5.into()));
    let mode = |file| fs::metadata(desk.path(file)).unwrap().permissions().mode();
    assert_eq!(mode("result.json"), mode("other"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_under_one_output_spares_the_others() {
    let desk = Desk::with(&[submission("ada", "p")]);
    let ran = desk.run("report in.json --exit-zero --format html --output /dev/full --format csv --output a");
    assert!(ran.code == Some(3) && ran.stderr.contains("/dev/full"), "{}", ran.stderr);
    assert!(desk.read("a").contains("ada,passed,5"));
}
