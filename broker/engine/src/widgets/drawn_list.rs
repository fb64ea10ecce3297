//! Choosing from a combo box that draws its options, and does not describe them.

use aquarium_elements::{
    Found,
    verify::{Asked, Held, Verdict, verify},
};
use aquarium_protocols::{Code, Error, Point, Rect, Result, text::quote_short};
use aquarium_sight::{Phrase, Picture};

use super::choice::no_such_option;
use crate::{
    Actor, Delivered,
    actions::{Spot, outside, pointer::stroke_and_finish},
    gate::Purpose,
    not_actionable,
    ports::Stroke,
};

/// It scrolls by less than a list's height, so that no option is passed over.
const NOTCHES: u32 = 5;

fn reads_as(line: &Phrase, name: &str) -> Verdict {
    verify(Asked::Option(name), &Held::Drawn(line.text.clone()))
}

/// A line that only nearly matches may be another option, so it does not count.
fn named<'a>(lines: &'a [Phrase], name: &str) -> Vec<&'a Phrase> {
    lines.iter().filter(|line| reads_as(line, name) <= Verdict::Respelled).collect()
}

async fn lines_in(actor: &Actor<'_>, combo: &Found, area: Rect) -> Result<Vec<Phrase>> {
    let picture = actor.desktop().picture(combo.window().id).await.and_then(|picture| picture.part(area));
    let Some(picture) = picture else { return Ok(Vec::new()) };
    Ok(actor.pixels().read(&picture.into(), |_: &Picture, _| true).await?.phrases)
}

/// `list` is the popup that the combo box has opened.
pub(super) async fn pick_by_sight(actor: &Actor<'_>, combo: &Found, list: Rect, name: &str) -> Result<()> {
    let option = find_by_sight(actor, combo, list, name).await?;
    let description = format!("choose {} in {}", quote_short(&option.text, 60), combo.label());
    outside::authorize(actor, description, &option.text, combo.window()).await?;
    let spot = Spot::Point(option.bounds.centre());
    actor.aside(stroke_and_finish(actor, &spot, "click", Stroke::LEFT_CLICK, Purpose::Main)).await.map(drop)
}

/// Turns the wheel to the end of the list, and then to its start.
async fn find_by_sight(actor: &Actor<'_>, combo: &Found, list: Rect, name: &str) -> Result<Phrase> {
    let (mut seen, mut lines) = (Vec::<String>::new(), lines_in(actor, combo, list).await?);
    let mut directions = vec![-1, 1];
    loop {
        // A line that the list's edge cuts may read as another.
        let is_whole = |line: &&Phrase| list.grown_by(-line.bounds.height / 2).encloses(line.bounds);
        match named(&lines, name).into_iter().filter(is_whole).collect::<Vec<_>>()[..] {
            [] => {}
            [only] => return Ok(only.clone()),
            _ => {
                let message = format!("several options of {} read as {}", combo.label(), quote_short(name, 60));
                let hint = "Click it, take a screenshot, and click the option by x and y.";
                return Err(Error::new(Code::AmbiguousTarget, message, hint));
            }
        }
        let texts = lines.iter().filter(is_whole).map(|line| line.text.clone());
        seen.extend(texts.filter(|text| !seen.contains(text)).collect::<Vec<_>>());
        let Some(&direction) = directions.last() else {
            let absent = no_such_option(combo, &seen, name);
            let suggestion = format!("{} They were read from pixels.", absent.suggestion);
            return Err(Error { suggestion, ..absent });
        };
        actor.clock().check_time(&format!("{} options", seen.len()))?;
        let wheel = Stroke::Wheel { notch: Point::new(0, 120 * direction), count: NOTCHES, modifiers: Vec::new() };
        let spot = Spot::Point(list.centre());
        let turning = stroke_and_finish(actor, &spot, "scroll over", wheel, Purpose::Preparation);
        actor.aside(turning).await?;
        let now = lines_in(actor, combo, list).await?;
        if now.iter().map(|line| &line.text).eq(lines.iter().map(|line| &line.text)) {
            directions.pop();
        }
        lines = now;
    }
}

/// A misreading is likelier than a click on the wrong line, so words that differ only leave it unverified.
pub(super) async fn read_by_sight(actor: &Actor<'_>, combo: Found, name: &str) -> Result<(Found, Delivered)> {
    let area = combo.visible.ok_or_else(|| not_actionable(&combo, "has gone out of view", "Look at it."))?;
    let beside_its_arrow = Rect { width: area.width - area.height * 3 / 4, ..area };
    Ok(match named(&lines_in(actor, &combo, beside_its_arrow).await?, name)[..] {
        [shown] => (combo.with_value(shown.text.clone()), Delivered::of(reads_as(shown, name))),
        _ => (combo, Delivered::of(Verdict::Unknown)),
    })
}
