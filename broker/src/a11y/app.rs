//! The apps on the accessibility bus, and which of an app's frames is which window.

use std::{
    cell::{Cell, RefCell},
    collections::{HashMap, HashSet, VecDeque},
    rc::Rc,
    time::Duration,
};

use aquarium_compositor::Frames;
use aquarium_protocols::{Error, Rect, Result, window::WindowInfo};
use atspi::{CoordType, Role as Raw, State as Flag};
use futures_util::future::join_all;
use tokio::sync::OnceCell;
use zbus::zvariant::{Structure, Value};

use super::{
    link::{Link, Method},
    object::{Facts, Flags, Key, Object, Reference},
};
use crate::session::{News, Session, processes};

const REGISTRY: &str = "org.a11y.atspi.Registry";
pub(super) const ROOT: &str = "/org/a11y/atspi/accessible/root";
const REMEMBERED_SHOWINGS: usize = 32;
const REGISTRY_PATIENCE: Duration = Duration::from_secs(10);
/// Apps send only the events that someone has asked for.
const EVENTS: &[&str] = &[
    "object:state-changed",
    "object:children-changed",
    "object:property-change",
    "object:text-changed",
    "object:selection-changed",
    "window:",
    "document:load-complete",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Toolkit {
    Gtk3,
    Gtk4,
    Qt,
    Chromium,
    Firefox,
    LibreOffice,
    Other,
}

impl Toolkit {
    pub fn is_browser(self) -> bool {
        matches!(self, Self::Chromium | Self::Firefox)
    }
}

pub(super) struct Directory {
    bus: Rc<Link>,
    events: Rc<Cell<u64>>,
    /// The objects that were shown last, oldest first. Qt lists a context menu nowhere else.
    shown: Rc<RefCell<VecDeque<Reference>>>,
    apps: RefCell<HashMap<String, Rc<App>>>,
}

pub(super) struct App {
    pub name: Rc<str>,
    pub pid: u32,
    pub bus: Rc<Link>,
    /// Asked only when one of its windows is read, so that a frozen app holds up no other.
    pub details: OnceCell<Details>,
    pub facts: RefCell<HashMap<Key, Rc<Facts>>>,
    /// Fields that hold a secret, though their role does not say so.
    pub secrets: RefCell<HashSet<Key>>,
}

pub(super) struct Details {
    pub toolkit: Toolkit,
    pub direct_address: String,
    /// Three times as fast as going through the bus.
    pub direct: Option<Link>,
}

/// The top-level objects that make up a window.
pub(super) struct Tops {
    pub toolkit: Toolkit,
    pub frame: Object,
    /// In the toolkit's own coordinates.
    pub extents: Rect,
    /// Showing, but no window: some toolkits list their popups here.
    pub loose: Vec<Object>,
    /// Chromium's own questions, such as "Save password?". It draws them over the page, as part of the window.
    pub bubbles: Vec<Object>,
    pub has_secret_focus: bool,
}

struct Top {
    object: Object,
    role: Raw,
    name: String,
    flags: Flags,
    extents: Rect,
}

fn newly_shown(signal: &zbus::Message) -> Option<Reference> {
    let (header, body) = (signal.header(), signal.body());
    header.member().filter(|member| member.as_str() == "StateChanged")?;
    match body.deserialize::<Structure<'_>>().ok()?.fields() {
        [Value::Str(state), Value::I32(1), ..] if state == "showing" => {
            Some((header.sender()?.to_string(), header.path()?.clone().into()))
        }
        _ => None,
    }
}

impl Directory {
    pub async fn connect(address: &str, news: News) -> Result<Self> {
        let failed = |cause| Error::io("join the accessibility bus", cause);
        let connection = zbus::connection::Builder::address(address).map_err(failed)?.build().await.map_err(failed)?;
        let events = Rc::new(Cell::new(0));
        let shown = Rc::new(RefCell::new(VecDeque::new()));
        let (counter, recent) = (events.clone(), shown.clone());
        let bus = Link::new(connection, move |signal| {
            if let Some(object) = newly_shown(signal) {
                let mut recent = recent.borrow_mut();
                recent.retain(|earlier| *earlier != object);
                if recent.len() == REMEMBERED_SHOWINGS {
                    recent.pop_front();
                }
                recent.push_back(object);
            }
            counter.update(|count| count + 1);
            news.announce();
        });
        let directory = Self { bus: Rc::new(bus), events, shown, apps: RefCell::default() };
        match tokio::time::timeout(REGISTRY_PATIENCE, directory.listen()).await {
            Ok(Some(())) => Ok(directory),
            _ => Err(Error::io("start at-spi2-registryd", "it did not answer")),
        }
    }

    async fn listen(&self) -> Option<()> {
        for kind in ["Object", "Window", "Document"] {
            self.ask_bus::<()>("AddMatch", &format!("type='signal',interface='org.a11y.atspi.Event.{kind}'")).await?;
        }
        let register = async |event: &&str| {
            let method = Method {
                peer: Some(REGISTRY),
                path: "/org/a11y/atspi/registry",
                interface: REGISTRY,
                name: "RegisterEvent",
            };
            self.bus.call::<()>(method, event).await
        };
        join_all(EVENTS.iter().map(register)).await.into_iter().collect()
    }

    async fn ask_bus<R: serde::de::DeserializeOwned + zbus::zvariant::Type>(
        &self,
        name: &str,
        argument: &str,
    ) -> Option<R> {
        const BUS: &str = "org.freedesktop.DBus";
        self.bus.call(Method { peer: Some(BUS), path: "/org/freedesktop/DBus", interface: BUS, name }, &argument).await
    }

    pub fn is_connected(&self) -> bool {
        self.bus.is_open()
    }

    pub fn event_count(&self) -> u64 {
        self.events.get()
    }

    pub async fn registered(&self) -> Vec<Rc<App>> {
        let method =
            Method { peer: Some(REGISTRY), path: ROOT, interface: "org.a11y.atspi.Accessible", name: "GetChildren" };
        let listed: Vec<Reference> = self.bus.call(method, &()).await.unwrap_or_default();
        for (name, _) in &listed {
            if !self.apps.borrow().contains_key(name)
                && let Some(pid) = self.ask_bus("GetConnectionUnixProcessID", name).await
            {
                let (details, facts, secrets) = Default::default();
                let app = App { name: name.as_str().into(), pid, bus: self.bus.clone(), details, facts, secrets };
                self.apps.borrow_mut().entry(name.clone()).or_insert(Rc::new(app));
            }
        }
        // A registry that was restarted has forgotten apps that still answer.
        let mut apps = self.apps.borrow_mut();
        apps.retain(|name, app| listed.iter().any(|(listed, _)| listed == name) || processes::is_alive(app.pid));
        apps.values().cloned().collect()
    }

    async fn apps_of(&self, session: &Session, pid: u32) -> Vec<Rc<App>> {
        let registered = self.registered().await;
        let own: Vec<_> = registered.iter().filter(|app| app.pid == pid).cloned().collect();
        if !own.is_empty() {
            return own;
        }
        // A Flatpak app reaches the bus through a proxy process.
        let is_proxy = |app: &Rc<App>| processes::program_of(app.pid).is_some_and(|it| it.ends_with("xdg-dbus-proxy"));
        let is_for_it = |app: &Rc<App>| session.apps.owner_of(pid).is_some_and(|owner| owner.owns(app.pid));
        registered.into_iter().filter(|app| is_proxy(app) && is_for_it(app)).collect()
    }

    pub async fn tops_of(
        &self,
        session: &Session,
        window: &WindowInfo,
        frames: &Frames,
        all: &[WindowInfo],
    ) -> Option<Tops> {
        let mut tops = Vec::new();
        for app in self.apps_of(session, window.pid?).await {
            let root = Object::new(&app, app.name.clone(), ROOT);
            app.details.get_or_init(|| Details::learn(&root, app.pid)).await;
            tops.extend(
                join_all(root.children().await?.into_iter().take(500).map(Top::read)).await.into_iter().flatten(),
            );
        }
        let is_anothers =
            |top: &Top| all.iter().any(|it| it.pid == window.pid && it.title != window.title && it.title == top.name);
        let fits = |top: &Top| {
            top.likeness(window, frames, session.spec.scale).filter(|_| top.name.is_empty() || !is_anothers(top))
        };
        let (best, _) =
            tops.iter().enumerate().filter_map(|(index, top)| Some((index, fits(top)?))).max_by_key(|it| it.1)?;
        let Top { object: frame, extents, .. } = tops.remove(best);
        let is_loose = |top: &Top| {
            !matches!(top.role, Raw::Dialog | Raw::FileChooser) && (top.name.is_empty() || !is_anothers(top))
        };
        // They do not say whose they are, and come up over the window that is in use.
        let is_in_front = all.iter().find(|it| it.pid == window.pid).is_some_and(|it| it.id == window.id);
        let is_bubble = |top: &mut Top| {
            frame.toolkit() == Toolkit::Chromium
                && is_in_front
                && matches!(top.role, Raw::Alert | Raw::Dialog)
                && !is_anothers(top)
        };
        let bubbles = tops.extract_if(.., is_bubble).map(|top| top.object).collect();
        let mut loose: Vec<Object> = tops.into_iter().filter(is_loose).map(|top| top.object).collect();
        if frame.toolkit() == Toolkit::Qt {
            let shown = self.shown.borrow();
            let own = shown.iter().filter(|(peer, _)| **peer == *frame.app.name);
            loose.extend(own.map(|(_, path)| Object::new(&frame.app, frame.app.name.clone(), path)));
        }
        let has_secret_focus = window.focused && session.desktop(|desktop| desktop.is_typing_secret()).await.ok()?;
        Some(Tops { toolkit: frame.toolkit(), frame, extents, loose, bubbles, has_secret_focus })
    }
}

impl Details {
    async fn learn(root: &Object, pid: u32) -> Self {
        let (name, version, direct_address) = root.about_app().await;
        let toolkit = match name.to_lowercase().as_str() {
            _ if processes::program_of(pid).is_some_and(|program| program.ends_with("soffice.bin")) => {
                Toolkit::LibreOffice
            }
            "gtk" if version.starts_with('4') => Toolkit::Gtk4,
            "gtk" | "gail" => Toolkit::Gtk3,
            "qt" => Toolkit::Qt,
            "chromium" => Toolkit::Chromium,
            "gecko" => Toolkit::Firefox,
            _ => Toolkit::Other,
        };
        Self { toolkit, direct: Link::direct(&direct_address).await, direct_address }
    }
}

impl Top {
    async fn read(object: Object) -> Option<Self> {
        let coordinates = if object.toolkit() == Toolkit::Gtk4 { CoordType::Window } else { CoordType::Screen };
        let (flags, facts, name, extents) =
            tokio::join!(object.flags(), object.facts(), object.name(), object.extents(coordinates));
        let flags = flags.filter(|flags| flags.has(Flag::Showing) || flags.has(Flag::Visible))?;
        Some(Self { role: facts?.role, name, flags, extents: extents.unwrap_or_default(), object })
    }

    /// How well it matches the window. No toolkit says outright which surface a frame is.
    fn likeness(&self, window: &WindowInfo, frames: &Frames, scale: f64) -> Option<u32> {
        let (width, height) = self.extents.size();
        let is_near =
            |rect: Rect, slack: i32| rect.width.abs_diff(width).max(rect.height.abs_diff(height)) <= slack as u32;
        let (geometry, surface) = (frames.window.geometry, frames.window.surface);
        let size = match () {
            () if [geometry, surface, geometry.scaled(scale), surface.scaled(scale)]
                .iter()
                .any(|it| is_near(*it, 2)) =>
            {
                4
            }
            () if is_near(geometry, 64) => 2,
            () => 0,
        };
        let title = match () {
            () if self.name.is_empty() || window.title.is_empty() => 0,
            () if self.name == window.title => 8,
            () if self.name.contains(&window.title) || window.title.contains(&self.name) => 3,
            () => 0,
        };
        let is_a_frame = !matches!(self.role, Raw::Window | Raw::PopupMenu | Raw::Menu | Raw::ToolTip);
        let focus = u32::from(self.flags.has(Flag::Active) == window.focused);
        (size + title > 0).then(|| size + title + focus + 2 * u32::from(is_a_frame))
    }
}
