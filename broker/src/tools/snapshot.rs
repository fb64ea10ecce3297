//! Snapshots.

use aquarium_elements::{
    Found, Gap, Presence, Reach, Tree,
    diff::{Diff, Scrolled},
    digest::Room,
    outline,
};
use aquarium_engine::{
    Look,
    gate::refusals,
    observe::{Target, windows},
};
use aquarium_protocols::{
    Code, Error, Result,
    answer::Coverage,
    element::Element,
    role::Role,
    tools::element::{Outline, Snapshot},
    window::WindowInfo,
};

use super::{Context, Done};

const MAX_DIFFERENCES: usize = 100;

/// What a snapshot is of.
#[derive(Default)]
struct Subject {
    roots: Vec<Found>,
    /// The windows that were asked for and have no tree.
    treeless: Vec<WindowInfo>,
    gap: Option<Gap>,
}

/// Gives the processes of the app that goes by a name, among those with these windows.
type ProcessesNamed<'a> = &'a dyn Fn(&str, &[WindowInfo]) -> Result<Vec<u32>>;

async fn windows_of(look: &Look<'_>, args: &Snapshot, named: ProcessesNamed<'_>) -> Result<Vec<WindowInfo>> {
    let Some(app) = &args.app else { return Ok(vec![look.trees().window_to_read(args.window.as_deref()).await?]) };
    let all = look.desktop().windows().await?;
    let pids = named(app, &all)?;
    let own: Vec<WindowInfo> = all.iter().filter(|it| it.pid.is_some_and(|pid| pids.contains(&pid))).cloned().collect();
    if own.is_empty() { Err(windows::not_found("that app has no window", &all)) } else { Ok(own) }
}

async fn subject(look: &Look<'_>, args: &Snapshot, named: ProcessesNamed<'_>) -> Result<Subject> {
    let mut subject = Subject::default();
    if let Some(root) = &args.root {
        let mut node = look.finder().find(&Target::parse(root, args.window.as_deref())?).await?;
        // Asking for one part is asking for all of it, scrolled away or not.
        if node.parent.is_some() && !args.diff && !node.is_from_pixels() {
            let whole = look.trees().read(node.window().id, Reach::Everything).await?;
            match whole.as_ref().and_then(|tree| tree.find(&node.id)) {
                Some(whole) => node = whole,
                None => subject.gap = Some(whole.and_then(|tree| tree.gap()).unwrap_or(Gap::Changed)),
            }
        }
        subject.roots.push(node);
    } else {
        for window in windows_of(look, args, named).await? {
            refusals::check_window(&window)?;
            match look.pixels().or_tree(&window, Reach::InView).await? {
                Some(tree) => subject.roots.push(tree.root()),
                None => subject.treeless.push(window),
            }
        }
        // Words from pixels must not hide that every tree is lost.
        if subject.roots.iter().all(|root| root.is_from_pixels()) {
            look.pixels().check_has_a_source()?;
        }
    }
    subject.gap = subject.gap.or_else(|| subject.roots.iter().find_map(Found::gap_inside));
    Ok(subject)
}

fn stale_cursor() -> Error {
    Error::new(Code::StaleRef, "that cursor no longer leads anywhere", "Take the snapshot afresh.")
}

pub async fn take(context: &Context<'_>, args: &Snapshot) -> Result<Done<Outline>> {
    outline(context.actor, args, "agent_find", &|app, all| Ok(super::apps::processes_named(context, app, all)?.1)).await
}

/// `find` is the name of the tool that finds what is out of view.
pub(super) async fn outline(
    look: &Look<'_>,
    args: &Snapshot,
    find: &str,
    named: ProcessesNamed<'_>,
) -> Result<Done<Outline>> {
    let (history, refs) = (&look.engine().snapshots, look.refs());
    look.trees().read_details();
    look.pages().sync_front().await?;
    let (request, resume_at) = match &args.cursor {
        Some(cursor) => {
            history.borrow().resume(cursor).map(|(request, next)| (request, Some(next))).ok_or_else(stale_cursor)?
        }
        None => (args.clone(), None),
    };
    let Subject { roots, treeless, gap } = subject(look, &request, named).await?;
    let no_tree = treeless.first().map(|window| look.pixels().no_tree(window));
    if let Some(absent) = no_tree.as_ref()
        && roots.is_empty()
    {
        let outline = Outline {
            coverage: Coverage::unless(Some(&absent.message)),
            window: treeless.first().cloned(),
            ..Outline::default()
        };
        return Ok(Done::new(outline, format!("{}. {}", absent.message, absent.suggestion)));
    }
    let mut doubt = gap.map(|gap| gap.reason().to_owned()).or(no_tree.map(|absent| absent.message));
    for window in roots.iter().filter(|root| root.parent.is_none()) {
        doubt = doubt.or(look.pixels().left_out(&window.tree).await);
    }
    let undescribed = match roots.first().filter(|_| roots.iter().all(|root| root.is_from_pixels())) {
        Some(root) if look.trees().read(root.window().id, Reach::Frame).await?.is_none() => Some(root.window()),
        _ => None,
    };
    let (has_tree, window) = (undescribed.is_none(), undescribed.cloned());
    let note = doubt.as_ref().map(|doubt| format!("(incomplete: {doubt})"));
    let earlier: Vec<_> = roots.iter().map(|root| history.borrow().last_of(root)).collect();
    remember(look, &roots).await?;
    if request.diff && earlier.iter().any(Option::is_some) {
        let mut diff = Diff::default();
        for (root, before) in roots.iter().zip(&earlier) {
            diff.add(before.as_ref(), &root.tree, &Scrolled::default());
        }
        let elements = request.max_nodes.map_or(MAX_DIFFERENCES, |most| most as usize);
        let listed = diff.list(refs, Room { elements, bytes: usize::MAX }, None);
        let text = super::context::lines_or(&listed.lines, String::clone, "nothing has changed");
        let outline =
            Outline { has_tree, window, diff: Some(listed), coverage: Coverage::unless(doubt), ..Outline::default() };
        return Ok(Done::new(outline, text).with_lines(note));
    }

    let mut lines: Vec<_> = roots.iter().flat_map(|root| outline::lines(root, &request)).collect();
    let is_a_menu =
        |root: &Found| root.role.is_menu_item() || matches!(root.role, Role::Menu | Role::MenuBar | Role::Combobox);
    if !roots.iter().any(is_a_menu) {
        lines.retain(|line| line.node.presence != Presence::InClosedMenu);
    }
    let start = match resume_at {
        Some(id) => lines.iter().position(|line| line.node.id == id).ok_or_else(stale_cursor)?,
        None => 0,
    };
    let page = outline::page(
        &lines,
        start,
        args.max_nodes.or(request.max_nodes).map_or(usize::MAX, |most| most as usize),
        refs,
    );
    let pinned = Snapshot { window: roots.first().map(|root| root.window().id.to_string()), diff: false, ..request };
    let cursor = page.next.as_ref().map(|next| history.borrow_mut().issue_cursor(pinned, next));
    let out_of_view: usize = roots.iter().map(|root| root.tree.out_of_view).sum();
    let scrolled = match out_of_view {
        0 => None,
        Tree::COUNTLESS.. => {
            Some("(the rest of the sheet is out of view: read a range, or name a cell by its address)".into())
        }
        count => Some(format!("({count} more scrolled out of view: selectors and {find} reach them)")),
    };
    let cut = cursor.as_ref().map(|cursor| format!("(cut here: go on with cursor \"{cursor}\")"));
    let outline = Outline {
        tree: under_one_root(page.roots),
        has_tree,
        window,
        coverage: Coverage::unless(doubt.or(cursor.as_ref().map(|_| "the answer is cut: go on with cursor".into()))),
        cursor,
        out_of_view: Some(out_of_view),
        ..Outline::default()
    };
    Ok(Done::new(outline, page.text).with_lines([scrolled, note, cut].into_iter().flatten()))
}

async fn remember(look: &Look<'_>, roots: &[Found]) -> Result<()> {
    let open = look.desktop().windows().await?;
    let last = &mut look.engine().snapshots.borrow_mut().last;
    last.retain(|id, _| open.iter().any(|window| window.id == *id));
    let in_view = roots.iter().filter(|root| root.tree.reach == Reach::InView || root.is_from_pixels());
    last.extend(in_view.map(|root| (root.window().id, root.tree.clone())));
    Ok(())
}

/// An app's other windows hang under its topmost.
fn under_one_root(roots: Vec<Element>) -> Option<Element> {
    let mut roots = roots.into_iter();
    let mut first = roots.next()?;
    first.children.get_or_insert_default().extend(roots);
    Some(first)
}
