//! The AES S-box as a circuit on eight bit planes, lowest bit first.
//!
//! Inverting in GF(2^8) is cheap when it is seen as a quadratic extension of GF(2^4): a byte is
//! `high·y + low` with `y² = y + λ`, and GF(2^4) is polynomials in `w` modulo `w⁴ + w + 1`. The changes
//! of basis are found at compile time, and the compiler turns each into plain XORs.

use crate::ciphers::rijndael::field::{AFFINE_CONSTANT, diffuse, multiply, power};
use crate::simd::{Bits, each};

/// A linear map, as the images of the eight unit vectors.
type Matrix = [u8; 8];

/// The least root in AES's field of `x^degree + x + constant`.
const fn root(degree: u32, constant: u8) -> u8 {
    let mut x = 0;
    while power(x, degree) ^ x != constant {
        x += 1;
    }
    x
}

const W: u8 = root(4, 1);
/// λ is w³.
const Y: u8 = root(2, power(W, 3));

const fn image(matrix: &Matrix, vector: u8) -> u8 {
    let (mut sum, mut bit) = (0, 0);
    while bit < 8 {
        sum ^= matrix[bit] * (vector >> bit & 1);
        bit += 1;
    }
    sum
}

const fn inverse(matrix: &Matrix) -> Matrix {
    let (mut inverse, mut vector) = ([0; 8], u8::MAX);
    while vector > 0 {
        if image(matrix, vector).is_power_of_two() {
            inverse[image(matrix, vector).ilog2() as usize] = vector;
        }
        vector -= 1;
    }
    inverse
}

/// From the tower's basis to AES's, and then, if `diffused`, through the S-box's linear map.
const fn from_tower(diffused: bool) -> Matrix {
    let (mut matrix, mut bit) = ([0; 8], 0);
    while bit < 8 {
        let element = multiply(power(W, bit % 4), power(Y, bit / 4));
        matrix[bit as usize] = if diffused { diffuse(element) } else { element };
        bit += 1;
    }
    matrix
}

/// Written out in full, so that every test of a matrix bit is decided at compile time.
#[inline(always)]
fn transform<V: Bits>(matrix: Matrix, planes: [V; 8]) -> [V; 8] {
    #[allow(clippy::eq_op, reason = "a zero of the right type")]
    let zero = planes[0] ^ planes[0];
    macro_rules! rows {
        ($($row:literal)*) => { [$(rows!(@sum $row: 0 1 2 3 4 5 6 7)),*] };
        (@sum $row:literal: $($bit:literal)*) => {
            $((if matrix[$bit] & 1 << $row == 0 { zero } else { planes[$bit] }))^*
        };
    }
    rows!(0 1 2 3 4 5 6 7)
}

#[inline(always)]
fn add_constant<V: Bits>(planes: [V; 8]) -> [V; 8] {
    each!(8, |bit| if AFFINE_CONSTANT >> bit & 1 == 1 { !planes[bit] } else { planes[bit] })
}

#[inline(always)]
fn add16<V: Bits>(a: [V; 4], b: [V; 4]) -> [V; 4] {
    each!(4, |bit| a[bit] ^ b[bit])
}

#[inline(always)]
fn multiply16<V: Bits>([a0, a1, a2, a3]: [V; 4], [b0, b1, b2, b3]: [V; 4]) -> [V; 4] {
    let (a03, a23, a12) = (a0 ^ a3, a2 ^ a3, a1 ^ a2);
    [
        (a0 & b0) ^ (a3 & b1) ^ (a2 & b2) ^ (a1 & b3),
        (a1 & b0) ^ (a03 & b1) ^ (a23 & b2) ^ (a12 & b3),
        (a2 & b0) ^ (a1 & b1) ^ (a03 & b2) ^ (a23 & b3),
        (a3 & b0) ^ (a2 & b1) ^ (a1 & b2) ^ (a03 & b3),
    ]
}

/// λa², which is linear.
#[inline(always)]
fn square_times_lambda<V: Bits>([a0, a1, a2, a3]: [V; 4]) -> [V; 4] {
    [a2, a1 ^ a2 ^ a3, a1, a0 ^ a2 ^ a3]
}

/// Each bit's algebraic normal form, factored.
#[inline(always)]
fn invert16<V: Bits>([a0, a1, a2, a3]: [V; 4]) -> [V; 4] {
    let (a01, a23) = (a0 ^ a1, a2 ^ a3);
    [
        a01 ^ a23 ^ (a2 & (a01 ^ (a1 & (a0 ^ a3)))),
        a3 ^ (a0 & a1) ^ (a2 & a01) ^ (a1 & a3).and_not(a0),
        a23 ^ (a0 & (a1 ^ (a2 | a3))),
        a1 ^ a23 ^ (a3 & (a0 ^ (a1 | a2))),
    ]
}

/// The inverse is the conjugate `high·y + high + low` divided by the norm.
#[inline(always)]
fn invert<V: Bits>([l0, l1, l2, l3, h0, h1, h2, h3]: [V; 8]) -> [V; 8] {
    let (low, high) = ([l0, l1, l2, l3], [h0, h1, h2, h3]);
    let sum = add16(low, high);
    let scale = invert16(add16(square_times_lambda(high), multiply16(low, sum)));
    let ([l0, l1, l2, l3], [h0, h1, h2, h3]) = (multiply16(scale, sum), multiply16(scale, high));
    [l0, l1, l2, l3, h0, h1, h2, h3]
}

#[inline(always)]
pub(super) fn sbox<V: Bits>(planes: [V; 8]) -> [V; 8] {
    let inverted = invert(transform(const { inverse(&from_tower(false)) }, planes));
    add_constant(transform(const { from_tower(true) }, inverted))
}

#[inline(always)]
pub(super) fn inverse_sbox<V: Bits>(planes: [V; 8]) -> [V; 8] {
    let in_tower = transform(const { inverse(&from_tower(true)) }, add_constant(planes));
    transform(const { from_tower(false) }, invert(in_tower))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ciphers::rijndael::field::{INVERSE_SBOX, SBOX};

    #[test]
    fn the_circuits_match_the_tables_on_every_input() {
        let planes = |byte: u8| each!(8, |bit| if byte >> bit & 1 == 1 { u16::MAX } else { 0 });
        for byte in 0..=u8::MAX {
            assert_eq!(sbox(planes(byte)), planes(SBOX[usize::from(byte)]));
            assert_eq!(inverse_sbox(planes(byte)), planes(INVERSE_SBOX[usize::from(byte)]));
        }
    }
}
