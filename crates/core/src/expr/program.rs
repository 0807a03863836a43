//! An expression in the form in which it is evaluated: each name looked up, and each macro a loop.

use std::collections::HashMap;

use cel::IdedExpr;
use cel::common::ast::{CallExpr, ComprehensionExpr, EntryExpr, Expr as Ast, LiteralValue, operators};

use super::as_path;
use super::value::Val;

const NAMESPACES: [&str; 5] = ["math", "lists", "strings", "optional", "base64"];

pub(super) struct Node<'a> {
    pub kind: Kind<'a>,
    /// One bit for each enclosing loop whose variable it reads, by that loop's level.
    pub loops: u128,
    /// Where its value is kept, if it stands in a loop and is the same at every turn.
    pub memo: Option<usize>,
}

pub(super) enum Kind<'a> {
    Constant(Val),
    /// The variable of the loop at this level.
    Variable(usize),
    Select(Box<Node<'a>>, &'a str),
    Has(Box<Node<'a>>, &'a str),
    And(Box<[Node<'a>; 2]>),
    Or(Box<[Node<'a>; 2]>),
    Conditional(Box<[Node<'a>; 3]>),
    /// A method's target is its first argument.
    Call(Callee<'a>, Vec<Node<'a>>),
    /// Each item with whether it is optional.
    List(Vec<(Node<'a>, bool)>),
    Map(Vec<(Node<'a>, Node<'a>, bool)>),
    Loop(Box<Loop<'a>>),
    /// A type's name, or what has no meaning here.
    Unknown(&'a IdedExpr),
}

#[derive(Clone, Copy)]
pub(super) struct Callee<'a> {
    pub name: &'a str,
    pub namespace: Option<&'a str>,
    pub is_method: bool,
    /// How many of its arguments, counted from the last, are written out as literals.
    pub literals: usize,
}

pub(super) struct Loop<'a> {
    /// Which of the program's loops it is.
    pub number: usize,
    /// How many loops are around it.
    pub level: usize,
    pub range: Node<'a>,
    pub test: Node<'a>,
    pub fold: Fold<'a>,
}

pub(super) enum Fold<'a> {
    Exists,
    All,
    ExistsOne,
    Filter(Needed),
    Map(Node<'a>),
}

/// Which of a filter's items are read afterwards.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Needed {
    All,
    First,
    Last,
}

pub(super) struct Program<'a> {
    pub root: Node<'a>,
    pub memos: usize,
    pub loops: usize,
}

impl<'a> Program<'a> {
    pub fn new(ast: &'a IdedExpr, names: &'a HashMap<String, Val>) -> Self {
        let mut compiler = Compiler { names, variables: Vec::new(), memos: 0, loops: 0 };
        let root = compiler.node(ast);
        Self { root, memos: compiler.memos, loops: compiler.loops }
    }
}

struct Compiler<'a> {
    names: &'a HashMap<String, Val>,
    variables: Vec<&'a str>,
    memos: usize,
    loops: usize,
}

impl<'a> Compiler<'a> {
    fn node(&mut self, ast: &'a IdedExpr) -> Node<'a> {
        let kind = self.kind(ast).unwrap_or(Kind::Unknown(ast));
        let loops = loops_read(&kind);
        let is_fixed = loops == 0 && !self.variables.is_empty() && !matches!(kind, Kind::Constant(_));
        let memo = is_fixed.then_some(self.memos);
        self.memos += usize::from(is_fixed);
        Node { kind, loops, memo }
    }

    fn kind(&mut self, ast: &'a IdedExpr) -> Option<Kind<'a>> {
        Some(match &ast.expr {
            Ast::Literal(literal) => Kind::Constant(Val::from_cel(literal.to_val().as_ref())),
            Ast::Ident(name) => self.name(name)?,
            Ast::Select(select) => {
                let operand = Box::new(self.node(&select.operand));
                match operand.kind {
                    Kind::Unknown(_) if as_path(ast).is_some() => return None,
                    _ if select.test => Kind::Has(operand, &select.field),
                    _ => Kind::Select(operand, &select.field),
                }
            }
            Ast::Call(call) => self.call(call),
            Ast::List(list) => {
                let items = list.elements.iter().enumerate();
                Kind::List(items.map(|(at, item)| (self.node(item), list.optional_indices.contains(&at))).collect())
            }
            Ast::Map(map) => {
                let entries = map.entries.iter().map(|entry| match &entry.expr {
                    EntryExpr::MapEntry(entry) => {
                        Some((self.node(&entry.key), self.node(&entry.value), entry.optional))
                    }
                    EntryExpr::StructField(_) => None,
                });
                Kind::Map(entries.collect::<Option<_>>()?)
            }
            Ast::Comprehension(each) => Kind::Loop(Box::new(self.comprehension(each)?)),
            Ast::Struct(_) | Ast::Unspecified => return None,
        })
    }

    fn name(&self, name: &str) -> Option<Kind<'a>> {
        let variable = self.variables.iter().rposition(|own| *own == name).map(Kind::Variable);
        variable.or_else(|| self.names.get(name.trim_start_matches('.')).cloned().map(Kind::Constant))
    }

    fn call(&mut self, call: &'a CallExpr) -> Kind<'a> {
        let name = call.func_name.as_str();
        match (name, call.args.as_slice()) {
            (operators::LOGICAL_AND, [a, b]) => return Kind::And(Box::new([self.node(a), self.node(b)])),
            (operators::LOGICAL_OR, [a, b]) => return Kind::Or(Box::new([self.node(a), self.node(b)])),
            (operators::CONDITIONAL, [test, a, b]) => {
                return Kind::Conditional(Box::new([self.node(test), self.node(a), self.node(b)]));
            }
            _ => {}
        }
        let namespace = match call.target.as_ref().map(|target| &target.expr) {
            Some(Ast::Ident(prefix)) if NAMESPACES.contains(&prefix.as_str()) && self.name(prefix).is_none() => {
                Some(prefix.as_str())
            }
            _ => None,
        };
        let target = call.target.as_deref().filter(|_| namespace.is_none());
        let mut arguments: Vec<Node> = target.into_iter().chain(&call.args).map(|ast| self.node(ast)).collect();
        if let (operators::INDEX | operators::OPT_INDEX, [list, index]) = (name, arguments.as_mut_slice())
            && matches!(index.kind, Kind::Constant(Val::Int(0)))
        {
            need_only(list, Needed::First);
        }
        let written = target.into_iter().chain(&call.args).rev();
        let literals = written.take_while(|ast| matches!(ast.expr, Ast::Literal(_))).count();
        Kind::Call(Callee { name, namespace, is_method: target.is_some(), literals }, arguments)
    }

    /// The parser writes each macro as a fold, whose first value tells which macro it was.
    fn comprehension(&mut self, each: &'a ComprehensionExpr) -> Option<Loop<'a>> {
        let Ast::Call(step) = &each.loop_step.expr else { return None };
        let range = self.node(&each.iter_range);
        let level = self.variables.len();
        self.variables.push(&each.iter_var);
        let body = self.body(&each.accu_init.expr, step);
        self.variables.pop();
        let (test, fold) = body?;
        self.loops += 1;
        Some(Loop { number: self.loops - 1, level, range, test, fold })
    }

    fn body(&mut self, start: &Ast, step: &'a CallExpr) -> Option<(Node<'a>, Fold<'a>)> {
        Some(match (start, step.args.as_slice()) {
            (Ast::Literal(LiteralValue::Boolean(start)), [_, test]) => {
                (self.node(test), if **start { Fold::All } else { Fold::Exists })
            }
            (Ast::Literal(LiteralValue::Int(_)), [test, _, _]) => (self.node(test), Fold::ExistsOne),
            (Ast::List(_), [test, IdedExpr { expr: Ast::Call(append), .. }, _]) => {
                (self.node(test), self.appended(append)?)
            }
            (Ast::List(_), _) => {
                (Node { kind: Kind::Constant(Val::Bool(true)), loops: 0, memo: None }, self.appended(step)?)
            }
            _ => return None,
        })
    }

    fn appended(&mut self, append: &'a CallExpr) -> Option<Fold<'a>> {
        let Ast::List(list) = &append.args.get(1)?.expr else { return None };
        let item = self.node(list.elements.first()?);
        let is_own = matches!(item.kind, Kind::Variable(level) if level + 1 == self.variables.len());
        Some(if is_own { Fold::Filter(Needed::All) } else { Fold::Map(item) })
    }
}

/// Tells the filter of `filter(...)[0]` or `filter(...).reverse()[0]` that one item will do.
fn need_only(list: &mut Node, end: Needed) {
    match &mut list.kind {
        Kind::Loop(each) => {
            if let Fold::Filter(needed) = &mut each.fold {
                *needed = end;
            }
        }
        Kind::Call(Callee { name: "reverse", is_method: true, .. }, arguments) if end == Needed::First => {
            need_only(&mut arguments[0], Needed::Last);
        }
        _ => {}
    }
}

fn loops_read(kind: &Kind) -> u128 {
    let of = |nodes: &[Node]| nodes.iter().fold(0, |loops, node| loops | node.loops);
    match kind {
        Kind::Constant(_) | Kind::Unknown(_) => 0,
        Kind::Variable(level) => 1 << level,
        Kind::Select(operand, _) | Kind::Has(operand, _) => operand.loops,
        Kind::And(sides) | Kind::Or(sides) => of(&sides[..]),
        Kind::Conditional(parts) => of(&parts[..]),
        Kind::Call(_, arguments) => of(arguments),
        Kind::List(items) => items.iter().fold(0, |loops, (item, _)| loops | item.loops),
        Kind::Map(entries) => entries.iter().fold(0, |loops, (key, value, _)| loops | key.loops | value.loops),
        Kind::Loop(each) => {
            let item = if let Fold::Map(item) = &each.fold { item.loops } else { 0 };
            each.range.loops | (each.test.loops | item) & !(1 << each.level)
        }
    }
}
