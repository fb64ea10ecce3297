//! Which of an app's top-level objects make up a window. No toolkit says so outright.

use std::rc::Rc;

use aquarium_elements::{
    NodeId,
    raw::{Flags, RawRole},
};
use aquarium_engine::ports::{Reply, View};
use aquarium_protocols::{Rect, role::Role, window::WindowInfo};
use futures_util::future::{join_all, try_join_all};

use super::{
    apps::{App, Directory},
    object::Object,
    optional,
};
use crate::{base::processes, session::apps::Apps};

const MAX_TOP_LEVELS: usize = 1000;
const MANY_WINDOWS: usize = 16;

/// An app, as it describes itself.
pub struct Described {
    pub name: String,
    /// The latest first.
    pub windows: Vec<DescribedWindow>,
}

pub struct DescribedWindow {
    pub frame: NodeId,
    pub title: String,
    /// From its own corner.
    pub bounds: Rect,
    pub is_active: bool,
    pub is_dialog: bool,
    /// Where a toolkit does not say, every dialog is.
    pub is_modal: bool,
    pub is_of_browser: bool,
}

pub(super) struct TopLevels {
    pub frame: Object,
    pub bubbles: Vec<Object>,
    pub loose: Vec<Object>,
}

struct TopLevel {
    object: Object,
    role: RawRole,
    name: String,
    flags: Flags,
    extents: Rect,
}

/// `None` if the app has no tree, or has not described this window.
pub(super) async fn of_window(directory: &Directory, view: &View<'_>, apps: &Apps) -> Reply<Option<TopLevels>> {
    let window = &view.scene.window;
    if let Some(frame) = &view.frame {
        let Some(app) = directory.app_of(frame) else { return Ok(None) };
        let frame = Object::with_id(&app, frame).await?;
        return Ok(Some(TopLevels { frame, bubbles: Vec::new(), loose: Vec::new() }));
    }
    let Some(pid) = window.pid else { return Ok(None) };
    let (mut top_levels, mut fault) = (Vec::new(), None);
    let is_companion = |other: u32| apps.owner_of(pid).is_some_and(|app| app.owns(other));
    for app in directory.apps_of(pid, &is_companion).await {
        if let Some(frame) = remembered(&app, view).await {
            return Ok(Some(TopLevels { frame, bubbles: Vec::new(), loose: Vec::new() }));
        }
        let listed =
            optional(app.root().await.children().await).unwrap_or_else(|failed| fault.replace(failed).and(None));
        for read in join_all(listed.into_iter().flatten().take(MAX_TOP_LEVELS).map(TopLevel::read)).await {
            match optional(read) {
                Ok(top) => top_levels.extend(top.flatten()),
                Err(failed) => fault = Some(failed),
            }
        }
        app.top_levels.replace(top_levels.iter().map(|top| (top.name.clone(), top.object.id.clone())).collect());
    }
    let siblings = || view.windows.iter().filter(|other| other.pid == window.pid);
    top_levels.retain(|top| {
        top.name.is_empty() || top.name == window.title || siblings().all(|other| other.title != top.name)
    });
    let likeness = top_levels.iter().enumerate().filter_map(|(index, top)| Some((index, top.likeness(view)?)));
    let Some((best, _)) = likeness.max_by_key(|(_, likeness)| *likeness) else {
        // An app that is ending fails every call, and has no tree any more.
        return match fault {
            Some(fault) if !processes::is_ending(pid) => Err(fault),
            _ => Ok(None),
        };
    };
    let frame = top_levels.remove(best).object;
    let reading = &frame.app.profile().reading;
    // Bubbles do not say whose they are. They come up over the window that is in use.
    let has_bubbles = reading.has_bubbles && siblings().next().is_some_and(|front| front.id == window.id);
    let is_bubble = |top: &mut TopLevel| has_bubbles && matches!(top.role, RawRole::Alert | RawRole::Dialog);
    let mut bubbles: Vec<Object> = top_levels.extract_if(.., is_bubble).map(|top| top.object).collect();
    if reading.has_unlisted_fields && window.focused {
        bubbles.extend(directory.focused(&frame.app, &[Role::Textbox]).await);
    }
    top_levels.retain(|top| !matches!(top.role, RawRole::Dialog | RawRole::FileChooser));
    let mut loose: Vec<Object> = top_levels.into_iter().map(|top| top.object).collect();
    if reading.has_unlisted_popups {
        loose.extend(directory.recently_shown(&frame.app));
    }
    Ok(Some(TopLevels { frame, bubbles, loose }))
}

/// An app's windows by its own word, where no compositor of ours shows them.
pub(super) async fn describe(directory: &Directory, pid: u32) -> Reply<Described> {
    let mut described = Described { name: String::new(), windows: Vec::new() };
    for app in directory.apps_of(pid, &|_| false).await {
        let root = app.root().await;
        let Some((name, listed)) = optional(tokio::try_join!(root.name(), root.children()))? else { continue };
        let mut windows = Vec::new();
        for read in join_all(listed.into_iter().take(MAX_TOP_LEVELS).map(TopLevel::read)).await {
            // One that is closing may answer with any error.
            windows.extend(read.ok().flatten().and_then(TopLevel::into_window));
        }
        if !app.profile().reading.lists_newest_window_first {
            windows.reverse();
        }
        if described.name.is_empty() || (described.windows.is_empty() && !windows.is_empty()) {
            described.name = name;
        }
        described.windows.extend(windows);
    }
    Ok(described)
}

/// False if the process has no connection of its own.
pub(super) async fn are_all_modeless(directory: &Directory, pid: u32) -> Reply<bool> {
    let mut listed = Vec::new();
    for app in directory.apps_of(pid, &|_| false).await {
        listed.extend(app.root().await.children().await?);
    }
    let flags = try_join_all(listed.iter().map(Object::flags)).await?;
    Ok(!flags.is_empty() && flags.iter().all(|it| !it.contains(Flags::MODAL)))
}

/// With many windows, listing them all for each would take time that grows with the square of their number.
async fn remembered(app: &Rc<App>, view: &View<'_>) -> Option<Object> {
    let window = &view.scene.window;
    let is_alone = window.popups.is_empty()
        && !app.profile().reading.has_bubbles
        && view.windows.iter().filter(|other| other.title == window.title).count() == 1;
    if !is_alone || window.title.is_empty() || app.top_levels.borrow().len() < MANY_WINDOWS {
        return None;
    }
    let id = app.top_levels.borrow().get(&window.title)?.clone();
    let top = TopLevel::read(Object::with_id(app, &id).await.ok()?).await.ok()??;
    (top.name == window.title && top.size_score(view) > 0).then_some(top.object)
}

impl TopLevel {
    /// `None` if it does not show.
    async fn read(object: Object) -> Reply<Option<Self>> {
        let coordinates = object.app.profile().placement.coordinates;
        let (flags, traits, name, extents) =
            tokio::try_join!(object.flags(), object.traits(), object.name(), object.extents(coordinates))?;
        let top = Self { role: traits.role, name, flags, extents: extents.unwrap_or_default(), object };
        Ok(flags.intersects(Flags::SHOWING | Flags::VISIBLE).then_some(top))
    }

    fn into_window(self) -> Option<DescribedWindow> {
        let reading = &self.object.app.profile().reading;
        let is_passing = match self.role {
            RawRole::Window => self.name.is_empty(),
            // Such as the list under its address bar.
            RawRole::Frame => self.name.is_empty() && reading.is_browser,
            role => matches!(role, RawRole::PopupMenu | RawRole::Menu | RawRole::ToolTip | RawRole::Notification),
        };
        let is_dialog = matches!(self.role, RawRole::Dialog | RawRole::Alert | RawRole::FileChooser);
        (!is_passing).then(|| DescribedWindow {
            frame: self.object.id.clone(),
            title: self.name,
            bounds: Rect { x: 0, y: 0, ..self.extents },
            is_active: self.flags.contains(Flags::ACTIVE),
            is_dialog,
            is_modal: self.flags.contains(Flags::MODAL) || (is_dialog && !reading.reports_modality),
            is_of_browser: reading.is_browser,
        })
    }

    /// How well it matches the window. `None` if neither its size nor its title does.
    fn likeness(&self, view: &View<'_>) -> Option<u32> {
        let window = &view.scene.window;
        let by_size_and_title = self.size_score(view) + self.title_score(window);
        let is_a_frame = !matches!(self.role, RawRole::Window | RawRole::PopupMenu | RawRole::Menu | RawRole::ToolTip);
        let agrees_on_focus = self.flags.contains(Flags::ACTIVE) == window.focused;
        (by_size_and_title > 0).then(|| by_size_and_title + 2 * u32::from(is_a_frame) + u32::from(agrees_on_focus))
    }

    fn size_score(&self, view: &View<'_>) -> u32 {
        let Some(frame) = view.scene.frames.as_ref().map(|frames| frames.window) else { return 0 };
        let misfit =
            |rect: Rect| rect.width.abs_diff(self.extents.width).max(rect.height.abs_diff(self.extents.height));
        let scale = view.scene.scale;
        let sizes = [frame.geometry, frame.surface, frame.geometry.scaled(scale), frame.surface.scaled(scale)];
        if sizes.into_iter().any(|size| misfit(size) <= 2) {
            4
        } else if misfit(frame.geometry) <= 64 {
            2
        } else {
            0
        }
    }

    fn title_score(&self, window: &WindowInfo) -> u32 {
        if self.name.is_empty() || window.title.is_empty() {
            0
        } else if self.name == window.title {
            8
        } else if self.name.contains(&window.title) || window.title.contains(&self.name) {
            3
        } else {
            0
        }
    }
}
