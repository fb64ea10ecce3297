//! The test form in today's toolkits.

use serde_json::json;

use crate::{
    forms::work_through,
    support::{
        Agent, World,
        form::{Form, Kit, X11, sample_of, script},
    },
};

macro_rules! forms {
    ($($name:ident: $kit:ident, $scale:expr, $env:expr;)*) => {$(
        #[test]
        #[ignore = "needs the Debian 13 root"]
        fn $name() {
            work_through(Kit::$kit, $scale, $env);
        }
    )*};
}

forms! {
    gtk2: Gtk2, 1.0, &[];
    gtk3: Gtk3, 1.0, &[];
    gtk4: Gtk4, 1.0, &[];
    gtk4_at_two: Gtk4, 2.0, &[];
    gtk4_on_x11: Gtk4, 1.0, X11;
    qt5: Qt, 1.0, &[];
    qt6: Qt6, 1.0, &[];
    qt6_on_x11: Qt6, 1.0, X11;
    qt_quick: QtQuick, 1.0, &[];
    swing: Swing, 1.0, &[];
}

#[test]
#[ignore = "needs the Debian 13 root"]
fn webkit() {
    sample_of([1.0, 2.0]).for_each(|scale| work_through(Kit::WebKit, scale, &[]));
}

#[test]
#[ignore = "needs the Debian 13 root"]
fn a_toolkit_with_no_profile_is_driven_through_accesskit() {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    let mut form = Form::run(&world, &mut agent, script("slint_form.py"), &["PYTHONPATH=/opt/python"], None);
    agent.click(r#"button "Greet""#);
    form.got("click", "Greet");
    agent.set(r#"textbox "Name""#, "Zoë Müller");
    form.got("name", "Zoë Müller");
    agent.set(r#"checkbox "Subscribe""#, "true");
    form.got("subscribe", true);
    agent.set(r#"slider "Volume""#, "12");
    form.got("volume", 12);
    let chosen = agent.ok("set_value", json!({"target": r#"combobox "Colour""#, "value": "Blue"}));
    assert_eq!(chosen["delivery"], "delivered_unverified");
    form.got("colour", "Blue");
}

#[test]
#[ignore = "needs the Debian 13 root"]
fn qt6_gets_accented_letters_in_order() {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    let mut form = Form::open(&world, &mut agent, Kit::Qt6, &[]);
    for _ in 0..5 {
        agent.set(r#"textbox "Name""#, "");
        agent.type_text("Zoë Müller café");
        form.got("name", "Zoë Müller café");
    }
}

/// Opens and closes a form again and again.
fn reopen(kit: Kit, env: &[&str], times: usize) {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    for _ in 0..times {
        let mut form = Form::open(&world, &mut agent, kit, env);
        agent.click(r#"button "Greet""#);
        form.got("click", "Greet");
        agent.ok("close_app", json!({"app": form.window["id"]}));
    }
}

#[test]
#[ignore = "needs the Debian 13 root"]
fn qt5_has_a_tree_at_every_start() {
    reopen(Kit::Qt, &[], 5);
}

#[test]
#[ignore = "needs the Debian 13 root"]
fn an_x11_window_appears_every_time() {
    std::thread::scope(|both| {
        both.spawn(|| reopen(Kit::Qt6, X11, 12));
        both.spawn(|| reopen(Kit::Gtk4, X11, 12));
    });
}

#[test]
#[ignore = "needs the Debian 13 root"]
fn an_object_name_is_the_id_in_qt6() {
    crate::assertions::find_and_export_by_id(Kit::Qt6);
}

#[test]
#[ignore = "needs the Debian 13 root"]
fn the_persons_own_forms_are_filled_in() {
    crate::host_apps::fill_in_on_x11(&[Kit::Gtk3, Kit::Qt6, Kit::Gtk4]);
}
