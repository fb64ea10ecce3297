//! A tree as a snapshot shows it: chosen elements, as indented text and as nested data.

use std::{collections::HashMap, rc::Rc};

use aquarium_protocols::{
    element::{Element, State, describe},
    limits::MAX_ANSWER_TEXT_BYTES,
    role::Role,
    tools::element::Snapshot,
    window::WindowId,
};

use crate::{Found, Node, NodeId, Tree, refs::Refs, select::is_cell_address};

/// Leaves room for the lines that follow the tree.
const TEXT_BUDGET: usize = MAX_ANSWER_TEXT_BYTES - 500;
const REF_BYTES: usize = 13;
/// What lies deeper is listed at this depth: JSON readers give up at about 128 levels, two to an element.
const MAX_INDENT: usize = 24;
const MAX_CURSORS: usize = 32;

/// What `diff` and `cursor` go on from.
#[derive(Default)]
pub struct History {
    pub last: HashMap<WindowId, Rc<Tree>>,
    cursors: Vec<(String, Snapshot, NodeId)>,
    issued: u32,
}

impl History {
    pub fn issue_cursor(&mut self, request: Snapshot, next: &Found) -> String {
        if self.cursors.len() == MAX_CURSORS {
            self.cursors.remove(0);
        }
        self.issued += 1;
        self.cursors.push((format!("c{}", self.issued), request, next.id.clone()));
        format!("c{}", self.issued)
    }

    /// The last snapshot of an element's window, if that was from the same source.
    pub fn last_of(&self, node: &Found) -> Option<Rc<Tree>> {
        self.last.get(&node.window().id).filter(|tree| tree.is_from_pixels() == node.is_from_pixels()).cloned()
    }

    pub fn resume(&self, cursor: &str) -> Option<(Snapshot, NodeId)> {
        self.cursors.iter().find(|(name, ..)| name == cursor).map(|(_, request, next)| (request.clone(), next.clone()))
    }
}

pub struct Line {
    pub node: Found,
    pub depth: usize,
    /// How many of its descendants the request leaves out.
    folded: usize,
}

pub struct Page {
    pub text: String,
    pub roots: Vec<Element>,
    pub next: Option<Found>,
}

/// A spreadsheet has hundreds in view. They can be selected, but are not listed.
pub fn is_blank_cell(node: &Node) -> bool {
    let is_blank = node.name.is_empty() || (node.value.as_deref() == Some("") && is_cell_address(&node.name));
    node.role == Role::Cell && is_blank && !node.is(State::Focused) && !node.is(State::Selected) && !node.is_on()
}

pub fn lines(root: &Found, request: &Snapshot) -> Vec<Line> {
    let mut lines = Vec::new();
    add(root.clone(), 0, request, &mut lines);
    lines
}

fn add(node: Found, depth: usize, request: &Snapshot, lines: &mut Vec<Line>) {
    let tree = node.tree.clone();
    let inside = tree.descendants(node.index).len();
    // A field already has the name of the label before it.
    let names_next = node.role.is_static_text()
        && !node.is_clickable
        && tree.nodes.get(node.index + 1).is_some_and(|next| next.role.is_control() && next.name == node.name);
    let is_unwanted = names_next
        || node.is_unlisted
        || (is_blank_cell(&node) && inside == 0)
        || (request.interactive && !node.is_interactive() && !node.is_from_pixels());
    let is_kept = depth == 0 || !is_unwanted;
    let is_outline_enough = request.skeleton
        && depth > 0
        && inside > 0
        && (depth >= 2 || tree.children(node.index).count() > 8 || inside < 30);
    let is_folded = is_kept && (request.max_depth.is_some_and(|most| depth as i64 >= most) || is_outline_enough);
    let children: Vec<usize> = if is_folded { Vec::new() } else { tree.children(node.index).collect() };
    if is_kept {
        lines.push(Line { node, depth: depth.min(MAX_INDENT), folded: if is_folded { inside } else { 0 } });
    }
    for child in children {
        add(tree.at(child), depth + usize::from(is_kept), request, lines);
    }
}

/// The lines as text, without refs.
pub fn plain_text(lines: &[Line]) -> String {
    let text = |Line { node, depth, .. }: &Line| {
        format!("{}{}\n", "  ".repeat(*depth), describe(node.role, &node.name, node.value.as_deref(), &node.states))
    };
    lines.iter().map(text).collect()
}

/// Whether two cells, one after the other, are in one row.
pub fn share_a_row(before: &Found, cell: &Found) -> bool {
    let is_cell = |node: &Found| node.is_cell() || node.is_from_pixels();
    if !is_cell(before) || !is_cell(cell) || before.parent != cell.parent {
        return false;
    }
    if let Some((a, b)) = before.bounds.zip(cell.bounds) {
        return a.x < b.x
            && [(a, b), (b, a)].iter().any(|(one, other)| (one.y..one.bottom()).contains(&other.centre().y));
    }
    // Out of view they may have no bounds, but they follow the table's headers in order.
    let Some(table) = cell.parent else { return false };
    let columns =
        cell.tree.children(table).take_while(|child| cell.tree.nodes[*child].role == Role::ColumnHeader).count();
    let first = cell.tree.children(table).nth(columns).unwrap_or(cell.index);
    !cell.index.saturating_sub(first).is_multiple_of(columns.max(1))
}

/// As many of `lines[start..]` as fit. The data also has the ancestors of the first, to hang them on.
pub fn page(lines: &[Line], start: usize, max_nodes: usize, refs: &Refs) -> Page {
    let mut open: Vec<Element> = Vec::new();
    let mut depth = lines.get(start).map_or(0, |line| line.depth);
    for line in lines[..start].iter().rev() {
        if line.depth < depth {
            open.insert(0, refs.show(&line.node));
            depth = line.depth;
        }
    }
    let mut page = Page { text: String::new(), roots: Vec::new(), next: None };
    for (index, line) in lines.iter().enumerate().skip(start) {
        let node = &line.node;
        let length =
            describe(node.role, &node.name, node.value.as_deref(), &node.states).len() + REF_BYTES + 2 * MAX_INDENT;
        if index > start && (index - start == max_nodes || page.text.len() + length > TEXT_BUDGET) {
            page.next = Some(node.clone());
            break;
        }
        let element = refs.show(node);
        if index > start && share_a_row(&lines[index - 1].node, node) {
            page.text.push_str(" | ");
        } else {
            page.text.push_str(if index > start { "\n" } else { "" });
            page.text.push_str(&"  ".repeat(line.depth));
        }
        page.text += &element.to_string();
        if line.folded > 0 {
            page.text += &format!(" ({} inside)", line.folded);
        }
        close_down_to(line.depth, &mut open, &mut page.roots);
        open.push(element);
    }
    close_down_to(0, &mut open, &mut page.roots);
    page
}

fn close_down_to(depth: usize, open: &mut Vec<Element>, roots: &mut Vec<Element>) {
    while let Some(mut done) = open.pop() {
        if open.len() < depth {
            return open.push(done);
        }
        done.children.get_or_insert_default();
        open.last_mut().map_or(&mut *roots, |parent| parent.children.get_or_insert_default()).push(done);
    }
}
