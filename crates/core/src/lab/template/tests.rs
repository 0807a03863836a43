use serde_json::json;

use super::*;

fn values() -> Values {
    let values = json!({"n": 3, "s": "a b", "l": [1, 2, 3], "m": {"k": "v", "not": 1, "is": 2}, "if": 4});
    values.as_object().unwrap().clone()
}

fn metered(text: &str) -> Result<String, TemplateError> {
    Templates::default().render(text, &values())
}

fn unmetered(text: &str) -> Result<String, TemplateError> {
    Ok(Tera::new().render_str(text, &Context::from_serialize(&values()).unwrap(), false)?)
}

#[test]
fn metering_changes_no_output() {
    for text in [
        "{{ n + 1 }} {{ -n ** 2 }} {{ (n - 1) // 2 }} {{ s ~ n }} {{ l[0] }}{{ l[1:][n - 3] }} {{ m.k | upper }}{{ if }}",
        "{{ m.not + m.is }} {{ m?.x?.y or 'none' }} {{ x | default(value=n) }} {{ x is defined }} {{ n is not odd }}",
        "{{ 1 not in l }} {{ not n }} {{ s if n < 2 else l }} {{ {true: n, 'a': [n, ...l] }['a'] }} {{ 1.5 * n }}",
        "a {%- for i in l -%} \n {{ i }}{% if loop.last %}.{% elif i > 1 %}{% continue %}{% endif %} {%- endfor %} b",
        "{% for k, v in {'a': n} %}{{ k }}{{ v }}{% else %}none{% endfor %}{% for i in [] %}{% else %}x{% endfor %}",
        "{{ [i * n for i in l if i != 2] }} {{ [k for k, v in {'a': 1}] }} {{ [i for i in range(end=n)] | join(sep='-') }}",
        "{% set x = s | replace(from=' ', to=s) %}{{ x }}{% set y | upper | indent(width=2) %}a\nb{% endset %}{{ y }}",
        "{% filter replace(from='a', to=s) %}banana{% endfilter %}{% filter upper %}a{% endfilter %}",
        "{% raw %}{{ a }}{% for %}{% endraw %}{# {{ b }} #}{{ '}} \\' %}' ~ s }}{ {{- n -}} }",
        "{% component b(x, y=1) %}<{{ x }}{{ y }}>{% endcomponent %}{{ <b x={n + 1} y={2} /> }}{% set x = 1 %}{{ <b x /> }}",
        "{% component c() %}[{{ body }}]{% endcomponent c %}{% <c> %}{{ s }}{% </c> %}",
        "{% for i in range(end=5000) %}name: pod-{{ i }}-{{ l[i % 3] }}\n{% endfor %}",
    ] {
        assert_eq!(metered(text), Ok(unmetered(text).unwrap()), "{text}");
    }
}

#[test]
fn errors_are_about_what_the_author_wrote() {
    for text in ["\n{{ absent }}", "\n\n{{ m.absent }}", "{{ n + }}", "{% for i in l %}", "{{ s | join }}", "{{ n n }}"]
    {
        assert_eq!(metered(text), Err(unmetered(text).unwrap_err()), "{text}");
    }
    let unknown = metered(&format!("\n{}", "{{ n | uper }}".repeat(20_000))).unwrap_err();
    assert_eq!((unknown.line, unknown.message.as_str()), (2, "there is no filter `uper`"));
}

#[test]
fn metering_changes_no_generated_template() {
    const VALUES: [&str; 16] = [
        "n",
        "s",
        "l",
        "m.k",
        "x",
        "2",
        "'a'",
        "l[0]",
        "l[1:]",
        "(n)",
        "-n",
        "not n",
        "[n, s]",
        "range(end=n)",
        "[i for i in l]",
        "m.x",
    ];
    const LINKS: [&str; 14] = [
        "+",
        "*",
        "~",
        "<",
        "==",
        "and",
        "or",
        "in",
        "not in",
        "if n else",
        "| str ~",
        "is defined and",
        "is not none or",
        "| default(value=1) +",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    let mut rendered = 0;
    for _ in 0..1500 {
        let mut expression = random.choice(VALUES).unwrap().to_owned();
        for _ in 0..random.usize(..3) {
            expression += &format!(" {} {}", random.choice(LINKS).unwrap(), random.choice(VALUES).unwrap());
        }
        let frames =
            ["{{ @ }}", "{% if @ %}y{% endif %}", "{% set v = @ %}{{ v }}", "{% for i in @ -%} {{ i }}{% endfor %}"];
        let text = random.choice(frames).unwrap().replace('@', &expression);
        let outcome = metered(&text);
        // Tera refuses this on sight. Once it is rewritten, it renders as it would with brackets.
        if !text.contains("~ -") {
            assert_eq!(outcome, unmetered(&text), "{text}");
        }
        rendered += usize::from(outcome.is_ok());
    }
    assert!(rendered > 500, "{rendered}");
}

#[test]
fn runaway_templates_are_stopped() {
    let repeated = |body: &str| format!("{{% set_global a = s %}}{{% for i in range(end=9999) %}}{body}{{% endfor %}}");
    let big = "{% set r = range(end=90000) %}{% set t = r | join(sep=',') %}";
    let calls = "{{ <c n={n - 1} /> }}".repeat(9);
    for text in [
        repeated("{% for j in range(end=9999) %}{% for k in range(end=9999) %}{% endfor %}{% endfor %}"),
        format!("{}{}", "{% for i in 'abcdefghij' %}".repeat(12), "{% endfor %}".repeat(12)),
        repeated("{% set_global a = a ~ a %}"),
        repeated("{% set_global a = [a, a] %}"),
        repeated("{% set_global a = {'k': a} %}"),
        repeated("{% set_global a %}{{ a }}{{ a }}{% endset %}"),
        repeated(&"text".repeat(50_000)),
        format!("{{% set if = s %}}{}", "{% set if = if ~ if %}".repeat(60)),
        format!("{{{{ s{} }}}}", " | replace(from='', to='0123456789')".repeat(20)),
        format!("{big}{{{{ r | join(sep=t) }}}}"),
        format!("{big}{{{{ t | replace(from=',', to='\\n') | indent(width=1000) }}}}"),
        format!("{big}{{% filter replace(from=',', to=t) %}}{{{{ t }}}}{{% endfilter %}}"),
        format!("{big}{{{{ [[1 for j in r] for i in r] | length }}}}"),
        format!("{big}{{% for i in r %}}{{% if t[1:][0] %}}{{% endif %}}{{% endfor %}}"),
        format!(
            "{{% component c(n) %}}{{% if n > 0 %}}{calls}{{% endif %}}{{% endcomponent %}}{{{{ <c n={{15}} /> }}}}"
        ),
    ] {
        let error = metered(&text).err();
        assert_eq!(error.as_ref().map(|error| error.fix), Some(TOO_MUCH_WORK_FIX), "{text:.200}: {error:?}");
    }
}

#[test]
fn deep_templates_do_not_overflow_the_stack() {
    let branches = |count| format!("{{% if x %}}{}{{% endif %}}", "{% elif x %}".repeat(count));
    assert_eq!(metered(&branches(100)), Ok(String::new()));
    for text in [
        branches(101),
        branches(50_000),
        format!("{{{{ n{} }}}}", " + 1".repeat(100_000)),
        format!("{{{{ {} }}}}", "(".repeat(100_000)),
        "{% if n %}".repeat(50_000),
        "{% component c() %}{{ <c /> }}{% endcomponent %}{{ <c /> }}".to_owned(),
    ] {
        assert!(metered(&text).is_err(), "{text:.200}");
    }
}
