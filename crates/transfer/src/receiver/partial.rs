//! An unfinished file: hidden beside its final place, and locked while a connection uses it.

use std::fs::File;
use std::io;
use std::sync::Arc;

use cap_std::fs::OpenOptions;

use super::folder::Folder;
use super::names::Part;

/// How many senders can deliver one name at once.
const MAX_SLOTS: usize = 1024;
/// How many of those slots are searched for something to resume.
const RESUMABLE_SLOTS: usize = 4;

/// Dropping it keeps what it holds, for a later connection to resume.
pub(super) struct Partial {
    pub(super) folder: Arc<Folder>,
    name: String,
    file: File,
}

impl Partial {
    /// What an interrupted transfer of `part` left behind, unless somebody is using it.
    pub(super) fn find(folder: &Arc<Folder>, part: &Part) -> Option<Self> {
        (0..RESUMABLE_SLOTS).map(|slot| part.partial(slot)).find_map(|name| {
            folder.dir.symlink_metadata(&name).ok().filter(|found| found.is_file())?;
            Self::claim(folder, name, false).ok()
        })
    }

    pub(super) fn create(folder: &Arc<Folder>, part: &Part) -> io::Result<Self> {
        for slot in 0..MAX_SLOTS {
            match Self::claim(folder, part.partial(slot), true) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                outcome => return outcome,
            }
        }
        Err(io::Error::other("too many unfinished files have this name"))
    }

    /// Fails with `AlreadyExists` if the file is somebody else's.
    fn claim(folder: &Arc<Folder>, name: String, create: bool) -> io::Result<Self> {
        let mut options = OpenOptions::new();
        options.read(true).write(true).create_new(create);
        // On Windows, opening is locking: others may only rename or delete, as we need to.
        #[cfg(windows)]
        {
            const FILE_SHARE_DELETE: u32 = 4;
            cap_std::fs::OpenOptionsExt::share_mode(&mut options, FILE_SHARE_DELETE);
        }
        let file = folder.dir.open_with(&name, &options)?.into_std();
        #[cfg(unix)]
        if !lock(folder, &name, &file) {
            return Err(io::ErrorKind::AlreadyExists.into());
        }
        Ok(Self { folder: Arc::clone(folder), name, file })
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    pub(super) fn file(&self) -> &File {
        &self.file
    }

    pub(super) fn len(&self) -> u64 {
        self.file.metadata().map_or(0, |metadata| metadata.len())
    }

    pub(super) fn discard(self) {
        let _ = self.folder.dir.remove_file(&self.name);
    }

    /// Keeps it only if there is something to resume.
    pub(super) fn abandon(self) {
        if self.len() == 0 {
            self.discard();
        }
    }
}

/// Takes the lock, and checks that `name` is still the file's one name: between our opening and our
/// locking, its last holder may have finished it.
#[cfg(unix)]
fn lock(folder: &Folder, name: &str, file: &File) -> bool {
    use cap_std::fs::{Metadata, MetadataExt};
    // An error other than `WouldBlock` means a file system without locks.
    if matches!(file.try_lock(), Err(std::fs::TryLockError::WouldBlock)) {
        return false;
    }
    match (Metadata::from_file(file), folder.dir.symlink_metadata(name)) {
        (Ok(opened), Ok(named)) => opened.ino() == named.ino() && opened.nlink() == 1,
        _ => false,
    }
}
