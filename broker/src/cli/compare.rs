//! `aquarium compare`: whether two pictures are the same, and where they are not.

use std::{
    io::Cursor,
    path::{Path, PathBuf},
};

use aquarium_protocols::{Code, Error, Point, Rect, Result, answer::Answer};
use image::{ImageFormat, ImageReader, Rgb, RgbImage, RgbaImage};
use serde_json::json;

use super::output::check_apart;
use crate::base::paths::write_file;

const DIFFERS: Rgb<u8> = Rgb([255, 0, 0]);
const MASKED: Rgb<u8> = Rgb([200, 215, 240]);

/// Compare two pictures. Exits with 1 if they differ
#[derive(clap::Args)]
pub struct Compare {
    a: PathBuf,
    b: PathBuf,
    /// The share of pixels that may differ, as 0.001 or 0.1%
    #[arg(long, default_value = "0", value_parser = share)]
    threshold: f64,
    /// How far a colour channel may be off, of 255, before its pixel counts
    #[arg(long, default_value_t = 0)]
    tolerance: u8,
    /// Leave this area out; repeat for more
    #[arg(long, value_name = "X,Y,W,H", value_parser = area)]
    mask: Vec<Rect>,
    /// Write a PNG with the differences in red
    #[arg(long, short = 'o', value_name = "FILE")]
    diff: Option<PathBuf>,
}

fn share(text: &str) -> Result<f64, &'static str> {
    let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |number| (number, 100.0));
    let share = number.trim().parse::<f64>().ok().map(|number| number / whole);
    share.filter(|share| (0.0..=1.0).contains(share)).ok_or("give 0 to 1, or 0% to 100%")
}

fn area(text: &str) -> Result<Rect, &'static str> {
    match text.split(',').map(|number| number.trim().parse::<u16>().map(i32::from)).collect::<Vec<_>>()[..] {
        [Ok(x), Ok(y), Ok(width @ 1..), Ok(height @ 1..)] => Ok(Rect::new(x, y, width, height)),
        _ => Err("write it as in 10,20,200,30"),
    }
}

fn load(path: &Path) -> Result<RgbaImage> {
    let decode = || ImageReader::open(path)?.with_guessed_format()?.decode();
    let unreadable =
        |cause| Error::invalid(format!("{} cannot be read: {cause}", path.display()), "Give a PNG or a JPEG.");
    Ok(decode().map_err(unreadable)?.to_rgba8())
}

impl Compare {
    pub fn run(self) -> Result<Answer> {
        self.diff.iter().try_for_each(|path| check_apart(path, &[self.a.clone(), self.b.clone()]))?;
        let (a, b) = (load(&self.a)?, load(&self.b)?);
        let size = |picture: &RgbaImage| format!("{}x{}", picture.width(), picture.height());
        if a.dimensions() != b.dimensions() {
            let message = format!("the pictures differ in size: {} and {}", size(&a), size(&b));
            return Err(Error::new(Code::ActionFailed, message, "Take both at one size and scale.").with("same", false));
        }
        let (mut compared, mut different, mut bounds) = (0_u64, 0_u64, None::<Rect>);
        let diff = RgbImage::from_fn(a.width(), a.height(), |x, y| {
            let (ours, theirs, spot) = (a[(x, y)].0, b[(x, y)].0, Rect::new(x as i32, y as i32, 1, 1));
            if self.mask.iter().any(|mask| mask.contains(Point::new(spot.x, spot.y))) {
                return MASKED;
            }
            compared += 1;
            if ours.iter().zip(theirs).all(|(ours, theirs)| ours.abs_diff(theirs) <= self.tolerance) {
                return Rgb([192 + (ours[..3].iter().map(|it| u32::from(*it)).sum::<u32>() / 12) as u8; 3]);
            }
            (different, bounds) = (different + 1, Some(bounds.map_or(spot, |bounds| bounds.union(spot))));
            DIFFERS
        });
        if compared == 0 {
            return Err(Error::invalid(
                format!("the masks cover all {} pixels", size(&a)),
                "Leave something to compare.",
            ));
        }
        let path = self.diff.as_deref().map(|path| save(&diff, path)).transpose()?;
        let share = different as f64 / compared as f64;
        let same = share <= self.threshold;
        let text = bounds.map_or("the pictures are the same".into(), |bounds| {
            format!("{different} of {compared} pixels differ ({:.4}%), within {bounds}", share * 100.0)
        });
        let data = json!({"same": same, "different": different, "compared": compared, "share": share, "bounds": bounds, "diff": path});
        if same {
            return Ok(Answer::new(data, text));
        }
        let hint = path.map_or("See where with --diff FILE.".into(), |path| format!("{path} shows where."));
        let details = Box::new(data.as_object().cloned().unwrap_or_default());
        Err(Error { details, ..Error::new(Code::ActionFailed, text, hint) })
    }
}

fn save(picture: &RgbImage, path: &Path) -> Result<String> {
    let mut png = Cursor::new(Vec::new());
    picture.write_to(&mut png, ImageFormat::Png).map_err(Error::internal)?;
    Ok(write_file(path, png.get_ref())?.display().to_string())
}
