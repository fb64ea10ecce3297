//! Text that an app draws and does not describe: preparing its pixels for tesseract, and placing what that reads.

use aquarium_protocols::{Rect, selector::loose_name};

use crate::picture::Picture;

/// Text is at least this much lighter or darker than its ground, of 255.
const LEAST_CONTRAST: u32 = 96;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    pub text: String,
    pub bounds: Rect,
}

/// One byte for each pixel of `area`, as dark text on white. Each row of pixels has a ground of its own, since a list
/// highlights one of its lines.
pub fn dark_on_white(picture: &Picture, area: Rect) -> Vec<u8> {
    let ink_of = |row: &[u8]| {
        let greys: Vec<u8> = row.as_chunks::<4>().0.iter().map(|it| it[1].midpoint(it[0].midpoint(it[2]))).collect();
        let ground = *greys.clone().select_nth_unstable(greys.len() / 2).1;
        greys.into_iter().map(move |grey| u32::from(grey.abs_diff(ground)))
    };
    let ink: Vec<u32> = picture.rows(area).into_iter().flat_map(ink_of).collect();
    let strongest = ink.iter().copied().max().unwrap_or(0).max(LEAST_CONTRAST);
    ink.into_iter().map(|it| 255 - (it * 255 / strongest) as u8).collect()
}

/// The lines in tesseract's table of words, for a picture of `area` that was enlarged by `zoom`.
pub fn lines(table: &str, area: Rect, zoom: f64) -> Vec<Line> {
    let mut lines: Vec<(Vec<&str>, Line)> = Vec::new();
    for row in table.lines().map(|row| row.split('\t').collect::<Vec<_>>()) {
        let ["5", _, block, paragraph, line, _, left, top, width, height, _, word] = row[..] else { continue };
        let [Ok(x), Ok(y), Ok(width), Ok(height)] = [left, top, width, height].map(str::parse) else { continue };
        let (key, bounds) = (vec![block, paragraph, line], Rect::new(x, y, width, height));
        let bounds = bounds.scaled(1.0 / zoom).moved_by(area.origin());
        match lines.last_mut().filter(|(last, _)| *last == key) {
            _ if word.trim().is_empty() => {}
            Some((_, line)) => {
                *line = Line { text: format!("{} {word}", line.text), bounds: line.bounds.union(bounds) }
            }
            None => lines.push((key, Line { text: word.into(), bounds })),
        }
    }
    lines.into_iter().map(|(_, line)| line).collect()
}

/// One that only nearly matches may be another.
pub fn named<'a>(lines: &'a [Line], name: &str) -> Vec<&'a Line> {
    lines.iter().filter(|line| loose_name(&line.text) == loose_name(name)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_make_lines_with_bounds_on_the_screen() {
        let table = "level\tpage_num\n4\t1\t1\t1\t1\t0\t0\t0\t9\t9\t-1\t\n5\t1\t1\t1\t1\t1\t20\t10\t40\t20\t96\tExtra\n\
            5\t1\t1\t1\t1\t2\t70\t10\t50\t24\t91\tlarge\n5\t1\t1\t1\t2\t1\t20\t60\t40\t20\t95\tLarge\n5\t1\t1\t1\t3\t1\t0\t0\t1\t1\t0\t ";
        let read = lines(table, Rect::new(100, 200, 80, 60), 2.0);
        assert_eq!(read.len(), 2);
        assert_eq!(read[0], Line { text: "Extra large".into(), bounds: Rect::new(110, 205, 50, 12) });
        assert_eq!(named(&read, "large"), [&read[1]]);
    }

    #[test]
    fn a_highlighted_line_comes_out_as_the_others_do() {
        let area = Rect::new(0, 0, 5, 2);
        let picture = Picture::of(area, &[Rect::new(1, 0, 1, 1), Rect::new(0, 1, 4, 1)]);
        assert_eq!(dark_on_white(&picture, area), [255, 0, 255, 255, 255, 255, 255, 255, 255, 0]);
    }
}
