//! Snapshots.

use aquarium_protocols::{
    Code, Error, Result, answer::Answer, element::Element, role::Role, tools::element::Snapshot, window::WindowInfo,
};
use serde_json::json;

use crate::{
    a11y::{self, Found, Presence, Reach, diff::Diff, outline},
    action::{target::Wanted, windows},
    dispatch::Context,
    policy::gate,
};

const MAX_DIFFERENCES: usize = 100;

async fn windows_of(context: &Context<'_>, args: &Snapshot) -> Result<Vec<WindowInfo>> {
    let Some(app) = &args.app else {
        return Ok(vec![windows::named_or_focused(context, args.window.as_deref()).await?]);
    };
    let all = context.session.windows().await?;
    let (_, pids) = super::apps::processes_named(context, app, &all)?;
    let own: Vec<WindowInfo> =
        all.iter().filter(|window| window.pid.is_some_and(|pid| pids.contains(&pid))).cloned().collect();
    if own.is_empty() { Err(windows::not_found("that app has no window", &all)) } else { Ok(own) }
}

/// `Err` in the inner result is a window with no tree, which is an answer and not a failure.
async fn roots(context: &Context<'_>, args: &Snapshot) -> Result<Result<Vec<Found>>> {
    if let Some(root) = &args.root {
        let node = Wanted::new(root, args.window.as_deref())?.find(context).await?;
        // Asking for one part is asking for all of it, scrolled away or not.
        let whole =
            a11y::tree(context, node.window().id, Reach::Everything).await?.and_then(|tree| tree.find(&node.object));
        return Ok(Ok(vec![whole.filter(|_| node.parent.is_some() && !args.diff).unwrap_or(node)]));
    }
    let (windows, mut roots) = (windows_of(context, args).await?, Vec::new());
    for window in &windows {
        gate::check_window(window)?;
        roots.extend(a11y::ready_tree(context, window, Reach::InView).await?.and_then(|tree| tree.all().next()));
    }
    match (windows.first(), context.session.a11y.fault()) {
        (_, Some(fault)) => Err(fault),
        (Some(window), None) if roots.is_empty() => Ok(Err(a11y::no_tree(context, window))),
        _ => Ok(Ok(roots)),
    }
}

pub async fn take(context: &Context<'_>, args: &Snapshot) -> Result<Answer> {
    let a11y = &context.session.a11y;
    let stale_cursor =
        || Error::new(Code::StaleRef, "that cursor no longer leads anywhere", "Take the snapshot afresh.");
    let resumed = args
        .cursor
        .as_ref()
        .map(|cursor| a11y.snapshots.borrow().resume(cursor).ok_or_else(stale_cursor))
        .transpose()?;
    let (request, resume_at) = resumed.map_or_else(|| (args.clone(), None), |(request, next)| (request, Some(next)));
    let roots = match roots(context, &request).await? {
        Ok(roots) => roots,
        Err(absent) => {
            let data = json!({"tree": null, "has_tree": false, "complete": true, "cursor": null, "window": absent.details["window"]});
            return Ok(Answer::new(data, format!("{}. {}", absent.message, absent.suggestion)));
        }
    };
    let earlier: Vec<_> =
        roots.iter().map(|root| a11y.snapshots.borrow().last.get(&root.window().id).cloned()).collect();
    remember(context, &roots).await?;
    let is_read_whole = roots.iter().all(|root| root.tree.complete);
    if request.diff && earlier.iter().any(Option::is_some) {
        let mut diff = Diff::default();
        roots.iter().zip(&earlier).for_each(|(root, before)| diff.add(before.as_ref(), &root.tree));
        let listed = diff.list(&a11y.refs, request.max_nodes.map_or(MAX_DIFFERENCES, |most| most as usize));
        let text =
            Some(listed.lines().join("\n")).filter(|text| !text.is_empty()).unwrap_or("nothing has changed".into());
        return Ok(Answer::new(
            json!({"tree": null, "has_tree": true, "diff": listed, "complete": is_read_whole, "cursor": null}),
            text,
        ));
    }

    let mut lines: Vec<_> = roots.iter().flat_map(|root| outline::lines(root, &request)).collect();
    let is_about_menus = roots
        .iter()
        .any(|root| root.role.is_menu_item() || matches!(root.role, Role::Menu | Role::MenuBar | Role::Combobox));
    lines.retain(|line| line.node.presence != Presence::InClosedMenu || is_about_menus);
    let start = resume_at
        .map(|key| lines.iter().position(|line| line.node.object.key == key).ok_or_else(stale_cursor))
        .transpose()?;
    let max_nodes = args.max_nodes.or(request.max_nodes).map_or(usize::MAX, |most| most as usize);
    let page = outline::page(&lines, start.unwrap_or(0), max_nodes, &a11y.refs);
    let pinned = Snapshot { window: roots.first().map(|root| root.window().id.to_string()), diff: false, ..request };
    let cursor = page.next.as_ref().map(|next| a11y.snapshots.borrow_mut().issue_cursor(pinned, next));
    let out_of_view: usize = roots.iter().map(|root| root.tree.out_of_view).sum();
    let data = json!({
        "tree": under_one_root(page.roots), "has_tree": true, "complete": is_read_whole && cursor.is_none(),
        "cursor": cursor, "out_of_view": out_of_view,
    });
    let mut answer = Answer::new(data, page.text);
    if out_of_view >= a11y::Tree::COUNTLESS {
        answer.add_line("(the rest of the sheet is out of view: scroll to it, or go there by the name box)");
    } else if out_of_view > 0 {
        answer.add_line(format!("({out_of_view} more scrolled out of view: selectors and agent_find reach them)"));
    }
    if !is_read_whole {
        answer.add_line("(incomplete: the tree is too large or too slow to read whole; narrow it with root)");
    }
    cursor.into_iter().for_each(|cursor| answer.add_line(format!("(cut here: go on with cursor \"{cursor}\")")));
    Ok(answer)
}

async fn remember(context: &Context<'_>, roots: &[Found]) -> Result<()> {
    let open = context.session.windows().await?;
    let last = &mut context.session.a11y.snapshots.borrow_mut().last;
    last.retain(|id, _| open.iter().any(|window| window.id == *id));
    last.extend(
        roots.iter().filter(|root| root.tree.reach == Reach::InView).map(|root| (root.window().id, root.tree.clone())),
    );
    Ok(())
}

/// An app's other windows hang under its topmost.
fn under_one_root(roots: Vec<Element>) -> Option<Element> {
    let mut roots = roots.into_iter();
    let mut first = roots.next()?;
    first.children.get_or_insert_default().extend(roots);
    Some(first)
}
