//! Which of the known providers this machine has.

use cipherlab_common::{Progress, Unit};
use serde::Serialize;

use crate::client::{Kind, Worker};

/// One provider, as starting it showed it to be.
#[derive(Debug, Serialize)]
pub struct ProviderEntry {
    pub name: &'static str,
    pub available: bool,
    /// Whether a benchmark uses it without being asked to.
    pub default: bool,
    pub version: Option<String>,
    /// The file that its library was loaded from.
    pub path: Option<String>,
    /// What a reader of its figures should know, or else why it is missing.
    pub note: Option<String>,
}

/// Starts each provider in turn. A runtime's first start builds its worker, which takes seconds.
pub fn providers(progress: &dyn Progress) -> Vec<ProviderEntry> {
    progress.begin("Looking for providers", Some(Kind::ALL.len() as u64), Unit::Steps);
    let entries = Kind::ALL.into_iter().map(|kind| provider(kind, progress));
    entries.inspect(|_| progress.advance(1)).collect()
}

pub fn provider(kind: Kind, progress: &dyn Progress) -> ProviderEntry {
    let hello = Worker::start(&kind.into(), progress).map(|worker| worker.hello().clone());
    let (version, path, note) = match hello {
        Ok(hello) => (Some(hello.version), hello.path, hello.note),
        Err(failure) => (None, None, Some(failure.to_string())),
    };
    ProviderEntry {
        name: kind.name(),
        available: version.is_some(),
        default: kind.is_native(),
        version,
        path,
        note,
    }
}
