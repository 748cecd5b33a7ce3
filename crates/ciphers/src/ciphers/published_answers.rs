//! Known answers for the ciphers other than AES, Rijndael and ChaCha20, on every backend and in
//! every lane of the widest kernel.

use crate::{Backend, Cipher, Key, Mode};

#[track_caller]
fn check(cipher: Cipher, [key, plaintext, ciphertext]: [&str; 3]) {
    let [key, plaintext, ciphertext] =
        [key, plaintext, ciphertext].map(|text| hex::decode(text).unwrap());
    for backend in Backend::available() {
        let key = Key::with_backend(cipher, Mode::Ecb, &key, backend).unwrap();
        for count in [1, 8, 513] {
            let mut blocks = plaintext.repeat(count);
            key.encrypt(&[], &mut blocks).unwrap();
            assert!(blocks == ciphertext.repeat(count), "encrypting {count} with {key:?}");
            key.decrypt(&[], &mut blocks).unwrap();
            assert!(blocks == plaintext.repeat(count), "decrypting {count} with {key:?}");
        }
    }
}

fn named(name: &str) -> Cipher {
    name.parse().unwrap()
}

/// FIPS 81, table B1.
#[test]
fn des() {
    check(named("des"), ["0123456789abcdef", "4e6f772069732074", "3fa40e8a984d4815"]);
}

/// NIST's `TECBMMT2.rsp` and `TECBMMT3.rsp`.
#[test]
fn triple_des() {
    check(
        named("3des-128"),
        ["ad192fd064b5579e7a4fb3c8f794f22a", "13bad542f3652d67", "908e543cf2cb254f"],
    );
    let key = "a2b5bc67da13dc92cd9d344aa238544a0e1fa79ef76810cd";
    check(named("3des-192"), [key, "329d86bdf1bc5af4", "d946c2756d78633f"]);
}

/// The submission's table tests, in the NESSIE byte order.
#[test]
fn serpent() {
    let zeros = |len| "00".repeat(len);
    check(
        named("serpent-128"),
        [&zeros(16), "d29d576fcea3a3a7ed9099f29273d78e", "b2288b968ae8b08648d1ce9606fd992d"],
    );
    check(
        named("serpent-192"),
        [&zeros(24), "d29d576fceaba3a7ed9899f2927bd78e", "130e353e1037c22405e8faefb2c3c3e9"],
    );
    check(
        named("serpent-256"),
        [&zeros(32), "92074732d84e1841a013a0034c52bf50", "81c4eb7b8ad9a8d0f2aa5d7bd626b560"],
    );
}

/// RFC 2268, section 5.
#[test]
fn rc2() {
    let rc2 = |name, bits| named(name).with_effective_bits(bits).unwrap();
    let zeros = "0000000000000000";
    check(rc2("rc2-64", 63), [zeros, zeros, "ebb773f993278eff"]);
    check(rc2("rc2-8", 64), ["88", zeros, "61a8a244adacccf0"]);
    check(rc2("rc2-128", 128), ["88bca90e90875a7f0f79c384627bafb2", zeros, "2269552ab0f85ca6"]);
}

/// The appendix of "The RC6 block cipher".
#[test]
fn rc6() {
    let key = "0123456789abcdef0112233445566778899aabbccddeeff01032547698badcfe";
    let plaintext = "02132435465768798a9bacbdcedfe0f1";
    check(named("rc6-128"), [&key[..32], plaintext, "524e192f4715c6231f51f6367ea43f18"]);
    check(named("rc6-192"), [&key[..48], plaintext, "688329d019e505041e52e92af95291d4"]);
    check(named("rc6-256"), [key, plaintext, "c8241816f0d7e48920ad16a1674e5d48"]);
}

/// The designers' example, and a key of zeros but one, which stand for 65,536 in products.
#[test]
fn idea() {
    check(
        named("idea"),
        ["00010002000300040005000600070008", "0000000100020003", "11fbed2b01986de5"],
    );
    check(
        named("idea"),
        ["80000000000000000000000000000000", "0000000000000000", "b1f5f7f87901370f"],
    );
}

/// Eric Young's vectors, as published by Schneier.
#[test]
fn blowfish() {
    let (key, plaintext) = ("f0e1d2c3b4a5968778695a4b3c2d1e0f", "fedcba9876543210");
    check(named("blowfish-40"), [&key[..10], plaintext, "b39e44481bdb1e6e"]);
    check(named("blowfish-128"), [key, plaintext, "93142887ee3be15c"]);
}

/// RFC 2144, appendix B.1.
#[test]
fn cast_128() {
    let cast = |len| named("cast-128").with_key_len(len).unwrap();
    let (key, plaintext) = ("0123456712345678234567893456789a", "0123456789abcdef");
    check(cast(16), [key, plaintext, "238b4fe5847e44b2"]);
    check(cast(10), [&key[..20], plaintext, "eb6a711a2c02271b"]);
    check(cast(5), [&key[..10], plaintext, "7ac816d16e9b302e"]);
}

/// Crypto++'s `marsval.dat`.
#[test]
fn mars() {
    let zeros = |len| "00".repeat(len);
    check(named("mars-128"), [&zeros(16), &zeros(16), "dcc07b8dfb0738d6e30a22dfcf27e886"]);
    check(named("mars-192"), [&zeros(24), &"aa".repeat(16), "97778747d60e425c2b4202599db856fb"]);
    check(
        named("mars-256"),
        [&zeros(32), "62e45b4cf3477f1dd65063729d9aba8f", "0f4b897ea014d21fbc20f1054a42f719"],
    );
}

/// Crypto++'s `twofishv.dat`.
#[test]
fn twofish() {
    let zeros = |len| "00".repeat(len);
    check(named("twofish-128"), [&zeros(16), &zeros(16), "9f589f5cf6122c32b6bfec2f2ae8c35a"]);
    check(named("twofish-192"), [&zeros(24), &zeros(16), "efa71f788965bd4453f860178fc19101"]);
    check(named("twofish-256"), [&zeros(32), &zeros(16), "57ff739d4dc92c1bd7fc01700cc8216f"]);
}

/// RFC 3713, appendix A.
#[test]
fn camellia() {
    let key = "0123456789abcdeffedcba987654321000112233445566778899aabbccddeeff";
    check(named("camellia-128"), [&key[..32], &key[..32], "67673138549669730857065648eabe43"]);
    check(named("camellia-192"), [&key[..48], &key[..32], "b4993401b3e996f84ee5cee7d79b09b9"]);
    check(named("camellia-256"), [key, &key[..32], "9acc237dff16d76c20ef7c919e3a7509"]);
}

/// GB/T 32907-2016, the first example.
#[test]
fn sm4() {
    let key = "0123456789abcdeffedcba9876543210";
    check(named("sm4"), [key, key, "681edf34d206965e86b3e94f536e4246"]);
}
