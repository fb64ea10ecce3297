//! The order of phrases, and the columns of a terminal's.

use aquarium_protocols::Rect;

use crate::Phrase;

fn is_in_line(first: Rect, other: Rect) -> bool {
    first.bottom().min(other.bottom()) - first.y.max(other.y) > first.height.min(other.height) / 2
}

fn lines(phrases: &[Phrase]) -> Vec<Vec<&Phrase>> {
    let mut from_the_top: Vec<&Phrase> = phrases.iter().collect();
    from_the_top.sort_by_key(|phrase| phrase.bounds.centre().y);
    let mut lines: Vec<Vec<&Phrase>> = Vec::new();
    for phrase in from_the_top {
        match lines.last_mut().filter(|line| line.iter().all(|it| is_in_line(it.bounds, phrase.bounds))) {
            Some(line) => line.insert(line.partition_point(|it| it.bounds.x <= phrase.bounds.x), phrase),
            None => lines.push(vec![phrase]),
        }
    }
    lines
}

fn length(phrase: &Phrase) -> usize {
    phrase.text.chars().count()
}

/// The width of a terminal's cells. Its phrases fill theirs exactly, and are most of the text.
fn cell_width(phrases: &[Phrase]) -> Option<f64> {
    let width_of = |it: &Phrase| {
        Some(it.bounds.width as usize / length(it).max(1))
            .filter(|width| width * length(it) == it.bounds.width as usize)
    };
    let widest = phrases.iter().filter(|it| width_of(it).is_some()).max_by_key(|it| length(it))?;
    let is_alike = |it: &&Phrase| width_of(it) == width_of(widest) && it.bounds.height == widest.bounds.height;
    let (alike, all): (usize, usize) =
        (phrases.iter().filter(is_alike).map(length).sum(), phrases.iter().map(length).sum());
    width_of(widest)
        .filter(|width| alike * 2 > all && widest.bounds.height as usize * 2 >= width * 3)
        .map(|width| width as f64)
}

pub fn in_reading_order(phrases: &[Phrase]) -> Vec<Phrase> {
    lines(phrases).into_iter().flatten().cloned().collect()
}

/// A line of text for each on the screen. A terminal's keep their columns, and other phrases have a tab between them.
pub fn text(phrases: &[Phrase]) -> String {
    let (cell, left) = (cell_width(phrases), phrases.iter().map(|it| it.bounds.x).min().unwrap_or(0));
    let with = |text: String, phrase: &Phrase| match cell {
        Some(cell) => {
            let (column, used) = ((f64::from(phrase.bounds.x - left) / cell + 0.4) as usize, text.chars().count());
            text + &" ".repeat(column.saturating_sub(used).max(usize::from(used > 0))) + &phrase.text
        }
        None if text.is_empty() => phrase.text.clone(),
        None => format!("{text}\t{}", phrase.text),
    };
    lines(phrases).into_iter().map(|line| line.into_iter().fold(String::new(), with)).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(text: &str, x: i32, y: i32, width: i32) -> Phrase {
        Phrase { text: text.into(), bounds: Rect::new(x, y, width, 16), confidence: 1.0 }
    }

    #[test]
    fn a_terminals_lines_keep_their_columns() {
        let cells = |text: &str, column: i32, y| at(text, 3 + column * 8, y, text.len() as i32 * 8);
        let read = in_reading_order(&[
            cells("4096", 12, 16),
            cells("name", 0, 0),
            cells("size", 12, 0),
            cells("my file", 2, 16),
        ]);
        assert_eq!(read[2].text, "my file");
        assert_eq!(text(&read), "name        size\n  my file   4096");
    }

    #[test]
    fn labels_stay_apart() {
        let read = in_reading_order(&[at("View", 40, 1, 31), at("File", 10, 0, 20), at("Window", 84, 0, 53)]);
        assert_eq!(text(&read), "File\tView\tWindow");
    }
}
