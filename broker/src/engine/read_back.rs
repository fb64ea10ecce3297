//! Reading an element back after an action.

use std::time::Duration;

use aquarium_elements::{
    Found,
    target::Identity,
    verify::{Asked, Held, Verdict, verify},
};
use aquarium_protocols::{Code, Error, Result, element::State};
use tokio::time::Instant;

use super::{Delivered, Driver, host::USE_THE_AQUARIUM};

/// How long a settled app's tree may lag behind it.
const READ_BACK_LAG: Duration = Duration::from_millis(1200);

/// An element as it stands after an action, and whether that is as asked.
pub(super) struct Reading {
    pub node: Found,
    pub verdict: Verdict,
}

impl Reading {
    pub fn is_as_asked(&self) -> bool {
        self.verdict != Verdict::Different
    }
}

impl Delivered {
    pub(super) fn of(verdict: Verdict) -> Self {
        Self::read_back_if(verdict == Verdict::Equal)
    }
}

impl Driver<'_> {
    /// Waits for an element to read as asked, for as long as its tree may lag.
    pub(super) async fn await_reading<V: Into<Verdict>>(
        &self,
        node: &Found,
        judge: impl AsyncFn(&Found) -> Result<V>,
    ) -> Result<Reading> {
        let (mut watch, usually_by) = (self.watch(), Instant::now() + READ_BACK_LAG);
        let identity = Identity::of(node);
        // A recycled row's object may belong to another row by now.
        let is_recycled = node.profile.placement.recycles_rows && node.self_and_ancestors().any(|it| it.is_row());
        let read = async || {
            let followed = if is_recycled { self.refind(&identity).await? } else { None };
            let Some(now) = (if followed.is_some() { followed } else { self.reread(node).await? }) else {
                return Ok::<_, Error>(None);
            };
            Ok(Some(Reading { verdict: judge(&now).await?.into(), node: now }))
        };
        // One that was taken after the usual lag stands, if the time runs out during the next.
        let mut late_reading = None;
        loop {
            let reading = match read().await {
                Err(cut) if cut.code == Code::Timeout => return late_reading.ok_or(cut),
                reading => reading?,
            };
            let Some(reading) = reading else {
                // A page may drop out of its window's tree for a moment.
                if node.is_in_page() && watch.next_while_lagging(usually_by, node.window()).await {
                    continue;
                }
                let message = format!("{} went away before it could be read back", node.label());
                return Err(Error::new(Code::ActionFailed, message, "Take a snapshot to see what came of it."));
            };
            let is_late = Instant::now() >= usually_by;
            if reading.is_as_asked() || !watch.next_while_lagging(usually_by, node.window()).await {
                return Ok(reading);
            }
            late_reading = is_late.then_some(reading);
            tracing::debug!("waiting for {} to read as asked", node.label());
        }
    }

    /// Fails unless the element comes to be as asked. A yes or a no is for a state. For a value, `judge` calls [`verify`].
    pub(super) async fn read_back<V: Into<Verdict>>(
        &self,
        node: &Found,
        judge: impl AsyncFn(&Found) -> Result<V>,
    ) -> Result<(Found, Delivered)> {
        self.concluded(self.await_reading(node, judge).await?)
    }

    pub(super) fn concluded(&self, Reading { node, verdict }: Reading) -> Result<(Found, Delivered)> {
        if verdict != Verdict::Different {
            return Ok((node, Delivered::of(verdict)));
        }
        let element = self.engine.refs.show(&node);
        let message = format!("the app did not take that: it is now {element}");
        let hint =
            if self.is_on_host() { USE_THE_AQUARIUM } else { "The app may limit or reformat it; look at the window." };
        Err(Error::new(Code::ActionFailed, message, hint).with("element", element))
    }

    /// Whether a field, a paragraph or a cell holds a text.
    pub(super) async fn holds_text(&self, field: &Found, asked: Asked<'_>) -> Result<Verdict> {
        let held = match field.is(State::Password) {
            true => self.text_length(field).await?.map(Held::Length),
            false => {
                Some(self.whole_text(field).await?).filter(|own| own.doubt.is_none()).map(|own| Held::Text(own.text))
            }
        };
        Ok(verify(asked, &held.unwrap_or(Held::Unknown)))
    }
}
