//! A page's text as it is laid out: a sentence runs on through its tags and links, and a block has its own lines.

use aquarium_protocols::role::Role;

use super::{Place, content::EMBEDDED, flatten::Branch};
use crate::{
    Node, Presence,
    grid::Grid,
    raw::{Display, RawNode, RawRole, Text},
    text, words,
};

/// Marks the edge of a block, until a text is finished.
const BREAK: char = '\u{2029}';
/// Two objects on a line that lie further apart than this have a space between them.
const TOUCHING: i32 = 2;

/// The text of one object, while it is put together.
#[derive(Default)]
struct Flow {
    text: String,
    /// The stretches of running text that no one child has whole.
    phrases: Vec<String>,
    /// Where the open stretch starts, and how many pieces it has.
    start: usize,
    pieces: usize,
}

impl Flow {
    /// `weight` is 2 for the object's own words, which make a phrase by themselves.
    fn add(&mut self, text: &str, weight: usize) {
        for (index, piece) in text.split(BREAK).enumerate() {
            if index > 0 {
                self.end_phrase();
                self.text.push(BREAK);
                self.start = self.text.len();
            }
            self.text.push_str(piece);
            self.pieces += if piece.trim().is_empty() { 0 } else { weight };
        }
    }

    fn end_phrase(&mut self) {
        if std::mem::take(&mut self.pieces) > 1 {
            self.phrases.push(words::normalised(&self.text[self.start..]));
        }
    }

    fn add_child(&mut self, child: &Branch, before: Option<&Branch>) {
        if before.is_some_and(|before| lie_apart(&before.node, &child.node))
            && !self.text.ends_with(char::is_whitespace)
            && !child.flow.starts_with(char::is_whitespace)
        {
            self.text.push(' ');
        }
        // Run together, 10 and a raised 2 would be another number.
        let joins_digits =
            self.text.ends_with(|c: char| c.is_ascii_digit()) && child.flow.starts_with(|c: char| c.is_ascii_digit());
        if joins_digits && child.node.raw_role == RawRole::Superscript {
            self.text.push('^');
        }
        self.add(&child.flow, 1);
    }
}

/// Whether two objects on one line have a space between them.
pub(super) fn lie_apart(one: &Node, other: &Node) -> bool {
    one.bounds.zip(other.bounds).is_some_and(|(a, b)| {
        let is_level = a.y < b.bottom() && b.y < a.bottom();
        is_level && b.x.saturating_sub(a.right()).max(a.x.saturating_sub(b.right())) > TOUCHING
    })
}

/// One line for each block. A block that holds only a line break is a blank line.
fn finished(flow: &str) -> String {
    let blocks = flow.split(BREAK).filter(|block| block.contains('\n') || !block.trim().is_empty());
    let lines: Vec<&str> = blocks.map(|block| block.trim_matches(|c: char| c.is_whitespace() && c != '\t')).collect();
    lines.join("\n").trim_matches('\n').into()
}

fn is_inline(node: &Node) -> bool {
    let may_be = node.role == Role::Link || !(node.role.is_control() || text::holds_a_value(node));
    let is_by_role = matches!(node.role, Role::Link | Role::Image)
        || matches!(
            node.raw_role,
            RawRole::Static | RawRole::Text | RawRole::Label | RawRole::Superscript | RawRole::Unknown
        );
    may_be && (node.display == Display::Inline || (node.display == Display::Unknown && is_by_role))
}

/// The text in an object. Its own text has a placeholder for each child, unless each run of text is a child.
fn flow_of(raw: &RawNode, branch: &Branch) -> Flow {
    let has_runs = branch.node.profile.reading.has_text_runs;
    let own = match &raw.text {
        _ if has_runs && !branch.children.is_empty() => "",
        None if has_runs && raw.role == RawRole::Static => &raw.name,
        None if !has_runs && !branch.node.name.is_empty() && branch.node.role.is_static_text() => {
            return Flow { text: branch.node.name.clone(), ..Flow::default() };
        }
        text => text.as_ref().map_or("", |it| &it.text),
    };
    let is_picture = |it: &&Branch| it.node.role == Role::Image && it.children.is_empty() && is_inline(&it.node);
    let shown = || branch.children.iter().filter(|child| child.node.presence != Presence::InClosedMenu);
    // A picture's name is not drawn, and would break up the words around it.
    let has_words = own.contains(char::is_alphanumeric)
        || shown().any(|it| !is_picture(&it) && is_inline(&it.node) && !it.flow.trim().is_empty());
    // Where a child has no placeholder, its words may stand in the object's own text.
    let lacks_placeholders = !own.is_empty() && own.matches(EMBEDDED).count() < branch.children.len();
    let is_told_twice = |it: &&Branch| {
        lacks_placeholders
            && !it.node.role.is_control()
            && !it.flow.trim().is_empty()
            && own.contains(&finished(&it.flow))
    };
    let mut children = shown().filter(|child| !(has_words && is_picture(child) || is_told_twice(child))).peekable();
    let (mut flow, mut before) = (Flow::default(), None);
    let mut pieces = own.split(EMBEDDED).enumerate().peekable();
    while let Some((index, piece)) = pieces.next() {
        flow.add(piece, 2);
        before = before.filter(|_| piece.is_empty());
        let is_last = pieces.peek().is_none();
        while let Some(child) = children.next_if(|child| is_last || child.place <= index) {
            flow.add_child(child, before.replace(child));
        }
    }
    flow.end_phrase();
    flow
}

/// A table's rows, and whatever else it holds, such as a caption.
fn sort_out<'a>(holder: &'a Branch, rows: &mut Vec<&'a Branch>, others: &mut Vec<&'a Branch>) {
    for child in &holder.children {
        match child.node.role {
            Role::Row if !child.children.is_empty() && child.children.iter().all(|it| it.node.is_cell()) => {
                rows.push(child)
            }
            _ if child.children.iter().any(|it| it.node.role == Role::Row) => sort_out(child, rows, others),
            _ => others.push(child),
        }
    }
}

fn text_of_rows(rows: &[&Branch]) -> String {
    let cells = || rows.iter().flat_map(|row| &row.children);
    let bounds: Vec<Vec<_>> = rows.iter().map(|row| row.children.iter().map(|it| it.node.bounds).collect()).collect();
    // A table with no headers may only lay the page out.
    let holds_data = cells().any(|cell| cell.node.role != Role::Cell);
    let text_of = |row: usize, at: usize| {
        let text = finished(&rows[row].children[at].flow);
        if holds_data { text.replace(['\t', '\n'], " ") } else { text }
    };
    let grid = Grid::of(&bounds, cells().all(|cell| cell.node.display == Display::Cell));
    grid.lines(text_of).join(&BREAK.to_string())
}

/// All the text in an editor, whose own text has a placeholder for each paragraph. Its spaces are kept.
pub(super) fn of_editor(raw: &RawNode, editor: &Branch) -> String {
    let flow = flow_of(raw, editor).text;
    let blocks = flow.split(BREAK).filter(|block| !block.is_empty());
    // A line break at the end of a block starts no line.
    blocks.map(|block| block.strip_suffix('\n').unwrap_or(block)).collect::<Vec<_>>().join("\n")
}

/// Gives an object in a page its text. Its children have theirs already.
pub(super) fn read(raw: &RawNode, place: &Place, branch: &mut Branch, keeps_phrases: bool) {
    let mut flow = flow_of(raw, branch);
    let (node, mut rows, mut others) = (&branch.node, Vec::new(), Vec::new());
    match node.role {
        // In a table, its header names it.
        _ if text::holds_a_value(node) && place.ancestry.in_cell => {
            flow = Flow { text: text::value_of(node).text, ..Flow::default() }
        }
        _ if text::holds_a_value(node) => flow = Flow { text: text::line_of(node), ..Flow::default() },
        Role::Table => sort_out(branch, &mut rows, &mut others),
        Role::Row if branch.children.iter().all(|it| it.node.is_cell()) => rows.push(&*branch),
        _ => {}
    }
    if !rows.is_empty() {
        let others: String = others.iter().map(|it| format!("{}{BREAK}", it.flow)).collect();
        flow.text = others + &text_of_rows(&rows);
    }
    let is_holder = matches!(node.role, Role::Document | Role::Row | Role::Table | Role::List | Role::Listbox);
    let has_a_field = || text::holds_a_value(node) || branch.descendants().any(|it| text::holds_a_value(&it.node));
    if flow.text.trim().is_empty() && !node.name.is_empty() && !is_holder && !has_a_field() {
        flow.text.clone_from(&node.name);
    }
    let is_cut = |text: &Option<Text>| text.as_ref().is_some_and(|it| it.is_cut);
    let is_cut = is_cut(&node.own_text) || branch.children.iter().any(|child| is_cut(&child.node.prose));
    if keeps_phrases && !flow.phrases.is_empty() {
        let name = words::normalised(&node.name);
        branch.node.phrases = flow.phrases.into_iter().filter(|phrase| *phrase != name).collect();
    }
    branch.node.prose = Some(Text { text: finished(&flow.text), is_cut });
    branch.flow = if is_inline(&branch.node) { flow.text } else { format!("{BREAK}{}{BREAK}", flow.text) };
}
