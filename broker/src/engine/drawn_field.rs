//! Filling in a field that is only drawn, by the label beside it.

use std::time::Duration;

use aquarium_elements::{
    Found,
    verify::{Asked, Held, Verdict, verify},
};
use aquarium_protocols::{Code, Error, Point, Rect, Result, keys::parse_keys};
use aquarium_sight::{Cutting, Picture, fields};
use tokio::time::Instant;

use super::{Delivered, Driver, Spot, drawn::only_drawn, input::Stroke};
use crate::policy::Purpose;

/// A caret shows for no longer than this at a time.
const BLINK: Duration = Duration::from_millis(800);

fn unread(words: &Found) -> Error {
    Error::new(
        Code::ActionFailed,
        format!("the field of {} could not be read back", words.label()),
        "Look at the window.",
    )
}

impl Driver<'_> {
    /// Clicks into the field that the words name or are in, and returns where that is.
    pub(super) async fn enter_drawn_field(&self, words: &Found) -> Result<Rect> {
        let no_field = || {
            let hint = "Click it, or click into the field by x and y; then type with no target.";
            only_drawn(words, "it needs a one-line field beside or below it, and none is seen", hint)
        };
        let (_, picture) = self.readable_picture(words.window().id).await?.ok_or_else(no_field)?;
        let label = words.bounds.filter(|_| words.parent.is_some()).ok_or_else(no_field)?;
        // Whatever lies outside the blank part of a tree may be in the way too.
        let all = self.drawn_tree(words.window().id, Vec::new()).await?.ok_or_else(no_field)?;
        let others: Vec<Rect> = all.all().skip(1).filter_map(|it| it.bounds).filter(|it| *it != label).collect();
        let field = fields::field_around(&picture, label).or_else(|| fields::field_of(&picture, label, &others));
        let field = field.ok_or_else(no_field)?;
        // Its text is at its start, and it may have an arrow or a button at its end.
        let point =
            Point::new(field.x + (field.width * 3 / 4).min(field.width - 2 * field.height).max(1), field.centre().y);
        let spot = Spot::InWindow(words.window().id, point);
        self.stroke_and_finish(&spot, "click into the field", Stroke::left_click(), Purpose::Preparation).await?;
        self.engine.set_highlight(None, Some(field));
        Ok(field)
    }

    async fn look_of(&self, words: &Found, field: Rect) -> Result<Option<Cutting>> {
        let picture = self.readable_picture(words.window().id).await?;
        Ok(picture.and_then(|(_, picture)| Cutting::of(&picture, field.grown_by(-2))))
    }

    async fn text_in(&self, words: &Found, field: Rect) -> Result<String> {
        let Some((_, picture)) = self.readable_picture(words.window().id).await? else { return Err(unread(words)) };
        let reading = self.read_pixels(&picture, move |_: &Picture, it| field.contains(it.centre())).await?;
        let texts: Vec<String> = reading.phrases.into_iter().map(|it| it.text).collect();
        if reading.gap.is_some() { Err(unread(words)) } else { Ok(texts.join(" ")) }
    }

    /// A misreading is likelier than a lost key, so text that differs only leaves it unverified.
    pub(super) async fn set_drawn(&self, words: Found, value: &str) -> Result<(Found, Delivered)> {
        if value.parse::<bool>().is_ok() || value.contains(['\n', '\r', '\t']) {
            return Err(only_drawn(&words, "only one line of text can be set by it", "Click it, or type."));
        }
        let field = self.enter_drawn_field(&words).await?;
        let before = self.look_of(&words, field).await?;
        let mut typist = self.typist(format!("set the field of {}", words.label()), Purpose::Main);
        // Not every toolkit selects all with Ctrl+A.
        typist.press(&parse_keys("End shift+Home BackSpace")?).await?;
        typist.type_text(value).await?;
        typist.finish().await;
        let (mut watch, caret_gone) = (self.watch(), Instant::now() + BLINK);
        let mut shown = self.text_in(&words, field).await?;
        // The caret may hide a part of the last letter.
        let verdict = |shown: &String| verify(Asked::Text(value), &Held::Drawn(shown.clone()));
        while verdict(&shown) != Verdict::Equal && watch.next_before(caret_gone).await {
            shown = self.text_in(&words, field).await?;
        }
        let verdict = verdict(&shown);
        if verdict == Verdict::Unknown && before.is_some() && self.look_of(&words, field).await? == before {
            let message = format!("the field of {} looks as it did before", words.label());
            return Err(Error::new(
                Code::ActionFailed,
                message,
                "It may be read-only or disabled; look at the window.",
            ));
        }
        Ok((words.with_value(shown), Delivered::of(verdict)))
    }
}
