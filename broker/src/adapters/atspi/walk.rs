//! Reads a window's raw tree: many objects at once, and none that the layout would drop.

use std::{cell::RefCell, collections::HashSet};

use aquarium_elements::{
    Gap, NodeId, Reach,
    build::{Dropped, Layout, Place, Scope},
    raw::{Flags, Interfaces, RawNode, RawRole, RawTree},
};
use aquarium_engine::ports::{Fault, Reply, View};
use aquarium_protocols::{Rect, role::Role, text::quote_short};
use futures_util::{
    FutureExt,
    future::{LocalBoxFuture, join_all},
};
use tokio::{
    sync::{Semaphore, SemaphorePermit},
    time::Instant,
};

use super::{
    contents::Contents,
    lists::{Children, Container},
    object::Object,
    overflow::{Overflow, may_hold_shown},
    search::Ways,
    top_levels::TopLevels,
};
use crate::base::activity;

const MAX_OBJECTS: usize = 20_000;
const MAX_DEPTH: u32 = 150;
const OBJECTS_AT_ONCE: usize = 64;
const MAX_RELISTINGS: usize = 4;
const SOCKET: Flags = Flags::VISIBLE.union(Flags::SHOWING).union(Flags::HOLDS_PLUG);

struct Walk {
    layout: Layout,
    ways: Ways,
    contents: Contents,
    deadline: Instant,
    slots: Semaphore,
    seen: RefCell<HashSet<NodeId>>,
    nodes: RefCell<Vec<RawNode>>,
    /// The boxes that are taken to show, until their content has been read.
    overflowing: RefCell<HashSet<NodeId>>,
    /// The holder and the node of each page whose loading is told by a toolbar.
    pages: RefCell<Vec<(Object, usize)>>,
}

/// An object by itself, with its children and their scope.
type Listed = (RawNode, Option<Children>, Scope);

/// Why an object has no node in the raw tree.
enum Skipped {
    Dropped(Dropped),
    /// It is listed twice.
    Seen,
    Unread(Gap),
    Lost(Fault),
}

impl From<Fault> for Skipped {
    fn from(fault: Fault) -> Self {
        Self::Lost(fault)
    }
}

/// An object's flags and extents, which are enough to drop most of what does not show.
async fn read_head(object: &Object, coordinates: aquarium_elements::raw::Coordinates) -> Reply<RawNode> {
    let (mut flags, mut extents) = tokio::try_join!(object.flags(), object.extents(coordinates))?;
    if let Some(plug) = Box::pin(object.plug(flags)).await? {
        (flags, extents) = (SOCKET, object.extents_of_view(&plug, coordinates).await?);
    }
    let mut node = RawNode { id: object.id.clone(), flags, far_row: object.far_row, ..RawNode::default() };
    node.set_extents(coordinates, extents);
    Ok(node)
}

pub(super) async fn read(top_levels: TopLevels, view: &View<'_>, deadline: Instant) -> Reply<RawTree> {
    let profile = top_levels.frame.app.profile_for(&top_levels.frame).await;
    let head = read_head(&top_levels.frame, profile.placement.coordinates).await?;
    let walk = Walk {
        layout: Layout::new(&view.scene, profile, &head),
        ways: Ways::to(view.sought, &top_levels.frame).await,
        contents: Contents { extras: view.extras, has_secret_focus: view.has_secret_focus },
        deadline,
        slots: Semaphore::new(OBJECTS_AT_ONCE),
        seen: RefCell::new(HashSet::from([head.id.clone()])),
        nodes: RefCell::default(),
        overflowing: RefCell::default(),
        pages: RefCell::default(),
    };
    let layout = &walk.layout;
    let frame = match walk.visit(&top_levels.frame, Some(head), layout.root_scope()).await {
        Ok(frame) => frame,
        Err(Skipped::Lost(fault)) => return Err(fault),
        Err(_) => return Err(Fault::Missing),
    };
    let mut tree = RawTree { toolkit: profile.name.into(), frame, has_texts: view.extras.texts, ..RawTree::default() };
    if layout.reach != Reach::Frame {
        for bubble in &top_levels.bubbles {
            tree.bubbles.extend(walk.visit_top(bubble, layout.bubble_scope(), frame).await);
        }
        for loose in &top_levels.loose {
            if layout.has_unexplained_popup() {
                tree.loose.extend(walk.visit_top(loose, layout.loose_scope(), frame).await);
            }
        }
    }
    walk.mark_replaced_pages().await;
    Ok(RawTree { nodes: walk.nodes.into_inner(), ..tree })
}

impl Walk {
    /// The next page may have arrived between the listing of a page and the reading of the toolbar, which then shows
    /// that nothing is loading. The old page still answers, since the browser keeps it for Back.
    async fn mark_replaced_pages(&self) {
        for (holder, index) in self.pages.take() {
            let now = holder.children().await.unwrap_or_default();
            let page = &mut self.nodes.borrow_mut()[index];
            if !now.iter().any(|child| child.id == page.id) {
                page.gap = Some(Gap::Changed);
            }
        }
    }

    async fn visit_top(&self, object: &Object, scope: Scope, frame: usize) -> Option<usize> {
        let gap = match self.visit(object, None, scope).await {
            Ok(index) => return Some(index),
            Err(Skipped::Unread(gap)) => gap,
            Err(Skipped::Lost(Fault::Failed(_))) => Gap::Failed,
            Err(_) => return None,
        };
        self.nodes.borrow_mut()[frame].gap.get_or_insert(gap);
        None
    }

    /// Waits until there is room for another object's calls. The window's own object is always read.
    async fn slot(&self, scope: Scope) -> Result<Option<SemaphorePermit<'_>>, Skipped> {
        let slot = self.slots.acquire().await.ok();
        if self.seen.borrow().len() >= MAX_OBJECTS || scope.depth > MAX_DEPTH {
            return Err(Skipped::Unread(Gap::TooLarge));
        }
        if Instant::now() > self.deadline && scope.depth > 0 {
            return Err(Skipped::Unread(Gap::OutOfTime));
        }
        Ok(slot)
    }

    async fn head(&self, object: &Object, scope: Scope) -> Result<RawNode, Skipped> {
        if !self.seen.borrow_mut().insert(object.id.clone()) {
            return Err(Skipped::Seen);
        }
        let is_sought = object.is_found || self.ways.onwards(&object.id).is_some();
        let mut head = RawNode { is_sought, ..read_head(object, scope.anchor.coordinates).await? };
        if Box::pin(Overflow { layout: &self.layout, scope }.may_show(object, &head)).await {
            head.flags |= Flags::SHOWING;
            self.overflowing.borrow_mut().insert(head.id.clone());
        }
        Ok(head)
    }

    /// Reads an object and all that is in it, and returns the index of its node.
    fn visit<'a>(
        &'a self,
        object: &'a Object,
        head: Option<RawNode>,
        scope: Scope,
    ) -> LocalBoxFuture<'a, Result<usize, Skipped>> {
        async move {
            let (mut node, children, scope) = self.read_object(object, head, scope).await?;
            if let Some(children) = children {
                self.visit_children(Container { object, layout: &self.layout, scope }, children, &mut node).await?;
            }
            let mut nodes = self.nodes.borrow_mut();
            // A box that scrolls cuts its content off.
            if self.overflowing.borrow().contains(&node.id) && !may_hold_shown(&node, &nodes) {
                node.flags.remove(Flags::SHOWING);
            }
            nodes.push(node);
            Ok(nodes.len() - 1)
        }
        .boxed_local()
    }

    /// The future is large, and is boxed so that a deep tree does not have it on the stack at every level.
    fn read_object<'a>(
        &'a self,
        object: &'a Object,
        head: Option<RawNode>,
        scope: Scope,
    ) -> LocalBoxFuture<'a, Result<Listed, Skipped>> {
        async move {
            let slot = self.slot(scope).await?;
            let mut node = match head {
                Some(head) => head,
                None => self.head(object, scope).await?,
            };
            let place = match self.locate(object, &mut node, scope).await {
                Ok(place) => place,
                Err(skipped) => return Err(explain(object, skipped).await),
            };
            let container = Container { object, layout: &self.layout, scope: place.inner };
            let (reads_children, interfaces, flags) =
                (self.layout.reads_children(&node, &place) && !object.is_leaf, node.interfaces, node.flags);
            let listing = async {
                if reads_children { self.list(container, interfaces, flags).await } else { Ok(Children::default()) }
            };
            let (children, content) = tokio::join!(listing, self.contents.read(object, &mut node, &place));
            drop(slot);
            content?;
            let is_holder = matches!(place.role, Role::Cell | Role::List | Role::ListItem | Role::Row | Role::Table);
            match &children {
                // A browser lists no children, and no error, for a holder that the page has just dropped.
                Ok(children) if children.objects.is_empty() && place.ancestry.in_page && is_holder => {
                    _ = object.flags().await?
                }
                Ok(_) => {}
                Err(fault) => {
                    tracing::debug!("the children of {} are unknown: {fault}", object.id);
                    object.flags().await?;
                    node.gap = Some(Gap::Failed);
                }
            }
            Ok((node, children.ok(), place.inner))
        }
        .boxed_local()
    }

    async fn locate(&self, object: &Object, node: &mut RawNode, scope: Scope) -> Result<Place, Skipped> {
        self.layout.check_shows(node, scope).map_err(Skipped::Dropped)?;
        let traits = object.traits().await?;
        node.role = traits.role;
        node.interfaces = traits.interfaces;
        node.actions.clone_from(&traits.actions);
        let coordinates = self.layout.coordinates_for(node, scope);
        if coordinates != scope.anchor.coordinates {
            node.set_extents(coordinates, object.extents(coordinates).await?);
        }
        self.layout.locate(node, scope).map_err(Skipped::Dropped)
    }

    async fn list(&self, container: Container<'_>, interfaces: Interfaces, flags: Flags) -> Reply<Children> {
        if flags.contains(Flags::HOLDS_PLUG) {
            let objects = container.object.plug(Flags::empty()).await?.into_iter().collect();
            return Ok(Children { objects, ..Children::default() });
        }
        if self.layout.profile.reading.must_be_woken && container.scope.depth <= 2 {
            let _ = tokio::join!(container.object.attributes(), container.object.label());
        }
        if self.layout.profile.reading.describes_actions_late && container.scope.ancestry.parent == RawRole::DocumentWeb
        {
            let page = container.object;
            let collect = async || {
                page.actions().await;
                _ = activity::until_idle(page.app.pid, &[]).await;
            };
            page.app.has_actions.get_or_init(collect).await;
        }
        container.children_by(&self.ways, interfaces, flags).await
    }

    /// A list that an app keeps making anew is read again by itself, which is quicker than the app.
    async fn visit_children(&self, container: Container<'_>, mut children: Children, node: &mut RawNode) -> Reply<()> {
        for _ in 0..MAX_RELISTINGS {
            let Some(now) = self.visit_listed(container, &children, node).await? else { return Ok(()) };
            if now.objects.is_empty() || now.objects.iter().any(|child| self.seen.borrow().contains(&child.id)) {
                break;
            }
            node.children.clear();
            children = now;
        }
        node.gap = Some(Gap::Changed);
        Ok(())
    }

    /// Returns the children as they now are, if they have changed meanwhile.
    async fn visit_listed(
        &self,
        container: Container<'_>,
        children: &Children,
        node: &mut RawNode,
    ) -> Reply<Option<Children>> {
        let scope = container.scope;
        node.out_of_view = children.skipped;
        node.gap = children.gap;
        node.child_count = if scope.ancestry.in_page { children.objects.len() + children.skipped } else { 0 };
        let outcomes = if scope.profile.placement.recycles_rows && children.objects.len() > 1 {
            self.visit_rows(container, &children.objects, node).boxed_local().await
        } else {
            join_all(children.objects.iter().map(|child| self.visit(child, None, scope))).await
        };
        let is_hidden = |outcome: &Result<usize, Skipped>| matches!(outcome, Err(Skipped::Dropped(Dropped::Hidden)));
        if container.has_stale_rows(&outcomes.iter().map(is_hidden).collect::<Vec<_>>()).boxed_local().await {
            node.gap = Some(Gap::StaleRows);
        }
        let mut lost = Vec::new();
        for (place, outcome) in outcomes.into_iter().enumerate() {
            match outcome {
                Ok(index) => {
                    self.nodes.borrow_mut()[index].place = if scope.ancestry.in_page { place } else { 0 };
                    let is_a_page = !scope.ancestry.in_page && self.nodes.borrow()[index].role == RawRole::DocumentWeb;
                    if is_a_page && scope.profile.reading.stop_button.is_some() {
                        self.pages.borrow_mut().push((container.object.clone(), index));
                    }
                    node.children.push(index)
                }
                Err(Skipped::Dropped(why)) => node.out_of_view += usize::from(why == Dropped::ScrolledAway),
                Err(Skipped::Seen) => {}
                Err(Skipped::Unread(gap)) => node.gap = Some(gap),
                Err(Skipped::Lost(fault)) => lost.push(fault),
            }
        }
        if lost.is_empty() {
            return Ok(None);
        }
        // A child that has gone may have been replaced by one that was never seen. Some apps list dead ones for good.
        let ids = |children: &Children| children.objects.iter().map(|child| child.id.clone()).collect::<Vec<_>>();
        match container.children_by(&self.ways, node.interfaces, node.flags).boxed_local().await {
            Ok(now) if ids(&now) != ids(children) => return container.object.flags().await.map(|_| Some(now)),
            Ok(_) if lost.iter().all(|fault| *fault == Fault::Missing) => {}
            Ok(_) => node.gap = Some(Gap::Failed),
            Err(_) => return container.object.flags().await.map(|_| Some(Children::default())),
        }
        Ok(None)
    }

    /// Reads every child's head first, since whether one's extents are stale shows only beside the others'.
    async fn visit_rows(
        &self,
        container: Container<'_>,
        objects: &[Object],
        holder: &mut RawNode,
    ) -> Vec<Result<usize, Skipped>> {
        let scope = container.scope;
        let head = async |object: &Object| {
            let _slot = self.slot(scope).await?;
            Ok((object.clone(), self.head(object, scope).await?))
        };
        let (mut rows, mut outcomes) = (Vec::new(), Vec::new());
        for outcome in join_all(objects.iter().map(head)).await {
            match outcome {
                Ok(row) => rows.push(row),
                Err(skipped) => outcomes.push(Err(skipped)),
            }
        }
        if let Err(fault) = container.mark_stale_rows(&mut rows).await.and(container.mark_hidden_pages(&mut rows).await)
        {
            return vec![Err(Skipped::Lost(fault)), Err(Skipped::Unread(Gap::Failed))];
        }
        let visited = join_all(rows.iter().map(|(row, head)| self.visit(row, Some(head.clone()), scope))).await;
        let unread =
            rows.iter().zip(&visited).filter(|(_, it)| matches!(it, Err(Skipped::Dropped(Dropped::ScrolledAway))));
        let is_within = |it: &Rect| !it.is_empty() && scope.holder.encloses(self.layout.on_screen(scope.anchor, *it));
        let extents = unread.filter_map(|((_, head), _)| head.extents(scope.anchor.coordinates));
        holder.unread_extents = extents.filter(is_within).reduce(Rect::union);
        outcomes.extend(visited);
        outcomes
    }
}

/// With `AQUARIUM_LOG=debug`, says which object was dropped and why.
async fn explain(object: &Object, skipped: Skipped) -> Skipped {
    if let Skipped::Dropped(why) = &skipped
        && tracing::enabled!(tracing::Level::DEBUG)
    {
        let (role, name) = tokio::join!(object.role(), object.name());
        let name = quote_short(&name.unwrap_or_default(), 60);
        tracing::debug!("dropped {:?} {name} {}: {}", role.unwrap_or_default(), object.id, why.reason());
    }
    skipped
}
