//! Keys that are shortcuts for a window's buttons, as in a calculator.
//!
//! A shortcut holds a Qt button down for 100 ms, and the button acts when it comes up. Presses of one button within
//! that time count as one, and a key that acts at once would overtake them.

use std::rc::Rc;

use aquarium_elements::{NodeId, Reach, Tree, raw::Flags};
use aquarium_protocols::{
    Result,
    keys::{Chord, Key},
    role::Role,
    window::WindowId,
};

use crate::{
    Look,
    time::{Attempt, Limit, durations::BUTTON_RELEASE},
};

pub(super) struct Keypad {
    window: WindowId,
    /// The buttons that were down before any key.
    held: Vec<NodeId>,
    /// The keys whose buttons may still be down.
    pending: Vec<Chord>,
}

fn buttons_down(tree: &Tree) -> impl Iterator<Item = &NodeId> {
    tree.nodes.iter().filter(|it| it.role == Role::Button && it.flags.contains(Flags::PRESSED)).map(|it| &it.id)
}

fn is_digit(chord: &Chord) -> bool {
    chord.modifiers.is_empty() && ('0'..='9').any(|digit| chord.key == Key::from_char(digit))
}

impl Keypad {
    /// `None` unless the window looks like a calculator.
    pub fn of(tree: &Rc<Tree>) -> Option<Self> {
        let is_one = tree.profile.acting.delays_shortcuts
            && tree.focused().is_none_or(|it| it.role == Role::Button || !it.role.is_control())
            && tree.all().any(|it| it.role == Role::Button && it.name.chars().count() == 1);
        is_one.then(|| Self {
            window: tree.window.id,
            held: buttons_down(tree).cloned().collect(),
            pending: Vec::new(),
        })
    }

    /// Each digit has a button of its own, and those come up in the order in which they went down.
    pub async fn make_way_for(&mut self, look: &Look<'_>, chord: &Chord) -> Result<()> {
        if !is_digit(chord) || self.pending.iter().any(|earlier| earlier == chord || !is_digit(earlier)) {
            self.await_release(look).await?;
        }
        self.pending.push(chord.clone());
        Ok(())
    }

    pub async fn await_release(&mut self, look: &Look<'_>) -> Result<()> {
        if std::mem::take(&mut self.pending).is_empty() {
            return Ok(());
        }
        let is_acting = |tree: Rc<Tree>| buttons_down(&tree).any(|id| !self.held.contains(id));
        let attempt = async || {
            let is_down = look.trees().read(self.window, Reach::InView).await?.is_some_and(is_acting);
            Ok(Attempt::done_if(!is_down, ()))
        };
        // A button that stays down is a toggle, and has acted already.
        look.clock().retry(Limit::after(BUTTON_RELEASE), attempt).await.map(Attempt::latest)
    }
}
