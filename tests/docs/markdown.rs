//! Reading the pages.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::common::project;

#[derive(Default)]
pub struct Page {
    /// From the project's root.
    pub path: String,
    pub links: Vec<String>,
    pub anchors: Vec<String>,
    /// Code within sentences and tables.
    pub spans: Vec<String>,
    pub blocks: Vec<Block>,
}

pub struct Block {
    pub language: String,
    pub text: String,
    /// Whether a comment before it says why it is not run.
    pub is_excused: bool,
}

impl Page {
    pub fn read(path: &str) -> Self {
        let source = std::fs::read_to_string(project(path)).unwrap();
        let mut page = Self { path: path.to_owned(), ..Self::default() };
        let (mut text, mut language, mut is_excused) = (String::new(), String::new(), false);
        for event in Parser::new_ext(&source, Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into())
                }
                Event::Start(Tag::Heading { .. }) => text.clear(),
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(name))) => {
                    (text, language) = (String::new(), name.into())
                }
                Event::Html(comment) => is_excused = comment.trim().starts_with("<!-- not run: "),
                Event::Text(words) => text += &words,
                Event::Code(code) => {
                    text += &code;
                    page.spans.push(code.into());
                }
                Event::End(TagEnd::Heading(_)) => page.anchors.push(anchor(&text)),
                Event::End(TagEnd::CodeBlock) => {
                    let (language, is_excused) = (std::mem::take(&mut language), std::mem::take(&mut is_excused));
                    page.blocks.push(Block { language, text: text.clone(), is_excused });
                }
                _ => {}
            }
        }
        page
    }

    pub fn all() -> Vec<Self> {
        let files = ["README.md", "docs", "examples"].into_iter().flat_map(|top| walkdir::WalkDir::new(project(top)));
        let paths = files.map(|file| file.unwrap().path().strip_prefix(project("")).unwrap().display().to_string());
        paths.filter(|path| path.ends_with(".md")).map(|path| Self::read(&path)).collect()
    }

    /// The commands that a reader would paste, and that can be run here.
    pub fn script(&self) -> String {
        let runnable = self.blocks.iter().filter(|block| block.language == "sh" && !block.is_excused);
        runnable.map(|block| block.text.as_str()).collect()
    }
}

/// As GitHub makes one from a heading.
fn anchor(heading: &str) -> String {
    heading.to_lowercase().replace(|it: char| !it.is_alphanumeric() && !" -_".contains(it), "").replace(' ', "-")
}
