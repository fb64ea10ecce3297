//! Which children of a long list or table to read.

use std::{collections::BTreeSet, ops::Range};

use aquarium_elements::{
    Gap, Reach,
    build::{Layout, Scope, overlap},
    raw::{Flags, Interfaces, RawNode, RawRole},
};
use aquarium_engine::ports::Reply;
use aquarium_protocols::{Point, Rect};
use futures_util::future::{join_all, try_join_all};

use super::{
    object::Object,
    optional,
    search::{Rule, Ways},
};

/// From this on, one `GetChildren` can hang an app: a spreadsheet claims two billion.
const MAX_LISTED_CHILDREN: usize = 10_000;
/// A list this long is sampled to find the part that is in view.
const LONG_LIST: usize = 40;
/// From this on, a page is asked which of its children show, rather than each child.
const LONG_PAGE: usize = 200;
const VERY_LONG_PAGE: usize = 2000;
const FIXED_AT_AN_END: usize = 3;
const LARGE_TABLE: usize = 400;
const MAX_LINES_IN_VIEW: i32 = 200;
const FEWEST_ROWS_IN_VIEW: usize = 4;
const MAX_STRIDE: usize = 100;
const ROWS_OF_A_SHEET: i32 = 1 << 20;
const MAX_ROW_DEPTH: usize = 16;

#[derive(Default)]
pub(super) struct Children {
    pub objects: Vec<Object>,
    /// How many more there are, out of view.
    pub skipped: usize,
    pub gap: Option<Gap>,
}

/// A container whose children are wanted. `scope` is theirs.
#[derive(Clone, Copy)]
pub(super) struct Container<'a> {
    pub object: &'a Object,
    pub layout: &'a Layout,
    pub scope: Scope,
}

async fn all_present(asked: impl Iterator<Item = impl Future<Output = Reply<Object>>>) -> Reply<Vec<Object>> {
    Ok(try_join_all(asked.map(async |object| optional(object.await))).await?.into_iter().flatten().collect())
}

impl Container<'_> {
    /// Of a long list on the way to something that is sought, only the children that lead there.
    pub async fn children_by(self, ways: &Ways, interfaces: Interfaces, flags: Flags) -> Reply<Children> {
        let onwards = ways.onwards(&self.object.id).filter(|_| !self.object.is_found);
        let count = if onwards.is_some() { self.object.child_count().await? } else { 0 };
        let mut children = match onwards {
            Some(onwards) if count > LONG_PAGE => {
                let objects = all_present(onwards.iter().map(|id| Object::with_id(&self.object.app, id))).await?;
                Children { skipped: count.saturating_sub(objects.len()), objects, gap: None }
            }
            _ => self.children(interfaces, flags).await?,
        };
        for child in &mut children.objects {
            child.is_found = self.object.is_found || ways.ends.contains(&child.id);
        }
        Ok(children)
    }

    async fn children(self, interfaces: Interfaces, flags: Flags) -> Reply<Children> {
        let (scope, is_in_view) = (self.scope, self.layout.reach != Reach::Everything && !self.object.is_found);
        let is_table = interfaces.contains(Interfaces::TABLE);
        let is_searchable = scope.ancestry.in_page && scope.profile.reading.searches_pages;
        if (is_table || flags.contains(Flags::MANAGES_DESCENDANTS)) && !(is_searchable && is_in_view) {
            let count = self.object.child_count().await?;
            if count >= MAX_LISTED_CHILDREN || (is_table && is_in_view && count > LARGE_TABLE) {
                let objects = match is_table {
                    true => self.cells_in_view().await?,
                    false => all_present((0..LARGE_TABLE).map(|index| self.object.child(index))).await?,
                };
                let skipped = count.saturating_sub(objects.len()).min(aquarium_elements::Tree::COUNTLESS);
                return Ok(Children { objects, skipped, gap: (!is_table || !is_in_view).then_some(Gap::FarRows) });
            }
        }
        // Listing a long box can take time that grows with the square of its length.
        let is_tall = scope.can_scroll && scope.holder.height > 2 * scope.clip.height;
        // A box that scrolls is no taller than the view, whatever it holds.
        let may_be_long = match scope.ancestry.in_page {
            true => is_searchable && (is_tall || is_table || scope.holder.height > scope.clip.height / 4),
            false => is_tall,
        };
        if is_in_view && may_be_long {
            let count = self.object.child_count().await?;
            if count > if scope.ancestry.in_page { LONG_PAGE } else { LONG_LIST } {
                let wanted = match scope.ancestry.in_page {
                    true => self.indexes_in_view_of_page(count, is_table).await?,
                    false => self.indexes_in_view(count).await,
                };
                let objects = all_present(wanted.iter().map(|index| self.object.child(*index))).await?;
                return Ok(Children { objects, skipped: count - wanted.len(), gap: None });
            }
        }
        Ok(Children { objects: self.object.children().await?, ..Children::default() })
    }

    /// A page can fix any child in view, so the browser is asked which show. That takes it time which may grow with
    /// the square of their number, so of a very long list only the ends are taken to be fixed.
    async fn indexes_in_view_of_page(self, count: usize, is_table: bool) -> Reply<Vec<usize>> {
        let mut wanted: BTreeSet<usize> = (0..FIXED_AT_AN_END).chain(count - FIXED_AT_AN_END..count).collect();
        let is_very_long = count > if is_table { LARGE_TABLE } else { VERY_LONG_PAGE };
        if !is_very_long {
            let showing = Rule { flags: Flags::SHOWING, only_children: true, ..Rule::default() };
            wanted.extend(try_join_all(self.object.matches(showing).await?.iter().map(Object::index)).await?);
        }
        if is_very_long || self.scope.profile.placement.holders_look_hidden {
            wanted.extend(self.indexes_in_view(count).await);
        }
        Ok(wanted.into_iter().filter(|index| *index < count).collect())
    }

    async fn shows(self, child: Reply<Object>) -> bool {
        let Ok(child) = child else { return false };
        let extents = child.extents(self.scope.anchor.coordinates).await.ok().flatten();
        extents.is_some_and(|it| self.layout.on_screen(self.scope.anchor, it).intersection(self.scope.clip).is_some())
    }

    /// Tries every so many, and keeps the stretches around those that show, and the last.
    async fn indexes_in_view(self, count: usize) -> Vec<usize> {
        let Scope { clip, holder, .. } = self.scope;
        let rows_in = |pixels: i32| count * pixels.max(0) as usize / holder.height.max(1) as usize;
        // About two tries to a screenful, if the rows are all of one height.
        let mut stride = (rows_in(clip.height) / 2).clamp(1, count.min(MAX_STRIDE));
        let nearest = rows_in(clip.y.saturating_sub(holder.y));
        let mut range = nearest.saturating_sub(2 * stride)..count.min(nearest + 5 * stride);
        loop {
            let tried: Vec<usize> = range.clone().step_by(stride).collect();
            let try_one = async |index: &usize| self.shows(self.object.child(*index).await).await.then_some(*index);
            let hits: Vec<usize> = join_all(tried.iter().map(try_one)).await.into_iter().flatten().collect();
            let is_at_an_end = |hit: &usize| {
                (Some(hit) == tried.first() && range.start > 0) || (Some(hit) == tried.last() && range.end < count)
            };
            if range.len() < count && (hits.is_empty() || hits.iter().any(is_at_an_end)) {
                range = 0..count;
            } else if hits.is_empty() && stride > 1 {
                stride = stride.div_ceil(4);
            } else {
                let is_wanted =
                    |index: &usize| index + 1 == count || hits.iter().any(|it| it.abs_diff(*index) < stride);
                return (0..count).filter(is_wanted).collect();
            }
        }
    }

    async fn cells_in_view(self) -> Reply<Vec<Object>> {
        let table = self.object;
        let (row_count, column_count) = table.table_size().await?;
        let (known_row, known_column) = self.some_cell_in_view(row_count).await;
        let row_shows = async |row: i32| self.shows(table.cell(row, known_column).await).await;
        let column_shows = async |column: i32| self.shows(table.cell(known_row, column).await).await;
        let rows = run_around(known_row, row_count, row_shows).await;
        let columns = run_around(known_column, column_count, column_shows).await;
        let headers = join_all(columns.clone().map(|column| table.column_header(column))).await;
        let whole_row = |row: i32| columns.clone().map(move |column| (row, column));
        let mut places: BTreeSet<(i32, i32)> = rows.flat_map(whole_row).collect();
        if self.layout.reach == Reach::Everything {
            let kept =
                table.kept_cells().into_iter().filter(|(row, column)| *row < row_count && *column < column_count);
            places.extend(kept.flat_map(|cell| whole_row(cell.0).chain([cell])));
        }
        let cell = async |(row, column)| {
            let mut cell = table.cell(row, column).await?;
            cell.far_row = Some((row, row_count)).filter(|_| self.layout.reach == Reach::Everything);
            cell.is_leaf = self.scope.profile.reading.has_spreadsheets && row_count >= ROWS_OF_A_SHEET;
            Ok(cell)
        };
        let cells = all_present(places.into_iter().map(cell)).await?;
        Ok(headers.into_iter().flatten().chain(cells).collect())
    }

    async fn some_cell_in_view(self, row_count: i32) -> (i32, i32) {
        let Scope { clip, anchor, ancestry, .. } = self.scope;
        // In a page, what is at a point is seldom a cell itself, and a table's children are its rows.
        if ancestry.in_page {
            let rows = self.indexes_in_view(self.object.child_count().await.unwrap_or(1).max(1)).await;
            return (rows.get((rows.len().max(1) - 1) / 2).map_or(0, |row| *row as i32), 0);
        }
        for depth in [8, clip.height / 4, clip.height / 2] {
            let point = self.layout.in_toolkit_terms(anchor, clip.origin().plus(Point::new(clip.width / 8, depth)));
            if let Ok(position) = self.object.position_at(point, anchor.coordinates).await {
                return position;
            }
        }
        // GTK 3 finds nothing at a point of a table that it takes for scrolled away.
        let rows = (0..row_count).step_by(FEWEST_ROWS_IN_VIEW).filter(|_| row_count < MAX_LISTED_CHILDREN as i32);
        for some in rows.collect::<Vec<_>>().chunks(LONG_LIST) {
            let try_one = async |row: &i32| self.shows(self.object.cell(*row, 0).await).await.then_some(*row);
            if let Some(row) = join_all(some.iter().map(try_one)).await.into_iter().flatten().next() {
                return (row, 0);
            }
        }
        (0, 0)
    }

    /// A stack's page that has once been shown keeps its place. Its tab, or else the hit test, says if it is there now.
    pub async fn mark_hidden_pages(self, children: &mut [(Object, RawNode)]) -> Reply<()> {
        let coordinates = self.scope.anchor.coordinates;
        let place =
            |it: &RawNode| it.extents(coordinates).filter(|at| it.flags.contains(Flags::VISIBLE) && !at.is_empty());
        let places: Vec<Rect> = children.iter().filter_map(|(_, node)| place(node)).collect();
        let is_stacked = matches!(places[..], [a, b, ..] if a.intersection(b).is_some());
        if !self.scope.profile.reading.lists_hidden_pages || !is_stacked || self.scope.ancestry.parent != RawRole::Panel
        {
            return Ok(());
        }
        // A stack lists what is on its pages as its own children, but each of those has its page for a parent.
        if !children[0].0.parent().await.is_ok_and(|parent| parent.id != self.object.id) {
            return Ok(());
        }
        let if_selected = async |(page, _): &(Object, RawNode)| {
            let tab = page.parent().await.ok()?.label().await.ok()??;
            tab.flags().await.ok()?.contains(Flags::SELECTED).then(|| page.id.clone())
        };
        let mut hit: Vec<_> = join_all(children.iter().map(if_selected)).await.into_iter().flatten().collect();
        if hit.len() != 1 {
            let at_middle = async |at: &Rect| {
                self.object.deepest_at(at.centre(), coordinates).await?.lineage_up_to(&self.object.id).await
            };
            hit = join_all(places.iter().map(at_middle)).await.into_iter().flatten().flatten().collect();
        }
        if children.iter().any(|(page, _)| hit.contains(&page.id)) {
            children
                .iter_mut()
                .filter(|(page, _)| !hit.contains(&page.id))
                .for_each(|(_, node)| node.flags.remove(Flags::VISIBLE));
        }
        Ok(())
    }

    /// A tree lists its headers, and then only the rows that it draws. So a row that is hidden as a whole is stale.
    pub async fn has_stale_rows(self, are_hidden: &[bool]) -> bool {
        let is_a_tree =
            self.scope.ancestry.parent == RawRole::Tree && self.scope.profile.placement.scrolled_rows_look_hidden;
        if !is_a_tree || !are_hidden.contains(&true) {
            return false;
        }
        let Ok((_, columns @ 1..)) = self.object.table_size().await else { return false };
        are_hidden.chunks_exact(columns as usize).skip(1).any(|row| !row.contains(&false))
    }

    /// Where rows claim the same place, the app's hit test says which of them are really there.
    pub async fn mark_stale_rows(self, rows: &mut [(Object, RawNode)]) -> Reply<()> {
        let Scope { anchor, clip, ancestry, .. } = self.scope;
        let is_list = matches!(ancestry.parent, RawRole::List | RawRole::Table | RawRole::Tree);
        if !is_list || !self.layout.profile.placement.recycles_rows {
            return Ok(());
        }
        let shown = |row: &RawNode| self.layout.on_screen(anchor, row.extents(anchor.coordinates)?).intersection(clip);
        if !overlap(&rows.iter().filter_map(|(_, row)| shown(row)).collect::<Vec<Rect>>()) {
            return Ok(());
        }
        let check = async |(object, row): &mut (Object, RawNode)| {
            if let Some(area) = shown(row) {
                let point = self.layout.in_toolkit_terms(anchor, area.centre());
                let mut there = self.object.deepest_at(point, anchor.coordinates).await?;
                if there.id == self.object.id {
                    list_descendants(object).await?;
                    there = self.object.deepest_at(point, anchor.coordinates).await?;
                }
                row.has_stale_extents = !there.lineage_up_to(&self.object.id).await?.contains(&object.id);
            }
            Ok(())
        };
        try_join_all(rows.iter_mut().map(check)).await.map(drop)
    }
}

/// A toolkit may make an object only when it is first listed, and its hit test finds no others.
async fn list_descendants(top: &Object) -> Reply<()> {
    let mut level = vec![top.clone()];
    for _ in 0..MAX_ROW_DEPTH {
        let listed = try_join_all(level.iter().map(async |object| optional(object.children().await))).await?;
        level = listed.into_iter().flatten().flatten().take(LARGE_TABLE).collect();
    }
    Ok(())
}

/// The unbroken run of lines in view that `known` is part of.
async fn run_around(known: i32, count: i32, is_in_view: impl AsyncFn(i32) -> bool) -> Range<i32> {
    let extent = async |direction: i32| {
        let (mut inside, mut outside) = (0, MAX_LINES_IN_VIEW);
        while outside - inside > 1 {
            let middle = (inside + outside) / 2;
            let line = known.saturating_add(direction * middle);
            if (0..count).contains(&line) && is_in_view(line).await { inside = middle } else { outside = middle }
        }
        inside
    };
    let (before, after) = tokio::join!(extent(-1), extent(1));
    known - before..known.saturating_add(after + 1).min(count)
}
