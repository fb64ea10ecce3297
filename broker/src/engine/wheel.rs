//! Turning the wheel.

use std::time::Duration;

use aquarium_elements::Tree;
use aquarium_protocols::{Level, Point, Result, keys::Key, role::Role};
use tokio::time::Instant;

use super::{
    Aim, Delivered, Driver, Spot,
    input::{Input, Sent, Stroke},
    pointer::keeps_changing,
};
use crate::policy::{Need, Purpose};

const NOTCHES_AT_ONCE: u32 = 10;

fn glide_in(tree: Option<&Tree>) -> Option<Duration> {
    tree?.profile.acting.wheel_glide
}

impl Stroke {
    /// Where each notch would cancel the one before, they go as one long notch.
    pub(super) fn suited_to(self, tree: Option<&Tree>) -> Self {
        match self {
            Self::Wheel { notch, count, modifiers } if glide_in(tree).is_some() => {
                Self::Wheel { notch: Point::new(notch.x * count as i32, notch.y * count as i32), count: 1, modifiers }
            }
            other => other,
        }
    }
}

impl Driver<'_> {
    /// Its drawing does not tell, since the last of a glide is less than a pixel.
    pub(super) async fn await_glide(&self, tree: Option<&Tree>) -> Result<()> {
        if let Some((tree, glide)) = tree.zip(glide_in(tree)) {
            self.receipt(Some(&tree.window)).await?;
            self.sleep_until(Instant::now() + glide, "for a list to end its glide").await;
        }
        Ok(())
    }

    pub async fn scroll(
        &self,
        spot: &Spot<'_>,
        notch: Point,
        count: u32,
        modifiers: &[Key],
    ) -> Result<(Aim, Delivered)> {
        // Below L2 the wheel must stop at a combo box or a slider that passes under the pointer.
        let may_change_values = self.gate.check(Need::level(Level::L2), "").await.is_ok();
        let at_once = if may_change_values { NOTCHES_AT_ONCE } else { 1 };
        let turn = |count: u32| Stroke::Wheel { notch, count, modifiers: modifiers.into() };
        let first = self.stroke(spot, "scroll over", turn(at_once.min(count)), Purpose::Main).await?;
        let (window, tree) = (first.window.as_ref(), first.tree.as_deref());
        self.await_glide(tree).await?;
        // One long notch lands on one control, and passes over none.
        let later = if glide_in(tree).is_some() { count.max(1) } else { at_once };
        let is_over_content = first.element.iter().flat_map(|it| it.self_and_ancestors()).any(|it| {
            it.role == Role::Document
                || it.is_text_area()
                || (it.role == Role::Table && !it.profile.placement.recycles_rows)
        });
        let mut aim = first.clone();
        for done in (at_once..count).step_by(later as usize) {
            self.receipt(window).await?;
            self.check_time(&format!("{done} of {count} notches"))?;
            if first.tree.is_some() && !is_over_content && !may_change_values {
                self.deadline.allowing_for(self.settle(window)).await;
                aim = self.what_is_at(first.point).await?;
            }
            let stroke = turn(later.min(count - done)).suited_to(tree);
            let piece = self.piece_at(&aim, "scroll over", &stroke, Purpose::Main).await?;
            let permit = self.gate.permit(&piece, Input::Pointer(aim.destination(), stroke)).await?;
            if self.send(permit).await? == Sent::Nothing {
                return Err(keeps_changing(&Aim { is_named: false, ..aim }));
            }
            self.await_glide(tree).await?;
        }
        let delivered = self.finish(window).await?;
        Ok((first, delivered))
    }
}
