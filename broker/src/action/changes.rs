//! What an action changed.

use std::rc::Rc;

use aquarium_compositor::DamageMark;
use aquarium_protocols::{
    Delivery, Result,
    answer::Answer,
    tools::{Observe, screen::Screenshot},
    window::{WindowId, WindowInfo},
};
use serde_json::json;

use crate::{
    a11y::{self, Reach, Tree, diff::Diff},
    dispatch::Context,
    tools,
};

const MAX_LISTED_ELEMENTS: usize = 40;

pub struct Baseline {
    pub(super) mark: DamageMark,
    pub(super) windows_made: u32,
    windows: Vec<WindowInfo>,
    trees: Vec<Rc<Tree>>,
    last_notification: Option<u32>,
}

impl Baseline {
    pub(super) async fn take_once(context: &Context<'_>, window: Option<&WindowInfo>) -> Result<()> {
        if context.baseline.borrow().is_some() {
            return Ok(());
        }
        let session = context.session;
        let mut trees = Vec::new();
        if let Some(window) = window.filter(|_| context.shared.observe != Some(Observe::None)) {
            trees.extend(a11y::tree(context, window.id, Reach::InView).await?);
        }
        let (mark, windows_made, windows) =
            session.desktop(|it| (it.damage_mark(), it.windows_made(), it.windows())).await?;
        let last_notification = session.notifications.list().last().map(|notification| notification.id);
        context.baseline.replace(Some(Self { mark, windows_made, windows, trees, last_notification }));
        Ok(())
    }
}

/// Adds `delivery` and `changes` to an action's answer.
pub async fn report(context: &Context<'_>, answer: &mut Answer) -> Result<()> {
    if context.delivery.get() == Delivery::NotDelivered {
        // Nothing was sent, because things already stood as asked.
        context.delivery.set(Delivery::DeliveredVerified);
    }
    answer.set("delivery", context.delivery.get());
    let observe = context.shared.observe.unwrap_or_default();
    if observe != Observe::None {
        Baseline::take_once(context, None).await?;
        if let Some(baseline) = context.baseline.take() {
            add_changes(context, baseline, answer).await?;
        }
    }
    if observe == Observe::Screenshot {
        let shot = tools::screenshot::take(context, &Screenshot::default()).await?;
        answer.add_line(&shot.text);
        answer.set("screenshot", shot.data);
        answer.picture = shot.picture;
    }
    Ok(())
}

async fn add_changes(context: &Context<'_>, before: Baseline, answer: &mut Answer) -> Result<()> {
    let session = context.session;
    let mark = before.mark.clone();
    let (windows, activity) =
        session.desktop(move |desktop| (desktop.windows(), desktop.activity_since(&mark))).await?;
    let missing_from = |all: &[WindowInfo], window: &WindowInfo| all.iter().all(|other| other.id != window.id);
    let opened: Vec<_> = windows.iter().filter(|window| missing_from(&before.windows, window)).collect();
    let closed: Vec<_> = before.windows.iter().filter(|window| missing_from(&windows, window)).collect();
    let focused_id = |all: &[WindowInfo]| all.iter().find(|window| window.focused).map(|window| window.id);
    let focus = windows.iter().find(|window| window.focused && focused_id(&before.windows) != Some(window.id));

    let mut lines: Vec<String> = opened.iter().map(|window| format!("opened {window}")).collect();
    lines.extend(closed.iter().map(|window| format!("closed {}", window.label())));
    lines.extend(
        focus.filter(|window| !opened.contains(window)).map(|window| format!("focus is on {}", window.label())),
    );
    let notifications = session.notifications.list();
    let newest = notifications
        .last()
        .filter(|it| Some(it.id) > before.last_notification && tools::notifications::is_visible(context, it));
    lines.extend(newest.map(|notification| format!("notification {}", tools::notifications::line(notification))));

    let mut diff = Diff::default();
    let compared: Vec<WindowId> =
        opened.iter().map(|it| it.id).chain(before.trees.iter().map(|it| it.window.id)).collect();
    for id in compared {
        // The action is done. An app that has since gone quiet must not turn it into a failure.
        match a11y::tree(context, id, Reach::InView).await {
            Ok(Some(after)) => diff.add(before.trees.iter().find(|tree| tree.window.id == id), &after),
            Ok(None) => {}
            Err(error) => lines.push(format!("its elements could not be read: {}", error.message)),
        }
    }
    let elements = diff.list(&session.a11y.refs, MAX_LISTED_ELEMENTS);
    lines.extend(elements.lines());
    if lines.is_empty() {
        lines.push(activity.redrawn.map_or("nothing changed on screen".into(), |area| format!("redrawn {area}")));
    }
    answer.add_line(lines.join("\n"));
    answer.set(
        "changes",
        json!({"opened": opened, "closed": closed, "focus": focus, "redrawn": activity.redrawn, "elements": elements}),
    );
    Ok(())
}
