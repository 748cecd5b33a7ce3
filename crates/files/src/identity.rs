//! Telling whether two names lead to one file, through links and other spellings.

use std::fs::File;
use std::path::Path;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct FileId(#[cfg(unix)] (u64, u64), #[cfg(not(unix))] std::path::PathBuf);

#[cfg(unix)]
impl FileId {
    pub(crate) fn of_path(path: &Path) -> Option<Self> {
        path.metadata().ok().as_ref().map(Self::of)
    }

    /// The identity of an open file, unless it is a pipe, a terminal or the like.
    pub(crate) fn of_regular_file(file: &File) -> Option<Self> {
        file.metadata().ok().as_ref().filter(|metadata| metadata.is_file()).map(Self::of)
    }

    fn of(metadata: &std::fs::Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        Self((metadata.dev(), metadata.ino()))
    }
}

/// Two hard links count as two files here, which is safe: an output replaces a name, and never
/// writes through it.
#[cfg(not(unix))]
impl FileId {
    pub(crate) fn of_path(path: &Path) -> Option<Self> {
        path.canonicalize().ok().map(Self)
    }

    /// Windows shells hold a redirected file so that nobody else can replace or write to it.
    pub(crate) fn of_regular_file(_: &File) -> Option<Self> {
        None
    }
}
