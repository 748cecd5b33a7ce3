//! Writing a file as another program would.

use std::io::{self, Write};

use cipherlab_ciphers::{Direction, Mode, Padding};

use super::armor::Encoder;
use super::body::{Body, Spool};
use super::complete::{Keying, Recipe};
use super::kdf::{Bytes, Input};
use super::layout::Slot;
use super::{Settings, wrong_call};
use crate::system::fill_randomly;
use crate::{Error, Result, Secret, Sink, Source};

/// OpenSSL's salt, and the IV of a 64-bit block. Four bytes would repeat within 65,536 files.
const LEAST_RANDOM_LEN: usize = 8;

/// Encrypts any number of inputs by one recipe.
pub struct Encryptor {
    recipe: Recipe,
    secret: Bytes,
}

impl Encryptor {
    /// Completes and checks the recipe. With `several_inputs` it refuses one that would use the
    /// same salt or IV for each.
    pub fn new(settings: &Settings, secret: &Secret, several_inputs: bool) -> Result<Self> {
        let settings = settings.merged()?;
        let recipe = Recipe::new(&settings, secret)?;
        let fixed = match (&recipe.salt, &recipe.iv) {
            (Some(_), _) => Some("salt"),
            (_, Some(_)) => Some("IV"),
            _ => (recipe.mode != Mode::Ecb && !is_randomised(&recipe)).then_some("IV"),
        };
        if let Some(fixed) = fixed.filter(|_| several_inputs) {
            return Err(wrong_call(format!(
                "a fixed {fixed} would be reused for several inputs; encrypt one at a time, or leave out --salt \
                 and --iv and keep {LEAST_RANDOM_LEN} or more random bytes in each file with --layout"
            )));
        }
        if secret.is_empty() {
            return Err(Error::EmptySecret);
        }
        let secret = settings.forms(secret)?.swap_remove(0).bytes;
        Ok(Self { recipe, secret })
    }

    /// What the user should know about this recipe, a line each.
    pub fn warnings(&self) -> Vec<String> {
        let Recipe { cipher, mode, .. } = self.recipe;
        let mut warnings = Vec::new();
        if cipher.security().is_weak() {
            warnings.push(format!("{cipher} is weak: {}", cipher.security().reason));
        }
        if mode == Mode::Ecb {
            warnings.push("ecb shows which blocks of the plaintext are equal".into());
        } else if !is_randomised(&self.recipe) {
            warnings.push(
                "the key and IV repeat from file to file; never encrypt anything else with them"
                    .into(),
            );
        }
        if !mode.is_aead() {
            warnings.push(
                "this recipe is not authenticated, so changes to the output will go unnoticed"
                    .into(),
            );
        }
        warnings
    }

    pub fn encrypt(&self, source: &mut Source, sink: &mut Sink) -> Result<()> {
        let Recipe { layout, armor, wrap, .. } = &self.recipe;
        let salt =
            given_or_random(&self.recipe.salt, layout.len_of(Slot::Salt))?.unwrap_or_default();
        let iv = given_or_random(&self.recipe.iv, layout.len_of(Slot::Iv))?;
        let progress = source.progress();
        let input =
            Input { password: &self.secret, salt: &salt, should_stop: &|| progress.is_cancelled() };
        let keying = self.recipe.derive(input, iv.as_deref())?;
        let frame = |tag| layout.frame(&salt, &keying.iv, &tag);

        let mut output = Encoder::new(sink, *armor, *wrap);
        let tag = if layout.has_tag_first() {
            let mut spool = Spool::new();
            let tag = self.write_body(source, &mut spool, &keying)?;
            output.write_all(&frame(tag)[0])?;
            io::copy(&mut spool.replay()?, &mut output)?;
            tag
        } else {
            output.write_all(&frame([0; 16])[0])?;
            self.write_body(source, &mut output, &keying)?
        };
        output.write_all(&frame(tag)[1])?;
        Ok(output.finish()?)
    }

    /// Returns the tag, or zeros in a mode without one.
    fn write_body(
        &self,
        source: &mut Source,
        output: &mut (dyn Write + Send),
        keying: &Keying,
    ) -> Result<[u8; 16]> {
        let key = self.recipe.key(keying)?;
        let mut body = Body::new(&key, Direction::Encrypt, &keying.iv)?;
        let (processed, mut end) = body.run(source, output, 0)?;
        if self.recipe.padding != Padding::None {
            let filler =
                self.recipe.padding.filler(processed + end.len() as u64, self.recipe.pad_to)?;
            end.extend_from_slice(&filler);
        }
        let (ciphertext, authenticator) = body.finish(end)?;
        output.write_all(&ciphertext)?;
        Ok(authenticator.map_or([0; 16], |stream| stream.tag()))
    }
}

/// Whether each file gets a fresh salt or IV, long enough not to come up again.
fn is_randomised(recipe: &Recipe) -> bool {
    let slots = [(Slot::Salt, &recipe.salt), (Slot::Iv, &recipe.iv)];
    let fresh = slots.into_iter().filter(|(_, given)| given.is_none());
    fresh.filter_map(|(slot, _)| recipe.layout.len_of(slot)).sum::<usize>() >= LEAST_RANDOM_LEN
}

fn given_or_random(
    given: &Option<Vec<u8>>,
    len_in_file: Option<usize>,
) -> io::Result<Option<Vec<u8>>> {
    let (None, Some(len)) = (given, len_in_file) else { return Ok(given.clone()) };
    let mut bytes = vec![0; len];
    fill_randomly(&mut bytes)?;
    Ok(Some(bytes))
}
