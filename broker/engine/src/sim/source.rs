//! What the simulated app says of itself.

use std::{
    ops::{Deref, Range},
    rc::Rc,
};

use aquarium_elements::{
    Found, Gap, NodeId, Reach,
    raw::{Flags, Interfaces, RawNode, RawRole, RawTree, Text},
    search::Query,
};
use aquarium_protocols::{Error, Point, Rect, cells::CellRange, element::Format, window::WindowInfo};
use async_trait::async_trait;
use tokio::time::Instant;

use super::{
    app::{App, Job, ms},
    ports::OWN,
    schedule::Kind,
    ui::{LIST, ROW_HEIGHT, ROWS, Values, WINDOW, Widget},
};
use crate::ports::*;

const LENGTH: f64 = (ROWS as i32 * ROW_HEIGHT) as f64;
/// A long reading is made of many questions, of this many milliseconds each.
const CHUNK: u64 = 200;

fn object(id: &str, role: RawRole, extents: Rect, children: Vec<usize>) -> RawNode {
    let flags = Flags::SHOWING | Flags::VISIBLE | Flags::ENABLED | Flags::SENSITIVE;
    let (screen_extents, window_extents) = (Some(extents), Some(extents));
    RawNode { id: NodeId(id.into()), role, flags, screen_extents, window_extents, children, ..RawNode::default() }
}

fn described(widget: &Widget, values: &Values) -> RawNode {
    let mut node =
        RawNode { name: widget.name.clone(), ..object(&widget.id.0, widget.role, widget.bounds, Vec::new()) };
    node.flags |= Flags::FOCUSABLE;
    node.flags.set(Flags::SHOWING, widget.shows());
    node.flags.set(Flags::FOCUSED, values.focus.as_ref() == Some(&widget.name));
    node.flags.set(Flags::CHECKED, widget.role == RawRole::CheckBox && values.is_ticked);
    if widget.role == RawRole::Entry {
        node.flags |= Flags::EDITABLE;
        node.interfaces = Interfaces::TEXT | Interfaces::EDITABLE_TEXT;
        node.text = Some(Text { text: values.text.clone(), is_cut: false });
    }
    node
}

pub struct AppSource(pub Rc<App>);

impl Deref for AppSource {
    type Target = App;

    fn deref(&self) -> &App {
        &self.0
    }
}

impl AppSource {
    async fn answer(&self) -> Reply<()> {
        if self.reply(self.traits.answer).await { Ok(()) } else { Err(Fault::Failed("it has gone".into())) }
    }

    fn told_of(&self, id: &NodeId) -> Reply<Widget> {
        self.state().told.layout.widgets(self.traits.kind).into_iter().find(|it| it.id == *id).ok_or(Fault::Missing)
    }

    /// With `gap`, it has only what is in view.
    fn raw_tree(&self, view: &View<'_>, gap: Option<Gap>) -> RawTree {
        let (kind, told) = (self.traits.kind, self.state().told.clone());
        let is_whole = view.scene.reach == Reach::Everything && gap.is_none();
        let all = told.layout.widgets(kind);
        let is_read = |it: &&Widget| is_whole || it.shows() || view.sought.contains(&it.id);
        let node = |it: &Widget| RawNode { is_sought: view.sought.contains(&it.id), ..described(it, &told.values) };
        let mut nodes: Vec<RawNode> = all.iter().filter(is_read).map(node).collect();
        let (count, out_of_view) = (nodes.len(), all.len() - nodes.len());
        let (rows, mut top): (Vec<usize>, Vec<usize>) = (0..count).partition(|at| nodes[*at].role == RawRole::ListItem);
        if kind == Kind::Page {
            nodes.push(RawNode { out_of_view, gap, ..object("page", RawRole::DocumentWeb, WINDOW, top) });
            top = vec![count];
        } else {
            let mut bar = object("bar", RawRole::ScrollBar, Rect { x: LIST.right(), width: 20, ..LIST }, Vec::new());
            (bar.flags, bar.interfaces, bar.maximum) = (bar.flags | Flags::VERTICAL, Interfaces::VALUE, Some(LENGTH));
            nodes.extend([RawNode { out_of_view, gap, ..object("list", RawRole::List, LIST, rows) }, bar]);
            nodes.push(object(
                "pane",
                RawRole::ScrollPane,
                Rect { width: WINDOW.width, ..LIST },
                vec![count, count + 1],
            ));
            top.push(count + 2);
        }
        nodes.push(object("window", RawRole::Frame, WINDOW, top));
        let toolkit = match kind {
            Kind::Widgets => "gtk3",
            Kind::Recycling => "gtk4",
            Kind::Page => "chromium",
        };
        RawTree { toolkit: toolkit.into(), frame: nodes.len() - 1, nodes, ..RawTree::default() }
    }
}

#[async_trait(?Send)]
impl Source for AppSource {
    fn fault(&self) -> Option<Error> {
        None
    }

    fn event_count(&self) -> u64 {
        self.state().tree_events
    }

    fn last_answer(&self, _: u32) -> Option<Instant> {
        self.state().last_answer
    }

    async fn may_have_modal_window(&self, _: u32) -> bool {
        true
    }

    async fn knows_any(&self, _: &[u32]) -> bool {
        true
    }

    async fn read(&self, view: &View<'_>, end: Instant) -> Reply<Option<RawTree>> {
        if view.scene.window.id != OWN {
            return Ok(None);
        }
        self.log(|| format!("source: read {:?}", view.scene.reach));
        self.answer().await?;
        // A recycling list has few rows to describe, however long it is.
        let is_long = view.scene.reach == Reach::Everything && self.traits.kind != Kind::Recycling;
        let mut left = if is_long { self.traits.whole_reading } else { 0 };
        while left > 0 && Instant::now() < end && self.reply(left.min(CHUNK)).await {
            left = left.saturating_sub(CHUNK);
        }
        Ok(Some(self.raw_tree(view, (left > 0).then_some(Gap::OutOfTime))))
    }

    /// It is one query, on which the browser's main process works.
    async fn search(&self, page: &Found, query: &Query) -> Reply<Vec<NodeId>> {
        self.log(|| "source: search".into());
        self.answer().await?;
        self.state().is_searching = true;
        scopeguard::defer!(self.state().is_searching = false);
        tokio::time::sleep(ms(self.traits.whole_reading)).await;
        let all = self.state().told.layout.widgets(self.traits.kind);
        Ok(all.into_iter().filter(|it| query.may_match(&it.name, page.profile)).map(|it| it.id).collect())
    }

    fn keep_secret(&self, _: &Found) {}

    async fn is_gone(&self, id: &NodeId) -> bool {
        self.told_of(id).is_err()
    }

    async fn probe(&self, node: &Found) -> Reply<Probe> {
        self.answer().await?;
        self.log(|| format!("source: probe {}", node.label()));
        if self.traits.kind != Kind::Page {
            self.hold_still();
        }
        let widget = self.told_of(&node.id)?;
        let flags = described(&widget, &self.state().told.values).flags;
        Ok(Probe { role: widget.role, flags, name: widget.name, extents: Some(widget.bounds) })
    }

    async fn text(&self, node: &Found, _: usize) -> Reply<Text> {
        self.answer().await?;
        let widget = self.told_of(&node.id)?;
        described(&widget, &self.state().told.values).text.ok_or(Fault::Missing)
    }

    async fn number(&self, _: &Found, _: &NodeId) -> Reply<Number> {
        self.answer().await?;
        Ok(Number { value: self.state().told.layout.scroll.into(), range: Some((0.0, LENGTH)) })
    }

    async fn actions(&self, node: &Found) -> Reply<Vec<String>> {
        self.answer().await?;
        self.hold_still();
        self.told_of(&node.id).map(|_| vec!["click".into()])
    }

    async fn sync(&self, _: &WindowInfo, _: &[Found]) -> Instant {
        self.log(|| "source: sync".into());
        let _ = self.answer().await;
        self.flush();
        Instant::now() + ms(17)
    }

    /// Like Chromium's, it agrees with the tree's stale bounds, and then brings the tree up to date.
    async fn reaches(&self, node: &Found, point: Point, _: bool) -> Reply<Landing> {
        self.answer().await?;
        self.hold_still();
        let top = self.state().told.layout.widget_at(Kind::Page, point);
        let has_overlay = self.state().ui.layout.has_overlay;
        self.flush();
        let reaches = match &top {
            _ if has_overlay => {
                return Ok(Landing { reaches: Reaches::CoveredBy(None), top: Some(NodeId("overlay".into())) });
            }
            Some(top) if top.id == node.id => Reaches::Yes,
            Some(top) if top.name == node.name && Some(top.bounds) == node.bounds => Reaches::Remade,
            Some(top) => Reaches::CoveredBy(Some(top.name.clone())),
            None => Reaches::OnlyAround,
        };
        self.log(|| format!("source: {point} reaches {}: {reaches:?}", node.label()));
        Ok(Landing { reaches, top: top.map(|it| it.id) })
    }

    async fn request(&self, node: &Found, request: &Request) -> Reply<bool> {
        self.log(|| format!("source: {request:?} of {}", node.label()));
        let live = self.state().ui.layout.widgets(self.traits.kind).into_iter().find(|it| it.id == node.id);
        if live.is_none() && !matches!(request, Request::MoveBar(..)) {
            return self.answer().await.and(Err(Fault::Missing));
        }
        self.push(self.traits.input, Job::Request(live.map(|it| it.name).unwrap_or_default(), request.clone()));
        self.answer().await.map(|()| true)
    }

    async fn key_binding(&self, _: &Found) -> Reply<String> {
        Err(Fault::Missing)
    }

    async fn text_length(&self, _: &Found) -> Reply<usize> {
        Err(Fault::Missing)
    }

    async fn text_between(&self, _: &Found, _: Range<i32>) -> Reply<String> {
        Err(Fault::Missing)
    }

    async fn selection(&self, _: &Found) -> Reply<Range<i32>> {
        Err(Fault::Missing)
    }

    async fn focused_field(&self, _: &Found) -> Reply<NodeId> {
        Err(Fault::Missing)
    }

    async fn table_size(&self, _: &Found) -> Reply<(i32, i32)> {
        Err(Fault::Missing)
    }

    async fn cell_texts(&self, _: &Found, _: Range<i32>, _: Range<i32>) -> Reply<Vec<Option<String>>> {
        Err(Fault::Missing)
    }

    async fn cell_extents(&self, _: &Found, _: Range<i32>, _: Range<i32>) -> Reply<Vec<Option<Rect>>> {
        Err(Fault::Missing)
    }

    async fn headers(&self, _: &Found, _: Range<i32>) -> Reply<Vec<(String, Option<Rect>)>> {
        Err(Fault::Missing)
    }

    async fn cells(&self, _: &Found, _: &CellRange) -> Reply<Vec<crate::ports::Cell>> {
        Err(Fault::Missing)
    }

    async fn cursor(&self, _: &Found) -> Reply<(i32, i32)> {
        Err(Fault::Missing)
    }

    async fn selected_cells(&self, _: &Found) -> Reply<Marked> {
        Err(Fault::Missing)
    }

    async fn formats(&self, _: &Found, _: Range<i32>) -> Reply<Vec<Format>> {
        Err(Fault::Missing)
    }

    async fn keys_of(&self, _: &Found) -> Reply<SheetKeys> {
        Err(Fault::Missing)
    }

    async fn keep_cell(&self, _: &Found, _: i32, _: i32) -> Reply<()> {
        Err(Fault::Missing)
    }

    async fn url(&self, _: &Found) -> Reply<String> {
        Err(Fault::Missing)
    }
}
