//! Filling in a field that is only drawn, by the label beside it.

use aquarium_elements::{
    Found,
    verify::{Asked, Held, Verdict, verify},
};
use aquarium_protocols::{Code, Error, Rect, Result, keys::parse_keys};
use aquarium_sight::{Cutting, Picture};

use crate::{
    Actor, Delivered,
    actions::{Typist, focus::enter_drawn_field},
    gate::Purpose,
    observe::only_drawn,
    time::{Attempt, Limit, durations::CARET_BLINK},
};

fn unread(words: &Found) -> Error {
    Error::new(
        Code::ActionFailed,
        format!("the field of {} could not be read back", words.label()),
        "Look at the window.",
    )
}

fn unchanged(words: &Found) -> Error {
    let message = format!("the field of {} looks as it did before", words.label());
    Error::new(Code::ActionFailed, message, "It may be read-only or disabled; look at the window.")
}

async fn cutting_of(actor: &Actor<'_>, words: &Found, field: Rect) -> Result<Option<Cutting>> {
    let picture = actor.pixels().picture(words.window().id).await?;
    Ok(picture.and_then(|(_, picture)| Cutting::of(&picture, field.grown_by(-2))))
}

async fn text_in(actor: &Actor<'_>, words: &Found, field: Rect) -> Result<String> {
    let Some((_, picture)) = actor.pixels().picture(words.window().id).await? else { return Err(unread(words)) };
    let read = actor.pixels().read(&picture, move |_: &Picture, it| field.contains(it.centre())).await?;
    let texts: Vec<String> = read.phrases.into_iter().map(|it| it.text).collect();
    if read.gap.is_some() { Err(unread(words)) } else { Ok(texts.join(" ")) }
}

/// A misreading is likelier than a lost key, so text that differs only leaves it unverified.
pub(super) async fn set_drawn(actor: &Actor<'_>, words: Found, value: &str) -> Result<(Found, Delivered)> {
    if value.parse::<bool>().is_ok() || value.contains(['\n', '\r', '\t']) {
        return Err(only_drawn(&words, "only one line of text can be set by it", "Click it, or type."));
    }
    let field = enter_drawn_field(actor, &words).await?;
    let before = cutting_of(actor, &words, field).await?;
    let mut typist = Typist::new(actor, format!("set the field of {}", words.label()), Purpose::Main);
    // Not every toolkit selects all with Ctrl+A.
    typist.press(&parse_keys("End shift+Home BackSpace")?).await?;
    // A space would press a button that has kept the focus. So the first word has to show in the field.
    let (first, rest) = value.split_at(value.find(' ').filter(|at| *at > 0).unwrap_or(0));
    if !first.is_empty() {
        typist.finish().await;
        let emptied = cutting_of(actor, &words, field).await?;
        typist.type_text(first).await?;
        typist.finish().await;
        let shows = async || Ok(Attempt::done_if(cutting_of(actor, &words, field).await? != emptied, ()));
        if !actor.clock().retry(Limit::after(CARET_BLINK), shows).await?.is_done() {
            return Err(unchanged(&words));
        }
    }
    typist.type_text(rest).await?;
    typist.finish().await;
    // The caret may hide a part of the last letter.
    let attempt = async || {
        let shown = text_in(actor, &words, field).await?;
        let verdict = verify(Asked::Text(value), &Held::Drawn(shown.clone()));
        Ok(Attempt::done_if(verdict == Verdict::Equal, (shown, verdict)))
    };
    let (shown, verdict) = actor.clock().retry(Limit::after(CARET_BLINK), attempt).await?.latest();
    if verdict == Verdict::Unknown && before.is_some() && cutting_of(actor, &words, field).await? == before {
        return Err(unchanged(&words));
    }
    Ok((words.with_value(shown), Delivered::of(verdict)))
}
