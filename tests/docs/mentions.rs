//! Every labrun command that a page mentions exists, with its flags, also where it cannot be run.

use std::collections::HashMap;

use regex::Regex;

use crate::common::User;
use crate::markdown::Page;

struct Help {
    user: User,
    /// By command, such as `class lti`.
    texts: HashMap<String, String>,
}

impl Help {
    fn of(&mut self, command: &[&str]) -> &str {
        let ask = || self.user.run(&[command, &["--help"]].concat()).expect(0).stdout;
        self.texts.entry(command.join(" ")).or_insert_with(ask)
    }

    /// The first of the words after `labrun` that labrun would not know. One in capitals stands for any.
    fn unknown_word<'a>(&mut self, words: &[&'a str]) -> Option<&'a str> {
        let mut depth = 0;
        while let Some(word) = words.get(depth).filter(|word| word.starts_with(char::is_lowercase) && **word != "help")
        {
            let Some((_, commands)) = self.of(&words[..depth]).split_once("Commands:\n") else { break };
            if !commands.contains(&format!("  {word} ")) {
                return Some(word);
            }
            depth += 1;
        }
        let help = self.of(&words[..depth]).replace('\n', " ");
        let flags = words.iter().take_while(|word| **word != "--").filter(|word| word.starts_with("--"));
        flags.copied().find(|flag| !help.contains(&format!(" {} ", flag.split('=').next().unwrap())))
    }
}

#[test]
fn every_command_and_flag_exists() {
    let mut help = Help { user: User::new(), texts: HashMap::new() };
    assert_eq!(help.unknown_word(&["class", "mark", "CLASS"]), Some("mark"));
    assert_eq!(help.unknown_word(&["class", "marks", "CLASS", "--shard"]), Some("--shard"));

    let call = Regex::new(r#"(?m)(?:^ *|\$ |\$\(|&& |-- |; do |")labrun ([^\n|>;#&)"]*)"#).unwrap();
    let (mut count, mut unknown) = (0, Vec::new());
    for page in Page::all() {
        let blocks = page.blocks.iter().filter(|block| !block.language.is_empty() && block.language != "rust");
        for code in page.spans.iter().chain(blocks.map(|block| &block.text)) {
            for found in call.captures_iter(&code.replace("\\\n", " ")) {
                count += 1;
                let word = help.unknown_word(&Vec::from_iter(found[1].split_whitespace()));
                unknown.extend(word.map(|word| format!("{}: {word} in `{}`", page.path, &found[0])));
            }
        }
    }
    assert!(count > 100, "only {count} commands were found");
    // The architecture names the hidden commands that labrun runs itself.
    unknown.retain(|line| !line.starts_with("docs/contributor/architecture.md"));
    assert!(unknown.is_empty(), "{unknown:#?}");
}
