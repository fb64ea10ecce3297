//! Turns what means something in this session alone (refs, ids, pids) into names that mean it in any.

use aquarium_protocols::{
    Point,
    answer::Answer,
    selector::{Selector, Step, Target},
    tools::{Call, flow::Awaited},
    window::{WindowId, WindowInfo},
};
use serde::Deserialize;
use serde_json::Value;

use super::format::Arguments;
use crate::{
    a11y::{self, Found, Presence, Reach, select},
    action::{target::Search, windows},
    dispatch::Context,
};

/// An action may change or remove its target, so that is named first. What a wait waits for is named once it has come.
pub async fn rename_before(context: &Context<'_>, call: &Call, args: &mut Arguments) {
    let awaits_presence =
        matches!(call, Call::Wait(wait) if !matches!(wait.state, Some(Awaited::Gone | Awaited::Hidden)));
    if !awaits_presence {
        rename(context, args).await;
    }
}

pub async fn rename_after(context: &Context<'_>, given: &Arguments, args: &mut Arguments, answer: Option<&Answer>) {
    rename(context, args).await;
    let Some(answer) = answer.filter(|_| given.contains_key("image")) else { return };
    args.shift_remove("image");
    for (x, y, key) in [("x", "y", "point"), ("to_x", "to_y", "to")] {
        if let (true, Ok(point)) = (args.contains_key(x), Point::deserialize(&answer.data[key])) {
            args.extend([(x.into(), point.x.into()), (y.into(), point.y.into())]);
        }
    }
}

async fn rename(context: &Context<'_>, args: &mut Arguments) {
    let all = context.session.windows().await.unwrap_or_default();
    for name in ["target", "to_target"] {
        let Some(Ok(Target::Ref(reference))) = args.get(name).and_then(Value::as_str).map(Target::parse) else {
            continue;
        };
        let Ok(shown) = context.session.a11y.refs.look_up(&reference) else { continue };
        let whole = a11y::tree(context, shown.window, Reach::Everything).await.ok().flatten();
        let node = whole.and_then(|tree| tree.all().find(|node| node.object.key == shown.key));
        let own = || Selector(vec![step(shown.role, &shown.name)]);
        let selector = node.as_ref().and_then(shortest_selector).unwrap_or_else(own);
        args.insert(name.into(), selector.to_string().into());
        if name == "target" {
            args.shift_remove("window");
            let search = Search::run(context, &selector, None).await.unwrap_or_default();
            if node.is_some() && !matches!(&search.found[..], [only] if only.object.key == shown.key) {
                args.insert("window".into(), shown.window.to_string().into());
            }
        }
    }
    for (name, value) in args.iter_mut().filter(|(name, _)| ["window", "app"].contains(&name.as_str())) {
        let given = value.as_str().unwrap_or_default();
        let by_pid =
            || Some(context.session.apps.owner_of(given.parse().ok().filter(|_| name == "app")?)?.name().into());
        if let Some(lasting) = given.parse().ok().and_then(|id| window_name(&all, id)).or_else(by_pid) {
            *value = Value::String(lasting);
        }
    }
}

fn window_name(all: &[WindowInfo], id: WindowId) -> Option<String> {
    let window = all.iter().find(|window| window.id == id)?;
    let is_its_alone = |name: &&String| !name.is_empty() && windows::matching(all, name) == [window];
    [&window.title, &window.app_id].into_iter().find(is_its_alone).cloned()
}

fn step(role: aquarium_protocols::role::Role, name: &str) -> Step {
    Step { role: Some(role), name: Some(name.to_owned()).filter(|name| !name.is_empty()), index: None }
}

/// The fewest steps that match `node` alone in its window, in view or not. A name is always kept, so that
/// a script fails when it changes; counting is the last resort, since it breaks most easily.
fn shortest_selector(node: &Found) -> Option<Selector> {
    let own = step(node.role, &node.name);
    let matches = |selector: &Selector| select::select(&node.tree, selector).found;
    let is_unique = |selector: &Selector| {
        let mut found = matches(selector);
        found.retain(|it| it.presence != Presence::InClosedMenu || node.presence == Presence::InClosedMenu);
        matches!(&found[..], [only] if only.index == node.index || node.contains(only))
    };
    let mut holders: Vec<Step> = node.ancestors().map(|it| step(it.role, &it.name)).collect();
    holders.sort_by_key(|holder| holder.name.is_none());
    let within = holders.into_iter().map(|holder| Selector(vec![holder, own.clone()]));
    std::iter::once(Selector(vec![own.clone()])).chain(within).find(is_unique).or_else(|| {
        let place = matches(&Selector(vec![own.clone()])).iter().position(|it| it.index == node.index)?;
        Some(Selector(vec![Step { index: Some(place + 1), ..own }]))
    })
}
