//! The text of an input file.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::{InputError, limits};

/// A decoded file, with the name that messages call it by.
#[derive(Debug)]
pub struct Source {
    pub name: String,
    pub text: String,
}

impl Source {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self { name: name.into(), text: text.into() }
    }

    /// Reads UTF-8, UTF-16 with a byte-order mark, or XML in the encoding that it declares.
    pub fn read(path: &Path) -> Result<Self, InputError> {
        let name = path.display().to_string();
        let bytes = read_within_limit(path).map_err(|cause| {
            let cure = match cause.kind() {
                io::ErrorKind::NotFound => "check the path; one in a TOML file is relative to that file",
                io::ErrorKind::FileTooLarge => "split it into smaller files",
                io::ErrorKind::OutOfMemory => "use a machine with more memory, or a smaller file",
                _ => "name a file that you may read",
            };
            InputError::new(format!("cannot read it: {cause}"), cure).in_file(&name)
        })?;
        let (text, _, malformed) = declared_encoding(&bytes).unwrap_or(encoding_rs::UTF_8).decode(&bytes);
        let source = match text {
            // A second copy of a large file would double the peak memory.
            Cow::Borrowed(text) if text.len() == bytes.len() => {
                Self::new(name, String::from_utf8(bytes).unwrap_or_default())
            }
            text => Self::new(name, text),
        };
        if malformed || source.text.contains('\0') {
            let offset = source.text.find([char::REPLACEMENT_CHARACTER, '\0']).unwrap_or(0);
            return Err(source.error_at(offset, "this is not UTF-8 text", "save the file as UTF-8"));
        }
        Ok(source)
    }

    /// An error about the file as a whole.
    pub fn error(&self, problem: impl Into<String>, cure: impl Into<String>) -> InputError {
        InputError::new(problem, cure).in_file(&self.name)
    }

    /// An error at a byte of the text.
    pub fn error_at(&self, offset: usize, problem: impl Into<String>, cure: impl Into<String>) -> InputError {
        self.error(problem, cure).at(&self.text, offset)
    }

    /// Gives a place in this file to an error that was found without it.
    pub fn place(&self, error: InputError, offset: usize) -> InputError {
        error.in_file(&self.name).at(&self.text, offset)
    }

    /// Where `part`, a slice of the text, begins.
    pub fn offset_of(&self, part: &str) -> usize {
        part.as_ptr().addr().saturating_sub(self.text.as_ptr().addr())
    }
}

fn declared_encoding(bytes: &[u8]) -> Option<&'static encoding_rs::Encoding> {
    let declaration = bytes.strip_prefix(b"<?xml")?.split(|&byte| byte == b'>').next()?;
    let label = str::from_utf8(declaration).ok()?.split_once("encoding")?.1.split(['"', '\'']).nth(1)?;
    // A declaration that could be read byte by byte is not in UTF-16, whatever it says.
    Some(encoding_rs::Encoding::for_label(label.as_bytes())?.output_encoding())
}

fn read_within_limit(path: &Path) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::new(io::ErrorKind::FileTooLarge, "it is larger than the limit of 2 GiB");
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    if length > limits::FILE_BYTES {
        return Err(too_large());
    }
    // A pipe states no length.
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(length as usize + 1)?;
    file.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limits::FILE_BYTES { Err(too_large()) } else { Ok(bytes) }
}
