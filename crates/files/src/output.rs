//! Safe output: a private temporary file that takes its name only once it is complete and on disk.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use cipherlab_common::text::printable_path;
use tempfile::TempPath;

use crate::durable::{create_folder, parent, sync_folder};
use crate::error::{Error, Result};
use crate::stream::Sink;

/// A file on its way to `destination`. Dropping it leaves no trace, not even a new folder.
pub struct PendingFile {
    file: File,
    /// Absent where the system has files without a name, which even a power cut leaves no trace of.
    temporary_name: Option<TemporaryName>,
    destination: PathBuf,
    overwrite: bool,
}

impl PendingFile {
    pub fn create(destination: &Path, overwrite: bool) -> Result<Self> {
        match unnamed::create(nearest_folder(destination)) {
            Some(file) => {
                Ok(Self { file, temporary_name: None, destination: destination.into(), overwrite })
            }
            None => Self::create_named(destination, overwrite),
        }
    }

    fn create_named(destination: &Path, overwrite: bool) -> Result<Self> {
        let mut unfinished = unfinished();
        let (file, path) = hidden_name()
            .tempfile_in(nearest_folder(destination))
            .map_err(|cause| Error::writing(destination, cause))?
            .into_parts();
        let temporary_name = Some(TemporaryName(path.to_path_buf()));
        unfinished.push(path);
        Ok(Self { file, temporary_name, destination: destination.into(), overwrite })
    }

    pub fn sink(&self) -> Sink<'_> {
        Sink::provisional(&self.file).named(&self.destination)
    }

    /// Syncs the file and gives it its name. Without `overwrite`, a file that has appeared there in
    /// the meantime stays, and this fails.
    pub fn commit(self) -> Result<()> {
        let folder = parent(&self.destination);
        let failed = |cause| Error::writing(&self.destination, cause);
        self.file.sync_all().and_then(|()| create_folder(folder)).map_err(failed)?;
        self.take_name().map_err(|cause| match cause.kind() {
            io::ErrorKind::AlreadyExists => Error::OutputExists(printable_path(&self.destination)),
            _ => failed(cause),
        })?;
        sync_folder(File::open(folder)).map_err(failed)
    }

    fn take_name(&self) -> io::Result<()> {
        let temporary = match &self.temporary_name {
            Some(name) => name.withdraw().ok_or(io::ErrorKind::NotFound)?,
            None if !self.overwrite => return unnamed::link(&self.file, &self.destination),
            // A link cannot replace a file, so go by way of a name that can be renamed.
            None => hidden_name()
                .make_in(parent(&self.destination), |path| unnamed::link(&self.file, path))?
                .into_temp_path(),
        };
        match self.overwrite {
            true => Ok(temporary.persist(&self.destination)?),
            false => Ok(temporary.persist_noclobber(&self.destination)?),
        }
    }
}

/// Deletes every temporary file of this process. Call it before exiting without unwinding, as a
/// signal handler does.
pub fn remove_unfinished() {
    unfinished().clear();
}

/// The named temporary files of this process. Each is deleted when it leaves the list.
fn unfinished() -> MutexGuard<'static, Vec<TempPath>> {
    static UNFINISHED: Mutex<Vec<TempPath>> = Mutex::new(Vec::new());
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// An entry in [`unfinished`].
struct TemporaryName(PathBuf);

impl TemporaryName {
    fn withdraw(&self) -> Option<TempPath> {
        unfinished().extract_if(.., |path| **path == *self.0).next()
    }
}

impl Drop for TemporaryName {
    fn drop(&mut self) {
        self.withdraw();
    }
}

fn hidden_name() -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(".cipherlab-").suffix(".tmp");
    builder
}

/// The closest folder above `path` that exists. Those still to be made will share its disk.
fn nearest_folder(path: &Path) -> &Path {
    path.ancestors().skip(1).find(|folder| folder.exists()).unwrap_or(Path::new("."))
}

#[cfg(target_os = "linux")]
mod unnamed {
    use std::fs::File;
    use std::io;
    use std::os::fd::AsRawFd;
    use std::path::{Path, PathBuf};

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    /// Fails on file systems without `O_TMPFILE`, and where `/proc` is not mounted.
    pub(super) fn create(folder: &Path) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = rustix::fs::open(folder, flags, Mode::RUSR | Mode::WUSR).ok()?.into();
        proc_path(&file).exists().then_some(file)
    }

    pub(super) fn link(file: &File, name: &Path) -> io::Result<()> {
        Ok(rustix::fs::linkat(CWD, proc_path(file), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }

    fn proc_path(file: &File) -> PathBuf {
        format!("/proc/self/fd/{}", file.as_raw_fd()).into()
    }
}

/// Only Linux can give a name to a file that was made without one.
#[cfg(not(target_os = "linux"))]
mod unnamed {
    use std::fs::File;
    use std::io;
    use std::path::Path;

    pub(super) fn create(_: &Path) -> Option<File> {
        None
    }

    pub(super) fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::io::Write;

    use super::*;

    type Create = fn(&Path, bool) -> Result<PendingFile>;
    const BOTH_KINDS: [Create; 2] = [PendingFile::create, PendingFile::create_named];

    fn written(create: Create, path: &Path, overwrite: bool) -> PendingFile {
        let pending = create(path, overwrite).unwrap();
        pending.sink().write_all(b"new").unwrap();
        pending
    }

    fn count_entries(folder: &Path) -> usize {
        fs::read_dir(folder).unwrap().count()
    }

    #[test]
    fn only_a_commit_leaves_a_file_or_a_folder() {
        for create in BOTH_KINDS {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("a/b/out");
            drop(written(create, &path, false));
            assert_eq!(count_entries(folder.path()), 0);
            written(create, &path, false).commit().unwrap();
            assert_eq!(fs::read(&path).unwrap(), b"new");
            assert_eq!(count_entries(folder.path()), 1);
        }
    }

    #[test]
    fn a_file_that_appears_meanwhile_is_replaced_only_on_request() {
        for create in BOTH_KINDS {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("out");
            let pending = written(create, &path, false);
            fs::write(&path, "old").unwrap();
            assert!(matches!(pending.commit(), Err(Error::OutputExists(_))));
            assert_eq!(fs::read(&path).unwrap(), b"old");
            written(create, &path, true).commit().unwrap();
            assert_eq!(fs::read(&path).unwrap(), b"new");
            assert_eq!(count_entries(folder.path()), 1);
        }
    }

    #[cfg(unix)]
    #[test]
    fn only_the_owner_can_read_the_file() {
        use std::os::unix::fs::PermissionsExt;
        for create in BOTH_KINDS {
            let folder = tempfile::tempdir().unwrap();
            let pending = written(create, &folder.path().join("out"), false);
            assert_eq!(pending.file.metadata().unwrap().permissions().mode() & 0o077, 0);
        }
    }
}
