//! A trace as an animated GIF, with a caption for each step.

use std::{cmp::Reverse, collections::HashMap};

use aquarium_protocols::{Error, Point, Rect, Result};
use aquarium_viewer::film::{Film, Scene};
use color_quant::NeuQuant;
use image::RgbaImage;

use super::export::command_line;
use crate::{base::picture::encode::resize_four_channels, trace::format::Trace};

/// In hundredths of a second.
const AIMING: u16 = 70;
const RESULT: u16 = 100;
const STILL: u16 = 50;
const LAST: u16 = 300;
const TRANSPARENT: u8 = 255;
const EXACT_COLOURS: usize = 64;
/// The quantiser learns poorly from fewer.
const LEAST_SAMPLES: usize = 4000;

struct Shot {
    frame: u32,
    caption: String,
    aim: Option<(Point, Option<Rect>)>,
    has_failed: bool,
    delay: u16,
}

fn shots(trace: &Trace) -> Vec<Shot> {
    let still = |frame| Shot { frame, caption: String::new(), aim: None, has_failed: false, delay: STILL };
    let mut shots: Vec<Shot> = trace.stills.iter().filter_map(|it| it.frame).map(still).collect();
    for step in trace.steps.iter().filter(|step| step.portable_args.is_some() || !step.succeeded()) {
        let caption = step
            .intent
            .clone()
            .unwrap_or_else(|| command_line(step, step.portable_args.as_ref().unwrap_or(&step.args)));
        let shot =
            |frame, aim, delay| Shot { frame, caption: caption.clone(), aim, has_failed: !step.succeeded(), delay };
        shots.extend(step.aim.map(|aim| shot(aim.frame, Some((aim.point, aim.bounds)), AIMING)));
        shots.extend(step.after.or(step.before).map(|frame| shot(frame, None, RESULT)));
    }
    if let Some(last) = shots.last_mut() {
        last.delay = LAST;
    }
    shots
}

/// What has changed since the picture before. The rest is transparent, and takes no time to find colours for.
fn frame_of(before: Option<&RgbaImage>, now: &RgbaImage) -> gif::Frame<'static> {
    let row_bytes = now.width() as usize * 4;
    let mut changed: Vec<(Point, [u8; 4])> = Vec::new();
    for (y, row) in now.chunks_exact(row_bytes).enumerate() {
        let earlier = before.and_then(|before| before.chunks_exact(row_bytes).nth(y));
        if earlier != Some(row) {
            let is_new = |(x, pixel): &(usize, &[u8; 4])| earlier.is_none_or(|it| it.as_chunks().0[*x] != **pixel);
            let new = row.as_chunks().0.iter().enumerate().filter(is_new);
            changed.extend(new.map(|(x, pixel)| (Point::new(x as i32, y as i32), *pixel)));
        }
    }
    let area = changed.iter().map(|(at, _)| Rect::new(at.x, at.y, 1, 1)).reduce(Rect::union);
    let Rect { x, y, width, height } = area.unwrap_or(Rect::new(0, 0, 1, 1));
    let (palette, index_of) = palette_for(changed.iter().map(|(_, colour)| *colour));
    let mut indexes = vec![TRANSPARENT; (width * height) as usize];
    for (at, colour) in &changed {
        indexes[((at.y - y) * width + at.x - x) as usize] = index_of[colour];
    }
    let frame = gif::Frame::from_palette_pixels(width as u16, height as u16, indexes, palette, Some(TRANSPARENT));
    gif::Frame { left: x as u16, top: y as u16, dispose: gif::DisposalMethod::Keep, ..frame }
}

/// A palette, and each colour's place in it. The commonest are kept exact, so that flat areas stay flat.
fn palette_for(pixels: impl Iterator<Item = [u8; 4]>) -> (Vec<u8>, HashMap<[u8; 4], u8>) {
    let mut counts: HashMap<[u8; 4], usize> = HashMap::new();
    pixels.for_each(|colour| *counts.entry(colour).or_default() += 1);
    let mut colours: Vec<[u8; 4]> = counts.keys().copied().collect();
    colours.sort_by_key(|colour| (Reverse(counts[colour]), *colour));
    let (exact, rest) = colours.split_at(colours.len().min(EXACT_COLOURS));
    let (room, mut palette) = (usize::from(TRANSPARENT) - exact.len(), exact.to_vec());
    let mut index_of: HashMap<[u8; 4], u8> = exact.iter().copied().zip(0..).collect();
    if rest.len() <= room {
        index_of.extend(rest.iter().copied().zip(exact.len() as u8..));
        palette.extend(rest);
    } else {
        let samples: Vec<u8> = rest.iter().cycle().take(rest.len().max(LEAST_SAMPLES)).flatten().copied().collect();
        let blended = NeuQuant::new((rest.len() / LEAST_SAMPLES).clamp(1, 30) as i32, room, &samples);
        index_of.extend(rest.iter().map(|colour| (*colour, (exact.len() + blended.index_of(colour)) as u8)));
        palette.extend(blended.color_map_rgba().as_chunks::<4>().0);
    }
    palette.resize(256, [0; 4]);
    (palette.iter().flat_map(|colour| &colour[..3]).copied().collect(), index_of)
}

/// Each picture of the film, and for how many hundredths of a second it stands.
pub fn pictures(trace: &Trace, max_width: u32) -> impl Iterator<Item = Result<(RgbaImage, u16)>> {
    let mut film = Film::load();
    let with_screen = |shot: Shot| Some((image::load_from_memory(&trace.frame(shot.frame)?).ok()?.to_rgba8(), shot));
    shots(trace).into_iter().filter_map(with_screen).map(move |(screen, shot)| {
        let zoom = (f64::from(max_width) / f64::from(screen.width())).min(1.0);
        let size = [screen.width(), screen.height()].map(|side| ((f64::from(side) * zoom).round() as u32).max(1));
        let rgba = resize_four_channels(&screen, screen.dimensions(), size.into())?;
        let scene =
            Scene { rgba, size: size.into(), zoom, caption: &shot.caption, aim: shot.aim, has_failed: shot.has_failed };
        let picture = film.draw(scene).and_then(|(rgba, height)| RgbaImage::from_vec(size[0], height, rgba));
        Ok((picture.ok_or_else(|| Error::internal("a frame could not be drawn"))?, shot.delay))
    })
}

pub fn has_no_picture(trace: &Trace) -> Error {
    Error::invalid(format!("{} has no picture of an action", trace.dir.display()), "Name another run.")
}

/// Returns the file, and how many frames it has.
pub fn gif(trace: &Trace, max_width: u32) -> Result<(Vec<u8>, usize)> {
    let (mut encoder, mut shown, mut count) = (None, None, 0);
    for picture in pictures(trace, max_width) {
        let (picture, delay) = picture?;
        let encoder = match &mut encoder {
            Some(encoder) => encoder,
            None => {
                let made = gif::Encoder::new(Vec::new(), picture.width() as u16, picture.height() as u16, &[]);
                let made = encoder.insert(made.map_err(Error::internal)?);
                made.set_repeat(gif::Repeat::Infinite).map(|()| made).map_err(Error::internal)?
            }
        };
        encoder.write_frame(&gif::Frame { delay, ..frame_of(shown.as_ref(), &picture) }).map_err(Error::internal)?;
        (shown, count) = (Some(picture), count + 1);
    }
    Ok((encoder.ok_or_else(|| has_no_picture(trace))?.into_inner().map_err(Error::internal)?, count))
}

#[cfg(test)]
mod tests {
    use image::Rgba;

    use super::*;

    #[test]
    fn a_frame_holds_what_has_changed_in_colours_close_to_the_true_ones() {
        let before = RgbaImage::from_pixel(100, 100, Rgba([250, 250, 250, 255]));
        let mut now = before.clone();
        for (x, y) in (10..60).flat_map(|x| (20..60).map(move |y| (x, y))).filter(|place| *place != (11, 20)) {
            now.put_pixel(x, y, Rgba([x as u8 * 4, y as u8 * 4, 0, 255]));
        }
        let frame = frame_of(Some(&before), &now);
        assert_eq!((frame.left, frame.top, frame.width, frame.height, frame.buffer[1]), (10, 20, 50, 40, TRANSPARENT));
        let palette = frame.palette.unwrap();
        for (at, index) in frame.buffer.iter().enumerate().skip(2) {
            let true_colour = now.get_pixel(10 + at as u32 % 50, 20 + at as u32 / 50);
            assert!((0..3).all(|part| palette[*index as usize * 3 + part].abs_diff(true_colour[part]) < 24), "{at}");
        }
    }
}
