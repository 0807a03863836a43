//! Bytes to text: byte order marks and line endings.

use std::sync::LazyLock;

use encoding_rs::UTF_8;
use regex::Regex;

/// Decodes UTF-8, or what a byte order mark names, and gives the text `\n` line endings.
///
/// Other bytes become U+FFFD, as they do for kubectl, so a comment in a legacy encoding does no harm.
pub fn decode(bytes: &[u8]) -> Result<String, String> {
    let (text, ..) = UTF_8.decode(bytes);
    if text.contains('\0') {
        return Err(
            "it is not a text file: it holds NUL bytes, as a binary file does, or UTF-16 that lacks a byte order \
            mark or is mixed with UTF-8. Save it as UTF-8"
                .to_owned(),
        );
    }
    // Joining files leaves marks in the middle, and converting twice leaves two carriage returns.
    Ok(text.replace('\u{feff}', "").replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n"))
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
        ] {
            assert_eq!(decode(&bytes).unwrap(), "key=値\nnext=2\n");
        }
    }

    #[test]
    fn an_encoding_is_never_guessed() {
        for bytes in [&b"\x7fELF\x02\x01\x01\0\0"[..], b"a\0=\x001\0"] {
            assert!(decode(bytes).unwrap_err().contains("NUL bytes"));
        }
    }

    #[test]
    fn colours_are_dropped() {
        assert_eq!(strip_escapes("\x1b[1;32mOK\x1b(B\x1b[m a"), "OK a");
    }
}
