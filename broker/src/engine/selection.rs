//! Selecting text, reading what is selected, and putting text in its place.

use std::ops::Range;

use aquarium_elements::{Found, Presence, Reach, effect::Effect, text::WholeText, verify::Asked};
use aquarium_protocols::{
    Code, Error, Result,
    element::State,
    limits::{MAX_KEY_PRESSES, MAX_READ_CHARS},
    role::Role,
    text::quote_short,
    tools::input::Side,
};

use super::{Delivered, Driver, Target, drawn::only_drawn};
use crate::{policy::Purpose, source::Request};

const MAX_CARET_ROUNDS: usize = 40;
/// A browser pads each character beyond the BMP with this, so that its offsets count UTF-16 units.
const PADDING: char = '\u{feff}';

/// Where `wanted` occurs in a toolkit's text, in that toolkit's offsets.
fn occurrences(text: &str, wanted: &str, counts_utf16: bool) -> Vec<Range<i32>> {
    let pad = |c: char| std::iter::once(c).chain((c.len_utf16() > 1 && text.contains(PADDING)).then_some(PADDING));
    let wanted: String = wanted.chars().flat_map(pad).collect();
    let length = |part: &str| if counts_utf16 { part.encode_utf16().count() } else { part.chars().count() } as i32;
    let (mut counted, mut offset) = (0, 0);
    let place = |(at, _): (usize, &str)| {
        offset += length(&text[std::mem::replace(&mut counted, at)..at]);
        offset..offset + length(&wanted)
    };
    text.match_indices(&wanted).map(place).collect()
}

/// The keys that take the caret across `text`: by lines while there are several, and then by characters.
fn caret_keys(text: &str, is_forward: bool, modifier: &str) -> String {
    let (key, count) = match text.matches('\n').count() {
        lines @ 2.. => (if is_forward { "Down" } else { "Up" }, lines - 1),
        _ => (if is_forward { "Right" } else { "Left" }, text.chars().count().max(1)),
    };
    format!("{modifier}{key} ").repeat(count.min(MAX_KEY_PRESSES))
}

/// The elements within one that have text of their own. What a field holds is not listed again under it.
fn texts_in(root: &Found) -> Vec<Found> {
    let is_field = |it: &Found| it.has_text && (it.role == Role::Textbox || it.role == Role::Terminal);
    let is_own = |it: &Found| !it.ancestors().any(|above| above.index >= root.index && is_field(&above));
    root.self_and_descendants()
        .filter(|it| it.has_text && it.presence != Presence::InClosedMenu && is_own(it))
        .collect()
}

impl Driver<'_> {
    async fn occurrences_in(&self, root: &Found, text: &str) -> Result<Vec<(Found, Range<i32>)>> {
        let (mut found, trimmed) = (Vec::new(), text.trim());
        let may_hold = |it: &Found| {
            it.is_text_cut || [Some(&it.name), it.value.as_ref()].iter().flatten().any(|it| it.contains(trimmed))
        };
        for node in texts_in(root).into_iter().filter(may_hold) {
            let whole = self.ask(&node, self.source().text_between(&node, 0..MAX_READ_CHARS as i32)).await?;
            let places = occurrences(&whole.unwrap_or_default(), text, node.profile.reading.counts_utf16);
            // A page may give the same words for a holder and for the run of text in it.
            if !places.is_empty() && node.profile.reading.has_text_runs {
                found.retain(|(outer, _): &(Found, _)| !outer.contains(&node));
            }
            found.extend(places.into_iter().map(|place| (node.clone(), place)));
        }
        Ok(found)
    }

    /// With no target, it looks in the field or the document that has the focus, and then in the whole window.
    async fn places_of(
        &self,
        text: &str,
        target: Option<&Target<'_>>,
        window: Option<&str>,
    ) -> Result<(Found, Vec<(Found, Range<i32>)>)> {
        let root = match target {
            Some(target) => self.with_all_inside(self.unobstructed(target).await?).await?.0,
            None => self.required_tree(&self.window_to_read(window).await?, Reach::Everything).await?.root(),
        };
        if root.is_from_pixels() {
            return Err(only_drawn(
                &root,
                "its letters have no known places",
                "Double-click a word, or drag by x and y.",
            ));
        }
        let focused = root.tree.focused().filter(|_| target.is_none());
        let document = focused
            .iter()
            .flat_map(Found::self_and_ancestors)
            .find(|it| matches!(it.role, Role::Textbox | Role::Document));
        for scope in document.iter().chain([&root]) {
            let found = self.occurrences_in(scope, text).await?;
            if !found.is_empty() {
                return Ok((root.clone(), found));
            }
        }
        Ok((root, Vec::new()))
    }

    /// Returns the element that holds the text, and how often the text occurs.
    pub async fn select_text(
        &self,
        text: &str,
        (target, window): (Option<&Target<'_>>, Option<&str>),
        occurrence: usize,
        caret: Option<Side>,
    ) -> Result<(Found, usize, Delivered)> {
        let (root, found) = self.places_of(text, target, window).await?;
        let Some((node, place)) = found.get(occurrence - 1).cloned() else {
            let (message, hint) = match found.len() {
                0 if root.is(State::Password) => ("is a password, which is never read".into(), "Press ctrl+a."),
                0 => (
                    format!("does not have the text {}", quote_short(text, 80)),
                    "Give it exactly as agent_read shows it, and within one line of that.",
                ),
                count => (format!("has that text only {count} times"), "Give a lower occurrence."),
            };
            return Err(Error::new(Code::ElementNotFound, format!("{} {message}", root.label()), hint));
        };
        let piece = self.piece(
            format!("select text in {}", node.label()),
            &Effect::Nothing,
            Purpose::Main,
            Some(node.window()),
        );
        self.foresee(&piece).await?;
        // Later keys are to go where the selection is.
        let takes_keys = node
            .self_and_ancestors()
            .filter(|it| it.is_editable())
            .find(|it| it.role == Role::Textbox || !it.is_in_page());
        let has_keys = takes_keys.is_some();
        match takes_keys {
            Some(field) => _ = self.give_focus(&Target::known(&field)).await?,
            None => self.focus_window(self.unobstructed(&Target::known(&node)).await?.window()).await?,
        }
        let place = match caret {
            Some(Side::Before) => place.start..place.start,
            Some(Side::After) => place.end..place.end,
            None => place,
        };
        self.request(&node, &piece, Request::Select(place.clone())).await?;
        self.settle(Some(node.window())).await;
        if has_keys && !node.is_of_browser() && self.selection_in(&node).await? != place {
            self.select_by_keys(&node, &place).await?;
        }
        let is_as_asked = async |now: &Found| Ok(self.selection_in(now).await? == place);
        let reading = self.await_reading(&node, is_as_asked).await?;
        if !reading.is_as_asked() {
            let message = format!("the app did not select that in {}", node.label());
            return Err(Error::new(Code::ActionFailed, message, "Drag over it, or use shift and the arrow keys."));
        }
        Ok((reading.node, found.len(), Delivered::READ_BACK))
    }

    async fn selection_in(&self, node: &Found) -> Result<Range<i32>> {
        Ok(self.ask(node, self.source().selection(node)).await?.unwrap_or(-1..-1))
    }

    /// For a toolkit that ignores the request. A key may move by several characters, so each round looks again.
    async fn select_by_keys(&self, node: &Found, place: &Range<i32>) -> Result<()> {
        for (modifier, goal) in [("", place.start), ("shift+", place.end)] {
            for _ in 0..MAX_CARET_ROUNDS {
                let now = self.selection_in(node).await?;
                if now.end == goal && (now.is_empty() || !modifier.is_empty()) {
                    break;
                }
                let between = self.ask(node, self.source().text_between(node, now.end.min(goal)..now.end.max(goal)));
                let keys = caret_keys(&between.await?.unwrap_or_default(), now.end <= goal, modifier);
                self.press_named(&keys, format!("select text in {}", node.label()), Purpose::Main).await?;
            }
        }
        Ok(())
    }

    pub async fn selected_text(&self, root: &Found) -> Result<WholeText> {
        if root.is_from_pixels() {
            return Err(only_drawn(
                root,
                "its selection is not known",
                "Read the primary selection with agent_clipboard.",
            ));
        }
        let (mut parts, mut last) = (Vec::new(), None::<Found>);
        let focused = root.tree.focused().filter(|it| root.parent.is_none() && it.role == Role::Textbox);
        let is_run = |node: &Found| !node.profile.reading.has_text_runs || node.descendants().all(|it| !it.has_text);
        for node in texts_in(focused.as_ref().unwrap_or(root)).into_iter().filter(is_run) {
            let selection = self.ask(&node, self.source().selection(&node)).await?.unwrap_or_default();
            if !selection.is_empty() {
                let text = self.ask(&node, self.source().text_between(&node, selection)).await?.unwrap_or_default();
                let is_below =
                    |last: &Found| last.bounds.zip(node.bounds).is_none_or(|(a, b)| a.bottom() <= b.centre().y);
                parts.extend(last.as_ref().is_some_and(is_below).then(|| "\n".to_owned()));
                parts.push(text.replace([PADDING, '\u{fffc}'], ""));
                last = Some(node);
            }
        }
        Ok(WholeText { text: parts.concat(), doubt: root.gap_inside().map(aquarium_elements::Gap::reason) })
    }

    /// Hands text to the focused field whole, so that no key sets anything off.
    pub async fn type_literally(&self, text: &str, field: Option<&Found>) -> Result<Delivered> {
        let (text, window) = (text.replace("\r\n", "\n"), self.allowed_window(None).await?);
        let focused = self.ready_tree(&window, Reach::InView).await?.and_then(|tree| tree.focused());
        let field = focused.or(field.cloned()).filter(|it| it.is_editable() && it.has_text);
        let takes_lines = |it: &Found| it.is_multi_line() || !it.profile.reading.describes_fields;
        if text.contains(['\n', '\r']) && !field.as_ref().is_some_and(takes_lines) {
            let message = "what has the focus could take a newline for Enter";
            return Err(Error::new(Code::ActionNotSupported, message, "Type into a text area, or leave literal out."));
        }
        let description = field.as_ref().map_or("type".into(), |field| format!("type into {}", field.label()));
        let takes_requests = |it: &&Found| it.has_editable_text && !it.is_of_browser() && !it.is(State::Password);
        if let Some(field) = field.as_ref().filter(takes_requests) {
            let piece = self.piece(description, &Effect::EDITS, Purpose::Main, Some(&window));
            let before = self.whole_text(field).await?.text;
            self.request(field, &piece, Request::Insert(text.clone())).await?;
            self.settle(Some(&window)).await;
            // A document may have made several paragraphs of it.
            let wanted =
                if field.role == Role::Paragraph { text.lines().next().unwrap_or_default().trim() } else { &text };
            let asked = Asked::Insertion { text: wanted, before: &before };
            let (_, delivered) = self.read_back(field, async |now| self.holds_text(now, asked).await).await?;
            return Ok(if wanted == text { delivered } else { Delivered::RECEIVED });
        }
        let mut typist = self.typist(description, Purpose::Main);
        if !typist.insert(&text).await? {
            let message = "what has the focus takes text only as keys";
            return Err(Error::new(
                Code::ActionNotSupported,
                message,
                "Set the clipboard, and paste it with agent_key.",
            ));
        }
        Ok(typist.finish().await)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_caret_goes_by_lines_and_then_by_characters() {
        assert_eq!(caret_keys("a\nb\nc\nd", false, ""), "Up Up ");
        assert_eq!(caret_keys("é\n", true, "shift+"), "shift+Right shift+Right ");
    }

    #[test]
    fn offsets_are_the_toolkits_own() {
        assert_eq!(occurrences("😀 a a", "a", false), [2..3, 4..5]);
        assert_eq!(occurrences("😀 a a", "a", true), [3..4, 5..6]);
        assert_eq!(occurrences("😀\u{feff} a 😀\u{feff} a", "😀 a", false), [0..4, 5..9]);
    }
}
