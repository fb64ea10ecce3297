//! The characters in a terminal's cells. Those that look the same are the same, so their readings outvote a misreading.

use std::collections::HashMap;

use aquarium_protocols::Rect;

use crate::{Cutting, Picture, Word, cutting::hash_of};

/// Of 255. Less is only the smoothing of an edge.
const SOLID: u8 = 110;

#[derive(Clone, Copy)]
pub(crate) struct Glyph {
    look: u64,
    /// Recognisers drop or confuse the smallest characters, which their shapes tell.
    by_shape: Option<char>,
    /// Its top reaches out to the left alone, as that of an `l` does and that of a capital does not.
    has_flag: bool,
}

/// Rows with ink that follow one another.
struct Band<'a> {
    top: i32,
    rows: Vec<&'a [u8]>,
}

impl Band<'_> {
    fn bottom(&self) -> i32 {
        self.top + self.rows.len() as i32
    }

    fn columns(&self) -> std::ops::Range<usize> {
        let left = self.rows.iter().filter_map(|row| row.iter().position(|ink| *ink >= SOLID)).min();
        let right = self.rows.iter().filter_map(|row| row.iter().rposition(|ink| *ink >= SOLID)).max();
        left.unwrap_or(0)..right.map_or(0, |last| last + 1)
    }

    fn is_symmetric(&self) -> bool {
        let solid = |row: &[u8]| row[self.columns()].iter().map(|ink| *ink >= SOLID).collect::<Vec<_>>();
        self.rows.iter().all(|row| solid(row).iter().eq(solid(row).iter().rev()))
    }
}

/// A wide neighbour may reach into a cell's outermost columns.
fn has_ink(row: &[u8]) -> bool {
    row[1..row.len() - 1].iter().any(|ink| *ink >= SOLID)
}

fn has_flag(cutting: &Cutting) -> bool {
    let rows: Vec<&[u8]> = cutting.rows().filter(|row| has_ink(row)).collect();
    let columns = |at: usize| rows.get(at).map(|row| Band { top: 0, rows: vec![row] }.columns());
    columns(0).zip(columns(rows.len() / 2)).is_some_and(|(top, stem)| top.start < stem.start && top.end <= stem.end)
}

fn by_shape(cutting: &Cutting) -> Option<char> {
    let rows: Vec<(i32, &[u8])> =
        (0..).zip(cutting.rows()).filter(|(_, row)| has_ink(row) || row.contains(&u8::MAX)).collect();
    let bands = rows
        .chunk_by(|a, b| a.0 + 1 == b.0)
        .map(|band| Band { top: band[0].0, rows: band.iter().map(|it| it.1).collect() });
    let (width, height) = (cutting.width, cutting.rows().len() as i32);
    let baseline = Glyph::ascent(height);
    let is_dash = |it: &Band| {
        it.rows.len() as i32 <= 1 + height / 10
            && it.columns().len() * 5 >= width * 2
            && it.columns().len() > it.rows.len()
    };
    let is_small = |it: &Band| it.rows.len() as i32 * 3 <= height && it.columns().len() * 2 <= width;
    let is_wavy = |it: &Band| {
        let is_level = |row: &&[u8]| row[it.columns()].iter().all(|ink| *ink >= SOLID);
        let is_flat = it.rows.len() as i32 * 4 <= height && it.columns().len() * 3 >= width * 2;
        is_flat && it.bottom() < baseline && !it.is_symmetric() && !it.rows.iter().all(is_level)
    };
    let is_low = |it: &Band| is_small(it) && it.bottom() >= baseline;
    let is_round = |it: &Band| it.bottom() <= baseline || (it.is_symmetric() && it.rows.len() <= it.columns().len());
    match &bands.collect::<Vec<_>>()[..] {
        [only] if is_dash(only) && only.top >= baseline => Some('_'),
        [only] if is_low(only) => Some(if is_round(only) { '.' } else { ',' }),
        [only] if is_wavy(only) => Some('~'),
        [only] if is_dash(only) && only.top * 3 > height => Some('-'),
        [upper, lower] if is_small(upper) && is_low(lower) && upper.top * 4 > height => {
            Some(if is_round(lower) { ':' } else { ';' })
        }
        [upper, lower] if is_dash(upper) && is_dash(lower) => Some('='),
        _ => None,
    }
}

impl Glyph {
    /// How much of a cell is above the baseline.
    pub fn ascent(height: i32) -> i32 {
        (height * 74 + 50) / 100
    }

    pub fn look_to_read(&self) -> Option<u64> {
        self.by_shape.is_none().then_some(self.look)
    }

    /// `None` for a space, and for the cursor.
    pub fn in_cell(picture: &Picture, cell: Rect) -> Option<(Self, Cutting)> {
        let shown =
            cell.intersection(picture.area).filter(|it| it.width == cell.width && it.height * 4 > cell.height * 3)?;
        let mut rows = picture.rows(shown);
        if rows.iter().all(|row| row == &rows[0] && row[4..] == row[..row.len() - 4]) {
            return None;
        }
        let mut colours: Vec<[u8; 3]> =
            rows.iter().flat_map(|row| row.as_chunks::<4>().0).map(|[a, b, c, _]| [*a, *b, *c]).collect();
        colours.sort_unstable();
        let ground = colours.chunk_by(|a, b| a == b).max_by_key(|same| same.len())?[0];
        // The cell may take in the edge of the row above or below, which may have another ground.
        let blank = [ground[0], ground[1], ground[2], 0].repeat(cell.width as usize);
        let is_plain = |row: &[u8]| row.as_chunks::<4>().0.windows(2).all(|pair| pair[0][..3] == pair[1][..3]);
        for y in [shown.y - 1, shown.bottom()] {
            let Some(line) = Rect { y, height: 1, ..shown }.intersection(picture.area) else { continue };
            let beyond = picture.rows(line)[0];
            let inwards: Vec<&mut &[u8]> =
                if y < shown.y { rows.iter_mut().collect() } else { rows.iter_mut().rev().collect() };
            inwards.into_iter().take_while(|row| **row == beyond && is_plain(beyond)).for_each(|row| *row = &blank);
        }
        rows.splice(0..0, std::iter::repeat_n(&blank[..], (shown.y - cell.y) as usize));
        rows.resize(cell.height as usize, &blank);
        // And the tails of the letters above.
        let tails = rows.iter().take(rows.len() / 5 + 1).position(|row| is_plain(row)).unwrap_or(0);
        rows[..tails].fill(&blank);
        let cutting = Cutting::on(&rows, ground);
        let is_side = |x: usize| cutting.rows().filter(|row| row[x] >= SOLID).count() * 6 >= rows.len() * 5;
        let is_outline = (0..2).any(is_side) && (cutting.width - 2..cutting.width).any(is_side);
        let look = hash_of(cutting.ink.iter().map(|ink| ink / 64).collect::<Vec<_>>());
        let glyph = Self { look, by_shape: by_shape(&cutting), has_flag: has_flag(&cutting) };
        (!is_outline && cutting.rows().any(has_ink)).then_some((glyph, cutting))
    }
}

/// For each look, how sure the readings of each character were, in sum.
#[derive(Default)]
pub(crate) struct Votes(HashMap<u64, Vec<(char, f64)>>);

/// Pairs glyphs with the characters that were read for them, at the least cost. Any may have been dropped or made up.
fn align(glyphs: &[Glyph], letters: &[(char, f64)], known: &Votes) -> Vec<Option<(char, f64)>> {
    let unread = |glyph: &Glyph| if glyph.by_shape.is_some() { 1 } else { 6 };
    let paired = |glyph: &Glyph, letter: char| match (glyph.by_shape, known.winner(glyph)) {
        (_, Some(expected)) if expected == letter => 0,
        (Some(_), _) => {
            if letter.is_alphanumeric() {
                5
            } else {
                1
            }
        }
        (None, _) if "._-,:;=—".contains(letter) => 6,
        (None, expected) => {
            if expected.is_some() {
                4
            } else {
                2
            }
        }
    };
    let made_up = |letter: char| if letter.is_alphanumeric() { 6 } else { 3 };
    // The cost of pairing up what follows each glyph and letter.
    let mut costs = vec![vec![0; letters.len() + 1]; glyphs.len() + 1];
    let steps = |costs: &[Vec<u32>], g: usize, l: usize| {
        let (glyph, letter) = (glyphs.get(g), letters.get(l).map(|it| it.0));
        let both = glyph.zip(letter).map(|(glyph, letter)| (paired(glyph, letter) + costs[g + 1][l + 1], (1, 1)));
        let all = [
            both,
            glyph.map(|it| (unread(it) + costs[g + 1][l], (1, 0))),
            letter.map(|it| (made_up(it) + costs[g][l + 1], (0, 1))),
        ];
        all.into_iter().flatten().min_by_key(|(cost, _)| *cost)
    };
    for (g, l) in (0..=glyphs.len()).rev().flat_map(|g| (0..=letters.len()).rev().map(move |l| (g, l))) {
        costs[g][l] = steps(&costs, g, l).map_or(0, |(cost, _)| cost);
    }
    let (mut pairs, mut l) = (Vec::new(), 0);
    while let Some((_, (of_glyphs, of_letters))) = steps(&costs, pairs.len(), l) {
        pairs.extend((of_glyphs == 1).then(|| letters.get(l).copied().filter(|_| of_letters == 1)));
        l += of_letters;
    }
    pairs
}

impl Votes {
    /// First from the lines that were read with as many characters as they have, and then from all.
    pub fn of<'a>(lines: impl Iterator<Item = (&'a [Option<Glyph>], &'a [Word])>) -> Self {
        let letters_of = |word: &'a Word| word.text.chars().map(|letter| (letter, word.confidence.max(10.0)));
        let lines: Vec<(Vec<Glyph>, Vec<_>)> = lines
            .filter(|(_, words)| !words.is_empty())
            .map(|(glyphs, words)| {
                (glyphs.iter().flatten().copied().collect(), words.iter().flat_map(letters_of).collect())
            })
            .collect();
        let (mut first, mut all) = (Self::default(), Self::default());
        let (whole, others): (Vec<_>, Vec<_>) =
            lines.iter().partition(|(glyphs, letters)| glyphs.len() == letters.len());
        for (glyphs, letters) in whole {
            first.add(glyphs, letters.iter().copied().map(Some));
            all.add(glyphs, letters.iter().copied().map(Some));
        }
        for (glyphs, letters) in others {
            all.add(
                glyphs,
                align(glyphs, letters, &first)
                    .into_iter()
                    .map(|pair| pair.map(|(letter, weight)| (letter, weight / 2.0))),
            );
        }
        all
    }

    fn add(&mut self, glyphs: &[Glyph], letters: impl Iterator<Item = Option<(char, f64)>>) {
        for (glyph, (letter, weight)) in glyphs.iter().zip(letters).filter_map(|(glyph, letter)| Some((glyph, letter?)))
        {
            let letter = if glyph.has_flag && "LI|".contains(letter) { 'l' } else { letter };
            let votes = self.0.entry(glyph.look).or_default();
            match votes.iter_mut().find(|(other, _)| *other == letter) {
                Some((_, sum)) => *sum += weight,
                None => votes.push((letter, weight)),
            }
        }
    }

    fn winner(&self, glyph: &Glyph) -> Option<char> {
        glyph.by_shape.or_else(|| Some(self.0.get(&glyph.look)?.iter().max_by(|a, b| a.1.total_cmp(&b.1))?.0))
    }

    /// From 0 to 1: the share of the votes that the least certain character has.
    pub fn confidence(&self, glyphs: &[Option<Glyph>]) -> f64 {
        let share = |look: u64| {
            let sums = || self.0.get(&look).into_iter().flatten().map(|(_, sum)| *sum);
            sums().fold(0.0, f64::max) / sums().sum::<f64>().max(100.0)
        };
        glyphs.iter().flatten().filter_map(Glyph::look_to_read).map(share).fold(1.0, f64::min)
    }

    /// One character for each cell.
    pub fn spell(&self, glyphs: &[Option<Glyph>]) -> String {
        glyphs
            .iter()
            .map(|glyph| glyph.map_or(' ', |glyph| self.winner(&glyph).unwrap_or(char::REPLACEMENT_CHARACTER)))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cells(text: &str) -> Vec<Option<Glyph>> {
        text.chars()
            .map(|c| {
                (c != ' ').then(|| Glyph {
                    look: c.into(),
                    by_shape: "_.".contains(c).then_some(c),
                    has_flag: c == 'l',
                })
            })
            .collect()
    }

    #[test]
    fn a_misreading_is_outvoted_and_spaces_and_underscores_come_from_the_cells() {
        let words =
            |text: &str| text.split(' ').map(|text| Word { text: text.into(), confidence: 80.0 }).collect::<Vec<_>>();
        let lines = [("a 17 b", "a1? b"), ("177", "177"), ("a_b.7", "a b,7"), ("Lull", "LuLI")]
            .map(|(drawn, read)| (drawn, cells(drawn), words(read)));
        let votes = Votes::of(lines.iter().map(|(_, glyphs, words)| (&glyphs[..], &words[..])));
        for (drawn, glyphs, _) in &lines {
            assert_eq!(votes.spell(glyphs), *drawn);
        }
    }

    #[test]
    fn small_characters_are_told_by_their_shapes_and_a_cursor_is_none() {
        let (cell, dot) = (Rect::new(7, 14, 7, 14), |y| Rect::new(10, y, 2, 2));
        let shape =
            |drawn: &[Rect]| Glyph::in_cell(&Picture::of(Rect::new(0, 0, 21, 42), drawn), cell).map(|it| it.0.by_shape);
        assert_eq!(shape(&[Rect::new(7, 26, 7, 1)]), Some(Some('_')));
        assert_eq!(shape(&[dot(23)]), Some(Some('.')));
        assert_eq!(shape(&[dot(19), dot(23)]), Some(Some(':')));
        assert_eq!(shape(&[Rect::new(10, 17, 1, 8)]), Some(None));
        assert_eq!(shape(&[Rect::new(7, 13, 7, 14)]), None);
    }
}
