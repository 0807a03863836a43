//! Named values, and evaluating expressions over them.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use cel::extractors::Arguments;
use cel::{Context, Env, ExecutionError, extensions};
use serde_json::Value;

use super::Expr;
use super::functions::{Call, FUNCTIONS};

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
}

pub struct Scope(Context<'static, 'static>);

static ENV: LazyLock<Arc<Env>> = LazyLock::new(|| {
    let mut env = Env::stdlib().with_optional_support(true);
    for extension in [extensions::strings, extensions::lists, extensions::math, extensions::encoders] {
        env.add_extension(extension).expect("CEL's own extensions do not clash");
    }
    Arc::new(env)
});

impl Scope {
    /// `replayed` says that the learner's files were made on another cluster than the one at hand.
    pub fn new(replayed: bool) -> Self {
        let mut context = Context::with_env(Arc::clone(&ENV));
        for function in FUNCTIONS {
            let call = move |Arguments(arguments): Arguments| -> cel::ResolveResult {
                if arguments.len() != function.parameters.len() {
                    return Err(ExecutionError::invalid_argument_count(function.parameters.len(), arguments.len()));
                }
                let arguments: Vec<Value> = arguments.iter().map(|value| value.json().unwrap_or_default()).collect();
                (function.run)(&Call { arguments, replayed }).map(|value| to_cel(&value)).map_err(|failure| {
                    match failure {
                        Failure::Broken(why) => ExecutionError::InternalError(why),
                        Failure::Data(why) | Failure::Type(why) => ExecutionError::function_error(function.name, why),
                    }
                })
            };
            context.add_function(function.name, call).expect("labrun's functions do not clash with CEL's");
        }
        Self(context)
    }

    pub fn set(&mut self, name: &str, value: &Value) {
        self.0.add_variable_from_value(name, to_cel(value));
    }

    pub fn eval(&self, expr: &Expr) -> Result<Value, Failure> {
        let value = self.0.resolve(&expr.ast).map_err(classify)?;
        value.json().map_err(|error| Failure::Broken(error.to_string()))
    }

    /// Whether the expression fails on a name or a function that does not exist.
    pub(super) fn is_undeclared(&self, expr: &Expr) -> bool {
        matches!(self.0.resolve(&expr.ast), Err(ExecutionError::UndeclaredReference(_)))
    }

    pub fn eval_bool(&self, expr: &Expr) -> Result<bool, Failure> {
        let value = self.eval(expr)?;
        value.as_bool().ok_or_else(|| Failure::Broken(format!("it gives {value}, not true or false")))
    }
}

fn classify(error: ExecutionError) -> Failure {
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

/// Whole numbers become `int`. CEL's own conversion makes them `uint`, which does not add to a literal.
fn to_cel(value: &Value) -> cel::Value {
    match value {
        Value::Null => cel::Value::Null,
        Value::Bool(flag) => cel::Value::Bool(*flag),
        Value::Number(number) => {
            number.as_i64().map_or_else(|| cel::Value::Float(number.as_f64().unwrap_or_default()), cel::Value::Int)
        }
        Value::String(text) => text.as_str().into(),
        Value::Array(items) => cel::Value::List(Arc::new(items.iter().map(to_cel).collect())),
        Value::Object(map) => {
            map.iter().map(|(key, value)| (key.clone(), to_cel(value))).collect::<HashMap<_, _>>().into()
        }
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
        assert!(matches!(eval("int('five')", false), Err(Failure::Data(_))));
        assert!(matches!(eval("object.n + 'a'", false), Err(Failure::Type(_))));
        assert!(matches!(eval("nonsense(1)", false), Err(Failure::Broken(_))));
        assert!(matches!(eval("captures('a', '(')", false), Err(Failure::Broken(_))));
    }
}
