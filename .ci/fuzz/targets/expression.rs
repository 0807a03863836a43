//! A CEL expression, parsed and evaluated.
#![no_main]

use labrun_core::expr::{self, Expr, Scope};

libfuzzer_sys::fuzz_target!(|source: &str| {
    let _ = expr::field_path(source);
    let Ok(parsed) = Expr::parse(source, "") else { return };
    parsed.bad_calls();
    let mut scope = Scope::new(false);
    for name in parsed.names() {
        scope.set_evidence(&name, &serde_json::json!([{ "n": 1, "ok": true, "name": "a" }, 2.5, "500m"]));
    }
    let _ = scope.eval(&parsed);
});
