//! Keys that are shortcuts for a window's buttons, in a toolkit whose buttons act only when they come up again.
//!
//! Presses of one button within that time count as one, and a key that acts at once would overtake them.

use std::{rc::Rc, time::Duration};

use aquarium_elements::{NodeId, Reach, Tree, raw::Flags};
use aquarium_protocols::{Result, keys::Chord, role::Role, window::WindowId};
use tokio::time::Instant;

use super::Driver;

/// A button that stays down for longer is not waited for.
const LONGEST: Duration = Duration::from_millis(1000);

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
    chord.modifiers.is_empty() && ('0'..='9').any(|digit| chord.key == aquarium_protocols::keys::Key::from_char(digit))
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
    pub async fn make_way_for(&mut self, driver: &Driver<'_>, chord: &Chord) -> Result<()> {
        if !is_digit(chord) || self.pending.iter().any(|earlier| earlier == chord || !is_digit(earlier)) {
            self.await_release(driver).await?;
        }
        self.pending.push(chord.clone());
        Ok(())
    }

    pub async fn await_release(&mut self, driver: &Driver<'_>) -> Result<()> {
        if std::mem::take(&mut self.pending).is_empty() {
            return Ok(());
        }
        let (mut watch, give_up) = (driver.watch(), Instant::now() + LONGEST);
        let is_acting = |tree: Rc<Tree>| buttons_down(&tree).any(|id| !self.held.contains(id));
        while driver.tree(self.window, Reach::InView).await?.is_some_and(is_acting) && watch.next_before(give_up).await
        {
        }
        Ok(())
    }
}
