//! Focusing, arranging and closing a window.

use aquarium_compositor::Desktop;
use aquarium_elements::effect::Effect;
use aquarium_protocols::{
    Point, Rect, Result,
    error::json_name,
    tools::screen::{Window, WindowAction},
    window::{WindowInfo, WindowState},
};

use super::{Delivered, Driver, input::Input};
use crate::policy::Purpose;

/// A terminal that is maximized keeps to whole characters, and so may leave this much of the screen.
const MAXIMIZED_SLACK: i32 = 32;

pub(super) fn apply(desktop: &mut Desktop, window: &WindowInfo, how: &Window) {
    let (id, bounds) = (window.id, window.bounds);
    let state = match how.action {
        WindowAction::Focus => return desktop.focus(id),
        WindowAction::Close => return desktop.close_window(id),
        WindowAction::Minimize => return desktop.set_window_state(id, WindowState::Minimized),
        WindowAction::Restore if window.state == WindowState::Minimized => return desktop.focus(id),
        WindowAction::Move | WindowAction::Resize => {
            if how.width.or(how.height).is_some() {
                desktop.resize_window(id, how.width.unwrap_or(bounds.width), how.height.unwrap_or(bounds.height));
            }
            return;
        }
        WindowAction::Maximize => WindowState::Maximized,
        WindowAction::Fullscreen => WindowState::Fullscreen,
        WindowAction::Restore => WindowState::Normal,
    };
    desktop.set_window_state(id, state);
    desktop.focus(id);
}

/// A window's state is only what the compositor has asked for. Its size is what the app has made of that.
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

impl Driver<'_> {
    /// Returns the window as it then stands, or `None` if it has gone.
    pub async fn arrange(&self, window: &WindowInfo, how: &Window) -> Result<(Option<WindowInfo>, Delivered)> {
        let is_closing = how.action == WindowAction::Close;
        let dialog = if is_closing { self.tree_if_dialog(window).await? } else { None };
        let effect = dialog.and_then(|it| self.dismissal_of(&it)).unwrap_or(if is_closing {
            Effect::EDITS
        } else {
            Effect::Nothing
        });
        let piece = self.piece(format!("{} the window", json_name(how.action)), &effect, Purpose::Main, Some(window));
        // A frozen app's window can still be got out of the way.
        let receiver = (!matches!(how.action, WindowAction::Minimize | WindowAction::Move)).then_some(window);
        self.deliver(&piece, Input::Arrange(window.clone(), how.clone()), receiver).await?;
        // After any resize, because the size decides how far it can go.
        if how.x.or(how.y).is_some() {
            let corner = Point::new(how.x.unwrap_or(window.bounds.x), how.y.unwrap_or(window.bounds.y));
            self.deliver(&piece, Input::MoveWindow(window.id, corner), receiver).await?;
        }
        let after = self.window(window.id).await?;
        let is_read_back = match &after {
            Some(after) => is_as_asked(how, window, after, self.engine.area),
            None => how.action == WindowAction::Close,
        };
        Ok((after, Delivered::read_back_if(is_read_back)))
    }
}
