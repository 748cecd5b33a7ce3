//! GF(2^8) modulo x^8 + x^4 + x^3 + x + 1, and the S-box that follows from it (FIPS 197, 4 and 5.1.1).
//! These functions branch on their input, so they are for building tables at compile time.

pub(crate) const fn multiply(mut a: u8, mut b: u8) -> u8 {
    let mut product = 0;
    while b != 0 {
        if b & 1 == 1 {
            product ^= a;
        }
        a = (a << 1) ^ if a & 0x80 == 0 { 0 } else { 0x1b };
        b >>= 1;
    }
    product
}

pub(crate) const fn power(mut base: u8, mut exponent: u32) -> u8 {
    let mut result = 1;
    while exponent != 0 {
        if exponent & 1 == 1 {
            result = multiply(result, base);
        }
        base = multiply(base, base);
        exponent >>= 1;
    }
    result
}

/// The multiplicative inverse, and zero for zero.
pub(crate) const fn invert(x: u8) -> u8 {
    power(x, 254)
}

/// The linear part of the S-box's affine map.
pub(crate) const fn diffuse(x: u8) -> u8 {
    x ^ x.rotate_left(1) ^ x.rotate_left(2) ^ x.rotate_left(3) ^ x.rotate_left(4)
}

/// The constant part of the S-box's affine map.
pub(crate) const AFFINE_CONSTANT: u8 = 0x63;

pub(crate) const SBOX: [u8; 256] = {
    let mut sbox = [0; 256];
    let mut x = 0;
    while x < 256 {
        sbox[x] = diffuse(invert(x as u8)) ^ AFFINE_CONSTANT;
        x += 1;
    }
    sbox
};

pub(crate) const INVERSE_SBOX: [u8; 256] = {
    let mut inverse = [0; 256];
    let mut x = 0;
    while x < 256 {
        inverse[SBOX[x] as usize] = x as u8;
        x += 1;
    }
    inverse
};
