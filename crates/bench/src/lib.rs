//! Running cipherlab's benchmark plans: providers, workloads and timing.
//!
//! This crate is internal to the `cipherlab` binary, and its interface may change in any release.

mod cases;
pub mod client;
pub mod data;
mod folder;
pub mod hosts;
mod machine;
pub mod protocol;
mod run;
mod setup;
pub mod study;
pub mod survey;
pub mod targets;
pub mod worker;

pub use folder::ResultsFolder;
pub use run::{Forecast, estimate, run};
pub use setup::{Error, Setup};
