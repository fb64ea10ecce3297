//! Which window a caller means.

use aquarium_elements::Reach;
use aquarium_protocols::{
    Code, Error, Result,
    text::quote_short,
    window::{WindowId, WindowInfo},
};

use super::Driver;
use crate::{base::processes, policy::refusals};

const MAX_LISTED: usize = 20;

/// By id; or else by title or app id: whole if any is, else in part.
pub fn matching<'a>(windows: &'a [WindowInfo], wanted: &str) -> Vec<&'a WindowInfo> {
    if let Ok(id) = wanted.parse::<WindowId>() {
        return windows.iter().filter(|window| window.id == id).collect();
    }
    let lower = wanted.to_lowercase();
    let tests: [&dyn Fn(&WindowInfo) -> bool; 4] = [
        &|window| window.title == wanted,
        &|window| window.title.to_lowercase() == lower || window.app_id.to_lowercase() == lower,
        &|window| window.title.to_lowercase().contains(&lower),
        &|window| window.app_id.to_lowercase().contains(&lower),
    ];
    let by = |test: &dyn Fn(&WindowInfo) -> bool| windows.iter().filter(|window| test(window)).collect::<Vec<_>>();
    tests.into_iter().map(by).find(|found| !found.is_empty()).unwrap_or_default()
}

/// The pid in `app:1234`, which stands for all the windows of an app.
pub fn app_in(wanted: &str) -> Option<u32> {
    wanted.strip_prefix("app:")?.parse().ok()
}

fn listing<'a>(windows: impl IntoIterator<Item = &'a WindowInfo>) -> String {
    windows.into_iter().take(MAX_LISTED).map(|window| format!("\n  {window}")).collect()
}

pub fn not_found(what: &str, windows: &[WindowInfo]) -> Error {
    let hint = if windows.is_empty() {
        "No window is open; open an app with agent_open_app."
    } else {
        "Name one of these by its id."
    };
    Error::new(Code::WindowNotFound, format!("{what}{}", listing(windows)), hint).with("candidates", windows)
}

pub fn pick(windows: &[WindowInfo], wanted: &str) -> Result<WindowInfo> {
    let name = quote_short(wanted, 60);
    match matching(windows, wanted)[..] {
        [only] => Ok(only.clone()),
        [] => Err(not_found(&format!("no window matches {name}"), windows)),
        ref several => {
            let message = format!("{} windows match {name}{}", several.len(), listing(several.iter().copied()));
            Err(Error::new(Code::AmbiguousTarget, message, "Name one by its id.").with("candidates", several))
        }
    }
}

impl Driver<'_> {
    /// Like [`matching`], and takes an app too.
    pub fn windows_named(&self, all: &[WindowInfo], wanted: &str) -> Result<Vec<WindowInfo>> {
        let Some(pid) = app_in(wanted) else { return Ok(matching(all, wanted).into_iter().cloned().collect()) };
        let apps = &self.engine.apps;
        let app = apps.all().into_iter().rfind(|app| app.pid == pid).ok_or_else(|| {
            Error::new(Code::AppNotFound, format!("no app was opened as pid {pid}"), "Give a pid from agent_list_apps.")
        })?;
        let is_its_own = |window: &&WindowInfo| {
            // A second start may only have shown a window that was open already.
            app.first_window.get().is_some_and(|(id, _)| id == window.id)
                || apps.owner_of_window(window, all).is_some_and(|owner| owner.pid == pid)
        };
        Ok(all.iter().filter(is_its_own).cloned().collect())
    }

    /// Those of an app, with the one in front first. Fails if it has none.
    fn windows_of_app(&self, all: &[WindowInfo], wanted: &str) -> Result<Vec<WindowInfo>> {
        let mut own = self.windows_named(all, wanted)?;
        own.sort_by_key(|window| !window.focused);
        let ending =
            self.engine.apps.all().iter().rfind(|app| Some(app.pid) == app_in(wanted)).and_then(|it| it.ending());
        let why = ending.map(|ending| format!(": it {ending}")).unwrap_or_default();
        if own.is_empty() { Err(not_found(&format!("{wanted} has no window{why}"), all)) } else { Ok(own) }
    }

    /// The window named, or else the focused one.
    pub async fn named_or_focused(&self, wanted: Option<&str>) -> Result<WindowInfo> {
        let windows = self.windows().await?;
        match wanted {
            Some(app) if app_in(app).is_some() => Ok(self.windows_of_app(&windows, app)?.remove(0)),
            Some(wanted) => pick(&windows, wanted),
            None => {
                // The person's focus is seldom in the app that the agent has named.
                let latest = windows.first().filter(|_| self.host_app.get().is_some());
                let focused = windows.iter().find(|window| window.focused).or(latest).cloned();
                focused.ok_or_else(|| not_found("no window has the focus", &windows))
            }
        }
    }

    /// Like [`Self::named_or_focused`], and refuses a window that the agent may not see.
    pub async fn allowed_window(&self, wanted: Option<&str>) -> Result<WindowInfo> {
        let window = self.named_or_focused(wanted).await?;
        refusals::check_window(&window).map(|()| window)
    }

    /// Like [`Self::allowed_window`], for a caller that needs its tree. A dialog that is closing has the focus for a
    /// moment after its tree has gone, and is passed over.
    pub async fn window_to_read(&self, wanted: Option<&str>) -> Result<WindowInfo> {
        loop {
            let window = self.allowed_window(wanted).await?;
            let is_meant = wanted.is_some() || self.ready_tree(&window, Reach::InView).await?.is_some();
            if is_meant || self.window(window.id).await?.is_some() {
                return Ok(window);
            }
        }
    }

    /// The window or the app named, or else all that the agent may see, the focused one first.
    pub async fn windows_to_search(&self, wanted: Option<&str>) -> Result<Vec<WindowInfo>> {
        let mut all = match wanted {
            Some(app) if app_in(app).is_some() => self.windows_of_app(&self.windows().await?, app)?,
            Some(_) => return Ok(vec![self.allowed_window(wanted).await?]),
            None => self.windows().await?,
        };
        all.retain(|window| !window.excluded);
        all.sort_by_key(|window| !window.focused);
        Ok(all)
    }
}

/// A search of several windows passes over one whose app is frozen, so that it cannot hide what the others have.
pub fn is_passed_over(window: &WindowInfo, among: &[WindowInfo]) -> bool {
    among.len() > 1 && !window.focused && window.pid.is_some_and(processes::is_stopped)
}
