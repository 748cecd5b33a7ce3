//! The transfer protocol's handshake, frames and names, against a real receiver on loopback.

#![no_main]

libfuzzer_sys::fuzz_target!(|script: &[u8]| {
    let outer = tempfile::tempdir().unwrap();
    cipherlab_transfer::receive_script(&outer.path().join("inbox"), script, &|event| {
        assert!(!event.to_string().contains(char::is_control), "{event:?}");
    })
    .unwrap();
    assert_eq!(outer.path().read_dir().unwrap().count(), 1, "a name led out of the folder");
});
