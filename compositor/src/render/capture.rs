//! Pictures of the screen and of single windows.

use aquarium_protocols::{Error, Rect, Result, window::WindowId};
use smithay::{
    backend::{
        allocator::Fourcc,
        renderer::{
            Bind, Offscreen,
            damage::OutputDamageTracker,
            pixman::{PixmanError, PixmanRenderer},
        },
    },
    reexports::pixman::Image,
    utils::Transform,
};

use super::{Audience, Element};
use crate::Desktop;

const BACKGROUND: [f32; 4] = [0.055, 0.165, 0.227, 1.0];

/// Rows of B, G, R and an unused byte, without padding.
pub struct Pixels {
    /// Where on the screen they are from.
    pub area: Rect,
    pub bytes: Vec<u8>,
}

pub(crate) struct Painter {
    pub(super) renderer: PixmanRenderer,
    /// Kept between pictures, so that only what changed is drawn again.
    screen: Canvas,
}

struct Canvas {
    area: Rect,
    tracker: OutputDamageTracker,
    image: Option<Image<'static, 'static>>,
}

impl Painter {
    pub fn new(screen: Rect, scale: f64) -> Result<Self, PixmanError> {
        Ok(Self { renderer: PixmanRenderer::new()?, screen: Canvas::new(screen, scale) })
    }
}

impl Canvas {
    fn new(area: Rect, scale: f64) -> Self {
        Self { area, tracker: OutputDamageTracker::new(area.size(), scale, Transform::Normal), image: None }
    }

    /// Draws `elements`, and copies out `part`, which is in screen pixels.
    fn paint(&mut self, renderer: &mut PixmanRenderer, elements: &[Element], part: Rect) -> Result<Pixels> {
        let part = part.intersection(self.area).ok_or_else(|| Error::internal("the picture would be empty"))?;
        let (mut image, age) = match self.image.take() {
            Some(image) => (image, 1),
            None => (renderer.create_buffer(Fourcc::Xrgb8888, self.area.size().into()).map_err(Error::internal)?, 0),
        };
        let mut target = renderer.bind(&mut image).map_err(Error::internal)?;
        if let Err(error) = self.tracker.render_output(renderer, &mut target, age, elements, BACKGROUND) {
            return Err(Error::internal(format_args!("a window could not be drawn: {error:?}")));
        }
        drop(target);
        let bytes = copy_rows(&image, Rect { x: part.x - self.area.x, y: part.y - self.area.y, ..part });
        self.image = Some(image);
        Ok(Pixels { area: part, bytes })
    }
}

fn copy_rows(image: &Image<'static, 'static>, part: Rect) -> Vec<u8> {
    // SAFETY: pixman allocated `stride * height` bytes for this image, which live as long as it
    // does, and nothing draws to it while it is borrowed here.
    let all = unsafe { std::slice::from_raw_parts(image.data().cast::<u8>(), image.stride() * image.height()) };
    let columns = part.x as usize * 4..part.right() as usize * 4;
    let mut bytes = Vec::with_capacity(part.area() as usize * 4);
    for row in all.chunks_exact(image.stride()).skip(part.y as usize).take(part.height as usize) {
        bytes.extend_from_slice(&row[columns.clone()]);
    }
    bytes
}

impl Desktop {
    /// Part of the screen, as the agent may see it.
    pub fn capture(&mut self, area: Rect) -> Result<Pixels> {
        let elements = self.screen_elements(Audience::Agent);
        self.painter.screen.paint(&mut self.painter.renderer, &elements, area)
    }

    /// Part of the screen, with nothing blanked.
    pub fn capture_for_person(&mut self, area: Rect) -> Result<Pixels> {
        let elements = self.screen_elements(Audience::Person);
        self.painter.screen.paint(&mut self.painter.renderer, &elements, area)
    }

    /// A window and its popups alone, whatever covers them. `None` if it has closed.
    pub fn capture_window(&mut self, id: WindowId) -> Option<Result<Pixels>> {
        let layers = self.window_layers(self.stack.get(id).filter(|window| window.mapped)?);
        let area = layers.iter().map(|layer| layer.bounds).reduce(Rect::union)?;
        // An app can claim any size.
        let room = Rect::new(0, 0, self.screen.width * 2, self.screen.height * 2);
        let area = area.scaled(self.scale).intersection(room)?;
        let elements = self.elements(&layers, area.origin(), Audience::Agent);
        Some(Canvas::new(area, self.scale).paint(&mut self.painter.renderer, &elements, area))
    }
}
