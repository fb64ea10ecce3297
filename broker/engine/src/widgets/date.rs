//! Setting a date or a time, in a field that shows it in its own way.

use aquarium_elements::{
    Found,
    dates::{self, Format, Moment, Part},
    target::boxes_of,
    verify::{Asked, Held, Verdict, verify},
};
use aquarium_protocols::{Code, Error, Result, text::quote_short};

use super::text::retype;
use crate::{
    Actor, Delivered,
    actions::{Typist, focus, keyboard::press_named, request},
    gate::Purpose,
    observe::read_back,
    ports::Request,
};

const MAX_DATE_CHARS: usize = 200;

fn check_fits(field: &Found, value: &str, parts: &[Part]) -> Result<Moment> {
    let (has_date, has_time) = (parts.contains(&Part::Month), parts.contains(&Part::Hour));
    Moment::parse(value).filter(|it| it.fits(parts)).ok_or_else(|| {
        let day = if parts.contains(&Part::Day) { "2026-12-24" } else { "2026-12" };
        let example = [has_date.then_some(day), has_time.then_some("18:30")];
        let hint = format!("Give one such as {}.", example.into_iter().flatten().collect::<Vec<_>>().join("T"));
        Error::invalid(format!("{} cannot take {}", field.label(), quote_short(value, 40)), hint)
    })
}

async fn text_of(actor: &Actor<'_>, node: &Found) -> Result<String> {
    actor.elements().text(node, MAX_DATE_CHARS).await
}

pub(super) async fn set_boxed_date(actor: &Actor<'_>, field: Found, value: &str) -> Result<(Found, Delivered)> {
    let (boxes, mut parts, mut ranges) = (boxes_of(&field), Vec::new(), Vec::new());
    if value.is_empty() {
        for part in &boxes {
            focus::give(actor, part).await?;
            press_named(actor, "Delete", &format!("set {}", field.label()), Purpose::Main).await?;
        }
        return read_back(actor, &field, async |now| actor.elements().holds(now, Asked::Text("")).await).await;
    }
    for part in &boxes {
        let range = actor.elements().number(part, &part.id).await.ok().flatten().and_then(|it| it.range);
        let message = format!("it is not clear what {} holds", part.label());
        let unclear = Error::new(Code::ActionNotSupported, message, "Focus the field, and use agent_type.");
        parts.push(dates::part_of(&part.name, range, &parts).ok_or(unclear)?);
        ranges.push(range.filter(|(low, high)| low < high));
    }
    let (moment, has_halves) = (check_fits(&field, value, &parts)?, parts.contains(&Part::Half));
    let mut wanted = Vec::new();
    for ((node, part), range) in boxes.iter().zip(parts.iter().copied()).zip(ranges) {
        let Some(number) = moment.number(part, has_halves) else { continue };
        if let Some((low, high)) = range.filter(|(low, high)| !(*low..=*high).contains(&number.into())) {
            let hint = format!("Its {} goes from {low} to {high}.", format!("{part:?}").to_lowercase());
            return Err(Error::invalid(format!("{value} is out of range for {}", field.label()), hint));
        }
        wanted.push((node, part, number));
    }
    for (node, part, number) in &wanted {
        focus::give(actor, node).await?;
        let keys = match part {
            Part::Half => ["a", "p"][*number as usize - 1].into(),
            Part::Year => format!("{number:04}"),
            _ => format!("{number:02}"),
        };
        let mut typist = Typist::new(actor, format!("set {}", field.label()), Purpose::Main);
        typist.type_text(&keys).await?;
        typist.finish().await;
    }
    read_back(actor, &field, async |now| {
        let mut shown = Vec::new();
        for (node, part) in boxes.iter().zip(&parts) {
            let Some(node) = now.tree.find(&node.id) else { return Ok(Verdict::Different) };
            let text = Some(text_of(actor, &node).await?).filter(|text| dates::number_in(text).is_some());
            shown.push((*part, text.or(node.number.map(|it| it.to_string())).unwrap_or_default()));
        }
        Ok(verify(Asked::Moment(moment), &Held::Parts(shown)))
    })
    .await
}

/// Leaving the field makes it show what it really holds, which this returns.
async fn enter_date(actor: &Actor<'_>, field: &Found, text: &str) -> Result<String> {
    focus::give(actor, field).await?;
    if !field.has_editable_text || !request::set(actor, field, Request::SetText(text.into())).await? {
        retype(actor, field, text).await?;
    }
    press_named(actor, "End Tab", &format!("set {}", field.label()), Purpose::Main).await?;
    text_of(actor, field).await
}

/// Finds out whether the day or the month comes first. The app could store a whole date, so it is given an unfinished
/// one in each order. A field rejects a stray key only while its text can still become a date.
async fn narrow_down(actor: &Actor<'_>, field: &Found, formats: Vec<Format>) -> Result<Vec<Format>> {
    let press = async |keys| press_named(actor, keys, &format!("set {}", field.label()), Purpose::Main).await;
    focus::give(actor, field).await?;
    // When the caret leaves one part for another, a field completes the date and stores it.
    press("End").await?;
    let mut fitting = Vec::new();
    for format in &formats {
        let text = format.unfinished_date();
        if field.has_editable_text && request::set(actor, field, Request::SetText(text.clone())).await? {
            press("x").await?;
            fitting.extend((text_of(actor, field).await? == text).then(|| format.clone()));
        }
    }
    Ok(if fitting.len() == 1 { fitting } else { formats })
}

/// `None` if the field shows no date or time.
pub(super) async fn set_written_date(
    actor: &Actor<'_>,
    field: &Found,
    value: &str,
) -> Result<Option<(Found, Delivered)>> {
    let before = text_of(actor, field).await?;
    let formats = Format::of(&before);
    let Some(first) = formats.first() else { return Ok(None) };
    let moment = check_fits(field, value, &first.parts())?;
    let formats = if formats.len() > 1 { narrow_down(actor, field, formats).await? } else { formats };
    // A field that takes any text reads it as it is left. Only ISO 8601 cannot be read in the wrong order.
    let text = if let [format] = &formats[..] { format.write(moment) } else { value.trim().into() };
    let shown = enter_date(actor, field, &text).await?;
    let verdict_by = |format: &Format| verify(Asked::Moment(moment), &Held::Parts(format.read(&shown)));
    let is_read = formats.len() == 1 || shown != before;
    if let Some(verdict) = formats.iter().map(verdict_by).find(|it| is_read && *it != Verdict::Different) {
        let now = actor.finder().reread(field).await?.unwrap_or_else(|| field.clone());
        return Ok(Some((now, Delivered::of(verdict))));
    }
    enter_date(actor, field, &before).await?;
    let message =
        format!("{} did not take {value}, and shows {}", field.label(), quote_short(&text_of(actor, field).await?, 60));
    Err(Error::new(Code::ActionFailed, message, "It may be out of the field's range, which the app does not tell."))
}
