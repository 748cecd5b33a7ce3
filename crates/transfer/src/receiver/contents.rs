//! Reading one file's bytes from the sender.

use std::fs::File;
use std::io;
use std::time::Duration;

use cipherlab_common::Silent;
use cipherlab_files::sealed::ChunkCipher;
use cipherlab_files::{Sink, Source};

use crate::channel::Inbox;
use crate::error::{Error, Result};
use crate::message::Request;
use crate::reading::Stretch;

/// What came of them, if the session can go on.
pub(super) enum Contents {
    /// With the time that decryption took.
    Whole(Duration),
    /// The sender says that the bytes are not those of its file.
    Disowned,
    Unwritten(io::Error),
}

impl Contents {
    /// Reads a sealed stream of `len` bytes and its `End`, also when there is nowhere to put them.
    pub(super) fn read(
        inbox: &mut Inbox,
        cipher: &ChunkCipher,
        len: u64,
        threads: usize,
        into: Option<&File>,
    ) -> Result<Self> {
        let mut records = Stretch::new(&mut inbox.reader, cipher.sealed_len(len));
        let mut sink = into.map_or_else(|| Sink::stream(io::sink()), Sink::provisional);
        let opened =
            cipher.open_stream(&mut Source::stream(&mut records, &Silent), &mut sink, threads);
        let contents = match opened {
            Err(cipherlab_files::Error::Write { cause, .. }) => {
                io::copy(&mut records, &mut io::sink())?;
                Ok(Self::Unwritten(cause))
            }
            Err(error) => Err(error.into()),
            Ok(_) if sink.bytes_written() != len => Err(Error::Protocol("a file of another size")),
            Ok(decryption_time) => Ok(Self::Whole(decryption_time)),
        };
        // A broken connection also breaks the last record, and is the better explanation.
        records.check()?;
        let contents = contents?;
        match inbox.receive()? {
            Request::End { intact: true } => Ok(contents),
            Request::End { intact: false } => Ok(Self::Disowned),
            _ => Err(Error::Protocol("a file without an end")),
        }
    }
}
