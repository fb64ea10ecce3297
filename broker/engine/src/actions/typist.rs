//! A run of keyboard input. Each key is judged by what has the focus at that moment.

use std::rc::Rc;

use aquarium_elements::{Found, Reach, Tree, effect, target};
use aquarium_protocols::{
    Code, Error, Result,
    keys::{Chord, Key},
    role::Role,
    text::prefix,
    window::WindowInfo,
};

use super::{Actor, keypad::Keypad, pointer::await_slide};
use crate::{
    Delivered,
    gate::Purpose,
    input::Act,
    ports::{Keys, Request, Sent},
    time::{Attempt, Limit},
};

/// The seat is offered no more of a text than this at once.
const MAX_OFFERED_BYTES: usize = 8000;
/// A longer run of keys is an edit, and would take seconds if each were held.
const MAX_HELD_KEYS: usize = 40;

/// It follows the focus from window to window.
pub(crate) struct Typist<'a> {
    actor: &'a Actor<'a>,
    /// For the audit log, so never the text.
    description: String,
    purpose: Purpose,
    /// The window that got the last keys.
    window: Option<WindowInfo>,
    /// That window's tree as it was last read, if it has one. Absent once a key may have moved the focus.
    view: Option<Option<Rc<Tree>>>,
    /// While a line is part typed: how many characters of the whole text have gone.
    mid_line: Option<usize>,
    /// A box may get its Send button only once it has text. So after the first text, Enter needs a fresh tree.
    send_button: SendButton,
    /// There are so few keys that each can be held down for a moment.
    is_unhurried: bool,
    /// The last key may have pressed a button of a dialog.
    may_have_answered: bool,
    /// The keys are the caller's own, so a shortcut among them may be for a command that the app has yet to enable.
    pub(super) awaits_commands: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum SendButton {
    NothingTyped,
    MayHaveCome,
    LookedFor,
}

impl<'a> Typist<'a> {
    pub fn new(actor: &'a Actor<'a>, description: impl Into<String>, purpose: Purpose) -> Self {
        let (description, send_button) = (description.into(), SendButton::NothingTyped);
        let (window, view, mid_line, is_unhurried, may_have_answered, awaits_commands) = Default::default();
        Self {
            actor,
            description,
            purpose,
            window,
            view,
            mid_line,
            send_button,
            is_unhurried,
            may_have_answered,
            awaits_commands,
        }
    }

    /// One question, before any text goes, for the text and the Enter that sends it.
    pub(super) async fn authorize_submit(&mut self) -> Result<()> {
        let window = self.look_for(Key::ENTER).await?;
        self.actor.sender.authorize_submit(&self.enter_in(&window).step(&self.description, self.purpose)).await
    }

    /// For a caller that has just asked the app where the focus is, and has a tree with the focus there. That spares a reading.
    pub fn go_by(&mut self, tree: Rc<Tree>) {
        self.view = Some(Some(tree));
    }

    fn tree(&self) -> Option<&Rc<Tree>> {
        self.view.as_ref()?.as_ref()
    }

    fn enter_in<'w>(&'w self, window: &'w WindowInfo) -> Act<'w> {
        Act::Keys(window, self.tree(), Keys::Chord(Key::ENTER.into()))
    }

    /// The window that has the focus, with a view of it that is fresh enough for `key`.
    async fn look_for(&mut self, key: Key) -> Result<WindowInfo> {
        let window = self.actor.desktop().named_or_focused(None).await?;
        self.refresh_view(&window, effect::Input::Key(&key.into())).await?;
        Ok(window)
    }

    fn focused(&self) -> Option<Found> {
        self.tree()?.focused()
    }

    /// A page's canvas leaves the focus on its document.
    fn may_be_polled(&self) -> bool {
        let has_canvas = |it: Found| it.role == Role::Document && it.descendants().any(|it| it.role == Role::Canvas);
        target::may_poll(self.focused().as_ref()) || self.focused().is_some_and(has_canvas)
    }

    /// Whether the last tree still tells what a key does. For Enter and Space it does only in a field that takes them
    /// as text.
    async fn is_view_current(&self, window: &WindowInfo, input: effect::Input<'_>) -> Result<bool> {
        if self.window.iter().chain(self.tree().map(|it| &it.window)).any(|last| last.id != window.id) {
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
                    self.actor.pages().sync(window).await;
                }
                Ok(self.actor.elements().is_focused(&field).await? == Some(true))
            }
            _ => Ok(view.is_none() && !self.actor.trees().is_awaited(window)),
        }
    }

    async fn refresh_view(&mut self, window: &WindowInfo, input: effect::Input<'_>) -> Result<()> {
        if self.is_view_current(window, input).await? {
            return Ok(());
        }
        let chord = if let effect::Input::Key(chord) = input { Some(chord) } else { None };
        if self.window.is_some() && self.view.as_ref().is_none_or(Option::is_some) {
            // The keys before this one have to take effect first.
            self.actor.sender.settle(self.window.as_ref()).await;
        }
        if self.send_button == SendButton::MayHaveCome && chord.is_some_and(|it| it.key.is_enter()) {
            self.send_button = SendButton::LookedFor;
        }
        self.view = Some(match chord.is_some_and(|it| it.key.activates() || it.holds(Key::ALT)) {
            true => self.actor.trees().ready(window, Reach::InView).await?,
            false => self.actor.trees().read(window.id, Reach::InView).await?,
        });
        Ok(())
    }

    /// Keys may follow the focus to what they open, but not to an app that merely lay beneath. A line stays in one app.
    async fn check_not_astray(&self, next: &WindowInfo) -> Result<()> {
        let Some(last) = self.window.as_ref().filter(|last| last.pid != next.pid) else { return Ok(()) };
        let has_closed = self.actor.desktop().window(last.id).await?.is_none();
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

    /// Sends one piece to the focused window, and waits for its receipt. `next` is how the piece starts, and `keys`
    /// makes it once the focus is known.
    async fn send(&mut self, next: effect::Input<'_>, keys: impl Fn(&Self) -> Keys) -> Result<Sent> {
        let actor = self.actor;
        let attempt = async || loop {
            let window = actor.desktop().named_or_focused(None).await?;
            self.check_not_astray(&window).await?;
            self.refresh_view(&window, next).await?;
            let keys = keys(self);
            let is_insertion = matches!(keys, Keys::Insert(_));
            let step = Act::Keys(&window, self.tree(), keys).step(&self.description, self.purpose);
            let Some(permit) = actor.sender.permit(&step).await? else {
                self.view = None;
                continue;
            };
            if self.window.as_ref().is_none_or(|last| last.id != window.id) {
                actor.sender.approach(Some(&window)).await?;
            }
            let sent = match self.is_unhurried && self.may_be_polled() {
                true => actor.sender.send_slowly(permit, &window).await?,
                false => actor.sender.send(permit).await?,
            };
            if sent != Sent::Nothing {
                self.window = Some(window);
            } else if !is_insertion {
                self.view = None;
                actor.clock().retry_at_once();
                return Ok(Attempt::NotYet(()));
            }
            return Ok(Attempt::Done(sent));
        };
        let Attempt::Done(sent) = actor.clock().retry(Limit::Deadline, attempt).await? else {
            let hint = "Look at what arrived, and send the rest once the focus stays.";
            return Err(Error::new(Code::Timeout, "the time ran out while the focus kept moving", hint));
        };
        if sent != Sent::Nothing {
            actor.sender.receipt(self.window.as_ref()).await?;
            if let Some(tree) = self.tree().filter(|it| it.embedded.is_some_and(|it| it.acting.handles_keys_late)) {
                actor.desktop().until_idle(&tree.window).await;
            }
            let presses = matches!(next, effect::Input::Key(it) if it.key.is_enter() || it.holds(Key::ALT));
            self.may_have_answered = presses && self.tree().is_some_and(|it| it.root().role == Role::Dialog);
            let is_tab = matches!(next, effect::Input::Key(it) if it.key == Key::TAB);
            if self.send_button == SendButton::NothingTyped || is_tab {
                self.send_button = SendButton::MayHaveCome;
            }
        }
        Ok(sent)
    }

    /// Tells a trace of the text that `typing` sends, so that it can notice a password field.
    async fn traced<T>(&mut self, typing: impl AsyncFnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let Some(tracer) = self.actor.tracer else { return typing(self).await };
        let window = self.actor.desktop().named_or_focused(None).await?;
        tracer.before_text(self.actor, &window).await;
        let outcome = typing(self).await;
        tracer.after_text(self.actor, &window).await;
        outcome
    }

    async fn keypad(&mut self) -> Result<Option<Keypad>> {
        self.look_for(Key::SHIFT).await?;
        Ok(self.tree().and_then(Keypad::of))
    }

    /// Whether keys would bring the focused window other characters than those of a text.
    pub async fn would_garble(&mut self, text: &str) -> Result<bool> {
        if text.chars().all(|c| c.len_utf16() == 1) {
            return Ok(false);
        }
        let window = self.look_for(Key::SHIFT).await?;
        Ok(match self.tree().map(|tree| &tree.profile.acting) {
            Some(acting) if acting.cuts_characters_on_wayland && !window.x11 => {
                !self.actor.desktop().state().await?.is_taking_text
            }
            acting => acting.is_some_and(|it| it.cuts_characters),
        })
    }

    async fn check_can_take(&mut self, text: &str) -> Result<()> {
        if self.would_garble(text).await? {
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
            return self.press(&text.chars().map(|c| Chord::from(Key::from_char(c))).collect::<Vec<_>>()).await;
        }
        self.check_can_take(&text).await?;
        let (mut rest, mut typed, length) = (&text[..], 0, text.chars().count());
        // Enter and Tab go alone, so that the gate sees the window as the text before them left it.
        while let Some(next) = rest.chars().next() {
            let line = rest.split(['\n', '\r', '\t']).next().unwrap_or_default();
            self.actor.clock().check_time(&format!("{typed} of {length} characters"))?;
            let sent = if !line.is_empty() {
                self.traced(async |typist| typist.type_line(line, typed, length).await).await?;
                line.len()
            } else if let Some(inserted) = self.insert_where_enter_sends(rest).await? {
                inserted
            } else {
                let chord = Chord::from(Key::from_char(next));
                _ = self.send(effect::Input::Key(&chord), |_| Keys::Text { text: next.into(), by_word: false }).await?;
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
        let (window, judge) = (self.look_for(Key::ENTER).await?, self.actor.sender.judge());
        let may_send = judge.would_commit(&self.enter_in(&window)).await? && judge.minds_commits().await;
        let Some(field) = self.focused().filter(|_| may_send) else { return Ok(None) };
        if self.insert(lines).await? {
            return Ok(Some(lines.len()));
        }
        let inserting =
            self.actor.sender.request(&field, Request::Insert(lines.into()), self.description.clone(), self.purpose);
        let went_in = field.has_editable_text && !field.is_of_browser() && inserting.await?;
        Ok(went_in.then_some(lines.len()))
    }

    async fn type_line(&mut self, mut rest: &str, mut typed: usize, length: usize) -> Result<()> {
        while !rest.is_empty() {
            self.actor.clock().check_time(&format!("{typed} of {length} characters"))?;
            let (offered, space) = (prefix(rest, MAX_OFFERED_BYTES), Chord::from(Key::SPACE));
            let next = if rest.starts_with(' ') { effect::Input::Key(&space) } else { effect::Input::Text(offered) };
            // A space presses a button, and an app may move the focus to one at any key. So in a window with a tree,
            // each space is judged by itself, unless the text goes to a text area.
            let keys = |typist: &Self| {
                let by_word = typist.tree().is_some() && !typist.focused().is_some_and(|it| it.is_text_area());
                let takes_text =
                    !by_word || typist.focused().is_some_and(|it| it.is_editable() || it.is_spreadsheet_cell());
                let end =
                    if takes_text { offered.len() } else { offered.find(' ').map_or(offered.len(), |at| at.max(1)) };
                Keys::Text { text: offered[..end].into(), by_word }
            };
            let Sent::Done(bytes) = self.send(next, keys).await? else { continue };
            typed += rest[..bytes].chars().count();
            rest = &rest[bytes..];
            self.mid_line = (!rest.is_empty()).then_some(typed);
        }
        Ok(())
    }

    /// Puts text in the focused field without a key, so that a newline in it sends nothing. False if the field takes no
    /// such text, and then nothing was sent.
    pub async fn insert(&mut self, text: &str) -> Result<bool> {
        self.traced(async |typist| {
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

    /// Forgets the last tree if a key may have moved the focus to another widget.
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
        let first_focus = self.focused();
        self.is_unhurried = chords.len() <= MAX_HELD_KEYS;
        for (index, chord) in chords.iter().enumerate() {
            self.actor.clock().check_time(&format!("{index} of {} keys", chords.len()))?;
            if let Some(keypad) = &mut keypad {
                keypad.make_way_for(self.actor, chord).await?;
            }
            let is_repeat = chords[..index].last() == Some(chord);
            if let Some(since) = self.actor.engine().sent.last_receipt.get()
                && self.awaits_commands
                && chord.is_shortcut()
                && !is_repeat
            {
                self.actor
                    .reaction()
                    .await_commands(&self.actor.desktop().named_or_focused(None).await?, since)
                    .await?;
            }
            let press =
                async |typist: &mut Self| typist.send(effect::Input::Key(chord), |_| Keys::Chord(chord.clone())).await;
            _ = if chord.is_text() { self.traced(press).await? } else { press(self).await? };
            // A key that is repeated and chooses nothing, such as Tab, needs no new tree each time.
            let is_harmless_repeat =
                chords.get(index + 1) == Some(chord) && !chord.key.activates() && !chord.key.moves_selection();
            if !is_harmless_repeat {
                self.note_key(chord);
            }
        }
        await_slide(self.actor, first_focus.as_ref()).await?;
        if let Some(keypad) = &mut keypad {
            keypad.await_release(self.actor).await?;
        }
        Ok(())
    }

    pub(super) async fn hold(&mut self, key: Key) -> Result<()> {
        let chord = Chord::from(key);
        let hold = async |typist: &mut Self| typist.send(effect::Input::Key(&chord), |_| Keys::Down(key)).await;
        if chord.is_text() { self.traced(hold).await } else { hold(self).await }.map(drop)
    }

    /// Every piece has had its receipt by now.
    pub async fn finish(&self) -> Delivered {
        if let Some(dialog) = self.window.as_ref().filter(|_| self.may_have_answered) {
            let _ = self.actor.reaction().await_button(dialog).await;
        }
        self.actor.sender.settle(self.window.as_ref()).await
    }
}
