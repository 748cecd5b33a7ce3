//! Each padding's bytes, and what it refuses.

use cipherlab_ciphers::{Error, Padding};

#[test]
fn each_padding_has_its_standard_form() {
    let filler = |padding: Padding, len| padding.filler(len, 4).unwrap().to_vec();
    assert_eq!(filler(Padding::Pkcs7, 5), [3, 3, 3]);
    assert_eq!(filler(Padding::Pkcs7, 8), [4, 4, 4, 4]);
    assert_eq!(filler(Padding::AnsiX923, 5), [0, 0, 3]);
    assert_eq!(filler(Padding::Iso10126, 5)[2..], [3]);
    assert_eq!(filler(Padding::Iso7816, 5), [0x80, 0, 0]);
    assert_eq!(filler(Padding::Zeros, 5), [0, 0, 0]);
    assert_eq!(filler(Padding::Zeros, 8), []);
    assert_eq!(filler(Padding::None, 5), []);
    assert_ne!(
        *Padding::Iso10126.filler(0, 32).unwrap(),
        *Padding::Iso10126.filler(0, 32).unwrap()
    );
}

#[test]
fn unpadding_gives_the_message_back() {
    for &padding in Padding::ALL {
        for (unit, len) in
            [1, 8, 20, 255].into_iter().flat_map(|unit| (0..=2 * unit).map(move |len| (unit, len)))
        {
            let message = vec![0x80; len];
            let padded = [&message[..], &padding.filler(len as u64, unit).unwrap()].concat();
            assert!(padding == Padding::None || padded.len().is_multiple_of(unit));
            assert_eq!(padding.unpad(&padded, unit), Ok(&message[..]), "{padding} {unit} {len}");
        }
    }
}

#[test]
fn a_wrong_ending_is_refused() {
    let cases: [(Padding, &[u8]); 9] = [
        (Padding::Pkcs7, &[]),
        (Padding::Pkcs7, &[1, 1, 1, 0]),
        (Padding::Pkcs7, &[1, 2, 3, 3]),
        (Padding::Pkcs7, &[5; 8]),
        (Padding::AnsiX923, &[0, 1, 0, 3]),
        (Padding::Iso10126, &[0, 0, 0, 9]),
        (Padding::Iso7816, &[0x80, 1, 0, 0]),
        (Padding::Iso7816, &[0, 0, 0, 0x80, 0, 0, 0, 0]),
        (Padding::Iso7816, &[]),
    ];
    for (padding, data) in cases {
        assert_eq!(padding.unpad(data, 4), Err(Error::BadPadding(padding)), "{data:?}");
    }
    for unit in [0, 256] {
        assert_eq!(Padding::Pkcs7.filler(1, unit).err(), Some(Error::PaddingUnit(unit)));
        assert_eq!(Padding::Zeros.unpad(&[0], unit), Err(Error::PaddingUnit(unit)));
    }
}
