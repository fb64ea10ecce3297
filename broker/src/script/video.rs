//! A trace as a WebM video, made by ffmpeg.

use std::{fmt::Write, fs};

use aquarium_protocols::{Error, Result};
use image::ImageFormat;

use super::animation::pictures;
use crate::{host::program, trace::format::Trace};

/// Returns the file, and how many pictures it has.
pub async fn webm(trace: &Trace, max_width: u32) -> Result<(Vec<u8>, usize)> {
    let mut ffmpeg = program::command("ffmpeg", "ffmpeg")?;
    let failed = |cause| Error::io("keep the video's pictures", cause);
    let (dir, mut list, mut count) = (tempfile::tempdir().map_err(failed)?, String::new(), 0);
    for picture in pictures(trace, max_width) {
        let (picture, delay) = picture?;
        count += 1;
        picture.save_with_format(dir.path().join(format!("{count}.png")), ImageFormat::Png).map_err(Error::internal)?;
        let _ = writeln!(list, "file {count}.png\nduration {}", f64::from(delay) / 100.0);
    }
    if count == 0 {
        return Err(super::animation::has_no_picture(trace));
    }
    // A picture's duration counts only if another follows it.
    fs::write(dir.path().join("list"), format!("{list}file {count}.png\n")).map_err(failed)?;
    let options = "-v error -f concat -i list -vsync vfr -c:v libvpx-vp9 -crf 16 -b:v 0 -deadline realtime -cpu-used 6 \
        -vf pad=ceil(iw/2)*2:ceil(ih/2)*2 -pix_fmt yuv420p video.webm";
    program::run(ffmpeg.current_dir(&dir).args(options.split(' '))).await?.or_error("ffmpeg")?;
    Ok((fs::read(dir.path().join("video.webm")).map_err(failed)?, count))
}
