//! Presses that reach the named element, or say that they did not. `tests/hunt/` has those in generated windows.

use std::process::Command;

use serde_json::json;

use crate::support::{
    Agent, Helper, World,
    agent::centre,
    form::{Form, Kit, X11, newest_qt, open_scene, scene_command, script, start},
};

#[test]
fn a_button_in_a_subwindow_under_another_is_refused() {
    let (_world, mut agent, mut form) = open_scene(Kit::Qt, "subwindows", &[]);
    let error = agent.gives_up("click", json!({"target": "Lower"}), "NOT_ACTIONABLE");
    assert!(error["message"].as_str().unwrap().ends_with(r#"covered by button "Upper""#), "{error}");
    agent.click("Upper");
    assert_eq!(form.all("click"), ["Upper"]);
}

#[test]
fn a_click_that_selects_another_row_fails_and_names_it() {
    let (_world, mut agent, _form) = open_scene(Kit::Gtk3, "slipping_rows", &[]);
    let error = agent.fails("click", json!({"target": "Row 2"}), "ACTION_FAILED");
    assert!(error["message"].as_str().unwrap().starts_with(r#"the click went to listitem "Row 3""#), "{error}");
}

#[test]
fn a_click_that_leaves_a_radio_button_off_fails() {
    let (_world, mut agent, mut form) = open_scene(Kit::Gtk3, "stubborn_radio", &[]);
    let error = agent.fails("click", json!({"target": "Large"}), "ACTION_FAILED");
    assert!(error["message"].as_str().unwrap().starts_with(r#"nothing shows that radio "Large""#), "{error}");
    form.got("large", false);
}

#[test]
fn a_click_that_a_disabled_list_ignores_fails() {
    let (_world, mut agent, mut form) = open_scene(Kit::Qt, "disabled_list", &[]);
    let error = agent.fails("click", json!({"target": "Row 2"}), "ACTION_FAILED");
    assert!(error["message"].as_str().unwrap().starts_with("nothing shows that"), "{error}");
    assert!(form.all("row").is_empty());
    for (disabled, enabled) in [("Row 2", "Free 2"), ("Locked", "Extra")] {
        agent.gives_up("wait", json!({"target": disabled, "state": "enabled"}), "TIMEOUT");
        agent.ok("wait", json!({"target": enabled, "state": "enabled"}));
    }
}

#[test]
fn a_click_that_a_transparent_cover_takes_fails_in_firefox() {
    let (_world, mut agent, mut form) = open_scene(Kit::Firefox, "veils", &[]);
    agent.click("Name");
    for (target, why) in [("Veiled", "nothing shows that"), ("In card", r#"the click went to link "Card""#)] {
        let error = agent.fails("click", json!({"target": target}), "ACTION_FAILED");
        assert!(error["message"].as_str().unwrap().starts_with(why), "{error}");
    }
    agent.click("Count");
    agent.click("the wrapped link");
    agent.click("Plain");
    form.got("click", "Plain");
    assert_eq!(form.all("click"), ["Card", "Wrapped", "Plain"]);
    assert!(form.all("count").is_empty(), "a click on a number field has met its arrows");
}

#[test]
fn what_qt_leaves_out_or_misplaces_gives_no_false_answer() {
    let newest = newest_qt();
    let (_world, mut agent, mut form) = start(scene_command(Kit::Qt6, "odd_parts"), &[&newest]);
    agent.click("Reset");
    agent.click("Use proxy");
    form.got("proxy", false);
    agent.click("Terms");
    form.got("link", "terms");
    agent.fails("set_value", json!({"target": "Milk", "value": "true"}), "ACTION_NOT_SUPPORTED");
    agent.gives_up("wait", json!({"target": r#"button "Rename""#, "state": "gone"}), "TIMEOUT");
    assert_eq!(agent.ok("read", json!({}))["complete"], false);
    agent.click("Rename");
    assert_eq!(form.all("click"), ["Reset", "Rename"]);
    for action in ["expand", "collapse"] {
        agent.ok("perform", json!({"target": "Music", "action": action}));
    }
    agent.ok("wait", json!({"target": "Old Music", "state": "hidden"}));
    agent.gives_up("wait", json!({"target": "Videos", "state": "hidden"}), "TIMEOUT");
    agent.click("Videos");
    form.got("row", "Videos");
}

#[test]
fn what_a_closed_revealer_holds_is_gone_and_a_group_that_shows_only_its_title_is_not() {
    let (_world, mut agent, mut form) = open_scene(Kit::Gtk4, "revealer", &[]);
    agent.ok("wait", json!({"text": "Folder is Empty", "source": "tree"}));
    agent.click("Undo");
    agent.ok("wait", json!({"target": "Undo", "state": "gone"}));
    agent.gives_up("click", json!({"target": "Undo"}), "ELEMENT_NOT_FOUND");
    assert_eq!(form.all("click"), ["Undo"]);
}

#[test]
fn the_parts_that_sites_are_made_of_give_no_false_answer() {
    let (_world, mut agent, mut form) = open_scene(Kit::Chromium, "cards", &[]);
    agent.set("Tags", "");
    agent.click(r#"button[name*="Beta"]"#);
    agent.click("Like");
    agent.set(r#"checkbox[near="Email"]"#, "true");
    form.got("tick", "email");
    assert_eq!(form.all("click"), ["card", "like"]);
    agent.ok("wait", json!({"text": "Saved", "state": "hidden"}));
    for untrue in [
        json!({"text": "Saved"}),
        json!({"text": "Shipped"}),
        json!({"target": "Italic", "state": "unchecked"}),
        json!({"target": "Owner", "equals": ""}),
    ] {
        agent.gives_up("wait", untrue, "TIMEOUT");
    }
    agent.click("Sort");
    agent.gives_up("wait", json!({"text": "Order failed", "state": "gone"}), "TIMEOUT");
    assert_eq!(agent.ok("read", json!({"target": "document"}))["complete"], false);
}

#[test]
fn a_modal_window_with_no_parent_blocks_the_others_of_its_app() {
    let (_world, mut agent, mut form) = open_scene(Kit::Gtk3, "several_windows", &[]);
    agent.click("Count 3");
    agent.click("Block");
    let error = agent.gives_up("click", json!({"target": "Count 2"}), "NOT_ACTIONABLE");
    assert!(error["message"].as_str().unwrap().contains("blocked by the modal dialog"), "{error}");
    agent.click("Count 1");
    form.got("click", "Count 1");
    assert_eq!(form.all("click"), ["Count 3", "Count 1"]);
}

#[test]
fn a_pages_question_blocks_its_buttons_in_firefox() {
    let (_world, mut agent, mut form) = open_scene(Kit::Firefox, "confirm", &[]);
    agent.click("Ask");
    agent.element(r#"button "Cancel""#);
    let error = agent.gives_up("click", json!({"target": "Other"}), "NOT_ACTIONABLE");
    assert!(error["message"].as_str().unwrap().contains("blocked by the modal dialog"), "{error}");
    agent.click("Cancel");
    form.got("answer", false);
    agent.click("Other");
    form.got("click", "Other");
}

#[test]
fn a_frame_from_another_site_below_the_fold_is_not_gone_and_is_clicked() {
    let (_world, mut agent, mut form) = open_scene(Kit::Chromium, "far_frame", &[]);
    agent.gives_up("wait", json!({"target": r#"button "Inner""#, "state": "gone"}), "TIMEOUT");
    agent.click("Inner");
    form.got("click", "Inner");
}

#[test]
fn a_field_that_wxwidgets_ties_to_the_label_of_another_goes_by_its_own() {
    let (_world, mut agent, mut form) = start(script("wx_labels.py"), &[]);
    for name in ["Last", "First", "Email"] {
        agent.set(name, &format!("my {name}"));
        form.got(name, format!("my {name}"));
    }
}

#[test]
fn an_x11_app_that_reads_no_events_is_unresponsive() {
    let (_world, mut agent, form) = start([script("rogue_x11.py"), vec!["reads-nothing".into()]].concat(), &[]);
    agent.gives_up("click", centre(&form.window["bounds"]), "APP_UNRESPONSIVE");
}

#[test]
fn a_drag_between_x11_and_wayland_is_refused() {
    let (world, mut agent, mut x11) = start(scene_command(Kit::Gtk3, "drop_zone"), X11);
    let mut wayland = Form::run(&world, &mut agent, scene_command(Kit::Gtk3, "drop_zone"), &[], None);
    for (form, x) in [(&x11, 20), (&wayland, 640)] {
        agent.ok("window", json!({"window": form.window["id"], "action": "move", "x": x, "y": 50}));
    }
    for (from, x) in [(&x11, 800), (&wayland, 200)] {
        let arguments = json!({"target": "Card", "window": from.window["id"], "to_x": x, "to_y": 300});
        let error = agent.fails("drag", arguments, "ACTION_NOT_SUPPORTED");
        assert!(error["message"].as_str().unwrap().contains("is on X11"), "{error}");
    }
    assert!(x11.all("drop").is_empty() && wayland.all("drop").is_empty());
}

#[test]
fn qt_sees_every_notch_of_the_wheel_on_x11_and_in_its_newest_version() {
    let newest = newest_qt();
    for (kit, env) in [(Kit::Qt, X11), (Kit::Qt6, &[&*newest])] {
        let (_world, mut agent, mut form) = start(scene_command(kit, "scrolled_list"), env);
        for (notches, top) in [(1, 3), (30, 93)] {
            agent.ok("scroll", json!({"amount": notches}));
            form.got("top", top);
        }
        if kit == Kit::Qt6 {
            agent.click("Row 9000");
            form.got("row", "Row 9000");
        }
    }
}

#[test]
fn a_game_that_polls_sees_every_click_and_key() {
    let (_world, mut agent, mut form) = start(script("game.py"), &[]);
    for _ in 0..10 {
        agent.ok("click", centre(&form.window["bounds"]));
    }
    agent.key("a a Left");
    assert_eq!(form.all("press"), [vec!["button"; 10], vec!["a", "a", "Left"]].concat());
}

#[test]
fn a_window_whose_title_ticks_is_waited_for_once() {
    let (_world, mut agent, mut form) = start(scene_command(Kit::Gtk3, "ticking"), &["NO_AT_BRIDGE=1"]);
    agent.ok("click", centre(&form.window["bounds"]));
    let (began, mut arguments) = (std::time::Instant::now(), centre(&form.window["bounds"]));
    arguments["timeout_ms"] = 40_000.into();
    agent.ok("click", arguments);
    assert!(began.elapsed().as_secs() < 20 && form.all("click").len() == 2);
}

#[test]
fn a_submenu_of_calc_that_is_as_wide_as_its_menu_runs_the_named_command() {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    agent.ok("open_app", json!({"command": ["localc"], "timeout_ms": 50_000}));
    agent.set(r#"cell "A1""#, "=1+2");
    agent.click(r#"cell "A1""#);
    agent.key("ctrl+c");
    agent.click(r#"cell "B2""#);
    agent.ok("menu", json!({"path": "Edit > Paste Special > Paste Only Formula"}));
    // Only a cell that has got the formula gives it to its editor.
    agent.key("F2 ctrl+a ctrl+c");
    assert_eq!(agent.ok("clipboard", json!({}))["text"], "=1+2");

    // Once its menu has opened, this item has another role than it had in the list of commands.
    agent.key("Escape");
    agent.ok("menu", json!({}));
    let chosen = agent.ok("menu", json!({"path": "Tools > Development Tools"}));
    assert_eq!(chosen["element"]["role"], "menuitemcheckbox");
}

#[test]
#[ignore = "slow"]
fn nautilus_beside_ten_busy_loops_selects_the_named_file_or_fails() {
    let world = World::new();
    let mut agent = crate::aiming::nautilus_with_400_files(&world);
    let busy = || Helper::start(Command::new("setsid").args(["sh", "-c", "while :; do :; done"]));
    let _loops: Vec<Helper> = (0..10).map(|_| busy()).collect();
    agent.ok("scroll", json!({"amount": 30, "timeout_ms": 50_000}));
    let answer = agent.call("click", json!({"target": "f002.txt", "timeout_ms": 50_000}));
    agent.key("ctrl+c");
    let copied = agent.call("clipboard", json!({}))["data"]["text"].as_str().map(|it| it.trim().to_owned());
    assert_eq!(copied, (answer["ok"] == true).then(|| world.path("files/f002.txt")), "{answer}");
}
