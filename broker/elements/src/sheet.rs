//! A spreadsheet's cells, and the blocks of text that are put in them.

use std::{collections::HashMap, rc::Rc};

use aquarium_protocols::{
    Error, Rect, Result,
    cells::{CellRange, address, parse_address},
    element::State,
    limits::MAX_SET_CELLS,
    role::Role,
    selector::Selector,
};

use crate::{
    Found, Node, NodeId, Presence, Tree,
    raw::{Flags, RawRole, Text},
};

/// A sheet with frozen rows or columns is described once for each pane, and each answers for every cell.
pub fn in_tree(tree: &Rc<Tree>) -> Option<Found> {
    tree.all().filter(Found::is_sheet).max_by_key(|it| it.visible.map(Rect::area))
}

/// In whichever pane it shows.
pub fn shown_cell(tree: &Rc<Tree>, place: (i32, i32)) -> Option<Found> {
    tree.all().find(|it| it.visible.is_some() && place_of(it) == Some(place))
}

/// An earlier reading of a sheet's window, as it is once the cursor has gone to a cell. `None` if it lacks that cell,
/// or had a menu open.
pub fn with_cursor_on(tree: &Rc<Tree>, cell: &Found) -> Option<Rc<Tree>> {
    let (index, mut tree) = (shown_cell(tree, place_of(cell)?)?.index, Tree::clone(tree));
    for (at, node) in tree.nodes.iter_mut().enumerate() {
        node.flags.set(Flags::FOCUSED, at == index);
        node.holds_focus = false;
        node.states.retain(|state| *state != State::Focused);
        node.states.extend((at == index).then_some(State::Focused));
    }
    Some(Rc::new(tree))
        .filter(|tree| tree.window.popups.is_empty() && tree.focused().is_some_and(|it| it.index == index))
}

/// Of the panes' descriptions of one thing, keeps the one that shows most.
pub(crate) fn drop_twins(found: &mut Vec<Found>) {
    let is_of_a_pane =
        |it: &Found| it.is_spreadsheet_cell() || it.is_sheet() || it.raw_role == RawRole::DocumentSpreadsheet;
    let mut best: HashMap<_, Found> = HashMap::new();
    for node in found.iter().filter(|it| it.profile.reading.has_spreadsheets && is_of_a_pane(it)) {
        let kept = best.entry((node.role.name(), node.name.clone())).or_insert_with(|| node.clone());
        if node.visible.map(Rect::area) > kept.visible.map(Rect::area) {
            kept.clone_from(node);
        }
    }
    found.retain(|node| {
        best.get(&(node.role.name(), node.name.clone())).is_none_or(|it| it.index == node.index || !is_of_a_pane(node))
    });
}

/// The row and the column of a sheet's cell.
pub fn place_of(cell: &Found) -> Option<(i32, i32)> {
    parse_address(&cell.name).filter(|_| cell.is_spreadsheet_cell())
}

/// An element for a cell that no reading has. Its tree holds only what it is in.
pub fn stand_in(sheet: &Found, id: NodeId, place: (i32, i32)) -> Found {
    let mut nodes: Vec<Node> = sheet.self_and_ancestors().map(|it| Node::clone(&it)).collect();
    nodes.reverse();
    let (role, raw_role, name, presence) = (Role::Cell, RawRole::TableCell, address(place), Presence::ScrolledAway);
    let (bounds, visible, reported, states, gap) = Default::default();
    let cell =
        Node { id, role, raw_role, name, presence, bounds, visible, reported, states, gap, ..Node::clone(sheet) };
    nodes.push(Node { is_table: false, has_text: true, ..cell });
    let end = nodes.len();
    for (index, node) in nodes.iter_mut().enumerate() {
        (node.parent, node.end) = (index.checked_sub(1), end);
    }
    let Tree { window, profile, reach, .. } = &*sheet.tree;
    let (window, bubbles, panes) = (window.clone(), Vec::new(), Vec::new());
    Rc::new(Tree {
        scale: sheet.tree.scale,
        window,
        profile,
        embedded: None,
        reach: *reach,
        nodes,
        bubbles,
        panes,
        out_of_view: Tree::COUNTLESS,
    })
    .at(end - 1)
}

/// The part of a sheet that shows in each of its panes.
pub(crate) struct View(Vec<(NodeId, CellRange)>);

impl View {
    pub fn of(tree: &Rc<Tree>) -> Self {
        let shown_in = |pane: Found| {
            let mut places =
                pane.descendants().filter(|it| it.visible.is_some()).filter_map(|it| parse_address(&it.name));
            let first = places.next()?;
            Some((pane.id.clone(), CellRange::between(first, places.last().unwrap_or(first))))
        };
        Self(tree.all().filter(Found::is_sheet).filter_map(shown_in).collect())
    }

    /// Whether an element is a cell of one of the panes, beyond what shows there.
    pub fn leaves_out(&self, node: &Found) -> bool {
        let shown = self.0.iter().find(|(pane, _)| node.ancestors().next().is_some_and(|it| it.id == *pane));
        shown.zip(place_of(node)).is_some_and(|((_, cells), place)| !cells.contains(place))
    }
}

/// The range that a selector ends in, as `cell "A1:B31"` does. A cell of another table may be called `12:30` or `a:b`,
/// so whole rows and columns count only `in_sheet`. There every name with a colon is meant as a range.
pub fn range_in(selector: &Selector, in_sheet: bool) -> Result<Option<CellRange>> {
    let Some(step) = selector.0.last().filter(|it| it.role.is_none_or(|role| role == Role::Cell)) else {
        return Ok(None);
    };
    let Some((name, (first, last))) = step.name.as_deref().and_then(|it| Some((it, it.split_once(':')?))) else {
        return Ok(None);
    };
    let is_meant = (in_sheet && step.role.is_some()) || parse_address(first).and(parse_address(last)).is_some();
    is_meant.then(|| CellRange::parse(name)).transpose()
}

/// The formula in a cell's attribute. LibreOffice escapes it, and then cuts it at the first colon or semicolon.
pub fn unescaped(attribute: &str) -> Text {
    let (mut formula, mut rest) = (Text { text: "=".into(), is_cut: false }, attribute.chars());
    while let Some(c) = rest.next() {
        match if c == '\\' { rest.next() } else { Some(c) } {
            Some(plain) => formula.text.push(plain),
            None => formula.is_cut = true,
        }
    }
    formula
}

/// What is to go into some cells.
#[derive(Debug, PartialEq)]
pub struct Block {
    pub range: CellRange,
    /// Row by row. A single one for several cells fills them all.
    pub entries: Vec<String>,
}

impl Block {
    /// A range of one cell is the corner that the block starts at.
    pub fn parse(text: &str, target: &CellRange) -> Result<Self> {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let lines: Vec<Vec<&str>> =
            text.strip_suffix('\n').unwrap_or(&text).split('\n').map(|it| it.split('\t').collect()).collect();
        let (height, width) = (lines.len(), lines[0].len());
        if let Some(odd) = lines.iter().position(|line| line.len() != width) {
            let message =
                format!("line {} of the block has {} cells, and the first has {width}", odd + 1, lines[odd].len());
            return Err(Error::invalid(message, "Give every line as many tabs. An empty cell is cleared."));
        }
        let (corner, is_fill) = (target.first(), height * width == 1);
        let far = (corner.0.saturating_add(height as i32 - 1), corner.1.saturating_add(width as i32 - 1));
        let range = if is_fill { target.clone() } else { CellRange::between(corner, far) };
        if range != *target && target.count() > 1 {
            let message = format!("the block has {height} lines of {width} cells, which is {range} and not {target}");
            return Err(Error::invalid(message, "Mend one of them, or name only the block's first cell."));
        }
        if range.count() > MAX_SET_CELLS {
            let message = format!("{range} has more than {MAX_SET_CELLS} cells, which is the most for one call");
            return Err(Error::invalid(message, "Set it in parts. To clear it, click it and press Delete."));
        }
        Ok(Self { range, entries: lines.concat().into_iter().map(String::from).collect() })
    }
}

/// Places in reading order, as few ranges.
pub fn as_ranges(places: &[(i32, i32)]) -> Vec<String> {
    let mut ranges: Vec<CellRange> = Vec::new();
    for run in places.chunk_by(|a, b| (a.0, a.1 + 1) == *b) {
        let line = CellRange::between(run[0], run[run.len() - 1]);
        match ranges.iter_mut().rfind(|it| it.columns == line.columns && it.rows.end == line.rows.start) {
            Some(above) => above.rows.end += 1,
            None => ranges.push(line),
        }
    }
    ranges.iter().map(CellRange::to_string).collect()
}

#[cfg(test)]
mod tests {
    use aquarium_protocols::selector::Target;

    use super::*;

    fn block(text: &str, target: &str) -> Result<Block> {
        Block::parse(text, &CellRange::parse(target).unwrap())
    }

    #[test]
    fn a_block_has_the_shape_of_its_range_or_starts_at_a_cell() {
        let saved_on_windows = block("a\t\r\nc\td\r\n", "B2").unwrap();
        assert_eq!(saved_on_windows, block("a\t\nc\td", "B2:C3").unwrap());
        assert_eq!(saved_on_windows.entries, ["a", "", "c", "d"]);
        assert_eq!(as_ranges(&[(1, 1), (1, 2), (2, 1), (2, 2), (3, 1)]), ["B2:C3", "B4"]);
        assert_eq!(block("x", "A1:B9").unwrap().entries, ["x"]);
        for (text, target) in
            [("a\tb\nc", "A1"), ("a\tb", "A1:A2"), ("", "A:A"), ("", "1:1"), (&"a\n".repeat(MAX_SET_CELLS + 1), "A1")]
        {
            assert!(block(text, target).is_err(), "{target}");
        }
    }

    #[test]
    fn a_time_is_a_range_only_in_a_sheet() {
        let range = |text: &str, in_sheet| match Target::parse(text).unwrap() {
            Target::Selector(selector) => range_in(&selector, in_sheet).map(|it| it.map(|it| it.to_string())),
            Target::Ref(_) => unreachable!(),
        };
        assert_eq!(
            [range(r#"cell "12:30""#, false), range("Name:", true), range(r#"cell "A1""#, true)],
            [Ok(None), Ok(None), Ok(None)]
        );
        assert_eq!(range(r#"cell "12:30""#, true), Ok(Some("12:30".into())));
        assert_eq!(range(r#"table > cell "b2:a1""#, false), Ok(Some("A1:B2".into())));
        assert!(range(r#"cell "A1:""#, true).is_err());
    }

    #[test]
    fn a_formula_says_that_it_was_cut() {
        assert_eq!(unescaped(r#"IF(A1\=1\,"\\")"#), Text { text: r#"=IF(A1=1,"\")"#.into(), is_cut: false });
        assert_eq!(unescaped(r"SUM(A1\"), Text { text: "=SUM(A1".into(), is_cut: true });
    }
}
