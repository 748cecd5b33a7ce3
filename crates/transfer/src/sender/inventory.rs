//! Finding what to send, without reading any of it.

use std::ffi::OsString;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::Duration;

use cipherlab_common::Progress;
use cipherlab_common::text::printable_path;
use walkdir::{DirEntry, WalkDir};

use super::FileReport;
use crate::message::MAX_NAME_LEN;

pub(super) struct Item {
    pub(super) path: PathBuf,
    /// The name on the wire.
    pub(super) name: Vec<u8>,
    /// A folder has none.
    pub(super) size: Option<u64>,
}

/// Lists the files and folders in `paths`, each folder after its contents so that its modification
/// time can be set last. Whatever cannot be listed goes to `failed`.
pub(super) fn take(
    paths: &[PathBuf],
    progress: &dyn Progress,
    failed: &mut dyn FnMut(FileReport),
) -> Vec<Item> {
    let mut items = Vec::new();
    let mut fail = |path: &Path, cause: &dyn Display| {
        let (name, outcome) = (printable_path(path), Err(format!("cannot be read: {cause}")));
        failed(FileReport { name, size: 0, encryption_time: Duration::ZERO, outcome });
    };
    for root in paths {
        let walk = WalkDir::new(root).follow_root_links(false).contents_first(true);
        let root_name = own_name(root);
        for entry in walk.sort_by_file_name() {
            match entry.and_then(|entry| item(entry, root, &root_name, progress)) {
                Ok(Some(item)) if item.name.len() > MAX_NAME_LEN => {
                    fail(&item.path, &format_args!("its name is over {MAX_NAME_LEN} bytes long"));
                }
                Ok(item) => items.extend(item),
                Err(error) => match error.io_error() {
                    Some(cause) => fail(error.path().unwrap_or(root), cause),
                    None => fail(root, &error),
                },
            }
        }
    }
    items
}

fn item(
    entry: DirEntry,
    root: &Path,
    root_name: &OsString,
    progress: &dyn Progress,
) -> walkdir::Result<Option<Item>> {
    let kind = entry.file_type();
    if !kind.is_file() && !kind.is_dir() {
        let kind = if kind.is_symlink() { "symbolic link" } else { "special file" };
        progress.notice(&format!("skipped the {kind} {}", printable_path(entry.path())));
        return Ok(None);
    }
    let size = if kind.is_file() { Some(entry.metadata()?.len()) } else { None };
    let inner = entry.path().strip_prefix(root).unwrap_or(entry.path());
    let parts = std::iter::once(root_name.as_os_str()).chain(inner);
    let name = parts.map(|part| part.as_encoded_bytes()).collect::<Vec<_>>().join(&b'/');
    Ok(Some(Item { path: entry.into_path(), name, size }))
}

/// The last part of a path, also where that is spelled `.` or `..`.
fn own_name(path: &Path) -> OsString {
    let resolved = || path.canonicalize().ok()?.file_name().map(OsString::from);
    path.file_name().map(OsString::from).or_else(resolved).unwrap_or("root".into())
}
