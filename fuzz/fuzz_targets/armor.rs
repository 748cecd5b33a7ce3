//! Armor: detecting it and taking it off any text, and reading back what was written.

#![no_main]

use cipherlab_common::Silent;
use cipherlab_files::recipe::{Armor, Decryptor, Encryptor, Settings};
use cipherlab_files::{Inspection, RawKey, Result, Secret, Sink, Source};

fn settings(armor: Armor) -> Result<Settings> {
    let iv = "00".repeat(16);
    Settings::from_toml(&format!("mode = 'ctr'\niv = '{iv}'\narmor = '{armor}'"))
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = Inspection::of(&mut Source::stream(bytes, &Silent));

    let (secret, armor) = (Secret::Key(RawKey::new(&[0; 16])), Armor::ALL[bytes.len() % 4]);
    let mut settings = settings(armor).unwrap();
    // Only as a flag does the armor rule the others out.
    settings.set("armor", armor.name()).unwrap();
    let mut decryptor = Decryptor::new(&settings, &secret).unwrap();
    let mut decrypt = |file: &[u8]| {
        let mut output = Vec::new();
        let outcome =
            decryptor.decrypt(&mut Source::stream(file, &Silent), &mut Sink::stream(&mut output));
        outcome.map(|_| output)
    };
    let _ = decrypt(bytes);

    let mut file = Vec::new();
    let encryptor = Encryptor::new(&settings, &secret, false).unwrap();
    encryptor.encrypt(&mut Source::stream(bytes, &Silent), &mut Sink::stream(&mut file)).unwrap();
    assert_eq!(decrypt(&file).unwrap(), bytes);
});
