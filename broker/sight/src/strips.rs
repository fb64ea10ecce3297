//! Joining marks into strips: runs of words on one line, with no wide gap and no border between them.

use aquarium_protocols::{Point, Rect};

use crate::{marks::find_marks, picture::Picture};

/// In logical pixels: of the smallest letters that can be read, and of the largest that are looked for.
const LEAST_HEIGHT: f64 = 5.0;
const MOST_HEIGHT: f64 = 90.0;
/// A gap of this many times the height of the letters is more than a space.
const WIDEST_SPACE: f64 = 1.15;

/// Of marks of each kind. A screen of noise has millions, and joining them all would take minutes.
const MOST_SHAPES: usize = 60_000;
const MOST_BARS: usize = 4000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Strip {
    pub bounds: Rect,
    pub baseline: i32,
    /// It is shaped like an icon or a tick box before the words of the next strip, and may be the first of them.
    pub may_be_icon: bool,
}

struct Run {
    bounds: Rect,
    /// From left to right.
    marks: Vec<Rect>,
    tallest: i32,
}

fn overlap(a: Rect, b: Rect) -> i32 {
    a.bottom().min(b.bottom()) - a.y.max(b.y)
}

fn gap(a: Rect, b: Rect) -> i32 {
    (a.x - b.right()).max(b.x - a.right())
}

fn around(marks: &[Rect]) -> Rect {
    marks.iter().copied().reduce(Rect::union).unwrap_or_default()
}

impl Run {
    fn of(mark: Rect) -> Self {
        Self { bounds: mark, marks: vec![mark], tallest: mark.height }
    }

    fn of_all(marks: &[Rect]) -> Self {
        Self {
            bounds: around(marks),
            marks: marks.into(),
            tallest: marks.iter().map(|it| it.height).max().unwrap_or(0),
        }
    }

    fn strip(&self, may_be_icon: bool) -> Strip {
        Strip { bounds: self.bounds, baseline: self.baseline(), may_be_icon }
    }

    /// Without the arrow of a drop-down or a submenu at its end, which floats above the baseline.
    fn without_arrow(self, scale: f64) -> Self {
        let is_arrow_at = |start: &usize| {
            let (words, arrow) = (Self::of_all(&self.marks[..*start]), around(&self.marks[*start..]));
            let is_flat = arrow.width * 10 >= arrow.height * 13
                && arrow.width <= arrow.height * 3
                && arrow.height * 5 >= words.tallest * 2;
            is_flat
                && f64::from(arrow.x - words.bounds.right()) >= 3.0 * scale
                && arrow.bottom() < words.baseline()
                && arrow.y > words.bounds.y
        };
        match (self.marks.len().saturating_sub(3).max(1)..self.marks.len()).find(is_arrow_at) {
            Some(start) => Self::of_all(&self.marks[..start]),
            None => self,
        }
    }

    fn add(&mut self, mark: Rect) {
        self.marks.insert(self.marks.partition_point(|it| it.x <= mark.x), mark);
        (self.bounds, self.tallest) = (self.bounds.union(mark), self.tallest.max(mark.height));
    }

    fn reach(&self) -> i32 {
        (f64::from(self.tallest) * WIDEST_SPACE) as i32
    }

    /// A letter that reaches below the line, such as Q, has made room for a gap that is more than a space.
    fn parted(self) -> Vec<Self> {
        let widest = (f64::from(self.baseline() - self.bounds.y) * WIDEST_SPACE) as i32;
        let (mut parts, mut right) = (Vec::<Vec<Rect>>::new(), i32::MIN / 2);
        for mark in self.marks {
            match parts.last_mut().filter(|_| mark.x - right < widest) {
                Some(part) => part.push(mark),
                None => parts.push(vec![mark]),
            }
            right = right.max(mark.right());
        }
        parts.iter().map(|marks| Self::of_all(marks)).collect()
    }

    fn is_continued_by(&self, next: &Self) -> bool {
        let (ours, theirs) = (self.bounds, next.bounds);
        let (lower, higher) = (ours.height.min(theirs.height), ours.height.max(theirs.height));
        let is_level = overlap(ours, theirs) * 5 >= lower * 3 && higher <= lower * 5 / 2;
        // A message box's icon is level with two lines, and would join them.
        let is_large_icon =
            ours.height * 5 >= theirs.height * 9 && ours.width.abs_diff(ours.height) as i32 * 4 <= ours.height;
        is_level && gap(ours, theirs) <= if is_large_icon { next.reach() } else { self.reach().max(next.reach()) }
    }

    /// A bar is a letter's stem if it is no taller than the letters beside it.
    fn has_stem(&self, bar: Rect) -> bool {
        let room = self.bounds.height * 3 / 5;
        let is_level = bar.y >= self.bounds.y - room && (bar.bottom() - self.baseline()).abs() <= 1 + self.tallest / 12;
        // Beside letters with tails, the side of a tight box ends near what passes for the baseline.
        let is_around = bar.y < self.bounds.y && bar.bottom() > self.bounds.bottom() + 1;
        is_level && !is_around && gap(self.bounds, bar) <= self.reach() && bar.width < self.bounds.height
    }

    fn baseline(&self) -> i32 {
        let mut bottoms: Vec<i32> =
            self.marks.iter().filter(|it| it.height * 2 >= self.tallest).map(|it| it.bottom()).collect();
        bottoms.sort_unstable();
        bottoms[(bottoms.len() - 1) / 2]
    }

    /// Dots, commas, dashes and the ends of a letter's horizontal strokes.
    fn has_speck(&self, speck: Rect) -> bool {
        let room = self.tallest * 2 / 5;
        let is_above = speck.bottom() <= self.bounds.y;
        // By the usual letter, or a cursor would make room for the dashes of the line above.
        let room_above = self.marks.iter().map(|it| it.height).sum::<i32>() * 2 / (5 * self.marks.len() as i32);
        let is_level = speck.y >= self.bounds.y - room_above - 1
            && speck.y <= self.bounds.bottom() + 1
            && speck.bottom() <= self.baseline() + room + 1;
        is_level && gap(self.bounds, speck) <= if is_above { self.tallest / 3 } else { self.reach() * 2 / 3 }
    }

    /// How many of its marks make a square that stands out above and below the rest.
    fn icon_at_start(&self, scale: f64) -> Option<usize> {
        (1..self.marks.len()).take(40).find(|count| {
            let (icon, rest) = self.marks.split_at(*count);
            let icon = around(icon);
            let is_square = icon.width * 2 >= icon.height
                && icon.width * 2 <= icon.height * 3
                && f64::from(icon.height) >= 10.0 * scale;
            is_square && f64::from(rest[0].x - icon.right()) >= 3.0 * scale && {
                let words = Self::of_all(rest);
                icon.bottom() > words.baseline() && icon.y <= words.bounds.y + scale as i32
            }
        })
    }
}

/// Goes from left to right, and adds each part to the nearest run that it goes on with.
fn join(mut parts: Vec<Run>, borders: &[Rect]) -> Vec<Run> {
    parts.sort_by_key(|part| part.bounds.x);
    let (mut open, mut done) = (Vec::<Run>::new(), Vec::new());
    for part in parts {
        done.extend(open.extract_if(.., |run| run.bounds.right() + 3 * run.reach() < part.bounds.x));
        let is_fenced_off = |run: &Run| {
            let between = Rect::new(run.bounds.right(), part.bounds.centre().y, part.bounds.x - run.bounds.right(), 1);
            between.width > 1 && borders.iter().any(|bar| bar.intersection(between).is_some())
        };
        let candidates = open.iter_mut().filter(|run| run.is_continued_by(&part) && !is_fenced_off(run));
        match candidates.max_by_key(|run| (overlap(run.bounds, part.bounds), run.bounds.right())) {
            Some(run) => part.marks.into_iter().for_each(|mark| run.add(mark)),
            None => open.push(part),
        }
    }
    done.extend(open);
    done
}

/// Adds each mark to the nearest run that can have it, and returns the others.
fn attach(runs: &mut [Run], mut marks: Vec<Rect>, can_have: fn(&Run, Rect) -> bool) -> Vec<Rect> {
    runs.sort_by_key(|run| run.bounds.y);
    let (tops, tallest): (Vec<i32>, _) =
        (runs.iter().map(|run| run.bounds.y).collect(), runs.iter().map(|run| run.bounds.height).max().unwrap_or(0));
    marks.sort_by_key(|mark| mark.x);
    // Both ways, so that a row of dashes joins from either end.
    for _ in 0..2 {
        marks.retain(|mark| {
            let level = tops.partition_point(|top| *top < mark.y - 2 * tallest)
                ..tops.partition_point(|top| *top <= mark.y + tallest);
            let near =
                runs[level].iter_mut().filter(|run| gap(run.bounds, *mark) <= run.reach() && can_have(run, *mark));
            let nearest = near.min_by_key(|run| (-overlap(run.bounds, *mark).min(1), gap(run.bounds, *mark)));
            nearest.map(|run| run.add(*mark)).is_none()
        });
        marks.reverse();
    }
    marks
}

/// Without a cursor at its end: a block as tall as the strip, or a caret, which no letter's stem reaches as far down as.
fn without_cursor(picture: &Picture, Strip { bounds, baseline, .. }: Strip) -> Rect {
    let colour = picture.colour(Point::new(bounds.right() - 1, bounds.centre().y));
    let is_solid = |x: &i32| (bounds.y..bounds.bottom()).all(|y| picture.colour(Point::new(*x, y)) == colour);
    let width = (bounds.x..bounds.right()).rev().take_while(is_solid).count() as i32;
    let is_caret = width > 0 && (bounds.bottom() - baseline) * 8 >= bounds.height;
    if !is_caret && (width * 3 < bounds.height || width > bounds.height) {
        return bounds;
    }
    let before = Rect::new(bounds.x - 1, bounds.y - 1, bounds.width - width + 1, bounds.height + 2);
    // A cutting takes in one more column.
    picture.ink(before).map(|ink| Rect { width: before.right() - 1 - ink.x, ..ink }).unwrap_or_default()
}

pub fn find_strips(picture: &Picture, scale: f64) -> (Vec<Strip>, bool) {
    let mut marks = find_marks(picture, scale);
    let is_all = marks.shapes.len() <= MOST_SHAPES && marks.bars.len() <= MOST_BARS;
    marks.shapes.truncate(MOST_SHAPES);
    marks.bars.truncate(MOST_BARS);
    let (least, most) = ((LEAST_HEIGHT * scale) as i32, (MOST_HEIGHT * scale) as i32);
    let (shapes, specks): (Vec<Rect>, Vec<Rect>) =
        marks.shapes.into_iter().filter(|it| it.height <= most).partition(|it| it.height >= least);
    let mut runs = join(shapes.into_iter().map(Run::of).collect(), &marks.bars);
    let borders = attach(&mut runs, marks.bars, Run::has_stem);
    attach(&mut runs, specks, Run::has_speck);
    // An icon makes its run too tall to go on with small letters, so the words are joined again without it.
    let (mut icons, mut words) = (Vec::new(), Vec::new());
    for run in join(join(runs, &borders), &borders) {
        let (icon, rest) = run.marks.split_at(run.icon_at_start(scale).unwrap_or(0));
        icons.extend(rest.first().filter(|_| !icon.is_empty()).map(|next| (*next, Run::of_all(icon).strip(true))));
        words.push(Run::of_all(rest));
    }
    let mut strips = Vec::new();
    for run in join(words, &borders).into_iter().flat_map(Run::parted) {
        let own = icons.iter().filter(|(next, _)| run.bounds.encloses(*next));
        let (before, within): (Vec<_>, Vec<_>) =
            own.map(|(_, icon)| *icon).partition(|icon| icon.bounds.x < run.bounds.x);
        strips.extend(before);
        let words = run.without_arrow(scale).strip(false);
        strips.push(Strip { bounds: within.iter().map(|it| it.bounds).fold(words.bounds, Rect::union), ..words });
    }
    strips.iter_mut().for_each(|strip| strip.bounds = without_cursor(picture, *strip));
    // A lone stroke is as likely to be a caret or a part of a frame.
    strips.retain(|it| it.bounds.height >= least && f64::from(it.bounds.width) >= 3.5 * scale);
    (strips, is_all)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn word(x: i32, y: i32) -> Vec<Rect> {
        (0..4).map(|letter| Rect::new(x + letter * 7, y, 4, 10)).collect()
    }

    #[test]
    fn a_space_joins_words_and_a_wide_gap_or_a_border_parts_them() {
        let frame = vec![Rect::new(146, 4, 1, 22), Rect::new(100, 4, 90, 1)];
        let drawn = [word(10, 10), word(42, 10), word(118, 10), frame, word(150, 10), word(10, 23)].concat();
        let mut strips: Vec<Rect> =
            find_strips(&Picture::of(Rect::new(0, 0, 200, 50), &drawn), 1.0).0.iter().map(|it| it.bounds).collect();
        strips.sort_by_key(|it| (it.y, it.x));
        // The right side of a solid letter is a mark by itself, on the first pixel of the ground.
        let at = |x, y, inked: i32| Rect::new(x, y, inked + 1, 10);
        assert_eq!(strips, [at(10, 10, 57), at(118, 10, 25), at(150, 10, 25), at(10, 23, 25)]);
    }

    #[test]
    fn a_large_icon_does_not_join_the_lines_beside_it() {
        let drawn = [vec![Rect::new(10, 10, 24, 24)], word(52, 10), word(52, 24)].concat();
        let (strips, _) = find_strips(&Picture::of(Rect::new(0, 0, 120, 50), &drawn), 1.0);
        assert_eq!(strips.iter().filter(|it| (it.bounds.x, it.bounds.height) == (52, 10)).count(), 2);
    }

    #[test]
    fn a_tick_box_is_set_apart_from_its_label() {
        let drawn = [vec![Rect::new(10, 8, 14, 14)], word(30, 10)].concat();
        let (strips, _) = find_strips(&Picture::of(Rect::new(0, 0, 90, 30), &drawn), 1.0);
        assert_eq!(
            strips.iter().map(|it| (it.bounds.x, it.may_be_icon)).collect::<Vec<_>>(),
            [(10, true), (30, false)]
        );
    }
}
