//! Passphrases that are easy to read aloud.

use std::io;

use cipherlab_files::system::fill_randomly;
use cipherlab_files::{Password, Secret};
use zeroize::Zeroizing;

use crate::error::Result;

/// Each word carries 8 bits.
const WORD_COUNT: usize = 7;

/// 256 plain nouns, none of which sounds like another.
const WORDS: &str = include_str!("words.txt");

/// Seven random words, which make 56 bits.
pub fn generate_passphrase() -> io::Result<Password> {
    let mut choices = Zeroizing::new([0; WORD_COUNT]);
    fill_randomly(&mut *choices)?;
    let words: Vec<_> = WORDS.split_whitespace().collect();
    Ok(Password::new(&Zeroizing::new(choices.map(|choice| words[usize::from(choice)]).join("-"))))
}

/// The bytes that both ends must agree on. Somebody who hears a generated passphrase cannot tell
/// its hyphens from spaces or know its case, so for those passphrases neither matters.
pub(crate) fn shared_bytes(secret: &Secret) -> Result<Zeroizing<Vec<u8>>> {
    if secret.is_empty() {
        return Err(cipherlab_files::Error::EmptySecret.into());
    }
    if let Secret::Password(password) = secret {
        let lower_case = Zeroizing::new(password.text().to_lowercase());
        let words: Vec<_> = lower_case.split([' ', '-']).filter(|word| !word.is_empty()).collect();
        let is_listed = |word: &&str| WORDS.split_whitespace().any(|listed| listed == *word);
        if words.len() == WORD_COUNT && words.iter().all(is_listed) {
            return Ok(Zeroizing::new(words.join("-").into_bytes()));
        }
    }
    Ok(secret.canonical_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bytes(text: &str) -> Vec<u8> {
        shared_bytes(&Secret::Password(Password::new(text))).unwrap().to_vec()
    }

    #[test]
    fn there_is_a_different_word_for_every_byte() {
        let words: Vec<_> = WORDS.split_whitespace().collect();
        assert_eq!(words.len(), 256);
        assert!(words.is_sorted_by(|a, b| a < b));
    }

    #[test]
    fn only_a_generated_passphrase_may_be_typed_loosely() {
        let [first, second] = [(); 2].map(|()| generate_passphrase().unwrap());
        assert_ne!(first.text(), second.text());
        assert_eq!(bytes(&first.text().to_uppercase().replace('-', "  ")), first.text().as_bytes());
        assert_eq!(bytes("My Own-words"), b"My Own-words");
    }
}
