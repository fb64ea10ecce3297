//! Following one element from tree to tree.

use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    rc::Rc,
};

use aquarium_protocols::{Rect, element::describe, role::Role, window::WindowId};
use serde::{Deserialize, Serialize};

use crate::{Found, Node, NodeId, Tree, build::content::is_field};

const MAX_NEIGHBOURS: usize = 12;
const MAX_ON_A_LINE: usize = 40;

/// What makes an element the same one. Its id alone does not: lists hand their objects from row to row.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Identity {
    pub window: WindowId,
    /// The process that shows that window.
    pub pid: Option<u32>,
    /// It is only in a tree whose texts are read.
    #[serde(default)]
    pub is_unlisted: bool,
    pub id: NodeId,
    pub role: Role,
    pub name: String,
    /// The first words of the row that it is in, where rows are recycled. They tell one "Delete" button from the next.
    row: Option<String>,
    /// The first words before it in its row, in any toolkit. An app may give a row's objects other data.
    #[serde(default)]
    pub(crate) key: Option<String>,
    /// The document that it is in, and the words around it. They tell it from its like once its object has gone.
    setting: (NodeId, Vec<String>),
}

fn setting_of(node: &Found) -> (NodeId, Vec<String>) {
    let document = node.ancestors().find(|above| above.role == Role::Document).unwrap_or_else(|| node.tree.root());
    let holders = node
        .ancestors()
        .filter(|above| above.index > document.index && !above.is_unlisted)
        .map(|above| above.name.clone());
    let before = node.tree.nodes[document.index..node.index].iter().rev().take(MAX_NEIGHBOURS);
    let words = before.filter(|it| !it.role.is_control() || it.is_row()).find(|it| !it.name.is_empty());
    (document.id.clone(), holders.chain(words.map(|it| it.name.clone())).collect())
}

/// Where any control may be part of a row, only one with a twin above or below it is taken for such. The others go by
/// their names, since the words around them may well change.
fn may_be_reused(node: &Found) -> bool {
    let is_twin = |other: &Node| (other.role, &other.name) == (node.role, &node.name) && other.id != node.id;
    let column = |it: &Node| it.bounds.map(|bounds| bounds.x);
    node.profile.reading.reuses_parts_of_rows
        && node.role.is_control()
        && node.tree.nodes.iter().any(|other| is_twin(other) && column(other) == column(node))
}

/// A list may keep the parts of a row that has gone, where they were. They are not drawn, but their actions still work.
pub fn may_be_left_over(node: &Found) -> bool {
    may_be_reused(node) && !node.self_and_ancestors().any(|it| it.is_row())
}

/// The first words on an element's line, among its siblings.
fn words_beside(node: &Found) -> Option<String> {
    let (line, tree) = (node.bounds?, &node.tree);
    let is_on_line = |it: &&Node| it.bounds.is_some_and(|it| it.y < line.bottom() && line.y < it.bottom());
    let mut beside = tree.children(node.parent?).map(|index| &tree.nodes[index]).filter(is_on_line);
    beside.find(|it| it.role.is_static_text()).map(|it| it.name.clone())
}

fn row_of(node: &Found) -> Option<String> {
    let reading = &node.profile.reading;
    if !node.profile.placement.recycles_rows && !reading.remakes_rows && !reading.reuses_parts_of_rows {
        return None;
    }
    let is_row = |above: &Found| above.is_row() || (above.role == Role::Option && above.profile.reading.remakes_rows);
    match node.self_and_ancestors().filter(is_row).last() {
        Some(row) => row.self_and_descendants().find(|part| !part.name.is_empty()).map(|part| part.name.clone()),
        None if reading.reuses_parts_of_rows => words_beside(node),
        None => None,
    }
}

/// The words that come before an element in its row, or else on its line. A row's number does not count.
fn words_before(node: &Found) -> Vec<String> {
    // The words of a page's item are its name.
    let has_own_words = |row: &Found| row.is_in_page() && row.role == Role::ListItem;
    let row = node.ancestors().find(|it| it.is_row() && it.role != Role::Cell);
    let start_of_line = || {
        let line = node.bounds.filter(|_| node.is_interactive() && !node.is_spreadsheet_cell())?;
        let is_level =
            |at: &usize| node.tree.nodes[*at].bounds.is_some_and(|it| it.y < line.bottom() && line.y < it.bottom());
        (1..node.index).rev().take(MAX_ON_A_LINE).take_while(is_level).last()
    };
    let start = row.map(|it| it.index + usize::from(!has_own_words(&it))).or_else(start_of_line).unwrap_or(node.index);
    let tells = |it: &Found| match it.contains(node) {
        true => has_own_words(it),
        false => it.is_cell() || it.role == Role::Link || !it.role.is_control(),
    };
    let before =
        (start..node.index).map(|at| node.tree.at(at)).filter(|it| it.name.contains(char::is_alphabetic) && tells(it));
    before.take(MAX_NEIGHBOURS).map(|it| it.name.clone()).collect()
}

/// Whether only its row tells an element from others.
fn goes_by_its_row(node: &Found) -> bool {
    let is_twin = |it: &Node| (it.role, &it.name) == (node.role, &node.name) && it.id != node.id;
    node.self_and_ancestors().any(|it| it.is_row()) || node.tree.nodes.iter().any(is_twin)
}

impl Identity {
    pub fn of(node: &Found) -> Self {
        Self {
            window: node.window().id,
            pid: node.window().pid,
            is_unlisted: node.is_unlisted,
            id: node.id.clone(),
            role: node.role,
            name: node.name.clone(),
            row: if node.profile.reading.reuses_parts_of_rows && !may_be_reused(node) { None } else { row_of(node) },
            key: words_before(node).into_iter().next(),
            setting: setting_of(node),
        }
    }

    pub fn label(&self) -> String {
        describe(self.role, &self.name, None, &[])
    }

    fn looks_like(&self, node: &Found) -> bool {
        let goes_by_name = self.row.is_none() && node.profile.reading.reuses_parts_of_rows;
        // A field has the name of the label beside it only while that label is read too.
        let lacks_its_label =
            node.id == self.id && (node.name.is_empty() || self.name.is_empty()) && is_field(node.role);
        node.role == self.role
            && (node.name == self.name || lacks_its_label)
            && (goes_by_name || row_of(node) == self.row)
    }

    pub(crate) fn was_recycled_as(&self, node: &Found) -> bool {
        self.row.is_some() && row_of(node) != self.row
    }

    /// Whether its object's row has got other data. A count or a status may change after words that stay.
    pub fn has_other_data_in(&self, node: &Found) -> bool {
        let Some(key) = self.key.as_ref().filter(|_| self.row.is_none()) else { return false };
        let start =
            |words: &str| words.split_whitespace().find(|it| it.contains(char::is_alphabetic)).map(String::from);
        let (now, has_moved) = (words_before(node), || node.tree.nodes.iter().any(|it| it.name == *key));
        now.first().is_some_and(|first| !now.contains(key) && (start(first) != start(key) || has_moved()))
            && goes_by_its_row(node)
    }

    /// The same object under any name, unless it has been recycled for another row.
    pub fn find_renamed_in(&self, tree: &Rc<Tree>) -> Option<Found> {
        tree.find(&self.id).filter(|node| !self.was_recycled_as(node))
    }

    /// The same for an element and the one that its app makes in its place. A nameless one has none.
    pub(crate) fn likeness(&self, bounds: Option<Rect>) -> Option<u64> {
        let place = bounds.filter(|_| !self.name.is_empty()).map(|it| (it.x, it.y, it.width, it.height))?;
        let all = (self.window.to_string(), self.role, &self.name, &self.row, &self.setting, place);
        Some(BuildHasherDefault::<DefaultHasher>::default().hash_one(all))
    }

    /// The one element that has taken its place, if the app has made it anew. `tree` has to reach everything.
    pub fn find_remade_in(&self, tree: &Rc<Tree>) -> Option<Found> {
        let is_remade = |node: &Found| self.looks_like(node) && setting_of(node) == self.setting;
        let mut alike: Vec<Found> = tree.all().filter(is_remade).collect();
        if alike.len() == 1 && !self.name.is_empty() && tree.find(&self.id).is_none() { alike.pop() } else { None }
    }

    /// The element in another reading of its window. A recycled row is followed to its new object.
    pub fn find_in(&self, tree: &Rc<Tree>) -> Option<Found> {
        let same_object = tree.find(&self.id).filter(|node| self.looks_like(node));
        if same_object.is_some() || self.row.is_none() {
            return same_object;
        }
        let mut alike: Vec<Found> = tree.all().filter(|node| self.looks_like(node)).collect();
        if alike.len() == 1 { alike.pop() } else { None }
    }
}
