//! Screenshots: their ids, and the files that they are saved in.

pub mod annotate;
pub mod encode;

use std::{
    collections::VecDeque,
    fs,
    path::{Path, PathBuf},
    time::SystemTime,
};

use aquarium_protocols::{
    Error, Point, Rect, Result,
    answer::{Answer, Picture},
    text::quote_short,
    window::WindowId,
};

use crate::base::paths;

const REMEMBERED_SHOTS: usize = 1000;
const KEPT_UNNAMED_FILES: usize = 100;

/// How a picture's pixels lie on the screen.
#[derive(Clone, Copy)]
pub struct Shot {
    pub area: Rect,
    pub width: u32,
    pub height: u32,
    /// For a picture of one window: which, and where its corner was.
    pub window: Option<(WindowId, Point)>,
}

#[derive(Default)]
pub struct Screenshots {
    shots: VecDeque<(u32, Shot)>,
    /// The last picture, if it was shrunk without the caller asking.
    shrunk_unasked: Option<String>,
    /// The `computer` tool names no picture: its coordinates are pixels of its last whole screenshot.
    for_computer_tool: Option<Shot>,
}

impl Screenshots {
    pub fn add(&mut self, shot: Shot, was_shrunk_unasked: bool) -> String {
        let number = self.shots.back().map_or(1, |(last, _)| last + 1);
        if self.shots.len() == REMEMBERED_SHOTS {
            self.shots.pop_front();
        }
        self.shots.push_back((number, shot));
        self.shrunk_unasked = was_shrunk_unasked.then(|| format!("i{number}"));
        format!("i{number}")
    }

    pub fn use_last_for_computer_tool(&mut self) {
        self.for_computer_tool = self.shots.back().map(|(_, shot)| *shot);
    }

    pub fn computer_tool_shot(&self) -> Option<Shot> {
        self.for_computer_tool
    }

    /// The next `x` and `y` are known to be pixels of the screen.
    pub fn mean_the_screen(&mut self) {
        self.shrunk_unasked = None;
    }

    /// The picture that `x` and `y` are pixels of: the one named, or else the whole screen.
    pub fn shot(&self, image: Option<&str>, screen: Rect) -> Result<Shot> {
        let Some(image) = image else {
            return match &self.shrunk_unasked {
                None => Ok(Shot::of_screen(screen)),
                Some(last) => Err(Error::invalid(
                    format!("the last screenshot, {last}, was shrunk to fit, so x and y are ambiguous"),
                    format!("Add image: \"{last}\" if they are pixels of that picture."),
                )),
            };
        };
        let shot = self.shots.iter().find(|(number, _)| format!("i{number}") == image).map(|(_, shot)| *shot);
        shot.ok_or_else(|| {
            Error::invalid(
                format!("there is no screenshot {}", quote_short(image, 20)),
                "Use the id that a screenshot answers with, such as i1.",
            )
        })
    }
}

impl Shot {
    fn of_screen(screen: Rect) -> Self {
        Self { area: screen, width: screen.width as u32, height: screen.height as u32, window: None }
    }

    pub fn to_screen(self, x: f64, y: f64) -> Result<Point> {
        if !(0.0..f64::from(self.width)).contains(&x) || !(0.0..f64::from(self.height)).contains(&y) {
            return Err(Error::invalid(
                format!("({x},{y}) is outside the picture, which is {}x{}", self.width, self.height),
                format!("Give x from 0 to {} and y from 0 to {}.", self.width - 1, self.height - 1),
            ));
        }
        let stretch = |at: f64, from: u32, to: i32| ((at.floor() + 0.5) * f64::from(to) / f64::from(from)) as i32;
        let within = Point::new(stretch(x, self.width, self.area.width), stretch(y, self.height, self.area.height));
        Ok(self.area.origin().plus(within))
    }
}

fn save_in(dir: PathBuf, name: &str, picture: &Picture) -> Result<PathBuf> {
    paths::make_private_dir(&dir)?;
    let extension = if picture.mime == "image/jpeg" { "jpg" } else { "png" };
    let path = dir.join(format!("{}.{extension}", name.strip_suffix(&format!(".{extension}")).unwrap_or(name)));
    paths::write_whole(&path, &picture.bytes).map(|()| path)
}

pub fn save_named(session: &str, name: &str, picture: &Picture) -> Result<PathBuf> {
    save_in(paths::state_dir().join("screenshots").join(session), name, picture)
}

/// A terminal cannot show an answer's picture, so it goes to a file.
pub fn save_picture(answer: &mut Answer, path: Option<&Path>) -> Result<()> {
    let Some(taken) = answer.picture.take() else { return Ok(()) };
    let saved = match path {
        Some(path) => paths::write_file(path, &taken.bytes)?,
        None if answer.data["path"].is_string() => return Ok(()),
        None => save_unnamed(&taken)?,
    };
    answer.add_line(format!("saved as {}", saved.display()));
    answer.set("path", saved.to_string_lossy());
    Ok(())
}

/// Only the latest are kept.
fn save_unnamed(picture: &Picture) -> Result<PathBuf> {
    let dir = paths::state_dir().join("recent-screenshots");
    let mut earlier: Vec<PathBuf> =
        fs::read_dir(&dir).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    earlier.sort();
    for old in earlier.iter().rev().skip(KEPT_UNNAMED_FILES - 1) {
        let _ = fs::remove_file(old);
    }
    save_in(dir, &humantime::format_rfc3339_micros(SystemTime::now()).to_string().replace(':', ""), picture)
}
