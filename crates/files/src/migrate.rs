//! Turning old files into sealed ones, with the plaintext only ever in memory.

use crate::entry::Decryptor;
use crate::error::Result;
use crate::recipe::{self, Opened};
use crate::sealed::{Sealer, Suite};
use crate::secret::Secret;
use crate::stream::{Sink, Source};

/// A raw key shorter than this, such as DES's, can be searched for whatever cipher it then keys.
const LEAST_SAFE_KEY_LEN: usize = 16;

/// Migrates any number of inputs. Those that are sealed already are sealed anew.
pub struct Migrator {
    decryptor: Decryptor,
    sealer: Sealer,
    has_short_key: bool,
    accepts_unconfirmed: bool,
}

impl Migrator {
    pub fn new(decryptor: Decryptor, new_secret: &Secret) -> Result<Self> {
        let has_short_key =
            matches!(new_secret, Secret::Key(key) if key.bytes().len() < LEAST_SAFE_KEY_LEN);
        let sealer = Sealer::new(new_secret, Suite::default())?;
        Ok(Self { decryptor, sealer, has_short_key, accepts_unconfirmed: false })
    }

    /// Whether to seal a plaintext that is not [confirmed](Opened::is_confirmed). By default that
    /// fails: a wrong password gives such a plaintext, and nobody sees it before the original goes.
    pub fn accepting_unconfirmed(self, accepts_unconfirmed: bool) -> Self {
        Self { accepts_unconfirmed, ..self }
    }

    /// What the user should hear once, whatever the inputs.
    pub fn warnings(&self) -> Vec<String> {
        let short_key =
            "the key has under 128 bits, too few to protect the sealed files; give --new-key-file";
        self.has_short_key.then(|| short_key.into()).into_iter().collect()
    }

    /// The last chunk is sealed only once the whole input has passed its checks, so even a sink
    /// that keeps what it got before a failure holds no valid file.
    pub fn migrate(&mut self, source: &mut Source, sink: &mut Sink) -> Result<Option<Opened>> {
        let mut writer = self.sealer.writer(sink)?;
        let opened = self.decryptor.decrypt(source, &mut Sink::provisional(&mut writer))?;
        opened.iter().try_for_each(|opened| self.check(opened))?;
        writer.finish()?;
        Ok(opened)
    }

    fn check(&self, opened: &Opened) -> Result<(), recipe::Error> {
        if opened.may_be_cut_short {
            Err(recipe::Error::MayBeCutShort(opened.recipe.flags()))
        } else if !opened.is_confirmed && !self.accepts_unconfirmed {
            Err(recipe::Error::Unconfirmed)
        } else {
            Ok(())
        }
    }
}
