//! Raising, arranging and closing windows.

use aquarium_protocols::{
    Code, Error, Point, Rect, Result,
    error::json_name,
    tools::screen::{Window, WindowAction},
    window::{WindowInfo, WindowState},
};

use super::Actor;
use crate::{
    Delivered, Left, close_unopposed,
    input::Act,
    time::{Attempt, Limit, durations::RESIZE_LAG},
};

/// A terminal that is maximized keeps to whole characters, and so may leave this much of the screen.
const MAXIMIZED_SLACK: i32 = 32;

pub async fn raise(actor: &Actor<'_>, window: &WindowInfo) -> Result<()> {
    actor.sender.deliver(&Act::Raise(window).preparation("raise the window"), Some(window)).await.map(drop)
}

/// Gives a window the keyboard.
pub async fn focus(actor: &Actor<'_>, window: &WindowInfo) -> Result<()> {
    if window.focused {
        return Ok(());
    }
    if let Some(dialog) = actor.obstacles().modal_window_over(window).await? {
        let message = format!("{} is blocked by the modal dialog {}", window.label(), dialog.label());
        return Err(Error::new(Code::NotActionable, message, "Answer or close that dialog first."));
    }
    raise(actor, window).await
}

/// A window's state is only what the seat has asked for. Its size is what the app has made of that.
fn is_as_asked(how: &Window, before: &WindowInfo, after: &WindowInfo, screen: Rect) -> bool {
    let bounds = after.bounds;
    match how.action {
        WindowAction::Close => false,
        WindowAction::Focus => after.focused,
        WindowAction::Minimize => after.state == WindowState::Minimized,
        WindowAction::Maximize | WindowAction::Fullscreen => bounds.grown_by(MAXIMIZED_SLACK).encloses(screen),
        WindowAction::Restore if before.state == WindowState::Minimized => after.state != WindowState::Minimized,
        WindowAction::Restore => before.state == WindowState::Normal || bounds.size() != before.bounds.size(),
        WindowAction::Move | WindowAction::Resize => {
            let asked = [(how.x, bounds.x), (how.y, bounds.y), (how.width, bounds.width), (how.height, bounds.height)];
            asked.iter().all(|(asked, actual)| asked.is_none_or(|asked| asked == *actual))
        }
    }
}

/// An app answers a ping at once, but takes a new size only with a later frame. One that keeps its size says nothing.
async fn await_new_size(actor: &Actor<'_>, before: &WindowInfo, how: &Window) -> Result<()> {
    if matches!(how.action, WindowAction::Close | WindowAction::Focus | WindowAction::Minimize) {
        return Ok(());
    }
    let (size_alone, screen) = (Window { x: None, y: None, ..how.clone() }, actor.desktop().screen().area);
    let has_answered =
        |now: WindowInfo| now.bounds.size() != before.bounds.size() || is_as_asked(&size_alone, before, &now, screen);
    let look = async || Ok(Attempt::done_if(actor.desktop().window(before.id).await?.is_none_or(has_answered), ()));
    actor.clock().retry(Limit::lag(RESIZE_LAG, before), look).await.map(drop)
}

/// Returns the window as it then stands, or `None` if it has gone.
pub async fn arrange(actor: &Actor<'_>, window: &WindowInfo, how: &Window) -> Result<(Option<WindowInfo>, Delivered)> {
    let description = format!("{} the window", json_name(how.action));
    // A frozen app's window can still be got out of the way.
    let receiver = (!matches!(how.action, WindowAction::Minimize | WindowAction::Move)).then_some(window);
    actor.sender.deliver(&Act::Arrange(window, how).main(&description), receiver).await?;
    await_new_size(actor, window, how).await?;
    // The move comes after any resize, because the size decides how far the window can go.
    if how.x.or(how.y).is_some() {
        let corner = Point::new(how.x.unwrap_or(window.bounds.x), how.y.unwrap_or(window.bounds.y));
        actor.sender.deliver(&Act::MoveWindow(window, corner).main(description), receiver).await?;
    }
    let (after, screen) = (actor.desktop().window(window.id).await?, actor.desktop().screen().area);
    let is_done = after.as_ref().map_or(how.action == WindowAction::Close, |it| is_as_asked(how, window, it, screen));
    Ok((after, Delivered::of(is_done)))
}

/// Asks the windows of one app to close. The app may ask a question instead.
pub async fn ask_to_close(actor: &Actor<'_>, windows: &[WindowInfo], description: &str) -> Result<Delivered> {
    actor.sender.deliver(&Act::Close(windows).main(description), windows.first()).await
}

/// Comes before apps are ended, and closes those of their windows that will close. To end an app that objects commits,
/// so the gate judges that. `ending` completes "The agent wants to …".
pub async fn close_before(actor: &Actor<'_>, ending: &str, is_meant: impl Fn(&WindowInfo) -> bool) -> Result<Left> {
    let left = actor.budget().excluding(close_unopposed(actor, is_meant)).await;
    let Some(objection) = left.objection() else { return Ok(left) };
    let step = Act::EndObjecting(&left.open).main(format!("{ending} ({objection}, and may have unsaved work)"));
    let Err(refusal) = actor.sender.authorize(&step).await else { return Ok(left) };
    let suggestion = format!("Look at it, save or answer what it asks, and try again. Or else: {}", refusal.suggestion);
    let closed: Vec<String> = left.closed.iter().map(WindowInfo::label).collect();
    let message = match &closed[..] {
        [] => refusal.message.clone(),
        _ => format!("{}. These have closed: {}", refusal.message, closed.join(", ")),
    };
    Err(Error { message, suggestion, ..refusal }.with("window", &left.objecting[0]))
}
