//! A strip of text, cut out of its picture and made to look like print.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use aquarium_protocols::{Point, Rect};
use image::{GrayImage, Luma, imageops};

use crate::picture::{Colour, Picture, contrast};

/// Anything fainter is a gradient or a shadow.
const LEAST_INK: u8 = 14;
const PRINT_HEIGHT: u32 = 36;
/// Tesseract counts pixels in 16 bits.
const MOST_PRINT_WIDTH: u32 = 30_000;
/// Around the print, across and down.
const MARGIN: (u32, u32) = (12, 6);

/// How much ink each pixel has, of 255. The same words in the same font give an equal one, wherever they are.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Cutting {
    pub(crate) width: usize,
    pub(crate) ink: Vec<u8>,
}

pub(crate) fn hash_of(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

/// The middle one of the colours around an area.
pub(crate) fn ground_around(picture: &Picture, area: Rect) -> Colour {
    let across = (area.x..area.right()).flat_map(|x| [Point::new(x, area.y - 1), Point::new(x, area.bottom())]);
    let down = (area.y..area.bottom()).flat_map(|y| [Point::new(area.x - 1, y), Point::new(area.right(), y)]);
    let around = across.chain(down).filter(|point| picture.area.contains(*point));
    let mut colours: Vec<Colour> = around.map(|point| picture.colour(point)).collect();
    colours.sort_unstable_by_key(|colour| grey(colour));
    colours.get(colours.len() / 2).copied().unwrap_or_default()
}

fn grey(colour: &[u8]) -> u8 {
    ((u32::from(colour[0]) + 5 * u32::from(colour[1]) + 2 * u32::from(colour[2])) / 8) as u8
}

impl Cutting {
    pub fn of(picture: &Picture, bounds: Rect) -> Option<Self> {
        let area = bounds.grown_by(1).intersection(picture.area)?;
        Some(Self::on(&picture.rows(area), ground_around(picture, bounds)))
    }

    pub(crate) fn on(rows: &[&[u8]], ground: Colour) -> Self {
        // By lightness, which takes the colour fringes off smoothed letters, unless only the hue differs.
        let ink_of = |pixel: &[u8; 4]| grey(pixel).abs_diff(grey(&ground)).max(contrast(pixel, &ground) / 3);
        let mut ink: Vec<u8> = rows.iter().flat_map(|row| row.as_chunks::<4>().0).map(ink_of).collect();
        let strongest = u32::from(ink.iter().copied().max().unwrap_or(0));
        let floor =
            u32::from(LEAST_INK).min(strongest / 4).max(if strongest < LEAST_INK.into() { strongest } else { 0 });
        for it in &mut ink {
            *it = (u32::from(*it).saturating_sub(floor) * 255 / (strongest - floor).max(1)) as u8;
        }
        Self { width: rows.first().map_or(1, |row| row.len() / 4), ink }
    }

    pub(crate) fn rows(&self) -> std::slice::ChunksExact<'_, u8> {
        self.ink.chunks_exact(self.width)
    }

    /// A square, a disc or a triangle, as on a title bar's buttons. No letter is as solid.
    pub(crate) fn is_blot(&self) -> bool {
        let runs = |row: &[u8]| row.chunk_by(|a, b| (*a > 127) == (*b > 127)).filter(|run| run[0] > 127).count();
        let (width, height) = (self.width.saturating_sub(2), self.rows().len().saturating_sub(2));
        let inked = self.ink.iter().filter(|ink| **ink > 127).count();
        width * 10 >= height * 9 && inked * 20 >= width * height * 9 && self.rows().all(|row| runs(row) <= 1)
    }

    pub fn key(&self) -> u64 {
        hash_of(self)
    }

    /// Dark on white, at about the size that the recogniser was trained on, as a PGM file.
    pub fn print(&self) -> Vec<u8> {
        let is_blank = |row: &&[u8]| row.iter().all(|ink| *ink == 0);
        let (above, below) = (self.rows().take_while(is_blank).count(), self.rows().rev().take_while(is_blank).count());
        let inked =
            self.ink.get(above.saturating_sub(1) * self.width..self.ink.len() - below.saturating_sub(1) * self.width);
        let inked = inked.filter(|it| !it.is_empty()).unwrap_or(&self.ink);
        let height = (inked.len() / self.width) as u32;
        let plain = GrayImage::from_raw(self.width as u32, height, inked.into()).unwrap_or_default();
        let width = (self.width as u32 * PRINT_HEIGHT / height).clamp(1, MOST_PRINT_WIDTH);
        let mut large = imageops::resize(&plain, width, PRINT_HEIGHT, imageops::CatmullRom);
        imageops::invert(&mut large);
        let mut page = GrayImage::from_pixel(large.width() + 2 * MARGIN.0, large.height() + 2 * MARGIN.1, Luma([255]));
        imageops::replace(&mut page, &large, MARGIN.0.into(), MARGIN.1.into());
        [format!("P5 {} {} 255\n", page.width(), page.height()).as_bytes(), page.as_raw()].concat()
    }
}
