//! The person's apps and their windows, and which of them a caller means.

use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    time::Duration,
};

use aquarium_elements::NodeId;
use aquarium_engine::{actions::request::USE_THE_AQUARIUM, gate::refusals, observe::windows, time::Stage};
use aquarium_protocols::{
    Code, Error, Result,
    text::quote_short,
    tools::host::HostApp,
    window::{WindowId, WindowInfo, WindowState},
};
use futures_util::future::join_all;
use tokio::time::timeout;

use super::{Frame, Host, HostSeat};
use crate::{
    adapters::atspi::Described,
    base::processes,
    host::accessibility,
    policy::hidden_apps::{is_viewer_title, names_of},
};

/// How long one app may hold up a look at them all.
const ANSWER_TIMEOUT: Duration = Duration::from_millis(1500);
/// The same, for one that has been silent before.
const SILENT_APP_TIMEOUT: Duration = Duration::from_millis(100);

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

    /// Why a look at all apps may have missed something.
    pub(super) fn doubt_about_apps(&self) -> Option<String> {
        let pids: Vec<u32> = self.silent.borrow().iter().copied().collect();
        let silent = pids.into_iter().map(|pid| self.app(pid, None)).find(|app| !app.is_hidden);
        let off = || format!("accessibility is switched off, so some apps are missing. {}", accessibility::SWITCH_ON);
        silent
            .map(|app| format!("{} (pid {}) does not answer", quote_short(&app.listed.name, 60), app.listed.pid))
            .or_else(|| self.is_switched_off.get().then(off))
    }
}

impl HostSeat<'_> {
    /// With those that are hidden from the agent.
    pub async fn all_apps(&self) -> Result<Vec<App>> {
        let host = self.host;
        let pids = self.budget.limit(Stage::Cutoff, self.host.source.processes()).await.ok_or_else(|| {
            Error::new(Code::AppUnresponsive, "at-spi2-registryd does not answer", "Have the person log in again.")
        })?;
        host.frames.borrow_mut().retain(|_, frame| pids.contains(&frame.pid));
        host.silent.borrow_mut().retain(|pid| pids.contains(pid));
        let ask = async |pid: &u32| {
            let is_known = host.silent.borrow().contains(pid) || processes::is_stopped(*pid);
            let answer =
                timeout(if is_known { SILENT_APP_TIMEOUT } else { ANSWER_TIMEOUT }, self.host.source.describe(*pid))
                    .await;
            let described = answer.ok().and_then(Result::ok);
            match described {
                Some(_) => host.silent.borrow_mut().remove(pid),
                None => host.silent.borrow_mut().insert(*pid),
            };
            host.app(*pid, described)
        };
        let apps = join_all(pids.iter().map(ask)).await;
        self.budget.progress_if_new();
        Ok(apps)
    }

    /// Those that the agent may see.
    pub async fn apps(&self) -> Result<Vec<App>> {
        let mut apps = self.all_apps().await?;
        apps.retain(App::is_listed);
        if apps.is_empty() && self.host.is_switched_off.get() {
            return Err(switched_off("no app describes itself"));
        }
        Ok(apps)
    }

    pub(super) async fn windows_of(&self, pid: u32) -> Result<Vec<WindowInfo>> {
        let silent = |why: &dyn std::fmt::Display| {
            let name = names_of(pid).into_iter().next().unwrap_or_default();
            let message = format!("the app {} (pid {pid}) {why}", quote_short(&name, 60));
            Error::new(Code::AppUnresponsive, message, "Give it time, and look again.")
        };
        match self.budget.limit(Stage::Cutoff, self.host.source.describe(pid)).await {
            Some(Ok(described)) => Ok(self.host.app(pid, Some(described)).listed.windows),
            Some(Err(_)) if processes::is_ending(pid) => Ok(Vec::new()),
            Some(Err(fault)) => Err(silent(&format!("could not be read: {fault}"))),
            None => Err(silent(&"does not answer")),
        }
    }

    /// Confines the call to the one app that goes by `app` and has `window`. Returns its pid.
    pub async fn confine(&self, app: Option<&str>, window: Option<&str>) -> Result<u32> {
        let (host, all) = (self.host, self.all_apps().await?);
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
                self.app.set(Some(only.listed.pid));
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
}

fn switched_off(what: &str) -> Error {
    let message = format!("{what}, and accessibility is switched off on the person's desktop");
    Error::new(Code::MissingDependency, message, accessibility::SWITCH_ON)
}
