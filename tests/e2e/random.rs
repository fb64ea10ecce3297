//! Seeded random work, which must keep the desktop's invariants.

use serde_json::{Value, json};

use crate::support::{
    Agent, World,
    agent::corners,
    form::{Form, Kit, X11},
};

/// SplitMix64, so that a seed means the same for ever.
pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, bound: u64) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed ^ (mixed >> 31)) % bound
    }

    fn pick<T: Copy>(&mut self, among: &[T]) -> T {
        among[self.below(among.len() as u64) as usize]
    }

    /// From ASCII, Latin, the rest of the BMP and beyond, in equal parts.
    fn text(&mut self, length: u64) -> String {
        let bound = |dice: &mut Self| dice.pick(&[0x7f, 0x500, 0x1_0000, 0x11_0000]);
        let any = std::iter::repeat_with(|| {
            let bound = bound(self);
            char::from_u32(self.below(bound) as u32)
        });
        any.flatten().filter(|c| !c.is_control()).take(length as usize).collect()
    }
}

fn random_action(dice: &mut Dice) -> (&'static str, Value) {
    let (window, x, y) = (dice.pick(&["w1", "w2", "w3"]), dice.below(1280), dice.below(800));
    match dice.below(7) {
        0 | 1 => (
            "window",
            json!({"window": window, "action": dice.pick(&["focus", "minimize", "maximize", "fullscreen", "restore"])}),
        ),
        2 => ("window", json!({"window": window, "action": "move", "x": 3 * x as i64 - 1280, "y": 3 * y as i64 - 800})),
        3 => ("window", json!({"window": window, "action": "resize", "width": 2 * x + 1, "height": 2 * y + 1})),
        4 => (
            "click",
            json!({"x": x, "y": y, "button": dice.pick(&["middle", "back"]), "modifiers": [dice.pick(&["ctrl", "shift"])]}),
        ),
        5 => ("scroll", json!({"x": x, "y": y})),
        _ => (
            "drag",
            json!({"x": x, "y": y, "to_x": dice.below(1280), "to_y": dice.below(800), "button": "middle", "modifiers": ["alt"]}),
        ),
    }
}

#[test]
#[ignore = "slow"]
fn after_any_arranging_the_focus_is_on_a_shown_window_and_every_window_can_be_reached() {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    let mut probes = [&[], X11, &[]].map(|env| Form::open(&world, &mut agent, Kit::Probe, env));
    let mut dice = Dice(1);
    for step in 0..80 {
        let (tool, arguments) = random_action(&mut dice);
        agent.ok(tool, arguments.clone());
        let windows = agent.windows();
        let shown: Vec<_> = windows.iter().filter(|window| window["state"] != "minimized").collect();
        let focused: Vec<_> = windows.iter().filter(|window| window["focused"] == true).collect();
        assert!(
            focused.len() == shown.len().min(1) && focused.iter().all(|it| shown.contains(it)),
            "step {step}: {arguments}"
        );
        for [x, y, width, height] in windows.iter().map(|window| corners(&window["bounds"])) {
            assert!(x >= 0 && y >= 0 && x + width <= 1280 && y + height <= 800, "step {step}: {arguments} {windows:?}");
        }
    }
    for probe in &mut probes {
        agent.ok("click", json!({"target": r#"group "left" > button "OK""#, "window": probe.window["id"]}));
        probe.got("click", "left");
        agent.key("k");
        probe.got("key", "k");
    }
}

#[test]
fn any_text_comes_out_as_it_was_typed() {
    let mut dice = Dice(2);
    for (kit, env) in [(Kit::Gtk3, &[][..]), (Kit::Gtk3, X11)] {
        let world = World::new();
        let mut agent = Agent::start(&world, &[]);
        let mut form = Form::open(&world, &mut agent, kit, env);
        agent.click("Notes");
        for length in [1, 7, 60, 150] {
            let text = dice.text(length);
            agent.key("ctrl+a");
            agent.type_text(&text);
            form.got("notes", text);
        }
    }
}
