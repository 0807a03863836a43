//! Bytes to text: byte order marks, UTF-16 and line endings.

use std::sync::LazyLock;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use regex::Regex;

/// Decodes a text file and gives it `\n` line endings.
///
/// Bytes that are not UTF-8 become U+FFFD, so a comment in a legacy encoding does no harm.
pub fn decode(bytes: &[u8]) -> Result<String, String> {
    let (encoding, start) = Encoding::for_bom(bytes).unwrap_or_else(|| (unmarked(bytes), 0));
    let (text, _) = encoding.decode_without_bom_handling(&bytes[start..]);
    if text.contains('\0') {
        return Err("it is not a text file, or it mixes UTF-8 with UTF-16".to_owned());
    }
    // Joining files leaves marks in the middle, and converting twice leaves two carriage returns.
    Ok(text.replace('\u{feff}', "").replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n"))
}

/// UTF-16 without a mark shows as a zero in every other byte.
fn unmarked(bytes: &[u8]) -> &'static Encoding {
    let zeros = |offset: usize| bytes.iter().skip(offset).step_by(2).filter(|byte| **byte == 0).count();
    let half = bytes.len() / 4;
    match (zeros(0) > half, zeros(1) > half) {
        (false, true) => UTF_16LE,
        (true, false) => UTF_16BE,
        _ => UTF_8,
    }
}

/// Removes the colour codes that a program meant for a terminal.
pub fn strip_escapes(text: &str) -> String {
    static ESCAPE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\x1b(\[[0-9;?]*[A-Za-z]|\(B)").expect("the pattern is valid"));
    if text.contains('\x1b') { ESCAPE.replace_all(text, "").into_owned() } else { text.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_common_encoding_reads_alike() {
        let text = "key=値\r\nnext=2\r\n";
        let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [
            text.as_bytes().to_vec(),
            [b"\xef\xbb\xbf", text.as_bytes()].concat(),
            [b"\xff\xfe", &little[..]].concat(),
            [b"\xfe\xff", &big[..]].concat(),
            text.replace("\r\n", "\r").into_bytes(),
            little,
            big,
        ] {
            assert_eq!(decode(&bytes).unwrap(), "key=値\nnext=2\n");
        }
    }

    #[test]
    fn a_binary_file_is_refused() {
        assert!(decode(b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0").is_err());
    }

    #[test]
    fn colours_are_dropped() {
        assert_eq!(strip_escapes("\x1b[1;32mOK\x1b(B\x1b[m a"), "OK a");
    }
}
