use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::json;

use super::*;
use crate::check::{Status, check_step};
use crate::error::Fault;
use crate::lab::{Lab, LabSource};
use crate::record::Facts;

fn lab(name: &str) -> Lab {
    let yaml = format!(
        "format: 1\nid: t\nnamespace: t\nsteps:\n- id: s\n  files: [a.txt]\n  evidence:\n    \
         a: {{ file: {{ path: a.txt, as: key-value }} }}\n    pod: {{ object: {{ apiVersion: v1, kind: Pod, name: {name} }} }}\n  \
         checks: [{{ title: Same, actual: a.token, equals: pod.token }}]"
    );
    Lab::load(&LabSource::of([("lab.yaml", &*yaml), ("text/en/lab.md", "# T"), ("text/en/s.md", "# S")]), "", "en")
        .unwrap()
}

fn head(texts: &[(&str, &str)]) -> Head {
    let texts = texts.iter().map(|(path, text)| (path.to_string(), text.to_string())).collect();
    let workspace = Files { folder: "work".into(), texts, ..Files::default() };
    Head { workspace, steps: vec![StepSummary { id: "s".into(), ..StepSummary::default() }], ..Head::default() }
}

/// A record in which the file has one token and the Pod another.
fn encoded(lab: &Lab, typed: &str, stored: &str) -> Vec<u8> {
    let (step, redactor) = (&lab.steps[0], Redactor::default());
    let facts = Facts::from([(step.scopes[0].evidence["pod"].clone(), json!({ "token": stored }).into())]);
    let head = head(&[("a.txt", &redactor.text(&format!("token={typed}\n")))]);
    Record::encode(&head, &[StepRecord::new(lab, step, facts, None, &redactor)]).unwrap()
}

fn status(lab: &Lab, bytes: Vec<u8>) -> Result<Status, String> {
    let record = Record::decode(bytes).map_err(|error| error.message)?;
    let facts =
        record.step("s").unwrap().unwrap().take_facts(&lab.steps[0], &record.head.workspace).map_err(describe)?;
    Ok(check_step(&lab.steps[0], &facts, false).status)
}

#[test]
fn tokens_are_gone_and_still_compare_as_they_did() {
    let (lab, token) = (lab("p"), "eyJhbGciOiJSUzI1NiJ9.eyJzdWIiOiJhIn0.TheSignatureOfTheToken");
    assert!(!String::from_utf8(encoded(&lab, token, token)).unwrap().contains("TheSignature"));
    assert_eq!(status(&lab, encoded(&lab, token, token)), Ok(Status::Passed));
    assert_eq!(status(&lab, encoded(&lab, &token.replace("The", "Not"), token)), Ok(Status::Failed));
}

#[test]
fn a_key_is_replaced_alike_however_it_is_written() {
    let line = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQ";
    let key = format!(
        "-----BEGIN {0} KEY-----\n{line}\n{line}x\n-----END {0} KEY-----\nafterwardsallstaysasitwas\n",
        "RSA PRIVATE"
    );
    let redactor = Redactor { tokens: vec!["0123456789abcdef".into()] };
    let plain = redactor.text(&key);
    assert!(!plain.contains(line) && plain.len() == key.len() && plain.ends_with("afterwardsallstaysasitwas\n"));
    let forms: [fn(&str) -> String; 9] = [
        |text| {
            textwrap::fill(
                &STANDARD.encode(text),
                textwrap::Options::new(76).word_separator(textwrap::WordSeparator::AsciiSpace),
            ) + "\nnext: line\n"
        },
        |text| json!(text).to_string(),
        |text| textwrap::indent(text, "# "),
        |text| json!(textwrap::indent(text, "# ")).to_string(),
        |text| textwrap::indent(text, "> > "),
        |text| format!("{}\n{}\n", "ab".repeat(32), STANDARD.encode(text)),
        |text| textwrap::indent(text, "    "),
        |text| format!("tls.key: {}\n", STANDARD.encode(text)),
        |text| STANDARD.encode(format!("client-key-data: {}", STANDARD.encode(text))),
    ];
    for form in forms {
        assert_eq!(redactor.text(&form(&key)), form(&plain));
    }
    assert!(!redactor.text("token: 0123456789abcdef").contains("0123456789abcdef"));
    let harmless =
        format!("{} {line} sha256:{}", STANDARD.encode("a password that a task may well ask for"), "ab".repeat(32));
    let mention = format!("grep -c -- '-----BEGIN PRIVATE KEY-----' tls.key\necho {line}\n");
    assert_eq!([redactor.text(&harmless), redactor.text(&mention)], [harmless, mention]);
}

#[test]
fn evidence_that_the_learners_lab_did_not_ask_for_is_named() {
    assert_eq!(status(&lab("other"), encoded(&lab("p"), "a", "a")), Err("the Pod other".to_owned()));
}

#[test]
fn a_record_reads_as_git_and_editors_save_it() {
    let lab = lab("p");
    let text = String::from_utf8(encoded(&lab, "a", "a")).unwrap();
    assert!(text.as_bytes().starts_with(RECORD_START));
    for saved in
        [text.replace('\n', "\r\n"), format!("\u{feff}{text}"), format!("{text}\n\n"), text.trim_end().to_owned()]
    {
        assert_eq!(status(&lab, saved.into_bytes()), Ok(Status::Passed));
    }
    let newer = text.replacen("\"format\":1", "\"format\":2", 1);
    assert!(status(&lab, newer.into_bytes()).unwrap_err().contains("Upgrade labrun"));
}

#[test]
fn any_damage_is_noticed_and_is_the_submissions_fault() {
    let sound = encoded(&lab("p"), "a", "a");
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let (mut bytes, at) = (sound.clone(), rng.usize(..sound.len() - 1));
        if rng.bool() {
            bytes.truncate(at);
        } else {
            bytes[at] ^= 1 << rng.u8(..8);
        }
        assert_eq!(Record::decode(bytes).err().map(|error| error.fault), Some(Fault::Submission), "at {at}");
    }
}

#[test]
fn no_path_in_a_record_leads_out_of_its_folder() {
    let is_refused = |head: Head| Record::decode(Record::encode(&head, &[StepRecord::default()]).unwrap()).is_err();
    for path in ["../a", "/a", "a/../../b", "a//b", "./a", "a/", "", "a\0", &"a".repeat(256), "file/below"] {
        assert!(is_refused(head(&[("file", ""), (path, "")])), "{path:?}");
    }
    for folder in ["..", "a/b", "", "/"] {
        assert!(
            is_refused(Head { workspace: Files { folder: folder.into(), ..Files::default() }, ..head(&[]) }),
            "{folder:?}"
        );
    }
    assert!(!is_refused(head(&[("a/b c/..d", ""), (".labrun.json", "")])));
}

#[test]
fn a_head_of_very_many_values_is_refused_unparsed() {
    let decode = |head: &Head| Record::decode(Record::encode(head, &[StepRecord::default()]).unwrap());
    let mut head = head(&[("table.csv", &"\"a\\\",".repeat(250_000))]);
    assert!(decode(&head).is_ok());
    head.workspace.unread = (0..250_000).map(|number| (number.to_string(), String::new())).collect();
    assert!(decode(&head).err().unwrap().message.contains("more than 200000 values"));
}
