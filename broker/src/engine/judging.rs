//! What the gate has to know of an input beyond the tree: shortcuts, and words that are only drawn.

use std::rc::Rc;

use aquarium_elements::{
    Gap, Reach, Tree, blank,
    effect::{self, Effect, Evidence, Press, Question, drawn_question, mnemonics},
};
use aquarium_protocols::{
    Code, Rect, Result,
    keys::{Chord, Key},
    role::Role,
    window::WindowInfo,
};
use aquarium_sight::{Picture, fields::button_of};

use super::{Aim, Driver};
use crate::{policy::Need, source::pixels::Reading};

/// A window with no parent that is no higher than this, in logical pixels, may be a message box.
const MAX_MESSAGE_HEIGHT: f64 = 260.0;
const UNREAD: Effect = Effect::Unknown("its words could not be read in time");

impl Driver<'_> {
    /// False at L4, where nothing needs to be found out for the gate.
    pub(super) async fn minds_commits(&self) -> bool {
        self.gate.check(Need::COMMITTING, "").await != Ok(false)
    }

    pub(super) fn commits(&self, press: &Press) -> bool {
        self.engine.commit_words.commit(press)
    }

    fn may_be_dialog(&self, window: &WindowInfo) -> bool {
        window.parent.is_some() || f64::from(window.bounds.height) <= MAX_MESSAGE_HEIGHT * self.engine.scale
    }

    /// What a key or a text would do in a window.
    pub(super) async fn effect_of_keys(
        &self,
        window: &WindowInfo,
        tree: Option<&Rc<Tree>>,
        input: effect::Input<'_>,
    ) -> Result<Effect> {
        let mut effect = self.effect(tree, |tree| effect::effect(tree, input)).await?;
        let Some(tree) = tree else { return self.with_drawn_buttons(effect, window, input).await };
        if let effect::Input::Key(chord) = input {
            if chord.key == Key::ESCAPE && window.popups.is_empty() {
                return Ok(self.dismissal_of(tree).unwrap_or(effect));
            }
            effect = effect.with(self.commands_bound_to(chord, tree).await?);
        }
        let (letters, controls) = mnemonics::in_reach(tree, input);
        let mut pressed = Vec::new();
        for control in controls {
            let press = Press::of(&control, Evidence::Control);
            if self.commits(&press) {
                let binding = self.ask(&control, self.source().key_binding(&control)).await?.unwrap_or_default();
                pressed.extend(letters.chars().any(|it| mnemonics::presses(it, &control, &binding)).then_some(press));
            }
        }
        self.with_drawn_questions(effect.with(pressed), window).await
    }

    pub(super) async fn tree_if_dialog(&self, window: &WindowInfo) -> Result<Option<Rc<Tree>>> {
        if self.may_be_dialog(window) { self.tree(window.id, Reach::InView).await } else { Ok(None) }
    }

    /// What closing a dialog does, if that commits. It may be taken for No, and throw unsaved work away.
    pub(super) fn dismissal_of(&self, tree: &Rc<Tree>) -> Option<Effect> {
        let no = self.engine.commit_words.dismissal_among(effect::answers_in(tree));
        no.filter(|no| self.commits(no)).map(|no| Effect::Presses(vec![no]))
    }

    /// The committing commands of a window's menu bar that have this shortcut. Its menus are read only once.
    async fn commands_bound_to(&self, chord: &Chord, tree: &Rc<Tree>) -> Result<Vec<Press>> {
        let (id, bar) = (tree.window.id, tree.all().find(|it| it.role == Role::MenuBar && !it.is_in_page()));
        let Some(bar) = bar.filter(|_| mnemonics::may_be_shortcut(chord)) else { return Ok(Vec::new()) };
        if !self.engine.shortcuts.borrow().contains_key(&id) && self.minds_commits().await {
            let menus =
                self.deadline.allowing_once("read menus", self.tree_with(id, std::slice::from_ref(&bar.id))).await?;
            let mut bound = Vec::new();
            for item in menus.iter().flat_map(Tree::all).filter(|it| it.role.is_menu_item() && it.is_pressable()) {
                let press = Press::of(&item, Evidence::Control);
                if self.commits(&press) {
                    bound.extend(self.ask(&item, self.source().key_binding(&item)).await?.map(|keys| (keys, press)));
                }
            }
            self.engine.shortcuts.borrow_mut().insert(id, bound);
        }
        let shortcuts = self.engine.shortcuts.borrow();
        let bound = shortcuts.get(&id).into_iter().flatten().filter(|(keys, _)| mnemonics::is_shortcut(chord, keys));
        Ok(bound.map(|(_, press)| press.clone()).collect())
    }

    /// In a dialog with no tree, Enter or Space may press any button, and Alt with a letter any that has the letter.
    async fn with_drawn_buttons(
        &self,
        effect: Effect,
        window: &WindowInfo,
        input: effect::Input<'_>,
    ) -> Result<Effect> {
        let effect::Input::Key(chord) = input else { return Ok(effect) };
        let letter = chord.key.to_char().filter(|_| chord.holds(Key::ALT)).map(|it| it.to_ascii_lowercase());
        let may_press = chord.key.activates() || letter.is_some();
        if !may_press || !self.may_be_dialog(window) || self.is_on_host() || !self.minds_commits().await {
            return Ok(effect);
        }
        let drawn = self.drawn_tree_if_legible(window.id, Vec::new()).await?;
        let Some((drawn, picture)) = drawn.zip(self.picture_of(window.id).await) else { return Ok(effect) };
        if drawn.has_gap(Gap::OutOfTime) {
            return Ok(UNREAD);
        }
        let as_button =
            |words: &aquarium_elements::Node| Some((words.name.clone(), button_of(&picture, words.bounds?)?));
        let buttons: Vec<(String, Rect)> = drawn.nodes[1..].iter().filter_map(as_button).collect();
        let names: Vec<String> = buttons.iter().map(|(name, _)| name.clone()).collect();
        let is_pressed = |name: &str| letter.is_none_or(|letter| mnemonics::may_be_marked(letter, name, &names));
        let press =
            |(name, area): &(String, Rect)| Press::drawn(name, *area, true, drawn_question(&drawn, *area, true));
        Ok(effect.with(buttons.iter().filter(|(name, _)| is_pressed(name)).filter_map(press)))
    }

    /// Reads from the pixels each question that no tree tells, if it could change the verdict.
    pub(super) async fn with_drawn_questions(&self, mut effect: Effect, window: &WindowInfo) -> Result<Effect> {
        let Effect::Presses(presses) = &mut effect else { return Ok(effect) };
        let words = &self.engine.commit_words;
        let unread: Vec<_> = presses.iter_mut().filter(|it| it.area.is_some() && words.needs_question(it)).collect();
        if unread.is_empty() || self.is_on_host() || !self.minds_commits().await {
            return Ok(effect);
        }
        let drawn = self.drawn_tree_if_legible(window.id, Vec::new()).await?;
        let Some(drawn) = drawn.filter(|drawn| !drawn.has_gap(Gap::OutOfTime)) else { return Ok(effect) };
        for press in unread {
            if let (Question::Unread { is_in_dialog }, Some(area)) = (&press.context.question, press.area) {
                press.context.question = drawn_question(&drawn, area, *is_in_dialog && self.may_be_dialog(window));
            }
        }
        Ok(effect)
    }

    /// Adds the words under the pointer to what a tree says of a click, if it says nothing and the gate could mind.
    pub(super) async fn with_drawn_words(&self, effect: Effect, aim: &Aim) -> Result<Effect> {
        let (Some(window), Effect::Presses(_), spot) = (&aim.window, &effect, aim.spot()) else { return Ok(effect) };
        let named = aim.named().filter(|node| node.is_from_pixels());
        let is_described = aim.tree.as_ref().is_some_and(|tree| {
            let is_blank = || blank::regions_of(tree).iter().any(|region| region.contains(spot.point));
            let is_bare_popup = || spot.popup.is_some() && tree.stack_at(spot.point, spot.popup).is_empty();
            aim.named().is_some()
                || blank::is_described(tree, spot.point, spot.popup)
                || !(is_blank() || is_bare_popup())
        });
        if (is_described && named.is_none()) || !self.minds_commits().await {
            return Ok(effect);
        }
        let Some((_, picture)) = self.readable_picture(window.id).await? else { return Ok(effect) };
        let reach = move |picture: &Picture, words: Rect| match spot.popup {
            // A menu's item takes the whole of its row.
            Some(popup) => Rect { x: popup.x, width: popup.width, ..words.grown_by(words.height / 2) }
                .intersection(popup)
                .filter(|_| popup.encloses(words)),
            None => button_of(picture, words),
        };
        let is_under = move |picture: &Picture, words: Rect| {
            let is_near = words.grown_by(3 * words.height).y <= spot.point.y
                && spot.point.y < words.grown_by(3 * words.height).bottom();
            is_near && reach(picture, words).unwrap_or(words.grown_by(words.height / 3)).contains(spot.point)
        };
        let words: Vec<(String, Rect)> = match named {
            Some(node) => node.bounds.map(|bounds| (node.name.clone(), bounds)).into_iter().collect(),
            None => match self.read_pixels(&picture, is_under).await {
                Err(fault) if fault.code == Code::MissingDependency => return Ok(effect),
                Ok(Reading { gap: Some(Gap::OutOfTime), .. }) => return Ok(UNREAD),
                reading => reading?.phrases.into_iter().map(|it| (it.text, it.bounds)).collect(),
            },
        };
        Ok(effect.with(words.into_iter().filter_map(|(text, bounds)| {
            let control = reach(&picture, bounds);
            let is_in_dialog = control.is_some() && self.may_be_dialog(window);
            let question = if spot.popup.is_some() { Question::None } else { Question::Unread { is_in_dialog } };
            Press::drawn(&text, control.unwrap_or(bounds), control.is_some() || named.is_some(), question)
        })))
    }
}
