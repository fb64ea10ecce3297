//! Works out what an act would set off, from trees, shortcuts and drawn words, and describes it to the gate.

use std::rc::Rc;

use aquarium_elements::{
    Found, Gap, Reach, Tree, blank,
    effect::{self, Effect, Evidence, Press, Question, drawn_question, mnemonics},
};
use aquarium_protocols::{
    Code, Rect, Result,
    keys::{Chord, Key},
    role::Role,
    tools::{input::Button, screen::WindowAction},
    window::WindowInfo,
};
use aquarium_sight::{Picture, fields::button_of};

use super::{Act, Memory, Step};
use crate::{
    Look,
    gate::{Gate, Need, Piece},
    observe::Aim,
    ports::{Keys, Request, Stroke, Words},
};

/// A window with no parent that is no higher than this, in logical pixels, may be a message box.
const MAX_MESSAGE_HEIGHT: f64 = 260.0;
/// How much a viewer outlines around a point that is on no element.
const OUTLINE_RADIUS: i32 = 16;
const UNREAD: Effect = Effect::Unknown("its words could not be read in time");

pub(crate) struct Judge<'a> {
    pub(super) look: &'a Look<'a>,
    pub(super) gate: &'a Gate<'a>,
    pub(super) memory: &'a Memory,
}

fn may_be_dialog(look: &Look<'_>, window: &WindowInfo) -> bool {
    window.parent.is_some() || f64::from(window.bounds.height) <= MAX_MESSAGE_HEIGHT * look.desktop().screen().scale
}

pub(super) async fn tree_if_dialog(look: &Look<'_>, window: &WindowInfo) -> Result<Option<Rc<Tree>>> {
    if may_be_dialog(look, window) { look.trees().read(window.id, Reach::InView).await } else { Ok(None) }
}

impl Judge<'_> {
    /// False at L4, where nothing needs to be found out for the gate.
    pub async fn minds_commits(&self) -> bool {
        self.gate.check(Need::COMMITTING, "").await != Ok(false)
    }

    fn commits(&self, press: &Press) -> bool {
        self.memory.commit_words.commit(press)
    }

    pub async fn would_commit(&self, act: &Act<'_>) -> Result<bool> {
        Ok(self.memory.commit_words.committing(&self.effect_of(act).await?).is_some())
    }

    pub(super) async fn piece<'w>(&self, Step { act, description, purpose }: &Step<'w>) -> Result<Piece<'w>> {
        let (effect, words) = (Box::pin(self.effect_of(act)).await?, &self.memory.commit_words);
        let committing = words.committing(&effect);
        let mut area = committing.or(effect.presses().first()).and_then(|press| press.area);
        let mut description = match (act, committing, effect.presses()) {
            (Act::ReleaseButton(_, aim), ..) if self.is_plain_release(aim) => "let go".into(),
            (Act::Pointer(aim, _) | Act::Drop(aim, ..) | Act::ReleaseButton(_, aim), ..) => {
                let around_the_point = Rect::new(aim.point.x, aim.point.y, 1, 1).grown_by(OUTLINE_RADIUS);
                area = area.or(aim.named().and_then(|node| node.visible)).or(Some(around_the_point));
                let is_unnamed = aim.element.as_ref().is_none_or(|it| it.parent.is_none() || it.name.is_empty());
                let on = committing.filter(|_| is_unnamed).map(|press| format!(", on {}", press.label));
                format!("{description} {}{}", aim.describe(), on.unwrap_or_default())
            }
            (Act::Keys(..), Some(press), _) => format!("press {}", press.label),
            (Act::Keys(..), None, [only]) if only.evidence == Evidence::Control => format!("press {}", only.label),
            _ => description.clone(),
        };
        if let Effect::Unknown(why) = effect {
            description += &format!(", with an unknown effect ({why})");
        }
        // An answer means nothing alone, and "allow for this session" must not pass to another question.
        let question = committing.and_then(|press| words.question_answered_by(press));
        let in_full = question.map(|question| format!("{description}, {question},"));
        let (need, area) = match act {
            Act::EndObjecting(windows) => (Need::COMMITTING, windows.first().map(|window| window.bounds)),
            _ => (Need::of(&effect, committing), area),
        };
        Ok(Piece { description, in_full, need, purpose: *purpose, window: act.window(), area })
    }

    /// Where a button went down, its press has been judged. Elsewhere, letting go chooses an item or drops something.
    fn is_plain_release(&self, aim: &Aim) -> bool {
        self.memory.clicks.was_last_at(aim.point) && aim.element.as_ref().is_none_or(|it| !it.role.is_menu_item())
    }

    async fn effect_of(&self, act: &Act<'_>) -> Result<Effect> {
        Ok(match act {
            Act::Pointer(aim, stroke) | Act::Drop(aim, _, stroke) => self.of_stroke(aim, stroke).await?,
            Act::ReleaseButton(button, aim) if !self.is_plain_release(aim) => {
                self.of_stroke(aim, &Stroke::Up { button: *button, modifiers: Vec::new() }).await?
            }
            Act::Keys(window, tree, keys) => self.of_keys(window, *tree, keys).await?,
            Act::Request(node, request) => self.of_request(node, request).await?,
            Act::Arrange(window, how) if how.action == WindowAction::Close => {
                tree_if_dialog(self.look, window).await?.and_then(|it| self.dismissal_of(&it)).unwrap_or(Effect::EDITS)
            }
            Act::Command { name, question, .. } => {
                Effect::Presses(vec![Press::named(name, question.clone().map_or(Question::None, Question::Before))])
            }
            Act::Raise(_) | Act::Arrange(..) | Act::MoveWindow(..) => Effect::Nothing,
            Act::DragTo(..) | Act::ReleaseKey(..) | Act::ReleaseButton(..) | Act::Close(_) => Effect::EDITS,
            Act::SetClipboard(..) | Act::Outside(_) | Act::EndObjecting(_) => Effect::EDITS,
        })
    }

    /// Judges from what is in view, and from the whole window if that does not tell.
    async fn by_tree(&self, tree: Option<&Rc<Tree>>, of: impl Fn(Option<&Rc<Tree>>) -> Effect) -> Result<Effect> {
        let effect = of(tree);
        let (Effect::Unknown(why), Some(tree)) = (&effect, tree) else { return Ok(effect) };
        if tree.reach == Reach::Everything || !self.minds_commits().await {
            return Ok(effect);
        }
        tracing::debug!("reading all of {}, because {why}", tree.window.id);
        Ok(self.look.trees().read(tree.window.id, Reach::Everything).await?.map_or(effect, |whole| of(Some(&whole))))
    }

    async fn of_request(&self, node: &Found, request: &Request) -> Result<Effect> {
        Ok(match request {
            Request::Action(_, name) => {
                let of = |tree: Option<&Rc<Tree>>| {
                    let node = tree.and_then(|tree| tree.find(&node.id)).unwrap_or_else(|| node.clone());
                    effect::effect(tree, effect::Input::Action { node: &node, name })
                };
                self.by_tree(Some(&node.tree), of).await?
            }
            Request::Choose => effect::activated(node),
            Request::SetNumber(_) | Request::SetText(_) | Request::Insert(_) => Effect::EDITS,
            Request::Select(_) | Request::Focus => Effect::Nothing,
            Request::ScrollIntoView(_) | Request::ScrollToPoint(_) | Request::MoveBar(..) => Effect::Nothing,
        })
    }

    async fn of_stroke(&self, aim: &Aim, stroke: &Stroke) -> Result<Effect> {
        let spot = aim.spot();
        let input = match stroke {
            Stroke::Hover => return Ok(Effect::Nothing),
            Stroke::Click { button, .. } | Stroke::Down { button, .. } => {
                let target = aim.named().filter(|it| !it.is_from_pixels());
                effect::Input::Press { spot, button: *button, target, is_on_top: aim.page_hit.is_some() }
            }
            Stroke::Up { .. } => effect::Input::Release(spot),
            Stroke::Wheel { .. } => effect::Input::Wheel(spot),
        };
        let effect = self.by_tree(aim.tree.as_ref(), |tree| effect::effect(tree, input)).await?;
        let opens_a_menu = stroke.button() == Some(Button::Right) && spot.popup.is_none();
        match aim.window.as_ref().filter(|_| !opens_a_menu) {
            Some(window) => self.with_drawn_questions(self.with_drawn_words(effect, aim).await?, window).await,
            None => Ok(effect),
        }
    }

    async fn of_keys(&self, window: &WindowInfo, tree: Option<&Rc<Tree>>, keys: &Keys) -> Result<Effect> {
        let single;
        let input = match keys {
            Keys::Chord(chord) => effect::Input::Key(chord),
            Keys::Down(key) => {
                single = Chord::from(*key);
                effect::Input::Key(&single)
            }
            // Such a character may press something, and a portion of text never has a second.
            Keys::Text { text, .. } if text.starts_with([' ', '\n', '\r', '\t']) => {
                single = Chord::from(Key::from_char(text.chars().next().unwrap_or(' ')));
                effect::Input::Key(&single)
            }
            Keys::Text { text, .. } | Keys::Insert(text) => effect::Input::Text(text),
        };
        let mut effect = self.by_tree(tree, |tree| effect::effect(tree, input)).await?;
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
                let binding = self.look.elements().key_binding(&control).await?.unwrap_or_default();
                pressed.extend(letters.chars().any(|it| mnemonics::presses(it, &control, &binding)).then_some(press));
            }
        }
        self.with_drawn_questions(effect.with(pressed), window).await
    }

    /// What closing a dialog does, if that commits. The app may take it for No, and throw unsaved work away.
    fn dismissal_of(&self, tree: &Rc<Tree>) -> Option<Effect> {
        let no = self.memory.commit_words.dismissal_among(effect::answers_in(tree));
        no.filter(|no| self.commits(no)).map(|no| Effect::Presses(vec![no]))
    }

    /// The committing commands of a window's menu bar that have this shortcut.
    async fn commands_bound_to(&self, chord: &Chord, tree: &Rc<Tree>) -> Result<Vec<Press>> {
        let (id, bar) = (tree.window.id, tree.all().find(|it| it.role == Role::MenuBar && !it.is_in_page()));
        let Some(bar) = bar.filter(|_| mnemonics::may_be_shortcut(chord)) else { return Ok(Vec::new()) };
        let known = self.memory.shortcuts.borrow().get(&id).cloned();
        let bound = match known {
            None if self.minds_commits().await => self.read_shortcuts(&bar).await?,
            known => known.unwrap_or_default(),
        };
        Ok(bound.into_iter().filter(|(keys, _)| mnemonics::is_shortcut(chord, keys)).map(|(_, press)| press).collect())
    }

    /// A window's menus are read only once, unless the time cut that reading short.
    async fn read_shortcuts(&self, bar: &Found) -> Result<Vec<(String, Press)>> {
        let (id, mut bound) = (bar.window().id, Vec::new());
        let menus = self.look.trees().read_with(id, std::slice::from_ref(&bar.id)).await?;
        for item in menus.iter().flat_map(Tree::all).filter(|it| it.role.is_menu_item() && it.is_pressable()) {
            let press = Press::of(&item, Evidence::Control);
            if self.commits(&press) {
                bound.extend(self.look.elements().key_binding(&item).await?.map(|keys| (keys, press)));
            }
        }
        if menus.is_some_and(|menus| !menus.has_gap(Gap::OutOfTime)) {
            let open = self.look.desktop().windows().await?;
            let mut shortcuts = self.memory.shortcuts.borrow_mut();
            shortcuts.retain(|id, _| open.iter().any(|window| window.id == *id));
            shortcuts.insert(id, bound.clone());
        }
        Ok(bound)
    }

    /// In a dialog with no tree, Enter or Space may press any button, and Alt with a letter any button with that letter.
    async fn with_drawn_buttons(
        &self,
        effect: Effect,
        window: &WindowInfo,
        input: effect::Input<'_>,
    ) -> Result<Effect> {
        let effect::Input::Key(chord) = input else { return Ok(effect) };
        let letter = chord.key.to_char().filter(|_| chord.holds(Key::ALT)).map(|it| it.to_ascii_lowercase());
        let may_press = chord.key.activates() || letter.is_some();
        if !may_press || !may_be_dialog(self.look, window) || !self.minds_commits().await {
            return Ok(effect);
        }
        let drawn = self.look.pixels().tree_if_legible(window.id, Vec::new()).await?;
        let Some((drawn, picture)) = drawn.zip(self.look.desktop().picture(window.id).await) else { return Ok(effect) };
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
    async fn with_drawn_questions(&self, mut effect: Effect, window: &WindowInfo) -> Result<Effect> {
        let Effect::Presses(presses) = &mut effect else { return Ok(effect) };
        let words = &self.memory.commit_words;
        let unread: Vec<_> = presses.iter_mut().filter(|it| it.area.is_some() && words.needs_question(it)).collect();
        if unread.is_empty() || !self.minds_commits().await {
            return Ok(effect);
        }
        let drawn = self.look.pixels().tree_if_legible(window.id, Vec::new()).await?;
        let Some(drawn) = drawn.filter(|drawn| !drawn.has_gap(Gap::OutOfTime)) else { return Ok(effect) };
        for press in unread {
            if let (Question::Unread { is_in_dialog }, Some(area)) = (&press.context.question, press.area) {
                press.context.question =
                    drawn_question(&drawn, area, *is_in_dialog && may_be_dialog(self.look, window));
            }
        }
        Ok(effect)
    }

    /// Adds the words under the pointer to a click's effect, where no tree describes them and the gate could object.
    async fn with_drawn_words(&self, effect: Effect, aim: &Aim) -> Result<Effect> {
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
        let Some((_, picture)) = self.look.pixels().picture(window.id).await? else { return Ok(effect) };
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
            None => match self.look.pixels().read(&picture, is_under).await {
                Err(fault) if fault.code == Code::MissingDependency => return Ok(effect),
                Ok(Words { gap: Some(Gap::OutOfTime), .. }) => return Ok(UNREAD),
                words => words?.phrases.into_iter().map(|it| (it.text, it.bounds)).collect(),
            },
        };
        Ok(effect.with(words.into_iter().filter_map(|(text, bounds)| {
            let control = reach(&picture, bounds);
            let is_in_dialog = control.is_some() && may_be_dialog(self.look, window);
            let question = if spot.popup.is_some() { Question::None } else { Question::Unread { is_in_dialog } };
            Press::drawn(&text, control.unwrap_or(bounds), control.is_some() || named.is_some(), question)
        })))
    }
}
