//! Wrong lengths, wrong calls and forgeries are errors, and leave the data as documented.

use cipherlab_ciphers::Direction::{Decrypt, Encrypt};
use cipherlab_ciphers::{AeadStream, Backend, Cipher, Error, Key, Message, Mode, Stream};

use crate::cases::{Case, families};

fn aes(mode: Mode) -> Key {
    let cipher: Cipher = "aes-128".parse().unwrap();
    Key::new(cipher, mode, &vec![1; cipher.key_len_in(mode)]).unwrap()
}

#[test]
fn only_a_familys_own_key_lengths_and_modes_are_taken() {
    for family in families() {
        for len in (0..300).chain([usize::MAX]) {
            let refusal = family.cipher(len).err();
            let expected = Error::KeyLength { family, given: len };
            assert_eq!(
                refusal,
                (!family.key_lens().iter().any(|own| own == len)).then_some(expected)
            );
        }
        let cipher = family.default_cipher();
        for &mode in Mode::ALL {
            let error = Key::new(cipher, mode, &vec![0; cipher.key_len_in(mode) + 1]).unwrap_err();
            match cipher.supports(mode) {
                true => assert!(matches!(error, Error::KeyMismatch { .. })),
                false => assert_eq!(error, Error::UnsupportedMode { cipher, mode }),
            }
        }
    }
}

#[test]
fn any_iv_and_length_either_works_or_changes_nothing() {
    for mut case in Case::all(1, |mode| !mode.is_aead()) {
        let (iv_len, iv) = (case.cipher.iv_len(case.mode), [1; 40]);
        let data = case.bytes(70);
        let (_, key) = case.keys.last().unwrap();
        for (given, len) in (0..40).map(|given| (given, 64)).chain((0..70).map(|len| (iv_len, len)))
        {
            let mut output = data[..len].to_vec();
            let result = key.decrypt(&iv[..given], &mut output);
            assert_eq!(
                result.is_ok(),
                given == iv_len && len == case.fit(len),
                "{key:?} {given} {len}"
            );
            assert!(result.is_ok() || output == data[..len]);
        }
    }
}

#[test]
fn errors_carry_the_lengths() {
    let (cbc, iv) = (aes(Mode::Cbc), [0; 16]);
    assert_eq!(
        cbc.encrypt(&iv[..8], &mut []),
        Err(Error::IvLength { mode: Mode::Cbc, expected: 16, given: 8 })
    );
    assert_eq!(
        cbc.encrypt(&iv, &mut [0; 21]),
        Err(Error::PartialBlock { block_len: 16, extra: 5 })
    );

    let mut stream = Stream::new(aes(Mode::CbcCs3), Encrypt, &iv).unwrap();
    stream.update(&mut [0; 15]).unwrap();
    assert_eq!(
        stream.finish().err(),
        Some(Error::TooShort { mode: Mode::CbcCs3, block_len: 16, given: 15 })
    );
}

#[test]
fn a_call_for_another_kind_of_mode_is_refused() {
    let is_wrong_call = |error: Option<Error>| matches!(error, Some(Error::WrongCall { .. }));
    assert!(is_wrong_call(aes(Mode::Gcm).encrypt(&[0; 12], &mut []).err()));
    assert!(is_wrong_call(aes(Mode::Ctr).seal(&[0; 16], &[], &mut []).err()));
    assert!(is_wrong_call(aes(Mode::Ctr).open(&[0; 16], &[], &mut [], &[0; 16]).err()));
    assert!(is_wrong_call(Stream::new(aes(Mode::Xts), Encrypt, &[0; 16]).err()));
    assert!(is_wrong_call(AeadStream::new(aes(Mode::Cbc), Encrypt, &[0; 16], &[]).err()));
}

#[test]
fn a_missing_backend_is_an_error() {
    let missing = *Backend::ALL.iter().find(|backend| !backend.is_available()).unwrap();
    let result = Key::with_backend("aes".parse().unwrap(), Mode::Ecb, &[0; 16], missing);
    assert_eq!(result.err(), Some(Error::UnavailableBackend(missing)));
}

#[test]
fn any_changed_byte_fails_the_tag_and_releases_nothing() {
    for mut case in Case::all(2, Mode::is_aead) {
        let mut packet = case.bytes(12 + 5 + 37);
        let (_, key) = case.keys.last().unwrap();
        let (head, text) = packet.split_at_mut(17);
        let tag = key.seal(&head[..12], &head[12..], text).unwrap();
        packet.extend(tag);
        for position in 0..packet.len() {
            let mut forged = packet.clone();
            forged[position] ^= 0x10;
            let [nonce, aad, text, tag] =
                forged.get_disjoint_mut([0..12, 12..17, 17..54, 54..70]).unwrap();
            let mut stream = AeadStream::new(key, Decrypt, nonce, aad).unwrap();
            stream.update(&mut text.to_vec()).unwrap();
            assert_eq!(stream.verify(tag), Err(Error::TagMismatch));
            assert_eq!(key.open(nonce, aad, text, tag), Err(Error::TagMismatch));
            assert_eq!(text, [0; 37]);
        }
    }
}

#[test]
fn a_short_tag_passes_only_in_gcm_only_on_request_and_never_under_four_bytes() {
    for case in Case::all(3, Mode::is_aead) {
        let (_, key) = &case.keys[0];
        let tag = [key.seal(&[0; 12], &[], &mut []).unwrap(); 2].concat();
        for len in 0..20 {
            let tag = &tag[..len];
            let stream = || AeadStream::new(key, Decrypt, &[0; 12], &[]).unwrap();
            let refusal = (len != 16).then_some(Error::TagLength { mode: case.mode, given: len });
            assert_eq!(key.open(&[0; 12], &[], &mut [], tag).err(), refusal);
            assert_eq!(stream().verify(tag).err(), refusal);

            let refusal = refusal.filter(|_| case.mode != Mode::Gcm || !(4..16).contains(&len));
            assert_eq!(key.open_truncated(&[0; 12], &[], &mut [], tag).err(), refusal);
            assert_eq!(stream().verify_truncated(tag).err(), refusal);
        }
        assert!(matches!(key.seal(&[], &[], &mut []), Err(Error::IvLength { .. })));
    }
}

#[test]
fn the_chacha20_counter_never_wraps() {
    let key = Key::new("chacha20".parse().unwrap(), Mode::Stream, &[0; 32]).unwrap();
    let too_long = Some(Error::TooLong(Mode::Stream));
    assert_eq!(key.encrypt(&[0xff; 16], &mut [0; 65]).err(), too_long);
    let mut stream = Stream::new(&key, Encrypt, &[0xff; 16]).unwrap();
    stream.update(&mut [0; 60]).unwrap();
    assert_eq!(stream.update(&mut [0; 5]).err(), too_long);
    stream.update(&mut [0; 4]).unwrap();
}

#[test]
fn one_bad_message_stops_many_before_any_is_changed() {
    let (mut good, mut bad) = ([0; 16], [0; 17]);
    let mut messages =
        [Message { iv: &[0; 16], data: &mut good }, Message { iv: &[0; 16], data: &mut bad }];
    assert!(aes(Mode::Cbc).encrypt_many(&mut messages).is_err());
    assert_eq!(good, [0; 16]);
}

#[test]
fn debug_output_shows_no_text() {
    let mut stream = Stream::new(aes(Mode::CbcCs3), Decrypt, &[0; 16]).unwrap();
    stream.update(&mut [0; 20]).unwrap();
    assert_eq!(format!("{:?}", stream.finish().unwrap()), "Tail(20 bytes)");
    assert_eq!(format!("{:?}", Message { iv: &[1; 16], data: &mut [2; 3] }), "Message(3 bytes)");
}
