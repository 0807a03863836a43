//! Reading zips and tarballs that nobody vouches for. Every limit is on the bytes that really come.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

use labrun_core::hand_in::{RECORD_FILE, RECORD_START};
use zip::result::ZipError;
use zip::{CompressionMethod, ZipArchive};

use super::submissions::escape;
use super::unpacked::{MAX_UPLOAD, Unpacked, Usage, blame, ensure, parts};
use crate::error::{Error, Result};

/// In bytes, of a zip's list of its entries, which is held in memory.
const MAX_INDEX: u64 = 32 << 20;
/// In bytes, of what comes before an entry of a tarball, which is held in memory too.
const MAX_HEADER: u64 = 1 << 20;
const TAR_BLOCK: u64 = 512;

/// A file's name without its ending, if that is an archive's or a record's.
pub fn stem(name: &str) -> Option<&str> {
    let (stem, ending) = name.rsplit_once('.')?;
    match ending.to_ascii_lowercase().as_str() {
        "zip" | "tar" | "tgz" | "tbz" | "tbz2" | "tzst" | "txz" | "rar" | "7z" | "labrun" => Some(stem),
        // A second upload of `work.tar.gz` is `work.tar-1.gz`.
        "gz" | "bz2" | "zst" | "xz" => stem.to_ascii_lowercase().rfind(".tar").map(|end| &stem[..end]),
        _ => None,
    }
}

/// Unpacks an archive, or a record as if it were one. What it is goes by its first bytes, not by its name.
pub fn unpack(mut file: File, into: &mut Unpacked, usage: &mut Usage) -> Result<()> {
    usage.count_archive()?;
    let size = file.metadata().map_err(blame)?.len();
    ensure(size <= MAX_UPLOAD, || format!("it is larger than the limit of {} MiB", MAX_UPLOAD >> 20))?;
    let mut start = Vec::new();
    file.rewind().and_then(|()| (&file).take(TAR_BLOCK).read_to_end(&mut start)).map_err(blame)?;
    file.rewind().map_err(blame)?;
    let unknown = |what: &str| Err(Error::submission(format!("it is {what}, and labrun opens only zips and tarballs")));
    match start.as_slice() {
        [] => Err(Error::submission("it is empty")),
        _ if start.get(257..262) == Some(b"ustar") => untar(BufReader::new(file), into, usage),
        [b'P', b'K', ..] => unzip(Zip::open(file)?, size, into, usage),
        [0x1f, 0x8b, ..] => untar(flate2::read::MultiGzDecoder::new(file), into, usage),
        [b'B', b'Z', b'h', ..] => untar(bzip2::read::MultiBzDecoder::new(file), into, usage),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => untar(zstd::Decoder::new(file).map_err(blame)?, into, usage),
        [b'R', b'a', b'r', b'!', ..] => unknown("a RAR archive"),
        [b'7', b'z', 0xbc, 0xaf, ..] => unknown("a 7-Zip archive"),
        [0xfd, b'7', b'z', b'X', b'Z', ..] => Err(Error::submission("it is compressed with xz; use gzip, or a zip")),
        _ if start.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&start).starts_with(RECORD_START) => {
            into.add(RECORD_FILE, SystemTime::UNIX_EPOCH, file, usage)
        }
        _ => Err(Error::submission("it is not a zip, a tarball or a hand-in's record")),
    }
}

/// Fails once more has been read than its owner allows.
struct Metered<R> {
    inner: R,
    allowed: Arc<AtomicU64>,
}

impl<R: Read> Read for Metered<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.inner.read(buffer)?;
        let left = self.allowed.load(Ordering::Relaxed).checked_sub(read as u64);
        self.allowed.store(left.unwrap_or(0), Ordering::Relaxed);
        left.map(|_| read).ok_or_else(|| io::Error::other("its headers are past the limit, or its entries overlap"))
    }
}

impl<R: Seek> Seek for Metered<R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.inner.seek(to)
    }
}

pub struct Zip {
    archive: ZipArchive<Metered<BufReader<File>>>,
    allowed: Arc<AtomicU64>,
}

pub struct ZipEntry {
    pub index: usize,
    pub name: String,
    pub modified: SystemTime,
    pub is_link: bool,
}

impl Zip {
    pub fn open(file: File) -> Result<Self> {
        let allowed = Arc::new(AtomicU64::new(MAX_INDEX));
        let archive = ZipArchive::new(Metered { inner: BufReader::new(file), allowed: Arc::clone(&allowed) });
        let archive = archive.map_err(blame_zip)?;
        allowed.store(u64::MAX, Ordering::Relaxed);
        Ok(Self { archive, allowed })
    }

    /// Without folders and clutter.
    pub fn entries(&self) -> Result<Vec<ZipEntry>> {
        let mut entries = Vec::new();
        for index in 0..self.archive.len() {
            let entry = self.archive.by_index_data(index).map_err(blame_zip)?;
            // Many programs write UTF-8 without the flag that says so.
            let name = str::from_utf8(entry.name_raw()).map(Into::into).or_else(|_| entry.name());
            let name = name.map_or_else(|_| escape(entry.name_raw()), Into::into);
            if parts(&name).is_some() {
                let modified = entry.last_modified().and_then(time_of).unwrap_or(SystemTime::UNIX_EPOCH);
                entries.push(ZipEntry { index, name, modified, is_link: entry.is_symlink() });
            }
        }
        Ok(entries)
    }

    pub fn read(&mut self, index: usize) -> Result<impl Read> {
        let entry = self.archive.by_index_data(index).map_err(blame_zip)?;
        ensure(!entry.encrypted(), || "it is encrypted, and labrun takes no password".to_owned())?;
        let method = entry.compression();
        ensure([CompressionMethod::STORE, CompressionMethod::DEFLATE].contains(&method), || {
            format!("it is compressed by another method than Deflate ({method})")
        })?;
        self.archive.by_index(index).map_err(blame_zip)
    }
}

/// A zip's times have no zone, and serve only to put its entries in order.
fn time_of(time: zip::DateTime) -> Option<SystemTime> {
    let [month, day, hour, minute, second] =
        [time.month(), time.day(), time.hour(), time.minute(), time.second()].map(u8::cast_signed);
    let time = jiff::civil::DateTime::new(time.year().cast_signed(), month, day, hour, minute, second, 0).ok()?;
    jiff::tz::Offset::UTC.to_timestamp(time).ok().map(Into::into)
}

fn blame_zip(error: ZipError) -> Error {
    match error {
        ZipError::Io(error) => blame(error),
        other => blame(io::Error::other(other)),
    }
}

fn unzip(mut zip: Zip, size: u64, into: &mut Unpacked, usage: &mut Usage) -> Result<()> {
    // Entries that overlap could have the same bytes inflated thousands of times.
    zip.allowed.store(2 * size + MAX_HEADER, Ordering::Relaxed);
    for ZipEntry { index, name, modified, is_link } in zip.entries()? {
        if is_link {
            into.leave_out(&name, "is not an ordinary file");
        } else {
            into.add(&name, modified, zip.read(index)?, usage)?;
        }
    }
    Ok(())
}

fn untar(stream: impl Read, into: &mut Unpacked, usage: &mut Usage) -> Result<()> {
    let allowed = Arc::new(AtomicU64::new(MAX_HEADER));
    let mut archive = tar::Archive::new(Metered { inner: stream, allowed: Arc::clone(&allowed) });
    let cut_short = || "it is cut short".to_owned();
    for entry in archive.entries().map_err(blame)? {
        let mut entry = entry.map_err(blame)?;
        let size = entry.size();
        usage.count_expanded(size.saturating_add(MAX_HEADER - allowed.swap(size, Ordering::Relaxed)))?;
        let name = escape(&entry.path_bytes());
        let seconds = entry.header().mtime().unwrap_or(0).min(u32::MAX.into());
        let kind = entry.header().entry_type();
        let mut content = (&mut entry).take(size);
        if kind.is_file() || kind.is_gnu_sparse() {
            into.add(&name, SystemTime::UNIX_EPOCH + Duration::from_secs(seconds), &mut content, usage)?;
        } else if !kind.is_dir() && !kind.is_pax_global_extensions() {
            into.leave_out(&name, "is not an ordinary file");
        }
        io::copy(&mut content, &mut io::sink()).map_err(blame)?;
        ensure(content.limit() == 0, cut_short)?;
        allowed.store(MAX_HEADER, Ordering::Relaxed);
    }
    // The second of the two closing blocks is still to come, and after it the checksum of a compressed stream.
    let rest = io::copy(&mut archive.into_inner().inner.take(MAX_HEADER), &mut io::sink()).map_err(blame)?;
    ensure(rest >= TAR_BLOCK, cut_short)
}
