//! What is done with a credential within a session. The front has passed the host's gate, and fetched it.

use std::time::Duration;

use aquarium_protocols::{
    Code, Error, Refusal, Result,
    answer::Answer,
    element::State,
    role::Role,
    tools::cred::{Autofill, Credential, Inject},
};
use serde_json::json;

use super::{element_answer, set_value::set_text};
use crate::{
    a11y::{self, Found, Reach},
    action::{Attempt, aim, focus, target::Wanted, until, windows},
    address::WebAddress,
    dispatch::Context,
    policy::allowed_apps::AllowedApps,
};

fn credential<'a>(context: &'a Context<'_>) -> Result<&'a Credential> {
    let credential =
        context.caller.credential.as_ref().ok_or_else(|| Error::internal("no credential came with the call"))?;
    context.session.keep_secret(&credential.secret);
    Ok(credential)
}

async fn only_password_field(context: &Context<'_>, window: Option<&str>) -> Result<Attempt<Found>> {
    let window = windows::named_or_focused(context, window).await?;
    let tree =
        a11y::ready_tree(context, &window, Reach::InView).await?.ok_or_else(|| a11y::no_tree(context, &window))?;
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
    let (place, is_allowed) = match field
        .ancestors()
        .find(|it| it.role == Role::Document)
        .filter(|_| field.is_in_page())
    {
        Some(page) => {
            let url = a11y::ask(context, field.window(), page.object.document_url()).await?;
            let origin = url.and_then(|url| WebAddress::parse(&url).ok()).map(|address| address.origin());
            (origin.clone().unwrap_or("this page".into()), origin.is_some_and(|origin| terms.origins.contains(&origin)))
        }
        None => (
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
    if !a11y::ask(context, field.window(), a11y::hides_its_text(field)).await? {
        return Err(Error::refused(
            Refusal::Excluded,
            format!("{} is not a password field", field.label()),
            "Name one that hides its text.",
        ));
    }
    Ok(())
}

pub async fn autofill(context: &Context<'_>, args: &Autofill) -> Result<Answer> {
    let credential = credential(context)?;
    if credential.secret.contains(char::is_control) {
        let message = format!("the credential {} has a line break or a tab, which no password field takes", args.cred);
        return Err(Error::new(Code::ActionNotSupported, message, "Use cred_exec or cred_inject."));
    }
    let wanted = match &args.target {
        Some(target) => Wanted::new(target, args.window.as_deref())?,
        None => {
            Wanted::Again(until(context, async || only_password_field(context, args.window.as_deref()).await).await?)
        }
    };
    let field = aim::unobstructed(context, &wanted).await?;
    check_place(context, &field, credential).await?;
    focus::keep_secret(context, Some(&field)).await?;
    let filled = set_text(context, field, &credential.secret).await?;
    Ok(element_answer(context, &format!("filled {} into", args.cred), &filled))
}

pub fn inject(context: &Context<'_>, args: &Inject) -> Result<Answer> {
    let (credential, seconds) = (credential(context)?, args.seconds.unwrap_or(60) as u64);
    let terms = &credential.terms;
    if terms.apps.is_empty() {
        return Err(Error::refused(
            Refusal::Excluded,
            format!("the credential {} is for no app", terms.name),
            "cred_list shows what it is for.",
        ));
    }
    context.note_target(&format!("lend the credential {} for {seconds} s", terms.name));
    context.session.credentials.lend(credential.clone(), Duration::from_secs(seconds));
    let text = format!(
        "for {seconds} s, these get {} as ${} when they are opened: {}",
        terms.name,
        terms.variable,
        terms.apps.join(", ")
    );
    Ok(Answer::new(json!({"variable": terms.variable, "apps": terms.apps, "seconds": seconds}), text))
}
