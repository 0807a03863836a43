//! Links within the project.

use std::path::PathBuf;

use crate::common::project;
use crate::markdown::Page;

/// The file that a link on `page` leads to, if it exists, and the anchor in it.
fn follow<'a>(page: &Page, link: &'a str) -> (Option<PathBuf>, &'a str) {
    let (path, anchor) = link.split_once('#').unwrap_or((link, ""));
    let own = project(&page.path);
    (if path.is_empty() { own } else { own.with_file_name(path) }.canonicalize().ok(), anchor)
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut broken = Vec::new();
    for page in Page::all() {
        for link in page.links.iter().filter(|link| !link.contains("://")) {
            let (file, anchor) = follow(&page, link);
            let has_anchor = |file: PathBuf| Page::read(file.to_str().unwrap()).anchors.iter().any(|it| it == anchor);
            if !file.is_some_and(|file| anchor.is_empty() || has_anchor(file)) {
                broken.push(format!("{}: {link}", page.path));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_contents_list_every_page() {
    let contents = Page::read("docs/README.md");
    let listed = Vec::from_iter(contents.links.iter().filter_map(|link| follow(&contents, link).0));
    for page in Page::all().iter().filter(|page| !page.path.ends_with("README.md")) {
        assert!(listed.contains(&project(&page.path).canonicalize().unwrap()), "{} is not listed", page.path);
    }
}
