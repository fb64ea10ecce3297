//! The text of an element and of all that is in it, as a person reads it.

use aquarium_protocols::{element::State, role::Role, selector::Test};

use crate::{
    Found, Gap, Node, Presence, drawn,
    grid::Grid,
    outline::{is_blank_cell, share_a_row},
    raw::Text,
    words,
};

pub const UNKNOWN_VALUE: &str = "the app does not tell its value";
pub const TOO_LONG: &str = "a text could not be read whole";

#[derive(Default)]
pub struct WholeText {
    pub text: String,
    /// Why there may be more.
    pub doubt: Option<&'static str>,
}

impl From<&Text> for WholeText {
    fn from(text: &Text) -> Self {
        Self { text: text.text.clone(), doubt: text.is_cut.then_some(TOO_LONG) }
    }
}

/// Whether its name is a label, and what it shows is its value.
pub fn holds_a_value(node: &Node) -> bool {
    use Role::{Combobox, ProgressBar, Slider, SpinButton, Terminal, Textbox};
    matches!(node.role, Combobox | ProgressBar | Slider | SpinButton | Terminal | Textbox)
        || (node.role == Role::Group && node.value.is_some())
}

/// All of a field's value. Where that is not known, its label never stands in.
pub fn value_of(node: &Node) -> WholeText {
    match (&node.value, &node.own_text) {
        (Some(_), Some(whole)) if node.is_text_cut => whole.into(),
        (Some(value), _) => WholeText { text: value.clone(), doubt: None },
        _ if node.is(State::Password) => WholeText { text: String::new(), doubt: Some("a password is never read") },
        _ => WholeText { text: String::new(), doubt: Some(UNKNOWN_VALUE) },
    }
}

/// What one element shows by itself.
pub(crate) fn line_of(node: &Node) -> String {
    let drawn = node.own_text.as_ref().map(|own| own.text.trim()).filter(|text| !text.is_empty());
    match (value_of(node), node.name.as_str()) {
        (value, name) if holds_a_value(node) => match &*value.text {
            "" => name.into(),
            _ if name.is_empty() => value.text,
            text => format!("{}: {text}", name.trim_end_matches(':')),
        },
        // A sheet's cell is named after its address.
        (value, _) if node.value.is_some() => value.text,
        (_, name) => drawn.unwrap_or(name).into(),
    }
}

/// Cells that follow one another, as rows.
pub fn rows_of(cells: impl IntoIterator<Item = Found>) -> Vec<Vec<Found>> {
    let is_level = |a: &Found, b: &Found| {
        let has_one_top = a.bounds.zip(b.bounds).is_some_and(|(a, b)| a.y == b.y);
        a.is_cell() && b.is_cell() && a.parent == b.parent && has_one_top
    };
    let mut rows: Vec<Vec<Found>> = Vec::new();
    for cell in cells {
        match rows.last_mut() {
            Some(row) if row.last().is_some_and(|last| share_a_row(last, &cell) || is_level(last, &cell)) => {
                row.push(cell)
            }
            _ => rows.push(vec![cell]),
        }
    }
    // Columns that have been moved are still listed in their first order. Those that run leftwards stay so.
    let left = |cell: &Found| cell.bounds.map(|it| it.x);
    for row in rows
        .iter_mut()
        .filter(|row| row.iter().all(|it| left(it).is_some()) && !row.iter().rev().is_sorted_by_key(left))
    {
        row.sort_by_key(left);
    }
    rows
}

pub fn grid_of(rows: &[Vec<Found>]) -> Grid {
    let bounds: Vec<Vec<_>> = rows.iter().map(|row| row.iter().map(|cell| cell.bounds).collect()).collect();
    Grid::of(&bounds, rows.iter().flatten().all(|cell| cell.display == crate::raw::Display::Cell))
}

fn add_lines(node: &Found, lines: &mut Vec<String>) {
    let children = node.tree.children(node.index).map(|index| node.tree.at(index));
    let children: Vec<Found> = children.filter(|it| it.presence != Presence::InClosedMenu).collect();
    if let Some(prose) = &node.prose {
        return lines.push(prose.text.clone());
    }
    // A cell of a document's table is named after its address, and has its text in paragraphs.
    let is_an_address = node.role == Role::Cell && node.profile.reading.has_spreadsheets && !children.is_empty();
    let (own, first) = (line_of(node), lines.len());
    for alike in children.chunk_by(|a, b| a.is_cell() && b.is_cell()) {
        if !alike[0].is_cell() {
            add_lines(&alike[0], lines);
            continue;
        }
        let rows = rows_of(alike.iter().cloned());
        lines.extend(grid_of(&rows).lines(|row, at| of(&rows[row][at]).text.replace(['\t', '\n'], " ")));
    }
    // A row or a button may be named after what is in it.
    let repeats = || {
        (node.role.is_control() || node.is_row() || node.is_cell()) && {
            words::normalised(&lines[first..].join(" ")) == words::normalised(&own)
        }
    };
    // A list that is named after the label above it does not show that name.
    let is_named_by_place = node.is_list() && node.raw_name.is_empty();
    if node.parent.is_some() && !is_named_by_place && !is_an_address && !is_blank_cell(node) && !repeats() {
        lines.insert(first, own);
    }
}

/// A field's value. Of anything else, all the text in it: a line for each block, and tabs between cells.
pub fn of(root: &Found) -> WholeText {
    if root.is_from_pixels() && root.parent.is_none() {
        return WholeText { text: drawn::text(&root.tree), doubt: root.gap.map(Gap::reason) };
    }
    if holds_a_value(root) {
        return value_of(root);
    }
    // It is named after its address, even if it is blank.
    if root.is_spreadsheet_cell() {
        return if root.value.is_some() { value_of(root) } else { WholeText::default() };
    }
    let mut lines = Vec::new();
    add_lines(root, &mut lines);
    lines.retain(|line| !line.is_empty());
    let is_cut = |it: Found| [&it.own_text, &it.prose].into_iter().flatten().any(|text| text.is_cut);
    let cut = root.self_and_descendants().any(is_cut).then_some(TOO_LONG);
    WholeText { text: lines.join("\n"), doubt: root.gap_inside().map(Gap::reason).or(cut) }
}

/// Why the text of an element may lack words, though all that its app tells has been read.
pub fn untold_in(root: &Found) -> Option<&'static str> {
    let is_untold = |it: Found| matches!(it.role, Role::Combobox | Role::SpinButton) && it.value.is_none();
    root.descendants()
        .any(|it| !holds_a_value(root) && is_untold(it))
        .then_some("the app does not tell the value of a field in it")
}

/// Whether an element's text passes a test. `text` is what [`of`] has given.
pub fn passes(node: &Node, text: &str, test: &Test) -> bool {
    if matches!(node.role, Role::Textbox | Role::Terminal) {
        words::pass_exactly(test, text)
    } else {
        words::pass(test, text)
    }
}

/// What an element goes by: its name, and the words that are drawn in it.
pub fn names_of(node: &Node) -> impl Iterator<Item = &str> {
    // Flutter joins a control's title and what else it says, such as "Tab 2 of 2", a line for each.
    let title = node.name.split_once('\n').filter(|_| node.profile.reading.has_few_roles).map(|(first, _)| first);
    std::iter::once(&node.name).chain(&node.phrases).map(String::as_str).chain(title)
}

/// The element in `root` that has `part` in its name or its text. If that runs over several, it is the one around them.
pub fn holder_of(root: &Found, part: &str) -> Option<Found> {
    let is_shown = |node: &Found| node.index == root.index || node.presence != Presence::InClosedMenu;
    let has_it_alone = |node: &Found| {
        let own = [node.value.as_deref(), node.own_text.as_ref().map(|it| &*it.text)];
        names_of(node).chain(own.into_iter().flatten()).any(|text| words::contains(text, part))
    };
    let has_it_inside = |node: &Found| is_shown(node) && words::contains(&of(node).text, part);
    let inner = |node: &Found| node.tree.children(node.index).map(|index| node.tree.at(index)).find(has_it_inside);
    let mut alone = root.self_and_descendants().filter(is_shown).filter(has_it_alone);
    let is_sure = |node: &Found| node.gap != Some(Gap::Removed);
    let alone = alone.next().map(|first| if is_sure(&first) { first } else { alone.find(is_sure).unwrap_or(first) });
    alone.or_else(|| std::iter::successors(Some(root.clone()).filter(has_it_inside), inner).last())
}
