//! The values that expressions work on. Their parts are shared, so a copy costs the same whatever it holds.

use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, OnceLock};

use cel::common::types::{
    CelBool, CelBytes, CelDouble, CelInt, CelList, CelMap, CelMapKey, CelNull, CelOptional, CelString, CelUInt,
};
use cel::common::value::Val as CelVal;
use serde_json::Value;

/// This many bytes of text count as much as one number.
const BYTES_PER_UNIT: usize = 8;

#[derive(Clone, Debug)]
pub(super) enum Val {
    Null,
    Bool(bool),
    Int(i64),
    Double(f64),
    Text(Arc<str>),
    List(Arc<List>),
    Map(Arc<Map>),
    Optional(Option<Arc<Val>>),
    /// What only the `cel` crate works on: a uint, bytes, a time, a type, or a map with a key that is not text.
    Other(Arc<Other>),
}

#[derive(Debug)]
pub(super) struct List {
    pub items: Vec<Val>,
    extent: Extent,
    /// The positions of the items by their fingerprints, once `in` has asked.
    pub members: OnceLock<HashMap<u64, Vec<usize>>>,
    /// The positions of a history's stored writes, each with the least `n` from there on, once `at` has asked.
    pub stored: OnceLock<Vec<(usize, i64)>>,
}

#[derive(Debug)]
pub(super) struct Map {
    pub entries: BTreeMap<Arc<str>, Val>,
    extent: Extent,
}

#[derive(Debug)]
pub(super) struct Other {
    value: Box<dyn CelVal>,
    extent: Extent,
}

/// What a value would come to if it were written out.
#[derive(Clone, Copy, Debug)]
pub(super) struct Extent {
    pub size: usize,
    pub depth: usize,
    pub is_json: bool,
}

impl Extent {
    fn around(parts: impl Iterator<Item = Self>) -> Self {
        parts.fold(Self { size: 1, depth: 1, is_json: true }, |whole, part| Self {
            size: whole.size.saturating_add(part.size),
            depth: whole.depth.max(part.depth + 1),
            is_json: whole.is_json && part.is_json,
        })
    }
}

pub(super) fn text_size(bytes: usize) -> usize {
    1 + bytes / BYTES_PER_UNIT
}

impl Val {
    pub fn text(text: &str) -> Self {
        Self::Text(text.into())
    }

    pub fn list(items: Vec<Self>) -> Self {
        let extent = Extent::around(items.iter().map(Self::extent));
        Self::List(Arc::new(List { items, extent, members: OnceLock::new(), stored: OnceLock::new() }))
    }

    pub fn map(entries: BTreeMap<Arc<str>, Self>) -> Self {
        let mut extent = Extent::around(entries.values().map(Self::extent));
        extent.size = extent.size.saturating_add(entries.keys().map(|key| key.len() / BYTES_PER_UNIT).sum());
        Self::Map(Arc::new(Map { entries, extent }))
    }

    pub fn optional(value: Option<Self>) -> Self {
        Self::Optional(value.map(Arc::new))
    }

    pub fn extent(&self) -> Extent {
        let scalar = |size, is_json| Extent { size, depth: 0, is_json };
        match self {
            Self::Null | Self::Bool(_) | Self::Int(_) => scalar(1, true),
            Self::Double(number) => scalar(1, number.is_finite()),
            Self::Text(text) => scalar(text_size(text.len()), true),
            Self::List(list) => list.extent,
            Self::Map(map) => map.extent,
            Self::Optional(inner) => Extent { is_json: false, ..Extent::around(inner.iter().map(|it| it.extent())) },
            Self::Other(other) => other.extent,
        }
    }

    pub fn size(&self) -> usize {
        self.extent().size
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        if let Self::Map(map) = self { map.entries.get(key) } else { None }
    }

    pub fn type_name(&self) -> String {
        match self {
            Self::List(_) => "list".to_owned(),
            Self::Map(_) => "map".to_owned(),
            Self::Optional(_) => CelOptional::none().get_type().name().to_owned(),
            Self::Text(_) => "string".to_owned(),
            Self::Other(other) => other.value.get_type().name().to_owned(),
            scalar => scalar.to_cel().get_type().name().to_owned(),
        }
    }

    /// CEL's `==`.
    pub fn equals(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null, Self::Null) | (Self::Optional(None), Self::Optional(None)) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::Text(a), Self::Text(b)) => a == b,
            (Self::List(a), Self::List(b)) => {
                a.items.len() == b.items.len() && a.items.iter().zip(&b.items).all(|(a, b)| a.equals(b))
            }
            (Self::Map(a), Self::Map(b)) => {
                a.entries.len() == b.entries.len()
                    && a.entries.iter().zip(&b.entries).all(|(a, b)| a.0 == b.0 && a.1.equals(b.1))
            }
            (Self::Optional(Some(a)), Self::Optional(Some(b))) => a.equals(b),
            (Self::Int(_) | Self::Double(_) | Self::Other(_), Self::Int(_) | Self::Double(_) | Self::Other(_)) => {
                self.to_cel().equals(other.to_cel().as_ref())
            }
            _ => false,
        }
    }

    /// Values that are equal have the same fingerprint.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.feed(&mut hasher);
        hasher.finish()
    }

    fn feed(&self, hasher: &mut DefaultHasher) {
        // Adding zero makes one number of 0.0 and -0.0.
        let bits = |number: f64| (number + 0.0).to_bits();
        match self {
            Self::Null | Self::Optional(None) => 0_u8.hash(hasher),
            Self::Bool(flag) => (1_u8, flag).hash(hasher),
            Self::Int(number) => bits(*number as f64).hash(hasher),
            Self::Double(number) => bits(*number).hash(hasher),
            Self::Text(text) => text.hash(hasher),
            Self::List(list) => {
                list.items.len().hash(hasher);
                list.items.iter().for_each(|item| item.feed(hasher));
            }
            Self::Map(map) => map.entries.iter().for_each(|(key, value)| {
                key.hash(hasher);
                value.feed(hasher);
            }),
            Self::Optional(Some(inner)) => inner.feed(hasher),
            Self::Other(other) => {
                if let Some(number) = other.value.downcast_ref::<CelUInt>() {
                    bits(*number.inner() as f64).hash(hasher);
                }
            }
        }
    }

    /// Whole numbers become `int`, and never `uint`, which does not add to a literal.
    pub fn from_json(value: &Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(flag) => Self::Bool(*flag),
            Value::Number(number) => {
                number.as_i64().map_or_else(|| Self::Double(number.as_f64().unwrap_or_default()), Self::Int)
            }
            Value::String(text) => Self::text(text),
            Value::Array(items) => Self::list(items.iter().map(Self::from_json).collect()),
            Value::Object(map) => {
                Self::map(map.iter().map(|(key, value)| (key.as_str().into(), Self::from_json(value))).collect())
            }
        }
    }

    pub fn to_json(&self) -> Result<Value, String> {
        Ok(match self {
            Self::Null | Self::Optional(_) => Value::Null,
            Self::Bool(flag) => (*flag).into(),
            Self::Int(number) => (*number).into(),
            Self::Double(number) => (*number).into(),
            Self::Text(text) => (**text).into(),
            Self::List(list) => list.items.iter().map(Self::to_json).collect::<Result<_, _>>()?,
            Self::Map(map) => {
                let mut object = serde_json::Map::with_capacity(map.entries.len());
                for (key, value) in &map.entries {
                    object.insert((**key).to_owned(), value.to_json()?);
                }
                object.into()
            }
            Self::Other(other) => {
                let value = cel::Value::try_from(other.value.as_ref()).map_err(|error| error.to_string())?;
                value.json().map_err(|error| error.to_string())?
            }
        })
    }

    pub fn from_cel(value: &(dyn CelVal + 'static)) -> Self {
        let other = |extent| {
            Self::Other(Arc::new(Other { value: value.clone_as_boxed(), extent: Extent { is_json: false, ..extent } }))
        };
        if let Some(flag) = value.downcast_ref::<CelBool>() {
            Self::Bool(*flag.inner())
        } else if let Some(number) = value.downcast_ref::<CelInt>() {
            Self::Int(*number.inner())
        } else if let Some(number) = value.downcast_ref::<CelDouble>() {
            Self::Double(*number.inner())
        } else if let Some(text) = value.downcast_ref::<CelString>() {
            Self::text(text.inner())
        } else if value.downcast_ref::<CelNull>().is_some() {
            Self::Null
        } else if let Some(list) = value.downcast_ref::<CelList>() {
            Self::list(list.iter().map(|item| Self::from_cel(item.as_ref())).collect())
        } else if let Some(optional) = value.downcast_ref::<CelOptional>() {
            Self::optional(optional.option().map(Self::from_cel))
        } else if let Some(map) = value.downcast_ref::<CelMap>() {
            let entries: Vec<_> =
                map.iter().map(|(key, value)| (Self::from_cel(key.inner()), Self::from_cel(value.as_ref()))).collect();
            let named = entries.iter().map(|(key, value)| match key {
                Self::Text(key) => Some((Arc::clone(key), value.clone())),
                _ => None,
            });
            let extents = entries.iter().flat_map(|(key, value)| [key.extent(), value.extent()]);
            named.collect::<Option<_>>().map_or_else(|| other(Extent::around(extents)), Self::map)
        } else {
            let bytes = value.downcast_ref::<CelBytes>().map_or(0, |bytes| bytes.inner().len());
            other(Extent { size: text_size(bytes), depth: 0, is_json: false })
        }
    }

    pub fn to_cel(&self) -> Box<dyn CelVal> {
        let text = |text: &str| CelString::from(text.to_owned());
        match self {
            Self::Null => Box::new(CelNull),
            Self::Bool(flag) => Box::new(CelBool::from(*flag)),
            Self::Int(number) => Box::new(CelInt::from(*number)),
            Self::Double(number) => Box::new(CelDouble::from(*number)),
            Self::Text(own) => Box::new(text(own)),
            Self::List(list) => Box::new(CelList::from(list.items.iter().map(Self::to_cel).collect::<Vec<_>>())),
            Self::Map(map) => {
                let entries = map.entries.iter().map(|(key, value)| (CelMapKey::String(text(key)), value.to_cel()));
                Box::new(CelMap::from(entries.collect::<HashMap<_, _>>()))
            }
            Self::Optional(None) => Box::new(CelOptional::none()),
            Self::Optional(Some(inner)) => Box::new(CelOptional::of(inner.to_cel())),
            Self::Other(other) => other.value.clone(),
        }
    }

    /// What a loop goes over: a list's items, or a map's keys.
    pub fn to_range(&self) -> Option<Arc<List>> {
        let keys = match self {
            Self::List(list) => return Some(Arc::clone(list)),
            Self::Map(map) => map.entries.keys().cloned().map(Self::Text).collect(),
            Self::Other(other) => {
                let mut keys: Vec<_> = other.value.downcast_ref::<CelMap>()?.keys().collect();
                keys.sort();
                keys.into_iter().map(|key| Self::from_cel(key.inner())).collect()
            }
            _ => return None,
        };
        Self::list(keys).to_range()
    }
}
