//! Waiting for a window, or for its title.

use aquarium_elements::words;
use aquarium_engine::{observe::windows, time::Attempt};
use aquarium_protocols::{
    error::json_name,
    selector::Test,
    text::{quote, quote_short},
    tools::flow::{Awaited, Waited},
    window::{WindowInfo, WindowState},
};

use super::{Outcome, Waiting, done, proof::Doubt, unexpected};

fn arrived(window: &WindowInfo) -> Outcome {
    done(Waited { window: Some(window.clone()), ..Waited::default() }, format!("found {window}"))
}

impl Waiting<'_> {
    pub(super) async fn for_window(&self, wanted: &str) -> Outcome {
        let (all, quoted) = (self.look.desktop().windows().await?, quote_short(wanted, 80));
        let found = self.look.desktop().windows_named(&all, wanted)?.into_iter().find(|window| match self.state {
            Awaited::Gone => true,
            Awaited::Focused => window.focused,
            _ => window.state != WindowState::Minimized,
        });
        match (found, self.state.is_absence()) {
            (Some(window), false) => arrived(&window),
            (None, true) => self.absent(&quoted, self.look.desktop().doubt().map(Doubt::from)),
            (Some(window), true) => self.not_yet(&format!("{} is still open", window.label())),
            (None, false) => self.not_yet(
                &windows::not_found(&format!("no window {quoted} is {}", json_name(self.state)), &all).message,
            ),
        }
    }

    pub(super) async fn for_title(&self, wanted: &str, test: &Test) -> Outcome {
        let (look, expected) = (self.look, self.expected_of(&format!("the title of {wanted}"), test));
        Ok(Attempt::NotYet(match &look.desktop().windows_named(&look.desktop().windows().await?, wanted)?[..] {
            [window] if words::pass(test, &window.title) != self.is_negated() => return arrived(window),
            [window] => unexpected(look, &expected, &format!("it is {}", quote(&window.title)), &window.title),
            others => unexpected(look, &expected, &format!("{} windows go by that", others.len()), ()),
        }))
    }
}
