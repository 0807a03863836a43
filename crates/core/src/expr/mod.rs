//! CEL expressions over JSON values.

mod answer;
mod budget;
mod calls;
mod compare;
#[cfg(test)]
mod comparison_tests;
#[cfg(test)]
mod evaluation_tests;
mod evaluator;
mod fields;
mod functions;
mod index;
mod operations;
mod over_time;
pub mod pairing;
#[cfg(test)]
mod parsing_tests;
mod program;
mod scope;
mod standard;
mod value;

use std::collections::BTreeSet;

use cel::IdedExpr;
use cel::common::ast::{EntryExpr, Expr as Node, LiteralValue, operators};
use cel::parser::PrattParser;

pub use answer::{as_quantity, means, same_words, without_kind};
pub use compare::{Mismatch, alike, includes, mismatch, quantity};
pub use fields::{LAST_APPLIED, field_path, last_applied};
#[cfg(test)]
pub use functions::FUNCTIONS;
pub use scope::{Failure, Scope};

use crate::text::{Path, Segment};

/// A row such as `1 + 1 + 1` is as deep as it is long, so this keeps even a refused expression within the stack.
const MAX_LENGTH: usize = 8000;
const MAX_DEPTH: u16 = 100;

#[derive(Clone, Debug)]
pub struct Expr {
    ast: IdedExpr,
    /// The file and line where the lab wrote it.
    pub origin: String,
}

impl Expr {
    pub fn parse(source: &str, origin: &str) -> Result<Self, String> {
        if source.chars().nth(MAX_LENGTH).is_some() {
            return Err(format!("it is longer than the limit of {MAX_LENGTH} characters"));
        }
        let parsed = PrattParser::new().enable_optional_syntax(true).max_recursion_depth(MAX_DEPTH).parse(source);
        let ast = parsed.map_err(|failed| match failed.errors.first() {
            Some(error) => format!("{} (at character {})", error.msg, error.pos.1),
            None => "it does not parse".to_owned(),
        })?;
        if is_too_deep(&ast) {
            return Err(format!("it is nested deeper than the limit of {MAX_DEPTH} levels"));
        }
        Ok(Self { ast, origin: origin.to_owned() })
    }

    /// The names that the expression needs from its scope.
    pub fn names(&self) -> BTreeSet<String> {
        self.paths().into_iter().map(|(name, _)| name).collect()
    }

    /// Each name that the expression reads, with the fields that it goes on to select, in reading order.
    pub fn paths(&self) -> Vec<(String, Path)> {
        let mut paths = Vec::new();
        collect_paths(&self.ast, as_optional_path, &mut Vec::new(), &mut paths);
        paths
    }

    /// The calls that no data could make work, each with the reason and a fix.
    pub fn bad_calls(&self) -> Vec<(String, String)> {
        let objection = |node: &IdedExpr| match &node.expr {
            Node::Call(call) => calls::objection(call),
            _ => None,
        };
        self.nodes().filter_map(objection).collect()
    }

    /// Every field that the expression selects by name, from whatever value.
    pub fn fields(&self) -> impl Iterator<Item = &str> {
        self.nodes().filter_map(selected)
    }

    /// The fields that the expression selects straight from `name`.
    pub fn fields_of<'a>(&'a self, name: &str) -> Vec<&'a str> {
        let is_on_name = |node: &&IdedExpr| matches!(children(node).first().map(|it| &it.expr), Some(Node::Ident(own)) if own == name);
        self.nodes().filter(is_on_name).filter_map(selected).collect()
    }

    /// The texts that the expression compares `field` of a loop's item with, and the name of the list that it loops over.
    pub fn compared_with(&self, field: &str) -> Vec<(&str, &str)> {
        let mut found = Vec::new();
        for node in self.nodes() {
            let Node::Comprehension(each) = &node.expr else { continue };
            let Node::Ident(list) = &each.iter_range.expr else { continue };
            let is_field = |side: &IdedExpr| as_path(side) == Some((each.iter_var.clone(), vec![field.into()]));
            for inner in nodes(&each.loop_step) {
                if let Node::Call(call) = &inner.expr
                    && [operators::EQUALS, operators::NOT_EQUALS, operators::IN].contains(&call.func_name.as_str())
                    && call.args.iter().any(is_field)
                {
                    let sides = call.args.iter().flat_map(|side| match &side.expr {
                        Node::List(texts) => texts.elements.iter().collect(),
                        _ => vec![side],
                    });
                    found.extend(sides.filter_map(literal_text).map(|text| (list.as_str(), text)));
                }
            }
        }
        found
    }

    fn nodes(&self) -> impl Iterator<Item = &IdedExpr> {
        nodes(&self.ast)
    }

    /// The name and fields, if the expression is nothing but a selection such as `hpa.spec.metrics[0]`.
    pub fn as_path(&self) -> Option<(String, Path)> {
        as_path(&self.ast)
    }

    /// Each name that the expression loops over, with what it selects from the items.
    pub fn item_fields(&self) -> Vec<(String, Path)> {
        let mut fields = Vec::new();
        for ast in self.nodes() {
            if let Node::Comprehension(each) = &ast.expr
                && let Node::Ident(list) = &each.iter_range.expr
            {
                let mut paths = Vec::new();
                collect_paths(&each.loop_step, as_path, &mut Vec::new(), &mut paths);
                let own = paths.into_iter().filter(|(name, _)| *name == each.iter_var);
                fields.extend(own.map(|(_, path)| (list.clone(), path)));
            }
        }
        fields
    }

    /// The list, if the expression is `list.all(...)`, which is true of an empty list.
    pub fn all_of(&self) -> Option<Self> {
        let Node::Comprehension(each) = &self.ast.expr else { return None };
        let starts_true = matches!(&each.accu_init.expr, Node::Literal(LiteralValue::Boolean(start)) if **start);
        starts_true.then(|| Self { ast: each.iter_range.clone(), origin: self.origin.clone() })
    }
}

fn is_too_deep(root: &IdedExpr) -> bool {
    let mut level = vec![root];
    for _ in 0..MAX_DEPTH {
        level = level.into_iter().flat_map(children).collect();
        if level.is_empty() {
            return false;
        }
    }
    true
}

/// `root` and all that is below it.
fn nodes(root: &IdedExpr) -> impl Iterator<Item = &IdedExpr> {
    let mut pending = vec![root];
    std::iter::from_fn(move || pending.pop().inspect(|node| pending.extend(children(node))))
}

fn literal_text(ast: &IdedExpr) -> Option<&str> {
    match &ast.expr {
        Node::Literal(LiteralValue::String(text)) => Some(text.inner()),
        _ => None,
    }
}

/// The `b` of `a.b`, `a.?b` or `a['b']`.
fn selected(ast: &IdedExpr) -> Option<&str> {
    match &ast.expr {
        Node::Select(select) => Some(&select.field),
        Node::Call(call)
            if [operators::INDEX, operators::OPT_INDEX, operators::OPT_SELECT].contains(&call.func_name.as_str()) =>
        {
            literal_text(call.args.get(1)?)
        }
        _ => None,
    }
}

fn as_path(ast: &IdedExpr) -> Option<(String, Path)> {
    let (operand, segment) = match &ast.expr {
        Node::Ident(name) => return Some((name.clone(), Vec::new())),
        Node::Select(select) if !select.test => (&*select.operand, Segment::Key(select.field.clone())),
        Node::Call(call) if call.func_name == operators::INDEX => match &call.args.get(1)?.expr {
            Node::Literal(LiteralValue::String(key)) => (&call.args[0], Segment::Key(key.inner().to_owned())),
            Node::Literal(LiteralValue::Int(index)) => (&call.args[0], Segment::Index(usize::try_from(**index).ok()?)),
            _ => return None,
        },
        _ => return None,
    };
    let (name, mut path) = as_path(operand)?;
    path.push(segment);
    Some((name, path))
}

/// Like `as_path`, but it also follows `a.?b`.
fn as_optional_path(ast: &IdedExpr) -> Option<(String, Path)> {
    as_path(ast).or_else(|| {
        let field = selected(ast)?;
        let (name, mut path) = as_optional_path(children(ast).first()?)?;
        path.push(field.into());
        Some((name, path))
    })
}

/// CEL's own names: types, and the prefixes of functions such as `math.ceil`.
pub const BUILT_IN_NAMES: [&str; 15] = [
    "int",
    "uint",
    "double",
    "bool",
    "string",
    "bytes",
    "list",
    "map",
    "type",
    "null_type",
    "math",
    "lists",
    "strings",
    "optional",
    "base64",
];

fn collect_paths<'a>(
    ast: &'a IdedExpr,
    read: fn(&IdedExpr) -> Option<(String, Path)>,
    bound: &mut Vec<&'a str>,
    paths: &mut Vec<(String, Path)>,
) {
    if let Some((name, path)) = read(ast) {
        if !bound.contains(&name.as_str()) && !BUILT_IN_NAMES.contains(&name.as_str()) && !name.starts_with('@') {
            paths.push((name, path));
        }
        return;
    }
    let outer = bound.len();
    let inner = match &ast.expr {
        Node::Comprehension(each) => {
            collect_paths(&each.iter_range, read, bound, paths);
            collect_paths(&each.accu_init, read, bound, paths);
            bound.extend([each.iter_var.as_str(), &each.accu_var].into_iter().chain(each.iter_var2.as_deref()));
            vec![&each.loop_cond, &each.loop_step, &each.result]
        }
        _ => children(ast),
    };
    for child in inner {
        collect_paths(child, read, bound, paths);
    }
    bound.truncate(outer);
}

fn children(ast: &IdedExpr) -> Vec<&IdedExpr> {
    match &ast.expr {
        Node::Call(call) => call.target.as_deref().into_iter().chain(&call.args).collect(),
        Node::Select(select) => vec![&select.operand],
        Node::List(list) => list.elements.iter().collect(),
        Node::Map(map) => map
            .entries
            .iter()
            .flat_map(|entry| match &entry.expr {
                EntryExpr::MapEntry(entry) => vec![&entry.key, &entry.value],
                EntryExpr::StructField(field) => vec![&field.value],
            })
            .collect(),
        Node::Comprehension(each) => {
            vec![&each.iter_range, &each.accu_init, &each.loop_cond, &each.loop_step, &each.result]
        }
        Node::Struct(message) => message
            .entries
            .iter()
            .filter_map(|entry| if let EntryExpr::StructField(field) = &entry.expr { Some(&field.value) } else { None })
            .collect(),
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(source: &str) -> Expr {
        Expr::parse(source, "test").unwrap()
    }

    #[test]
    fn loop_variables_are_not_names() {
        let names = parse("writes.exists(e, e.code == wanted) && math.ceil(x.y) > 1 && has(z.a)").names();
        assert_eq!(Vec::from_iter(names), ["wanted", "writes", "x", "z"]);
    }

    #[test]
    fn a_selection_is_a_path() {
        assert_eq!(parse("a.b['c.d'][0]").as_path(), Some(("a".into(), vec!["b".into(), "c.d".into(), 0.into()])));
        assert_eq!(parse("a.b + 1").as_path(), None);
    }

    #[test]
    fn only_all_has_a_list_to_be_empty() {
        assert!(parse("a.all(x, x > 1)").all_of().is_some());
        assert!(parse("a.exists(x, x > 1)").all_of().is_none());
    }
}
