//! From what people send to the folder that is graded.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use include_dir::Dir;
use tar::EntryType;
use zip::write::SimpleFileOptions;

use super::download::Downloads;
use super::opener::{Opener, Receipt};
use super::other_labs::OtherLabs;
use super::unpacked::Usage;
use super::{received, submissions};
use crate::config::Config;
use crate::error::Fault;
use crate::evidence::MAX_FILE;
use crate::host::Host;
use crate::lab::{DEFAULT_LANGUAGE, Lab};
use crate::library::Library;
use crate::store;

const RECORD: &str = r#"{"labrun":"hand-in"}"#;
static NOTHING: Dir = Dir::new("", &[]);

/// Two labs, a temporary folder, and a folder of what was sent.
struct Course {
    root: tempfile::TempDir,
    host: Host,
    lab: Lab,
    other_labs: OtherLabs,
}

struct Outcome {
    name: String,
    /// The workspace's files as `name=content`, or why there is none.
    files: Result<String, String>,
    receipt: Receipt,
}

impl Course {
    fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        for (id, files) in [("ours", "a.txt, sub/b.txt"), ("theirs", "x.txt, y.txt")] {
            let check = "evidence: {maps: {object: {apiVersion: v1, kind: ConfigMap}}}, checks: [{title: Any, that: size(maps) > 0}]";
            let step = format!("{{id: one, files: [{files}], {check}}}");
            let yaml = format!("{{format: 1, id: {id}, namespace: {id}, steps: [{step}]}}");
            let files = [("lab.yaml", yaml.as_str()), ("text/en/lab.md", "# Lab\n"), ("text/en/one.md", "# One\n")];
            store::write_files(&root.path().join("labs").join(id), files).unwrap();
        }
        let temp_dir = root.path().join("tmp");
        fs::create_dir(&temp_dir).unwrap();
        let search_path = vec!["labs".into()];
        let library = Library { labs: &NOTHING, checks: &NOTHING, search_path, current_dir: root.path().into() };
        let lab = Lab::load(&library.find("ours").unwrap(), "", DEFAULT_LANGUAGE).unwrap();
        let other_labs = OtherLabs::new(&Arc::new(library), &lab);
        Self { root, host: Host::new(Config { temp_dir, ..Config::default() }), lab, other_labs }
    }

    /// Writes the files, and opens what lies at the top of their folder.
    fn open(&self, files: &[(&str, &[u8])]) -> Vec<Outcome> {
        let sent = self.root.path().join("sent");
        store::remove_dir(&sent).unwrap();
        files.iter().for_each(|(name, content)| store::write(&sent.join(name), content).unwrap());
        let given: Vec<PathBuf> = files.iter().filter_map(|(name, _)| name.split('/').next().map(Into::into)).collect();
        let Self { host, lab, other_labs, .. } = self;
        let class = received::gather(&sent, &given, &Downloads { lab, roster: None }).unwrap().class;
        let outcome = |received: &received::Received| {
            let mut opener = Opener { host, lab, other_labs, usage: Usage::default(), receipt: Receipt::default() };
            let opened =
                opener.open(received).inspect_err(|error| assert_eq!(error.fault, Fault::Submission, "{error}"));
            let files = opened.map_err(|error| error.message).and_then(|opened| {
                other_labs.objection(&opened.entry.path, lab).map_or(Ok(()), Err)?;
                Ok(listing(submissions::open(&opened.entry.path, lab).unwrap()?.root()))
            });
            Outcome { name: received.name.clone(), files, receipt: opener.receipt }
        };
        let outcomes = class.iter().map(outcome).collect();
        assert_eq!(host.config.temp_dir.read_dir().unwrap().count(), 0);
        outcomes
    }

    fn one(&self, name: &str, content: &[u8]) -> Result<String, String> {
        self.open(&[(name, content)]).remove(0).files
    }

    #[track_caller]
    fn refuses(&self, content: &[u8], cause: &str) {
        let why = self.one("s.zip", content).unwrap_err();
        assert!(why.contains("s.zip cannot be opened: ") && why.contains(cause), "{why}");
    }
}

fn listing(root: &Path) -> String {
    let files = submissions::contents(root).into_iter().filter(|entry| !entry.file_type().is_dir());
    let line = |entry: walkdir::DirEntry| {
        assert!(entry.file_type().is_file());
        let bytes = fs::read(entry.path()).unwrap();
        let content = if bytes.len() > 8 { format!("{}B", bytes.len()) } else { bytes.escape_ascii().to_string() };
        format!("{}={content}", entry.path().strip_prefix(root).unwrap().display())
    };
    let mut lines: Vec<String> = files.map(line).collect();
    lines.sort();
    lines.join(" ")
}

/// Each entry is a minute newer than the one before it.
fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (minute, (name, content)) in (0..60).cycle().zip(files) {
        let time = zip::DateTime::from_date_and_time(2026, 1, 1, 0, minute, 0).unwrap();
        zip.start_file(*name, SimpleFileOptions::default().last_modified_time(time)).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// A link's content is its target. Names are written as they are, which the tar crate's own methods refuse.
fn tarball(entries: &[(EntryType, &str, &str)]) -> Vec<u8> {
    let mut tar = tar::Builder::new(Vec::new());
    for (kind, name, content) in entries {
        let mut header = tar::Header::new_gnu();
        header.set_entry_type(*kind);
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        let data = if kind.is_file() { content } else { "" };
        if !kind.is_file() {
            header.set_link_name_literal(content).unwrap();
        }
        header.set_size(data.len() as u64);
        header.set_cksum();
        tar.append(&header, data.as_bytes()).unwrap();
    }
    tar.into_inner().unwrap()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn every_kind_of_archive_gives_the_same_workspace() {
    let course = Course::new();
    let tar = tarball(&[(EntryType::Regular, "./w/a.txt", "1"), (EntryType::Regular, "w/sub/b.txt", "2")]);
    let mut bzip2 = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    bzip2.write_all(&tar).unwrap();
    let plain = zip(&[("../w/a.txt", b"1"), ("w//sub/b.txt", b"2"), ("__MACOSX/w/._a.txt", b"")]);
    let windows = zip(&[(r"w\", b""), (r"w\a.txt", b"1"), (r"w\sub\b.txt", b"2")]);
    let nested = zip(&[("w.zip", &plain), ("shots.zip", &zip(&[("1.png", b"")]))]);
    let zstd = zstd::encode_all(&tar[..], 1).unwrap();
    for archive in [gzip(&tar), bzip2.finish().unwrap(), zstd, tar, plain, windows, nested] {
        assert_eq!(course.one("s.zip", &archive).unwrap(), "a.txt=1 sub/b.txt=2");
    }
    assert_eq!(course.one("s.txt", RECORD.as_bytes()).unwrap(), "hand-in.labrun=20B");
}

#[test]
fn clutter_is_not_counted_and_a_large_file_is_cut() {
    let course = Course::new();
    let names: Vec<String> = (0..2001).map(|number| format!("s/.venv/{number}")).collect();
    let video = vec![0; 3 << 20];
    let mut files: Vec<(&str, &[u8])> = names.iter().map(|name| (name.as_str(), &b""[..])).collect();
    files.push(("s/a.txt", b"1"));
    assert_eq!(course.open(&files)[0].files.as_deref(), Ok("a.txt=1"));
    files.push(("s/video.mp4", &video));
    assert_eq!(course.one("s.zip", &zip(&files)).unwrap(), format!("a.txt=1 video.mp4={}B", MAX_FILE + 1));
}

#[test]
fn what_cannot_be_opened_is_the_submissions_fault_and_says_why() {
    let course = Course::new();
    let good = zip(&[("a.txt", b"some words")]);
    let tar = tarball(&[(EntryType::Regular, "a.txt", "1"), (EntryType::Regular, "sub/b.txt", "2")]);
    let with_index_byte = |offset: usize, flip: u8| {
        let mut zip = good.clone();
        zip[memchr::memmem::find(&good, b"PK\x01\x02").unwrap() + offset] ^= flip;
        zip
    };
    let packed = gzip(&tar);
    for cut in [&good[..good.len() / 2], &tar[..1024], &tar[..512], &packed[..packed.len() - 4]] {
        course.refuses(cut, "cut short");
    }
    course.refuses(&with_index_byte(16, 1), "damaged");
    course.refuses(&with_index_byte(8, 1), "encrypted");
    course.refuses(&with_index_byte(10, 1), "another method");
    course.refuses(b"", "is empty");
    course.refuses(b"Rar!\x1a\x07", "RAR");
    course.refuses(b"%PDF", "not a zip");
    course.refuses(&zip(&[("a", b""), ("a/b", b"")]), "a file and a folder of one name");
    course.refuses(&zip(&[("a/b", b""), ("a", b"")]), "a file and a folder of one name");
    course.refuses(&(0..3).fold(good, |inner, _| zip(&[("s.zip", &inner)])), "limit of 3 archives");
}

#[test]
fn bombs_are_refused_by_the_bytes_that_come() {
    let course = Course::new();
    let names: Vec<String> = (0..2001).map(|number| number.to_string()).collect();
    let files: Vec<(&str, &[u8])> = names.iter().map(|name| (name.as_str(), &b""[..])).collect();
    course.refuses(&zip(&files), "limit of 2000 files");

    let header = |kind: EntryType, size: u64| {
        let mut header = tar::Header::new_gnu();
        header.set_path("zeros").unwrap();
        header.set_entry_type(kind);
        header.set_size(size);
        header.set_cksum();
        gzip(header.as_bytes())
    };
    let mebibyte = gzip(&vec![0; 1 << 20]);
    course.refuses(&[header(EntryType::Regular, 1 << 40), mebibyte.repeat(2)].concat(), "limit of 512 MiB");
    course
        .refuses(&[header(EntryType::GNULongName, 1 << 30), mebibyte.repeat(2)].concat(), "headers are past the limit");
    course.refuses(&[header(EntryType::Regular, 1 << 20), mebibyte].concat().repeat(300), "limit of 256 MiB");
}

#[test]
fn no_archive_writes_outside_its_folder() {
    let course = Course::new();
    let outside = course.root.path().join("outside");
    store::write(&outside.join("a.txt"), "kept").unwrap();
    let absolute = outside.to_str().unwrap();
    let parts = ["link", "link", "outside", "outside", "a.txt", "C:"];
    let kinds = [EntryType::Regular, EntryType::Symlink, EntryType::Link, EntryType::Directory, EntryType::Fifo];
    let mut random = fastrand::Rng::with_seed(1);
    let mut opened = 0;
    for _ in 0..300 {
        let mut name = || {
            let start = random.choice([".", ".", "..", "../..", r"..\..", "link/../..", absolute]).unwrap();
            let rest: Vec<&str> = (0..random.usize(1..4)).filter_map(|_| random.choice(parts)).collect();
            format!("{start}/{}", rest.join(random.choice(["/", "\\"]).unwrap()))
        };
        let mut names: BTreeMap<String, String> = (0..5).map(|_| (name(), name())).collect();
        names.retain(|name, target| name.len().max(target.len()) < 100);
        let entries =
            names.iter().map(|(name, target)| (random.choice(kinds).unwrap(), name.as_str(), target.as_str()));
        let tar = tarball(&entries.collect::<Vec<_>>());
        let mut zip = zip(&names.keys().map(|name| (name.as_str(), &b"x"[..])).collect::<Vec<_>>());
        opened += [&tar, &zip].iter().filter(|archive| course.one("s.zip", archive).is_ok()).count();
        let at = random.usize(..zip.len());
        zip[at] = random.u8(..);
        opened += usize::from(course.one("s.zip", &zip).is_ok());
        assert_eq!(listing(&outside), "a.txt=kept");
        assert_eq!(course.root.path().read_dir().unwrap().count(), 4);
    }
    assert!(opened > 300, "{opened}");
    let long = course.open(&[("s.zip", &zip(&[(&"n".repeat(300), b""), ("a.txt", b"1")]))]).remove(0);
    assert_eq!(long.files.unwrap(), "a.txt=1");
    assert!(long.receipt.notes[0].contains("left out"));
}

#[test]
fn a_hand_in_is_preferred_and_gets_the_outer_files() {
    let course = Course::new();
    let hand_in = zip(&[("hand-in.labrun", RECORD.as_bytes()), ("a.txt", b"old"), ("sub/b.txt", b"2")]);
    let foreign = zip(&[("hand-in.labrun", RECORD.as_bytes())]);
    let files = [("w/a.txt", &b"new"[..]), ("w/ours-hand-in.zip", &hand_in), ("w/theirs-hand-in.zip", &foreign)];
    let wanted = "a.txt=new hand-in.labrun=20B sub/b.txt=2";
    assert_eq!(course.open(&files)[0].files.as_deref(), Ok(wanted));
    assert_eq!(course.one("s.zip", &zip(&files)).unwrap(), wanted);
    assert!(course.open(&[files[0], files[2]])[0].files.as_ref().unwrap().starts_with("a.txt=new theirs"));
    course.refuses(&zip(&[files[0], ("w/ours-hand-in.zip", &hand_in[..50])]), "ours-hand-in.zip cannot be opened");

    let beside = zip(&[("full/a.txt", b"1"), ("full/sub/b.txt", b"2"), ("sent/hand-in.labrun", RECORD.as_bytes())]);
    assert_eq!(course.one("s.zip", &beside).unwrap(), "hand-in.labrun=20B");
}

#[test]
fn canvas_gives_each_learners_latest_work() {
    let course = Course::new();
    let [old, new] = [b"old", b"new"].map(|content| zip(&[("w/a.txt", content)]));
    let shots = zip(&[("1.png", b"")]);
    let files: [(&str, &[u8]); 15] = [
        ("a_101_999_w.zip", &old),
        ("a_101_1000_w-1.zip", &new),
        ("a_LATE_101_1001_shots.zip", &shots),
        ("a_LATE_101_1002_README", b""),
        ("b_102_1003_w.zip", &old),
        ("b_LATE_102_1004_w-1.zip", &new[..40]),
        ("c_103_1005_b.txt", b"lacked"),
        ("c_103_1006_a.txt", b"older"),
        ("c_103_1007_w.zip", &old),
        ("d_104_1008_w.zip", &old),
        ("d_LATE_104_1009_a-1.txt", b"newer"),
        ("e_105_text.html", b""),
        ("f_106_1010_w.rar", b"Rar!"),
        ("f_106_1011_a.txt", b"1"),
        ("f_106_1012_b.txt", b"2"),
    ];
    let in_folder = files.map(|(name, _)| format!("submissions/{name}"));
    let in_folder: Vec<(&str, &[u8])> = in_folder.iter().zip(files).map(|(name, file)| (&**name, file.1)).collect();
    for given in [&[("d.zip", &zip(&files)[..])][..], &[("d.zip", &zip(&in_folder))], &in_folder, &files] {
        let class = course.open(given);
        let said = |one: &Outcome| {
            let files = one.files.clone().unwrap_or_else(|why| why[..24].to_owned());
            format!("{} {files}{}", one.name, if one.receipt.late { " late" } else { "" })
        };
        let wanted = [
            "a_101 README= a.txt=new",
            "b_102 w-1.zip (upload 1004) ca late",
            "c_103 a.txt=old sub/b.txt=lacked",
            "d_104 a.txt=newer late",
            "e_105 only text or a link was ",
            "f_106 a.txt=1 sub/b.txt=2",
        ];
        assert_eq!(class.iter().map(said).collect::<Vec<_>>(), wanted);
        assert_eq!(class[0].receipt.notes, ["Of 4 uploads, graded w-1.zip (upload 1000)."]);
    }
}

#[test]
fn moodle_goes_by_the_times_of_entries() {
    let [old, new] = [b"old", b"new"].map(|content| zip(&[("a.txt", content)]));
    let download = zip(&[
        ("A B_1_assignsubmission_file/work-final.zip", &old),
        ("A B_1_assignsubmission_file/w.zip", &new),
        ("A B_1_assignsubmission_onlinetext/onlinetext.html", b""),
        ("C_2_assignsubmission_file_a (1).txt", b"old"),
        ("C_2_assignsubmission_file_a.txt", b"new"),
        ("D_3_assignsubmission_file_/w/a.txt", b"new"),
    ]);
    let class = Course::new().open(&[("d.zip", &download)]);
    assert_eq!(class.iter().map(|one| one.name.as_str()).collect::<Vec<_>>(), ["A B_1", "C_2", "D_3"]);
    class.iter().for_each(|one| assert_eq!(one.files.as_deref(), Ok("a.txt=new")));
}

#[test]
fn numbers_in_ordinary_names_make_no_download() {
    let course = Course::new();
    let work = zip(&[("a.txt", b"1"), ("shot_101_2025_x.png", b"")]);
    let class = course.open(&[("lab_1_2025_a.zip", &work), ("lab_1_2025_b.zip", &work)]);
    assert_eq!(class.iter().map(|one| one.name.as_str()).collect::<Vec<_>>(), ["lab_1_2025_a", "lab_1_2025_b"]);
}

#[test]
fn work_for_another_lab_is_named() {
    let course = Course::new();
    let marker = br#"{"format": 1, "lab": "theirs", "version": 1, "seed": "s"}"#;
    let theirs = zip(&[("w/x.txt", b""), ("w/y.txt", b"")]);
    for (name, content) in
        [("s.zip", &theirs), ("s_101_1000_w.zip", &theirs), ("s.zip", &zip(&[("w/.labrun.json", marker)]))]
    {
        assert!(course.one(name, content).unwrap_err().starts_with("This is work for the lab theirs, not ours"));
    }
    assert_eq!(course.one("s.zip", &zip(&[("x.txt", b"")])).unwrap(), "x.txt=");
}
