//! What is done with a credential within a session. The front has passed the host's gate, and fetched it.

use std::time::Duration;

use aquarium_elements::{Found, Reach};
use aquarium_engine::{actions, observe::Target, time::Attempt, widgets};
use aquarium_protocols::{
    Code, Error, Refusal, Result,
    element::State,
    role::Role,
    tools::{
        cred::{Autofill, Credential, Inject, Lent},
        element::OneElement,
    },
};

use crate::{
    base::address::WebAddress,
    policy::allowed_apps::AllowedApps,
    tools::{Context, Done, element::acted_on},
};

fn credential<'a>(context: &'a Context<'_>) -> Result<&'a Credential> {
    let credential =
        context.caller.credential.as_ref().ok_or_else(|| Error::internal("no credential came with the call"))?;
    context.session.keep_secret(&credential.secret);
    Ok(credential)
}

async fn only_password_field(context: &Context<'_>, window: Option<&str>) -> Result<Attempt<Found>> {
    let window = context.actor.desktop().named_or_focused(window).await?;
    let tree = context.actor.required_tree(&window, Reach::InView).await?;
    let fields: Vec<Found> = tree.all().filter(|node| node.is(State::Password)).collect();
    let code = match &fields[..] {
        [only] => return Ok(Attempt::Done(only.clone())),
        [] => Code::ElementNotFound,
        _ => Code::AmbiguousTarget,
    };
    Ok(Attempt::NotYet(Error::new(
        code,
        format!("{} shows {} password fields", window.label(), fields.len()),
        "Give a target.",
    )))
}

/// A field in a page goes by the origin of its own frame, and never by the browser's name.
async fn check_place(context: &Context<'_>, field: &Found, credential: &Credential) -> Result<()> {
    let terms = &credential.terms;
    let (place, is_allowed) = match field.ancestors().find(|it| it.role == Role::Document) {
        Some(page) if field.is_in_page() => {
            let url = context.actor.elements().url(&page).await?;
            let origin = url.and_then(|url| WebAddress::parse(&url).ok()).map(|address| address.origin());
            (origin.clone().unwrap_or("this page".into()), origin.is_some_and(|origin| terms.origins.contains(&origin)))
        }
        _ => (
            field.window().label(),
            !terms.apps.is_empty() && AllowedApps::new(&terms.apps).admits_process(field.window().pid),
        ),
    };
    if !is_allowed {
        return Err(Error::refused(
            Refusal::Excluded,
            format!("the credential {} is not for {place}", terms.name),
            "cred_list shows what it is for.",
        ));
    }
    if !context.actor.elements().hides_its_text(field).await? {
        return Err(Error::refused(
            Refusal::Excluded,
            format!("{} is not a password field", field.label()),
            "Name one that hides its text.",
        ));
    }
    Ok(())
}

pub async fn autofill(context: &Context<'_>, args: &Autofill) -> Result<Done<OneElement>> {
    let credential = credential(context)?;
    if credential.secret.contains(char::is_control) {
        let message = format!("the credential {} has a line break or a tab, which no password field takes", args.cred);
        return Err(Error::new(Code::ActionNotSupported, message, "Use cred_exec or cred_inject."));
    }
    let (actor, window) = (context.actor, args.window.as_deref());
    let target = match &args.target {
        Some(target) => Target::parse(target, window)?,
        None => Target::known(&actor.waits().until(async || only_password_field(context, window).await).await?),
    };
    let field = actions::unobstructed(actor, &target).await?;
    check_place(context, &field, credential).await?;
    actor.keep_secret(&field);
    Ok(acted_on(
        context.actor,
        &format!("filled {} into", args.cred),
        widgets::set_text(actor, field, &credential.secret).await?,
    ))
}

pub async fn inject(context: &Context<'_>, args: &Inject) -> Result<Done<Lent>> {
    let (credential, seconds) = (credential(context)?, args.seconds.unwrap_or(60) as u64);
    let terms = &credential.terms;
    if terms.apps.is_empty() {
        return Err(Error::refused(
            Refusal::Excluded,
            format!("the credential {} is for no app", terms.name),
            "cred_list shows what it is for.",
        ));
    }
    context.gate.note_target(&format!("lend the credential {} for {seconds} s", terms.name));
    context.session.credentials.lend(credential.clone(), Duration::from_secs(seconds));
    let text = format!(
        "for {seconds} s, these get {} as ${} when they are opened: {}",
        terms.name,
        terms.variable,
        terms.apps.join(", ")
    );
    Ok(Done::new(Lent { variable: terms.variable.clone(), apps: terms.apps.clone(), seconds }, text))
}
