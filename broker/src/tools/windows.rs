//! Listing and arranging windows.

use aquarium_compositor::Desktop;
use aquarium_protocols::{
    Delivery, Point, Result,
    answer::Answer,
    error::json_name,
    tools::screen::{Window, WindowAction},
    window::{WindowInfo, WindowState},
};
use serde_json::json;

use crate::{
    action::{Input, windows},
    dispatch::Context,
    policy::gate::{self, Deed},
};

pub async fn list(context: &Context<'_>) -> Result<Answer> {
    let windows = context.session.windows().await?;
    let lines: Vec<String> = windows.iter().map(WindowInfo::to_string).collect();
    Ok(Answer::new(
        json!({"windows": windows}),
        if lines.is_empty() { "no window is open".into() } else { lines.join("\n") },
    ))
}

fn apply(desktop: &mut Desktop, window: &WindowInfo, args: &Window) {
    let (id, bounds) = (window.id, window.bounds);
    let state = match args.action {
        WindowAction::Focus => return desktop.focus(id),
        WindowAction::Close => return desktop.close_window(id),
        WindowAction::Minimize => return desktop.set_window_state(id, WindowState::Minimized),
        WindowAction::Restore if window.state == WindowState::Minimized => return desktop.focus(id),
        WindowAction::Move | WindowAction::Resize => {
            if args.width.or(args.height).is_some() {
                desktop.resize_window(id, args.width.unwrap_or(bounds.width), args.height.unwrap_or(bounds.height));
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

pub async fn arrange(context: &Context<'_>, args: &Window) -> Result<Answer> {
    let session = context.session;
    let window = windows::pick(&session.windows().await?, &args.window)?;
    let (id, verb) = (window.id, json_name(args.action));
    let deed = Deed { description: format!("{verb} the window"), presses: Vec::new(), window: Some(&window) };
    let permit = gate::permit(context, deed).await?;
    // A frozen app's window can still be got out of the way.
    let needs_the_app = !matches!(args.action, WindowAction::Minimize | WindowAction::Move);
    let input = Input::begin(context, permit, needs_the_app.then_some(&window)).await?;
    let (before, request) = (window.clone(), args.clone());
    input.send(move |desktop| apply(desktop, &before, &request)).await?;
    input.finish().await?;
    // After any resize, because the size decides how far it can go.
    if args.x.or(args.y).is_some() {
        let corner = Point::new(args.x.unwrap_or(window.bounds.x), args.y.unwrap_or(window.bounds.y));
        input.send(move |desktop| desktop.move_window(id, corner)).await?;
        input.finish().await?;
    }
    let after = session.desktop(move |desktop| desktop.window(id)).await?;
    let is_as_asked = after.as_ref().map_or(args.action == WindowAction::Close, |after| {
        let bounds = after.bounds;
        let asked = [(args.x, bounds.x), (args.y, bounds.y), (args.width, bounds.width), (args.height, bounds.height)];
        args.action != WindowAction::Close
            && (args.action != WindowAction::Focus || after.focused)
            && asked.iter().all(|(asked, actual)| asked.is_none_or(|asked| asked == *actual))
    });
    if is_as_asked {
        context.delivery.set(Delivery::DeliveredVerified);
    }
    let text = match &after {
        Some(after) if is_as_asked => after.to_string(),
        Some(after) if args.action == WindowAction::Close => {
            format!("{} was asked to close, and is still open", after.label())
        }
        Some(after) => format!("{after}\nthat is as near as the app and the screen allow"),
        None => format!("{} has gone", window.label()),
    };
    Ok(Answer::new(json!({"window": after.unwrap_or(window)}), text))
}
