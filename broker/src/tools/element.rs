//! Set, perform and menu.

use aquarium_elements::{
    Found, Gap, Reach,
    text::{self, WholeText},
};
use aquarium_engine::{Actor, Delivered, actions, observe::Target, widgets};
use aquarium_protocols::{
    Delivery, Result,
    answer::Coverage,
    element::State,
    text::quote_short,
    tools::element::{Menu, MenuAnswer, OneElement, Perform, SetValue},
    window::WindowInfo,
};

use super::{Context, Done, context::lines_or};

/// `set @k3f:e8 checkbox "Subscribe" [checked]`
pub(super) fn acted_on(actor: &Actor<'_>, verb: &str, (node, delivered): (Found, Delivered)) -> Done<OneElement> {
    let element = actor.refs().show(&node);
    let text = format!("{verb} {element}");
    Done::new(OneElement { element }, text).delivered(delivered)
}

pub async fn set_value(context: &Context<'_>, args: &SetValue) -> Result<Done<OneElement>> {
    set(context.actor, &Target::parse(&args.target, args.window.as_deref())?, args).await
}

/// An answer that is not verified leads with what the app shows.
pub(super) async fn set(actor: &Actor<'_>, target: &Target<'_>, args: &SetValue) -> Result<Done<OneElement>> {
    let (node, delivered) = widgets::set_value(actor, target, args).await?;
    let lead = match text::of(&node) {
        _ if delivered.delivery() == Delivery::DeliveredVerified => "set".into(),
        WholeText { doubt: Some(why), .. } => format!("not verified ({why}): set"),
        WholeText { text, .. } => format!("shows {}, not verified: set", quote_short(&text, 160)),
    };
    Ok(acted_on(actor, &lead, (node, delivered)))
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
