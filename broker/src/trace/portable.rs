//! Turns what has a meaning in this session alone (refs, ids, pids) into names that have it in any session.

use aquarium_elements::{Reach, select};
use aquarium_engine::{
    Look,
    observe::{self, Extent, windows},
};
use aquarium_protocols::{
    Point,
    answer::Answer,
    selector::{Selector, Target},
    tools::{Call, flow::Awaited},
    window::{WindowId, WindowInfo},
};
use serde::Deserialize;
use serde_json::Value;

use super::format::Arguments;
use crate::session::apps::Apps;

/// An action may change or remove its target, so that is named first. What a wait waits for is named once it has come.
pub async fn rename_before(look: &Look<'_>, apps: &Apps, call: &Call, args: &mut Arguments) {
    let awaits_presence = matches!(call, Call::Wait(wait) if !wait.state.is_some_and(Awaited::is_absence));
    if !awaits_presence {
        rename(look, Some(apps), args).await;
    }
}

pub async fn rename_after(look: &Look<'_>, apps: &Apps, args: &mut Arguments, answer: Option<&Answer>) {
    rename(look, Some(apps), args).await;
    let Some(answer) = answer else { return };
    if args.shift_remove("image").is_none() {
        return;
    }
    for (x, y, key) in [("x", "y", "point"), ("to_x", "to_y", "to")] {
        if let (true, Ok(point)) = (args.contains_key(x), Point::deserialize(&answer.data[key])) {
            args.extend([(x.into(), point.x.into()), (y.into(), point.y.into())]);
        }
    }
}

/// With no `apps`, an app's pid is left as it is.
pub async fn rename(look: &Look<'_>, apps: Option<&Apps>, args: &mut Arguments) {
    for name in ["target", "to_target"] {
        let Some(Ok(Target::Ref(reference))) = args.get(name).and_then(Value::as_str).map(Target::parse) else {
            continue;
        };
        let Ok(shown) = look.refs().look_up(&reference) else { continue };
        look.trees().read_details();
        if shown.id.is_from_pixels() {
            let node =
                look.finder().find_under_any_name(&observe::Target::Ref(reference)).await.ok().and_then(|it| it.0);
            let own = || Selector(vec![select::step_for(shown.role, &shown.name)]);
            args.insert(
                name.into(),
                node.as_ref().and_then(select::shortest_selector).unwrap_or_else(own).to_string().into(),
            );
            args.insert("source".into(), "pixels".into());
            continue;
        }
        let whole = look.trees().read(shown.window, Reach::Everything).await.ok().flatten();
        let node = whole.and_then(|tree| shown.find_in(&tree).or_else(|| tree.find(&shown.id)));
        let own = || Selector(vec![select::step_for(shown.role, &shown.name)]);
        let selector = node.as_ref().and_then(select::shortest_selector).unwrap_or_else(own);
        args.insert(name.into(), selector.to_string().into());
        if name == "target" {
            args.shift_remove("window");
            let found = look.finder().search(&selector, None, Extent::Nearest).await.unwrap_or_default().found;
            if node.is_some_and(|node| !matches!(&found[..], [only] if only.id == node.id)) {
                args.insert("window".into(), shown.window.to_string().into());
            }
        }
    }
    for (name, value) in args.iter_mut().filter(|(name, _)| ["window", "app"].contains(&name.as_str())) {
        let given = value.as_str().unwrap_or_default();
        let portable = match (given.parse::<WindowId>(), given.parse::<u32>()) {
            (Ok(id), _) => window_name(&look.desktop().windows().await.unwrap_or_default(), id),
            (_, Ok(pid)) if name == "app" => apps.and_then(|apps| apps.owner_of(pid)).map(|app| app.name().into()),
            _ if windows::app_in(given).is_some() => match look.desktop().named_or_focused(Some(given)).await {
                Ok(front) => window_name(&look.desktop().windows().await.unwrap_or_default(), front.id),
                Err(_) => None,
            },
            _ => None,
        };
        if let Some(portable) = portable {
            *value = Value::String(portable);
        }
    }
}

fn window_name(all: &[WindowInfo], id: WindowId) -> Option<String> {
    let window = all.iter().find(|window| window.id == id)?;
    let is_its_alone = |name: &&String| !name.is_empty() && windows::matching(all, name) == [window];
    [&window.title, &window.app_id].into_iter().find(is_its_alone).cloned()
}
