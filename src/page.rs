//! The web page's sources, which are built into labrun.

use std::collections::BTreeMap;

use include_dir::{Dir, DirEntry, include_dir};

static CODE: Dir = include_dir!("$CARGO_MANIFEST_DIR/web/src");
const BESIDE_CODE: [(&str, &[u8]); 4] = [
    ("index.html", include_bytes!("../web/index.html")),
    ("package.json", include_bytes!("../web/package.json")),
    ("package-lock.json", include_bytes!("../web/package-lock.json")),
    ("tsconfig.json", include_bytes!("../web/tsconfig.json")),
];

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
