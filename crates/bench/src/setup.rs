//! What a run takes from the command line alone, because it names files or programs.

use std::path::PathBuf;

use crate::client::ProviderSpec;

/// The paths and commands that go with a [`Plan`](cipherlab_results::Plan).
#[derive(Clone, Debug, Default)]
pub struct Setup {
    /// What the plan's provider names stand for: particular builds and the user's own workers.
    /// Several may share a name.
    pub providers: Vec<ProviderSpec>,
    /// The user's files, timed in place of generated data.
    pub inputs: Vec<PathBuf>,
    /// The power to assume where there is no energy counter.
    pub watts: Option<f64>,
}

/// Why a run could not start. Trouble with a provider is not an error, but a gap in the results.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The plan is mistaken. `field` is the flag at fault, without its dashes.
    #[error("{message}")]
    Plan { field: &'static str, message: String },
    #[error("cannot use the input {path}: {cause}")]
    Input { path: String, cause: std::io::Error },
    #[error("cannot write test data to the temporary folder: {0}; free some space, or set TMPDIR")]
    Scratch(std::io::Error),
}

impl Error {
    pub(crate) fn plan(field: &'static str, message: impl ToString) -> Self {
        Self::Plan { field, message: message.to_string() }
    }

    /// Whether the fault is in what was asked for, rather than in the machine.
    pub fn is_wrong_call(&self) -> bool {
        matches!(self, Self::Plan { .. })
    }
}
