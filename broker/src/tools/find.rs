//! Searching for elements, and reading their text.

use aquarium_protocols::{
    Code, Error, Result,
    answer::Answer,
    element::State,
    limits::MAX_ANSWER_TEXT_BYTES,
    role::Role,
    text::prefix,
    tools::element::{Find, Read},
    window::WindowInfo,
};
use serde_json::json;

use crate::{
    a11y::{
        self, Found, Presence, Reach,
        outline::{is_blank_cell, share_a_row},
        select,
    },
    action::{
        aim::{self, Spot},
        windows,
    },
    dispatch::Context,
    policy::gate,
};

const MAX_FOUND: usize = 100;
const MAX_READ_CHARS: usize = 4 << 20;
const PAGE_BYTES: usize = MAX_ANSWER_TEXT_BYTES - 200;

/// The window named, or else all that the agent may see, the focused one first.
pub(super) async fn windows_to_search(context: &Context<'_>, wanted: Option<&str>) -> Result<Vec<WindowInfo>> {
    context.session.a11y.fault().map_or(Ok(()), Err)?;
    let mut all = context.session.windows().await?;
    if let Some(wanted) = wanted {
        let named = windows::pick(&all, wanted)?;
        return gate::check_window(&named).map(|()| vec![named]);
    }
    all.retain(|window| {
        !window.excluded && (window.focused || !window.pid.is_some_and(crate::session::processes::is_stopped))
    });
    all.sort_by_key(|window| !window.focused);
    Ok(all)
}

pub async fn find(context: &Context<'_>, args: &Find) -> Result<Answer> {
    let role = args.role()?;
    let (name, text) = (args.name.as_deref().map(str::to_lowercase), args.text.as_deref().map(str::to_lowercase));
    let has = |whole: &str, part: &String| whole.to_lowercase().contains(part);
    let matches = |node: &Found| {
        role.is_none_or(|role| select::has_role(node, role))
            && name.as_ref().is_none_or(|part| has(&node.name, part))
            && text
                .as_ref()
                .is_none_or(|part| has(&node.name, part) || node.value.as_deref().is_some_and(|value| has(value, part)))
    };
    let (mut found, mut is_read_whole, mut notes) = (Vec::new(), true, Vec::new());
    for window in windows_to_search(context, args.window.as_deref()).await? {
        match a11y::ready_tree(context, &window, Reach::Everything).await? {
            Some(tree) => {
                is_read_whole &= tree.complete;
                found.extend(tree.all().filter(matches));
            }
            None => notes.push(format!("({} has no tree: look with agent_screenshot)", window.label())),
        }
    }
    let elements: Vec<_> = found.iter().take(MAX_FOUND).map(|node| context.session.a11y.refs.show(node)).collect();
    let mut lines: Vec<String> = elements.iter().map(|element| format!("{element} in {}", element.window.id)).collect();
    lines.extend(found.is_empty().then(|| "nothing matches".into()));
    if found.is_empty() && name.is_some_and(|name| name.contains('"')) {
        lines.push("(name is part of a name, not a selector: give the role apart, or use agent_wait)".into());
    }
    lines.extend((found.len() > MAX_FOUND).then(|| format!("({} more: narrow the search)", found.len() - MAX_FOUND)));
    lines.extend((!is_read_whole).then(|| "(part of a tree was too large to search)".into()));
    let complete = is_read_whole && found.len() <= MAX_FOUND;
    Ok(Answer::new(json!({"elements": elements, "complete": complete}), [lines, notes].concat().join("\n")))
}

/// A field's or a paragraph's own text, uncut. Never a password's.
pub(super) async fn own_text(context: &Context<'_>, node: &Found) -> Result<String> {
    let short = node.value.clone().unwrap_or_else(|| {
        if node.role.is_static_text() || node.role == Role::Cell { node.name.clone() } else { String::new() }
    });
    if !node.has_text || !node.may_be_cut() {
        return Ok(short);
    }
    Ok(a11y::ask(context, node.window(), node.object.text(MAX_READ_CHARS)).await?.unwrap_or(short))
}

/// All the text of an element and of what is in it, a line for each; a table's rows have tabs.
pub(super) async fn whole_text(context: &Context<'_>, root: &Found) -> Result<String> {
    if root.is(State::Password) || (root.value.is_some() && !root.is(State::Offscreen)) || root.role == Role::Textbox {
        return own_text(context, root).await;
    }
    let mut text = String::new();
    let mut last: Option<Found> = None;
    let is_read = |node: &Found| node.presence != Presence::InClosedMenu && !is_blank_cell(node);
    for node in std::iter::once(root.clone()).filter(|it| it.parent.is_some()).chain(root.descendants().filter(is_read))
    {
        let own = own_text(context, &node).await?;
        let line = match node.role {
            _ if node.role.is_static_text() || node.role == Role::Cell || node.name.is_empty() => own,
            _ if own.is_empty() => node.name.clone(),
            _ => format!("{}: {own}", node.name),
        };
        if !line.is_empty() {
            text.extend(last.as_ref().map(|last| if share_a_row(last, &node) { '\t' } else { '\n' }));
            text.push_str(&line);
            last = Some(node);
        }
    }
    Ok(text)
}

async fn subject(context: &Context<'_>, args: &Read) -> Result<Found> {
    let window = match args.place.is_given().then(|| Spot::of(&args.place)).transpose()? {
        Some(Spot::Element(wanted)) => return wanted.find(context).await,
        Some(Spot::Pixel { x, y, image }) => {
            let aim = aim::at_point(context, aim::point_of(context, x, y, image, false).await?).await?;
            let nothing = || {
                Error::new(
                    Code::ElementNotFound,
                    format!("no window is at {}", aim.point),
                    "Take a screenshot to see what is where.",
                )
            };
            return aim
                .element
                .clone()
                .ok_or_else(|| aim.window.as_ref().map_or_else(nothing, |it| a11y::no_tree(context, it)));
        }
        Some(Spot::Point(_)) | None => windows::named_or_focused(context, args.place.window.as_deref()).await?,
    };
    gate::check_window(&window)?;
    let tree = a11y::ready_tree(context, &window, Reach::Everything).await?;
    tree.and_then(|tree| tree.all().next()).ok_or_else(|| a11y::no_tree(context, &window))
}

pub async fn read(context: &Context<'_>, args: &Read) -> Result<Answer> {
    let mut node = subject(context, args).await?;
    if node.tree.reach == Reach::InView
        && node.tree.out_of_view > 0
        && !node.role.is_control()
        && !node.role.is_static_text()
    {
        node = a11y::tree(context, node.window().id, Reach::Everything)
            .await?
            .and_then(|it| it.find(&node.object))
            .unwrap_or(node);
    }
    let offset = args.offset.unwrap_or(0);
    let rest: String = whole_text(context, &node).await?.chars().skip(offset).collect();
    let shown = prefix(&rest, PAGE_BYTES);
    let element = context.session.a11y.refs.show(&node);
    let mut answer = Answer::new(json!({"text": rest, "element": element, "complete": node.tree.complete}), shown);
    if shown.len() < rest.len() {
        answer.add_line(format!("(cut here: go on with offset {})", offset + shown.chars().count()));
    } else if shown.is_empty() {
        answer.add_line(format!(
            "({element} {})",
            if node.is(State::Password) { "is a password, which is never read" } else { "has no text" }
        ));
    }
    Ok(answer)
}
