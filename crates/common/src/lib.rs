//! Progress, cancellation, text and units for cipherlab's crates.
