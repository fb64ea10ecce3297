//! Words that are cut off: fewer are drawn than the element has, and they end in an ellipsis or at an edge.

use aquarium_protocols::{Rect, role::Role};

use crate::Found;

/// Fewer letters than this match by chance.
const LEAST_LETTERS: usize = 3;
/// A control has more padding than this, in logical pixels, unless its words do not fit.
const LEAST_PADDING: f64 = 5.0;

/// A line of words that was read from the pixels.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub text: &'a str,
    pub bounds: Rect,
}

fn letters(text: &str) -> Vec<char> {
    text.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect()
}

/// How many letters of `all` come before and after the part that `read` is, if it is one but for a few misreadings.
fn missing_around(read: &[char], all: &[char]) -> Option<(usize, usize)> {
    // For each end in `all`: the fewest edits that make `read` a part that ends there, and where that part starts.
    let mut row: Vec<(usize, usize)> = (0..=all.len()).map(|start| (0, start)).collect();
    for letter in read {
        let mut next = vec![(row[0].0 + 1, 0)];
        for (at, own) in all.iter().enumerate() {
            let plus = |(edits, start): (usize, usize), cost: bool| (edits + usize::from(cost), start);
            next.push(plus(row[at], own != letter).min(plus(row[at + 1], true)).min(plus(next[at], true)));
        }
        row = next;
    }
    let (end, (edits, start)) = row.into_iter().enumerate().rev().min_by_key(|(_, (edits, _))| *edits)?;
    (read.len() >= LEAST_LETTERS && edits <= read.len().div_ceil(6)).then_some((start, all.len() - end))
}

/// Whether a line is some of an element's words.
pub fn is_part_of(line: &str, words: &str) -> bool {
    let (read, all) = (letters(line), letters(words));
    (!read.is_empty() && read == all) || missing_around(&read, &all).is_some()
}

fn has_ellipsis(text: &str) -> bool {
    text.contains('…') || text.contains("..")
}

/// `slack` is how near the words have to come to an edge of `room`.
fn is_cut(words: &str, lines: &[Line<'_>], room: Rect, slack: Option<i32>) -> bool {
    let shown = lines.iter().map(|it| it.text).collect::<Vec<_>>().join(" ");
    let (read, all) = (letters(&shown), letters(words));
    let Some(ink) = lines.iter().map(|it| it.bounds).reduce(Rect::union).filter(|_| read.len() < all.len()) else {
        return false;
    };
    if has_ellipsis(&shown) && !has_ellipsis(words.trim_end_matches(['.', '…'])) {
        let parts: Vec<Vec<char>> = shown.split('…').flat_map(|it| it.split("..")).map(letters).collect();
        let fits = |part: &Vec<char>| part.len() < LEAST_LETTERS || missing_around(part, &all).is_some();
        return read.len() >= LEAST_LETTERS && read.len() + 1 < all.len() && parts.iter().all(fits);
    }
    let Some(((before, after), slack)) = missing_around(&read, &all).zip(slack) else { return false };
    let is_much = |missing: usize| missing >= 2 && (before + after) * 10 >= all.len();
    let line_height = lines.iter().map(|it| it.bounds.height).max().unwrap_or(0);
    // Words that wrap stop short of the side, and the next line has no room.
    let is_wrapped =
        slack >= line_height && ink.width * 2 > room.width && (room.right() - ink.right()) * 3 < room.width;
    (is_much(after) && room.right() - ink.right() <= slack)
        || (is_much(before) && ink.x - room.x <= slack)
        || (is_much(after) && is_wrapped && room.bottom() - ink.bottom() < line_height)
}

/// Whether scrolling would show the rest.
fn is_scrolled_out(node: &Found) -> bool {
    let Some((bounds, visible)) = node.bounds.zip(node.visible) else { return true };
    let scrolls =
        |is_vertical: bool| node.is_in_page() || node.scrollers.iter().any(|it| it.is_vertical == is_vertical);
    (visible.height < bounds.height && (scrolls(true) || node.ancestors().any(|it| it.is_list())))
        || (visible.width < bounds.width && scrolls(false))
}

/// What is drawn of an element's words, if they are cut off. `drawn` are all the lines in its window.
pub fn shown_part(node: &Found, words: &str, drawn: &[Line<'_>], scale: f64) -> Option<String> {
    let area = node.visible.filter(|_| !is_scrolled_out(node) && !node.is_text_cut && node.role != Role::Textbox)?;
    if node.role == Role::Group {
        let is_cut_line = |line: &&Line<'_>| {
            let is_part = |one: &str| is_cut(one, std::slice::from_ref(line), area, None);
            area.contains(line.bounds.centre()) && words.lines().any(is_part)
        };
        return drawn.iter().find(is_cut_line).map(|line| line.text.into());
    }
    // In a page, words may reach out of a box that hides the rest.
    let panes = node.tree.panes.iter().filter(|it| it.span.contains(&node.span.start)).map(|it| it.area);
    let holders = panes.chain(node.ancestors().filter_map(|it| it.visible)).filter(|_| node.is_in_page());
    let rooms = [area, holders.fold(area, |room, holder| room.intersection(holder).unwrap_or(room))];
    let lines_in = |room: Rect| Vec::from_iter(drawn.iter().copied().filter(|it| room.contains(it.bounds.centre())));
    let text_in = |room: Rect| lines_in(room).iter().map(|it| it.text).collect::<Vec<_>>().join(" ");
    if missing_around(&letters(words), &letters(&text_in(area))).is_some() && !has_ellipsis(&text_in(area)) {
        return None;
    }
    let is_cut_in = |room: &Rect| {
        let lines = lines_in(*room);
        let slack = match node.role {
            // It has no padding, and its name may have words that are meant only for a screen reader.
            Role::Link => None,
            role if role.is_static_text() => lines.first().map(|it| it.bounds.height),
            _ => Some((LEAST_PADDING * scale) as i32),
        };
        is_cut(words, &lines, *room, slack)
    };
    rooms.into_iter().find(is_cut_in).map(text_in)
}

#[cfg(test)]
mod tests {
    use super::*;

    const ROOM: Rect = Rect::new(0, 0, 200, 20);

    fn is_cut_to(words: &str, text: &str, x: i32, width: i32) -> bool {
        is_cut(words, &[Line { text, bounds: Rect::new(x, 4, width, 12) }], ROOM, Some(5))
    }

    #[test]
    fn words_are_cut_at_an_edge_or_an_ellipsis() {
        assert!(is_cut_to("Total amount due today", "Total amount dv", 0, 199));
        assert!(is_cut_to("Total amount due today", "al amount due to", 2, 196));
        assert!(is_cut_to("Total amount due today", "Total am...", 0, 80));
        assert!(is_cut_to("report-of-the-year.pdf", "report-...ar.pdf", 0, 80));
    }

    #[test]
    fn a_longer_name_and_a_misreading_are_no_cuts() {
        assert!(!is_cut_to("Close the dialog", "Close", 80, 40));
        assert!(!is_cut_to("Total amount due today", "Tota amount due toda", 0, 199));
        assert!(!is_cut_to("Save As", "Save As...", 0, 199));
        assert!(!is_cut_to("Save As…", "Sve As...", 0, 199));
        assert!(!is_cut_to("More options", "...", 0, 20));
        assert!(!is_cut_to("Search the web", "Type here", 0, 199));
    }
}
