//! Filling in Tera templates.

use std::sync::LazyLock;

use serde_json::Value;
use tera::{Context, ErrorKind, Tera};

use super::Values;

pub(super) struct TemplateError {
    /// Counted from 1, within the template.
    pub line: usize,
    pub message: String,
}

/// `{#` opens a comment in Tera, but text with only that is far more often a shell's `${#list}`.
fn is_template(text: &str) -> bool {
    text.contains("{{") || text.contains("{%")
}

pub(super) fn render(text: &str, values: &Values) -> Result<String, TemplateError> {
    static TERA: LazyLock<Tera> = LazyLock::new(Tera::new);
    if !is_template(text) {
        return Ok(text.to_owned());
    }
    Context::from_serialize(values).and_then(|context| TERA.render_str(text, &context, false)).map_err(|error| {
        match error.kind() {
            ErrorKind::SyntaxError(report) | ErrorKind::RenderingError(report) => {
                TemplateError { line: report.span().start_line, message: report.message().to_owned() }
            }
            _ => TemplateError { line: 1, message: error.to_string() },
        }
    })
}

/// Like [`render`], but text that is nothing except `{{ name }}` gives that value with its own type.
pub(super) fn render_value(text: &str, values: &Values) -> Result<Value, TemplateError> {
    let name = text.strip_prefix("{{").and_then(|rest| rest.strip_suffix("}}"));
    let whole = name.and_then(|name| {
        let mut fields = name.trim().split('.');
        fields
            .next()
            .and_then(|first| values.get(first))
            .and_then(|value| fields.try_fold(value, |value, field| value.get(field)))
    });
    match whole {
        Some(value) => Ok(value.clone()),
        None => render(text, values).map(Value::String),
    }
}
