//! Which of a lab's languages a learner gets.

use crate::event::Progress;
use crate::host::Host;
use crate::lab::{DEFAULT_LANGUAGE, LabSource};

/// The language that was asked for, else the first of `preferred` that the lab has, else English.
pub fn choose(source: &LabSource, asked: Option<&str>, preferred: &[String]) -> String {
    let offered = source.languages();
    let found = match asked {
        Some(asked) => best(asked, &offered),
        None => preferred.iter().find_map(|tag| best(tag, &offered)),
    };
    found.unwrap_or(DEFAULT_LANGUAGE).to_owned()
}

/// Says so if the lab has no text in the language that was asked for.
pub(super) fn note_if_missing(host: &Host, source: &LabSource, asked: Option<&str>) {
    let offered = source.languages();
    if let Some(asked) = asked.filter(|asked| best(asked, &offered).is_none()) {
        let offered = offered.into_iter().map(str::to_owned).collect();
        host.tell(Progress::LanguageMissing { asked: asked.to_owned(), offered });
    }
}

/// `pt_BR.UTF-8` gets `pt-BR`, else `pt`, else any other `pt-`.
fn best<'a>(tag: &str, offered: &[&'a str]) -> Option<&'a str> {
    let whole = |tag: &str| tag.split(['.', '@']).next().unwrap_or_default().replace('_', "-").to_lowercase();
    let primary = |tag: &str| whole(tag).split('-').next().unwrap_or_default().to_owned();
    let related = offered.iter().copied().filter(|language| primary(language) == primary(tag));
    related.min_by_key(|language| (whole(language) != whole(tag), language.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tag_gets_the_nearest_language() {
        let offered = ["en", "ja", "pt-BR", "pt", "zh-CN"];
        for (tag, language) in [
            ("ja_JP.UTF-8", Some("ja")),
            ("JA", Some("ja")),
            ("pt_BR", Some("pt-BR")),
            ("pt_PT@euro", Some("pt")),
            ("zh", Some("zh-CN")),
            ("jam", None),
            ("", None),
        ] {
            assert_eq!(best(tag, &offered), language, "{tag}");
        }
    }
}
