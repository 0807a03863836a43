//! Filling in Tera templates, within a budget.

mod filters;
mod metering;
#[cfg(test)]
mod tests;
mod tokens;

use std::cell::OnceCell;

use serde_json::Value;
use tera::{Context, ErrorKind, Tera};

use super::Values;
use super::limits::{self, Budget, MAX_VALUE, TOO_MUCH_WORK, TOO_MUCH_WORK_FIX};

const FIX: &str = "use a variable that the lab declares, or put literal braces inside {% raw %} and {% endraw %}";
/// The work of parsing one byte of a tag, and of starting on a template.
const PARSING: usize = 16;
const STARTING: usize = 1000;
/// The name under which Tera gives a template all of its variables.
const WHOLE_CONTEXT: &str = "__tera_context";

#[derive(Debug, PartialEq)]
pub struct TemplateError {
    /// Counted from 1, within the template.
    pub line: usize,
    pub message: String,
    pub fix: &'static str,
}

impl From<tera::Error> for TemplateError {
    fn from(error: tera::Error) -> Self {
        match error.kind() {
            ErrorKind::SyntaxError(report) | ErrorKind::RenderingError(report) => {
                let fix = if report.message().contains("exceeds the limit") { TOO_MUCH_WORK_FIX } else { FIX };
                Self { line: report.span().start_line, message: report.message().to_owned(), fix }
            }
            _ => Self { line: 1, message: error.to_string(), fix: FIX },
        }
    }
}

impl TemplateError {
    fn limit(message: impl Into<String>) -> Self {
        Self { line: 1, message: message.into(), fix: TOO_MUCH_WORK_FIX }
    }
}

/// The templates of one lab, which share a budget.
#[derive(Default)]
pub struct Templates {
    budget: Budget,
    tera: OnceCell<Tera>,
}

/// `{#` opens a comment in Tera, but text with only that is far more often a shell's `${#list}`.
fn is_template(text: &str) -> bool {
    text.contains("{{") || text.contains("{%")
}

impl Templates {
    pub(super) fn budget(&self) -> &Budget {
        &self.budget
    }

    pub fn render(&self, text: &str, values: &Values) -> Result<String, TemplateError> {
        if !is_template(text) {
            return Ok(text.to_owned());
        }
        let tera = self.tera.get_or_init(|| filters::metering_tera(&self.budget));
        let metered = metering::rewrite(text)?;
        let used = || metered.names.iter().filter_map(|name| values.get_key_value(*name));
        let copied: usize = used().map(|(_, value)| limits::weight(value)).sum();
        self.spend(STARTING + text.len() + PARSING * metered.tag_bytes + copied)?;
        // Tera quotes the source for each call of an unknown name, so each name is tried alone first.
        for (call, line) in &metered.calls {
            self.spend(STARTING)?;
            if tera.render_str(&call.probe(), &Context::new(), false).is_err() {
                return Err(TemplateError { line: *line, message: format!("there is no {call}"), fix: FIX });
            }
        }
        let mut context = Context::new();
        if metered.names.contains(WHOLE_CONTEXT) {
            self.spend(limits::weight(values))?;
            context = Context::from_serialize(values)?;
        }
        used().for_each(|(name, value)| context.insert(name.clone(), value));
        let filled = match tera.render_str(&metered.source, &context, false) {
            Ok(filled) => filled,
            Err(error) if self.budget.is_spent() => {
                return Err(TemplateError { fix: TOO_MUCH_WORK_FIX, ..error.into() });
            }
            Err(error) => return Err(self.as_written(error, text, values)),
        };
        if filled.len() > MAX_VALUE { Err(TemplateError::limit(limits::value_too_large())) } else { Ok(filled) }
    }

    /// The same error in terms of what the author wrote, which does no more work before it than the metered form did.
    fn as_written(&self, error: tera::Error, text: &str, values: &Values) -> TemplateError {
        self.budget.spend(limits::weight(values));
        let mut tera = Tera::new();
        let outcome = match error.kind() {
            ErrorKind::RenderingError(_) => {
                Context::from_serialize(values).and_then(|context| tera.render_str(text, &context, false)).map(drop)
            }
            _ => tera.add_raw_template("template", text),
        };
        outcome.err().unwrap_or(error).into()
    }

    /// Like [`Self::render`], but text that is nothing except `{{ name }}` gives that value with its own type.
    pub fn render_value(&self, text: &str, values: &Values) -> Result<Value, TemplateError> {
        let name = text.strip_prefix("{{").and_then(|rest| rest.strip_suffix("}}"));
        let whole = name.and_then(|name| {
            let mut fields = name.trim().split('.');
            fields
                .next()
                .and_then(|first| values.get(first))
                .and_then(|value| fields.try_fold(value, |value, field| value.get(field)))
        });
        match whole {
            // A value takes several times its weight in memory.
            Some(value) => self.spend(limits::VALUE_WEIGHT * limits::weight(value)).map(|()| value.clone()),
            None => self.render(text, values).map(Value::String),
        }
    }

    fn spend(&self, work: usize) -> Result<(), TemplateError> {
        if self.budget.spend(work) { Ok(()) } else { Err(TemplateError::limit(TOO_MUCH_WORK)) }
    }
}
