//! Evaluation against the `cel` crate's own, and what it costs.

use std::mem::discriminant;
use std::sync::Arc;

use fastrand::Rng;
use serde_json::{Value, json};

use super::scope::classify;
use super::standard::ENV;
use super::value::Val;
use super::{Expr, Failure, Scope};
use crate::arbitrary::{self, pick};

fn parse(source: &str) -> Expr {
    Expr::parse(source, "test").unwrap_or_else(|why| panic!("{source}: {why}"))
}

fn scope_of(data: &Value) -> Scope {
    let mut scope = Scope::new(false);
    data.as_object().unwrap().iter().for_each(|(name, value)| scope.set_evidence(name, value));
    scope
}

/// Both give the same value, or blame the same party. Gives whether there is a value.
fn assert_agrees(source: &str, data: &Value) -> bool {
    let mut context = cel::Context::with_env(Arc::clone(&ENV));
    for (name, value) in data.as_object().unwrap() {
        context.add_variable_as_val(name, Val::from_json(value).to_cel());
    }
    let expr = parse(source);
    let theirs = context.resolve(&expr.ast).map(|value| value.json().unwrap()).map_err(classify);
    let ours = scope_of(data).eval(&expr);
    // The `cel` crate does not tell a call that fails on a literal from one that fails on data, but says the same of both.
    let theirs = match (theirs, &ours) {
        (Err(Failure::Data(why)), Err(Failure::Broken(own)))
            if why == *own || [&why, own].iter().all(|said| said.contains("by zero") || said.contains("regex")) =>
        {
            Err(Failure::Broken(why))
        }
        (theirs, _) => theirs,
    };
    assert_eq!(ours.as_ref().map_err(discriminant), theirs.as_ref().map_err(discriminant), "{source} over {data}");
    ours.is_ok()
}

/// Each `@` stands for an operand. No loop is over a map of several keys, whose order the `cel` crate leaves to chance.
const FORMS: &str = "@ == @ ; @ != @ ; @ < @ ; @ <= @ ; @ > @ ; @ >= @ ; @ + @ ; @ - @ ; @ * @ ; @ / @ ; @ && @ ; @ || @ ; \
    !@ ; -@ ; @ ? @ : @ ; @ in @ ; @[@] ; @[?@] ; @.a ; @.?a ; @.?a.b ; has(@.a) ; @.?a[@] ; @[?@].orValue(@) ; \
    @.?a.hasValue() ; @.value() ; @.or(@) ; size(@) ; @.size() ; dyn(@) ; [@, @] ; [?@, @] ; {'a': @} ; {?'a': @} ; \
    {1: @}[@] ; [{@: 1, @: 2}].size() ; @.exists(x, @) ; @.all(x, @) ; @.exists_one(x, @) ; @.filter(x, @) ; @.map(x, @) ; \
    @.map(x, @, @) ; @.reverse() ; @.flatten() ; @.distinct() ; @.slice(@, @) ; @.sort() ; @.startsWith(@) ; \
    @.contains(@) ; @.matches(@) ; @.replace(@, @) ; @.join(@) ; @.split(@) ; string(@) ; int(@) ; math.abs(@) ; \
    type(@) == int ; optional.of(@) ; @ in long ; (long + [@]).distinct()";
const OPERANDS: &str = "0 ; 1 ; 2 ; -1 ; 1u ; 1.0 ; 9223372036854775807 ; true ; false ; null ; 'a' ; '' ; '(' ; b'a' ; [] ; {} ; \
    x ; x ; x ; numbers ; numbers ; mixed ; words ; object ; object.a ; object.?a ; object.?z ; object.z ; nobody ; nobody.a";

fn expression(rng: &mut Rng, depth: usize) -> String {
    if depth == 0 || rng.u8(..4) == 0 {
        return format!("({})", pick(rng, &OPERANDS.split(" ; ").collect::<Vec<_>>()));
    }
    let form = pick(rng, &FORMS.split(" ; ").collect::<Vec<_>>());
    let filled = form.split('@').map(str::to_owned).reduce(|start, rest| start + &expression(rng, depth - 1) + &rest);
    format!("({})", filled.unwrap())
}

#[test]
fn any_expression_has_the_value_that_the_cel_crate_gives() {
    let long: Vec<Value> = (1..20).map(Value::from).chain([json!("a"), json!([]), json!({}), json!(-0.0)]).collect();
    let data = json!({
        "x": true, "numbers": [2, 1, 2], "mixed": [1.0, [true], null, {"a": 1}, false], "words": ["a", "b"],
        "object": {"a": {"b": 0}}, "long": long,
    });
    let mut rng = Rng::with_seed(3);
    let valued = (0..12_000).filter(|round| assert_agrees(&expression(&mut rng, 1 + round % 3), &data)).count();
    assert!(valued > 2000, "{valued}");
}

#[test]
fn an_indexed_loop_has_the_value_that_the_cel_crate_gives() {
    let terms = "b.n < a.n ; b.n <= a.n ; a.n < b.n ; b.n >= a.n - 3 ; a.n >= b.n ; b.until > a.n ; b.name == a.name ; \
        a.n == b.until ; b.ok ; !b.ok ; a.ok ; b.name != a.name ; (b.ok || b.n > a.n)";
    let loops = "exists(b, @) ; all(b, @) ; exists_one(b, @) ; filter(b, @) ; map(b, @, b.until) ; filter(b, @)[?0].orValue(0) ; \
        filter(b, @).reverse()[?0].orValue(0) ; filter(b, @).reverse()[0] ; filter(b, @).reverse().reverse()[?0].orValue(0)";
    let [terms, loops] = [terms, loops].map(|text| text.split(" ; ").collect::<Vec<_>>());
    let mut valued = 0;
    for seed in 0..600 {
        let mut rng = Rng::with_seed(seed);
        let entry =
            |n| json!({"n": n + rng.i64(-2..3), "until": rng.i64(0..16), "name": rng.u8(..3), "ok": rng.bool()});
        let mut entries: Vec<Value> = (0..11).map(entry).collect();
        if seed % 3 == 0 {
            entries[rng.usize(..11)][pick(&mut rng, &["n", "until", "name", "ok"])] = arbitrary::scalar(&mut rng);
        }
        let test = (0..rng.usize(1..4)).map(|_| pick(&mut rng, &terms)).collect::<Vec<_>>().join(" && ");
        let source = format!("entries.map(a, entries.{})", pick(&mut rng, &loops).replace('@', &test));
        valued += usize::from(assert_agrees(&source, &json!({ "entries": entries })));
    }
    assert!(valued > 400, "{valued}");
}

#[test]
fn at_gives_the_last_stored_response_whatever_the_order() {
    for seed in 0..200 {
        let mut rng = Rng::with_seed(seed);
        let entry = |at| json!({"n": rng.i64(0..12), "ok": rng.bool(), "dryRun": rng.u8(..4) == 0, "response": at});
        let history: Vec<Value> = (0..10).map(entry).collect();
        let naive = |moment: &Value| {
            let counts =
                |it: &&Value| it["ok"] == true && it["dryRun"] == false && it["n"].as_i64() <= moment["n"].as_i64();
            history.iter().rfind(counts).map_or(json!({}), |it| it["response"].clone())
        };
        let found = scope_of(&json!({ "history": history })).eval(&parse("history.map(e, at(history, e))"));
        assert_eq!(found, Ok(history.iter().map(naive).collect()), "{seed}");
    }
}

#[test]
fn work_grows_with_the_history_and_not_with_its_square() {
    let scope = |length: i64| {
        let entry = |n| json!({"n": n, "ok": true, "dryRun": false, "name": format!("web-{n}"), "response": {"v": n}});
        scope_of(&json!({ "history": (0..length).map(entry).collect::<Value>() }))
    };
    let (short, long) = (scope(100), scope(1000));
    for test in [
        "at(history, e).v < 0",
        "history.exists(other, !other.ok && other.n < e.n)",
        "history.exists(other, other.n > e.n && other.n < e.n + 1)",
        "history.exists(other, other.name == e.name && other.n != e.n)",
        "history.filter(other, other.n <= e.n).reverse()[0].n < 0",
        "history.filter(other, other.n >= e.n)[0].n < 0",
        "[history, history].exists(own, own.exists(other, other.n < -e.n))",
        "e.name + '!' in history.map(other, other.name).distinct()",
        "size(history) < e.n || history[e.n].n < 0",
        "e.name.matches('^x') || captures(e.name, '(x)') != [] || owners(e, 'spec.replicas') != []",
    ] {
        let expr = parse(&format!("history.exists(e, {test})"));
        assert_eq!(long.eval(&expr), Ok(json!(false)), "{test}");
        let [few, many] = [&short, &long].map(|scope| scope.run(&expr).1.spent);
        assert!(many < few * 15, "{test}: {few} steps, then {many}");
    }
}

#[test]
fn what_would_never_end_passes_a_limit_that_nothing_hides() {
    let doubled = |step: &str| format!("['0123456789']{}", format!(".map(s, {step})").repeat(60));
    let big = "[lists.range(9000).map(n, 'abc').join('')]";
    for source in [
        "[lists.range(999)].exists(l, l.exists(a, l.exists(b, l.exists(c, a + b + c < 0)))) || true".to_owned(),
        doubled("s + s"),
        doubled("[s, s]"),
        doubled("{'a': s, 'b': s}"),
        "lists.range(1000000000)".to_owned(),
        r"lists.range(1900).all(i, 'a'.matches(r'\w{1000}' + string(i)) || true)".to_owned(),
        format!("{big}.map(s, s.replace('', s))"),
        format!("{big}.map(s, s.split('').join(s))"),
    ] {
        let outcome = Scope::new(false).eval(&parse(&source));
        assert!(matches!(outcome, Err(Failure::Limit(_))), "{source}");
    }
}

#[test]
fn names_that_build_on_one_another_do_not_raise_the_limits() {
    for step in ["v + v", "[v]"] {
        let mut scope = Scope::new(false);
        scope.set("v", &json!("0123456789"));
        let failure = (0..300).find_map(|_| scope.define("v", &parse(step)).err());
        assert!(matches!(failure, Some(Failure::Limit(_))), "{step}");
    }
}
