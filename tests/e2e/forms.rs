//! Everyday actions by element, on one form in every toolkit.

use serde_json::json;

use crate::support::{
    Agent, World,
    agent::{centre, names},
    form::{Form, Kit, X11},
};

pub fn work_through(kit: Kit, scale: f64, env: &[&str]) {
    let world = World::new();
    let mut agent = Agent::connect(&world, &[]);
    agent.ok(
        "session_start",
        json!({"headless": true, "scale": scale, "width": 1280.0 * scale, "height": 800.0 * scale}),
    );
    let mut form = Form::open(&world, &mut agent, kit, env);
    assert_eq!(form.window["x11"], env == X11 || matches!(kit, Kit::Gtk2 | Kit::Swing | Kit::ElectronOnX11));
    let is_page = kit.is_page();
    let first = names(&agent.ok("snapshot", json!({}))["tree"]);
    assert!(first.contains(&"Subscribe".into()), "the first snapshot is not full: {first:?}");

    agent.click(r#"button "Greet""#);
    form.got("click", "Greet");
    let mut name = "Zoë 测试 😀";
    if kit == Kit::Swing {
        agent.fails("type", json!({"target": "Name", "text": name}), "ACTION_NOT_SUPPORTED");
        name = "Zoë 测试";
    }
    agent.set("Name", name);
    form.got("name", name);
    agent.set(r#"textbox "Name""#, "");
    form.got("name", "");
    agent.set_unverified(r#"textbox "Password""#, "hunter2");
    form.got("password", "hunter2");
    for (tool, arguments) in [("snapshot", json!({})), ("read", json!({})), ("find", json!({"role": "textbox"}))] {
        assert!(!agent.ok(tool, arguments).to_string().contains("hunter2"), "{tool} gave the password away");
    }
    agent.set(r#"textbox "Notes""#, "one\ntwo\nthree");
    agent.click(r#"textbox "Notes""#);
    form.got("notes", "one\ntwo\nthree");
    agent.set(r#"checkbox "Subscribe""#, "true");
    agent.set(r#"checkbox "Subscribe""#, "true");
    form.got("subscribe", true);
    agent.set(r#"slider "Volume""#, "12");
    form.got("volume", 12);
    agent.set(r#"combobox "Colour""#, "Blue");
    form.got("colour", "Blue");
    assert_eq!(agent.windows()[0]["popups"], json!([]), "the list is left open");

    assert_eq!(agent.call("click", json!({"target": r#"menuitem "As PDF""#, "timeout_ms": 300}))["ok"], false);
    // On X11, GTK 4.8 opens and closes a submenu over and over while the pointer rests on its item.
    let path = if kit == Kit::Gtk4 && !env.is_empty() { "File > New" } else { "File > Export > As PDF" };
    agent.ok("menu", json!({"path": path}));
    form.got("menu", path.rsplit(" > ").next().unwrap());
    agent.ok("click", json!({"target": r#"button "Options""#, "button": "right"}));
    if !is_page {
        agent.gives_up("click", json!({"target": r#"button "Greet""#}), "NOT_ACTIONABLE");
    }
    let third = agent.element(r#"menuitem "Third""#);
    agent.click(third["ref"].as_str().unwrap());
    form.got("menu", "Third");
    assert_eq!(form.all("menu").len(), 2);

    agent.click(r#"button "Ask""#);
    let yes = agent.element(r#"dialog "Confirm" > button "Yes""#);
    let blocked = agent.gives_up(
        "click",
        json!({"target": r#"button "Greet""#}),
        if is_page { "ELEMENT_NOT_FOUND" } else { "NOT_ACTIONABLE" },
    );
    assert!(blocked["message"].as_str().unwrap().contains("modal"), "{blocked}");
    agent.ok("type", json!({"target": "Amount", "text": "42.50"}));
    form.got("amount", "42.50");
    agent.ok("click", centre(&yes["bounds"]));
    form.got("dialog", "Yes");

    let refusal = agent.gives_up("click", json!({"target": r#"button "Locked""#}), "NOT_ACTIONABLE");
    assert_eq!(refusal["disposition"], json!({"delivery": "not_delivered", "retry": "safe"}));
    for row in ["Row 55", "Row 2"] {
        agent.click(&format!(r#"button "{row}""#));
        form.got("click", row);
    }
    assert_eq!(form.all("click"), ["Greet", "Row 55", "Row 2"]);

    if is_page {
        agent.click(r#"button "Cover""#);
        agent.element(r#""Veil""#);
        let covered =
            agent.fails("click", json!({"target": r#"button "Greet""#, "timeout_ms": 2000}), "NOT_ACTIONABLE");
        assert!(covered["message"].as_str().unwrap().contains("Veil"), "{covered}");
    }
}

macro_rules! forms {
    ($($(#[$slow:meta])? $name:ident: $kit:ident, $scale:expr, $env:expr;)*) => {$(
        #[test]
        $(#[$slow])?
        fn $name() {
            work_through(Kit::$kit, $scale, $env);
        }
    )*};
}

forms! {
    gtk3: Gtk3, 1.0, &[];
    gtk4: Gtk4, 1.0, &[];
    qt: Qt, 1.0, &[];
    chromium: Chromium, 1.0, &[];
    firefox: Firefox, 1.0, &[];
    electron: Electron, 1.0, &[];
    electron_on_x11: ElectronOnX11, 1.0, &[];
    #[ignore = "slow"]
    electron_at_two: Electron, 2.0, &[];
    webkit2: WebKit2, 1.0, &[];
    #[ignore = "slow"]
    webkit2_on_x11: WebKit2, 1.0, X11;
    #[ignore = "slow"]
    webkit2_at_two: WebKit2, 2.0, &[];
    wx: Wx, 1.0, &[];
    newest_qt: Qt6, 1.0, &[&crate::support::form::newest_qt()];
    gtk3_on_x11: Gtk3, 1.0, X11;
    gtk4_on_x11: Gtk4, 1.0, X11;
    qt_on_x11: Qt, 1.5, X11;
    gtk3_at_one_and_a_half: Gtk3, 1.5, &[];
    gtk4_at_two: Gtk4, 2.0, &[];
    qt_at_two: Qt, 2.0, &[];
    #[ignore = "slow"]
    chromium_at_two: Chromium, 2.0, &[];
    #[ignore = "slow"]
    chromium_at_one_and_a_half: Chromium, 1.5, &[];
    #[ignore = "slow"]
    firefox_at_two: Firefox, 2.0, &[];
}
