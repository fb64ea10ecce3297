//! Shapes and text on a picture whose bytes are B, G, R, A.

use aquarium_protocols::Rect;
use cosmic_text::{Attrs, Buffer, Family, FontSystem, Metrics, Shaping, SwashCache, Weight, Wrap};
use tiny_skia::{FillRule, Paint, Path, PathBuilder, Pixmap, Stroke, Transform};

/// `0xRRGGBB`, and how opaque.
#[derive(Clone, Copy)]
pub struct Colour(pub u32, pub f32);

impl Colour {
    fn paint(self) -> Paint<'static> {
        // tiny-skia takes its bytes for R, G, B, so red and blue change places.
        let [blue, green, red, _] = self.0.to_le_bytes();
        let mut paint = Paint::default();
        paint.set_color_rgba8(blue, green, red, (self.1 * 255.0) as u8);
        paint
    }
}

pub struct Fonts(FontSystem, SwashCache);

impl Fonts {
    pub fn load() -> Self {
        let mut system = FontSystem::new();
        let has = |name: &&str| system.db().faces().any(|face| face.families.iter().any(|(family, _)| family == name));
        if let Some(family) =
            ["Inter", "Noto Sans", "Cantarell", "DejaVu Sans", "Liberation Sans"].into_iter().find(has)
        {
            system.db_mut().set_sans_serif_family(family);
        }
        Self(system, SwashCache::new())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Line,
    Bold,
    Centred,
    /// Wrapped, and smaller if that is what it takes to show it all.
    Paragraph,
}

pub struct Canvas<'a> {
    pub pixmap: &'a mut Pixmap,
    pub fonts: &'a mut Fonts,
    /// Device pixels in a logical one.
    pub scale: f32,
}

pub fn rounded(area: Rect, radius: f32) -> Option<Path> {
    let [left, top, right, bottom] = [area.x, area.y, area.right(), area.bottom()].map(|edge| edge as f32);
    let radius = radius.min((right - left) / 2.0).min((bottom - top) / 2.0);
    let mut path = PathBuilder::new();
    path.move_to(left + radius, top);
    for (corner, from, to) in [
        ((right, top), (right - radius, top), (right, top + radius)),
        ((right, bottom), (right, bottom - radius), (right - radius, bottom)),
        ((left, bottom), (left + radius, bottom), (left, bottom - radius)),
        ((left, top), (left, top + radius), (left + radius, top)),
    ] {
        path.line_to(from.0, from.1);
        path.quad_to(corner.0, corner.1, to.0, to.1);
    }
    path.close();
    path.finish()
}

impl Canvas<'_> {
    /// Paths are in device pixels.
    pub fn fill(&mut self, path: Option<Path>, colour: Colour) {
        if let Some(path) = path {
            self.pixmap.fill_path(&path, &colour.paint(), FillRule::Winding, Transform::identity(), None);
        }
    }

    pub fn stroke(&mut self, path: Option<Path>, colour: Colour, width: f32) {
        if let Some(path) = path {
            let stroke = Stroke { width: width * self.scale, ..Stroke::default() };
            self.pixmap.stroke_path(&path, &colour.paint(), &stroke, Transform::identity(), None);
        }
    }

    /// `area` is logical.
    pub fn panel(&mut self, area: Rect, radius: f32, colour: Colour) {
        self.fill(rounded(area.scaled(self.scale.into()), radius * self.scale), colour);
    }

    fn shape(&mut self, text: &str, size: f32, style: Style, width: f32) -> Buffer {
        let fonts = &mut self.fonts.0;
        let mut buffer = Buffer::new(fonts, Metrics::new(size * self.scale, size * 1.3 * self.scale));
        buffer.set_wrap(if style == Style::Paragraph { Wrap::WordOrGlyph } else { Wrap::None });
        buffer.set_size((style == Style::Paragraph).then_some(width), None);
        let attributes = Attrs::new().family(Family::SansSerif).weight(if style == Style::Bold {
            Weight::BOLD
        } else {
            Weight::NORMAL
        });
        // One paragraph, so that no text can push another out of sight.
        let flat = text.replace(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'), " ");
        buffer.set_text(&flat, &attributes, Shaping::Advanced, None);
        buffer.shape_until_scroll(fonts, false);
        buffer
    }

    /// Draws within the logical `area`, and returns the logical width that it took.
    pub fn text(&mut self, text: &str, area: Rect, style: Style, colour: Colour) -> i32 {
        let area = area.scaled(self.scale.into());
        let extent = |buffer: &Buffer| {
            buffer.layout_runs().fold((0.0, 0.0), |(w, h), run| (run.line_w.max(w), h + run.line_height))
        };
        let mut buffer = self.shape(text, 13.0, style, area.width as f32);
        for size in [11.0, 9.0] {
            let (width, height): (f32, f32) = extent(&buffer);
            if (style == Style::Paragraph && height > area.height as f32)
                || (style == Style::Centred && width > area.width as f32)
            {
                buffer = self.shape(text, size, style, area.width as f32);
            }
        }
        let (width, height) = extent(&buffer);
        let left = area.x + if style == Style::Centred { (area.width - width as i32) / 2 } else { 0 };
        let top = area.y + (area.height - height as i32).max(0) / 2;
        let (row, whole) =
            (self.pixmap.width() as usize, Rect::new(0, 0, self.pixmap.width() as i32, self.pixmap.height() as i32));
        let (clip, pixels) =
            (area.intersection(whole).unwrap_or_default(), self.pixmap.data_mut().as_chunks_mut::<4>().0);
        let Fonts(system, glyphs) = self.fonts;
        buffer.draw(system, glyphs, cosmic_text::Color(0xff00_0000 | colour.0), |x, y, _, _, ink| {
            let point = aquarium_protocols::Point::new(left + x, top + y);
            if clip.contains(point) {
                let pixel = &mut pixels[point.y as usize * row + point.x as usize];
                for (channel, over) in pixel.iter_mut().zip([ink.b(), ink.g(), ink.r()]) {
                    *channel = (i32::from(*channel)
                        + (i32::from(over) - i32::from(*channel)) * i32::from(ink.a()) / 255)
                        as u8;
                }
            }
        });
        (width / self.scale).ceil() as i32
    }
}
