//! One client's copy of the screen, and which tiles of it the client has yet to be sent.

use std::{collections::BTreeSet, io};

use aquarium_protocols::Rect;

use super::encoding::{Encoder, TILE};

pub struct Screen {
    pub encoder: Encoder,
    area: Rect,
    pixels: Vec<[u8; 4]>,
    /// By row and column.
    unsent: BTreeSet<(i32, i32)>,
}

fn tiles_in(area: Rect) -> impl Iterator<Item = (i32, i32)> {
    let columns = area.x / TILE..=(area.right() - 1) / TILE;
    (area.y / TILE..=(area.bottom() - 1) / TILE).flat_map(move |row| columns.clone().map(move |column| (row, column)))
}

fn tile((row, column): (i32, i32)) -> Rect {
    Rect::new(column * TILE, row * TILE, TILE, TILE)
}

/// Where each row of `part` lies among the pixels of `whole`.
fn rows(part: Rect, whole: Rect) -> impl Iterator<Item = std::ops::Range<usize>> {
    let start = move |y: i32| ((y - whole.y) * whole.width + part.x - whole.x) as usize;
    (part.y..part.bottom()).map(move |y| start(y)..start(y) + part.width as usize)
}

impl Screen {
    pub fn new(area: Rect, encoder: Encoder) -> Self {
        Self { encoder, area, pixels: vec![[0; 4]; area.area() as usize], unsent: tiles_in(area).collect() }
    }

    /// A patch is the box around all that was redrawn, so much of it is often as it was.
    pub fn apply(&mut self, patch: Rect, bytes: &[u8]) {
        let source = bytes.as_chunks::<4>().0;
        if !self.area.encloses(patch) || source.len() as i64 != patch.area() {
            return;
        }
        for (place, part) in tiles_in(patch).filter_map(|place| Some((place, tile(place).intersection(patch)?))) {
            for (to, from) in rows(part, self.area).zip(rows(part, patch)) {
                if self.pixels[to.clone()] != source[from.clone()] {
                    self.pixels[to].copy_from_slice(&source[from]);
                    self.unsent.insert(place);
                }
            }
        }
    }

    pub fn resend(&mut self, area: Rect) {
        self.unsent.extend(area.intersection(self.area).into_iter().flat_map(tiles_in));
    }

    pub fn has_news_in(&self, area: Rect) -> bool {
        self.unsent.iter().any(|place| tile(*place).intersection(area).is_some())
    }

    /// A `FramebufferUpdate` of the unsent tiles that touch `wanted`.
    pub fn update(&mut self, wanted: Rect) -> io::Result<Vec<u8>> {
        let due = self.unsent.extract_if(.., |place| tile(*place).intersection(wanted).is_some());
        let parts: Vec<Rect> = due.filter_map(|place| tile(place).intersection(self.area)).collect();
        let mut message = [[0, 0], (parts.len() as u16).to_be_bytes()].concat();
        for part in parts {
            let pixels: Vec<_> = rows(part, self.area).map(|row| &self.pixels[row]).collect();
            self.encoder.rectangle(part, &pixels.concat(), &mut message)?;
        }
        Ok(message)
    }
}
