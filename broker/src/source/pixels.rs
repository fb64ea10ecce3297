//! Reads text from pixels, with tesseract.

use std::io::Seek;

use aquarium_elements::{
    picture::Picture,
    sight::{self, Line},
};
use aquarium_protocols::{Error, Rect, Result};
use image::{GrayImage, ImageFormat, imageops};
use tokio::process::Command;

use crate::host::program;

/// It was trained on scanned print, whose letters are about this many times as large as a screen's at scale 1.
const ZOOM: f64 = 3.0;

pub fn tesseract() -> Result<Command> {
    program::command("tesseract", "tesseract-ocr")
}

/// The lines of one column of text, from the top.
pub async fn read_lines(picture: &Picture, area: Rect, scale: f64) -> Result<Vec<Line>> {
    let mut tesseract = tesseract()?;
    let Some(area) = area.intersection(picture.area) else { return Ok(Vec::new()) };
    let (zoom, greys) = ((ZOOM / scale).ceil(), sight::dark_on_white(picture, area));
    let enlarge = move || {
        let (width, height) = (area.width as u32, area.height as u32);
        let plain = GrayImage::from_raw(width, height, greys).unwrap_or_default();
        let large = imageops::resize(&plain, width * zoom as u32, height * zoom as u32, imageops::CatmullRom);
        let mut file = tempfile::tempfile()?;
        large.write_to(&mut file, ImageFormat::Png)?;
        file.rewind()?;
        Ok::<_, image::ImageError>(file)
    };
    let file = tokio::task::spawn_blocking(enlarge).await.map_err(Error::internal)?.map_err(Error::internal)?;
    // Its threads only slow it down on a picture this small.
    tesseract.args(["stdin", "stdout", "--psm", "6", "tsv"]).env("OMP_THREAD_LIMIT", "1").stdin(file);
    Ok(sight::lines(&program::run(&mut tesseract).await?.or_error("tesseract")?, area, zoom))
}
