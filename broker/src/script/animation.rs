//! A trace as an animated GIF, with a caption for each step.

use aquarium_protocols::{Error, Point, Rect, Result};
use aquarium_viewer::film::{Film, Scene};
use image::{RgbaImage, imageops};

use super::export::command_line;
use crate::{base::picture::encode::shrink_four_channels, trace::format::Trace};

/// In hundredths of a second.
const AIMING: u16 = 70;
const RESULT: u16 = 100;
const STILL: u16 = 50;
const LAST: u16 = 300;
/// From 1, the best palette, to 30, the quickest.
const QUANTISER_SPEED: i32 = 5;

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

/// The smallest part that holds every difference: left, top, width and height.
fn changed_part(before: Option<&RgbaImage>, now: &RgbaImage) -> [u32; 4] {
    let Some(before) = before else { return [0, 0, now.width(), now.height()] };
    let changed = now.enumerate_pixels().filter(|(x, y, pixel)| before.get_pixel_checked(*x, *y) != Some(pixel));
    let area = changed.map(|(x, y, _)| Rect::new(x as i32, y as i32, 1, 1)).reduce(Rect::union);
    area.map_or([0, 0, 1, 1], |area| [area.x, area.y, area.width, area.height].map(|side| side as u32))
}

/// Returns the file, and how many frames it has.
pub fn gif(trace: &Trace, max_width: u32) -> Result<(Vec<u8>, usize)> {
    let (mut film, mut encoder, mut shown, mut count) = (Film::load(), None, None, 0);
    for shot in shots(trace) {
        let Some(screen) = trace.frame(shot.frame).and_then(|png| image::load_from_memory(&png).ok()) else { continue };
        let (screen, zoom) = (screen.to_rgba8(), (f64::from(max_width) / f64::from(screen.width())).min(1.0));
        let size = [screen.width(), screen.height()].map(|side| ((f64::from(side) * zoom).round() as u32).max(1));
        let rgba = shrink_four_channels(&screen, screen.dimensions(), size.into())?;
        let scene =
            Scene { rgba, size: size.into(), zoom, caption: &shot.caption, aim: shot.aim, has_failed: shot.has_failed };
        let picture = film.draw(scene).and_then(|(rgba, height)| RgbaImage::from_vec(size[0], height, rgba));
        let picture = picture.ok_or_else(|| Error::internal("a frame could not be drawn"))?;

        let encoder = match &mut encoder {
            Some(encoder) => encoder,
            None => {
                let made = gif::Encoder::new(Vec::new(), picture.width() as u16, picture.height() as u16, &[]);
                let made = encoder.insert(made.map_err(Error::internal)?);
                made.set_repeat(gif::Repeat::Infinite).map(|()| made).map_err(Error::internal)?
            }
        };
        let [left, top, width, height] = changed_part(shown.as_ref(), &picture);
        let mut part = imageops::crop_imm(&picture, left, top, width, height).to_image();
        let frame = gif::Frame::from_rgba_speed(width as u16, height as u16, &mut part, QUANTISER_SPEED);
        let frame = gif::Frame { left: left as u16, top: top as u16, delay: shot.delay, ..frame };
        encoder.write_frame(&frame).map_err(Error::internal)?;
        (shown, count) = (Some(picture), count + 1);
    }
    let empty = || Error::invalid(format!("{} has no picture of an action", trace.dir.display()), "Name another run.");
    Ok((encoder.ok_or_else(empty)?.into_inner().map_err(Error::internal)?, count))
}
