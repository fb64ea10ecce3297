//! The `host` toolset: the person's own open apps, through the handlers of a session's tools.

mod running;
mod saved_refs;
pub mod screenshot;
pub mod survey;

use aquarium_engine::{
    Actor, actions,
    actions::{
        Spot,
        request::{USE_THE_AQUARIUM, is_only_selected, needs_input},
    },
    observe::Target,
    time::Attempt,
    widgets,
};
use aquarium_protocols::{
    Code, Error, Result,
    answer::Coverage,
    tools::{
        element::{self as own, ElementText, Matches, MenuAnswer, OneElement, Outline},
        flow::{Awaited, Waited},
        host::{Click, Find, HostApps, ListApps, Menu, Perform, Read, SetValue, Snapshot, Wait},
        input::{Button, Place, Pointed},
    },
};
pub use running::run;

use super::{Done, context::lines_or, element, find, snapshot, wait};
use crate::adapters::host::{App, HostSeat};

/// One call in the person's own apps.
pub struct InApps<'a> {
    actor: &'a Actor<'a>,
    seat: &'a HostSeat<'a>,
}

fn not_on_host(what: &str) -> Error {
    Error::new(Code::ActionNotSupported, format!("{what} is not to be had in the person's own apps"), USE_THE_AQUARIUM)
}

fn target_of(place: &Place) -> Result<Option<&str>> {
    if place.x.is_some() { Err(needs_input("a place by x and y")) } else { Ok(place.target.as_deref()) }
}

impl InApps<'_> {
    /// Confines the call to one app. Were it left to the focus, the person could change it at any moment.
    async fn confine(&self, app: Option<&str>, window: Option<&str>, target: Option<&str>) -> Result<u32> {
        let Some(Target::Ref(reference)) = target.map(|target| Target::parse(target, None)).transpose()? else {
            return self.seat.confine(app, window).await;
        };
        let refs = self.actor.refs();
        saved_refs::recall(refs, &reference);
        let window = refs.look_up(&reference)?.window.to_string();
        self.seat.confine(app, Some(&window)).await.map_err(|error| match error.code {
            Code::WindowNotFound if app.is_none() => {
                aquarium_elements::refs::Refs::stale(&reference, "was in a window that has closed")
            }
            _ => error,
        })
    }

    /// For a look, which may go through all apps. A ref's window may well have closed: that is what some wait for.
    async fn confine_if_named(&self, app: Option<&str>, window: Option<&str>, target: Option<&str>) -> Result<()> {
        if let Some(Ok(Target::Ref(reference))) = target.map(|it| Target::parse(it, None)) {
            saved_refs::recall(self.actor.refs(), &reference);
        }
        if app.is_some() {
            self.confine(app, window, None).await?;
        }
        Ok(())
    }

    async fn target<'t>(&self, app: Option<&str>, window: Option<&'t str>, target: &str) -> Result<Target<'t>> {
        self.confine(app, window, Some(target)).await?;
        Target::parse(target, window)
    }
}

pub async fn list_apps(context: &InApps<'_>, _: &ListApps) -> Result<Done<HostApps>> {
    let apps = context.seat.apps().await?;
    let text = lines_or(&apps, App::line, "no app describes itself");
    let doubt = context.actor.desktop().doubt();
    let note = doubt.as_ref().map(|doubt| format!("(incomplete: {doubt})"));
    let apps = apps.into_iter().map(|app| app.listed).collect();
    Ok(Done::new(HostApps { apps, coverage: Coverage::unless(doubt) }, text).with_lines(note))
}

pub async fn snapshot(context: &InApps<'_>, Snapshot { app, args }: &Snapshot) -> Result<Done<Outline>> {
    let (actor, window) = (context.actor, args.window.as_deref());
    // With no app and no focus to go by, a lone app will do.
    let is_named = app.is_some() || args.root.is_some();
    let is_lost =
        !is_named && window.is_none() && args.cursor.is_none() && actor.desktop().named_or_focused(None).await.is_err();
    let pid = if app.is_some() || is_lost {
        Some(context.confine(app.as_deref(), window, args.root.as_deref()).await?)
    } else {
        context.confine_if_named(None, window, args.root.as_deref()).await?;
        None
    };
    let args = own::Snapshot { app: pid.filter(|_| window.is_none()).map(|pid| pid.to_string()), ..args.clone() };
    snapshot::outline(actor, &args, "host_find", &|pid, _| Ok(pid.parse().into_iter().collect())).await
}

pub async fn find(context: &InApps<'_>, Find { app, args }: &Find) -> Result<Done<Matches>> {
    context.confine_if_named(app.as_deref(), args.window.as_deref(), None).await?;
    find::matches(context.actor, args).await
}

pub async fn read(context: &InApps<'_>, Read { app, args }: &Read) -> Result<Done<ElementText>> {
    let (target, window) = (target_of(&args.place)?, args.place.window.as_deref());
    context.confine_if_named(app.as_deref(), window, target).await?;
    let target = target.map(|target| Target::parse(target, window)).transpose()?;
    super::read::text_at(context.actor, target.map(Spot::Element), args).await
}

pub async fn wait(context: &InApps<'_>, Wait { app, args }: &Wait) -> Result<Done<Waited>> {
    // An app that is not there proves no absence: it may only have no tree.
    let may_start = !matches!(args.state, Some(Awaited::Gone | Awaited::Hidden));
    let confining = async || match context.confine_if_named(app.as_deref(), None, args.target.as_deref()).await {
        Err(error) if error.code == Code::AmbiguousTarget && args.window.is_some() => {
            context.confine(app.as_deref(), args.window.as_deref(), None).await.map(|_| Attempt::Done(()))
        }
        Err(error) if matches!(error.code, Code::WindowNotFound | Code::MissingDependency) && may_start => {
            Ok(Attempt::NotYet(error))
        }
        confined => confined.map(Attempt::Done),
    };
    context.actor.waits().until(confining).await?;
    wait::until(context.actor, None, args, async || Err(not_on_host("a wait for idle, output, notification or file")))
        .await
}

pub async fn click(context: &InApps<'_>, Click { app, args }: &Click) -> Result<Done<Pointed>> {
    if args.button.unwrap_or_default() != Button::Left || args.count.unwrap_or(1) != 1 || !args.modifiers.is_empty() {
        let hint = format!("The action activate of host_perform often stands for a double click. {USE_THE_AQUARIUM}");
        return Err(Error { suggestion: hint, ..needs_input("any click but a plain one") });
    }
    let target = target_of(&args.place)?.unwrap_or_default();
    let target = context.target(app.as_deref(), args.place.window.as_deref(), target).await?;
    let (node, delivered) = actions::request::press(context.actor, &target).await?;
    let element = context.actor.refs().show(&node);
    let verb = if is_only_selected(&node) { "selected" } else { "pressed" };
    let text = format!("{verb} {} {} in {}", element.reference, node.label(), node.window().label());
    let point = node.bounds.unwrap_or_default().centre();
    Ok(Done::new(Pointed { point, element: Some(element), window: Some(node.window().clone()) }, text)
        .delivered(delivered))
}

pub async fn set_value(context: &InApps<'_>, SetValue { app, args }: &SetValue) -> Result<Done<own::ValueSet>> {
    let target = context.target(app.as_deref(), args.window.as_deref(), &args.target).await?;
    element::set(context.actor, &target, args).await
}

pub async fn perform(context: &InApps<'_>, Perform { app, args }: &Perform) -> Result<Done<OneElement>> {
    let (target, action) = (context.target(app.as_deref(), args.window.as_deref(), &args.target).await?, args.action());
    Ok(element::acted_on(
        context.actor,
        &format!("did {action} on"),
        widgets::perform(context.actor, &target, &action).await?,
    ))
}

pub async fn menu(context: &InApps<'_>, Menu { app, args }: &Menu) -> Result<Done<MenuAnswer>> {
    let actor = context.actor;
    context.confine(app.as_deref(), args.window.as_deref(), None).await?;
    let mut with_menus = actor.desktop().windows_to_search(args.window.as_deref()).await?;
    with_menus.retain(|window| window.parent.is_none() || args.window.is_some());
    match &with_menus[..] {
        [window] => element::menu_of(actor, window, args).await,
        [] => Err(aquarium_engine::observe::windows::not_found("that app has no window", &[])),
        several => {
            let listing: String = several.iter().map(|window| format!("\n  {window}")).collect();
            let message = format!("that app has {} windows{listing}", several.len());
            Err(Error::new(Code::AmbiguousTarget, message, "Give one as window.").with("candidates", several))
        }
    }
}
