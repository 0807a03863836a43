//! Seeded values for property tests. They are drawn from few parts, so that two often match.

use fastrand::Rng;
use serde_json::{Value, json};

const TEXTS: &str = "1|1.0|1000m|0|-0|500m|500M|1Ki|1024|1ki|0.3|300m|1e999|nan|true|True|false||web|Web|web.|pod/web|\
    web # why|1 # one|a b|a  B|.spec.a|.spec.A|５００ｍ|ΟΔΟΣ|οδος";

pub fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

pub fn scalar(rng: &mut Rng) -> Value {
    match rng.u8(..8) {
        0 => pick(rng, &[None, Some(true), Some(false)]).into(),
        1 => pick(rng, &[0, 1, 2, 1024]).into(),
        2 => pick(rng, &[-0.0, 0.5, 1.0, 0.3, 0.1 + 0.2]).into(),
        _ => pick(rng, &TEXTS.split('|').collect::<Vec<_>>()).into(),
    }
}

pub fn value(rng: &mut Rng, depth: usize) -> Value {
    match rng.u8(..4) {
        0 | 1 if depth > 0 => (0..rng.usize(..8)).map(|_| value(rng, depth - 1)).collect(),
        2 if depth > 0 => {
            (0..rng.usize(..4)).map(|_| (pick(rng, &["name", "type", "a", "args"]), value(rng, depth - 1))).collect()
        }
        _ => scalar(rng),
    }
}

/// `original` with its lists shuffled, and now and then a part left out, spelt another way or replaced.
pub fn variant(rng: &mut Rng, original: &Value) -> Value {
    match original {
        Value::Array(items) => {
            let skipped = usize::from(rng.u8(..8) == 0);
            let mut items: Vec<Value> = items.iter().skip(skipped).map(|item| variant(rng, item)).collect();
            rng.shuffle(&mut items);
            items.into()
        }
        Value::Object(map) => {
            let skipped = usize::from(rng.u8(..8) == 0);
            map.iter().skip(skipped).map(|(key, value)| (key, variant(rng, value))).collect()
        }
        _ if rng.u8(..12) == 0 => scalar(rng),
        _ if rng.u8(..6) > 0 => original.clone(),
        Value::String(text) => {
            let spellings = [text.to_uppercase(), format!("{text} # so"), format!("pod/{text}"), format!("{text}.")];
            json!(spellings[rng.usize(..spellings.len())])
        }
        other => other.to_string().into(),
    }
}

/// Up to `most` of `pieces`, one after another.
pub fn text(rng: &mut Rng, pieces: &[&str], most: usize) -> String {
    (0..rng.usize(..=most)).map(|_| pick(rng, pieces)).collect()
}
