//! The apps on the accessibility bus.

use std::{
    cell::{Cell, RefCell},
    collections::{HashMap, HashSet, VecDeque},
    rc::Rc,
    time::Duration,
};

use aquarium_elements::{
    NodeId,
    build::vocabulary::plain_role,
    raw::Flags,
    toolkit::{self, AppIdentity, Profile},
};
use aquarium_engine::ports::{ChangeSignal, Reply};
use aquarium_protocols::{Error, Result, role::Role};
use futures_util::future::try_join_all;
use tokio::{sync::OnceCell, time::Instant};
use zbus::zvariant::{Structure, Value};

use super::{
    link::{Link, Method},
    object::{Object, Reference, Traits},
};
use crate::base::{bus, processes};

const REGISTRY: &str = "org.a11y.atspi.Registry";
pub(super) const ROOT: &str = "/org/a11y/atspi/accessible/root";
const REMEMBERED_SHOWINGS: usize = 32;
const REGISTRY_TIMEOUT: Duration = Duration::from_secs(10);
/// Apps send only the events that someone has asked for.
const EVENTS: &[&str] = &[
    "object:state-changed",
    "object:children-changed",
    "object:property-change",
    "object:text-changed",
    "object:selection-changed",
    "object:active-descendant-changed",
    "window:",
    "document:load-complete",
];

/// When apps are asked for their events.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Listening {
    AtOnce,
    /// No app is asked for anything until one is to be read.
    OnFirstUse,
    /// On the person's own bus, asking makes at-spi-bus-launcher switch accessibility on in their settings.
    Never,
}

pub(super) struct Directory {
    bus: Rc<Link>,
    /// Set once apps have been asked for their events. Some then handle each key only after asking the registry.
    is_listening: OnceCell<()>,
    events: Rc<Cell<u64>>,
    /// The objects that were shown last, oldest first. Some toolkits list a context menu nowhere else.
    shown: Rc<RefCell<VecDeque<Reference>>>,
    focused: Rc<RefCell<Option<Reference>>>,
    /// The cell or row that a table has last made its current one.
    current: Rc<RefCell<Option<Reference>>>,
    apps: RefCell<HashMap<String, Rc<App>>>,
}

pub(super) struct App {
    pub name: Rc<str>,
    pub pid: u32,
    pub bus: Rc<Link>,
    /// Asked only when one of its windows is read, so that a frozen app holds up no other.
    pub details: OnceCell<Details>,
    /// Set once the app has been made to collect its pages' actions.
    pub has_actions: OnceCell<()>,
    pub traits: RefCell<HashMap<NodeId, Rc<Traits>>>,
    /// Each top-level object by its name, as of the last listing.
    pub top_levels: RefCell<HashMap<String, NodeId>>,
    /// Fields that hold a secret, though their role does not say so.
    pub secrets: RefCell<HashSet<NodeId>>,
    /// Cells of large tables that have been asked for, oldest first: the table, the row and the column.
    pub kept_cells: RefCell<VecDeque<(NodeId, i32, i32)>>,
    pub last_answer: Cell<Option<Instant>>,
}

pub(super) struct Details {
    identity: AppIdentity,
    pub profile: &'static Profile,
    pub direct_address: String,
    /// Three times as fast as going through the bus.
    pub direct: Option<Link>,
}

/// The object that a signal says has just got a state.
fn newly(wanted: &str, signal: &zbus::Message) -> Option<Reference> {
    let (header, body) = (signal.header(), signal.body());
    header.member().filter(|member| member.as_str() == "StateChanged")?;
    match body.deserialize::<Structure<'_>>().ok()?.fields() {
        [Value::Str(state), Value::I32(1), ..] if state == wanted => {
            Some((header.sender()?.to_string(), header.path()?.clone().into()))
        }
        _ => None,
    }
}

/// The object that a signal says has become the current one in its table.
fn newly_current(signal: &zbus::Message) -> Option<Reference> {
    let (header, body) = (signal.header(), signal.body());
    header.member().filter(|member| member.as_str() == "ActiveDescendantChanged")?;
    let fields = body.deserialize::<Structure<'_>>().ok()?.into_fields();
    fields.into_iter().nth(3)?.downcast().ok()
}

impl Directory {
    pub async fn connect(address: &str, changes: ChangeSignal, listening: Listening) -> Result<Self> {
        let failed = |cause| Error::io("join the accessibility bus", cause);
        let connection = bus::builder(address).map_err(failed)?.build().await.map_err(failed)?;
        let events = Rc::new(Cell::new(0));
        let shown = Rc::new(RefCell::new(VecDeque::new()));
        let (focused, current) = (Rc::new(RefCell::new(None)), Rc::new(RefCell::new(None)));
        let (counter, recent, latest, cursor) = (events.clone(), shown.clone(), focused.clone(), current.clone());
        let link = Link::new(connection, move |signal| {
            if let Some(object) = newly("focused", signal) {
                latest.replace(Some(object));
            }
            if let Some(object) = newly_current(signal) {
                cursor.replace(Some(object));
            }
            if let Some(object) = newly("showing", signal) {
                let mut recent = recent.borrow_mut();
                recent.retain(|earlier| *earlier != object);
                if recent.len() == REMEMBERED_SHOWINGS {
                    recent.pop_front();
                }
                recent.push_back(object);
            }
            counter.update(|count| count + 1);
            changes.announce();
        });
        let directory = Self {
            bus: Rc::new(link),
            is_listening: OnceCell::new_with((listening == Listening::Never).then_some(())),
            events,
            shown,
            focused,
            current,
            apps: RefCell::default(),
        };
        if listening != Listening::AtOnce {
            return Ok(directory);
        }
        match tokio::time::timeout(REGISTRY_TIMEOUT, directory.listen()).await {
            Ok(Ok(())) => Ok(directory),
            _ => Err(Error::io("start at-spi2-registryd", "it did not answer")),
        }
    }

    async fn listen(&self) -> Reply<()> {
        self.is_listening.get_or_try_init(|| self.ask_for_events()).await.copied()
    }

    async fn ask_for_events(&self) -> Reply<()> {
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
        try_join_all(EVENTS.iter().map(register)).await.map(drop)
    }

    async fn ask_bus<R: serde::de::DeserializeOwned + zbus::zvariant::Type>(
        &self,
        name: &str,
        argument: &str,
    ) -> Reply<R> {
        const BUS: &str = "org.freedesktop.DBus";
        self.bus.call(Method { peer: Some(BUS), path: "/org/freedesktop/DBus", interface: BUS, name }, &argument).await
    }

    pub fn is_connected(&self) -> bool {
        self.bus.is_open()
    }

    pub fn event_count(&self) -> u64 {
        self.events.get()
    }

    pub fn last_answer(&self, pid: u32) -> Option<Instant> {
        self.apps.borrow().values().filter(|app| app.pid == pid).filter_map(|app| app.last_answer.get()).max()
    }

    pub async fn registered(&self) -> Vec<Rc<App>> {
        let _ = self.listen().await;
        let method =
            Method { peer: Some(REGISTRY), path: ROOT, interface: "org.a11y.atspi.Accessible", name: "GetChildren" };
        let listed: Vec<Reference> = self.bus.call(method, &()).await.unwrap_or_default();
        for (name, _) in &listed {
            if !self.apps.borrow().contains_key(name)
                && let Ok(pid) = self.ask_bus("GetConnectionUnixProcessID", name).await
            {
                let (details, has_actions, traits, top_levels, secrets, kept_cells, last_answer) = Default::default();
                let app = App {
                    name: name.as_str().into(),
                    pid,
                    bus: self.bus.clone(),
                    details,
                    has_actions,
                    traits,
                    top_levels,
                    secrets,
                    kept_cells,
                    last_answer,
                };
                self.apps.borrow_mut().entry(name.clone()).or_insert(Rc::new(app));
            }
        }
        // A registry that was restarted has forgotten apps that still answer.
        let mut apps = self.apps.borrow_mut();
        apps.retain(|name, app| listed.iter().any(|(listed, _)| listed == name) || processes::is_alive(app.pid));
        apps.values().cloned().collect()
    }

    pub fn app_of(&self, frame: &NodeId) -> Option<Rc<App>> {
        self.apps.borrow().get(Object::peer_in(frame)).cloned()
    }

    /// The connections through which a process describes its windows.
    pub async fn apps_of(&self, pid: u32, is_companion: &dyn Fn(u32) -> bool) -> Vec<Rc<App>> {
        let (own, others): (Vec<_>, Vec<_>) = self.registered().await.into_iter().partition(|app| app.pid == pid);
        if !own.is_empty() {
            return own;
        }
        // A Flatpak app reaches the bus through a proxy process.
        let is_proxy = |app: &App| processes::program_of(app.pid).is_some_and(|it| it.ends_with("xdg-dbus-proxy"));
        others.into_iter().filter(|app| is_proxy(app) && is_companion(app.pid)).collect()
    }

    /// The object of an app that has the focus, or is current in its table, if it has one of these roles.
    pub async fn focused(&self, app: &Rc<App>, roles: &[Role]) -> Option<Object> {
        let latest = [&self.focused, &self.current].map(|it| it.borrow().clone());
        for (peer, path) in latest.into_iter().flatten().filter(|(peer, _)| **peer == *app.name) {
            let object = Object::new(app, &peer, &path);
            let Ok((role, flags)) = tokio::try_join!(object.role(), object.flags()) else { continue };
            if roles.contains(&plain_role(role)) && flags.contains(Flags::FOCUSED) {
                return Some(object);
            }
        }
        None
    }

    /// The objects of an app that were shown last.
    pub fn recently_shown(&self, app: &Rc<App>) -> Vec<Object> {
        let shown = self.shown.borrow();
        let own = shown.iter().filter(|(peer, _)| **peer == *app.name);
        own.map(|(peer, path)| Object::new(app, peer, path)).collect()
    }
}

impl App {
    /// Its root object. The first call learns what the app is.
    pub async fn root(self: &Rc<Self>) -> Object {
        let root = Object::new(self, &self.name, ROOT);
        let learn = async || {
            let (toolkit, version, direct_address) = root.about_app().await;
            let program = processes::program_of(self.pid).and_then(|path| Some(path.file_name()?.to_str()?.into()));
            let identity = AppIdentity {
                toolkit: toolkit.to_lowercase(),
                version,
                program: program.unwrap_or_default(),
                window: String::new(),
            };
            Details {
                profile: toolkit::recognise(&identity),
                identity,
                direct: Link::direct(&direct_address).await,
                direct_address,
            }
        };
        self.details.get_or_init(learn).await;
        root
    }

    /// The profile for one of its windows.
    pub async fn profile_for(&self, frame: &Object) -> &'static Profile {
        let Some(details) = self.details.get().filter(|it| it.profile.reading.has_kinds_of_window) else {
            return self.profile();
        };
        toolkit::recognise(&AppIdentity {
            window: frame.own_id().await.unwrap_or_default(),
            ..details.identity.clone()
        })
    }

    pub fn profile(&self) -> &'static Profile {
        self.details.get().map_or_else(|| toolkit::recognise(&AppIdentity::default()), |details| details.profile)
    }
}
