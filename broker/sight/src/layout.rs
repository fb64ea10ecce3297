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

/// The width of a character, if nearly all have the same.
fn cell_width(phrases: &[Phrase]) -> Option<f64> {
    // The first and the last letter do not fill their cells.
    let width_of = |phrase: &Phrase| f64::from(phrase.bounds.width) / (length(phrase) as f64 - 0.25);
    let mut widths: Vec<f64> = phrases.iter().filter(|phrase| length(phrase) >= 4).map(width_of).collect();
    widths.sort_by(f64::total_cmp);
    let cell = widths.get(widths.len() / 2)?.round();
    let alike = widths.iter().filter(|width| (*width - cell).abs() <= cell / 25.0).count();
    (alike >= 2 && alike * 4 >= widths.len() * 3).then_some(cell)
}

/// A space of a terminal's is as wide as the gap between two labels, so there the columns say what belongs together.
pub(crate) fn in_reading_order(phrases: Vec<Phrase>) -> Vec<Phrase> {
    let (cell, mut ordered) = (cell_width(&phrases), Vec::<Phrase>::new());
    for line in lines(&phrases) {
        let start = ordered.len();
        for phrase in line {
            let is_next = |last: &&mut Phrase| {
                cell.is_some_and(|cell| f64::from(phrase.bounds.x - last.bounds.right()) < 1.9 * cell)
            };
            match ordered[start..].last_mut().filter(is_next) {
                Some(last) => *last = last.joined(phrase),
                None => ordered.push(phrase.clone()),
            }
        }
    }
    ordered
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
        Phrase { text: text.into(), bounds: Rect::new(x, y, width, 10), confidence: 1.0 }
    }

    #[test]
    fn a_terminals_lines_keep_their_columns() {
        let cells = |text: &str, column: i32, y| at(text, 3 + column * 8, y, text.len() as i32 * 8 - 2);
        let read = in_reading_order(vec![
            cells("4096", 12, 17),
            cells("name", 0, 1),
            cells("size", 12, 0),
            cells("my", 2, 16),
            cells("file", 5, 16),
        ]);
        assert_eq!(read[2].text, "my file");
        assert_eq!(text(&read), "name        size\n  my file   4096");
    }

    #[test]
    fn labels_stay_apart() {
        let read = in_reading_order(vec![at("View", 40, 1, 32), at("File", 10, 0, 20), at("Window", 84, 0, 54)]);
        assert_eq!(text(&read), "File\tView\tWindow");
    }
}
