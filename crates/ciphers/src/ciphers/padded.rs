//! Feeds any number of blocks to a kernel that takes only whole batches.

use crate::modes::scratch::with_scratch;

/// Runs `kernel` on the whole batches in `blocks`, and returns the blocks that it left.
///
/// A last part of at least `worth_padding` bytes is padded to a batch, of `MAX` bytes at most, and
/// done too: from there on a whole batch takes less time than narrower code.
#[inline(always)]
pub(super) fn in_batches<const MAX: usize>(
    blocks: &mut [u8],
    batch_len: usize,
    worth_padding: usize,
    kernel: impl Fn(&mut [u8]),
) -> &mut [u8] {
    let (whole, rest) = blocks.split_at_mut(blocks.len() - blocks.len() % batch_len);
    if !whole.is_empty() {
        kernel(whole);
    }
    if rest.len() < worth_padding {
        return rest;
    }
    with_scratch::<MAX, _>(batch_len, |padded| {
        padded[..rest.len()].copy_from_slice(rest);
        kernel(padded);
        rest.copy_from_slice(&padded[..rest.len()]);
    });
    &mut []
}
