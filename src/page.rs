//! The web page. A release has it ready-made, and any other build makes it from its sources on first use.

use std::collections::BTreeMap;

use include_dir::{Dir, DirEntry, include_dir};
use labrun_engine::{Engine, PAGE_FILES};

use crate::error::{Context, Result};

/// The texts of [`PAGE_FILES`]. `release/build` names their folder when it compiles labrun.
#[cfg(built_page)]
pub const BUILT: Option<[&str; 3]> = Some([
    include_str!(concat!(env!("LABRUN_BUILT_PAGE"), "/index.html")),
    include_str!(concat!(env!("LABRUN_BUILT_PAGE"), "/app.js")),
    include_str!(concat!(env!("LABRUN_BUILT_PAGE"), "/app.css")),
]);
#[cfg(not(built_page))]
pub const BUILT: Option<[&str; 3]> = None;

static CODE: Dir = include_dir!("$CARGO_MANIFEST_DIR/web/src");
const BESIDE_CODE: [(&str, &[u8]); 4] = [
    ("index.html", include_bytes!("../web/index.html")),
    ("package.json", include_bytes!("../web/package.json")),
    ("package-lock.json", include_bytes!("../web/package-lock.json")),
    ("tsconfig.json", include_bytes!("../web/tsconfig.json")),
];

pub struct Page {
    pub index: String,
    pub script: String,
    pub style: String,
}

pub async fn load(engine: &Engine) -> Result<Page> {
    if let Some([index, script, style]) = BUILT.map(|texts| texts.map(str::to_owned)) {
        return Ok(Page { index, script, style });
    }
    let folder = engine.build_page(sources()).await?;
    let [index, script, style] =
        PAGE_FILES.map(|name| std::fs::read_to_string(folder.join(name)).context(format!("read the page's {name}")));
    Ok(Page { index: index?, script: script?, style: style? })
}

/// By their paths below `web/`.
pub fn sources() -> BTreeMap<String, Vec<u8>> {
    let mut sources = BTreeMap::from(BESIDE_CODE.map(|(path, bytes)| (path.to_owned(), bytes.to_vec())));
    let mut pending: Vec<&DirEntry> = CODE.entries().iter().collect();
    while let Some(entry) = pending.pop() {
        pending.extend(entry.children());
        sources
            .extend(entry.as_file().map(|file| (format!("src/{}", file.path().display()), file.contents().to_vec())));
    }
    sources
}
