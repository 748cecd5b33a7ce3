//! RustCrypto's modes over our block ciphers must agree with our own modes.

use cipherlab_ciphers::rustcrypto::BlockCipher;
use cipherlab_ciphers::rustcrypto::cipher::array::{Array, ArraySize};
use cipherlab_ciphers::rustcrypto::cipher::consts::{U8, U16, U32};
use cipherlab_ciphers::rustcrypto::cipher::{
    BlockCipherDecrypt, BlockCipherEncrypt, BlockModeDecrypt, BlockModeEncrypt, InnerIvInit,
    StreamCipher,
};
use cipherlab_ciphers::{Cipher, Error, Key, Mode};

/// Two of the traits' batches, and a tail.
const BLOCKS: usize = 133;

struct Case<Size: ArraySize> {
    cipher: Cipher,
    key: Vec<u8>,
    iv: Array<u8, Size>,
    plaintext: Vec<Array<u8, Size>>,
}

impl<Size: ArraySize<ArrayType<u8>: Copy>> Case<Size> {
    fn new(name: &str) -> Self {
        let cipher: Cipher = name.parse().unwrap();
        let mut random = fastrand::Rng::with_seed(1);
        let key = (0..cipher.key_len()).map(|_| random.u8(..)).collect();
        let mut block = || Array::from_fn(|_| random.u8(..));
        Self { cipher, key, iv: block(), plaintext: (0..BLOCKS).map(|_| block()).collect() }
    }

    fn keyed(&self) -> BlockCipher<Size> {
        BlockCipher::new(self.cipher, &self.key).unwrap()
    }

    fn ours(&self, mode: Mode) -> Vec<u8> {
        let mut data = bytes(&self.plaintext);
        let iv = &self.iv[..self.cipher.iv_len(mode)];
        Key::new(self.cipher, mode, &self.key).unwrap().encrypt(iv, &mut data).unwrap();
        data
    }
}

fn bytes<Size: ArraySize>(blocks: &[Array<u8, Size>]) -> Vec<u8> {
    Array::slice_as_flattened(blocks).to_vec()
}

fn check_ecb_and_cbc<Size: ArraySize<ArrayType<u8>: Copy>>(name: &str) {
    let case = Case::<Size>::new(name);
    let keyed = case.keyed();

    let mut blocks = vec![Array::default(); BLOCKS];
    keyed.encrypt_blocks_b2b(&case.plaintext, &mut blocks).unwrap();
    assert_eq!(bytes(&blocks), case.ours(Mode::Ecb), "{name}");
    keyed.decrypt_blocks(&mut blocks);
    assert_eq!(blocks, case.plaintext, "{name}");

    cbc::Encryptor::inner_iv_init(&keyed, &case.iv).encrypt_blocks(&mut blocks);
    assert_eq!(bytes(&blocks), case.ours(Mode::Cbc), "{name}");
    cbc::Decryptor::inner_iv_init(keyed, &case.iv).decrypt_blocks(&mut blocks);
    assert_eq!(blocks, case.plaintext, "{name}");
}

#[test]
fn ecb_and_the_cbc_crate_agree_with_our_modes() {
    check_ecb_and_cbc::<U8>("3des-192");
    check_ecb_and_cbc::<U8>("blowfish-128");
    check_ecb_and_cbc::<U16>("aes-256");
    check_ecb_and_cbc::<U16>("twofish-128");
    check_ecb_and_cbc::<U32>("rijndael-256");
}

#[test]
fn the_ctr_crate_agrees_with_our_ctr() {
    let case = Case::<U16>::new("serpent-128");
    let mut data = bytes(&case.plaintext);
    let core = ctr::CtrCore::inner_iv_init(case.keyed(), &case.iv);
    ctr::Ctr128BE::from_core(core).apply_keystream(&mut data);
    assert_eq!(data, case.ours(Mode::Ctr));

    let case = Case::<U8>::new("des");
    let mut data = bytes(&case.plaintext);
    let core = ctr::CtrCore::inner_iv_init(case.keyed(), &case.iv);
    ctr::Ctr64BE::from_core(core).apply_keystream(&mut data);
    assert_eq!(data, case.ours(Mode::Ctr));
}

#[test]
fn a_wrong_block_size_is_refused() {
    for (name, advice) in [("des", "use U8"), ("chacha20", "choose a block cipher")] {
        let cipher: Cipher = name.parse().unwrap();
        let error = BlockCipher::<U16>::new(cipher, &vec![1; cipher.key_len()]).unwrap_err();
        assert_eq!(error, Error::BlockSize { cipher, given: 16 });
        assert!(error.to_string().ends_with(advice), "{error}");
    }
}
