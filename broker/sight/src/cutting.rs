//! A strip of text, cut out of its picture and made to look like print.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use aquarium_protocols::Rect;
use image::{GrayImage, Luma, imageops};

use crate::picture::{Colour, Picture, contrast};

fn knob(name: &str, usual: f64) -> f64 {
    std::env::var(name).ok().and_then(|it| it.parse().ok()).unwrap_or(usual)
}

/// How much ink each pixel has. The same words in the same font give an equal one, wherever they are.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Cutting {
    width: u32,
    ink: Vec<u8>,
}

/// The commonest colour.
pub(crate) fn ground_of(picture: &Picture, area: Rect) -> Colour {
    let mut colours: Vec<Colour> =
        picture.rows(area).iter().flat_map(|row| row.as_chunks::<4>().0).map(|[a, b, c, _]| [*a, *b, *c]).collect();
    colours.sort_unstable();
    colours.chunk_by(|a, b| a == b).max_by_key(|same| same.len()).map_or_else(Colour::default, |same| same[0])
}

impl Cutting {
    pub fn of(picture: &Picture, bounds: Rect) -> Option<Self> {
        let area = bounds.grown_by(1).intersection(picture.area)?;
        let ground = ground_of(picture, area);
        let grey =
            |colour: &[u8]| ((u32::from(colour[0]) + 5 * u32::from(colour[1]) + 2 * u32::from(colour[2])) / 8) as u8;
        // By lightness, which takes the colour fringes off smoothed letters, unless only the hue differs.
        let ink_of = |pixel: &[u8; 4]| grey(pixel).abs_diff(grey(&ground)).max(contrast(pixel, &ground) / 3);
        let ink = picture.rows(area).iter().flat_map(|row| row.as_chunks::<4>().0).map(ink_of).collect();
        Some(Self { width: area.width as u32, ink })
    }

    pub fn key(&self) -> u64 {
        BuildHasherDefault::<DefaultHasher>::default().hash_one(self)
    }

    pub const STYLES: [usize; 2] = [0, 1];

    /// Dark on white, at the size that the recogniser was trained on, as a PGM file.
    pub fn print(&self, _style: usize) -> Vec<u8> {
        let height = self.ink.len() as u32 / self.width;
        let strongest = f64::from(self.ink.iter().copied().max().unwrap_or(0).max(1));
        let gamma = knob("G", 1.0);
        let greys =
            self.ink.iter().map(|ink| 255 - ((f64::from(*ink) / strongest).powf(gamma) * 255.0) as u8).collect();
        let plain = GrayImage::from_raw(self.width, height, greys).unwrap_or_default();
        let zoom = knob("H", 40.0) / f64::from(height);
        let large = imageops::resize(
            &plain,
            ((f64::from(self.width) * zoom * knob("W", 1.0)) as u32).clamp(1, 30_000),
            knob("H", 40.0) as u32,
            if knob("F", 0.0) == 0.0 {
                imageops::CatmullRom
            } else if knob("F", 0.0) == 1.0 {
                imageops::Lanczos3
            } else {
                imageops::Triangle
            },
        );
        let (mx, my) = (knob("MX", 12.0) as u32, knob("MY", 6.0) as u32);
        let mut page = GrayImage::from_pixel(large.width() + 2 * mx, large.height() + 2 * my, Luma([255]));
        imageops::replace(&mut page, &large, mx.into(), my.into());
        [format!("P5 {} {} 255\n", page.width(), page.height()).as_bytes(), page.as_raw()].concat()
    }
}
