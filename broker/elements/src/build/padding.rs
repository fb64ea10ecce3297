//! Finds the padding that a toolkit has left out of its positions.
//!
//! Such a toolkit reports true sizes, but places children as if their parent had no padding at its top and left. So the
//! room that is left after them holds the paddings of both sides. Where there is more room than that, the window's
//! pixels tell how much of it really lies before the children: all that is drawn has to be within them.

use aquarium_protocols::{Point, Rect};
use aquarium_sight::Picture;

use crate::{
    raw::{Coordinates, RawNode, RawRole, RawTree},
    toolkit,
};

/// In logical pixels, like the next three.
const MAX_PADDING: f64 = 120.0;
/// A container's own border and rounded corners lie within these of its ends and its sides.
const BORDER: f64 = 2.0;
const CORNER: f64 = 12.0;
/// A child's outline or shadow reaches this far beyond it.
const SLACK: f64 = 2.0;

/// How far some children have to be moved, and by how much that may be wrong.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Correction {
    pub shift: Point,
    pub doubt: Point,
}

/// Whether this tree has the fault. A button shows it: its padding is even, and its label fills the rest.
pub fn is_omitted(raw: &RawTree) -> bool {
    let gaps = |button: &RawNode| {
        let [child] = button.children[..] else { return None };
        let (outer, inner) =
            (button.extents(Coordinates::Window)?, raw.nodes.get(child)?.extents(Coordinates::Window)?);
        Some((inner.x.saturating_sub(outer.x), outer.right().saturating_sub(inner.right())))
    };
    let buttons = raw.nodes.iter().filter(|node| matches!(node.role, RawRole::Button | RawRole::ToggleButton));
    let gaps: Vec<(i32, i32)> = buttons.filter_map(gaps).collect();
    // The releases that name a widget after its class leave padding out of sizes, and get positions right.
    let clean_name = toolkit::named(&raw.toolkit).reading.clean_name;
    let names_classes = raw.nodes.iter().any(|node| !node.name.is_empty() && clean_name(&node.name).is_empty());
    if names_classes && !gaps.is_empty() && gaps.iter().all(|gaps| *gaps == (0, 0)) {
        return false;
    }
    gaps.iter().any(|(before, after)| *before == 0 && *after >= 4) || gaps.iter().all(|(before, _)| *before < 4)
}

/// A container and its children, along one axis.
struct Axis {
    /// The room before the children and after them.
    before: i32,
    after: i32,
    /// The shifts that the pixels allow. `None` if they say nothing.
    allowed: Option<(i32, i32)>,
    /// The pixels bound the shift on both sides, wherever the container itself really is.
    is_pinned: bool,
}

/// A container as it is on screen, and the rectangle around its children as they are reported.
pub(super) struct Container<'a> {
    pub bounds: Rect,
    pub visible: Rect,
    pub children: Rect,
    /// That of its own position.
    pub doubt: Point,
    pub picture: Option<&'a Picture>,
    pub scale: f64,
}

impl Container<'_> {
    fn pixels(&self, logical: f64) -> i32 {
        (logical * self.scale).ceil() as i32
    }

    pub fn correction(&self) -> Correction {
        let (across, down) = (self.axis(false), self.axis(true));
        // Padding is often the same all round, so the axis that is sure of itself gives the other a candidate.
        let (x, y) = (self.estimate(&across, None), self.estimate(&down, None));
        let sure = |(shift, doubt): (i32, i32)| (doubt == 0).then_some(shift);
        let (x, y) = (self.estimate(&across, sure(y)), self.estimate(&down, sure(x)));
        let total = |axis: &Axis, (shift, doubt): (i32, i32), inherited: i32| match axis.allowed {
            Some((low, high)) if axis.is_pinned => {
                (inherited + doubt).min((shift - low).abs().max((high - shift).abs()))
            }
            _ => inherited + doubt,
        };
        Correction {
            shift: Point::new(x.0, y.0),
            doubt: Point::new(total(&across, x, self.doubt.x), total(&down, y, self.doubt.y)),
        }
    }

    fn axis(&self, is_vertical: bool) -> Axis {
        let along = |rect: Rect| if is_vertical { (rect.y, rect.bottom()) } else { (rect.x, rect.right()) };
        let ((start, end), (first, last)) = (along(self.bounds), along(self.children));
        let (before, after) = (first.saturating_sub(start), end.saturating_sub(last));
        let most = after.min(self.pixels(MAX_PADDING));
        let (border, slack) = (self.pixels(BORDER), self.pixels(SLACK));
        let edges = |from: i32, to: i32| {
            let (from, to) = (from.max(start + border), to.min(end - border));
            let Rect { x, y, width, height } = self.visible;
            let corner = self.pixels(CORNER).min(if is_vertical { width } else { height } / 4);
            let strip = match is_vertical {
                true => Rect::new(x + corner, from, width - 2 * corner, to - from),
                false => Rect::new(from, y + corner, to - from, height - 2 * corner),
            };
            self.picture?.edges(strip.intersection(self.visible)?, is_vertical)
        };
        if most <= 0 || self.picture.is_none() {
            return Axis { before, after, allowed: None, is_pinned: false };
        }
        let low = edges(last - 1, last + most + 2 * slack).map(|(_, ink_end)| ink_end - last);
        let high = edges(first - 2 * slack, first + most + 1).map(|(ink_start, _)| ink_start - first);
        let allowed = (low.unwrap_or(0).clamp(0, most), high.unwrap_or(most).clamp(0, most));
        // Otherwise something else is drawn over it, or it draws something of its own.
        let is_coherent = allowed.0 - allowed.1 <= 2 * slack;
        Axis { before, after, allowed: is_coherent.then_some(allowed), is_pinned: low.zip(high) == Some(allowed) }
    }

    /// The shift and its doubt.
    fn estimate(&self, axis: &Axis, of_other_axis: Option<i32>) -> (i32, i32) {
        if axis.after < 0 {
            // They overflow, so the room after them tells nothing.
            return (of_other_axis.unwrap_or(0), 0);
        }
        let (most, slack) = (axis.after.min(self.pixels(MAX_PADDING)), self.pixels(SLACK));
        let (low, high) = axis.allowed.unwrap_or((0, most));
        let spare = axis.after.saturating_sub(axis.before);
        // Even padding; none; padding only before them.
        let usual = [Some(spare / 2), Some(0), of_other_axis, Some(spare)].into_iter().flatten();
        let fitting: Vec<i32> =
            usual.filter(|it| (0..=most).contains(it) && (low - slack..=high + slack).contains(it)).collect();
        let middle = low.midpoint(high);
        match fitting.iter().copied().min_by_key(|it| it.abs_diff(middle)) {
            Some(best) => {
                (best, fitting.iter().map(|it| (it - best).abs()).max().filter(|it| *it > slack).unwrap_or(0))
            }
            None => (middle, (high - low).abs() / 2),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    const BOUNDS: Rect = Rect::new(20, 30, 260, 240);

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), cases: 2000, ..Default::default() })]

        /// A child of 34 pixels, drawn whole or only in its middle, under any padding and with room to spare.
        #[test]
        fn a_childs_middle_ends_up_within_the_child(top in 0..60_i32, left in 0..60_i32, right in 0..60_i32, is_flat: bool) {
            let truth = Rect::new(BOUNDS.x + left, BOUNDS.y + top, BOUNDS.width - left - right, 34);
            let picture = Picture::of(BOUNDS, &[if is_flat { truth.grown_by(-8) } else { truth }]);
            let children = Rect { x: BOUNDS.x, y: BOUNDS.y, ..truth };
            let container = Container { bounds: BOUNDS, visible: BOUNDS, children, doubt: Point::default(), picture: Some(&picture), scale: 1.0 };
            let Correction { shift, doubt } = container.correction();
            let is_in_doubt = doubt.y >= truth.height / 2;
            prop_assert!(truth.contains(children.moved_by(shift).centre()) || is_in_doubt, "{shift:?} {doubt:?}");
            if !is_flat && top > 2 && left > 2 && right > 2 {
                prop_assert!((shift.x - left).abs() <= 2 && (shift.y - top).abs() <= 2, "{shift:?}");
            }
        }
    }

    #[test]
    fn with_no_pixels_to_go_by_the_doubt_is_kept() {
        let children = Rect::new(BOUNDS.x, BOUNDS.y, BOUNDS.width - 48, 100);
        let correction =
            Container { bounds: BOUNDS, visible: BOUNDS, children, doubt: Point::default(), picture: None, scale: 1.0 }
                .correction();
        assert!(correction.doubt.y >= 24, "{correction:?}");
    }
}
