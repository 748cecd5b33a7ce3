//! Progress, cancellation, text and units for cipherlab's crates.
//!
//! This crate is internal to the `cipherlab` binary: its API may change in any release.

mod progress;
pub mod text;
pub mod units;

pub use progress::{Progress, Silent, Unit};
