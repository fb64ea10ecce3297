//! Frames of an animation, captioned in the viewer's manner.

use aquarium_protocols::{Point, Rect};
use tiny_skia::{IntSize, PathBuilder, Pixmap};

use crate::{
    canvas::{Canvas, Colour, Fonts, Style, rounded},
    controls::{BAR_HEIGHT, MARGIN},
    paint::{ACCENT, BAR, DANGER, TEXT},
};

pub struct Film(Fonts);

pub struct Scene<'a> {
    /// The screen, already at its size in the film.
    pub rgba: Vec<u8>,
    pub size: (u32, u32),
    /// From the screen's pixels to the film's.
    pub zoom: f64,
    pub caption: &'a str,
    /// Where the pointer goes, and the bounds of what is there.
    pub aim: Option<(Point, Option<Rect>)>,
    pub has_failed: bool,
}

fn swap_red_and_blue(bytes: &mut [u8]) {
    for pixel in bytes.as_chunks_mut::<4>().0 {
        pixel.swap(0, 2);
    }
}

impl Film {
    pub fn load() -> Self {
        Self(Fonts::load())
    }

    /// The screen with a caption below it, as R, G, B, A; and the height of both.
    pub fn draw(&mut self, scene: Scene<'_>) -> Option<(Vec<u8>, u32)> {
        let Scene { mut rgba, size: (width, height), zoom, .. } = scene;
        let whole_height = height + BAR_HEIGHT as u32;
        swap_red_and_blue(&mut rgba);
        rgba.resize(width as usize * whole_height as usize * 4, u8::MAX);
        let mut pixmap = Pixmap::from_vec(rgba, IntSize::from_wh(width, whole_height)?)?;
        let mut canvas = Canvas { pixmap: &mut pixmap, fonts: &mut self.0, scale: 1.0 };
        if let Some((point, bounds)) = scene.aim {
            canvas.stroke(bounds.and_then(|bounds| rounded(bounds.scaled(zoom), 4.0)), ACCENT, 2.0);
            let ring = PathBuilder::from_circle(point.x as f32 * zoom as f32, point.y as f32 * zoom as f32, 12.0);
            canvas.fill(ring.clone(), Colour(ACCENT.0, 0.35));
            canvas.stroke(ring, ACCENT, 2.0);
        }
        let bar = Rect::new(0, height as i32, width as i32, BAR_HEIGHT);
        canvas.panel(bar, 0.0, if scene.has_failed { DANGER } else { BAR });
        canvas.text(scene.caption, Rect::new(MARGIN, bar.y, bar.width - 2 * MARGIN, bar.height), Style::Line, TEXT);
        let mut rgba = pixmap.take();
        swap_red_and_blue(&mut rgba);
        Some((rgba, whole_height))
    }
}
