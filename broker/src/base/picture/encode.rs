//! Turns pixels into a PNG or a JPEG of a size that the caller can take.

use aquarium_compositor::Pixels;
use aquarium_protocols::{
    Error, Result,
    answer::Picture,
    limits::{MAX_CLIENT_IMAGE_BYTES, MAX_CLIENT_IMAGE_SIDE},
    tools::screen::Format,
};
use fast_image_resize::{
    FilterType, PixelType, ResizeAlg, ResizeOptions, Resizer,
    images::{Image, ImageRef},
};

const JPEG_QUALITY: u8 = 85;

#[derive(Clone, Copy)]
pub struct EncodeOptions {
    pub format: Option<Format>,
    pub max_width: Option<u32>,
    pub must_fit_client: bool,
}

pub struct Encoded {
    pub picture: Picture,
    pub width: u32,
    pub height: u32,
    pub was_shrunk_unasked: bool,
}

pub fn scaled(side: u32, factor: f64) -> u32 {
    ((f64::from(side) * factor).round() as u32).max(1)
}

pub fn encode(pixels: &Pixels, options: EncodeOptions) -> Result<Encoded> {
    encode_at(pixels, None, options)
}

/// A `factor` takes the place of the width that was asked for, and may enlarge.
pub fn encode_at(pixels: &Pixels, factor: Option<f64>, options: EncodeOptions) -> Result<Encoded> {
    let (full_width, full_height) = (pixels.area.width as u32, pixels.area.height as u32);
    let asked = options.max_width.map_or(1.0, |most| f64::from(most) / f64::from(full_width)).min(1.0);
    let fitting = f64::from(MAX_CLIENT_IMAGE_SIDE) / f64::from(full_width.max(full_height));
    let mut factor = factor.unwrap_or(asked).min(if options.must_fit_client { fitting } else { f64::MAX });
    let mut format = options.format.unwrap_or(Format::Png);
    loop {
        let (width, height) = (scaled(full_width, factor), scaled(full_height, factor));
        let resized = || resize_four_channels(&pixels.bytes, (full_width, full_height), (width, height));
        let rgb = if factor == 1.0 { to_rgb(&pixels.bytes) } else { to_rgb(&resized()?) };
        let picture = compress(&rgb, width, height, format)?;
        if !options.must_fit_client || picture.bytes.len() <= MAX_CLIENT_IMAGE_BYTES {
            return Ok(Encoded { picture, width, height, was_shrunk_unasked: factor < asked });
        }
        // A photograph keeps its coordinates as a JPEG, which matters more than its last detail.
        if options.format.is_none() && format == Format::Png { format = Format::Jpeg } else { factor *= 0.75 }
    }
}

pub fn resize_four_channels(bytes: &[u8], from: (u32, u32), to: (u32, u32)) -> Result<Vec<u8>> {
    let source = ImageRef::new(from.0, from.1, bytes, PixelType::U8x4).map_err(Error::internal)?;
    let mut resized = Image::new(to.0, to.1, PixelType::U8x4);
    let filter = if to.0 > from.0 { FilterType::CatmullRom } else { FilterType::Hamming };
    let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(filter)).use_alpha(false);
    Resizer::new().resize(&source, &mut resized, &options).map_err(Error::internal)?;
    Ok(resized.into_vec())
}

fn to_rgb(bgrx: &[u8]) -> Vec<u8> {
    let mut rgb = vec![0; bgrx.len() / 4 * 3];
    for (to, from) in rgb.as_chunks_mut::<3>().0.iter_mut().zip(bgrx.as_chunks::<4>().0) {
        *to = [from[2], from[1], from[0]];
    }
    rgb
}

fn compress(rgb: &[u8], width: u32, height: u32, format: Format) -> Result<Picture> {
    let mut bytes = Vec::new();
    if format == Format::Jpeg {
        let mut encoder = image::codecs::jpeg::JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY);
        encoder.encode(rgb, width, height, image::ExtendedColorType::Rgb8).map_err(Error::internal)?;
        return Ok(Picture { mime: "image/jpeg".into(), bytes });
    }
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgb);
    // Screens are flat colour and repeated glyphs, which filters only obscure.
    encoder.set_filter(png::Filter::NoFilter);
    encoder.set_deflate_compression(png::DeflateCompression::Level(2));
    let mut writer = encoder.write_header().map_err(Error::internal)?;
    writer.write_image_data(rgb).and_then(|()| writer.finish()).map_err(Error::internal)?;
    Ok(Picture { mime: "image/png".into(), bytes })
}
