//! The source that reads apps over an AT-SPI accessibility bus.

mod apps;
mod contents;
mod link;
mod lists;
mod object;
mod overflow;
mod pages;
mod plugs;
mod search;
mod selection;
mod tables;
mod top_levels;
mod walk;

use std::{cell::Cell, collections::BTreeSet, ops::Range, path::Path, rc::Rc};

use aquarium_elements::{
    Found, NodeId,
    raw::{Coordinates, Interfaces, RawTree, Text},
    search::Query,
};
use aquarium_engine::ports::{self, ChangeSignal, Fault, Landing, Marked, Number, Probe, Reply, Request, Source, View};
use aquarium_protocols::{
    Code, Error, Point, Rect, Result,
    cells::{CellRange, parse_address},
    element::Format,
    role::Role,
    window::WindowInfo,
};
use async_trait::async_trait;
use tokio::time::Instant;

use self::{apps::Directory, object::Object};
pub use self::{apps::Listening, top_levels::Described};
use super::compositor::Screen;
use crate::{base::paths, session::apps::Apps};

/// Names a folder in which the latest raw tree of each reach is kept, to be made a fixture.
const RECORD_VARIABLE: &str = "AQUARIUM_RECORD_TREES";

pub struct Atspi {
    directory: Result<Directory>,
    apps: Rc<Apps>,
    /// It tells when a page has last drawn. The person's own desktop has none.
    screen: Option<Rc<Screen>>,
    last_hit_test: Cell<Option<Instant>>,
}

impl Atspi {
    /// Never fails: without the bus, pixels and input still work.
    pub async fn connect(
        address: Result<String>,
        changes: ChangeSignal,
        listening: Listening,
        apps: Rc<Apps>,
        screen: Option<Rc<Screen>>,
    ) -> Self {
        let directory = match address {
            Ok(address) => Directory::connect(&address, changes, listening).await,
            Err(error) => Err(error),
        };
        Self { directory, apps, screen, last_hit_test: Cell::default() }
    }

    /// The processes that have trees. None of them is asked anything.
    pub async fn processes(&self) -> Vec<u32> {
        let Ok(directory) = &self.directory else { return Vec::new() };
        let pids: BTreeSet<u32> = directory.registered().await.iter().map(|app| app.pid).collect();
        pids.into_iter().collect()
    }

    pub async fn describe(&self, pid: u32) -> Reply<Described> {
        top_levels::describe(self.directory.as_ref().map_err(|_| Fault::Missing)?, pid).await
    }

    /// `id` may be that of an object which is no element, so `near` says which app it belongs to.
    async fn object_by_id(&self, near: &Found, id: &NodeId) -> Reply<Object> {
        let directory = self.directory.as_ref().map_err(|error| Fault::Failed(error.message.clone()))?;
        Object::with_id(&directory.app_of(&near.tree.nodes[0].id).ok_or(Fault::Missing)?, id).await
    }

    async fn object(&self, node: &Found) -> Reply<Object> {
        self.object_by_id(node, &node.id).await
    }

    /// The object of an element's app that has the focus, if it has one of these roles.
    async fn focused(&self, near: &Found, roles: &[Role]) -> Reply<Object> {
        let app = self.object(&near.tree.root()).await?.app;
        self.directory.as_ref().map_err(|_| Fault::Missing)?.focused(&app, roles).await.ok_or(Fault::Missing)
    }
}

/// Turns "it has no such thing" into `None`, and keeps every other fault.
fn optional<T>(reply: Reply<T>) -> Reply<Option<T>> {
    match reply {
        Ok(value) => Ok(Some(value)),
        Err(Fault::Missing) => Ok(None),
        Err(fault) => Err(fault),
    }
}

fn record(view: &View<'_>, raw: &RawTree) {
    let Some(dir) = std::env::var_os(RECORD_VARIABLE) else { return };
    let path = Path::new(&dir).join(format!("{:?}.json", view.scene.reach));
    if let Err(error) =
        paths::write_whole(&path, serde_json::json!({"scene": view.scene, "raw": raw}).to_string().as_bytes())
    {
        tracing::warn!("{error}");
    }
}

#[async_trait(?Send)]
impl Source for Atspi {
    fn fault(&self) -> Option<Error> {
        let mut fault = match &self.directory {
            Ok(directory) if directory.is_connected() => return None,
            Ok(_) => Error::new(Code::ActionFailed, "the accessibility bus has died", "Restart the session."),
            Err(error) => error.clone(),
        };
        fault.message.insert_str(0, "there are no element trees, because ");
        fault.suggestion.push_str(" Screenshots, source pixels, and input by x and y still work.");
        Some(fault)
    }

    fn event_count(&self) -> u64 {
        self.directory.as_ref().map_or(0, Directory::event_count)
    }

    fn last_answer(&self, pid: u32) -> Option<Instant> {
        self.directory.as_ref().ok()?.last_answer(pid)
    }

    async fn knows_any(&self, pids: &[u32]) -> bool {
        let Ok(directory) = &self.directory else { return false };
        directory.registered().await.iter().any(|app| pids.contains(&app.pid))
    }

    async fn may_have_modal_window(&self, pid: u32) -> bool {
        let Ok(directory) = &self.directory else { return true };
        top_levels::are_all_modeless(directory, pid).await != Ok(true)
    }

    async fn read(&self, view: &View<'_>, deadline: Instant) -> Reply<Option<RawTree>> {
        let Some(directory) = self.directory.as_ref().ok().filter(|it| it.is_connected()) else { return Ok(None) };
        let Some(top_levels) = top_levels::of_window(directory, view, &self.apps).await? else { return Ok(None) };
        optional(walk::read(top_levels, view, deadline).await.inspect(|raw| record(view, raw)))
    }

    async fn search(&self, page: &Found, query: &Query) -> Reply<Vec<NodeId>> {
        self.object(page).await?.search(query).await
    }

    fn keep_secret(&self, node: &Found) {
        if let Some(app) = self.directory.as_ref().ok().and_then(|it| it.app_of(&node.tree.nodes[0].id)) {
            app.secrets.borrow_mut().insert(node.id.clone());
        }
    }

    async fn is_gone(&self, id: &NodeId) -> bool {
        let Some(app) = self.directory.as_ref().ok().and_then(|it| it.app_of(id)) else { return false };
        let flags = async { Object::with_id(&app, id).await?.flags().await };
        let is_gone = flags.await == Err(Fault::Missing);
        if is_gone {
            app.traits.borrow_mut().remove(id);
        }
        is_gone
    }

    async fn probe(&self, node: &Found) -> Reply<Probe> {
        let object = self.object(node).await?;
        let coordinates = node.reported.map_or(Coordinates::Screen, |(coordinates, _)| coordinates);
        let (role, flags, name, extents) =
            tokio::try_join!(object.role(), object.flags(), object.name(), object.extents(coordinates))?;
        Ok(Probe { role, flags, name, extents })
    }

    async fn text(&self, node: &Found, max_chars: usize) -> Reply<Text> {
        self.object(node).await?.text(max_chars).await
    }

    async fn text_length(&self, node: &Found) -> Reply<usize> {
        self.object(node).await?.text_length().await
    }

    async fn text_between(&self, node: &Found, offsets: Range<i32>) -> Reply<String> {
        let object = self.object(node).await?;
        let length = object.text_length().await? as i32;
        object.text_between(offsets.start..offsets.end.min(length)).await
    }

    async fn selection(&self, node: &Found) -> Reply<Range<i32>> {
        self.object(node).await?.selection().await
    }

    async fn formats(&self, node: &Found, offsets: Range<i32>) -> Reply<Vec<Format>> {
        self.object(node).await?.formats(offsets).await
    }

    async fn keys_of(&self, sheet: &Found) -> Reply<ports::SheetKeys> {
        self.object(sheet).await?.sheet_keys().await
    }

    async fn focused_field(&self, near: &Found) -> Reply<NodeId> {
        Ok(self.focused(near, &[Role::Combobox, Role::SpinButton, Role::Textbox]).await?.id)
    }

    async fn table_size(&self, table: &Found) -> Reply<(i32, i32)> {
        self.object(table).await?.table_size().await
    }

    async fn cell_texts(&self, table: &Found, rows: Range<i32>, columns: Range<i32>) -> Reply<Vec<Option<String>>> {
        self.object(table).await?.cell_texts(rows, columns).await
    }

    async fn cell_extents(&self, table: &Found, rows: Range<i32>, columns: Range<i32>) -> Reply<Vec<Option<Rect>>> {
        self.object(table).await?.cell_extents(rows, columns).await
    }

    async fn headers(&self, table: &Found, columns: Range<i32>) -> Reply<Vec<(String, Option<Rect>)>> {
        Ok(self.object(table).await?.headers(columns).await)
    }

    async fn cells(&self, sheet: &Found, range: &CellRange) -> Reply<Vec<ports::Cell>> {
        self.object(sheet).await?.sheet_cells(range).await
    }

    async fn cursor(&self, sheet: &Found) -> Reply<(i32, i32)> {
        parse_address(&self.focused(sheet, &[Role::Cell]).await?.name().await?).ok_or(Fault::Missing)
    }

    async fn selected_cells(&self, sheet: &Found) -> Reply<Marked> {
        self.object(sheet).await?.selected_cells().await
    }

    async fn keep_cell(&self, table: &Found, row: i32, column: i32) -> Reply<()> {
        self.object(table).await.map(|table| table.keep_cell(row, column))
    }

    async fn number(&self, node: &Found, id: &NodeId) -> Reply<Number> {
        let object = self.object_by_id(node, id).await?;
        // Asked all the same, an app would log a critical warning.
        if !object.traits().await?.interfaces.contains(Interfaces::VALUE) {
            return Err(Fault::Missing);
        }
        let (value, low, high) =
            tokio::join!(object.value("CurrentValue"), object.value("MinimumValue"), object.value("MaximumValue"));
        Ok(Number { value: value?, range: low.ok().zip(high.ok()) })
    }

    async fn actions(&self, node: &Found) -> Reply<Vec<String>> {
        Ok(self.object(node).await?.actions().await)
    }

    async fn key_binding(&self, node: &Found) -> Reply<String> {
        Ok(self.object(node).await?.key_binding().await)
    }

    async fn url(&self, document: &Found) -> Reply<String> {
        self.object(document).await?.document_url().await
    }

    async fn sync(&self, window: &WindowInfo, pages: &[Found]) -> Instant {
        self.sync_pages(window, pages).await
    }

    async fn reaches(&self, node: &Found, point: Point, doubts_a_miss: bool) -> Reply<Landing> {
        self.landing(node, point, doubts_a_miss).await
    }

    async fn request(&self, node: &Found, request: &Request) -> Reply<bool> {
        let object = self.object(node).await?;
        let reply = match request {
            Request::Action(index, _) => object.do_action(*index).await,
            Request::SetNumber(number) => object.set_number(*number).await,
            Request::SetText(text) => object.set_text(text).await,
            Request::Select(offsets) => object.select(offsets.clone()).await,
            Request::Insert(text) => object.insert(text).await,
            Request::Focus => object.grab_focus().await,
            Request::Choose => object.select_alone().await,
            Request::ScrollIntoView(edge) => object.scroll_to(*edge).await,
            Request::ScrollToPoint(point) => match node.page().and_then(|page| pages::in_page_terms(&page, *point)) {
                Some(point) => object.scroll_to_point(point, node.profile.placement.coordinates).await,
                None => Ok(false),
            },
            Request::MoveBar(bar, position) => {
                let bar = self.object_by_id(node, bar).await?;
                if node.profile.placement.recycles_rows {
                    // After one long jump, a GTK 4 list may stay blank until it is moved again.
                    optional(bar.set_number(if *position < 1.0 { 1.0 } else { position - 1.0 }).await)?;
                }
                bar.set_number(*position).await
            }
        };
        Ok(optional(reply)?.unwrap_or(false))
    }
}
