//! Keys and buttons that the agent holds down between calls.

use std::{cell::RefCell, rc::Rc, time::Duration};

use aquarium_compositor::Desktop;
use aquarium_elements::effect::Effect;
use aquarium_protocols::{Result, keys::Key, limits::MAX_HOLD_SECONDS, tools::input::Button};
use tokio::{sync::oneshot, task::spawn_local, time::timeout};

use super::{
    Delivered, Driver, Screen, Spot,
    input::{Input, Stroke},
};
use crate::policy::Purpose;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Held {
    Key(Key),
    Button(Button),
}

impl Held {
    pub(super) fn press(self, desktop: &mut Desktop, down: bool) {
        match self {
            Self::Key(key) => _ = desktop.press_key(key, down),
            Self::Button(button) => desktop.press_button(button, down),
        }
    }
}

struct Hold {
    held: Held,
    front: String,
    /// Dropping it calls off the release that is due.
    _timer: oneshot::Sender<()>,
}

#[derive(Clone)]
pub struct Holds {
    screen: Screen,
    list: Rc<RefCell<Vec<Hold>>>,
}

impl Holds {
    pub(super) fn new(screen: Screen) -> Self {
        Self { screen, list: Rc::default() }
    }

    fn note_down(&self, held: Held, front: &str) {
        self.note_up(held);
        let (timer, called_off) = oneshot::channel();
        self.list.borrow_mut().push(Hold { held, front: front.into(), _timer: timer });
        let holds = self.clone();
        spawn_local(async move {
            if timeout(Duration::from_secs(MAX_HOLD_SECONDS), called_off).await.is_err() {
                holds.release_one(held);
            }
        });
    }

    fn note_up(&self, held: Held) {
        self.list.borrow_mut().retain(|hold| hold.held != held);
    }

    pub fn release_one(&self, held: Held) {
        self.release(|hold| hold.held == held);
    }

    pub fn release_those_of(&self, front: &str) {
        self.release(|hold| hold.front == front);
    }

    /// Also lets go of what the person holds.
    pub fn release_all(&self) {
        self.list.borrow_mut().clear();
        self.screen.post(Desktop::release_all);
    }

    fn release(&self, is_due: impl Fn(&Hold) -> bool) {
        for Hold { held, .. } in self.list.borrow_mut().extract_if(.., |hold| is_due(hold)) {
            self.screen.post(move |desktop| match held {
                Held::Key(_) => held.press(desktop, false),
                Held::Button(button) => desktop.abandon_button(button),
            });
        }
    }
}

impl Driver<'_> {
    pub async fn hold_down(&self, held: Held, front: &str) -> Result<Delivered> {
        // Noted first, so that it is let go of even if the app never answers.
        self.engine.holds.note_down(held, front);
        match held {
            Held::Key(key) => {
                let mut typist = self.typist("hold a key", Purpose::Main);
                typist.hold(key).await?;
                Ok(typist.finish().await)
            }
            Held::Button(button) => {
                let here = Spot::Point(self.look(Desktop::pointer_position).await?);
                let down = Stroke::Down { button, modifiers: Vec::new() };
                Ok(self.stroke_and_finish(&here, "press", down, Purpose::Main).await?.1)
            }
        }
    }

    pub async fn let_go(&self, held: Held) -> Result<Delivered> {
        let delivered = match held {
            Held::Key(key) => {
                // It is let go of whether or not there is a window to tell.
                let window = self.named_or_focused(None).await.ok();
                if let (Some(observer), Some(window), Some(_)) = (self.observer, &window, key.to_char()) {
                    observer.before_text(self, window).await;
                }
                let piece = self.piece("let go", &Effect::EDITS, Purpose::Main, window.as_ref());
                self.deliver(&piece, Input::Release(held), window.as_ref()).await?
            }
            Held::Button(button) => {
                let aim = self.aim_at_point(self.look(Desktop::pointer_position).await?).await?;
                // Where the button went down, the press was judged already. Elsewhere it chooses an item, or drops.
                let has_moved = self.engine.last_click.get().is_none_or(|press| !press.is_at(aim.point));
                let is_over_item = aim.element.as_ref().is_some_and(|node| node.role.is_menu_item());
                let piece = match has_moved || is_over_item {
                    true => {
                        self.piece_at(&aim, "let go over", &Stroke::Up { button, modifiers: Vec::new() }, Purpose::Main)
                            .await?
                    }
                    false => self.piece("let go", &Effect::EDITS, Purpose::Main, aim.window.as_ref()),
                };
                self.deliver(&piece, Input::Release(held), aim.window.as_ref()).await?
            }
        };
        self.engine.holds.note_up(held);
        Ok(delivered)
    }
}
