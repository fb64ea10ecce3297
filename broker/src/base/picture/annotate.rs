//! Draws the pointer and marks on a screenshot.

use aquarium_compositor::Pixels;
use aquarium_protocols::{Point, Rect};
use font8x8::legacy::BASIC_LEGACY;

/// As B, G, R, unused.
type Colour = [u8; 4];

const WHITE: Colour = [255, 255, 255, 255];
const BLACK: Colour = [0, 0, 0, 255];
const GREY: Colour = [96, 96, 96, 255];
const MARK: Colour = [110, 0, 215, 255];
const ARROW_HEIGHT: i32 = 17;

/// `area` is in screen pixels, and may reach outside the picture.
fn fill(pixels: &mut Pixels, area: Rect, colour: Colour) {
    let Some(area) = area.intersection(pixels.area) else { return };
    let (left, width) = ((area.x - pixels.area.x) as usize, area.width as usize);
    let rows = pixels.bytes.as_chunks_mut::<4>().0.chunks_exact_mut(pixels.area.width as usize);
    for row in rows.skip((area.y - pixels.area.y) as usize).take(area.height as usize) {
        row[left..left + width].fill(colour);
    }
}

pub fn blank(pixels: &mut Pixels, area: Rect) {
    fill(pixels, area, GREY);
}

pub fn pointer(pixels: &mut Pixels, tip: Point, zoom: i32) {
    let height = ARROW_HEIGHT * zoom;
    for row in 0..height {
        let width = (row + 1).min((height - row) * 5 / 2);
        fill(pixels, Rect::new(tip.x, tip.y + row, width, 1), BLACK);
        let inner = (row + 1 - zoom).min((height - row - zoom) * 5 / 2) - zoom;
        fill(pixels, Rect::new(tip.x + zoom, tip.y + row, inner, 1), WHITE);
    }
}

pub fn mark(pixels: &mut Pixels, bounds: Rect, label: &str, zoom: i32) {
    let Rect { x, y, width, height } = bounds;
    let (right, bottom) = (bounds.right() - zoom, bounds.bottom() - zoom);
    for edge in [(x, y, width, zoom), (x, bottom, width, zoom), (x, y, zoom, height), (right, y, zoom, height)] {
        fill(pixels, Rect::new(edge.0, edge.1, edge.2, edge.3), MARK);
    }
    let corner = Point::new(x.max(pixels.area.x), (y - 5 * zoom).max(pixels.area.y));
    fill(pixels, Rect::new(corner.x, corner.y, (label.len() as i32 * 8 + 2) * zoom, 10 * zoom), MARK);
    for (place, glyph) in label.bytes().filter_map(|byte| BASIC_LEGACY.get(usize::from(byte))).enumerate() {
        for (row, column) in (0..8).flat_map(|row| (0..8).map(move |column| (row, column))) {
            if glyph[row as usize] >> column & 1 == 1 {
                let dot = corner.plus(Point::new((place as i32 * 8 + column + 1) * zoom, (row + 1) * zoom));
                fill(pixels, Rect::new(dot.x, dot.y, zoom, zoom), WHITE);
            }
        }
    }
}
