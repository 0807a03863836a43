//! The filters through which a metered template pays for its work.

use std::sync::atomic::{AtomicUsize, Ordering};

use tera::{Error, Kwargs, State, Tera, TeraResult, Value};

use crate::lab::limits::{self, Budget, MAX_VALUE, TOO_MUCH_WORK, VALUE_WEIGHT};
use crate::text::MAX_DEPTH;

pub const PREFIX: &str = "__metered_";
/// The work of one operation on the smallest value.
const OPERATION: usize = 200;
/// A subscript may copy or scan its value, but that is this many times quicker than weighing it.
const SUBSCRIPT_SPEED: usize = 16;

type Growth = fn(&Value, &Kwargs) -> Option<usize>;

/// Tera's filters whose result can be the product of their inputs, each with how many bytes it would add.
pub const GROWING: [(&str, Growth); 3] = [
    ("replace", |text, arguments| {
        let places = text.as_str()?.matches(text_argument(arguments, "from")?).count();
        Some(places.saturating_mul(text_argument(arguments, "to")?.len()))
    }),
    ("join", |list, arguments| Some(list.len()?.saturating_mul(text_argument(arguments, "sep")?.len()))),
    ("indent", |text, arguments| {
        let width = arguments.get::<usize>("width").ok()?.unwrap_or(4);
        Some(text.as_str()?.lines().count().saturating_mul(width))
    }),
];

fn text_argument<'a>(arguments: &'a Kwargs, name: &'a str) -> Option<&'a str> {
    arguments.get(name).ok()?
}

pub fn metering_tera(budget: &Budget) -> Tera {
    let mut tera = Tera::new();

    let own = budget.clone();
    let longest = AtomicUsize::new(0);
    tera.register_filter(format!("{PREFIX}value"), move |value: Value, arguments: Kwargs, _: &State| {
        let mut room = MAX_VALUE;
        weigh(&value, MAX_DEPTH, &mut room).ok_or_else(|| too_large(&own))?;
        let subscripts = arguments.get::<usize>("subscripts")?.unwrap_or_default();
        spend(&own, MAX_VALUE - room + subscripts * longest.load(Ordering::Relaxed) / SUBSCRIPT_SPEED)?;
        longest.fetch_max(value.len().unwrap_or_default(), Ordering::Relaxed);
        TeraResult::Ok(value)
    });

    let own = budget.clone();
    tera.register_filter(format!("{PREFIX}body"), move |bytes: usize, _: Kwargs, _: &State| {
        spend(&own, bytes).map(|()| false)
    });

    let own = budget.clone();
    tera.register_filter(format!("{PREFIX}items"), move |items: Value, arguments: Kwargs, _: &State| {
        let each = OPERATION + arguments.must_get::<usize>("each")?;
        spend(&own, items.len().unwrap_or_default().saturating_mul(each)).map(|()| items)
    });

    for (name, growth) in GROWING {
        let own = budget.clone();
        tera.register_filter(format!("{PREFIX}{name}"), move |value: Value, arguments: Kwargs, state: &State| {
            let added = growth(&value, &arguments).unwrap_or_default();
            if added > MAX_VALUE {
                return Err(too_large(&own));
            }
            spend(&own, added)?;
            state.call_filter(name, &value, arguments)
        });
    }
    tera
}

fn spend(budget: &Budget, work: usize) -> TeraResult<()> {
    if budget.spend(work.saturating_add(OPERATION)) { Ok(()) } else { Err(Error::message(TOO_MUCH_WORK)) }
}

fn too_large(budget: &Budget) -> Error {
    budget.spend_all();
    Error::message(limits::value_too_large())
}

/// Takes the value's weight from `room`. It gives up as soon as that is gone, since parts may be shared many times.
fn weigh(value: &Value, levels: usize, room: &mut usize) -> Option<()> {
    *room = room.checked_sub(VALUE_WEIGHT + value.as_str().map_or(0, str::len))?;
    for item in value.as_array().unwrap_or_default() {
        weigh(item, levels.checked_sub(1)?, room)?;
    }
    for (key, item) in value.as_map().into_iter().flatten() {
        *room = room.checked_sub(key.as_str().map_or(0, str::len))?;
        weigh(item, levels.checked_sub(1)?, room)?;
    }
    Some(())
}
