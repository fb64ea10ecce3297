//! Drawing. Nothing is composited until someone asks for pixels; only damage is tracked all the time.

mod capture;
mod clock;
mod damage;

use aquarium_protocols::Point;
pub(crate) use capture::Painter;
pub use capture::Pixels;
pub(crate) use clock::FrameClock;
pub use damage::Activity;
pub(crate) use damage::DamageLog;
use smithay::{
    backend::renderer::{
        element::{
            Id, Kind, render_elements,
            solid::SolidColorRenderElement,
            surface::{WaylandSurfaceRenderElement, render_elements_from_surface_tree},
        },
        pixman::PixmanRenderer,
        utils::CommitCounter,
    },
    desktop::utils::bbox_from_surface_tree,
    reexports::wayland_server::protocol::wl_surface::WlSurface,
    utils::{Physical, Point as SmithayPoint},
};

use crate::{Desktop, window::Layer};

const BLANK: [f32; 4] = [0.35, 0.35, 0.35, 1.0];

render_elements! {
    Element<=PixmanRenderer>;
    Surface=WaylandSurfaceRenderElement<PixmanRenderer>,
    Blank=SolidColorRenderElement,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Audience {
    Person,
    /// Sees excluded windows blanked.
    Agent,
}

impl Desktop {
    /// `layers`, with the screen pixel `corner` at the picture's top left.
    fn elements(&mut self, layers: &[Layer], corner: Point, audience: Audience) -> Vec<Element> {
        let corner = SmithayPoint::<i32, Physical>::from((corner.x, corner.y));
        let mut elements = Vec::new();
        for layer in layers {
            let origin = SmithayPoint::from((layer.origin.x, layer.origin.y));
            if layer.excluded && audience == Audience::Agent {
                let mut area = bbox_from_surface_tree(&layer.surface, origin).to_physical_precise_round(self.scale);
                area.loc -= corner;
                let blank =
                    SolidColorRenderElement::new(Id::new(), area, CommitCounter::default(), BLANK, Kind::Unspecified);
                elements.push(Element::Blank(blank));
            } else {
                elements.extend(
                    self.surface_elements(&layer.surface, origin.to_physical_precise_round(self.scale) - corner),
                );
            }
        }
        elements
    }

    fn surface_elements(&mut self, surface: &WlSurface, at: SmithayPoint<i32, Physical>) -> Vec<Element> {
        render_elements_from_surface_tree(&mut self.painter.renderer, surface, at, self.scale, 1.0, Kind::Unspecified)
    }

    fn screen_elements(&mut self, audience: Audience) -> Vec<Element> {
        self.elements_on_screen(&self.layers().collect::<Vec<_>>(), audience)
    }

    fn elements_on_screen(&mut self, layers: &[Layer], audience: Audience) -> Vec<Element> {
        let pointer = self.pointer_position();
        let mut elements = match self.pointer.dragged_icon.clone() {
            Some(icon) => self.surface_elements(&icon, (pointer.x, pointer.y).into()),
            None => Vec::new(),
        };
        elements.extend(self.elements(layers, Point::default(), audience));
        elements
    }
}
