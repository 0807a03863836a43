//! Which of a lab's languages a learner gets.

use crate::lab::{DEFAULT_LANGUAGE, LabSource};

/// The language that was asked for, else the locale's, else English.
pub fn choose(folder: &LabSource, asked: Option<&str>) -> String {
    let wanted = asked.map_or_else(|| of_locale(|name| std::env::var(name).ok()), |asked| vec![asked.to_owned()]);
    let found = wanted.iter().find_map(|tag| best(tag, &offered(folder)));
    found.unwrap_or(DEFAULT_LANGUAGE).to_owned()
}

/// Says so if the lab has no text in the language that was asked for.
pub fn note_if_missing(folder: &LabSource, asked: Option<&str>) {
    let offered = offered(folder);
    if let Some(asked) = asked.filter(|asked| best(asked, &offered).is_none()) {
        eprintln!("This lab has no text in `{asked}`, so it is in English. It has: {}.", offered.join(", "));
    }
}

pub fn offered(folder: &LabSource) -> Vec<&str> {
    let mut languages: Vec<&str> =
        folder.files.keys().filter_map(|path| Some(path.strip_prefix("text/")?.split_once('/')?.0)).collect();
    languages.dedup();
    languages
}

/// The locale's languages, best first, by gettext's rules.
fn of_locale(variable: impl Fn(&str) -> Option<String>) -> Vec<String> {
    let set = |name| variable(name).filter(|value| !value.is_empty());
    let locale = ["LC_ALL", "LC_MESSAGES", "LANG"].into_iter().find_map(set);
    let Some(locale) = locale.filter(|locale| !matches!(locale.split('.').next(), Some("C" | "POSIX"))) else {
        return Vec::new();
    };
    set("LANGUAGE").unwrap_or_default().split(':').map(str::to_owned).chain([locale]).collect()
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

    #[test]
    fn the_locale_is_read_in_the_usual_order() {
        let first = |set: &[(&str, &str)]| {
            let tags = of_locale(|name| set.iter().find(|(key, _)| *key == name).map(|(_, value)| (*value).to_owned()));
            tags.iter().find_map(|tag| best(tag, &["en", "ja"]))
        };
        assert_eq!(first(&[("LANG", "ja_JP.UTF-8"), ("LC_ALL", "")]), Some("ja"));
        assert_eq!(first(&[("LANG", "ja_JP.UTF-8"), ("LC_MESSAGES", "en_GB")]), Some("en"));
        assert_eq!(first(&[("LANG", "en_US"), ("LANGUAGE", "fr:ja")]), Some("ja"));
        assert_eq!(first(&[("LC_ALL", "C.UTF-8"), ("LANG", "ja_JP"), ("LANGUAGE", "ja")]), None);
    }
}
