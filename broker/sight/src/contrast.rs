//! The contrast of drawn words with their ground, by WCAG 2's measure.

use aquarium_protocols::{Point, Rect};

use crate::picture::{Colour, Picture, contrast};

/// A ground may vary by this much, as a button's gradient does.
const EVEN: u8 = 16;
/// The strokes of small letters are thinner than a pixel. The most inked pixel still gets this share of their colour.
const LEAST_COVERAGE: f64 = 0.85;
/// In logical pixels, from the top of a line to its baseline. It is that of 14 points, which is large if it is bold.
const LARGE_ASCENT: f64 = 13.5;

/// The usual themes draw what is disabled with less contrast than this, and WCAG asks for more of all else.
const FAINT: f64 = 3.0;

#[derive(PartialEq)]
pub struct Contrast {
    /// Of the colours as they were measured.
    ratio: f64,
    /// What WCAG's level AA asks of words of this size.
    needed: f64,
    ink: Colour,
    ground: Colour,
}

impl std::fmt::Display for Contrast {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [ink, ground] =
            [self.ink, self.ground].map(|[blue, green, red]| format!("#{red:02x}{green:02x}{blue:02x}"));
        write!(f, "has a contrast of about {:.1}, and needs {}: {ink} on {ground}", self.ratio, self.needed)
    }
}

fn luminance(colour: [f64; 3]) -> f64 {
    let linear = |it: f64| if it <= 0.04045 { it / 12.92 } else { ((it + 0.055) / 1.055).powf(2.4) };
    let [blue, green, red] = colour.map(|it| linear(it.clamp(0.0, 255.0) / 255.0));
    0.2126 * red + 0.7152 * green + 0.0722 * blue
}

fn ratio(a: [f64; 3], b: [f64; 3]) -> f64 {
    let (a, b) = (luminance(a) + 0.05, luminance(b) + 0.05);
    a.max(b) / a.min(b)
}

fn points_in(area: Rect) -> impl Iterator<Item = Point> {
    (area.y..area.bottom()).flat_map(move |y| (area.x..area.right()).map(move |x| Point::new(x, y)))
}

/// The colour around the words. `None` if they are on a picture.
fn ground_of(picture: &Picture, words: Rect) -> Option<Colour> {
    let mut ring: Vec<Colour> =
        points_in(words.grown_by(1)).filter(|it| !words.contains(*it)).map(|it| picture.colour(it)).collect();
    ring.sort_unstable();
    let ground = *ring.get(ring.len() / 2)?;
    (ring.iter().filter(|it| contrast(*it, &ground) <= EVEN).count() * 4 >= ring.len() * 3).then_some(ground)
}

/// The rows down to the last that has much ink. Below that there are only the tails of letters.
fn ascent(picture: &Picture, words: Rect, is_ink: impl Fn(&Colour) -> bool) -> usize {
    let ink_in = |y| (words.x..words.right()).filter(|x| is_ink(&picture.colour(Point::new(*x, y)))).count();
    let rows: Vec<usize> = (words.y..words.bottom()).map(ink_in).skip_while(|it| *it == 0).collect();
    let most = rows.iter().max().unwrap_or(&0);
    rows.iter().rposition(|it| it * 3 >= *most).map_or(0, |last| last + 1)
}

/// The contrast of one line of words, if it is surely too low.
pub fn if_too_low(picture: &Picture, words: Rect, scale: f64) -> Option<Contrast> {
    let (ground, real) = (ground_of(picture, words)?, |colour: Colour| colour.map(f64::from));
    let pixels = || points_in(words).map(|it| picture.colour(it));
    let against = |it: &Colour| ratio(real(*it), real(ground));
    let strongest = pixels().max_by(|a, b| against(a).total_cmp(&against(b))).filter(|it| *it != ground)?;
    // With subpixel smoothing, each channel is strongest in another pixel.
    let ink: Colour = std::array::from_fn(|channel| {
        let values = pixels().map(|it| it[channel]);
        if strongest[channel] < ground[channel] { values.min() } else { values.max() }.unwrap_or_default()
    });
    let at_full = std::array::from_fn(|at| real(ground)[at] + (real(ink)[at] - real(ground)[at]) / LEAST_COVERAGE);
    let is_ink = |it: &Colour| contrast(it, &ground) > contrast(&ink, &ground) / 3;
    let needed = if ascent(picture, words, is_ink) as f64 >= LARGE_ASCENT * scale { 3.0 } else { 4.5 };
    let is_too_low = ratio(at_full, real(ground)).max(against(&strongest)) < needed;
    is_too_low.then(|| Contrast { ratio: against(&ink), needed, ink, ground })
}

/// Whether all that is drawn in `area` is as faint as a disabled control. `None` if nothing is drawn.
pub fn is_faint(picture: &Picture, area: Rect) -> Option<bool> {
    let area = picture.ink(area).and(area.intersection(picture.area))?;
    let mut colours: Vec<Colour> = points_in(area).map(|it| picture.colour(it)).collect();
    colours.sort_unstable();
    let ground = colours[colours.len() / 2].map(f64::from);
    colours.dedup();
    Some(colours.iter().all(|it| ratio(it.map(f64::from), ground) < FAINT))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of_grey_words(grey: u8, height: i32) -> Option<Contrast> {
        let letters: Vec<Rect> = (0..5).map(|it| Rect::new(10 + it * 6, 10, 2, height)).collect();
        let mut picture = Picture::of(Rect::new(0, 0, 60, 50), &letters);
        picture.bytes.iter_mut().for_each(|it| *it = grey.max(*it));
        if_too_low(&picture, Rect::new(10, 10, 26, height), 1.0)
    }

    #[test]
    fn the_ratios_are_wcags() {
        assert!((ratio([0.0; 3], [255.0; 3]) - 21.0).abs() < 1e-9);
        assert!((ratio([0.0, 0.0, 255.0], [255.0; 3]) - 4.0).abs() < 0.01);
        assert!((of_grey_words(0x99, 10).unwrap().ratio - 2.85).abs() < 0.01);
    }

    #[test]
    fn grey_words_are_faint_and_an_empty_area_is_neither() {
        let area = Rect::new(0, 0, 60, 20);
        let mut picture = Picture::of(area, &[Rect::new(10, 5, 20, 9)]);
        assert_eq!([area, Rect::new(40, 0, 20, 20)].map(|it| is_faint(&picture, it)), [Some(false), None]);
        picture.bytes.iter_mut().for_each(|it| *it = 0xbe.max(*it));
        assert_eq!(is_faint(&picture, area), Some(true));
    }

    #[test]
    fn large_words_need_less_and_a_near_miss_is_no_finding() {
        let needed = [(0x76, 10), (0x80, 10), (0x94, 10), (0x94, 20), (0xb0, 20)]
            .map(|(grey, height)| of_grey_words(grey, height).map(|it| it.needed));
        assert_eq!(needed, [None, None, Some(4.5), None, Some(3.0)]);
    }
}
