//! Writing files so that a reader sees the old one or the new one, never a part.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// How the name of a file begins until it is whole.
pub const PARTIAL: &str = ".partial-";

/// A file that could not be written. The command line exits with 1 on it.
#[derive(Debug, thiserror::Error)]
#[error("{}: cannot write it: {cause}\n  help: check the free space and the permissions, or choose another --out", path.display())]
pub struct OutputError {
    pub path: PathBuf,
    pub cause: io::Error,
}

pub fn write_file(path: &Path, content: &[u8]) -> Result<(), OutputError> {
    write_files(&[(path.to_owned(), content)])
}

/// Writes every file aside before the first takes its place, so that a full disk changes none of them.
pub fn write_files(files: &[(PathBuf, &[u8])]) -> Result<(), OutputError> {
    let failed = |path: &PathBuf, cause| OutputError { path: path.clone(), cause };
    let staged = files.iter().map(|(path, content)| stage(path, content).map_err(|cause| failed(path, cause)));
    for (staged, (path, _)) in staged.collect::<Result<Vec<_>, _>>()?.into_iter().zip(files) {
        staged.persist(path).map_err(|refusal| failed(path, refusal.error))?;
    }
    Ok(())
}

fn stage(path: &Path, content: &[u8]) -> io::Result<NamedTempFile> {
    if path.is_dir() {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder)?;
    // Opening it ourselves gives the usual permissions; a temporary file's own are private.
    let mut file = tempfile::Builder::new().prefix(PARTIAL).make_in(folder, |path| std::fs::File::create_new(path))?;
    file.write_all(content)?;
    file.as_file().sync_data()?;
    Ok(file)
}
