//! The person, at a desktop with the native viewer on it.

use std::cell::Cell;

use serde_json::{Value, json};

use super::{
    Agent, Helper, PROGRAM,
    agent::centre,
    form::{Form, Kit},
    x11::Desktop,
};

pub const BAR_HEIGHT: i64 = 40;
pub const PROMPT: [u8; 3] = [0x4a, 0x3a, 0x12];
pub const BUTTON: [u8; 3] = [0x2b, 0x3a, 0x4a];
pub const WORKING: [u8; 3] = [0x46, 0xc3, 0x7b];
pub const PAUSED: [u8; 3] = [0xf0, 0xb4, 0x29];
pub const IN_CONTROL: [u8; 3] = [0x4c, 0xc3, 0xf0];
/// The middles of the bar's buttons, from its right edge.
pub const STOP: i64 = 36;
pub const TAKE_OVER: i64 = 120;
pub const PAUSE: i64 = 212;
pub const L4: i64 = 271;
pub const L1: i64 = 364;

pub struct Person {
    pub desktop: Desktop,
    pub viewer: u32,
    pub log: Helper,
    /// Their presses on the bar are high and low by turns, so that no two are a double click.
    aims_high: Cell<bool>,
}

pub fn watch(kit: Kit) -> (Agent, Form, Person) {
    let desktop = Desktop::start();
    let mut agent = Agent::connect(&desktop.world, &[]);
    assert_eq!(agent.ok("session_start", json!({}))["viewer"], true);
    let form = Form::open(&desktop.world, &mut agent, kit, &[]);
    (agent, form, Person::at(desktop, WORKING))
}

fn place_in_viewer(element: &Value) -> (i64, i64) {
    let middle = centre(&element["bounds"]);
    (middle["x"].as_i64().unwrap(), middle["y"].as_i64().unwrap() + BAR_HEIGHT)
}

impl Person {
    /// Once the viewer shows that light, and has the keyboard.
    pub fn at(desktop: Desktop, light: [u8; 3]) -> Self {
        let log = Helper::start(desktop.world.command(PROGRAM).args(["audit", "--follow"]));
        let person = Self { viewer: desktop.window("aquarium"), desktop, log, aims_high: Cell::default() };
        assert_eq!(person.desktop.size(person.viewer), (1280, 800 + BAR_HEIGHT));
        person.sees("the bar", 17, 20, light);
        person.clicks(5, 5);
        person.desktop.until("the viewer focused", |it| (it.focus() == person.viewer).then_some(()));
        person
    }

    #[track_caller]
    pub fn sees(&self, what: &str, x: i64, y: i64, colour: [u8; 3]) {
        self.desktop.until(what, |desktop| (desktop.pixel(self.viewer, x, y)? == colour).then_some(()));
    }

    pub fn clicks(&self, x: i64, y: i64) {
        self.desktop.xdotool(&format!("mousemove --window {} {x} {y} click 1", self.viewer));
    }

    pub fn points_at(&self, element: &Value) {
        let (x, y) = place_in_viewer(element);
        self.desktop.xdotool(&format!("mousemove --window {} {x} {y}", self.viewer));
    }

    pub fn clicks_on(&self, element: &Value) {
        let (x, y) = place_in_viewer(element);
        self.clicks(x, y);
    }

    #[track_caller]
    pub fn presses(&self, button: i64, light: [u8; 3]) {
        self.aims_high.update(|high| !high);
        self.clicks(1280 - button, if self.aims_high.get() { 14 } else { 26 });
        self.sees("the state change", 17, 20, light);
    }

    /// Until the buttons of the first prompt can be pressed.
    #[track_caller]
    pub fn reads_the_prompt(&self) {
        self.desktop.xdotool(&format!("mousemove --window {} 5 5", self.viewer));
        self.sees("a prompt", 3, 60, PROMPT);
        self.sees("its answers enabled", 20, 122, BUTTON);
    }

    /// Clicks one of a prompt's buttons, counted from 0.
    #[track_caller]
    pub fn answers(&self, place: i64) {
        self.reads_the_prompt();
        self.clicks(100 + place * 196, 122);
        self.desktop.until("the prompt go", |desktop| (desktop.pixel(self.viewer, 3, 60)? != PROMPT).then_some(()));
    }
}
