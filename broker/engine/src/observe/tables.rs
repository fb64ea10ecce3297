//! Searching large tables, whose far rows are in no tree.

use std::{cell::RefCell, collections::HashSet, ops::Range, rc::Rc};

use aquarium_elements::{Found, NodeId, Reach, Tree, rows};
use aquarium_protocols::{Result, cells::parse_address};

use super::{Elements, Trees};
use crate::time::{Budget, Stage};

const ROWS_AT_ONCE: i32 = 500;
const MAX_KEPT_MATCHES: usize = 101;

pub struct Tables<'a> {
    trees: Rc<Trees<'a>>,
    pub(super) elements: Rc<Elements<'a>>,
    pub(super) budget: &'a Budget,
    /// The long lists that the call has searched, each with the number of rows that it then had.
    searched: RefCell<HashSet<(NodeId, i32)>>,
    /// How far the last such search got, if it found nothing.
    note: RefCell<Option<String>>,
}

impl<'a> Tables<'a> {
    pub(super) fn new(trees: &Rc<Trees<'a>>, elements: &Rc<Elements<'a>>, budget: &'a Budget) -> Self {
        let (searched, note) = Default::default();
        Self { trees: trees.clone(), elements: elements.clone(), budget, searched, note }
    }

    /// Says whether the call has not searched the list yet, and notes that it now has.
    pub(crate) fn is_first_search_of(&self, list: &NodeId, rows: i32) -> bool {
        self.searched.borrow_mut().insert((list.clone(), rows))
    }

    /// For a call that goes on to look for another row.
    pub(crate) fn forget_searches(&self) {
        self.searched.borrow_mut().clear();
    }

    /// `note` goes into the error, if nothing is found.
    pub(crate) fn note_search(&self, note: String) {
        self.note.replace(Some(note));
    }

    pub(super) fn note(&self) -> Option<String> {
        self.note.borrow().clone()
    }

    pub(crate) async fn size(&self, table: &Found) -> Result<Option<(i32, i32)>> {
        self.elements.ask(table, self.elements.source.table_size(table)).await
    }

    pub(super) async fn texts(
        &self,
        table: &Found,
        rows: Range<i32>,
        columns: Range<i32>,
    ) -> Result<Vec<Option<String>>> {
        Ok(self.elements.ask(table, self.elements.source.cell_texts(table, rows, columns)).await?.unwrap_or_default())
    }

    /// Searches the large tables of a tree, and reads the tree again with the cells that match. `name` may be a cell's
    /// address.
    pub async fn with_far_cells(&self, tree: Rc<Tree>, name: &str, matches: impl Fn(&str) -> bool) -> Result<Rc<Tree>> {
        let (elements, mut has_more) = (&self.elements, false);
        for table in tree.all().filter(rows::is_large_table) {
            let Some(size) = self.size(&table).await? else { continue };
            let cells = match parse_address(name).filter(|(row, column)| *row < size.0 && *column < size.1) {
                _ if !self.is_first_search_of(&table.id, size.0) => Vec::new(),
                address if table.is_sheet() => address.into_iter().collect(),
                _ => self.search(&table, size, &matches).await?,
            };
            for (row, column) in cells {
                has_more |= elements.ask(&table, elements.source.keep_cell(&table, row, column)).await?.is_some();
            }
        }
        if !has_more {
            return Ok(tree);
        }
        self.trees.forget();
        Ok(self.trees.read(tree.window.id, Reach::Everything).await?.unwrap_or(tree))
    }

    /// Goes column by column, and ends with the first column that has a match.
    async fn search(&self, table: &Found, size: (i32, i32), matches: impl Fn(&str) -> bool) -> Result<Vec<(i32, i32)>> {
        let ((rows, columns), mut found) = (size, Vec::new());
        for column in 0..columns {
            for start in (0..rows).step_by(ROWS_AT_ONCE as usize) {
                if self.budget.has_passed(Stage::Deadline) {
                    let far = format!("row {start} of {rows}, in column {} of {columns}", column + 1);
                    self.note_search(format!("the search of {} ran out of time at {far}", table.label()));
                    return Ok(found);
                }
                let texts = self.texts(table, start..rows.min(start.saturating_add(ROWS_AT_ONCE)), column..column + 1);
                let matching = (start..).zip(texts.await?).filter(|(_, text)| text.as_deref().is_some_and(&matches));
                found.extend(matching.map(|(row, _)| (row, column)));
                // A call searches a table only once, so this repeats no earlier try.
                self.budget.progress();
                if found.len() >= MAX_KEPT_MATCHES {
                    found.truncate(MAX_KEPT_MATCHES);
                    return Ok(found);
                }
            }
            if !found.is_empty() {
                return Ok(found);
            }
        }
        self.note_search(format!("all {rows} rows of {} were searched", table.label()));
        Ok(found)
    }
}
