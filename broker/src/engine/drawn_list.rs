//! Choosing from a combo box that draws its options, and does not describe them.

use aquarium_elements::{
    Found,
    effect::Effect,
    verify::{Asked, Held, Verdict, verify},
};
use aquarium_protocols::{Code, Error, Point, Rect, Result, text::quote_short};
use aquarium_sight::{Phrase, Picture};

use super::{Delivered, Driver, Spot, choose::no_such_option, input::Stroke, not_actionable};
use crate::policy::Purpose;

/// Less than a list's height, so that no option is passed over.
const NOTCHES: u32 = 5;

fn reads_as(line: &Phrase, name: &str) -> Verdict {
    verify(Asked::Option(name), &Held::Drawn(line.text.clone()))
}

/// One that only nearly matches may be another.
fn named<'a>(lines: &'a [Phrase], name: &str) -> Vec<&'a Phrase> {
    lines.iter().filter(|line| reads_as(line, name) <= Verdict::Respelled).collect()
}

impl Driver<'_> {
    async fn lines_in(&self, combo: &Found, area: Rect) -> Result<Vec<Phrase>> {
        let picture = self.picture_of(combo.window().id).await.and_then(|picture| picture.part(area));
        let Some(picture) = picture else { return Ok(Vec::new()) };
        let reading = self.engine.sight.read(picture.into(), |_: &Picture, _| true, self.deadline.cutoff());
        Ok(self.deadline.allowing_for(reading).await?.phrases)
    }

    /// `list` is the popup that the combo box has opened.
    pub(super) async fn pick_by_sight(&self, combo: &Found, list: Rect, name: &str) -> Result<()> {
        let option = self.find_by_sight(combo, list, name).await?;
        let description = format!("choose {} in {}", quote_short(&option.text, 60), combo.label());
        let piece = self.piece(description, &Effect::of_command(&option.text), Purpose::Main, Some(combo.window()));
        self.foresee(&piece).await?;
        let spot = Spot::Point(option.bounds.centre());
        self.keeping_target(self.stroke_and_finish(&spot, "click", Stroke::left_click(), Purpose::Main)).await.map(drop)
    }

    /// Turns the wheel to the end of the list, and then to its start.
    async fn find_by_sight(&self, combo: &Found, list: Rect, name: &str) -> Result<Phrase> {
        let (mut seen, mut lines) = (Vec::<String>::new(), self.lines_in(combo, list).await?);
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
            self.check_time(&format!("{} options", seen.len()))?;
            let wheel = Stroke::Wheel { notch: Point::new(0, 120 * direction), count: NOTCHES, modifiers: Vec::new() };
            let spot = Spot::Point(list.centre());
            let turning = self.stroke_and_finish(&spot, "scroll over", wheel, Purpose::Preparation);
            self.deadline.allowing_for(self.keeping_target(turning)).await?;
            let now = self.lines_in(combo, list).await?;
            if now.iter().map(|line| &line.text).eq(lines.iter().map(|line| &line.text)) {
                directions.pop();
            }
            lines = now;
        }
    }

    /// A misreading is likelier than a click on the wrong line, so words that differ only leave it unverified.
    pub(super) async fn read_by_sight(&self, combo: Found, name: &str) -> Result<(Found, Delivered)> {
        let area = combo.visible.ok_or_else(|| not_actionable(&combo, "has gone out of view", "Look at it."))?;
        let beside_its_arrow = Rect { width: area.width - area.height * 3 / 4, ..area };
        Ok(match named(&self.lines_in(&combo, beside_its_arrow).await?, name)[..] {
            [shown] => (combo.with_value(shown.text.clone()), Delivered::of(reads_as(shown, name))),
            _ => (combo, Delivered::RECEIVED),
        })
    }
}
