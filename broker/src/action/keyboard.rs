//! Typing and pressing keys, with the gate consulted before each Enter or Space that would press something.

use std::time::Duration;

use aquarium_compositor::Desktop;
use aquarium_protocols::{
    Code, Error, Result,
    keys::{Chord, Key},
    role::Role,
    window::WindowInfo,
};
use tokio::time::Instant;

use super::{Input, Watch, aim::is_pressable, settle, windows};
use crate::{
    a11y::{self, Found, Reach, Toolkit},
    dispatch::Context,
    policy::gate::{self, Deed},
    trace,
};

const QT_BUTTON_PRESS: Duration = Duration::from_millis(120);

/// A run of keyboard input, which follows the focus from window to window.
pub struct Typist<'a> {
    context: &'a Context<'a>,
    /// For the audit log, so never the text.
    description: String,
    /// A field that takes Enter and Space as text, while it keeps the focus.
    text_area: Option<Found>,
    input: Option<(WindowInfo, Input<'a>)>,
    /// While a line is part typed: how many characters of the whole text have gone.
    mid_line: Option<usize>,
}

impl<'a> Typist<'a> {
    pub fn new(context: &'a Context<'a>, description: impl Into<String>) -> Self {
        Self { context, description: description.into(), text_area: None, input: None, mid_line: None }
    }

    /// What Enter or Space would press.
    async fn pressed_by(&mut self, window: &WindowInfo, has_enter: bool) -> Result<Option<Found>> {
        if let Some(area) = &self.text_area
            && window.id == area.window().id
            && a11y::ask(self.context, window, area.object.is_focused()).await?
        {
            return Ok(None);
        }
        let Some(tree) = a11y::ready_tree(self.context, window, Reach::InView).await? else { return Ok(None) };
        let focused = tree.focused();
        self.text_area =
            focused.clone().filter(|it| it.role == Role::Terminal || (it.is_editable() && it.is_multi_line()));
        let by_default = || tree.all().find(|node| node.is_default()).filter(|_| has_enter && self.text_area.is_none());
        Ok(focused.filter(is_pressable).or_else(by_default))
    }

    /// Keys may follow the focus to what they open, but not to an app that merely lay beneath. A line stays in one app.
    async fn check_not_astray(&self, next: &WindowInfo) -> Result<()> {
        let Some((last, _)) = self.input.as_ref().filter(|(it, _)| it.pid != next.pid) else { return Ok(()) };
        let id = last.id;
        let has_closed = self.context.session.desktop(move |desktop| desktop.window(id)).await?.is_none();
        let (message, hint) = if has_closed && last.parent != Some(next.id) {
            let message = format!("{} closed, so the rest of the keys were not sent", last.label());
            (message, "Look at the windows. agent_list_apps shows how an app ended.")
        } else if let Some(typed) = self.mid_line {
            let message = format!("another app took the focus after {typed} characters");
            (message, "Look at what was typed, then type the rest.")
        } else {
            return Ok(());
        };
        Err(Error::new(Code::ActionFailed, message, hint))
    }

    /// Passes the gate for the next keys, and returns the way to the focused window.
    async fn way_in(&mut self, keys: impl Iterator<Item = Key> + Clone) -> Result<&(WindowInfo, Input<'a>)> {
        let context = self.context;
        let has_enter = keys.clone().any(|key| key.activates() && key != Key::SPACE);
        let activates = keys.into_iter().any(Key::activates);
        let (window, permit) = loop {
            let window = windows::named_or_focused(context, None).await?;
            self.check_not_astray(&window).await?;
            let pressed = if activates { self.pressed_by(&window, has_enter).await? } else { None };
            let description =
                pressed.as_ref().map_or_else(|| self.description.clone(), |it| format!("press {}", it.label()));
            let deed = Deed {
                description,
                presses: pressed.iter().map(|it| it.name.as_str()).collect(),
                window: Some(&window),
            };
            let permit = gate::permit(context, deed).await?;
            if !permit.took_asking {
                break (window, permit);
            }
        };
        context.spend_consent();
        let input = match self.input.take() {
            Some((last, input)) if last.id == window.id => input,
            _ => Input::begin(context, permit, Some(&window)).await?,
        };
        Ok(self.input.insert((window, input)))
    }

    /// Sends one piece, unless the focus has moved since the gate was asked, and waits for its receipt.
    async fn send<R: Send + 'static>(
        &mut self,
        keys: impl Iterator<Item = Key> + Clone,
        command: impl Fn(&mut Desktop) -> R + Clone + Send + 'static,
    ) -> Result<R> {
        let context = self.context;
        loop {
            let (window, input) = self.way_in(keys.clone()).await?;
            let (id, command) = (window.id, command.clone());
            let if_still_focused =
                move |it: &mut Desktop| it.focused_window().is_some_and(|it| it.id == id).then(|| command(it));
            if let Some(sent) = input.try_send(if_still_focused).await? {
                input.receipt().await?;
                context.renew_deadline();
                return Ok(sent);
            }
        }
    }

    /// Lets a key that may move the focus take effect before more are sent.
    async fn let_focus_move(&self) -> Result<()> {
        let window = self.input.as_ref().map(|(window, _)| window);
        let has_tree = match window.filter(|_| self.text_area.is_none()) {
            Some(window) => a11y::tree(self.context, window.id, Reach::Frame).await?.is_some(),
            None => false,
        };
        if has_tree { settle(self.context, window).await } else { Ok(()) }
    }

    /// Whether keys would be a Qt window's shortcuts for its buttons, as in a calculator.
    async fn presses_qt_buttons(&self) -> Result<bool> {
        let window = windows::named_or_focused(self.context, None).await?;
        if a11y::tree(self.context, window.id, Reach::Frame).await?.is_none_or(|tree| tree.toolkit() != Toolkit::Qt) {
            return Ok(false);
        }
        let tree = a11y::tree(self.context, window.id, Reach::InView).await?;
        Ok(tree.is_some_and(|tree| {
            tree.focused().is_none_or(|it| it.role == Role::Button)
                && tree.all().any(|it| it.role == Role::Button && it.name.chars().count() == 1)
        }))
    }

    /// Qt shows such a button pressed for a moment and only then acts, once for all presses meanwhile.
    async fn let_qt_button_act(&self) {
        Watch::new(self.context).pass_time_until(Instant::now() + QT_BUTTON_PRESS).await;
    }

    pub async fn type_text(&mut self, text: &str) -> Result<()> {
        let text = text.replace("\r\n", "\n");
        if self.presses_qt_buttons().await? {
            return self.press(&as_chords(&text)).await;
        }
        let (mut typed, length) = (0, text.chars().count());
        // Enter and Tab go alone, so that the gate sees the window as the text before them left it.
        for line in text.split_inclusive(['\n', '\r', '\t']) {
            let body = line.trim_end_matches(['\n', '\r', '\t']);
            let mut rest = body;
            if !body.is_empty() {
                trace::note_keys(self.context).await?;
            }
            if body.contains(' ')
                && self.pressed_by(&windows::named_or_focused(self.context, None).await?, false).await?.is_some()
            {
                // A space presses what has the focus, and the next may press what that opens.
                self.press(&as_chords(body)).await?;
                (rest, typed) = ("", typed + body.chars().count());
            }
            while !rest.is_empty() {
                // While a text field has the focus, one look at it does for the whole line.
                let has_space = rest.contains(' ') && rest.len() == body.len();
                let portion = aquarium_protocols::text::prefix(rest, 8000).to_owned();
                let count =
                    self.send(has_space.then_some(Key::SPACE).into_iter(), move |it| it.type_portion(&portion)).await?;
                (rest, typed) = (&rest[count..], typed + rest[..count].chars().count());
                self.mid_line = (!rest.is_empty()).then_some(typed);
            }
            if let Some(control) = line[body.len()..].chars().next() {
                self.send([Key::from_char(control)].into_iter(), move |it| it.type_portion(&control.to_string()))
                    .await?;
                typed += 1;
                if typed < length {
                    self.let_focus_move().await?;
                }
            }
        }
        Ok(())
    }

    pub async fn press(&mut self, chords: &[Chord]) -> Result<()> {
        let is_paced = self.presses_qt_buttons().await?;
        for (index, chord) in chords.iter().enumerate() {
            if chord.is_text() {
                trace::note_keys(self.context).await?;
            }
            let sent = chord.clone();
            self.send([chord.key].into_iter(), move |desktop| desktop.press_chord(&sent)).await?;
            if is_paced {
                self.let_qt_button_act().await;
            }
            let next = chords.get(index + 1);
            let may_open_something = chord.key.activates() || chord.key == Key::ESCAPE || !chord.modifiers.is_empty();
            if next.is_some_and(|next| next.key.activates() || (may_open_something && next != chord)) {
                self.let_focus_move().await?;
            }
        }
        Ok(())
    }

    pub async fn press_named(&mut self, keys: &str) -> Result<()> {
        self.press(&aquarium_protocols::keys::parse_keys(keys)?).await
    }

    pub async fn hold(&mut self, key: Key) -> Result<()> {
        self.send([key].into_iter(), move |desktop| desktop.press_key(key, true)).await.map(drop)
    }

    pub async fn finish(&self) -> Result<()> {
        settle(self.context, self.input.as_ref().map(|(window, _)| window)).await
    }
}

fn as_chords(text: &str) -> Vec<Chord> {
    text.chars().map(|c| Chord { modifiers: Vec::new(), key: Key::from_char(c) }).collect()
}
