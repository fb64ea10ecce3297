//! Listing and arranging windows.

use aquarium_engine::actions;
use aquarium_protocols::{
    Result,
    tools::screen::{Arranged, ListWindows, Window, WindowAction, Windows},
    window::WindowInfo,
};

use super::{Context, Done, context::lines_or};

pub async fn list(context: &Context<'_>, _: &ListWindows) -> Result<Done<Windows>> {
    let windows = context.actor.desktop().windows().await?;
    let text = lines_or(&windows, WindowInfo::to_string, "no window is open");
    Ok(Done::new(Windows { windows }, text))
}

pub async fn arrange(context: &Context<'_>, args: &Window) -> Result<Done<Arranged>> {
    let window = context.actor.desktop().named_or_focused(Some(&args.window)).await?;
    let (after, delivered) = actions::window::arrange(context.actor, &window, args).await?;
    let text = match &after {
        Some(after) if delivered.is_verified() => after.to_string(),
        Some(after) if args.action == WindowAction::Close => {
            format!("{} was asked to close, and is still open", after.label())
        }
        Some(after) => format!("{after}\nthat is as near as the app and the screen allow"),
        None => format!("{} has gone", window.label()),
    };
    Ok(Done::new(Arranged { window: after.unwrap_or(window) }, text).delivered(delivered))
}
