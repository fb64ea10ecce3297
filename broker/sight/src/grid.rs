//! A terminal's grid of characters. It tells exactly where the spaces are, and which characters are the same.

use std::collections::{HashMap, HashSet};

use aquarium_protocols::{Point, Rect};

use crate::{
    Cutting, Picture, Piece,
    cutting::{ground_around, hash_of},
    glyphs::Glyph,
    picture::Colour,
    strips::Strip,
};

const WIDTHS: std::ops::RangeInclusive<i32> = 5..=40;
/// The grid is worked out from this many strips.
const SAMPLE: usize = 30;
/// The line between two cells has less than this share of the usual ink.
const MOST_INK_BETWEEN: f64 = 0.55;
/// Marks that are too small to start a strip may lie this many cells beyond one.
const REACH: i32 = 3;

pub(crate) struct Grid {
    /// Any one of its cells.
    cell: Rect,
    ground: Colour,
    /// The top of its first row, and the bottom of its last.
    rows: std::ops::Range<i32>,
}

/// A strip, and the ink in each of its columns.
struct Profile {
    strip: Strip,
    cutting: Cutting,
    columns: Vec<u32>,
}

impl Profile {
    fn of(picture: &Picture, strip: Strip) -> Option<Self> {
        let cutting = Cutting::on(
            &picture.rows(strip.bounds.intersection(picture.area).filter(|it| *it == strip.bounds)?),
            ground_around(picture, strip.bounds),
        );
        let columns = (0..cutting.width).map(|x| cutting.rows().map(|row| u32::from(row[x])).sum()).collect();
        Some(Self { strip, cutting, columns })
    }

    /// Where in the strip each cell starts, if cells start at `left` on the screen.
    fn starts(&self, left: i32, width: i32) -> impl Iterator<Item = usize> {
        ((left - self.strip.bounds.x).rem_euclid(width) as usize..self.columns.len()).step_by(width as usize)
    }

    /// The ink on the emptier side of the lines between cells, and what as many usual columns have.
    fn ink_between(&self, left: i32, width: i32) -> (f64, f64) {
        let usual = f64::from(self.columns.iter().sum::<u32>()) / self.columns.len() as f64;
        let lines = self.starts(left, width).filter(|x| *x > 0).map(|x| self.columns[x - 1].min(self.columns[x]));
        lines.fold((0.0, 0.0), |(ink, all), line| (ink + f64::from(line), all + usual))
    }

    fn fits(&self, left: i32, width: i32) -> bool {
        let (ink, usual) = self.ink_between(left, width);
        ink <= usual * MOST_INK_BETWEEN
    }

    /// A hash of what each cell holds, with where the cell starts on the screen.
    fn cells(&self, left: i32, width: i32) -> impl Iterator<Item = (u64, i32)> {
        self.starts(left, width).filter_map(move |x| {
            let rows = self.cutting.rows().filter_map(|row| row.get(x..x + width as usize));
            let inked: Vec<Vec<bool>> = rows
                .map(|row| row.iter().map(|ink| *ink > 12).collect())
                .filter(|row: &Vec<bool>| row.contains(&true))
                .collect();
            (inked.len() as i32 * 3 >= width * 2).then(|| (hash_of(inked), self.strip.bounds.x + x as i32))
        })
    }
}

/// How many of the strips' cells repeat one in another column, if a good part do. Chance does not do that.
fn repeats(profiles: &[&Profile], left: i32, width: i32) -> Option<usize> {
    let (ink, usual) =
        profiles.iter().map(|it| it.ink_between(left, width)).fold((0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1));
    if ink >= usual * MOST_INK_BETWEEN / 2.0 {
        return None;
    }
    let (mut columns, mut count) = (HashMap::<u64, HashSet<i32>>::new(), 0);
    for (look, x) in profiles.iter().flat_map(|it| it.cells(left, width)) {
        count += usize::from(columns.entry(look).or_default().insert(x));
    }
    let repeated: Vec<usize> = columns.values().map(HashSet::len).filter(|places| *places > 1).collect();
    let sum: usize = repeated.iter().sum();
    (repeated.len() >= 2 && sum * 3 >= count).then(|| sum - repeated.len())
}

fn commonest<T: Ord + Copy>(values: impl Iterator<Item = T>) -> Option<(T, usize)> {
    let mut values: Vec<T> = values.collect();
    values.sort_unstable();
    values.chunk_by(|a, b| a == b).map(|same| (same[0], same.len())).max_by_key(|(_, count)| *count)
}

impl Grid {
    pub fn of(picture: &Picture, strips: &[Strip]) -> Option<Self> {
        let mut widest = strips.to_vec();
        widest.sort_by_key(|strip| -strip.bounds.width);
        let profiles: Vec<Profile> =
            widest.into_iter().take(SAMPLE).filter_map(|it| Profile::of(picture, it)).collect();
        let of_width = |width: i32| -> Vec<&Profile> {
            profiles.iter().filter(|it| (width * 3 / 4..=width * 5 / 2).contains(&it.strip.bounds.height)).collect()
        };
        let candidates = WIDTHS.flat_map(|width| {
            let fitting = of_width(width);
            (0..width).filter_map(move |left| Some((repeats(&fitting, left, width)?, width, left)))
        });
        let (_, width, left) = candidates.max()?;
        let lines: Vec<Strip> =
            of_width(width).into_iter().filter(|it| it.fits(left, width)).map(|it| it.strip).collect();
        let agreement = |height: i32| commonest(lines.iter().map(|it| it.baseline.rem_euclid(height)));
        let height =
            (width * 3 / 2..=width * 3).max_by_key(|it| (agreement(*it).map(|it| it.1), -(it - 2 * width).abs()))?;
        let (baseline, _) = agreement(height)?;
        let level = || lines.iter().filter(|it| it.baseline.rem_euclid(height) == baseline);
        let (ground, _) = commonest(level().map(|it| ground_around(picture, it.bounds)))?;
        let all = level().map(|it| it.bounds).reduce(Rect::union)?;
        let cell = Rect::new(left, baseline - Glyph::ascent(height), width, height);
        Some(Self { cell, ground, rows: all.y..all.bottom() })
    }

    fn cell_at(&self, point: Point) -> Rect {
        let offset = point.minus(self.cell.origin());
        let corner =
            point.minus(Point::new(offset.x.rem_euclid(self.cell.width), offset.y.rem_euclid(self.cell.height)));
        Rect { x: corner.x, y: corner.y, ..self.cell }
    }

    /// A title bar and a side bar have text of their own.
    pub fn has(&self, picture: &Picture, strip: Strip) -> bool {
        let is_among_rows =
            self.rows.contains(&strip.bounds.centre().y) || ground_around(picture, strip.bounds) == self.ground;
        let row = self.cell_at(strip.bounds.centre()).grown_by(self.cell.height / 4);
        let is_in_columns = || {
            strip.bounds.width < 7 * self.cell.width
                || Profile::of(picture, strip).is_some_and(|it| it.fits(self.cell.x, self.cell.width))
        };
        is_among_rows && row.y <= strip.bounds.y && strip.bounds.bottom() <= row.bottom() && is_in_columns()
    }

    /// What is among the strips and clear of the `others`, in runs of words with no more than one space between them.
    pub fn pieces(&self, picture: &Picture, strips: &[Strip], others: &[Strip]) -> Vec<Piece> {
        let Rect { width, height, .. } = self.cell;
        let Some(all) = strips
            .iter()
            .map(|it| self.cell_at(it.bounds.centre()).union(Rect { y: it.bounds.centre().y, height: 1, ..it.bounds }))
            .reduce(Rect::union)
        else {
            return Vec::new();
        };
        let first = self.cell_at(Point::new(all.x - REACH * width, all.y));
        let cells = (first.y..all.bottom()).step_by(height as usize).flat_map(|y| {
            let taken: Vec<Rect> =
                others.iter().map(|it| it.bounds).filter(|it| it.y < y + height && y < it.bottom()).collect();
            let row = (first.x..all.right() + REACH * width)
                .step_by(width as usize)
                .map(move |x| Rect::new(x, y, width, height));
            row.filter(move |cell| taken.iter().all(|other| other.intersection(*cell).is_none()))
        });
        let glyphs: Vec<(Rect, Glyph, Cutting)> = cells
            .filter_map(|cell| Glyph::in_cell(picture, cell).map(|(glyph, cutting)| (cell, glyph, cutting)))
            .collect();
        let piece = |run: &[(Rect, Glyph, Cutting)]| {
            let bounds = run[0].0.union(run[run.len() - 1].0);
            let mut whole = Cutting { width: bounds.width as usize, ink: vec![0; bounds.area() as usize] };
            let mut glyphs = vec![None; (bounds.width / width) as usize];
            for (cell, glyph, cutting) in run {
                let x = (cell.x - bounds.x) as usize;
                glyphs[x / width as usize] = Some(*glyph);
                for (row, part) in whole.ink.chunks_exact_mut(whole.width).zip(cutting.rows()) {
                    row[x..x + part.len()].copy_from_slice(part);
                }
            }
            Piece { glyphs, ..Piece::new(bounds, whole) }
        };
        glyphs.chunk_by(|a, b| a.0.y == b.0.y && b.0.x - a.0.x <= 2 * width).map(piece).collect()
    }
}
