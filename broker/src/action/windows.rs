//! Which window a caller means.

use aquarium_protocols::{
    Code, Error, Result,
    text::quote_short,
    window::{WindowId, WindowInfo},
};

use crate::dispatch::Context;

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

/// The window named, or else the focused one.
pub async fn named_or_focused(context: &Context<'_>, wanted: Option<&str>) -> Result<WindowInfo> {
    let windows = context.session.windows().await?;
    match wanted {
        Some(wanted) => pick(&windows, wanted),
        None => windows
            .iter()
            .find(|window| window.focused)
            .cloned()
            .ok_or_else(|| not_found("no window has the focus", &windows)),
    }
}
