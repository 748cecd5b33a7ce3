//! The `cipherlab` command, run as a user runs it. One binary with a module for each area links fastest.

mod support;

// Benchmarks
mod bench;
#[cfg(unix)]
mod hosts;

// Reports
mod browser;
mod report;

// Studies
mod study;

// Sealed files
mod sealed;

// Other programs' files
mod recipes;

// Transfer
mod transfer;

// The web page
mod ui;

// Ciphers
mod ciphers;

// Child processes
mod providers;
#[cfg(unix)]
mod unruly_workers;

// Help and shell integration
mod shell;
