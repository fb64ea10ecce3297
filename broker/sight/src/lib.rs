//! Text that an app draws and does not describe. This crate does no I/O: it finds where the text is, cuts each piece out
//! for a recogniser, and puts together what that reads.

pub mod contrast;
mod cutting;
pub mod fields;
mod glyphs;
mod grid;
pub mod layout;
mod marks;
mod picture;
pub mod secrets;
mod strips;
mod words;

use std::collections::{HashMap, HashSet};

use aquarium_protocols::Rect;
pub use cutting::Cutting;
pub use picture::Picture;
pub use words::{Phrase, Word, phrases};

/// A character of a terminal that has been read this often is not read again.
const ENOUGH_READINGS: usize = 5;

/// Words on one line, for a recogniser to read.
pub struct Piece {
    pub bounds: Rect,
    /// That of its cutting.
    pub key: u64,
    cutting: Cutting,
    may_be_icon: bool,
    /// In a terminal, what each cell holds. Otherwise empty.
    glyphs: Vec<Option<glyphs::Glyph>>,
}

impl Piece {
    fn new(bounds: Rect, cutting: Cutting) -> Self {
        Self { bounds, key: cutting.key(), cutting, may_be_icon: false, glyphs: Vec::new() }
    }
}

/// The pieces of text in a picture, and whether those are all. There is a bound on how much is looked at.
pub fn cut(picture: &Picture, scale: f64) -> (Vec<Piece>, bool) {
    let picture = &picture.without_dotted_lines();
    let (strips, is_all) = strips::find_strips(picture, scale);
    let grid = grid::Grid::of(picture, &strips);
    let (in_grid, others): (Vec<_>, Vec<_>) =
        strips.into_iter().partition(|it| grid.as_ref().is_some_and(|grid| grid.has(picture, *it)));
    let piece = |strips::Strip { bounds, may_be_icon, .. }| {
        Some(Piece { may_be_icon, ..Piece::new(bounds, Cutting::of(picture, bounds)?) })
    };
    let mut pieces: Vec<Piece> = others.iter().copied().filter_map(piece).filter(|it| !it.cutting.is_blot()).collect();
    pieces.extend(grid.iter().flat_map(|grid| grid.pieces(picture, &in_grid, &others)));
    (pieces, is_all)
}

/// What a recogniser has still to read. A terminal's line needs none if other lines have all of its characters.
pub fn worth_reading(pieces: &[Piece], is_read: impl Fn(u64) -> bool) -> Vec<Cutting> {
    let (read, unread): (Vec<&Piece>, Vec<&Piece>) = pieces.iter().partition(|piece| is_read(piece.key));
    let (mut readings, mut keys) = (HashMap::<u64, usize>::new(), HashSet::new());
    let mut adds_something = |piece: &&Piece| {
        let looks: Vec<u64> = piece.glyphs.iter().flatten().filter_map(glyphs::Glyph::look_to_read).collect();
        let is_rare = |look: &u64| readings.get(look).is_none_or(|count| *count < ENOUGH_READINGS);
        let is_needed =
            (piece.glyphs.is_empty() || is_read(piece.key) || looks.iter().any(is_rare)) && keys.insert(piece.key);
        looks.into_iter().filter(|_| is_needed).for_each(|look| *readings.entry(look).or_default() += 1);
        is_needed
    };
    read.iter().for_each(|piece| _ = adds_something(piece));
    unread.into_iter().filter(adds_something).map(|piece| piece.cutting.clone()).collect()
}
