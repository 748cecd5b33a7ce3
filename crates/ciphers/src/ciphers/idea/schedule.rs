//! IDEA's subkeys for encryption, and from them those for decryption.

use super::{Factor, Subkeys, Word};
use crate::block::wipe;
use crate::simd::each;

/// Takes eight words from the key, rotates it by 25 bits, and so on.
pub(super) fn expand(key: &[u8], subkeys: &mut Subkeys) {
    let key = u128::from_be_bytes(key.as_chunks().0[0]);
    for (i, subkeys) in subkeys.chunks_mut(8).enumerate() {
        let rotated = key.rotate_left(25 * i as u32);
        for (word, subkey) in subkeys.iter_mut().enumerate() {
            *subkey = (rotated >> (112 - 16 * word)) as u16;
        }
    }
}

/// The subkeys with which the same rounds decrypt.
pub(super) fn invert(forward: &Subkeys) -> Subkeys {
    let mut inverses = each!(18, |i| Word::from(forward[3 * i]));
    invert_all(&mut inverses);
    let mut backward = [0; 52];
    for (round, subkeys) in backward.chunks_mut(6).enumerate() {
        let undone = 8 - round;
        let [b, c] = [1, 2].map(|i| forward[6 * undone + i].wrapping_neg());
        // All but the outermost steps see the middle words exchanged.
        let (b, c) = if round == 0 || round == 8 { (b, c) } else { (c, b) };
        let [a, d] = [0, 1].map(|i| inverses[2 * undone + i] as u16);
        subkeys[..4].copy_from_slice(&[a, b, c, d]);
        if round < 8 {
            subkeys[4..].copy_from_slice(&forward[6 * undone - 2..6 * undone]);
        }
    }
    wipe(&mut inverses);
    backward
}

/// Montgomery's trick: inverts the product of all the words, and peels them off it one by one.
fn invert_all(words: &mut [Word; 18]) {
    let mut products = [1; 19];
    for (i, &word) in words.iter().enumerate() {
        products[i + 1] = multiply(products[i], word);
    }
    let mut inverse = reciprocal(products[18]);
    for (word, &earlier) in words.iter_mut().zip(&products).rev() {
        (*word, inverse) = (multiply(inverse, earlier), multiply(inverse, *word));
    }
    wipe(&mut products);
}

/// `x` to the power 65,535, by Fermat's little theorem.
fn reciprocal(x: Word) -> Word {
    // Each step doubles the ones in the exponent.
    [1, 2, 4, 8].iter().fold(x, |power, &ones| {
        multiply((0..ones).fold(power, |square, _| multiply(square, square)), power)
    })
}

#[inline(always)]
fn multiply(x: Word, y: Word) -> Word {
    Factor::new(y as u16).times(x)
}
