//! Fast symmetric ciphers and their modes, chosen by name at run time.
//!
//! # Hazard
//!
//! These are raw ciphers. Only [`Key::seal`] and [`Key::open`] detect tampering, a repeated nonce
//! or IV breaks most modes, and several of the ciphers are [broken](Cipher::security) and exist to
//! read old data. The code has not been audited. To protect files, use the `cipherlab` program.
//!
//! # Use
//!
//! Name a [`Cipher`], expand a [`Key`] for one [`Mode`], and work in place:
//!
//! ```
//! use cipherlab_ciphers::{Key, Mode};
//!
//! // A real key is random, and a nonce is used only once with it.
//! let key = Key::new("aes-256".parse()?, Mode::Gcm, &[7; 32])?;
//! let nonce = [0; 12];
//!
//! let mut message = *b"attack at dawn";
//! let tag = key.seal(&nonce, b"header", &mut message)?;
//! key.open(&nonce, b"header", &mut message, &tag)?;
//! assert_eq!(&message, b"attack at dawn");
//! # Ok::<(), cipherlab_ciphers::Error>(())
//! ```
//!
//! [`Stream`] and [`AeadStream`] take a message in pieces, and [`Padding`] fills its last block.
//! The fastest [`Backend`] that the processor has is chosen at run time, with no compiler flags.
//! Making a key allocates; using it does not. Bad input is an [`Error`], never a panic.
#![deny(missing_docs)]

mod backend;
mod block;
mod catalogue;
mod ciphers;
mod engine;
mod error;
mod kernel;
mod key;
mod mac;
mod mode;
mod modes;
mod names;
mod padding;
mod simd;

pub use backend::Backend;
pub use catalogue::{Cipher, Family, KeyLens, Security, Spec, Status, catalogue};
pub use error::{Error, Result};
pub use kernel::Kernel;
pub use key::{AeadStream, Key, Message, Stream, Tail};
pub use mode::{Direction, Mode};
pub use padding::{Filler, Padding};
