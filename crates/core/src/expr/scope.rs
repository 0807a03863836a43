//! Named values, and evaluating expressions over them.

use std::cell::Cell;
use std::collections::HashMap;

use cel::ExecutionError;
use serde_json::Value;

use super::Expr;
use super::budget::{Budget, Outcome};
use super::evaluator::Evaluator;
use super::program::Program;
use super::value::Val;

/// Why an expression has no value.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Failure {
    /// The data lacks something, or holds something that makes no sense.
    #[error("{0}")]
    Data(String),
    /// A value has the wrong type, which can be the data's fault or the expression's.
    #[error("{0}")]
    Type(String),
    /// The expression is wrong whatever the data.
    #[error("{0}")]
    Broken(String),
    /// It passes a limit on work or size, which can be the data's fault or the expression's.
    #[error("{0}")]
    Limit(String),
}

#[derive(Clone)]
pub struct Scope {
    names: HashMap<String, Val>,
    /// The limits grow with this, and not with what a lab works out, which could double at every `let`.
    evidence_size: usize,
    replayed: bool,
    /// The steps that the evaluations have taken, if they share one budget.
    shared: Option<Cell<usize>>,
}

impl Scope {
    /// `replayed` says that the learner's files were made on another cluster than the one at hand.
    pub fn new(replayed: bool) -> Self {
        Self { names: HashMap::new(), evidence_size: 0, replayed, shared: None }
    }

    /// Whether the evaluations from now on have one budget between them, or one each.
    pub fn share_budget(&mut self, is_shared: bool) {
        self.shared = is_shared.then(Cell::default);
    }

    /// Since [`Self::share_budget`].
    pub fn steps_taken(&self) -> usize {
        self.shared.as_ref().map_or(0, Cell::get)
    }

    pub fn set(&mut self, name: &str, value: &Value) {
        self.names.insert(name.to_owned(), Val::from_json(value));
    }

    /// Like `set`, and raises the limits in step with the value's size.
    pub fn set_evidence(&mut self, name: &str, value: &Value) {
        self.set(name, value);
        self.evidence_size += self.names[name].size();
    }

    /// The same as `set` with what `eval` gives, but without a copy.
    pub fn define(&mut self, name: &str, expr: &Expr) -> Result<(), Failure> {
        let value = self.value_of(expr)?;
        if value.extent().is_json {
            self.names.insert(name.to_owned(), value);
        } else {
            self.set(name, &value.to_json().map_err(Failure::Broken)?);
        }
        Ok(())
    }

    pub fn eval(&self, expr: &Expr) -> Result<Value, Failure> {
        self.value_of(expr)?.to_json().map_err(Failure::Broken)
    }

    fn value_of(&self, expr: &Expr) -> Result<Val, Failure> {
        let (outcome, budget) = self.run(expr);
        budget.exceeded.map_or_else(|| outcome.map_err(classify), |why| Err(Failure::Limit(why)))
    }

    pub(super) fn run(&self, expr: &Expr) -> (Outcome, Budget) {
        let program = Program::new(&expr.ast, &self.names);
        let mut evaluator = Evaluator::new(&program, Budget::new(self.evidence_size), self.replayed);
        evaluator.budget.spent = self.steps_taken();
        let outcome = evaluator.eval(&program.root);
        self.shared.iter().for_each(|shared| shared.set(evaluator.budget.spent));
        (outcome, evaluator.budget)
    }

    /// Whether the expression fails on a name or a function that does not exist.
    pub(super) fn is_undeclared(&self, expr: &Expr) -> bool {
        matches!(self.run(expr).0, Err(ExecutionError::UndeclaredReference(_)))
    }

    pub fn eval_bool(&self, expr: &Expr) -> Result<bool, Failure> {
        let value = self.eval(expr)?;
        value.as_bool().ok_or_else(|| Failure::Broken(format!("it gives {value}, not true or false")))
    }
}

pub(super) fn classify(error: ExecutionError) -> Failure {
    use ExecutionError as E;
    match error {
        E::NoSuchKey(key) => Failure::Data(format!("there is no `{key}`")),
        E::IndexOutOfBounds(_) => Failure::Data("a list is shorter than expected".to_owned()),
        E::FunctionError { message, .. } => Failure::Data(message),
        E::DivisionByZero(_) | E::RemainderByZero(_) | E::Overflow(..) => Failure::Data(error.to_string()),
        E::InternalError(why) => Failure::Broken(why),
        E::UndeclaredReference(_) | E::InvalidArgumentCount { .. } | E::MissingArgumentOrTarget => {
            Failure::Broken(error.to_string())
        }
        other if meets_null(&other) => Failure::Data("a value is empty (null)".to_owned()),
        other => Failure::Type(crate::text::shorten(&other.to_string(), 200)),
    }
}

/// The API server writes null for many an empty list or map, so whether there is one depends on the learner's work.
fn meets_null(error: &ExecutionError) -> bool {
    use ExecutionError as E;
    use cel::Value::Null;
    match error {
        E::NoSuchOverload(call) => call.argument_types().iter().any(|name| name.starts_with("null")),
        E::UnexpectedType { got, .. } => got.starts_with("null"),
        E::UnsupportedTargetType { target }
        | E::NotSupportedAsMethod { target, .. }
        | E::UnsupportedKeyType(target) => *target == Null,
        E::ValuesNotComparable(a, b) | E::UnsupportedBinaryOperator(_, a, b) | E::UnsupportedIndex(a, b) => {
            *a == Null || *b == Null
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn eval(source: &str, replayed: bool) -> Result<Value, Failure> {
        let mut scope = Scope::new(replayed);
        let object = json!({"metadata": {"namespace": "n"}, "n": 2, "none": null, "status": {"conditions": [{"type": "Ready", "reason": "Yes"}]}});
        scope.set("object", &object);
        scope.eval(&Expr::parse(source, "test").unwrap())
    }

    #[test]
    fn expressions_give_their_values() {
        for (source, value) in [
            ("object.n + 1", json!(3)),
            ("object.metadata.namespace", json!("n")),
            ("object.?spec.?replicas.orValue(0)", json!(0)),
            ("condition(object, 'Ready').reason", json!("Yes")),
            ("quantity('1500m') + quantity('1Ki')", json!(1025.5)),
            ("captures('OK a\\nNO b', '(?m)^(\\\\w+) (\\\\w)')", json!([["OK", "a"], ["NO", "b"]])),
            ("squeeze(' a \\n b ')", json!("a b")),
            (
                "at([{'n': 1, 'ok': true, 'dryRun': false, 'response': 'one'}, {'n': 5, 'ok': true, 'dryRun': false, 'response': 'five'}], {'n': 4})",
                json!("one"),
            ),
            ("includes(object, {'n': '2'}) && alike([1, 2], ['2', 1])", json!(true)),
        ] {
            assert_eq!(eval(source, false), Ok(value), "{source}");
        }
    }

    #[test]
    fn a_uid_counts_only_on_the_learners_own_cluster() {
        let source = "same({'metadata': {'name': 'a', 'uid': '1'}}, {'metadata': {'name': 'a', 'uid': '2'}})";
        assert_eq!((eval(source, false), eval(source, true)), (Ok(json!(false)), Ok(json!(true))));
    }

    #[test]
    fn null_is_the_datas_fault_wherever_it_is_met() {
        let uses = "size(@) | @.size() | @[0] | @.a | @['a'] | @ + 1 | 1 * @ | -@ | @ > 1 | 1 <= @ | !@ | @ && true | \
            @ ? 1 : 2 | 1 in @ | @.all(x, x) | @.exists(x, x) | @.map(x, x) | @.filter(x, x) | @.startsWith('a') | \
            'a'.contains(@) | int(@) | double(@) | string(@) | [1][@] | {'a': 1}[@] | [@].join(',') | [@, 1].sort() | \
            math.ceil(@) | squeeze(@) | quantity(@) | [1].all(x, @) | [1].filter(x, @) | at(@, {'n': 1}) | at([], @)";
        let outcomes = uses.split(" | ").map(|source| (source, eval(&source.replace('@', "object.none"), false)));
        let blamed = outcomes.filter(|(_, outcome)| matches!(outcome, Err(Failure::Type(_) | Failure::Broken(_))));
        assert_eq!(blamed.collect::<Vec<_>>(), []);
    }

    #[test]
    fn failures_say_whose_they_are() {
        assert!(matches!(eval("object.absent", false), Err(Failure::Data(_))));
        assert!(matches!(eval("condition(object, 'Other')", false), Err(Failure::Data(_))));
        for source in [
            "int(object.metadata.namespace)",
            "1 / (object.n - 2)",
            "'a'.matches(object.metadata.namespace + '(')",
            "object.none.matches('a')",
            "int(object.metadata.namespace) == 3 && ('none' == 'none' || quantity('none') > 0.0)",
        ] {
            assert!(matches!(eval(source, false), Err(Failure::Data(_))), "{source}");
        }
        for source in [
            "int('five')",
            "quantity('5x')",
            "object.n / 0",
            "object.n % 0",
            "object.status.conditions.exists(c, c.type.matches('('))",
            "object.metadata.namespace.matches('a{9999}{9999}')",
        ] {
            assert!(matches!(eval(source, false), Err(Failure::Broken(_))), "{source}");
        }
        assert_eq!(eval("0 == 0 || object.n / 0 > 1", false), Ok(json!(true)));
        assert!(matches!(eval("object.n + 'a'", false), Err(Failure::Type(_))));
        assert!(matches!(eval("nonsense(1)", false), Err(Failure::Broken(_))));
        assert!(matches!(eval("captures('a', '(')", false), Err(Failure::Broken(_))));
    }
}
