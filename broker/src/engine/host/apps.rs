//! The person's apps and their windows, and which of them a caller means.

use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    time::Duration,
};

use aquarium_elements::{NodeId, Tree};
use aquarium_protocols::{
    Code, Error, Result,
    role::Role,
    text::quote_short,
    tools::host::HostApp,
    window::{WindowId, WindowInfo, WindowState},
};
use futures_util::future::join_all;
use tokio::time::timeout;

use super::{Frame, Host, USE_THE_AQUARIUM};
use crate::{
    base::{Deadline, processes},
    engine::{Driver, windows},
    host::accessibility,
    policy::{
        hidden_apps::{is_viewer_title, names_of},
        refusals,
    },
    source::Described,
};

/// How long one app may hold up a look at them all.
const PATIENCE: Duration = Duration::from_millis(1500);
/// The same, for one that has been silent before.
const SECOND_CHANCE: Duration = Duration::from_millis(100);

pub struct App {
    pub listed: HostApp,
    /// All that it goes by, in lower case.
    names: Vec<String>,
    /// It has a window that the agent may not see, or may have one.
    pub shows_something_hidden: bool,
    pub is_hidden: bool,
}

/// The same in every process, so that one command's answer serves the next.
fn window_id(frame: &NodeId) -> WindowId {
    WindowId((BuildHasherDefault::<DefaultHasher>::default().hash_one(frame) % 10_000_000) as u32)
}

/// By its pid, by a whole name, by one of its windows, or by a part of a name. A part of a title will not do: a
/// browser that shows a page about an app is not that app.
fn matching<'a>(apps: &[&'a App], wanted: &str) -> Vec<&'a App> {
    let lower = wanted.trim().to_lowercase();
    let tests: [&dyn Fn(&App) -> bool; 4] = [
        &|app| app.listed.pid.to_string() == lower,
        &|app| app.names.contains(&lower),
        &|app| app.listed.windows.iter().any(|it| it.title == wanted || it.id.to_string() == wanted),
        &|app| app.names.iter().any(|name| name.contains(&lower)),
    ];
    let by = |test: &dyn Fn(&App) -> bool| apps.iter().copied().filter(|app| test(app)).collect::<Vec<_>>();
    // A pid that has gone must not lead to an app with those digits in its name.
    let count = if lower.parse::<u32>().is_ok() { 3 } else { tests.len() };
    tests.into_iter().take(count).map(by).find(|found| !found.is_empty()).unwrap_or_default()
}

impl App {
    pub fn line(&self) -> String {
        let HostApp { pid, name, responsive, windows } = &self.listed;
        let windows: String = windows.iter().map(|window| format!("\n  {window}")).collect();
        format!("{} pid={pid}{}{windows}", quote_short(name, 60), if *responsive { "" } else { " [does not answer]" })
    }

    fn is_listed(&self) -> bool {
        !self.is_hidden && (!self.listed.responsive || !self.listed.windows.is_empty())
    }
}

fn with_candidates(code: Code, message: String, hint: &str, apps: &[&App]) -> Error {
    let listing: String = apps.iter().map(|app| format!("\n{}", app.line())).collect();
    let candidates: Vec<_> = apps.iter().map(|app| &app.listed).collect();
    Error::new(code, message + &listing, hint).with("candidates", candidates)
}

impl Host {
    /// `described` is absent for an app that does not answer.
    fn app(&self, pid: u32, described: Option<Described>) -> App {
        let own_name = described.as_ref().map(|it| it.name.clone()).filter(|name| !name.is_empty());
        let names: Vec<String> = own_name.into_iter().chain(names_of(pid)).collect();
        let name = names.first().cloned().unwrap_or_default();
        let is_secret = self.hidden.hides_process(pid) || self.hidden.hides_name(&name);
        // The agent's own client shows its questions too.
        let is_client = processes::lineage(std::process::id()).any(|above| above == pid);
        let is_hidden = is_secret || is_client || self.notifier.get() == Some(pid);

        let responsive = described.is_some();
        let mut own = described.map(|it| it.windows).unwrap_or_default();
        let count = own.len();
        own.retain(|it| !(is_hidden || (it.is_of_browser && is_viewer_title(&it.title))));
        let shows_something_hidden =
            if is_hidden { is_secret && (count > 0 || !responsive) } else { own.len() < count };

        let mut frames = self.frames.borrow_mut();
        frames.retain(|_, frame| frame.pid != pid || !responsive);
        let main = own.iter().find(|it| !it.is_dialog).map(|it| window_id(&it.frame));
        let mut windows = Vec::new();
        for window in own {
            let id = window_id(&window.frame);
            frames.insert(id, Frame { pid, object: window.frame, is_modal: window.is_modal });
            windows.push(WindowInfo {
                id,
                title: window.title,
                app_id: name.clone(),
                pid: Some(pid),
                bounds: window.bounds,
                focused: window.is_active,
                state: WindowState::Normal,
                parent: main.filter(|_| window.is_dialog),
                x11: false,
                popups: Vec::new(),
                excluded: false,
            });
        }
        let names = names.iter().map(|name| name.to_lowercase()).collect();
        App { listed: HostApp { pid, name, responsive, windows }, names, shows_something_hidden, is_hidden }
    }
}

impl Driver<'_> {
    /// Hidden ones too.
    pub async fn all_host_apps(&self) -> Result<Vec<App>> {
        let host = self.host()?;
        let pids = self.deadline.limit(Deadline::cutoff, self.source().processes()).await.ok_or_else(|| {
            Error::new(Code::AppUnresponsive, "at-spi2-registryd does not answer", "Have the person log in again.")
        })?;
        host.frames.borrow_mut().retain(|_, frame| pids.contains(&frame.pid));
        host.silent.borrow_mut().retain(|pid| pids.contains(pid));
        let ask = async |pid: &u32| {
            let is_known = host.silent.borrow().contains(pid) || processes::is_stopped(*pid);
            let answer = timeout(if is_known { SECOND_CHANCE } else { PATIENCE }, self.source().describe(*pid)).await;
            let described = answer.ok().and_then(Result::ok);
            match described {
                Some(_) => host.silent.borrow_mut().remove(pid),
                None => host.silent.borrow_mut().insert(*pid),
            };
            host.app(*pid, described)
        };
        Ok(self.deadline.allowing_once("list apps", join_all(pids.iter().map(ask))).await)
    }

    /// Those that the agent may see.
    pub async fn host_apps(&self) -> Result<Vec<App>> {
        let mut apps = self.all_host_apps().await?;
        apps.retain(App::is_listed);
        if apps.is_empty() && self.host()?.is_switched_off.get() {
            return Err(switched_off("no app describes itself"));
        }
        Ok(apps)
    }

    /// Why a look at all apps may have missed something.
    pub fn doubt_about_host_apps(&self) -> Option<String> {
        let host = self.engine.host.as_ref().filter(|_| self.host_app.get().is_none())?;
        let pids: Vec<u32> = host.silent.borrow().iter().copied().collect();
        let silent = pids.into_iter().map(|pid| host.app(pid, None)).find(|app| !app.is_hidden);
        let off = || format!("accessibility is switched off, so some apps are missing. {}", accessibility::SWITCH_ON);
        silent
            .map(|app| format!("{} (pid {}) does not answer", quote_short(&app.listed.name, 60), app.listed.pid))
            .or_else(|| host.is_switched_off.get().then(off))
    }

    async fn windows_of(&self, host: &Host, pid: u32) -> Result<Vec<WindowInfo>> {
        let silent = |why: &dyn std::fmt::Display| {
            let name = names_of(pid).into_iter().next().unwrap_or_default();
            let message = format!("the app {} (pid {pid}) {why}", quote_short(&name, 60));
            Error::new(Code::AppUnresponsive, message, "Give it time, and look again.")
        };
        match self.deadline.limit(Deadline::cutoff, self.source().describe(pid)).await {
            Some(Ok(described)) => Ok(host.app(pid, Some(described)).listed.windows),
            Some(Err(_)) if processes::is_ending(pid) => Ok(Vec::new()),
            Some(Err(fault)) => Err(silent(&format!("could not be read: {fault}"))),
            None => Err(silent(&"does not answer")),
        }
    }

    /// Those of the call's app, or else of every app that answers.
    pub(in crate::engine) async fn host_windows(&self, host: &Host) -> Result<Vec<WindowInfo>> {
        match self.host_app.get() {
            Some(pid) => self.windows_of(host, pid).await,
            None => Ok(self.host_apps().await?.into_iter().flat_map(|app| app.listed.windows).collect()),
        }
    }

    /// The windows of the app that a window belongs to.
    pub(in crate::engine) async fn windows_beside(&self, host: &Host, id: WindowId) -> Result<Vec<WindowInfo>> {
        let pid = host.frames.borrow().get(&id).map(|frame| frame.pid);
        match pid {
            Some(pid) => self.windows_of(host, pid).await,
            None => self.host_windows(host).await,
        }
    }

    /// Confines the call to the one app that goes by `app` and has `window`. Returns its pid.
    pub async fn use_host_app(&self, app: Option<&str>, window: Option<&str>) -> Result<u32> {
        let (host, all) = (self.host()?, self.all_host_apps().await?);
        let listed: Vec<&App> = all.iter().filter(|it| it.is_listed()).collect();
        // A hidden app's whole name must not lead to another whose name has it as a part.
        let known: Vec<&App> = all.iter().filter(|it| it.is_listed() || it.is_hidden).collect();
        let mut found = app.map_or_else(|| listed.clone(), |app| matching(&known, app));
        let is_hidden = found.iter().any(|it| it.is_hidden) || app.is_some_and(|app| host.hidden.hides_name(app));
        found.retain(|it| !it.is_hidden);
        let owner = window.and_then(|id| Some(host.frames.borrow().get(&id.parse().ok()?)?.pid));
        if let Some(owner) = owner {
            found.retain(|it| it.listed.pid == owner);
        } else if let Some(window) = window.filter(|_| found.len() > 1) {
            let theirs: Vec<WindowInfo> = found.iter().flat_map(|it| it.listed.windows.clone()).collect();
            let pid = windows::pick(&theirs, window)?.pid;
            found.retain(|it| Some(it.listed.pid) == pid);
        }
        let what = app.map_or("app".into(), |app| format!("app that goes by {}", quote_short(app, 60)));
        let what = if owner.is_some() { what + " and has that window" } else { what };
        match found[..] {
            [only] => {
                self.host_app.set(Some(only.listed.pid));
                Ok(only.listed.pid)
            }
            [] if is_hidden => Err(refusals::hidden(&format!("the {what}"))),
            [] if host.is_switched_off.get() && owner.is_none() => {
                Err(switched_off(&format!("no {what} describes itself")))
            }
            [] => {
                let hint =
                    format!("If it is open, it has no tree, and `aquarium doctor` tells why. {USE_THE_AQUARIUM}");
                Err(with_candidates(Code::WindowNotFound, format!("the person has no {what}"), &hint, &listed))
            }
            _ => {
                let message = format!("the person has more than one {what}");
                Err(with_candidates(Code::AmbiguousTarget, message, "Give the pid of one as app.", &found))
            }
        }
    }

    /// A window's title follows its page only a moment later.
    pub(in crate::engine) fn check_is_no_viewer(&self, tree: &Tree) -> Result<()> {
        let is_viewer =
            |it: &aquarium_elements::Node| it.role == Role::Document && it.is_of_browser() && is_viewer_title(&it.name);
        if self.is_on_host() && tree.nodes.iter().any(is_viewer) {
            Err(refusals::hidden("Aquarium's viewer"))
        } else {
            Ok(())
        }
    }
}

fn switched_off(what: &str) -> Error {
    let message = format!("{what}, and accessibility is switched off on the person's desktop");
    Error::new(Code::MissingDependency, message, accessibility::SWITCH_ON)
}
