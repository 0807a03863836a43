//! A lab's check titles and messages in another language: `text/LANG/messages.yaml`, from the English as written.

use indexmap::IndexMap;

use super::problems::Problems;
use super::reader::{Place, Reader};
use super::{LabSource, Values};

#[derive(Default)]
pub(super) struct Messages(IndexMap<String, String>);

impl Messages {
    pub fn load(folder: &LabSource, language: &str, problems: &Problems) -> Self {
        let path = format!("text/{language}/messages.yaml");
        let reader = folder.files.get(&path).and_then(|text| Reader::open(folder.display(&path), text, problems));
        Self(reader.and_then(|reader| reader.root().typed(reader.root().raw().clone())).unwrap_or_default())
    }

    /// The translation of what is written at `place`, filled in, or else `english`.
    pub fn translate(&self, english: String, place: &Place, values: &Values, problems: &Problems) -> String {
        // A message that is only a parameter was written where the parameter was given.
        let written = place.raw().as_str().and_then(|written| self.0.get(written));
        let Some(translation) = written.or_else(|| self.0.get(&english)) else { return english };
        if place.spend(translation.len()).is_none() {
            return english;
        }
        problems.templates.render(translation, values).unwrap_or_else(|error| {
            place.problem(format!("its translation in messages.yaml is wrong: {}", error.message), error.fix);
            english
        })
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Lab, Test};
    use super::*;

    #[test]
    fn op_scale_is_whole_in_japanese() {
        let folder = LabSource::built_in("op-scale");
        let [english, japanese] = ["en", "ja"].map(|language| Lab::load(&folder, "", language).unwrap());
        let code = |text: &str| {
            let spans = text.split('`').skip(1).step_by(2).filter(|span| !span.is_empty() && !span.contains('<'));
            spans.map(str::to_owned).collect::<std::collections::BTreeSet<_>>()
        };
        for (english, japanese) in english.steps.iter().zip(&japanese.steps) {
            assert!(!japanese.title.is_ascii(), "{}", english.id);
            assert_eq!(code(&english.text), code(&japanese.text), "{}", english.id);
            assert_eq!(english.hints.len(), japanese.hints.len(), "{}", english.id);
            for check in japanese.checks.iter().filter(|check| !matches!(check.test, Test::Present)) {
                let mistakes = check.mistakes.iter().map(|(_, message)| message);
                let (wrong, fallback) = match &check.test {
                    Test::Answer(answer) => (&answer.wrong[..], Some(&answer.fallback)),
                    Test::Happened { index, .. } => {
                        (&[][..], Some(&japanese.scopes[check.scope].happenings[*index].fallback))
                    }
                    _ => (&[][..], None),
                };
                let mistakes = mistakes.chain(wrong.iter().map(|(_, message)| message));
                for text in mistakes.chain(check.message.as_ref().or(fallback)).chain([&check.title]) {
                    assert!(!text.is_ascii(), "text/ja/messages.yaml has no translation of: {text}");
                }
            }
        }
    }
}
