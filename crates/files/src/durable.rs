//! Making new names survive a power cut, which takes a sync of the folder that holds them.

use std::fs::{self, File};
use std::io;
use std::path::Path;

/// Syncs a folder, given the outcome of opening it.
///
/// A file system that cannot sync folders, or a folder that may not be read, is no failure: nothing
/// more can be done there. Windows allows it on none, and journals names by itself.
pub fn sync_folder(opened: io::Result<File>) -> io::Result<()> {
    use io::ErrorKind::{InvalidInput, PermissionDenied, Unsupported};
    match opened.and_then(|folder| folder.sync_all()) {
        Err(error) if matches!(error.kind(), InvalidInput | PermissionDenied | Unsupported) => {
            Ok(())
        }
        Err(_) if cfg!(windows) => Ok(()),
        outcome => outcome,
    }
}

/// Creates a folder and any that are missing above it, and syncs their names.
pub fn create_folder(path: &Path) -> io::Result<()> {
    let is_missing = |folder: &&Path| !folder.as_os_str().is_empty() && !folder.exists();
    let missing: Vec<_> = path.ancestors().take_while(is_missing).collect();
    fs::create_dir_all(path)?;
    missing.into_iter().try_for_each(|folder| sync_folder(File::open(parent(folder))))
}

/// The folder that holds `path`.
pub(crate) fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use rustix::io::Errno;

    use super::*;

    #[test]
    fn a_failing_disk_is_an_error_and_a_folder_that_cannot_be_synced_is_not() {
        for errno in [Errno::IO, Errno::NOSPC, Errno::DQUOT] {
            assert!(sync_folder(Err(errno.into())).is_err());
        }
        assert!(File::open("/proc").unwrap().sync_all().is_err());
        sync_folder(File::open("/proc")).unwrap();
    }
}
