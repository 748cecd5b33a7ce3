//! An unfinished file: hidden beside its final place, and locked while a connection uses it.

use std::fs::File;
use std::io;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use cap_std::fs::OpenOptions;

use super::folder::Folder;
use super::names::Part;

/// How many senders can deliver one name at once.
const MAX_SLOTS: usize = 1024;
/// How many of those slots are searched for something to resume.
const RESUMABLE_SLOTS: usize = 4;
/// Fewer bytes than this are quicker sent again.
const WORTH_WAITING_FOR: u64 = 64 << 10;
/// How long a dead connection may go on delivering what was in its buffers.
const DRAIN_TIME: Duration = Duration::from_secs(1);

/// Dropping it keeps what it holds, for a later connection to resume.
pub(super) struct Partial {
    pub(super) folder: Arc<Folder>,
    name: String,
    file: File,
}

impl Partial {
    /// What an interrupted transfer of `part` left behind.
    ///
    /// A sender can be back before its old connection has timed out and let go. So a file that is in
    /// use is waited for, up to `idle_timeout`, unless it keeps growing and so has a live sender.
    pub(super) fn find(folder: &Arc<Folder>, part: &Part, idle_timeout: Duration) -> Option<Self> {
        let (start, mut earlier_len) = (Instant::now(), 0);
        loop {
            let mut busy_len = 0;
            for name in (0..RESUMABLE_SLOTS).map(|slot| part.partial(slot)) {
                let found = folder.dir.symlink_metadata(&name).ok().filter(|found| found.is_file());
                let Some(found) = found else { continue };
                match Self::claim(folder, name, false) {
                    Ok(partial) => return Some(partial),
                    Err(_) => busy_len += found.len(),
                }
            }
            let is_live = start.elapsed() > DRAIN_TIME && busy_len != earlier_len;
            if busy_len < WORTH_WAITING_FOR
                || is_live
                || start.elapsed() > idle_timeout + DRAIN_TIME
            {
                return None;
            }
            earlier_len = busy_len;
            thread::sleep(Duration::from_millis(20));
        }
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
