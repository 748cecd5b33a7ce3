//! What there is to say about a file that a recipe opened.

use super::complete::Recipe;
use super::layout::Slot;
use super::search::{Candidate, Doubt};
use super::{Kdf, Settings};
use crate::modes::is_chained;

#[derive(Debug, Clone)]
pub struct Opened {
    /// The whole recipe. Its [`flags`](Settings::flags) repeat the decryption.
    pub recipe: Settings,
    /// Whether the recipe is news: found rather than given, and not the previous file's too.
    pub is_news: bool,
    pub is_authenticated: bool,
    /// Whether the recipe was found on the assumption that there is no padding, which a padded
    /// file that lost its end meets as well.
    pub may_be_cut_short: bool,
    /// Whether the search had to guess where the IV is, and nothing shows that it guessed right.
    /// The first block may then be missing or wrong, however well the rest reads.
    pub has_guessed_iv: bool,
    /// Whether a tag or a recognisable plaintext shows that the secret and the recipe are right.
    pub is_confirmed: bool,
    pub warnings: Vec<String>,
}

impl Opened {
    pub(super) fn new(
        chosen: &Candidate,
        given: &Settings,
        was_searched: bool,
        is_repeat: bool,
        zeros: usize,
    ) -> Self {
        let Candidate { recipe, reading, .. } = chosen;
        let Recipe { mode, layout, .. } = recipe;
        let block_len = recipe.block_len();
        // Only mcrypt uses wide blocks with a bare key or hash, and it adds nothing to a full block.
        let is_mcrypt =
            block_len > 16 && matches!(recipe.derivation.kdf, Kdf::None | Kdf::Hash | Kdf::HashHex);
        let may_be_cut_short = reading.lacks_ending && !is_mcrypt;

        let is_proven = mode.is_aead() || chosen.is_proven() || reading.is_of_nothing;
        let has_garbled_start = reading.doubt == Some(Doubt::FirstBlock);

        let guesses_iv = was_searched && is_chained(*mode) && given.iv.is_none();
        let infers_layout = guesses_iv && layout.has(Slot::Iv) && given.layout.is_none();
        let assumes_zeros = guesses_iv && recipe.iv.is_some();

        let mut warnings = Vec::new();
        let mut warn_if =
            |applies: bool, warning: &str| warnings.extend(applies.then(|| warning.to_owned()));
        warn_if(
            infers_layout,
            &format!(
                "the layout '{layout}' was inferred; if the IV was kept elsewhere, the output lacks its first \
                 {block_len} bytes, and --iv brings them back"
            ),
        );
        warn_if(
            assumes_zeros,
            &format!(
                "an IV of zeros was assumed; if the first {block_len} bytes are wrong, give --iv"
            ),
        );
        warn_if(has_garbled_start, "the first block looks garbled; check --iv");
        warn_if(
            may_be_cut_short,
            "the plaintext has no padding to show that it is whole; the input may be cut short",
        );
        warn_if(
            zeros > 0,
            &format!("the output ends in {zeros} zero bytes, which may be padding and were kept"),
        );
        warn_if(
            !is_proven,
            "the output is not recognisable, so nothing confirms the password, key or recipe",
        );
        let was_amended = recipe.encoding != given.password_encoding.clone().unwrap_or_default()
            || (given.padding.is_none() && recipe.padding != Recipe::default_padding(given, *mode));
        Self {
            recipe: recipe.to_settings(),
            is_news: (was_searched || was_amended) && !is_repeat,
            is_authenticated: mode.is_aead(),
            may_be_cut_short,
            has_guessed_iv: (infers_layout || assumes_zeros) && !reading.starts_properly,
            is_confirmed: is_proven && !has_garbled_start,
            warnings,
        }
    }

    /// All that the user should hear, a line each.
    pub fn remarks(&self) -> Vec<String> {
        self.remarks_with(!self.is_authenticated)
    }

    /// For a caller that says in its own way which files are not authenticated.
    pub fn other_remarks(&self) -> Vec<String> {
        self.remarks_with(false)
    }

    fn remarks_with(&self, says_unauthenticated: bool) -> Vec<String> {
        let found = self.is_news.then(|| format!("found the recipe: {}", self.recipe.flags()));
        let unauthenticated =
            "not authenticated: this recipe cannot tell whether the input was changed";
        let warnings = self.warnings.iter().map(|warning| format!("warning: {warning}"));
        found
            .into_iter()
            .chain(says_unauthenticated.then(|| unauthenticated.into()))
            .chain(warnings)
            .collect()
    }
}
