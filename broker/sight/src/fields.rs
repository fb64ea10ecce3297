//! The boxes that words are in or beside: buttons and fields.

use aquarium_protocols::{Point, Rect};

use crate::picture::{Picture, contrast};

/// A border or another ground differs by this much. A button's gradient does not, along a row.
const LEAST_STEP: u8 = 10;
/// In heights of the label: how far its field may be from it, to the right and downwards.
const FURTHEST: (i32, i32) = (30, 3);
const RIGHT: Point = Point::new(1, 0);
const LEFT: Point = Point::new(-1, 0);
const DOWN: Point = Point::new(0, 1);
const UP: Point = Point::new(0, -1);

/// The last point, going from `start`, that still has its colour.
fn end_of_ground(picture: &Picture, start: Point, step: Point) -> Point {
    let is_ground = |point: &Point| {
        picture.area.contains(*point) && contrast(&picture.colour(*point), &picture.colour(start)) < LEAST_STEP
    };
    std::iter::successors(Some(start), |point| Some(point.plus(step)).filter(is_ground)).last().unwrap_or(start)
}

/// The button that words are in the middle of, with its border.
pub fn button_of(picture: &Picture, words: Rect) -> Option<Rect> {
    let (middle, near) = (words.centre(), words.grown_by(2));
    let ends = [
        (near.x, middle.y, LEFT),
        (near.right(), middle.y, RIGHT),
        (middle.x, near.y, UP),
        (middle.x, near.bottom(), DOWN),
    ];
    let [left, right, top, bottom] = ends.map(|(x, y, step)| end_of_ground(picture, Point::new(x, y), step));
    let ground = Rect::new(left.x, top.y, right.x - left.x + 1, bottom.y - top.y + 1);
    let is_a_button = ground.height <= 5 * words.height && (ground.centre().x - middle.x).abs() <= 2 * words.height;
    is_a_button.then(|| ground.grown_by(3))
}

/// Whether words are surely on a button: a line runs all along its top. A label may only lie between other things.
pub fn is_on_button(picture: &Picture, words: Rect) -> bool {
    let Some(ground) = button_of(picture, words).map(|it| it.grown_by(-3)) else { return false };
    let is_bounded = |x: i32| ground.y - end_of_ground(picture, Point::new(x, ground.y + 1), UP).y <= 2;
    // Its corners may be round.
    let corner = ground.width / 8;
    ground.y > picture.area.y + 3 && (ground.x + corner..ground.right() - corner).all(is_bounded)
}

/// The inside of the one-line box that a point is just within, at its left edge.
fn box_from(picture: &Picture, point: Point, line: i32) -> Option<Rect> {
    let (top, bottom) = (end_of_ground(picture, point, UP), end_of_ground(picture, point, DOWN));
    let height = bottom.y - top.y + 1;
    // Along its top, which passes over any text in it. The first row may have round corners, and the second a caret.
    let ends = |step: Point| [top.y, top.y + 1].map(|y| end_of_ground(picture, Point::new(point.x, y), step).x);
    let ([a, b], [c, d]) = (ends(LEFT), ends(RIGHT));
    // From a point on the border, the first row would only follow that border.
    let (left, right) = if d - b < line { (b, d) } else { (a.min(b), c.max(d)) };
    let overshoot = |x: i32| end_of_ground(picture, Point::new(x, top.y + 1), DOWN).y - bottom.y;
    // The ground between a frame and a field below it looks like a box, but runs on past that field's ends.
    let is_closed = || (left + 2..right - 1).all(|x| overshoot(x) <= 2);
    let is_a_box = (line..=line * 4).contains(&height)
        && right - left >= 3 * line
        && (1..line).any(|inset| overshoot(right - inset).abs() <= 2)
        && is_closed();
    is_a_box.then(|| Rect::new(left, top.y, right - left + 1, height))
}

/// The field whose text or placeholder the words are.
pub fn field_around(picture: &Picture, words: Rect) -> Option<Rect> {
    let field = box_from(picture, Point::new(words.right() + 4, words.centre().y), words.height)?;
    let (before, after) = (words.x - field.x, field.right() - words.right());
    (field.grown_by(1).encloses(words) && before * 2 <= words.height * 3 && before * 2 < after).then_some(field)
}

/// The field that a label names: to its right, or else below it. `others` are the other words in the picture.
pub fn field_of(picture: &Picture, label: Rect, others: &[Rect]) -> Option<Rect> {
    let line = label.height;
    let across = (label.right() + 2..label.right() + FURTHEST.0 * line).map(|x| Point::new(x, label.centre().y));
    // Far enough along to pass between the letters of a text that the field has.
    let down = (0..4 * line).step_by(2).flat_map(|x| {
        (label.bottom() + 2..label.bottom() + FURTHEST.1 * line).map(move |y| Point::new(label.x + x, y))
    });
    let is_free = |point: &Point| picture.area.contains(*point) && !others.iter().any(|words| words.contains(*point));
    let is_clear_of_label = |field: &Rect| field.intersection(label).is_none();
    // A text may start at the very edge of its field, and leave no ground before it.
    let next_words = across.clone().find_map(|point| others.iter().find(|words| words.contains(point)));
    let beside = across
        .take_while(is_free)
        .filter_map(|point| box_from(picture, point, line))
        .chain(next_words.and_then(|words| field_around(picture, *words)))
        .find(|it| is_clear_of_label(it) && it.x > label.right());
    let below = || {
        let near = Rect::new(label.x, label.bottom(), line, FURTHEST.1 * line);
        let texts = others.iter().filter(|words| words.intersection(near).is_some());
        down.filter(is_free)
            .filter_map(|point| box_from(picture, point, line))
            .chain(texts.filter_map(|words| field_around(picture, *words)))
            .find(|it| is_clear_of_label(it) && (it.x - label.x).abs() <= line)
    };
    // A button has its words in the middle, and a field at its start.
    let is_a_field = |field: &Rect| {
        let within = others.iter().filter(|words| field.contains(words.centre())).copied().reduce(Rect::union);
        within.is_none_or(|words| {
            words.x - field.x < line
                && (words.x - field.x + 2 < field.right() - words.right() || words.width > 10 * line)
        })
    };
    beside.or_else(below).filter(is_a_field)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn frame(Rect { x, y, width, height }: Rect) -> Vec<Rect> {
        vec![
            Rect::new(x, y, width, 1),
            Rect::new(x, y + height - 1, width, 1),
            Rect::new(x, y, 1, height),
            Rect::new(x + width - 1, y, 1, height),
        ]
    }

    #[test]
    fn a_label_names_the_box_beside_it_unless_that_is_a_button() {
        let (label, outline, area) =
            (Rect::new(10, 115, 40, 10), Rect::new(80, 110, 150, 22), Rect::new(0, 0, 300, 260));
        let picture = Picture::of(area, &[vec![label], frame(outline)].concat());
        assert_eq!(field_of(&picture, label, &[]), Some(outline.grown_by(-1)));
        assert_eq!(field_of(&picture, label, &[Rect::new(84, 116, 30, 10)]), Some(outline.grown_by(-1)));
        assert_eq!(field_of(&picture, label, &[Rect::new(80, 116, 30, 10)]), Some(outline.grown_by(-1)));
        assert_eq!(field_of(&picture, label, &[Rect::new(140, 116, 30, 10)]), None);
        assert_eq!(field_of(&Picture::of(area, &[label]), label, &[]), None);
    }

    #[test]
    fn the_room_that_a_label_has_in_a_frame_is_no_field() {
        let (label, field) = (Rect::new(22, 24, 60, 14), Rect::new(20, 42, 180, 22));
        let parts = [vec![label], frame(field), frame(Rect::new(10, 10, 200, 200))].concat();
        let picture = Picture::of(Rect::new(0, 0, 300, 260), &parts);
        assert_eq!(field_around(&picture, label), None);
        assert_eq!(field_of(&picture, label, &[]), Some(field.grown_by(-1)));
    }

    #[test]
    fn a_wide_button_is_its_words_to_its_very_edge() {
        let (words, outline) = (Rect::new(130, 116, 50, 10), Rect::new(30, 108, 250, 26));
        let picture = Picture::of(Rect::new(0, 0, 300, 260), &[vec![words], frame(outline)].concat());
        let button = button_of(&picture, words).unwrap();
        assert!(button.encloses(outline) && !button.contains(Point::new(150, 140)));
        assert_eq!(button_of(&Picture::of(picture.area, &[words]), words), None);
    }
}
