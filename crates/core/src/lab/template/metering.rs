//! Rewriting a template so that it pays for its own work, since Tera cannot be told to stop.
//!
//! Every value that is read or computed goes through a filter that weighs it, and every round of a loop or call of a
//! component starts by paying for its body. The output stays the same, and no line moves.

use std::collections::HashSet;
use std::fmt;

use indexmap::IndexMap;

use super::TemplateError;
use super::filters::{GROWING, PREFIX};
use super::tokens::{self, Tag, Token};

/// Tera's parser recurses once for each `elif`.
const MAX_BRANCHES: usize = 100;
/// Tera quotes the source for each call of a component that does not exist.
const MAX_COMPONENT_CALLS: usize = 200;

#[derive(Default)]
pub struct Metered<'a> {
    pub source: String,
    /// Every name that may be a variable.
    pub names: HashSet<&'a str>,
    /// Each with the line where it first stands.
    pub calls: IndexMap<Call<'a>, usize>,
    pub tag_bytes: usize,
}

/// Something that a template uses by name.
#[derive(PartialEq, Eq, Hash)]
pub enum Call<'a> {
    Filter(&'a str),
    Test(&'a str),
    Function(&'a str),
    Include,
}

impl Call<'_> {
    /// A template that renders only if the name exists. The metering filters do not, to an author.
    pub fn probe(&self) -> String {
        let tag = match self {
            Self::Filter(name) => format!("{{{{ a | {} }}}}", name.replace(PREFIX, "unknown")),
            Self::Test(name) => format!("{{{{ a is {name} }}}}"),
            Self::Function(name) => format!("{{{{ {name}() }}}}"),
            Self::Include => "{% include 'a' %}".to_owned(),
        };
        format!("{{% if false %}}{tag}{{% endif %}}")
    }
}

impl fmt::Display for Call<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Filter(name) => write!(f, "filter `{name}`"),
            Self::Test(name) => write!(f, "test `{name}`"),
            Self::Function(name) => write!(f, "function `{name}`"),
            Self::Include => f.write_str("other template to include"),
        }
    }
}

pub fn rewrite(source: &str) -> Result<Metered<'_>, TemplateError> {
    let mut rewriter = Rewriter { line: 1, ..Rewriter::default() };
    let mut counted_to = 0;
    for tag in tokens::tags(source) {
        rewriter.line += source[counted_to..tag.start].matches('\n').count();
        counted_to = tag.start;
        rewriter.tag(&tag);
        let excess = if rewriter.branches > MAX_BRANCHES {
            format!("it has more than {MAX_BRANCHES} `elif` in a row")
        } else if rewriter.component_calls > MAX_COMPONENT_CALLS {
            format!("it has more than {MAX_COMPONENT_CALLS} calls of components")
        } else {
            continue;
        };
        return Err(TemplateError { line: rewriter.line, message: excess, fix: "write it with a map or a loop" });
    }
    let Rewriter { mut metered, mut insertions, .. } = rewriter;
    insertions.sort_by_key(|(at, _)| *at);
    let mut copied_to = 0;
    for (at, text) in &insertions {
        metered.source.extend([&source[copied_to..*at], text]);
        copied_to = *at;
    }
    metered.source.push_str(&source[copied_to..]);
    Ok(metered)
}

#[derive(Default)]
struct Rewriter<'a> {
    metered: Metered<'a>,
    insertions: Vec<(usize, String)>,
    line: usize,
    /// Where the opening tag of each unfinished loop and component closes.
    bodies: Vec<usize>,
    /// The `elif`s of all unfinished `if`s, and their number when each of those began.
    branches: usize,
    branches_before: Vec<usize>,
    component_calls: usize,
}

/// What the tokens so far are inside of.
#[derive(Clone, Copy, PartialEq)]
enum Within {
    Brackets,
    /// The list that a comprehension loops over.
    Iterable,
    /// `<name key="value" />`, where only braces hold expressions.
    ComponentCall,
}

impl<'a> Rewriter<'a> {
    fn tag(&mut self, tag: &Tag<'a>) {
        self.metered.tag_bytes += tag.close - tag.start;
        self.metered.names.extend(tag.tokens.iter().filter(|token| token.is_name()).map(|token| token.text));
        let keyword = tag.tokens.first().filter(|first| tag.is_statement && first.is_name()).map(|first| first.text);
        let count = tag.tokens.len();
        let expression_start = match keyword {
            None => 0,
            Some("if") => {
                self.branches_before.push(self.branches);
                1
            }
            Some("elif") => {
                self.branches += 1;
                1
            }
            Some("endif") => {
                self.branches = self.branches_before.pop().unwrap_or_default();
                count
            }
            Some("set" | "set_global") => 2,
            Some("filter") => 1,
            Some("for") => {
                self.bodies.push(tag.close);
                tag.tokens.iter().position(|token| token.text == "in").map_or(count, |index| index + 1)
            }
            Some("component") => {
                self.bodies.push(tag.close);
                count
            }
            Some("endfor" | "endcomponent") => {
                if let Some(start) = self.bodies.pop() {
                    let bytes = tag.start - start;
                    self.insertions.push((start, format!(" %}}{{% if {bytes} | {PREFIX}body %}}{{% endif ")));
                }
                count
            }
            Some("include") => {
                self.call(Call::Include);
                count
            }
            Some(_) => count,
        };
        self.expression(tag, expression_start.min(count), keyword == Some("filter"));
    }

    fn call(&mut self, call: Call<'a>) {
        self.metered.calls.entry(call).or_insert(self.line);
    }

    /// A filter section names its one filter with no `|` before it, and nothing may follow that.
    fn expression(&mut self, tag: &Tag<'a>, start: usize, is_filter_section: bool) {
        let tokens = &tag.tokens[start..];
        let mut within: Vec<Within> = Vec::new();
        let mut follows_value = false;
        let mut is_unweighed = false;
        let mut is_naming_items = false;
        let mut subscripts = 0;
        for (index, token) in tokens.iter().enumerate() {
            let goes_on = [".", "?.", "[", "?[", "(", "="].contains(&token.text);
            if std::mem::take(&mut is_unweighed) && !goes_on {
                self.weigh(token.start, std::mem::take(&mut subscripts));
            }
            let is_in_call = within.last() == Some(&Within::ComponentCall);
            if within.last() == Some(&Within::Iterable) && follows_value && ["if", "]"].contains(&token.text) {
                within.pop();
                self.insertions.push((token.start, format!(") | {PREFIX}items(each={}) ", tag.close - tag.start)));
            }
            let is_field = index > 0 && [".", "?."].contains(&tokens[index - 1].text);
            follows_value = match token.text {
                "in" if is_naming_items => {
                    is_naming_items = false;
                    within.push(Within::Iterable);
                    self.insertions.push((token.start + token.text.len(), " (".to_owned()));
                    false
                }
                _ if is_naming_items => false,
                ">" if is_in_call => within.pop().is_some(),
                _ if is_in_call && token.text != "{" => false,
                "<" | "</" if !follows_value => {
                    self.component_calls += usize::from(token.text == "<");
                    within.push(Within::ComponentCall);
                    false
                }
                "(" | "[" | "?[" | "{" => {
                    subscripts += usize::from(follows_value && token.text.ends_with('['));
                    within.push(Within::Brackets);
                    false
                }
                ")" | "]" | "}" => {
                    within.pop();
                    is_unweighed = token.text != "}";
                    true
                }
                _ if token.is_literal() && !is_field => true,
                "not" if !is_field && tokens.get(index + 1).is_none_or(|next| next.text != "=") => follows_value,
                "for" if follows_value => {
                    is_naming_items = true;
                    false
                }
                _ if token.is_name() && !follows_value => {
                    self.name(tokens, index, is_filter_section && index == 0);
                    is_unweighed = true;
                    true
                }
                _ => false,
            };
        }
        if is_unweighed && !is_filter_section {
            self.weigh(tag.close, subscripts);
        }
    }

    fn name(&mut self, tokens: &[Token<'a>], index: usize, is_filter: bool) {
        let Token { text, start } = tokens[index];
        let before = |count: usize| index.checked_sub(count).map_or("", |index| tokens[index].text);
        let is_operator = |count: usize| before(count) == "is" && ![".", "?."].contains(&before(count + 1));
        if is_filter || before(1) == "|" {
            self.call(Call::Filter(text));
            if GROWING.iter().any(|(name, _)| *name == text) {
                self.insertions.push((start, PREFIX.to_owned()));
            }
        } else if is_operator(1) || (before(1) == "not" && is_operator(2)) {
            self.call(Call::Test(text));
        } else if tokens.get(index + 1).is_some_and(|next| next.text == "(") {
            self.call(Call::Function(text));
        }
    }

    fn weigh(&mut self, at: usize, subscripts: usize) {
        let arguments = if subscripts == 0 { String::new() } else { format!("(subscripts={subscripts})") };
        self.insertions.push((at, format!(" | {PREFIX}value{arguments} ")));
    }
}
