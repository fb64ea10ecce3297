//! Reaching rows that are in no tree yet: by asking their table, or by scrolling their list.

use std::{cmp::Ordering, ops::Range, rc::Rc};

use aquarium_elements::{Found, Reach, Scroller, Tree, rows, select};
use aquarium_protocols::{
    Result,
    cells::parse_address,
    selector::{Selector, loose_name},
    window::WindowInfo,
};

use super::{Attempt, Driver, Extent, Target, not_actionable};
use crate::source::Request;

const ROWS_AT_ONCE: i32 = 500;
const MAX_KEPT_MATCHES: usize = 101;
const MAX_HALVINGS: usize = 24;
/// How much of what a list describes is scrolled past in one step.
const STRIDE: f64 = 0.7;

/// One search of one list.
struct Scrolling<'a> {
    driver: &'a Driver<'a>,
    list: &'a Found,
    scroller: &'a Scroller,
    selector: &'a Selector,
    windows: Vec<WindowInfo>,
}

/// What a look at one place of a list has shown.
enum Sight {
    Match,
    /// The target has come up somewhere else.
    Elsewhere,
    Rows(Vec<String>),
}

impl Driver<'_> {
    /// Says whether this call has not searched the element yet, and notes that it now has.
    fn is_first_search_of(&self, list: &Found, rows: i32) -> bool {
        self.searched_lists.borrow_mut().insert((list.id.clone(), rows))
    }

    /// Has the large tables of a tree searched, and reads the tree again with the cells that match. `name` may be an address.
    pub async fn with_far_cells(&self, tree: Rc<Tree>, name: &str, matches: impl Fn(&str) -> bool) -> Result<Rc<Tree>> {
        let mut has_more = false;
        for table in tree.all().filter(rows::is_large_table) {
            let Some(size) = self.ask(&table, self.source().table_size(&table)).await? else { continue };
            let cells = match parse_address(name).filter(|(row, column)| *row < size.0 && *column < size.1) {
                _ if !self.is_first_search_of(&table, size.0) => Vec::new(),
                address if table.is_sheet() => address.into_iter().collect(),
                _ => self.search_table(&table, size, &matches).await?,
            };
            for (row, column) in cells {
                has_more |= self.ask(&table, self.source().keep_cell(&table, row, column)).await?.is_some();
            }
        }
        if !has_more {
            return Ok(tree);
        }
        self.engine.reader.forget_trees();
        Ok(self.tree(tree.window.id, Reach::Everything).await?.unwrap_or(tree))
    }

    pub(super) async fn cell_texts(
        &self,
        table: &Found,
        rows: Range<i32>,
        columns: Range<i32>,
    ) -> Result<Vec<Option<String>>> {
        let reading = self.ask(table, self.source().cell_texts(table, rows, columns));
        Ok(self.deadline.allowing_for(reading).await?.unwrap_or_default())
    }

    /// Goes column by column, and ends with the first that has a match.
    async fn search_table(
        &self,
        table: &Found,
        (rows, columns): (i32, i32),
        matches: impl Fn(&str) -> bool,
    ) -> Result<Vec<(i32, i32)>> {
        let mut found = Vec::new();
        for column in 0..columns {
            for start in (0..rows).step_by(ROWS_AT_ONCE as usize) {
                if self.deadline.has_passed() {
                    let far = format!("row {start} of {rows}, in column {} of {columns}", column + 1);
                    self.far_search.replace(Some(format!("the search of {} ran out of time at {far}", table.label())));
                    return Ok(found);
                }
                let texts = self
                    .cell_texts(table, start..rows.min(start.saturating_add(ROWS_AT_ONCE)), column..column + 1)
                    .await?;
                found.extend(
                    (start..)
                        .zip(texts)
                        .filter(|(_, text)| text.as_deref().is_some_and(&matches))
                        .map(|(row, _)| (row, column)),
                );
                if found.len() >= MAX_KEPT_MATCHES {
                    found.truncate(MAX_KEPT_MATCHES);
                    return Ok(found);
                }
            }
            if !found.is_empty() {
                return Ok(found);
            }
        }
        self.far_search.replace(Some(format!("all {rows} rows of {} were searched", table.label())));
        Ok(found)
    }

    pub(super) async fn with_far_match(&self, tree: Rc<Tree>, selector: &Selector) -> Result<Rc<Tree>> {
        let Some(name) = rows::wanted_by(selector) else { return Ok(tree) };
        let loose = loose_name(name);
        self.with_far_cells(tree, name, |text| loose_name(text) == loose).await
    }

    /// Like [`Self::resolve`], for a call that may scroll.
    pub(super) async fn resolve_by_scrolling(&self, target: &Target<'_>) -> Result<Attempt<Found>> {
        let Target::Selector(selector, window) = target else { return self.resolve(target).await };
        let mut search = self.search(selector, *window, Extent::Nearest).await?;
        let name = rows::wanted_by(selector).filter(|_| search.found.is_empty());
        let lists =
            search.trees.iter().flat_map(Tree::all).filter_map(|it| Some((name?, rows::scroller_of_unmade(&it)?, it)));
        for (name, scroller, list) in lists.collect::<Vec<_>>() {
            if self.obstacle(&list, false).await?.is_none() && self.is_first_search_of(&list, 0) {
                let windows = self.windows_to_search(*window).await?;
                if (Scrolling { driver: self, list: &list, scroller: &scroller, selector, windows }).run(name).await? {
                    search = self.search(selector, *window, Extent::Nearest).await?;
                    break;
                }
            }
        }
        Ok(match self.one_of(&search, selector)? {
            Attempt::Done(node) if select::is_matched_in_part(&node, selector) => {
                let why = "has those words among others, and does not say where they are";
                Attempt::NotYet(not_actionable(&node, why, "Give source pixels, or act by x and y."))
            }
            found => found,
        })
    }
}

impl Scrolling<'_> {
    /// Leaves the view as it was, unless the row is found. Says whether anything was.
    async fn run(&self, name: &str) -> Result<bool> {
        let (driver, list) = (self.driver, self.list);
        let bar = driver.ask(list, driver.source().number(list, &self.scroller.bar)).await?;
        let Some((start, range)) = bar.and_then(|bar| Some((bar.value, bar.range?))) else { return Ok(false) };
        let sight = match self.halve(name, start, range).await? {
            Sight::Rows(_) => self.go_through(range).await?,
            found => found,
        };
        if !matches!(sight, Sight::Match) {
            driver.keeping_target(self.move_to(start)).await?;
        }
        Ok(!matches!(sight, Sight::Rows(_)))
    }

    async fn move_to(&self, position: f64) -> Result<()> {
        let (driver, request) = (self.driver, Request::MoveBar(self.scroller.bar.clone(), position));
        driver.request(self.list, &driver.scrolling_to(self.list), request).await?;
        driver.deadline.allowing_for(driver.settle(Some(self.list.window()))).await;
        Ok(())
    }

    async fn look(&self, reach: Reach) -> Result<Sight> {
        let (driver, own) = (self.driver, self.list.window().id);
        let has_match = |tree: &Rc<Tree>| !select::select(tree, self.selector).found.is_empty();
        let Some(tree) = driver.deadline.allowing_for(driver.tree(own, reach)).await? else {
            return Ok(Sight::Elsewhere);
        };
        if has_match(&tree) {
            return Ok(Sight::Match);
        }
        for new in driver.windows().await?.iter().filter(|it| self.windows.iter().all(|old| old.id != it.id)) {
            if driver.tree(new.id, Reach::InView).await?.as_ref().is_some_and(has_match) {
                return Ok(Sight::Elsewhere);
            }
        }
        Ok(Sight::Rows(rows::labels(&tree, self.scroller)))
    }

    /// Most long lists are sorted by their first words.
    async fn halve(&self, name: &str, mut position: f64, (mut low, mut high): (f64, f64)) -> Result<Sight> {
        for _ in 0..MAX_HALVINGS {
            let sight = self.look(Reach::InView).await?;
            let Sight::Rows(labels) = &sight else { return Ok(sight) };
            tracing::debug!("at {position:.0} the list shows {:?} to {:?}", labels.first(), labels.last());
            match rows::side_of(name, labels).filter(|_| high - low > 1.0 && !self.driver.deadline.has_passed()) {
                Some(Ordering::Less) => high = position,
                Some(_) => low = position,
                None => break,
            }
            position = low.midpoint(high);
            self.move_to(position).await?;
        }
        Ok(Sight::Rows(Vec::new()))
    }

    async fn go_through(&self, (low, high): (f64, f64)) -> Result<Sight> {
        let (mut position, page) = (low, f64::from(self.scroller.viewport.height) / self.driver.engine.scale);
        let in_view = self.list.descendants().filter(|row| row.is_row() && row.visible.is_some());
        let in_view = in_view.filter(|row| !row.ancestors().any(|above| above.is_row())).count().max(1);
        while position < high && !self.driver.deadline.has_passed() {
            self.move_to(position).await?;
            let sight = self.look(Reach::Everything).await?;
            let Sight::Rows(described) = &sight else { return Ok(sight) };
            position += page.max(1.0) * STRIDE * (described.len() as f64 / in_view as f64).max(1.0);
        }
        let note = match position < high {
            true => format!("the time ran out {:.0}% of the way through", (position - low) / (high - low) * 100.0),
            false => "it was looked for in all of".into(),
        };
        self.driver.far_search.replace(Some(format!("{note} {}, which is back where it was", self.list.label())));
        Ok(Sight::Rows(Vec::new()))
    }
}
