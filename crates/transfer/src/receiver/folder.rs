//! The receiving folder and those inside it, where nothing is ever replaced.
//!
//! Every step goes through an open folder and one [`Part`], and no symbolic link is followed.
//! Should a link appear between a look and a step, `cap-std` still keeps the step inside.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;

use cap_std::fs::Dir;
use cipherlab_common::text::printable_path;

use super::names::Part;
use super::partial::Partial;
use crate::error::{Error, Result};
use crate::message::{Attributes, MAX_COPIES, shown};

/// The most numbered names for one name.
const MAX_CLASHES: usize = 10_000;

pub(super) struct Folder {
    pub(super) dir: Dir,
    /// The way here from the root, for messages: empty, or ending in `/`.
    prefix: String,
}

/// Where a finished file ended up.
pub(super) enum Placement {
    New(OsString),
    /// A file with its contents was there, so it was not needed.
    Existing(OsString),
}

impl Folder {
    /// Creates the folder if need be.
    pub(super) fn open_root(path: &Path) -> Result<Self> {
        let dir = std::fs::create_dir_all(path)
            .and_then(|()| Dir::open_ambient_dir(path, cap_std::ambient_authority()))
            .map_err(|cause| Error::Folder { path: printable_path(path), cause })?;
        Ok(Self { dir, prefix: String::new() })
    }

    /// The name of an entry as the log shows it.
    pub(super) fn shown(&self, name: &OsStr) -> String {
        format!("{}{}", self.prefix, shown(name.as_encoded_bytes()))
    }

    pub(super) fn own_name(&self) -> &str {
        self.prefix.trim_end_matches('/')
    }

    /// The folder for `part`, which takes a number if a file or a link has its name.
    pub(super) fn child(&self, part: &Part, create: bool) -> io::Result<Self> {
        first_free(part, |name| {
            if create {
                match self.dir.create_dir(&name) {
                    Ok(()) => self.sync(),
                    Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                    Err(error) => return Err(error),
                }
            }
            if !self.dir.symlink_metadata(&name)?.is_dir() {
                return Ok(None);
            }
            Ok(Some(Self { dir: self.dir.open_dir(&name)?, prefix: self.shown(&name) + "/" }))
        })
    }

    /// The files of `size` bytes that have the name of `part`, or one of its numbered names.
    pub(super) fn copies(&self, part: &Part, size: u64) -> Vec<(OsString, File)> {
        let names = (0..MAX_CLASHES).map(|number| part.numbered(number));
        names
            .take_while(|name| self.dir.symlink_metadata(name).is_ok())
            .filter_map(|name| self.open_if_sized(&name, size).map(|file| (name, file)))
            .take(MAX_COPIES)
            .collect()
    }

    fn open_if_sized(&self, name: &OsStr, size: u64) -> Option<File> {
        self.dir
            .symlink_metadata(name)
            .ok()
            .filter(|found| found.is_file() && found.len() == size)?;
        Some(self.dir.open(name).ok()?.into_std())
    }

    /// Gives a finished file the first free name, unless its twin turns up first, as it does when
    /// two senders deliver one file at once.
    pub(super) fn place(&self, partial: &Partial, part: &Part, size: u64) -> io::Result<Placement> {
        first_free(part, |name| match self.rename_to_new(partial.name(), &name) {
            Ok(()) => Ok(Some(Placement::New(name))),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                let is_twin = |other: File| same_contents(partial.file(), &other).unwrap_or(false);
                Ok(self
                    .open_if_sized(&name, size)
                    .is_some_and(is_twin)
                    .then_some(Placement::Existing(name)))
            }
            Err(error) => Err(error),
        })
    }

    fn rename_to_new(&self, from: &str, to: &OsStr) -> io::Result<()> {
        #[cfg(any(target_os = "linux", target_vendor = "apple"))]
        {
            use rustix::fs::{RenameFlags, renameat_with};
            use rustix::io::Errno;
            match renameat_with(&self.dir, from, &self.dir, to, RenameFlags::NOREPLACE) {
                // This file system lacks the flag.
                Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => {}
                outcome => return Ok(outcome?),
            }
        }
        match self.dir.hard_link(from, &self.dir, to) {
            Ok(()) => self.dir.remove_file(from),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Err(error),
            // FAT has no links. Claiming the name first at least replaces nobody's file.
            Err(_) => {
                self.dir
                    .open_with(to, cap_std::fs::OpenOptions::new().write(true).create_new(true))?;
                self.dir.rename(from, &self.dir, to).inspect_err(|_| drop(self.dir.remove_file(to)))
            }
        }
    }

    /// Makes new names in this folder durable, on the systems that can open and sync a folder.
    pub(super) fn sync(&self) {
        let _ = self.dir.open(".").and_then(|folder| folder.sync_all());
    }

    /// A folder whose time cannot be set has still arrived.
    pub(super) fn set_modified(&self, attributes: Attributes) {
        if let (Ok(folder), Some(time)) = (self.dir.open("."), attributes.modified()) {
            let _ = folder.into_std().set_modified(time);
        }
    }

    /// The bytes that can still be written here, if the system says.
    #[cfg(unix)]
    pub(super) fn free_space(&self) -> Option<u64> {
        let disk = rustix::fs::fstatvfs(&self.dir).ok().filter(|disk| disk.f_blocks > 0)?;
        Some(disk.f_bfree.saturating_mul(disk.f_frsize))
    }

    /// Elsewhere a full disk shows when a write fails.
    #[cfg(not(unix))]
    pub(super) fn free_space(&self) -> Option<u64> {
        None
    }
}

/// Tries `part` and its numbered names until `claim` takes one. If the file system rejects the name
/// itself, it tries the portable spelling.
fn first_free<T>(
    part: &Part,
    mut claim: impl FnMut(OsString) -> io::Result<Option<T>>,
) -> io::Result<T> {
    let mut search = |part: &Part| {
        let found = (0..MAX_CLASHES).find_map(|number| claim(part.numbered(number)).transpose());
        found
            .unwrap_or_else(|| Err(io::Error::other(format!("{MAX_CLASHES} files have this name"))))
    };
    search(part).or_else(|error| match error.kind() {
        io::ErrorKind::InvalidInput | io::ErrorKind::InvalidFilename => search(&part.portable()),
        _ => Err(error),
    })
}

/// For two files of one size.
fn same_contents(mut ours: &File, mut other: &File) -> io::Result<bool> {
    ours.rewind()?;
    let (mut left, mut right) = (vec![0; 64 << 10], vec![0; 64 << 10]);
    while let count @ 1.. = ours.read(&mut left)? {
        other.read_exact(&mut right[..count])?;
        if left[..count] != right[..count] {
            return Ok(false);
        }
    }
    Ok(true)
}
