//! Recipes and layouts. The input is a recipe in TOML, a zero byte, and a file to try it on.

#![no_main]

use std::time::Duration;

use cipherlab_common::Silent;
use cipherlab_files::recipe::{Decryptor, Encryptor, Opened, Settings};
use cipherlab_files::{Password, RawKey, Result, Secret, Sink, Source};

const PLAINTEXT: &[u8] = b"the archive moves to the second floor on monday, keys and all";
const SEARCH_TIME: Duration = Duration::from_millis(2);

fn decrypt(settings: &Settings, secret: &Secret, file: &[u8]) -> Result<(Opened, Vec<u8>)> {
    let mut output = Vec::new();
    let opened = Decryptor::new(settings, secret)?
        .with_search_time(SEARCH_TIME)
        .decrypt(&mut Source::stream(file, &Silent), &mut Sink::stream(&mut output))?;
    Ok((opened, output))
}

/// What a recipe writes, it must read, and so must the recipe that `--save-recipe` then gives.
fn round_trip(settings: &Settings, secret: &Secret) -> Result<()> {
    let mut file = Vec::new();
    Encryptor::new(settings, secret, false)?
        .encrypt(&mut Source::stream(PLAINTEXT, &Silent), &mut Sink::stream(&mut file))?;
    let (opened, output) = decrypt(settings, secret, &file).unwrap();
    let padding = output.strip_prefix(PLAINTEXT).unwrap();
    assert!(padding.iter().all(|&byte| byte == 0));
    let saved = Settings::from_toml(&opened.recipe.to_toml()).unwrap();
    assert_eq!(decrypt(&saved, secret, &file).unwrap().1, output);
    Ok(())
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (toml, file) = input.split_at(input.iter().take_while(|&&byte| byte != 0).count());
    let Ok(settings) = Settings::from_toml(&String::from_utf8_lossy(toml)) else { return };
    // The same fields as flags, which only narrow the search.
    let flags = settings.recipe.as_deref().unwrap();
    if flags.fields().iter().any(|(field, value)| *field == "iterations" && value.len() > 2) {
        return;
    }
    for secret in [Secret::Key(RawKey::new(&[0; 16])), Secret::Password(Password::new("fuzz"))] {
        let _ = round_trip(&settings, &secret);
        if let [_, file @ ..] = file {
            let _ = decrypt(&settings, &secret, file);
            let _ = decrypt(flags, &secret, file);
        }
    }
});
