//! Turning old files into sealed ones, with the plaintext only ever in memory.

use crate::entry::Decryptor;
use crate::error::Result;
use crate::recipe::{self, Opened};
use crate::sealed::{Sealer, Suite};
use crate::secret::Secret;
use crate::stream::{Sink, Source};

/// Migrates any number of inputs. Those that are sealed already are sealed anew.
pub struct Migrator {
    decryptor: Decryptor,
    sealer: Sealer,
    accepts_unconfirmed: bool,
}

impl Migrator {
    pub fn new(decryptor: Decryptor, new_secret: &Secret) -> Result<Self> {
        let sealer = Sealer::new(new_secret, Suite::default())?;
        Ok(Self { decryptor, sealer, accepts_unconfirmed: false })
    }

    /// Whether to seal a plaintext that is not [confirmed](Opened::is_confirmed), or whose
    /// [IV was guessed](Opened::has_guessed_iv). By default that fails, since nobody sees the
    /// plaintext before the original goes.
    pub fn accepting_unconfirmed(self, accepts_unconfirmed: bool) -> Self {
        Self { accepts_unconfirmed, ..self }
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
        match opened {
            Opened { may_be_cut_short: true, recipe, .. } => {
                Err(recipe::Error::MayBeCutShort(recipe.flags()))
            }
            _ if self.accepts_unconfirmed => Ok(()),
            Opened { is_confirmed: false, .. } => Err(recipe::Error::Unconfirmed),
            Opened { has_guessed_iv: true, recipe, .. } => {
                Err(recipe::Error::GuessedIv(recipe.flags()))
            }
            _ => Ok(()),
        }
    }
}
