//! Set, perform and menu.

use aquarium_elements::{
    Found, Gap, Reach,
    text::{self, WholeText},
};
use aquarium_engine::{
    Actor, Delivered, actions,
    observe::Target,
    time::{Attempt, Limit, durations::TREE_LAG},
    widgets::{self, Written},
};
use aquarium_protocols::{
    Result,
    answer::Coverage,
    element::State,
    role::Role,
    text::quote_short,
    tools::element::{Menu, MenuAnswer, OneElement, Perform, SetValue, ValueSet},
    window::WindowInfo,
};

use super::{Context, Done, context::lines_or};

const MAX_NAMED_CELLS: usize = 3;

/// `set @k3f:e8 checkbox "Subscribe" [checked]`
pub(super) fn acted_on(actor: &Actor<'_>, verb: &str, (node, delivered): (Found, Delivered)) -> Done<OneElement> {
    let element = actor.refs().show(&node);
    let text = format!("{verb} {element}");
    Done::new(OneElement { element }, text).delivered(delivered)
}

pub async fn set_value(context: &Context<'_>, args: &SetValue) -> Result<Done<ValueSet>> {
    set(context.actor, &Target::parse(&args.target, args.window.as_deref())?, args).await
}

/// `A1, A2, A3 and 9 more`
fn some_of(items: &[String]) -> String {
    let more = items.len().saturating_sub(MAX_NAMED_CELLS);
    items[..items.len() - more].join(", ") + &if more > 0 { format!(" and {more} more") } else { String::new() }
}

fn block_lines(written: &Written) -> Vec<String> {
    let Written { range, formulas, respelled, without_result } = written;
    let lead = if respelled.is_empty() { String::new() } else { format!("{}, not verified: ", some_of(respelled)) };
    let as_formulas = if *formulas > 0 { format!(", {formulas} of them as formulas") } else { String::new() };
    let errors =
        (!without_result.is_empty()).then(|| format!("no result, or an error, in {}", some_of(without_result)));
    [format!("{lead}set the {} cells of {range}{as_formulas}", range.count())].into_iter().chain(errors).collect()
}

/// An answer that is not verified leads with what the app shows.
pub(super) async fn set(actor: &Actor<'_>, target: &Target<'_>, args: &SetValue) -> Result<Done<ValueSet>> {
    let (node, delivered, written) = widgets::set_value(actor, target, args).await?;
    let lead = match text::of(&node) {
        _ if delivered.is_verified() => "set".into(),
        _ if matches!(node.role, Role::Button | Role::Group | Role::List) => {
            "not verified (the app does not tell its colour): set".into()
        }
        WholeText { doubt: Some(why), .. } => format!("not verified ({why}): set"),
        WholeText { text, .. } => format!("shows {}, not verified: set", quote_short(&text, 160)),
    };
    let element = actor.refs().show(&node);
    let mut lines = match &written {
        Some(written) if written.range.count() > 1 => block_lines(written),
        Some(Written { formulas: 1, .. }) => vec![format!("{lead} {element}, as a formula")],
        _ => vec![format!("{lead} {element}")],
    };
    let focus = focus_after(actor, &node).await.map(|it| actor.refs().show(&it));
    lines.extend(focus.iter().filter(|it| it.reference != element.reference).map(|it| format!("the focus is on {it}")));
    let (range, formulas) = written.map(|it| (it.range.to_string(), it.formulas)).unzip();
    Ok(Done::new(ValueSet { element, focus, range, formulas }, lines.join("\n")).delivered(delivered))
}

/// The value is set by now, so a window that cannot be read is no failure.
async fn focus_after(actor: &Actor<'_>, node: &Found) -> Option<Found> {
    if node.is(State::Focused) && node.window().focused {
        return Some(node.clone());
    }
    let look = async || {
        let front = actor.desktop().state().await?.focused.filter(|it| !it.excluded && !node.is_from_pixels());
        let tree = if let Some(front) = front { actor.trees().read(front.id, Reach::InView).await? } else { None };
        let focus = tree.and_then(|it| it.focused());
        // A window has the focus itself while that is on its way back from a popup.
        Ok(Attempt::done_if(focus.as_ref().is_none_or(|it| it.parent.is_some()), focus))
    };
    actor.clock().retry(Limit::after(TREE_LAG), look).await.ok()?.latest().filter(|it| it.parent.is_some())
}

pub async fn perform(context: &Context<'_>, args: &Perform) -> Result<Done<OneElement>> {
    let (target, action) = (Target::parse(&args.target, args.window.as_deref())?, args.action());
    Ok(acted_on(context.actor, &format!("did {action} on"), widgets::perform(context.actor, &target, &action).await?))
}

pub async fn menu(context: &Context<'_>, args: &Menu) -> Result<Done<MenuAnswer>> {
    let window = context.actor.trees().window_to_read(args.window.as_deref()).await?;
    menu_of(context.actor, &window, args).await
}

pub(super) async fn menu_of(actor: &Actor<'_>, window: &WindowInfo, args: &Menu) -> Result<Done<MenuAnswer>> {
    if args.path.is_none() {
        return list_commands(actor, window).await;
    }
    let (item, delivered) = actions::menu::choose(actor, window, &args.steps()).await?;
    let element = actor.refs().show(&item);
    let text = format!("chose {element}");
    Ok(Done::new(MenuAnswer::Chosen { element: Box::new(element) }, text).delivered(delivered))
}

fn path_of(item: &Found) -> String {
    let mut names: Vec<String> =
        item.self_and_ancestors().filter(|it| it.role.is_menu_item()).map(|it| it.name.clone()).collect();
    names.reverse();
    names.join(" > ")
}

async fn list_commands(actor: &Actor<'_>, window: &WindowInfo) -> Result<Done<MenuAnswer>> {
    let tree = actor.required_tree(window, Reach::Everything).await?;
    let is_command = |node: &Found| {
        node.role.is_menu_item() && !node.name.is_empty() && !node.descendants().any(|it| it.role.is_menu_item())
    };
    let items: Vec<Found> = tree.all().filter(is_command).collect();
    let line = |item: &Found| {
        let notes =
            [(item.is(State::Disabled), " [disabled]"), (item.is_on(), " [checked]"), (item.opens_menu, " > …")];
        let notes: String = notes.into_iter().filter(|(holds, _)| *holds).map(|(_, note)| note).collect();
        (path_of(item) + &notes).replace('\n', " ")
    };
    let none = format!(
        "{} describes no menu. If it has a menu button, start the path with that button's name.",
        window.label()
    );
    let gap = tree.gap().filter(|gap| !gap.is_about_rows()).map(Gap::reason);
    let unopened =
        items.iter().any(|item| item.opens_menu).then_some("some menus are described only while they are open");
    let listed = MenuAnswer::Listed {
        commands: items.iter().map(path_of).collect(),
        coverage: Coverage::unless(gap.or(unopened)),
    };
    Ok(Done::new(listed, lines_or(&items, line, &none)).with_lines(gap.map(|gap| format!("(incomplete: {gap})"))))
}
