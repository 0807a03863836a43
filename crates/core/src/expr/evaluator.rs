//! Running a program within a budget. The `cel` crate's own evaluator copies each value that it touches, and has no limits.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use cel::ExecutionError;
use cel::common::ast::operators;

use super::budget::{Budget, Outcome};
use super::functions::Compiled;
use super::index::{Index, Recent};
use super::program::{Callee, Fold, Kind, Loop, Needed, Node, Program};
use super::value::{List, Val};
use super::{operations, standard};

/// A shorter list is as quickly read as looked up.
const MIN_INDEXED: usize = 8;

pub(super) struct Evaluator<'a> {
    pub budget: Budget,
    pub compiled: Compiled,
    /// Whether the learner's files were made on another cluster.
    pub replayed: bool,
    /// The present item of each loop, by its level.
    variables: Vec<Val>,
    memos: Vec<Option<Outcome>>,
    /// For each loop, by its number.
    recent: Vec<Recent<'a>>,
}

impl<'a> Evaluator<'a> {
    pub fn new(program: &Program, budget: Budget, replayed: bool) -> Self {
        Self {
            budget,
            compiled: Compiled::default(),
            replayed,
            variables: vec![Val::Null; program.loops],
            memos: vec![None; program.memos],
            recent: std::iter::repeat_with(Recent::default).take(program.loops).collect(),
        }
    }

    pub fn eval(&mut self, node: &'a Node<'a>) -> Outcome {
        self.budget.spend(1)?;
        let Some(memo) = node.memo else { return self.compute(node) };
        if let Some(known) = &self.memos[memo] {
            return known.clone();
        }
        let outcome = self.compute(node);
        self.memos[memo].insert(outcome).clone()
    }

    pub fn bind(&mut self, each: &Loop, item: &Val) {
        self.variables[each.level] = item.clone();
    }

    fn compute(&mut self, node: &'a Node<'a>) -> Outcome {
        match &node.kind {
            Kind::Constant(value) => Ok(value.clone()),
            Kind::Variable(level) => Ok(self.variables[*level].clone()),
            Kind::Select(operand, field) => {
                self.eval(operand).and_then(|value| operations::select(&value, field, &mut self.budget))
            }
            Kind::Has(operand, field) => {
                self.eval(operand).and_then(|value| operations::has(&value, field, &mut self.budget))
            }
            Kind::And(sides) => self.logical(sides, false),
            Kind::Or(sides) => self.logical(sides, true),
            Kind::Conditional(parts) => {
                self.test(&parts[0]).and_then(|holds| self.eval(&parts[if holds { 1 } else { 2 }]))
            }
            Kind::Call(callee, arguments) => {
                self.arguments(arguments, *callee).and_then(|values| operations::call(self, *callee, &values))
            }
            Kind::List(items) => self.list(items),
            Kind::Map(entries) => self.map(entries),
            Kind::Loop(each) => self.run(each),
            Kind::Unknown(ast) => standard::resolve(ast, &[], &mut self.budget),
        }
    }

    fn test(&mut self, node: &'a Node<'a>) -> Outcome<bool> {
        match self.eval(node)? {
            Val::Bool(flag) => Ok(flag),
            other => Err(ExecutionError::UnexpectedType { got: other.type_name(), want: "bool".to_owned() }),
        }
    }

    /// Either side can decide, even if the other has no value.
    fn logical(&mut self, [left, right]: &'a [Node<'a>; 2], decisive: bool) -> Outcome {
        let left = self.test(left);
        if left == Ok(decisive) {
            return Ok(Val::Bool(decisive));
        }
        match (left, self.eval(right)?) {
            (left, Val::Bool(flag)) if left.is_ok() || flag == decisive => Ok(Val::Bool(flag)),
            (Err(ExecutionError::UnexpectedType { got, want }), right) if want == "bool" => {
                Err(not_logical(decisive, got, &right))
            }
            (Err(error), _) => Err(error),
            (Ok(_), right) => Err(not_logical(decisive, "bool".to_owned(), &right)),
        }
    }

    /// A method's target comes first among the values, but is evaluated last.
    fn arguments(&mut self, nodes: &'a [Node<'a>], callee: Callee) -> Outcome<Vec<Val>> {
        let (target, rest) = nodes.split_at(usize::from(callee.is_method));
        let mut values = Vec::with_capacity(nodes.len());
        for node in rest {
            // An optional with no value has none at any index, so the index is not evaluated.
            let is_moot =
                matches!((callee.name, &values[..]), (operators::INDEX | operators::OPT_INDEX, [Val::Optional(None)]));
            values.push(if is_moot { Val::Null } else { self.eval(node)? });
        }
        if let [target] = target {
            values.insert(0, self.eval(target)?);
        }
        Ok(values)
    }

    /// Gives nothing for a part that is optional and has no value.
    fn part(&mut self, node: &'a Node<'a>, is_optional: bool) -> Outcome<Option<Val>> {
        Ok(match self.eval(node)? {
            Val::Optional(inner) if is_optional => inner.as_deref().cloned(),
            value => Some(value),
        })
    }

    fn list(&mut self, items: &'a [(Node<'a>, bool)]) -> Outcome {
        let mut values = Vec::with_capacity(items.len());
        for (item, is_optional) in items {
            values.extend(self.part(item, *is_optional)?);
        }
        self.budget.admit(Val::list(values))
    }

    fn map(&mut self, entries: &'a [(Node<'a>, Node<'a>, bool)]) -> Outcome {
        let mut values = Vec::with_capacity(entries.len());
        for (key, value, is_optional) in entries {
            let key = self.eval(key)?;
            self.budget.spend(key.size())?;
            if !matches!(key, Val::Text(_)) {
                // What cannot be a key is refused before the rest is evaluated.
                standard::map(vec![(key.clone(), Val::Null)], &mut self.budget)?;
            }
            values.extend(self.part(value, *is_optional)?.map(|value| (key, value)));
        }
        let named = values.iter().filter_map(|(key, value)| match key {
            Val::Text(key) => Some((Arc::clone(key), value.clone())),
            _ => None,
        });
        let named: BTreeMap<_, _> = named.collect();
        if named.len() == values.len() {
            self.budget.admit(Val::map(named))
        } else {
            standard::map(values, &mut self.budget)
        }
    }

    fn run(&mut self, each: &'a Loop<'a>) -> Outcome {
        let range = self.eval(&each.range)?;
        let not_iterable = || ExecutionError::UnexpectedType { got: range.type_name(), want: "iterable".to_owned() };
        let list = range.to_range().ok_or_else(not_iterable)?;
        if !matches!(range, Val::List(_)) {
            self.budget.spend(list.items.len())?;
        }
        let index = self.index(each, &list)?;
        let Some(found) = index.as_ref().and_then(|index| index.search(self)) else {
            return self.fold(each, &mut list.items.iter(), false);
        };
        // A filter fails if its test fails on any item, so it may stop early only if none can.
        let needed = match each.fold {
            Fold::Filter(needed) if found.is_infallible => needed,
            _ => Needed::All,
        };
        let mut items = found.positions(needed == Needed::Last).map(|position| &list.items[position]);
        let outcome = self.fold(each, &mut items, needed != Needed::All);
        self.budget.spend(found.steps())?;
        outcome
    }

    /// An index pays from the second time that a loop goes over the same list.
    fn index(&mut self, each: &'a Loop<'a>, list: &Arc<List>) -> Outcome<Option<Rc<Index<'a>>>> {
        if each.level == 0 || list.items.len() < MIN_INDEXED || matches!(each.fold, Fold::All) {
            return Ok(None);
        }
        if let Some(index) = self.recent[each.number].index_of(list) {
            return Ok(Some(index));
        }
        if !self.recent[each.number].note(list) {
            return Ok(None);
        }
        let index = Rc::new(Index::new(self, each, &list.items)?);
        self.recent[each.number].keep(list, Rc::clone(&index));
        Ok(Some(index))
    }

    fn fold(&mut self, each: &'a Loop<'a>, items: &mut dyn Iterator<Item = &Val>, one_will_do: bool) -> Outcome {
        if let Fold::Exists | Fold::All = each.fold {
            return self.quantify(each, items, matches!(each.fold, Fold::Exists));
        }
        let (mut kept, mut size) = (Vec::new(), 0);
        for item in items {
            self.bind(each, item);
            if self.test(&each.test)? {
                let value = if let Fold::Map(value) = &each.fold { self.eval(value)? } else { item.clone() };
                size += value.size();
                self.budget.ensure_room(size)?;
                kept.push(value);
                if one_will_do {
                    break;
                }
            }
        }
        if let Fold::ExistsOne = each.fold {
            Ok(Val::Bool(kept.len() == 1))
        } else {
            self.budget.admit(Val::list(kept))
        }
    }

    /// Any item can decide, even if the test fails on others.
    fn quantify(&mut self, each: &'a Loop<'a>, items: &mut dyn Iterator<Item = &Val>, decisive: bool) -> Outcome {
        let mut outcome = Ok(Val::Bool(!decisive));
        for item in items {
            self.budget.spend(0)?;
            self.bind(each, item);
            match self.eval(&each.test) {
                Ok(Val::Bool(flag)) if flag == decisive => return Ok(Val::Bool(decisive)),
                Ok(Val::Bool(_)) => {}
                Ok(other) => outcome = Err(not_logical(decisive, "bool".to_owned(), &other)),
                Err(error) => outcome = Err(error),
            }
        }
        outcome
    }
}

fn not_logical(decisive: bool, left: String, right: &Val) -> ExecutionError {
    let operator = if decisive { operators::LOGICAL_OR } else { operators::LOGICAL_AND };
    ExecutionError::no_such_overload(operator, vec![left, right.type_name()])
}
