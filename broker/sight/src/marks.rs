//! The marks in a picture: letters, parts of letters, icons, and the sides of boxes.
//!
//! Only changes from left to right count. Every letter has some, and the rules and frames that run along text have none.

use aquarium_protocols::Rect;

use crate::picture::{Picture, contrast};

/// Disabled text is this much darker than its ground, and a gradient or a shadow changes by less.
const LEAST_STEP: u8 = 18;
/// In logical pixels. An edge that runs straight down for this long is the side of a box, a caret, or a large letter's stem.
const LEAST_BAR: f64 = 15.0;

pub struct Marks {
    pub shapes: Vec<Rect>,
    pub bars: Vec<Rect>,
}

#[derive(Clone, Copy, PartialEq)]
enum Edge {
    None,
    Short,
    Bar,
}

fn edges(picture: &Picture, least_bar: usize) -> Vec<Edge> {
    let (width, rows) = (picture.area.width as usize, picture.rows(picture.area));
    let (mut edges, mut lengths) = (vec![Edge::None; width * rows.len()], vec![0; width]);
    for (y, row) in rows.iter().enumerate() {
        for (x, pair) in (1..).zip(row.as_chunks::<4>().0.windows(2)) {
            if pair[0] == pair[1] || contrast(&pair[0], &pair[1]) < LEAST_STEP {
                lengths[x] = 0;
                continue;
            }
            lengths[x] += 1;
            edges[y * width + x] = if lengths[x] < least_bar { Edge::Short } else { Edge::Bar };
            if lengths[x] == least_bar {
                (y + 1 - least_bar..y).for_each(|above| edges[above * width + x] = Edge::Bar);
            }
        }
    }
    edges
}

/// In a window that has been scaled up, a bar has a fringe, which would join the letter beside it.
fn widen_bars(edges: &mut [Edge]) {
    let is_fringe = |at: &usize| edges[*at] == Edge::Short && [edges[at - 1], edges[at + 1]].contains(&Edge::Bar);
    let fringes: Vec<usize> = (1..edges.len().saturating_sub(1)).filter(is_fringe).collect();
    fringes.into_iter().for_each(|at| edges[at] = Edge::Bar);
}

/// The bounds of each group of touching edges of one kind. It takes them out of `edges`.
fn groups(edges: &mut [Edge], width: usize, kind: Edge) -> Vec<Rect> {
    let (mut groups, mut pending) = (Vec::new(), Vec::new());
    for start in 0..edges.len() {
        if edges[start] != kind {
            continue;
        }
        edges[start] = Edge::None;
        pending.push(start);
        let (mut left, mut right, top, mut bottom) = (start % width, start % width, start / width, start / width);
        while let Some(at) = pending.pop() {
            let (x, y) = (at % width, at / width);
            (left, right, bottom) = (left.min(x), right.max(x), bottom.max(y));
            for row in y.saturating_sub(1)..(y + 2).min(edges.len() / width) {
                for column in x.saturating_sub(1)..(x + 2).min(width) {
                    let near = row * width + column;
                    if edges[near] == kind {
                        edges[near] = Edge::None;
                        pending.push(near);
                    }
                }
            }
        }
        // The last edge is the first pixel of the ground again.
        groups.push(Rect::new(left as i32, top as i32, (right - left).max(1) as i32, (bottom - top + 1) as i32));
    }
    groups
}

pub fn find_marks(picture: &Picture, scale: f64) -> Marks {
    let (width, least_bar) = (picture.area.width as usize, (LEAST_BAR * scale) as usize);
    let mut edges = edges(picture, least_bar);
    if scale > 1.0 {
        widen_bars(&mut edges);
    }
    let mut shapes = groups(&mut edges, width, Edge::Short);
    let was_bar: Vec<bool> = edges.iter().map(|edge| *edge == Edge::Bar).collect();
    let bars = groups(&mut edges, width, Edge::Bar);
    // The round corner of a box goes on from a bar's end.
    let has_bar_in = |y: i32, shape: &Rect| {
        let columns = (shape.x - 1).max(0) as usize..((shape.right() + 2) as usize).min(width);
        let row = usize::try_from(y).ok().and_then(|y| was_bar.get(y * width..(y + 1) * width));
        row.is_some_and(|row| row[columns].contains(&true))
    };
    let is_corner = |it: &Rect| {
        has_bar_in(it.y - 1, it) != has_bar_in(it.bottom(), it)
            && !has_bar_in(it.y + it.height / 4, it) | !has_bar_in(it.bottom() - 1 - it.height / 4, it)
    };
    shapes.retain(|shape| !is_corner(shape));
    let placed = |all: Vec<Rect>| all.into_iter().map(|it| it.moved_by(picture.area.origin())).collect();
    Marks { shapes: placed(shapes), bars: placed(bars) }
}
