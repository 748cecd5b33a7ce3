//! Finding a recipe, and refusing to when none is clear.

use super::*;

const SALT: &str = "--salt 0011223344556677";
const IV: &str = "--iv 9f8e7d6c5b4a39281706f5e4d3c2b1a0";

fn records(count: u32) -> Vec<u8> {
    (0..count).flat_map(|number| (number * 77).to_le_bytes()).collect()
}

/// Starts as gzip data does, and is as random.
fn compressed(len: usize) -> Vec<u8> {
    [&b"\x1f\x8b\x08\0\0\0\0\0\0\x03"[..], &noise(len)].concat()
}

#[test]
fn recipes_are_found_from_a_password() {
    for (flags, plaintext) in [
        ("--recipe openssl --cipher des3 --digest sha512", compressed(300)),
        ("--recipe openssl --cipher camellia-128 --mode ofb --armor hex", records(50)),
        ("--recipe openssl --cipher aes-128 --mode ecb", vec![b'a'; 9000]),
        ("--recipe openssl --cipher chacha20 --mode stream", text(5000)),
        ("--recipe openssl --password-encoding utf-8+bom+cr", text(50)),
        ("--recipe openssl-pbkdf2 --iterations 1000 --digest sha384 --mode ctr", text(70)),
        ("--recipe cryptojs --mode cfb --armor base64url", text(47)),
        ("--recipe cryptojs --padding iso7816", text(47)),
        ("--recipe nicolaou --cipher twofish-192 --mode cfb8 --pad-to 1", text(33)),
        ("--recipe nicolaou --cipher blowfish-104 --mode ecb", text(33)),
        ("--recipe raw --kdf hash --digest sha256 --layout iv ciphertext", text(64)),
        ("--recipe jasypt", b"postgres_admin".into()),
        ("--recipe jasypt-aes256 --mode gcm", noise(40)),
    ] {
        let file = encrypt(flags, &password(), &plaintext);
        let found = decrypt("", &password(), &file).yields(&plaintext, flags).recipe.flags();
        decrypt(&found, &password(), &file).yields(&plaintext, &found);
    }
}

#[test]
fn recipes_are_found_from_a_key() {
    for (flags, plaintext) in [
        ("--recipe dotnet --cipher serpent --mode ctr", records(30)),
        ("--recipe dotnet --cipher 3des --padding iso10126", text(42)),
        ("--recipe dotnet --mode cts --padding none", text(64)),
        ("--recipe dotnet --mode cbc-cs1 --padding none", text(5001)),
        ("--recipe java --cipher mars", vec![0; 3000]),
        ("--recipe java-gcm --cipher twofish", noise(20_000)),
    ] {
        decrypt("", &key(24), &encrypt(flags, &key(24), &plaintext)).yields(&plaintext, flags);
    }
}

#[test]
fn a_long_input_has_its_padding_judged_at_its_end() {
    let plaintext = text(LONG);
    for flags in ["--recipe openssl", "--recipe openssl --mode ctr", "--recipe cryptojs --mode ofb"]
    {
        let file = encrypt(flags, &password(), &plaintext);
        decrypt("", &password(), &file).yields(&plaintext, flags);
        decrypt_file("", &password(), &file).yields(&plaintext, flags);
    }
    let cut = &encrypt("--recipe openssl", &password(), &plaintext)[..LONG / 16 * 16];
    decrypt_file("", &password(), cut).is_refused("cut short");
    assert!(decrypt("", &password(), cut).result.unwrap_err().to_string().contains("cut short"));
}

#[test]
fn the_accidents_of_a_password_are_tried() {
    let secret = Secret::Password(Password::new("Grüße €"));
    for encoding in ["utf-8+nfd", "windows-1252", "iso-8859-1", "utf-8+cr", "utf-16le"] {
        let file = encrypt(
            &format!("--recipe openssl --password-encoding {encoding}"),
            &secret,
            &text(40),
        );
        for flags in ["--kdf evp-bytestokey", "--recipe openssl"] {
            let opened = decrypt(flags, &secret, &file).yields(&text(40), encoding);
            assert!(opened.is_news && opened.recipe.flags().ends_with(encoding));
        }
    }
}

#[test]
fn wrong_passwords_and_keys_never_yield_output() {
    for (flags, plaintext) in
        [("--recipe openssl", text(8)), ("--recipe openssl --cipher des --mode ecb", vec![0; 512])]
    {
        let file = encrypt(&format!("{flags} {SALT}"), &password(), &plaintext);
        for attempt in 0..8 {
            let wrong = Secret::Password(Password::new(&format!("{PASSWORD}{attempt}")));
            decrypt("--kdf evp-bytestokey --password-encoding utf-8+nfc", &wrong, &file)
                .is_refused("no recipe clearly fits");
        }
    }
    for plaintext in [text(3), text(200), vec![7; 400]] {
        let file = encrypt("--recipe java", &key(16), &plaintext);
        for attempt in 0..40 {
            decrypt("", &Secret::Key(RawKey::new(&[attempt; 16])), &file)
                .is_refused("no recipe clearly fits");
        }
    }
}

#[test]
fn a_random_plaintext_is_listed_but_needs_its_recipe() {
    let file = encrypt(&format!("--recipe openssl {SALT}"), &password(), &noise(47));
    decrypt("--kdf evp-bytestokey", &password(), &file)
        .is_refused("--cipher aes-256 --mode cbc --padding pkcs7");
    let flags = "--cipher aes-256-cbc --kdf evp-bytestokey --digest sha256";
    let opened = decrypt(flags, &password(), &file).yields(&noise(47), flags);
    assert!(opened.warnings[0].contains("nothing confirms"));
}

#[test]
fn modes_that_agree_on_all_that_is_recognisable_are_listed_whichever_won_before() {
    let flags = "--recipe openssl --mode ctr";
    let file = encrypt(&format!("{flags} {SALT}"), &password(), &compressed(300));
    decrypt("", &password(), &file).is_refused("--mode ofb");
    decrypt("--mode ctr", &password(), &file).yields(&compressed(300), "narrowed");

    let mut decryptor = decryptor("", &password()).unwrap();
    let mut next = |file: &[u8]| Attempt::with(&mut decryptor, Source::stream(file, &Silent));
    assert!(next(&encrypt(flags, &password(), &text(99))).yields(&text(99), "first").is_news);
    assert!(!next(&encrypt(flags, &password(), &text(70))).yields(&text(70), "second").is_news);
    next(&encrypt(&format!("--recipe openssl --mode ofb {SALT}"), &password(), &compressed(300)))
        .is_refused("--mode ofb");
    next(&encrypt("--recipe openssl --mode ofb", &password(), &text(99)))
        .yields(&text(99), "another mode");
}

#[test]
fn an_iv_kept_elsewhere_draws_a_warning_or_a_refusal() {
    for mode in ["cbc", "cfb", "cfb8"] {
        let file = encrypt(&format!("--recipe raw --mode {mode} {IV}"), &key(16), &text(100));
        let opened = decrypt("", &key(16), &file).yields(&text(100)[16..], mode);
        assert!(opened.warnings[0].contains("--iv") && !opened.is_authenticated);
        decrypt("--layout ciphertext", &key(16), &file).is_refused("give the right --iv");
        assert!(decrypt(IV, &key(16), &file).yields(&text(100), mode).warnings.is_empty());
    }
}

#[test]
fn a_cut_file_is_not_taken_for_an_unpadded_one() {
    let file = encrypt(&format!("--recipe openssl {SALT}"), &password(), &text(200));
    for len in [96, 101] {
        decrypt("", &password(), &file[..len]).is_refused("cut short");
    }
    let file = encrypt("--recipe dotnet", &key(16), &text(200));
    assert!(decrypt("", &key(16), &file[..96]).yields(&text(80), "headerless").may_be_cut_short);
    decrypt("", &key(16), &file[..101]).is_refused("cut short");
}

#[test]
fn the_search_ends_when_its_time_is_up() {
    let file = encrypt("--recipe openssl", &password(), &text(99));
    let mut hurried = decryptor("", &password()).unwrap().with_search_time(Duration::ZERO);
    Attempt::with(&mut hurried, Source::stream(&file[..], &Silent)).is_refused("time to try");
}

#[test]
fn what_is_not_ciphertext_is_named() {
    for (file, cause) in
        [(text(99), "plain text"), (compressed(99), "gzip data"), (Vec::new(), "empty")]
    {
        decrypt("", &password(), &file).is_refused(cause);
    }
    decrypt("", &password(), b"U2FsdGVkX1+abc!defghijklmnopqrstuvwxyz")
        .is_refused("stray character '!'");
}
