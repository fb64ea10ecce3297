//! Which window a caller means.

use aquarium_protocols::{
    Code, Error, Result,
    text::quote_short,
    window::{WindowId, WindowInfo},
};

use super::Desktop;
use crate::{gate::refusals, ports::OpenedApp};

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

impl Desktop<'_> {
    fn app(&self, pid: u32, all: &[WindowInfo]) -> Result<OpenedApp> {
        self.processes.app(pid, all).ok_or_else(|| {
            Error::new(Code::AppNotFound, format!("no app was opened as pid {pid}"), "Give a pid from agent_list_apps.")
        })
    }

    /// Like [`matching`], and takes an app too.
    pub fn windows_named(&self, all: &[WindowInfo], wanted: &str) -> Result<Vec<WindowInfo>> {
        match app_in(wanted) {
            Some(pid) => Ok(self.app(pid, all)?.windows),
            None => Ok(matching(all, wanted).into_iter().cloned().collect()),
        }
    }

    /// The focused one comes first. Fails if the app has no window.
    fn windows_of_app(&self, all: &[WindowInfo], pid: u32) -> Result<Vec<WindowInfo>> {
        let OpenedApp { mut windows, ending } = self.app(pid, all)?;
        windows.sort_by_key(|window| !window.focused);
        let why = ending.map(|ending| format!(": it {ending}")).unwrap_or_default();
        if windows.is_empty() { Err(not_found(&format!("app:{pid} has no window{why}"), all)) } else { Ok(windows) }
    }

    pub async fn named_or_focused(&self, wanted: Option<&str>) -> Result<WindowInfo> {
        let all = self.windows().await?;
        match (wanted, wanted.and_then(app_in)) {
            (_, Some(pid)) => Ok(self.windows_of_app(&all, pid)?.remove(0)),
            (Some(wanted), _) => pick(&all, wanted),
            _ => self.seat.default_window(&all).cloned().ok_or_else(|| not_found("no window has the focus", &all)),
        }
    }

    /// Like [`Self::named_or_focused`], and refuses a window that the agent may not see.
    pub async fn allowed_window(&self, wanted: Option<&str>) -> Result<WindowInfo> {
        let window = self.named_or_focused(wanted).await?;
        refusals::check_window(&window).map(|()| window)
    }

    /// The window or the app named, or else all windows that the agent may see. The focused one comes first.
    pub async fn windows_to_search(&self, wanted: Option<&str>) -> Result<Vec<WindowInfo>> {
        let mut all = match (wanted, wanted.and_then(app_in)) {
            (_, Some(pid)) => self.windows_of_app(&self.windows().await?, pid)?,
            (Some(_), _) => return Ok(vec![self.allowed_window(wanted).await?]),
            _ => self.windows().await?,
        };
        all.retain(|window| !window.excluded);
        all.sort_by_key(|window| !window.focused);
        Ok(all)
    }

    /// A search of several windows skips one whose app is stopped, so that it cannot hide what the others have.
    pub fn is_skipped(&self, window: &WindowInfo, among: &[WindowInfo]) -> bool {
        among.len() > 1 && !window.focused && self.is_stopped(window)
    }
}
