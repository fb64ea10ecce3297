//! Pixels as a client wants them: in its format, and raw or compressed as Tight or ZRLE.

use std::io::{self, Write};

use aquarium_protocols::Rect;
use flate2::{Compression, write::ZlibEncoder};

const RAW: i32 = 0;
const TIGHT: i32 = 7;
const ZRLE: i32 = 16;
/// The side of ZRLE's own tiles, so that each of ours is one of them.
pub const TILE: i32 = 64;
const TIGHT_FILL: u8 = 0x80;
/// Tight sends fewer bytes than this as they are.
const TIGHT_LEAST_COMPRESSED: usize = 12;

#[derive(Clone, Copy)]
pub struct PixelFormat {
    bytes: usize,
    depth: u8,
    is_big_endian: bool,
    /// The largest value of red, green and blue, and how far each is shifted.
    channels: [(u32, u32); 3],
}

impl PixelFormat {
    /// The session's own: B, G, R, unused.
    pub const OWN: [u8; 16] = [32, 24, 0, 1, 0, 255, 0, 255, 0, 255, 16, 8, 0, 0, 0, 0];

    /// `None` for a colour map, or for channels that do not fit.
    pub fn read(wire: &[u8; 16]) -> Option<Self> {
        let channel = |n: usize| (u16::from_be_bytes([wire[4 + 2 * n], wire[5 + 2 * n]]).into(), wire[10 + n].into());
        let format = Self {
            bytes: usize::from(wire[0] / 8),
            depth: wire[1],
            is_big_endian: wire[2] != 0,
            channels: [0, 1, 2].map(channel),
        };
        let fits = |(max, shift): &(u32, u32)| *shift < 32 && u64::from(*max) << shift < 1 << wire[0];
        ([8, 16, 32].contains(&wire[0]) && wire[3] != 0 && format.channels.iter().all(fits)).then_some(format)
    }

    fn on_the_wire(self, value: u32) -> [u8; 4] {
        if self.is_big_endian { (value << (32 - 8 * self.bytes)).to_be_bytes() } else { value.to_le_bytes() }
    }

    fn pixel(self, [blue, green, red, _]: [u8; 4]) -> [u8; 4] {
        let scaled = [red, green, blue]
            .into_iter()
            .zip(self.channels)
            .map(|(level, (max, shift))| ((u32::from(level) * max + 127) / 255) << shift);
        self.on_the_wire(scaled.fold(0, |value, channel| value | channel))
    }

    /// Which of a pixel's bytes ZRLE sends: three, if the colours leave one end unused.
    fn compact_bytes(self) -> std::ops::Range<usize> {
        match self.on_the_wire(self.channels.iter().fold(0, |used, (max, shift)| used | max << shift)) {
            [.., 0] if self.bytes == 4 && self.depth <= 24 => 0..3,
            [0, ..] if self.bytes == 4 && self.depth <= 24 => 1..4,
            _ => 0..self.bytes,
        }
    }

    fn is_tight_rgb(self) -> bool {
        self.bytes == 4 && self.depth == 24 && self.channels.iter().all(|(max, _)| *max == 255)
    }
}

pub struct Encoder {
    pub format: PixelFormat,
    encoding: i32,
    /// Each encoding has one stream, which lasts as long as the connection.
    tight: ZlibEncoder<Vec<u8>>,
    zrle: ZlibEncoder<Vec<u8>>,
}

fn deflate(stream: &mut ZlibEncoder<Vec<u8>>, parts: &[&[u8]]) -> io::Result<Vec<u8>> {
    parts.iter().try_for_each(|part| stream.write_all(part))?;
    stream.flush().map(|()| std::mem::take(stream.get_mut()))
}

impl Encoder {
    pub fn new(format: PixelFormat) -> Self {
        let stream = || ZlibEncoder::new(Vec::new(), Compression::new(2));
        Self { format, encoding: RAW, tight: stream(), zrle: stream() }
    }

    /// They come in the order that the client prefers.
    pub fn choose_from(&mut self, offered: &[i32]) {
        self.encoding = offered.iter().copied().find(|it| [TIGHT, ZRLE, RAW].contains(it)).unwrap_or(RAW);
    }

    /// Appends a rectangle of one tile at most.
    pub fn rectangle(&mut self, area: Rect, pixels: &[[u8; 4]], out: &mut Vec<u8>) -> io::Result<()> {
        out.extend([area.x, area.y, area.width, area.height].into_iter().flat_map(|it| (it as u16).to_be_bytes()));
        out.extend(self.encoding.to_be_bytes());
        let is_solid = self.encoding != RAW && pixels.iter().all(|pixel| pixel[..3] == pixels[0][..3]);
        let (format, mut data) = (self.format, Vec::with_capacity(pixels.len() * 4));
        let sent = if self.encoding == ZRLE { format.compact_bytes() } else { 0..format.bytes };
        for pixel in if is_solid { &pixels[..1] } else { pixels } {
            match self.encoding == TIGHT && format.is_tight_rgb() {
                true => data.extend([pixel[2], pixel[1], pixel[0]]),
                false => data.extend(&format.pixel(*pixel)[sent.clone()]),
            }
        }
        match self.encoding {
            ZRLE => {
                data = deflate(&mut self.zrle, &[&[is_solid.into()], &data])?;
                out.extend((data.len() as u32).to_be_bytes());
            }
            TIGHT if is_solid => out.push(TIGHT_FILL),
            TIGHT if data.len() < TIGHT_LEAST_COMPRESSED => out.push(0),
            TIGHT => {
                data = deflate(&mut self.tight, &[&data])?;
                out.push(0);
                // Seven bits to a byte, low ones first.
                let mut length = data.len();
                while length > 0x7f {
                    out.push(length as u8 | 0x80);
                    length >>= 7;
                }
                out.push(length as u8);
            }
            _ => {}
        }
        out.extend(data);
        Ok(())
    }
}
