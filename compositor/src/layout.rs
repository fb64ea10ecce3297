//! Where windows go. Pure arithmetic, in logical pixels.

use aquarium_protocols::{Point, Rect};

const MIN_DRAGGED_SIDE: i32 = 32;

/// The sides of a window that a resize moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Edges {
    pub left: bool,
    pub top: bool,
    pub right: bool,
    pub bottom: bool,
}

/// Moves `window` the least that puts it on the screen. One that is too large keeps its top left corner there.
pub fn kept_within(window: Rect, screen: Rect) -> Rect {
    let x = window.x.min(screen.right().saturating_sub(window.width)).max(screen.x);
    let y = window.y.min(screen.bottom().saturating_sub(window.height)).max(screen.y);
    Rect { x, y, ..window }
}

pub fn centred((width, height): (i32, i32), over: Rect, screen: Rect) -> Rect {
    let corner = over.centre().minus(Point::new(width / 2, height / 2));
    kept_within(Rect::new(corner.x, corner.y, width, height), screen)
}

pub fn fitted((width, height): (i32, i32), screen: Rect) -> (i32, i32) {
    (width.clamp(1, screen.width), height.clamp(1, screen.height))
}

/// The size after `edges` were dragged by `travel`.
pub fn dragged_size(window: Rect, edges: Edges, travel: Point) -> (i32, i32) {
    let side = |length: i32, low: bool, high: bool, travel: i32| {
        length.saturating_add(travel.saturating_mul(i32::from(high) - i32::from(low))).max(MIN_DRAGGED_SIDE)
    };
    (side(window.width, edges.left, edges.right, travel.x), side(window.height, edges.top, edges.bottom, travel.y))
}

/// `window` at a new size, with the sides opposite to `edges` left where they are.
pub fn resized(window: Rect, edges: Edges, (width, height): (i32, i32)) -> Rect {
    let x = if edges.left { window.right().saturating_sub(width) } else { window.x };
    let y = if edges.top { window.bottom().saturating_sub(height) } else { window.y };
    Rect::new(x, y, width, height)
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    const SCREEN: Rect = Rect::new(0, 0, 1280, 800);

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_window_that_fits_ends_on_the_screen(x: i32, y: i32, width in 1..=1280, height in 1..=800) {
            let placed = kept_within(Rect::new(x, y, width, height), SCREEN);
            prop_assert!(SCREEN.encloses(placed));
            prop_assert_eq!(placed.size(), (width, height));
            prop_assert_eq!(kept_within(placed, SCREEN), placed);
        }

        #[test]
        fn the_corner_of_any_window_is_on_the_screen(x: i32, y: i32, width in 1..i32::MAX, height in 1..i32::MAX) {
            prop_assert!(SCREEN.contains(centred((width, height), Rect::new(x, y, 9, 9), SCREEN).origin()));
        }

        #[test]
        fn dragging_a_corner_leaves_the_opposite_one(x in -2000..2000, y in -2000..2000) {
            let window = Rect::new(100, 100, 400, 300);
            let edges = Edges { left: true, top: true, ..Edges::default() };
            let after = resized(window, edges, dragged_size(window, edges, Point::new(x, y)));
            prop_assert_eq!((after.right(), after.bottom()), (500, 400));
        }
    }

    #[test]
    fn a_dialog_is_centred_on_its_parent() {
        assert_eq!(centred((200, 100), Rect::new(100, 100, 400, 300), SCREEN), Rect::new(200, 200, 200, 100));
    }
}
