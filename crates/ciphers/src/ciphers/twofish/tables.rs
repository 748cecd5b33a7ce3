//! Twofish's constants, and the tables that follow from them.

/// The four-bit tables t0 to t3 from which q0 and q1 are built.
pub(super) const NIBBLE_BOXES: [[[u8; 16]; 4]; 2] = [
    [
        [8, 1, 7, 13, 6, 15, 3, 2, 0, 11, 5, 9, 14, 12, 10, 4],
        [14, 12, 11, 8, 1, 2, 3, 5, 15, 4, 10, 6, 7, 0, 9, 13],
        [11, 10, 5, 14, 6, 13, 9, 0, 12, 8, 15, 3, 2, 4, 7, 1],
        [13, 7, 15, 4, 1, 2, 6, 14, 9, 11, 3, 0, 8, 5, 12, 10],
    ],
    [
        [2, 8, 11, 13, 15, 7, 6, 14, 3, 1, 9, 4, 0, 10, 12, 5],
        [1, 14, 2, 11, 4, 12, 3, 7, 6, 13, 10, 5, 15, 9, 0, 8],
        [4, 12, 7, 5, 1, 6, 9, 10, 0, 14, 13, 8, 2, 11, 3, 15],
        [11, 9, 5, 1, 12, 3, 13, 14, 6, 4, 7, 15, 2, 0, 8, 10],
    ],
];

/// Which of q0 and q1 each byte of a word goes through in the function h, in the last step first.
/// A word of the key is added after every other step, and a key of `k` 64-bit words takes `k + 1`.
pub(super) const Q_CHOICE: [[usize; 4]; 5] =
    [[1, 0, 1, 0], [0, 0, 1, 1], [0, 1, 0, 1], [1, 1, 0, 0], [1, 0, 0, 1]];

pub(super) const MDS: [[u8; 4]; 4] = [
    [0x01, 0xef, 0x5b, 0x5b],
    [0x5b, 0xef, 0xef, 0x01],
    [0xef, 0x5b, 0x01, 0xef],
    [0xef, 0x01, 0xef, 0x5b],
];
const MDS_POLYNOMIAL: u16 = 0x169;

const RS: [[u8; 8]; 4] = [
    [0x01, 0xa4, 0x55, 0x87, 0x5a, 0x58, 0xdb, 0x9e],
    [0xa4, 0x56, 0x82, 0xf3, 0x1e, 0xc6, 0x68, 0xe5],
    [0x02, 0xa1, 0xfc, 0xc1, 0x47, 0xae, 0x3d, 0x19],
    [0xa4, 0x55, 0x87, 0x5a, 0x58, 0xdb, 0x9e, 0x03],
];
const RS_POLYNOMIAL: u16 = 0x14d;

/// The permutations q0 and q1.
pub(super) static Q: [[u8; 256]; 2] = {
    let mut tables = [[0; 256]; 2];
    let mut entry = 0;
    while entry < 2 * 256 {
        let [t0, t1, t2, t3] = &NIBBLE_BOXES[entry / 256];
        let (a, b) = mix_nibbles(entry as u8 >> 4, entry as u8 & 15);
        let (a, b) = mix_nibbles(t0[a], t1[b]);
        tables[entry / 256][entry % 256] = t3[b] << 4 | t2[a];
        entry += 1;
    }
    tables
};

/// What each byte adds to the output of h: its last q, times its column of the MDS matrix.
pub(super) static LAST_STEP: [[u32; 256]; 4] = {
    let mut tables = [[0; 256]; 4];
    let mut entry = 0;
    while entry < 16 * 256 {
        let (row, column, byte) = (entry / 1024, entry / 256 % 4, entry % 256);
        let product = mds_product(MDS[row][column], Q[Q_CHOICE[0][column]][byte]);
        tables[column][byte] |= (product as u32) << (8 * row);
        entry += 1;
    }
    tables
};

/// What each of the 16 nibbles of a 64-bit word adds to its product with the RS matrix.
pub(super) static RS_PRODUCTS: [[u32; 16]; 16] = {
    let mut tables = [[0; 16]; 16];
    let mut entry = 0;
    while entry < 4 * 256 {
        let (row, position, nibble) = (entry / 256, entry / 16 % 16, entry % 16);
        let byte = (nibble as u8) << (position % 2 * 4);
        let product = multiply(RS[row][position / 2], byte, RS_POLYNOMIAL);
        tables[position][nibble] |= (product as u32) << (8 * row);
        entry += 1;
    }
    tables
};

/// The linear step before each pair of four-bit tables.
const fn mix_nibbles(a: u8, b: u8) -> (usize, usize) {
    ((a ^ b) as usize, ((a ^ rotate_nibble(b, 1) ^ a << 3) & 15) as usize)
}

/// Rotates four bits to the right.
pub(super) const fn rotate_nibble(nibble: u8, bits: u32) -> u8 {
    (nibble >> bits | nibble << (4 - bits)) & 15
}

pub(super) const fn mds_product(a: u8, b: u8) -> u8 {
    multiply(a, b, MDS_POLYNOMIAL)
}

const fn multiply(a: u8, mut b: u8, polynomial: u16) -> u8 {
    let (mut power, mut product) = (a as u16, 0);
    while b != 0 {
        product ^= power * (b & 1) as u16;
        power = (power << 1) ^ ((power >> 7) * polynomial);
        b >>= 1;
    }
    product as u8
}
