//! Whatever is written, parsing gives an expression that can be worked on, or a reason.

use fastrand::Rng;

use super::{Expr, MAX_DEPTH, MAX_LENGTH, Scope, field_path};
use crate::arbitrary::{self, pick};
use crate::text::{Path, Segment};

/// What opens a level, what stands in the middle, and what closes a level.
const NESTINGS: [[&str; 3]; 13] = [
    ["", "1", "+1"],
    ["", "a", ".a"],
    ["", "a", ".?a"],
    ["", "a", "[0]"],
    ["", "a", ".f()"],
    ["", "[1]", ".map(x,x)"],
    ["[", "1", "]"],
    ["{1:", "1", "}"],
    ["A{a:", "1", "}"],
    ["-(1+", "1", ")"],
    ["int(", "1", ")"],
    ["false?1:", "1", ""],
    ["[1].all(x,", "x>0", ")"],
];

#[test]
fn the_limits_keep_every_expression_within_a_small_stack() {
    let work = || {
        for [open, middle, close] in NESTINGS {
            let parse = |levels| Expr::parse(&[&open.repeat(levels), middle, &close.repeat(levels)].concat(), "");
            let refusal = |levels| parse(levels).unwrap_err();
            assert!(refusal(100_000).contains(&MAX_LENGTH.to_string()), "{open}{middle}{close}");
            let why = refusal((MAX_LENGTH - middle.len()) / (open.len() + close.len()));
            assert!(why.contains(&MAX_DEPTH.to_string()), "{open}{middle}{close}: {why}");

            let deepest = (30..=usize::from(MAX_DEPTH)).rev().find_map(|levels| parse(levels).ok()).unwrap();
            assert_eq!(deepest.names().len(), usize::from(middle == "a"));
            assert_eq!(Scope::new(false).eval(&deepest.clone()).is_ok(), middle != "a" && open != "A{a:");
        }
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(work).unwrap().join().unwrap();
}

#[test]
fn any_text_is_refused_with_a_reason_or_reads_only_names_that_it_holds() {
    let pieces = "a|b|1|1u|1.5|'|\"|'x'|r'|\\|(|)|[|]|{|}|.|.?|?|:|,|+|-|!|&&|==| in |.map(|.all(a,|has(|é|\n|//|`|0x";
    let pieces: Vec<&str> = pieces.split('|').collect();
    let (mut rng, mut parsed) = (Rng::with_seed(4), 0);
    for _ in 0..20_000 {
        let source = arbitrary::text(&mut rng, &pieces, 7);
        match Expr::parse(&source, "") {
            Ok(expr) => {
                assert!(expr.names().iter().all(|name| source.contains(name.trim_start_matches('.'))), "{source}");
                assert_eq!(Scope::new(false).eval(&expr), Scope::new(false).eval(&expr), "{source}");
                parsed += 1;
            }
            Err(why) => assert!(!why.is_empty(), "{source}"),
        }
    }
    assert!(parsed > 300, "{parsed}");
}

#[test]
fn a_field_is_read_back_however_it_is_written() {
    let mut rng = Rng::with_seed(5);
    for _ in 0..500 {
        let (mut written, mut path): (String, Path) =
            (pick(&mut rng, &["spec", ".spec", " spec"]).into(), vec!["spec".into()]);
        for _ in 0..rng.usize(..6) {
            let (word, odd) = (pick(&mut rng, &["a", "replicas", "x_1"]), pick(&mut rng, &["a.b/c", "", "é [0]"]));
            let index = rng.usize(..300);
            let (text, segment): (String, Segment) = match rng.u8(..3) {
                0 => (format!(".{word}"), word.into()),
                1 => (format!("['{odd}']"), odd.into()),
                _ => (format!("[{index}]"), index.into()),
            };
            written += &text;
            path.push(segment);
        }
        assert_eq!(field_path(&written), Ok(path), "{written}");
        assert!(
            field_path(&(written.clone() + pick(&mut rng, &[".", "[", "[-1]", "[a]", "()", " + 1"]))).is_err(),
            "{written}"
        );
    }
}
