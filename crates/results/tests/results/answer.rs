use cipherlab_results::Answer;

use crate::{results, row};

#[test]
fn speed_does_not_recommend_a_weak_cipher_ecb_or_an_unauthenticated_mode() {
    let results = results(vec![
        row("cipherlab", "des", "ctr", 9000.0),
        row("cipherlab", "aes-128", "ecb", 8000.0),
        row("cipherlab", "aes-128", "ctr", 7000.0),
        row("cipherlab", "aes-128", "gcm", 1000.0),
        row("openssl", "aes-128", "gcm", 2000.0),
        row("openssl", "chacha20", "poly1305", 1990.0),
    ]);
    let answer = Answer::of(&results, 0);
    assert_eq!(answer.picks[0].choice, "aes-128-gcm from openssl");
    let reason = &answer.picks[0].reason;
    assert!(
        reason.ends_with("2.00 GB/s, 2.00× cipherlab, tied with chacha20-poly1305."),
        "{reason}"
    );
    assert_eq!(answer.cautions, ["Only for old data, however fast: des, ECB mode."]);
}

#[test]
fn nothing_is_recommended_when_nothing_is_safe() {
    let results = results(vec![
        row("cipherlab", "des", "cbc", 90.0),
        row("cipherlab", "aes-128", "ecb", 8000.0),
    ]);
    let answer = Answer::of(&results, 0);
    assert!(answer.picks.is_empty());
    assert!(answer.cautions[0].starts_with("Nothing measured here is safe"));
}

#[test]
fn an_unauthenticated_choice_comes_with_a_caution() {
    let results = results(vec![row("cipherlab", "aes-128", "ctr", 90.0)]);
    assert!(Answer::of(&results, 0).cautions[0].contains("does not detect tampering"));
}
