//! PNG and PDF, both made from the SVG with the embedded font and no other.

use resvg::{tiny_skia, usvg};

use super::font::{BOLD, REGULAR};
use crate::{Chart, Error, Style};

/// 400 MB of pixels in memory.
const MOST_PIXELS: f64 = 100e6;

impl Chart {
    /// A PNG file with `zoom` pixels for each of the style's.
    pub fn png(&self, style: &Style, zoom: f32) -> Result<Vec<u8>, Error> {
        let tree = self.tree(style)?;
        let pixels = |length: f32| (length * zoom).round() as u32;
        let (width, height) = (pixels(tree.size().width()), pixels(tree.size().height()));
        let fits = f64::from(width) * f64::from(height) <= MOST_PIXELS;
        let pixmap = fits.then(|| tiny_skia::Pixmap::new(width, height)).flatten();
        let mut pixmap = pixmap.ok_or(Error::PictureTooLarge { width, height })?;
        pixmap.fill(tiny_skia::Color::WHITE);
        resvg::render(&tree, tiny_skia::Transform::from_scale(zoom, zoom), &mut pixmap.as_mut());
        pixmap.encode_png().map_err(drawing_failed)
    }

    /// A PDF file of one page, the size of the chart, whose text can be selected.
    pub fn pdf(&self, style: &Style) -> Result<Vec<u8>, Error> {
        let page = svg2pdf::PageOptions { dpi: 96.0 };
        svg2pdf::to_pdf(&self.tree(style)?, Default::default(), page).map_err(drawing_failed)
    }

    fn tree(&self, style: &Style) -> Result<usvg::Tree, Error> {
        let mut options = usvg::Options::default();
        let fonts = options.fontdb_mut();
        for weight in [&REGULAR, &BOLD] {
            fonts.load_font_source(usvg::fontdb::Source::Binary(std::sync::Arc::new(weight.data)));
        }
        fonts.set_sans_serif_family("DejaVu Sans");
        usvg::Tree::from_str(&self.inline_svg(style), &options).map_err(drawing_failed)
    }
}

fn drawing_failed(cause: impl std::fmt::Display) -> Error {
    Error::Drawing(cause.to_string())
}
