//! Waiting for an element, a window, some text, or a still screen.

use std::time::Duration;

use aquarium_protocols::{
    Code, Error, Result,
    answer::Answer,
    element::State,
    error::json_name,
    selector::Target,
    text::quote_short,
    tools::flow::{Awaited, Wait},
    window::WindowState,
};
use serde_json::json;
use tokio::time::Instant;

use super::{element_answer, find};
use crate::{
    a11y::{self, Found, Presence, Reach},
    action::{
        Attempt, Watch,
        target::{Search, Wanted},
        until, windows,
    },
    dispatch::Context,
};

const STILL: Duration = Duration::from_millis(250);

pub async fn wait(context: &Context<'_>, args: &Wait) -> Result<Answer> {
    let began = Instant::now();
    let state = args.state.unwrap_or_default();
    let mut answer = match (&args.target, &args.text, &args.window) {
        (Some(target), ..) => until(context, async || for_element(context, args, target, state).await).await?,
        (None, Some(text), _) => until(context, async || for_text(context, args, text, state).await).await?,
        (None, None, Some(window)) => until(context, async || for_window(context, window, state).await).await?,
        (None, None, None) => for_stillness(context).await?,
    };
    answer.set("waited_ms", began.elapsed().as_millis() as u64);
    Ok(answer)
}

fn timed_out(context: &Context<'_>, how_things_stand: String) -> Attempt<Answer> {
    let message = format!("after {} ms, {how_things_stand}", context.timeout.as_millis());
    Attempt::NotYet(Error::new(Code::Timeout, message, "Look at the window, or wait again with a longer timeout_ms."))
}

fn is_absence(state: Awaited) -> bool {
    matches!(state, Awaited::Gone | Awaited::Hidden)
}

fn holds(node: &Found, state: Awaited) -> bool {
    match state {
        Awaited::Visible | Awaited::Gone => node.presence != Presence::InClosedMenu,
        Awaited::Hidden => node.presence == Presence::InView,
        Awaited::Enabled => !node.is(State::Disabled),
        Awaited::Disabled => node.is(State::Disabled),
        Awaited::Checked => node.is_on(),
        Awaited::Unchecked => !node.is_on() && !node.is(State::Mixed),
        Awaited::Focused => node.is(State::Focused),
        Awaited::Selected => node.is(State::Selected),
        Awaited::Expanded => node.is(State::Expanded),
        Awaited::Collapsed => !node.is(State::Expanded),
    }
}

async fn for_element(context: &Context<'_>, args: &Wait, target: &str, state: Awaited) -> Result<Attempt<Answer>> {
    let window = args.window.as_deref();
    let (found, miss) = match Target::parse(target)? {
        Target::Selector(selector) => {
            let search = Search::run(context, &selector, window).await?;
            let miss = search.found.is_empty().then(|| search.miss(context, &selector)).transpose()?;
            (search.found, miss)
        }
        Target::Ref(reference) => {
            let shown = context.session.a11y.refs.look_up(&reference)?;
            // Its name may be the very thing that is waited for, so a new one is not stale here.
            let tree = a11y::tree(context, shown.window, Reach::Everything).await?;
            match tree.and_then(|tree| tree.all().find(|node| node.object.key == shown.key)) {
                None if !is_absence(state) => (vec![Wanted::new(target, None)?.find(context).await?], None),
                found => (found.into_iter().collect(), None),
            }
        }
    };
    for node in found.iter().filter(|node| holds(node, state)) {
        let has_text = match &args.text {
            Some(text) => node.name.contains(text) || find::whole_text(context, node).await?.contains(text),
            None => true,
        };
        match (has_text, is_absence(state)) {
            (true, false) => return Ok(Attempt::Done(element_answer(context, "found", node))),
            (true, true) => return Ok(timed_out(context, format!("{} is still there", node.label()))),
            (false, _) => {}
        }
    }
    Ok(match (found.first(), miss) {
        _ if is_absence(state) => {
            Attempt::Done(Answer::new(json!({"element": null}), format!("{target} is {}", json_name(state))))
        }
        (Some(node), _) => timed_out(context, format!("it is still {}", context.session.a11y.refs.show(node))),
        (None, miss) => {
            timed_out(context, miss.map_or_else(|| format!("nothing matches {target}"), |miss| miss.message))
        }
    })
}

async fn for_text(context: &Context<'_>, args: &Wait, text: &str, state: Awaited) -> Result<Attempt<Answer>> {
    let quoted = quote_short(text, 80);
    let windows = match find::windows_to_search(context, args.window.as_deref()).await {
        Err(error) if error.code == Code::WindowNotFound => Vec::new(),
        found => found?,
    };
    let mut has_looked = windows.is_empty();
    for window in &windows {
        let Some(tree) = a11y::ready_tree(context, window, Reach::Everything).await? else { continue };
        has_looked = true;
        for node in tree.all().filter(|node| node.presence != Presence::InClosedMenu) {
            if node.name.contains(text) || find::own_text(context, &node).await?.contains(text) {
                return Ok(match is_absence(state) {
                    true => timed_out(context, format!("{quoted} is still in {}", node.label())),
                    false => Attempt::Done(element_answer(context, "found", &node)),
                });
            }
        }
    }
    Ok(match windows.first().filter(|_| !has_looked) {
        Some(window) => Attempt::NotYet(a11y::no_tree(context, window)),
        None if is_absence(state) => {
            Attempt::Done(Answer::new(json!({"element": null}), format!("{quoted} is nowhere")))
        }
        None => timed_out(context, format!("{quoted} is nowhere")),
    })
}

async fn for_window(context: &Context<'_>, wanted: &str, state: Awaited) -> Result<Attempt<Answer>> {
    let (all, quoted) = (context.session.windows().await?, quote_short(wanted, 80));
    let found = windows::matching(&all, wanted).into_iter().find(|window| match state {
        Awaited::Gone => true,
        Awaited::Focused => window.focused,
        _ => window.state != WindowState::Minimized,
    });
    Ok(match (found, is_absence(state)) {
        (Some(window), false) => Attempt::Done(Answer::new(json!({"window": window}), format!("found {window}"))),
        (None, true) => {
            Attempt::Done(Answer::new(json!({"window": null}), format!("{quoted} is {}", json_name(state))))
        }
        (Some(window), true) => timed_out(context, format!("{} is still open", window.label())),
        (None, false) => {
            timed_out(context, windows::not_found(&format!("no window {quoted} is {}", json_name(state)), &all).message)
        }
    })
}

async fn for_stillness(context: &Context<'_>) -> Result<Answer> {
    let (began, screen, mut watch) = (Instant::now(), context.session.spec.screen(), Watch::new(context));
    loop {
        let last = context.session.desktop(move |desktop| desktop.last_redrawn(screen)).await?;
        let still_at = last.map_or(began, |last| Instant::from_std(last).max(began)) + STILL;
        if still_at <= Instant::now() {
            return Ok(Answer::new(json!({}), "the screen is still"));
        }
        if !watch.next_before(still_at.min(context.deadline())).await && still_at > context.deadline() {
            let message = format!("after {} ms, the screen is still being redrawn", context.timeout.as_millis());
            return Err(Error::new(Code::Timeout, message, "Wait for an element or a text instead."));
        }
    }
}
