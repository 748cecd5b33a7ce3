//! Moving a long stream through a cipher in large pieces, writing one while working on the next.

use std::io::{self, Read, Write};
use std::ops::Range;
use std::sync::mpsc;
use std::thread;

use crate::{Error, Result};

/// Large enough for the widest kernels and few system calls, small enough to stay in the cache.
const PIECE_LEN: usize = 512 << 10;
const SPARE_BUFFERS: usize = 3;

/// Output on its way to the writer: bytes that the cipher had held back, then part of a buffer.
#[derive(Default)]
struct Parcel {
    held: Vec<u8>,
    buffer: Vec<u8>,
    range: Range<usize>,
}

/// Passes all but the end of `reader` through `transform`. That works in place, and its output is what
/// it adds to the vector, followed by the range of the piece that it returns.
///
/// Returns the end untouched: at least `keep` bytes, if there are so many. A short input is all end,
/// so nothing of it is written before the caller has checked it.
pub(super) fn pump(
    reader: &mut dyn Read,
    writer: &mut (dyn Write + Send),
    keep: usize,
    mut transform: impl FnMut(&mut [u8], &mut Vec<u8>) -> Result<Range<usize>>,
) -> Result<Vec<u8>> {
    let mut buffer = Vec::with_capacity(PIECE_LEN + keep);
    if reader.take((PIECE_LEN + keep) as u64).read_to_end(&mut buffer)? < PIECE_LEN + keep {
        return Ok(buffer);
    }
    let (send_full, full) = mpsc::channel::<Parcel>();
    let (send_empty, empty) = mpsc::channel();
    (0..SPARE_BUFFERS).for_each(|_| drop(send_empty.send(Parcel::default())));
    thread::scope(|scope| {
        let writing = thread::Builder::new().spawn_scoped(scope, move || {
            full.into_iter().try_for_each(|parcel| {
                writer.write_all(&parcel.held)?;
                writer.write_all(&parcel.buffer[parcel.range.clone()])?;
                drop(send_empty.send(parcel));
                io::Result::Ok(())
            })
        })?;
        let work = move || {
            // The channels close early only if the writer fails, whose error then comes first.
            for mut parcel in empty {
                parcel.buffer.resize(PIECE_LEN + keep, 0);
                parcel.buffer[..keep].copy_from_slice(&buffer[PIECE_LEN..]);
                std::mem::swap(&mut parcel.buffer, &mut buffer);
                parcel.held.clear();
                parcel.range = transform(&mut parcel.buffer[..PIECE_LEN], &mut parcel.held)?;
                drop(send_full.send(parcel));
                let count = fill(reader, &mut buffer[keep..])?;
                if count < PIECE_LEN {
                    buffer.truncate(keep + count);
                    return Ok(buffer);
                }
            }
            Err(Error::Cancelled)
        };
        let end = work();
        writing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        end
    })
}

/// Reads until `buffer` is full or the input ends, and returns the count.
pub(super) fn fill(reader: &mut dyn Read, buffer: &mut [u8]) -> io::Result<usize> {
    let mut filled = 0;
    while filled < buffer.len() {
        match reader.read(&mut buffer[filled..])? {
            0 => break,
            count => filled += count,
        }
    }
    Ok(filled)
}
