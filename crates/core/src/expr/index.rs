//! Finding the items that a loop's test may hold of, so that a loop within a loop need not read its whole list each time.
//!
//! A test is a row of terms joined by `&&`, and it is false if any term is. The index passes over only those items of
//! which some term is known to be false, and the test is still run on the rest, so it never changes a value.

use std::cell::Cell;
use std::collections::{HashMap, VecDeque};
use std::rc::Rc;
use std::sync::Arc;

use cel::common::ast::operators;

use super::budget::Outcome;
use super::evaluator::Evaluator;
use super::program::{Kind, Loop, Node};
use super::value::{List, Val};

/// How many lists one loop keeps in mind.
const MAX_RECENT: usize = 16;

/// The lists that one loop has lately gone over.
#[derive(Default)]
pub(super) struct Recent<'a>(VecDeque<(Arc<List>, Option<Rc<Index<'a>>>)>);

impl<'a> Recent<'a> {
    pub fn index_of(&self, list: &Arc<List>) -> Option<Rc<Index<'a>>> {
        self.0.iter().find(|(own, _)| Arc::ptr_eq(own, list))?.1.clone()
    }

    /// Gives whether the list had been noted before.
    pub fn note(&mut self, list: &Arc<List>) -> bool {
        let is_known = self.0.iter().any(|(own, _)| Arc::ptr_eq(own, list));
        if !is_known {
            self.0.truncate(MAX_RECENT - 1);
            self.0.push_front((Arc::clone(list), None));
        }
        is_known
    }

    pub fn keep(&mut self, list: &Arc<List>, index: Rc<Index<'a>>) {
        if let Some((_, kept)) = self.0.iter_mut().find(|(own, _)| Arc::ptr_eq(own, list)) {
            *kept = Some(index);
        }
    }
}

/// A term that compares `key`, which reads only the item, with `bound`, which does not read it.
struct Comparison<'a> {
    key: &'a Node<'a>,
    bound: &'a Node<'a>,
}

/// A comparison of whole numbers, as `sign * key < sign * bound + slack`.
struct Inequality<'a> {
    sides: Comparison<'a>,
    sign: i128,
    slack: i128,
}

#[derive(Default)]
struct Terms<'a> {
    /// Those that read no other loop's variable.
    own: Vec<&'a Node<'a>>,
    equalities: Vec<Comparison<'a>>,
    inequalities: Vec<Inequality<'a>>,
    has_others: bool,
}

impl<'a> Terms<'a> {
    /// `item` is the bit of the loop's own variable.
    fn add(&mut self, term: &'a Node<'a>, item: u128) {
        match &term.kind {
            _ if term.loops & !item == 0 => self.own.push(term),
            Kind::And(sides) => sides.iter().for_each(|side| self.add(side, item)),
            Kind::Call(callee, sides) => self.has_others |= self.add_comparison(callee.name, sides, item).is_none(),
            _ => self.has_others = true,
        }
    }

    fn add_comparison(&mut self, operator: &str, sides: &'a [Node<'a>], item: u128) -> Option<()> {
        let (sides, sign) = match sides {
            [key, bound] if key.loops == item && bound.loops & item == 0 => (Comparison { key, bound }, 1),
            [bound, key] if key.loops == item && bound.loops & item == 0 => (Comparison { key, bound }, -1),
            _ => return None,
        };
        match operator {
            operators::EQUALS => self.equalities.push(sides),
            operators::LESS => self.inequalities.push(Inequality { sides, sign, slack: 0 }),
            operators::LESS_EQUALS => self.inequalities.push(Inequality { sides, sign, slack: 1 }),
            operators::GREATER => self.inequalities.push(Inequality { sides, sign: -sign, slack: 0 }),
            operators::GREATER_EQUALS => self.inequalities.push(Inequality { sides, sign: -sign, slack: 1 }),
            _ => return None,
        }
        Some(())
    }
}

pub(super) struct Index<'a> {
    terms: Terms<'a>,
    /// By the fingerprints of the equalities' keys. There are none if an item lacks such a key.
    groups: Option<HashMap<Vec<u64>, Group>>,
    /// Whether the test has a value for every item, given that the bounds have.
    is_infallible: bool,
}

#[derive(Default)]
struct Group {
    positions: Vec<usize>,
    /// For each inequality a binary tree, with its root at 1, of the least signed key among the items below each node.
    least: Vec<Vec<i128>>,
}

impl<'a> Index<'a> {
    pub fn new(evaluator: &mut Evaluator<'a>, each: &'a Loop<'a>, items: &[Val]) -> Outcome<Self> {
        let mut terms = Terms::default();
        terms.add(&each.test, 1 << each.level);
        let mut is_infallible = !terms.has_others;
        let mut groups: HashMap<Vec<u64>, Group> = HashMap::new();
        'items: for (position, item) in items.iter().enumerate() {
            evaluator.budget.spend(1)?;
            evaluator.bind(each, item);
            let mut is_sound = true;
            for term in &terms.own {
                match evaluator.eval(term) {
                    Ok(Val::Bool(false)) => continue 'items,
                    Ok(Val::Bool(true)) => {}
                    _ => is_sound = false,
                }
            }
            let Some(keys) = fingerprints(evaluator, terms.equalities.iter().map(|sides| sides.key)) else {
                return Ok(Self { terms, groups: None, is_infallible: false });
            };
            let group = groups.entry(keys).or_default();
            group.positions.push(position);
            group.least.resize(terms.inequalities.len(), Vec::new());
            for (term, leaves) in terms.inequalities.iter().zip(&mut group.least) {
                let key = whole_number(evaluator, term.sides.key);
                is_sound &= key.is_some();
                leaves.push(key.map_or(i128::MIN, |key| term.sign * key));
            }
            is_infallible &= is_sound;
        }
        groups.values_mut().flat_map(|group| &mut group.least).for_each(|leaves| *leaves = tree_over(leaves));
        Ok(Self { terms, groups: Some(groups), is_infallible })
    }

    /// Gives nothing if the index cannot tell, as when a bound is not a whole number.
    pub fn search(&self, evaluator: &mut Evaluator<'a>) -> Option<Search<'_>> {
        let groups = self.groups.as_ref()?;
        let keys = fingerprints(evaluator, self.terms.equalities.iter().map(|sides| sides.bound))?;
        let limit = |term: &Inequality<'a>| Some(term.sign * whole_number(evaluator, term.sides.bound)? + term.slack);
        let limits = self.terms.inequalities.iter().map(limit).collect::<Option<_>>()?;
        Some(Search { group: groups.get(&keys), limits, steps: Cell::new(0), is_infallible: self.is_infallible })
    }
}

fn fingerprints<'a>(evaluator: &mut Evaluator<'a>, nodes: impl Iterator<Item = &'a Node<'a>>) -> Option<Vec<u64>> {
    let fingerprint = |node| {
        let value = evaluator.eval(node).ok()?;
        evaluator.budget.spend(value.size()).ok()?;
        Some(value.fingerprint())
    };
    nodes.map(fingerprint).collect()
}

fn whole_number<'a>(evaluator: &mut Evaluator<'a>, node: &'a Node<'a>) -> Option<i128> {
    if let Ok(Val::Int(number)) = evaluator.eval(node) { Some(number.into()) } else { None }
}

fn tree_over(leaves: &[i128]) -> Vec<i128> {
    let width = leaves.len().next_power_of_two();
    let mut tree = vec![i128::MAX; 2 * width];
    tree[width..][..leaves.len()].copy_from_slice(leaves);
    for node in (1..width).rev() {
        tree[node] = tree[2 * node].min(tree[2 * node + 1]);
    }
    tree
}

pub(super) struct Search<'a> {
    group: Option<&'a Group>,
    limits: Vec<i128>,
    steps: Cell<usize>,
    pub is_infallible: bool,
}

impl Search<'_> {
    /// The places in the list of the items that remain, found only as they are asked for.
    pub fn positions(&self, backwards: bool) -> impl Iterator<Item = usize> {
        let mut pending = vec![1];
        std::iter::from_fn(move || {
            let group = self.group?;
            let width = group.positions.len().next_power_of_two();
            loop {
                let node = pending.pop()?;
                self.steps.set(self.steps.get() + 1);
                if group.least.iter().zip(&self.limits).any(|(tree, limit)| tree[node] >= *limit) {
                    continue;
                }
                if node < width {
                    pending.extend(if backwards { [2 * node, 2 * node + 1] } else { [2 * node + 1, 2 * node] });
                } else if let Some(position) = group.positions.get(node - width) {
                    return Some(*position);
                }
            }
        })
    }

    /// How many nodes have been looked at.
    pub fn steps(&self) -> usize {
        self.steps.get()
    }
}
