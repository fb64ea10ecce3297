//! Draws the viewer: the session's screen, the agent's pointer, and the bar.

use std::time::Duration;

use aquarium_protocols::{
    Point, Rect,
    feed::{Mode, Recording, Status},
};
use fast_image_resize::{
    FilterType, PixelType, ResizeAlg, ResizeOptions, Resizer,
    images::{Image, ImageRef},
};
use tiny_skia::PathBuilder;

use crate::{
    canvas::{Canvas, Colour, Style, rounded},
    controls::{BAR_HEIGHT, Controls, Look, MARGIN},
    panels::Panels,
};

/// How long a click's ripple and its target's outline last.
pub const HIGHLIGHT: Duration = Duration::from_millis(900);

const SURROUND: [u8; 4] = [0x16, 0x11, 0x0b, 0xff];
pub const BAR: Colour = Colour(0x16202b, 1.0);
const PROMPT: Colour = Colour(0x4a3a12, 1.0);
const BUTTON: Colour = Colour(0x2b3a4a, 1.0);
pub const ACCENT: Colour = Colour(0x1c8fb8, 1.0);
pub const DANGER: Colour = Colour(0x9c3542, 1.0);
pub const TEXT: Colour = Colour(0xf2f5f7, 1.0);
const FAINT_TEXT: Colour = Colour(0xb4c2cf, 1.0);
const QUESTION: Colour = Colour(0xf0b429, 1.0);
const MARKER: u32 = 0xff8a3d;
const ARROW: [(f32, f32); 7] =
    [(0.0, 0.0), (0.0, 17.0), (4.5, 13.0), (7.5, 19.5), (10.5, 18.0), (7.5, 12.0), (13.0, 12.0)];

/// The session's screen, as B, G, R, unused.
pub struct Screen {
    size: (u32, u32),
    pixels: Vec<u8>,
    scaled: Option<Image<'static>>,
}

impl Screen {
    pub fn new(width: u32, height: u32) -> Self {
        Self { size: (width, height), pixels: vec![0; width as usize * height as usize * 4], scaled: None }
    }

    pub fn patch(&mut self, area: Rect, bytes: &[u8]) {
        copy_rows(bytes, area, &mut self.pixels, self.size);
        self.scaled = None;
    }

    fn at_size(&mut self, width: u32, height: u32) -> Option<&[u8]> {
        if (width, height) == self.size {
            return Some(&self.pixels);
        }
        if self.scaled.as_ref().is_none_or(|scaled| (scaled.width(), scaled.height()) != (width, height)) {
            let source = ImageRef::new(self.size.0, self.size.1, &self.pixels, PixelType::U8x4).ok()?;
            let mut scaled = Image::new(width, height, PixelType::U8x4);
            let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::Hamming)).use_alpha(false);
            Resizer::new().resize(&source, &mut scaled, &options).ok()?;
            self.scaled = Some(scaled);
        }
        self.scaled.as_ref().map(Image::buffer)
    }
}

/// Copies `from`, which fills `area`, into a picture of `size`, if it lies within it.
fn copy_rows(from: &[u8], area: Rect, to: &mut [u8], (width, height): (u32, u32)) {
    if Rect::new(0, 0, width as i32, height as i32).encloses(area) {
        let rows = to.chunks_exact_mut(width as usize * 4).skip(area.y as usize);
        for (row, source) in rows.zip(from.chunks_exact(area.width as usize * 4)) {
            row[area.x as usize * 4..area.right() as usize * 4].copy_from_slice(source);
        }
    }
}

pub struct Scene<'a> {
    pub status: &'a Status,
    pub controls: &'a Controls,
    pub panels: &'a Panels,
    /// Where the screen goes, in device pixels.
    pub picture: Rect,
    /// From 0 to 1 while a highlight shows.
    pub highlight_age: Option<f32>,
    pub hovered: Option<Point>,
}

pub fn paint(canvas: &mut Canvas<'_>, screen: &mut Screen, scene: &Scene<'_>) {
    let size = (canvas.pixmap.width(), canvas.pixmap.height());
    canvas.pixmap.data_mut().as_chunks_mut::<4>().0.fill(SURROUND);
    if let Some(pixels) = screen.at_size(scene.picture.width as u32, scene.picture.height as u32) {
        copy_rows(pixels, scene.picture, canvas.pixmap.data_mut(), size);
    }
    if scene.status.has_control() {
        canvas.stroke(rounded(scene.picture.grown_by(-1), 0.0), ACCENT, 2.0);
    } else {
        paint_agent(canvas, scene);
    }
    let asked_about = scene.status.question.as_ref().and_then(|question| question.area);
    let pointed_at = scene.status.recording.as_ref().and_then(|it| it.pointed_at.as_ref()).map(|(_, area)| *area);
    for (area, colour, width) in [(asked_about, QUESTION, 4.0), (pointed_at, Colour(MARKER, 1.0), 2.0)] {
        let outline = area.and_then(|area| rounded(scene.placed(area).grown_by(3), 4.0 * canvas.scale));
        canvas.stroke(outline, colour, width);
    }
    if scene.panels.is_cut_off() || scene.controls.picker_heading.is_some() {
        canvas.panel(scene.controls.stage, 0.0, Colour(BAR.0, 0.88));
    }
    if let Some(heading) = &scene.controls.picker_heading {
        let stage = scene.controls.stage;
        canvas.text(heading, Rect::new(MARGIN, stage.y, stage.width - 2 * MARGIN, BAR_HEIGHT), Style::Line, TEXT);
    }
    paint_bar(canvas, scene);
}

impl Scene<'_> {
    /// From the session's pixels to the window's.
    fn placed(&self, area: Rect) -> Rect {
        area.scaled(f64::from(self.picture.width) / f64::from(self.status.width)).moved_by(self.picture.origin())
    }

    /// With the colour of its light.
    fn state(&self) -> (String, u32) {
        let status = self.status;
        if let Some(recording) = status.recording.as_ref().filter(|_| !self.panels.is_cut_off()) {
            return (format!("recording step {}", recording.steps + 1), 0xe0245e);
        }
        match (status.mode, &status.controller, &status.paused_in) {
            _ if self.panels.is_cut_off() => ("not answering".into(), 0xff8793),
            (Mode::Working, ..) => ("working".into(), 0x46c37b),
            (Mode::Paused, _, Some(other)) => (format!("paused from the session {other}"), 0xf0b429),
            (Mode::Paused, ..) => ("paused".into(), 0xf0b429),
            (Mode::PersonInControl, Some(other), _) => (format!("{other} has control"), 0xf0b429),
            (Mode::PersonInControl, ..) => ("you have control".into(), 0x4cc3f0),
        }
    }

    fn remark(&self) -> &str {
        self.panels.notice().unwrap_or(match &self.status.recording {
            Some(Recording { pointed_at: Some((selector, _)), .. }) => selector,
            Some(Recording { is_asserting: true, .. }) => "Click what is to be checked",
            Some(_) => "",
            None => &self.status.intent,
        })
    }
}

fn paint_agent(canvas: &mut Canvas<'_>, scene: &Scene<'_>) {
    let (scale, placed) = (canvas.scale, |area: Rect| scene.placed(area));
    let spot = |point: Point| {
        let area = placed(Rect::new(point.x, point.y, 0, 0));
        (area.x as f32, area.y as f32)
    };
    if let Some(age) = scene.highlight_age {
        let highlight = scene.status.highlight;
        let outline = highlight.target.and_then(|target| rounded(placed(target).grown_by(2), 4.0 * scale));
        canvas.stroke(outline, Colour(MARKER, (2.0 - 2.0 * age).min(1.0)), 2.0);
        let ripple = highlight
            .click
            .map(spot)
            .and_then(|(x, y)| PathBuilder::from_circle(x, y, (8.0 + 26.0 * age.sqrt()) * scale));
        canvas.fill(ripple, Colour(MARKER, 0.5 * (1.0 - age)));
    }
    let (x, y) = spot(scene.status.pointer);
    let mut arrow = PathBuilder::new();
    arrow.move_to(x, y);
    for (across, down) in &ARROW {
        arrow.line_to(x + across * scale, y + down * scale);
    }
    arrow.close();
    let arrow = arrow.finish();
    canvas.stroke(arrow.clone(), TEXT, 2.5);
    canvas.fill(arrow, Colour(MARKER, 1.0));
}

fn paint_bar(canvas: &mut Canvas<'_>, scene: &Scene<'_>) {
    let (status, controls) = (scene.status, scene.controls);
    canvas.panel(Rect::new(0, 0, controls.stage.width + 1, BAR_HEIGHT), 0.0, BAR);
    let (state, light) = scene.state();
    let mut rest = controls.caption;
    canvas.panel(Rect::new(rest.x, BAR_HEIGHT / 2 - 5, 10, 10), 5.0, Colour(light, 1.0));
    let mut taken = 6;
    for (text, style, colour) in [
        (&*status.session, Style::Bold, TEXT),
        (&state, Style::Line, Colour(light, 1.0)),
        (scene.remark(), Style::Line, FAINT_TEXT),
    ] {
        rest = Rect { x: rest.x + taken + MARGIN, width: rest.width - taken - MARGIN, ..rest };
        taken = canvas.text(text, rest, style, colour);
    }
    for prompt in &controls.prompts {
        canvas.panel(prompt.area, 0.0, PROMPT);
        let text = Rect::new(
            MARGIN,
            prompt.area.y + 6,
            prompt.area.width - 2 * MARGIN,
            if prompt.aside.is_some() { 38 } else { 58 },
        );
        canvas.text(&prompt.text, text, Style::Paragraph, TEXT);
        if let Some(aside) = &prompt.aside {
            canvas.text(aside, Rect { y: text.bottom(), height: 20, ..text }, Style::Line, FAINT_TEXT);
        }
    }
    for button in &controls.buttons {
        let colour = match button.look {
            Look::Plain => BUTTON,
            Look::Chosen => ACCENT,
            Look::Danger => DANGER,
            Look::Disabled => Colour(BUTTON.0, 0.4),
        };
        canvas.panel(button.area, 5.0, colour);
        if button.look != Look::Disabled && scene.hovered.is_some_and(|point| button.area.contains(point)) {
            canvas.panel(button.area, 5.0, Colour(0xffffff, 0.14));
        }
        canvas.text(
            &button.label,
            button.area,
            Style::Centred,
            if button.look == Look::Disabled { FAINT_TEXT } else { TEXT },
        );
    }
}
