//! Typing and pressing keys. Each key is judged by what has the focus at that moment.

use std::rc::Rc;

use aquarium_elements::{
    Found, Reach, Tree,
    effect::{self, Effect, Evidence},
};
use aquarium_protocols::{
    Code, Error, Result,
    element::State,
    keys::{Chord, Key, parse_keys},
    role::Role,
    text::prefix,
    window::WindowInfo,
};

use super::{
    Delivered, Driver, Target,
    input::{Input, Keys, Sent},
    keypad::Keypad,
    not_actionable,
};
use crate::{
    policy::{Piece, Purpose},
    source::Request,
};

/// The compositor is shown no more of a text than this at once.
const MAX_OFFERED_BYTES: usize = 8000;

fn plain(key: Key) -> Chord {
    Chord { modifiers: Vec::new(), key }
}

/// A run of keyboard input, which follows the focus from window to window.
pub(super) struct Typist<'a> {
    driver: &'a Driver<'a>,
    /// For the audit log, so never the text.
    description: String,
    purpose: Purpose,
    /// The window that got the last keys.
    window: Option<WindowInfo>,
    /// The last look at that window, until a key may have moved the focus.
    view: Option<Option<Rc<Tree>>>,
    /// While a line is part typed: how many characters of the whole text have gone.
    mid_line: Option<usize>,
    /// A box may get its Send button only once it has text. So after the first text, Enter takes one more look.
    send_button: SendButton,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum SendButton {
    NothingTyped,
    MayHaveCome,
    LookedFor,
}

impl Driver<'_> {
    pub(super) fn typist(&self, description: impl Into<String>, purpose: Purpose) -> Typist<'_> {
        Typist {
            driver: self,
            description: description.into(),
            purpose,
            window: None,
            view: None,
            mid_line: None,
            send_button: SendButton::NothingTyped,
        }
    }

    /// `description` goes into the audit log.
    pub async fn press_keys(&self, chords: &[Chord], description: String) -> Result<Delivered> {
        let mut typist = self.typist(description, Purpose::Main);
        typist.press(chords).await?;
        Ok(typist.finish().await)
    }

    /// Presses keys as a step of another action.
    pub(super) async fn press_named(&self, keys: &str, description: String, purpose: Purpose) -> Result<Delivered> {
        let mut typist = self.typist(description, purpose);
        typist.press(&parse_keys(keys)?).await?;
        Ok(typist.finish().await)
    }

    /// Gives a field the focus, with the caret at the end of its text.
    pub async fn focus_for_typing(&self, target: &Target<'_>) -> Result<Found> {
        let node = self.find(target).await?;
        if node.is(State::Readonly) {
            return Err(not_actionable(&node, "is read-only", "Type into a field that can be edited."));
        }
        let (node, was_moved) = self.give_focus(&Target::known(&node)).await?;
        if was_moved && (node.role == Role::Textbox || node.is_from_pixels()) {
            // Gaining the focus selects a field's text, or puts the caret wherever the click fell.
            let end = parse_keys(if node.is_multi_line() { "ctrl+End" } else { "End" })?;
            self.typist("move the caret", Purpose::Preparation).press(&end).await?;
        }
        Ok(node)
    }

    pub async fn type_text(&self, text: &str, field: Option<&Found>, then_enter: bool) -> Result<Delivered> {
        let into = field.map(|node| format!(" into {}", node.label())).unwrap_or_default();
        let mut typist = self.typist(format!("type{into}"), Purpose::Main);
        if self.gate.is_declared_irreversible() && (then_enter || text.ends_with('\n')) {
            typist.ask_about_sending().await?;
        }
        typist.type_text(text).await?;
        if then_enter {
            typist.type_text("\n").await?;
        }
        Ok(typist.finish().await)
    }
}

impl Typist<'_> {
    /// One question, before any text goes, for the text and the Enter that sends it.
    async fn ask_about_sending(&mut self) -> Result<()> {
        let window = self.driver.named_or_focused(None).await?;
        let effect = self.effect_of(&window, effect::Input::Key(&plain(Key::ENTER))).await?;
        let enter = self.piece(&effect, &window);
        let sets_off = enter.description.strip_prefix("press ").map(|what| format!(", which presses {what}"));
        let description = format!("{} and submit it with Enter{}", self.description, sets_off.unwrap_or_default());
        self.driver.foresee(&self.driver.piece(description, &Effect::EDITS, Purpose::Main, Some(&window))).await?;
        // Only the person's own answer covers the Enter. At L4 there is none, and none is needed.
        if !self.driver.gate.is_declared_irreversible() && enter.need.commits {
            self.driver.gate.cover(&enter);
        }
        Ok(())
    }

    fn piece<'w>(&self, effect: &Effect, window: &'w WindowInfo) -> Piece<'w> {
        let committing = self.driver.engine.commit_words.committing(effect);
        let description = match (committing, effect.presses()) {
            (Some(press), _) => format!("press {}", press.label),
            (None, [only]) if only.evidence == Evidence::Control => format!("press {}", only.label),
            _ => self.description.clone(),
        };
        self.driver.piece(description, effect, self.purpose, Some(window))
    }

    fn focused(&self) -> Option<Found> {
        self.view.as_ref()?.as_ref()?.focused()
    }

    /// Whether the last look still tells what a key does. Enter and Space rely on it only in a field that takes them as text.
    async fn is_view_current(&self, window: &WindowInfo, input: effect::Input<'_>) -> Result<bool> {
        if self.window.as_ref().is_some_and(|last| last.id != window.id) {
            return Ok(false);
        }
        let Some(view) = &self.view else { return Ok(false) };
        let focused = self.focused();
        let activating = match input {
            effect::Input::Key(chord) if chord.key.activates() => chord.key,
            effect::Input::Key(chord) if chord.holds(Key::ALT) || chord.key.is_delete() => {
                return Ok(view.is_none() || (chord.modifiers.is_empty() && focused.is_some_and(|it| it.is_editable())));
            }
            _ => return Ok(focused.is_none_or(|node| node.role != Role::Combobox)),
        };
        match focused {
            Some(field)
                if activating.is_enter()
                    && self.send_button == SendButton::MayHaveCome
                    && effect::is_small_box(&field) =>
            {
                Ok(false)
            }
            Some(field) if field.is_text_area() || (field.is_editable() && !activating.is_enter()) => {
                if self.window.is_some() && !field.is_text_area() {
                    self.driver.catch_up(window).await;
                }
                self.driver.is_focused(&field).await
            }
            _ => Ok(view.is_none() && !self.driver.engine.reader.is_warming_up(window, false)),
        }
    }

    async fn effect_of(&mut self, window: &WindowInfo, input: effect::Input<'_>) -> Result<Effect> {
        if !self.is_view_current(window, input).await? {
            let activates =
                matches!(input, effect::Input::Key(chord) if chord.key.activates() || chord.holds(Key::ALT));
            if self.window.is_some() && self.view.as_ref().is_none_or(Option::is_some) {
                // The keys before this one have to take effect first.
                self.driver.settle(self.window.as_ref()).await;
            }
            if self.send_button == SendButton::MayHaveCome
                && matches!(input, effect::Input::Key(it) if it.key.is_enter())
            {
                self.send_button = SendButton::LookedFor;
            }
            self.view = Some(match activates {
                true => self.driver.ready_tree(window, Reach::InView).await?,
                false => self.driver.tree(window.id, Reach::InView).await?,
            });
        }
        self.driver.effect_of_keys(window, self.view.iter().flatten().next(), input).await
    }

    /// Keys may follow the focus to what they open, but not to an app that merely lay beneath. A line stays in one app.
    async fn check_not_astray(&self, next: &WindowInfo) -> Result<()> {
        let Some(last) = self.window.as_ref().filter(|last| last.pid != next.pid) else { return Ok(()) };
        let has_closed = self.driver.window(last.id).await?.is_none();
        let (message, hint) = if has_closed && last.parent != Some(next.id) {
            let message = format!("{} closed, so the rest of the keys were not sent", last.label());
            (message, "Look at the windows. agent_list_apps shows how an app ended.")
        } else if let Some(typed) = self.mid_line {
            (
                format!("another app took the focus after {typed} characters"),
                "Look at what was typed, then type the rest.",
            )
        } else {
            return Ok(());
        };
        Err(Error::new(Code::ActionFailed, message, hint))
    }

    /// Sends one piece to the focused window, and waits for its receipt. `keys` is made once the focus is known.
    async fn send(&mut self, judged_as: effect::Input<'_>, keys: impl Fn(&Self) -> Keys) -> Result<Sent> {
        let driver = self.driver;
        loop {
            let window = driver.named_or_focused(None).await?;
            self.check_not_astray(&window).await?;
            let effect = self.effect_of(&window, judged_as).await?;
            let keys = keys(self);
            let is_insertion = matches!(keys, Keys::Insert(_));
            let Some(permit) =
                driver.gate.judge(&self.piece(&effect, &window), Input::Keyboard(window.id, keys)).await?
            else {
                self.view = None;
                continue;
            };
            if self.window.as_ref().is_none_or(|last| last.id != window.id) {
                driver.approach(Some(&window)).await?;
            }
            let sent = driver.send(permit).await?;
            if sent != Sent::Nothing {
                driver.receipt(Some(self.window.insert(window))).await?;
                if self.send_button == SendButton::NothingTyped
                    || matches!(judged_as, effect::Input::Key(it) if it.key == Key::TAB)
                {
                    self.send_button = SendButton::MayHaveCome;
                }
                return Ok(sent);
            }
            if is_insertion {
                return Ok(sent);
            }
            self.view = None;
            driver.check_time("the focus kept moving")?;
        }
    }

    /// Tells a trace of the text that `typing` sends, so that it can notice a password field.
    async fn observed<T>(&mut self, typing: impl AsyncFnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let Some(observer) = self.driver.observer else { return typing(self).await };
        let window = self.driver.named_or_focused(None).await?;
        observer.before_text(self.driver, &window).await;
        let outcome = typing(self).await;
        observer.after_text(self.driver, &window).await;
        outcome
    }

    async fn keypad(&mut self) -> Result<Option<Keypad>> {
        let window = self.driver.named_or_focused(None).await?;
        self.effect_of(&window, effect::Input::Key(&plain(Key::SHIFT))).await?;
        Ok(self.view.iter().flatten().find_map(Keypad::of))
    }

    fn check_can_take(&self, text: &str) -> Result<()> {
        let cuts_characters = self.view.iter().flatten().any(|tree| tree.profile.acting.cuts_characters);
        if cuts_characters && text.chars().any(|c| c.len_utf16() > 1) {
            let message = "this app's toolkit cannot take emoji and other rare characters from the keyboard";
            return Err(Error::new(
                Code::ActionNotSupported,
                message,
                "Set the clipboard, and paste it with agent_key.",
            ));
        }
        Ok(())
    }

    pub async fn type_text(&mut self, text: &str) -> Result<()> {
        let text = text.replace("\r\n", "\n");
        if self.keypad().await?.is_some() {
            return self.press(&text.chars().map(|c| plain(Key::from_char(c))).collect::<Vec<_>>()).await;
        }
        self.check_can_take(&text)?;
        let (mut rest, mut typed, length) = (&text[..], 0, text.chars().count());
        // Enter and Tab go alone, so that the gate sees the window as the text before them left it.
        while let Some(next) = rest.chars().next() {
            let line = rest.split(['\n', '\r', '\t']).next().unwrap_or_default();
            self.driver.check_time(&format!("{typed} of {length} characters"))?;
            let sent = if !line.is_empty() {
                self.observed(async |typist| typist.type_line(line, typed, length).await).await?;
                line.len()
            } else if let Some(inserted) = self.insert_where_enter_sends(rest).await? {
                inserted
            } else {
                let chord = plain(Key::from_char(next));
                self.send(effect::Input::Key(&chord), |_| Keys::Text { text: next.into(), by_word: false }).await?;
                self.note_key(&chord);
                1
            };
            typed += rest[..sent].chars().count();
            rest = &rest[sent..];
        }
        Ok(())
    }

    /// A line break within a text is a part of it. Where Enter may send the box, the lines are put in with no key.
    /// Answers how many bytes of `rest` went in that way.
    async fn insert_where_enter_sends(&mut self, rest: &str) -> Result<Option<usize>> {
        if !self.focused().is_some_and(|it| it.is_multi_line() && effect::is_small_box(&it)) {
            return Ok(None);
        }
        let lines = rest.split('\t').next().unwrap_or_default().trim_end_matches(['\n', '\r']);
        if lines.is_empty() {
            return Ok(None);
        }
        let window = self.driver.named_or_focused(None).await?;
        let effect = self.effect_of(&window, effect::Input::Key(&plain(Key::ENTER))).await?;
        let may_send = self.driver.engine.commit_words.committing(&effect).is_some();
        let Some(field) = self.focused().filter(|_| may_send) else { return Ok(None) };
        if !self.driver.minds_commits().await {
            return Ok(None);
        }
        if self.insert(lines).await? {
            return Ok(Some(lines.len()));
        }
        let (piece, request) = (self.piece(&Effect::EDITS, &window), Request::Insert(lines.into()));
        let went_in =
            field.has_editable_text && !field.is_of_browser() && self.driver.request(&field, &piece, request).await?;
        Ok(went_in.then_some(lines.len()))
    }

    async fn type_line(&mut self, mut rest: &str, mut typed: usize, length: usize) -> Result<()> {
        while !rest.is_empty() {
            self.driver.check_time(&format!("{typed} of {length} characters"))?;
            let (offered, space) = (prefix(rest, MAX_OFFERED_BYTES), plain(Key::SPACE));
            let judged_as =
                if rest.starts_with(' ') { effect::Input::Key(&space) } else { effect::Input::Text(offered) };
            // A space presses a button, and an app may move the focus to one at any key. So in a window with a tree,
            // each space is judged by itself, unless the text goes to a text area.
            let keys = |typist: &Self| {
                let by_word =
                    matches!(typist.view, Some(Some(_))) && !typist.focused().is_some_and(|it| it.is_text_area());
                let takes_text =
                    !by_word || typist.focused().is_some_and(|it| it.is_editable() || it.is_spreadsheet_cell());
                let end =
                    if takes_text { offered.len() } else { offered.find(' ').map_or(offered.len(), |at| at.max(1)) };
                Keys::Text { text: offered[..end].into(), by_word }
            };
            let Sent::Done(bytes) = self.send(judged_as, keys).await? else { continue };
            typed += rest[..bytes].chars().count();
            rest = &rest[bytes..];
            self.mid_line = (!rest.is_empty()).then_some(typed);
        }
        Ok(())
    }

    /// Puts text in the focused field without a key, so that a newline in it sends nothing. False if the field takes no
    /// such text, and then nothing was sent.
    pub async fn insert(&mut self, text: &str) -> Result<bool> {
        self.observed(async |typist| {
            let mut rest = text;
            while !rest.is_empty() {
                let offered = prefix(rest, MAX_OFFERED_BYTES);
                match typist.send(effect::Input::Text(offered), |_| Keys::Insert(offered.into())).await? {
                    Sent::Done(bytes) => rest = &rest[bytes..],
                    Sent::Nothing if rest.len() == text.len() => return Ok(false),
                    Sent::Nothing => {
                        let message = "the field lost the focus before it had all of the text";
                        return Err(Error::new(Code::ActionFailed, message, "Look at what it holds."));
                    }
                }
            }
            Ok(true)
        })
        .await
    }

    /// Forgets the last look if a key may have moved the focus to another widget.
    fn note_key(&mut self, chord: &Chord) {
        let (key, Some(Some(_))) = (chord.key, &self.view) else { return };
        let keeps_the_focus = |node: Found| {
            let takes_every_key = node.is_text_area() || node.is_spreadsheet_cell();
            let is_editing = key.moves_selection() || chord.modifiers == [Key::CTRL] && key == Key::from_char('a');
            (takes_every_key && chord.modifiers.is_empty() && key != Key::ESCAPE)
                || (is_editing && (node.is_editable() || node.is_row() || node.role == Role::Option))
                || (key.moves_selection() && matches!(node.role, Role::Slider | Role::Document))
        };
        let may_move_it = key.activates()
            || key.moves_selection()
            || [Key::TAB, Key::ESCAPE].contains(&key)
            || !chord.modifiers.is_empty();
        if may_move_it && !(chord.is_text() && key != Key::SPACE) && !self.focused().is_some_and(keeps_the_focus) {
            self.view = None;
        }
    }

    pub async fn press(&mut self, chords: &[Chord]) -> Result<()> {
        let mut keypad = self.keypad().await?;
        for (index, chord) in chords.iter().enumerate() {
            self.driver.check_time(&format!("{index} of {} keys", chords.len()))?;
            if let Some(keypad) = &mut keypad {
                keypad.make_way_for(self.driver, chord).await?;
            }
            let press =
                async |typist: &mut Self| typist.send(effect::Input::Key(chord), |_| Keys::Chord(chord.clone())).await;
            if chord.is_text() {
                self.observed(press).await?
            } else {
                press(self).await?
            };
            // A key that is repeated and chooses nothing, such as Tab, needs no new look each time.
            let is_harmless_repeat =
                chords.get(index + 1) == Some(chord) && !chord.key.activates() && !chord.key.moves_selection();
            if !is_harmless_repeat {
                self.note_key(chord);
            }
        }
        if let Some(keypad) = &mut keypad {
            keypad.await_release(self.driver).await?;
        }
        Ok(())
    }

    pub async fn hold(&mut self, key: Key) -> Result<()> {
        let chord = plain(key);
        let hold = async |typist: &mut Self| typist.send(effect::Input::Key(&chord), |_| Keys::Down(key)).await;
        if chord.is_text() { self.observed(hold).await } else { hold(self).await }.map(drop)
    }

    /// Every piece has had its receipt by now.
    pub async fn finish(&self) -> Delivered {
        self.driver.settle(self.window.as_ref()).await;
        Delivered::RECEIVED
    }
}
