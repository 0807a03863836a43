//! Writing a zip.

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::error::{Context, Result};

pub fn zip<'a>(files: impl IntoIterator<Item = (&'a str, &'a [u8])>) -> Result<Vec<u8>> {
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Deflated);
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in files {
        let what = format!("put {path} into a zip");
        archive.start_file(path, options).context(&what)?;
        archive.write_all(bytes).context(what)?;
    }
    Ok(archive.finish().context("write a zip")?.into_inner())
}
