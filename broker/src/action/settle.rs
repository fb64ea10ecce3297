//! Waiting until an app has finished reacting.

use std::time::Duration;

use aquarium_protocols::{Result, window::WindowInfo};
use tokio::time::{Instant, timeout_at};

use super::input::round_trip;
use crate::{dispatch::Context, session::processes};

/// A little more than a frame: an app that is going to draw again has done so by then.
pub(super) const QUIET: Duration = Duration::from_millis(20);
const BUSY_CHECK: Duration = Duration::from_millis(4);
/// An app that goes on drawing or computing is not waited for beyond this.
const LONGEST: Duration = Duration::from_millis(1000);

/// Returns when nothing has been drawn for a frame, apart from what was already restless; no new
/// window has yet to draw; and the app's processes are asleep.
pub async fn settle(context: &Context<'_>, window: Option<&WindowInfo>) -> Result<()> {
    let session = context.session;
    let mut news = session.news.subscribe();
    let Some((mark, made)) = context.baseline.borrow().as_ref().map(|it| (it.mark.clone(), it.windows_made)) else {
        return Ok(());
    };
    let began = Instant::now();
    let (give_up, mut quiet_at) = (began + LONGEST, began + QUIET);
    let mut answered = window.map(|window| window.id);
    let x_servers = if window.is_some_and(|window| window.x11) { processes::x_servers() } else { Vec::new() };
    while Instant::now() < give_up {
        while timeout_at(quiet_at.min(give_up), news.changed()).await.is_ok() && Instant::now() < quiet_at {
            session.compositor.send(|desktop| desktop.hurry());
        }
        let mark = mark.clone();
        let (activity, focused, is_opening) = session
            .desktop(move |it| (it.activity_since(&mark), it.focused_window(), it.has_window_on_its_way(made)))
            .await?;
        let drawn_until = activity.last_change.map_or(began, Instant::from_std) + QUIET;
        let concerned = [window, focused.as_ref()].into_iter().flatten().filter_map(|window| window.pid);
        if drawn_until > Instant::now() {
            quiet_at = drawn_until;
        } else if let Some(newcomer) = focused.as_ref().filter(|it| Some(it.id) != answered && !it.excluded) {
            // A window that has just got the focus may still be filling in.
            let _ = timeout_at(give_up, round_trip(context, newcomer)).await;
            answered = Some(newcomer.id);
        } else if is_opening
            || (!activity.is_restless
                && concerned.flat_map(processes::with_helpers).chain(x_servers.iter().copied()).any(processes::is_busy))
        {
            quiet_at = Instant::now() + BUSY_CHECK;
        } else {
            break;
        }
    }
    // Keys and links scroll pages too. Little else redraws so much of a window.
    let redrawn = session.desktop(move |desktop| desktop.activity_since(&mark).redrawn).await?;
    if window.zip(redrawn).is_some_and(|(window, redrawn)| redrawn.area() * 2 > window.bounds.area()) {
        session.last_scroll.set(Some(Instant::now()));
    }
    session.a11y.forget_trees();
    Ok(())
}
