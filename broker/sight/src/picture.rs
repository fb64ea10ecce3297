//! A window's pixels.

use aquarium_protocols::{Point, Rect};

/// A gradient or a shadow changes by less than this from one pixel to the next.
const LEAST_STEP: u8 = 8;
/// A line of small text has this many rows of pixels.
const LEAST_DETAIL: usize = 6;
/// No letter has so many dots in a line.
const LEAST_DOTS: usize = 6;
const PIXEL_BYTES: usize = 4;

pub struct Picture {
    /// Where on the screen it is from.
    pub area: Rect,
    /// Rows of blue, green, red and an unused byte.
    pub bytes: Vec<u8>,
}

pub(crate) type Colour = [u8; 3];

/// By the channel that differs most.
pub(crate) fn contrast(a: &[u8], b: &[u8]) -> u8 {
    a[0].abs_diff(b[0]).max(a[1].abs_diff(b[1])).max(a[2].abs_diff(b[2]))
}

fn differ(a: &[u8], b: &[u8]) -> bool {
    let is_step = |(a, b): (&[u8], &[u8])| contrast(a, b) >= LEAST_STEP;
    a != b && a.chunks_exact(PIXEL_BYTES).zip(b.chunks_exact(PIXEL_BYTES)).any(is_step)
}

impl Picture {
    pub(crate) fn rows(&self, area: Rect) -> Vec<&[u8]> {
        let start = (area.x - self.area.x) as usize * PIXEL_BYTES;
        let all = self.bytes.chunks_exact(self.area.width as usize * PIXEL_BYTES);
        let wanted = all.skip((area.y - self.area.y) as usize).take(area.height as usize);
        wanted.map(|row| &row[start..start + area.width as usize * PIXEL_BYTES]).collect()
    }

    /// Black outside the picture.
    pub(crate) fn colour(&self, point: Point) -> Colour {
        let within = point.minus(self.area.origin());
        let at = || (within.y as usize * self.area.width as usize + within.x as usize) * PIXEL_BYTES;
        self.area.contains(point).then(at).and_then(|at| self.bytes[at..].first_chunk().copied()).unwrap_or_default()
    }

    pub fn part(&self, area: Rect) -> Option<Self> {
        area.intersection(self.area).map(|area| Self { area, bytes: self.rows(area).concat() })
    }

    /// The same without its dotted lines, such as the ring that marks the focus. Those run into the letters beside them.
    pub(crate) fn without_dotted_lines(&self) -> Self {
        let (pixels, width) = (self.bytes.as_chunks::<PIXEL_BYTES>().0, self.area.width as usize);
        let mut plain = pixels.to_vec();
        for step in [1, width] {
            let is_like = |a: usize, b: usize| pixels.get(b).is_some_and(|it| *it == pixels[a]);
            let starts = |at: &usize| !is_like(*at, at + step) && is_like(*at, at + 2 * step);
            for start in (0..pixels.len()).filter(starts) {
                let is_regular = |dot: &usize| is_like(start, *dot) && is_like(start + step, dot + step);
                let dots = || (start..).step_by(2 * step).take(LEAST_DOTS);
                // A line is one pixel thick, and has the colour of its gaps on one side at least.
                let aside = if step == 1 { width } else { 1 };
                let is_clear = |side: usize| dots().all(|dot| is_like(start + step, dot.wrapping_add(side)));
                if dots().all(|dot| is_regular(&dot)) && (is_clear(aside) || is_clear(aside.wrapping_neg())) {
                    dots().for_each(|dot| plain[dot] = pixels[start + step]);
                }
            }
        }
        Self { area: self.area, bytes: plain.into_flattened() }
    }

    /// Paints over what must not be read.
    pub fn blank(&mut self, area: Rect) {
        let Some(area) = area.intersection(self.area) else { return };
        let left = (area.x - self.area.x) as usize * PIXEL_BYTES;
        let rows = self.bytes.chunks_exact_mut(self.area.width as usize * PIXEL_BYTES);
        for row in rows.skip((area.y - self.area.y) as usize).take(area.height as usize) {
            row[left..left + area.width as usize * PIXEL_BYTES].fill(0);
        }
    }

    /// The first and the last place at which the colour changes, going down or across `area`. `None` if it never does.
    pub fn edges(&self, area: Rect, is_vertical: bool) -> Option<(i32, i32)> {
        let area = area.intersection(self.area)?;
        let mut rows = self.rows(area);
        if is_vertical {
            let is_edge = |pair: &[&[u8]]| differ(pair[0], pair[1]);
            let (first, last) = (rows.windows(2).position(is_edge)?, rows.windows(2).rposition(is_edge)?);
            return Some((area.y + 1 + first as i32, area.y + 1 + last as i32));
        }
        rows.dedup();
        let is_edge = |column: &usize| {
            let (at, end) = (column * PIXEL_BYTES, (column + 1) * PIXEL_BYTES);
            rows.iter().any(|row| differ(&row[at - PIXEL_BYTES..at], &row[at..end]))
        };
        let mut columns = 1..area.width as usize;
        let first = columns.find(is_edge)?;
        Some((area.x + first as i32, area.x + columns.rfind(is_edge).unwrap_or(first) as i32))
    }

    /// Whether `area` shows more than a few straight lines.
    pub fn has_detail(&self, area: Rect) -> bool {
        let rows = area.intersection(self.area).map(|area| self.rows(area)).unwrap_or_default();
        rows.windows(2).filter(|pair| differ(pair[0], pair[1])).nth(LEAST_DETAIL - 1).is_some()
    }

    /// The part of `area` in which something is drawn. Along an axis with no edge in it, that is all of it.
    pub fn ink(&self, area: Rect) -> Option<Rect> {
        let (across, down) = (self.edges(area, false), self.edges(area, true));
        across.or(down)?;
        let ((left, right), (top, bottom)) =
            (across.unwrap_or((area.x, area.right())), down.unwrap_or((area.y, area.bottom())));
        Some(Rect::new(left, top, right - left, bottom - top)).filter(|ink| !ink.is_empty())
    }
}

impl Picture {
    /// Black rectangles on white, for tests.
    pub fn of(area: Rect, drawn: &[Rect]) -> Self {
        let points = (area.y..area.bottom()).flat_map(|y| (area.x..area.right()).map(move |x| Point::new(x, y)));
        let shade = |point| if drawn.iter().any(|it| it.contains(point)) { 0 } else { 255 };
        Self { area, bytes: points.flat_map(|point| [shade(point); PIXEL_BYTES]).collect() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dotted_ring_goes_and_what_is_in_it_stays() {
        let (area, word) = (Rect::new(0, 0, 40, 30), Rect::new(8, 8, 20, 9));
        let dots = (0..8).flat_map(|it| [(4 + 2 * it, 4), (4, 4 + 2 * it)]).map(|(x, y)| Rect::new(x, y, 1, 1));
        let ringed = Picture::of(area, &dots.chain([word]).collect::<Vec<_>>());
        assert_eq!(ringed.without_dotted_lines().bytes, Picture::of(area, &[word]).bytes);
    }

    #[test]
    fn ink_is_what_is_drawn_and_nothing_where_all_is_flat() {
        let word = Rect::new(30, 42, 20, 9);
        let picture = Picture::of(Rect::new(10, 20, 100, 60), &[word]);
        assert_eq!(picture.ink(Rect::new(0, 0, 500, 500)), Some(word));
        assert_eq!(picture.ink(Rect::new(60, 20, 40, 60)), None);
        assert_eq!(picture.ink(Rect::new(400, 400, 9, 9)), None);
    }
}
