//! Screenshots, decoded.

pub struct Picture {
    pub width: u32,
    pub height: u32,
    rgb: Vec<u8>,
}

impl Picture {
    pub fn decode(bytes: &[u8]) -> Self {
        let mut decoder = png::Decoder::new(std::io::Cursor::new(bytes));
        decoder.set_transformations(png::Transformations::normalize_to_color8());
        let mut reader = decoder.read_info().unwrap();
        let mut samples = vec![0; reader.output_buffer_size().unwrap()];
        let info = reader.next_frame(&mut samples).unwrap();
        let rgb = samples.chunks_exact(info.color_type.samples()).flat_map(|pixel| &pixel[..3]).copied().collect();
        Self { width: info.width, height: info.height, rgb }
    }

    pub fn at(&self, x: i64, y: i64) -> [u8; 3] {
        self.rgb.as_chunks().0[y as usize * self.width as usize + x as usize]
    }

    pub fn count(&self, colour: [u8; 3]) -> usize {
        self.rgb.as_chunks().0.iter().filter(|pixel| **pixel == colour).count()
    }

    /// How many pixels differ.
    pub fn distance(&self, other: &Self) -> usize {
        self.rgb.chunks(3).zip(other.rgb.chunks(3)).filter(|(a, b)| a != b).count()
    }
}
