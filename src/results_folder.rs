//! The folder in which a benchmark or a study saves its results and its report.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::Context;
use cipherlab_common::text::printable_path;

use crate::terminal;

const PARENT: &str = "cipherlab-results";

/// Made before the work starts, so that no long run ends with nowhere to save.
pub struct ResultsFolder {
    path: PathBuf,
    is_dated: bool,
    /// The files of this run, which it may replace.
    written: Vec<String>,
}

impl ResultsFolder {
    /// The given folder, or a new dated one under `cipherlab-results`.
    pub fn create(given: Option<PathBuf>) -> anyhow::Result<Self> {
        let shown = printable_path(given.as_deref().unwrap_or(PARENT.as_ref()));
        let is_dated = given.is_none();
        let path = given.map_or_else(dated_folder, |path| fs::create_dir_all(&path).map(|()| path));
        let writable = path.and_then(|path| tempfile::tempfile_in(&path).map(|_| path));
        let path = writable
            .with_context(|| format!("cannot save results in {shown}; choose another --out-dir"))?;
        Ok(Self { path, is_dated, written: Vec::new() })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Writes a file whole or not at all. An earlier run's file of that name is kept under a number.
    pub fn write(&mut self, name: &str, content: &str) -> anyhow::Result<()> {
        let path = self.path.join(name);
        let unfinished = self.path.join(format!(".{name}.{}", std::process::id()));
        let saved = fs::write(&unfinished, content).and_then(|()| {
            if !self.written.iter().any(|written| written == name) {
                set_aside(&path)?;
                self.written.push(name.to_owned());
            }
            fs::rename(&unfinished, &path)
        });
        saved
            .inspect_err(|_| drop(fs::remove_file(&unfinished)))
            .with_context(|| format!("cannot save {}", printable_path(&path)))
    }
}

impl Drop for ResultsFolder {
    fn drop(&mut self) {
        if self.is_dated && self.written.is_empty() {
            // These fail, rightly, unless the folders are empty.
            fs::remove_dir(&self.path).and_then(|()| fs::remove_dir(PARENT)).ok();
        }
    }
}

fn dated_folder() -> io::Result<PathBuf> {
    fs::create_dir_all(PARENT)?;
    let date = jiff::Zoned::now().strftime("%Y-%m-%d-%H%M%S").to_string();
    let (mut path, mut number) = (Path::new(PARENT).join(&date), 1);
    loop {
        match fs::create_dir(&path) {
            Err(taken) if taken.kind() == ErrorKind::AlreadyExists => number += 1,
            made => return made.map(|()| path),
        }
        path.set_file_name(format!("{date}-{number}"));
    }
}

fn set_aside(path: &Path) -> io::Result<()> {
    if !path.is_file() {
        return Ok(());
    }
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    let mut names = (1..).map(|number| path.with_extension(format!("{number}.{extension}")));
    let free =
        names.find(|name| name.symlink_metadata().is_err()).expect("the numbers never run out");
    fs::rename(path, &free)?;
    terminal::note(format!(
        "Kept the earlier {} as {}",
        printable_path(path),
        printable_path(&free)
    ));
    Ok(())
}
