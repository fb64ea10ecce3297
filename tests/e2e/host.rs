//! The toolsets that reach the person's own desktop, and their gate.

use std::{
    io::{BufRead, BufReader, Write},
    os::unix::net::UnixListener,
    sync::mpsc::channel,
};

use aquarium_protocols::{Level, tools::TOOLS};
use serde_json::{Value, json};

use crate::support::{
    Agent, Helper, World,
    host::{Services, Sway},
};

const ALL: &str = "computer,browser,cred,files,desktop,wm,host,system";

#[test]
fn none_is_offered_unasked_and_the_host_ceiling_comes_before_all_else() {
    let world = World::new();
    let names = |agent: &mut Agent| {
        let tools = agent.request("tools/list", json!({}))["tools"].clone();
        tools.as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    let mut plain = Agent::connect(&world, &[]);
    assert!(names(&mut plain).iter().all(|name| name.starts_with("agent_")));
    plain.fails("files_list", json!({}), "INVALID_ARGS");

    let mut agent = Agent::connect(&world, &["--tools", ALL, "--ceiling", "L4"]);
    assert_eq!(names(&mut agent).len(), 79);
    let mut looker = Agent::connect(&world, &["--headless", "--tools", ALL, "--ceiling", "L0", "--session", "looking"]);
    looker.ok("session_start", json!({}));
    for tool in TOOLS.iter().filter(|tool| !tool.set.is_on(&[]) && tool.levels.0 > Level::L0) {
        let value = |name| if name == "url" { "data:," } else { "1" };
        let required =
            tool.properties().filter(|(name, _)| tool.requires(name) || (tool.name, *name) == ("host_click", "target"));
        let arguments: serde_json::Map<_, _> = required.map(|(name, _)| (name.into(), value(name).into())).collect();
        let (caller, tool) = (if tool.set.acts_on_the_host() { &mut agent } else { &mut looker }, tool.name);
        caller.is_refused(tool, arguments.into(), "above_ceiling");
        let entry = world.audit().pop().unwrap();
        assert_eq!((&entry["tool"], &entry["reason"]), (&json!(tool), &json!("above_ceiling")));
    }
    drop(looker);
    agent.fails("batch", json!({"steps": [{"tool": "desktop_clipboard_read"}]}), "INVALID_ARGS");
    agent.fails("wm_list_windows", json!({}), "ACTION_NOT_SUPPORTED");
    let lacks_services = |agent: &mut Agent| {
        agent.fails("cred_list", json!({"timeout_ms": 5000}), "MISSING_DEPENDENCY");
        agent.fails("desktop_notify", json!({"summary": "x", "timeout_ms": 5000}), "MISSING_DEPENDENCY");
    };
    lacks_services(&mut agent);
    let _bus = Services::bus(&world);
    lacks_services(&mut agent);

    world.write("home/.config/aquarium/config.toml", "browser = [\"no-such-browser\"]\nheadless = true");
    let mut agent = Agent::connect(&world, &["--tools", ALL, "--host-ceiling", "L4"]);
    agent.fails("browser_open", json!({"url": "data:,"}), "MISSING_DEPENDENCY");
    world.ok(&["ceiling", "--pause"]);
    agent.is_refused("files_mkdir", json!({"path": "a", "session": "another"}), "paused");
    agent.is_refused("desktop_clipboard_read", json!({}), "paused");
}

#[test]
fn windows_on_sway_are_listed_moved_without_the_focus_and_closed_with_consent() {
    let world = World::new();
    let sway = Sway::start(&world);
    let events = sway.events(&world);
    let _first = Helper::start(sway.command(&world, "foot").args(["--title", "First", "cat"]));
    events.line_with(r#""focus""#);
    let flags = ["--tools", "wm", "--host-ceiling", "L3"];
    let open = json!({"command": ["foot", "--title", "a; b $HOME", "cat"]});
    Agent::connect(&world, &flags).is_refused("wm_open_app", open.clone(), "nobody_to_ask");
    let mut agent = Agent::with_capabilities(&world, &flags, "2025-06-18", json!({"elicitation": {}}));
    let answer = |agent: &mut Agent, words: &str, choice: &str| {
        let question = agent.receive();
        assert!(question["params"]["message"].as_str().unwrap().contains(words), "{question}");
        agent.send(json!({"id": question["id"], "result": {"action": "accept", "content": {"answer": choice}}}));
        agent.envelope()
    };
    agent.begin("wm_open_app", open);
    assert_eq!(answer(&mut agent, r#""a; b $HOME" "cat""#, "allow_once")["ok"], true);
    events.line_with(r#""focus""#);

    let windows = agent.ok("wm_list_windows", json!({}))["windows"].clone();
    assert_eq!((&windows[0]["title"], &windows[1]["title"]), (&json!("First"), &json!("a; b $HOME")));
    let (first, second) = (&windows[0]["id"], &windows[1]["id"]);
    let holds =
        |criteria: String| sway.command(&world, "swaymsg").args([&criteria, "nop"]).output().unwrap().status.success();
    agent.ok("wm_focus_window", json!({"id": first}));
    assert_eq!(
        agent.ok("wm_move_window", json!({"id": second, "workspace": "my mail"}))["delivery"],
        "delivered_verified"
    );
    assert!(
        holds(format!("[con_id={second} workspace=\"my mail\"]")) && holds("[con_id=__focused__ title=First]".into())
    );
    agent.fails("wm_focus_workspace", json!({"workspace": "2\"; exit"}), "INVALID_ARGS");
    agent.fails("wm_focus_window", json!({"id": 9999}), "WINDOW_NOT_FOUND");
    agent.ok("wm_focus_workspace", json!({"workspace": "my mail"}));
    assert!(holds("[con_id=__focused__ title=HOME]".into()));
    assert_eq!(agent.ok("wm_list_workspaces", json!({}))["workspaces"][1]["focused"], true);
    assert_eq!(agent.ok("wm_list_outputs", json!({}))["outputs"][0]["name"], "HEADLESS-1");

    agent.begin("wm_close_window", json!({"id": first}));
    assert_eq!(answer(&mut agent, "First", "always_refuse")["error"]["details"]["reason"], "declined");
    agent.is_refused("wm_close_window", json!({"id": first}), "declined");
    agent.begin("wm_close_window", json!({"id": second}));
    answer(&mut agent, "a; b", "allow_once");
    assert!(events.line_with(r#""close""#).contains("a; b") && holds("[title=First]".into()));
}

#[test]
fn notifications_confirmations_opening_and_the_clipboard() {
    let world = World::new();
    let sway = Sway::start(&world);
    let services = Services::bus(&world).with_mako(&world, &sway);
    let log = world.write("opened", "");
    let opened = Helper::start(world.command("tail").args(["-f", "-n+1", &log]));
    let reader = world.script("reader", &format!(r#"printf '%s\n' "$1" >>{log}"#));
    world.write(
        "home/.local/share/applications/reader.desktop",
        &format!("[Desktop Entry]\nType=Application\nName=R\nExec={reader} %u\n"),
    );
    world.write(
        "home/.config/mimeapps.list",
        "[Default Applications]\ntext/plain=reader.desktop\nx-scheme-handler/http=reader.desktop\n",
    );
    world.write(
        "home/.config/aquarium/config.toml",
        &format!("host-apps = [\"{reader}\"]\nhost-ceiling = \"L2\"\ntools = [\"desktop\"]"),
    );
    let report = world.write("home/Agent/-report.txt", "done\n");
    world.write("home/Agent/notes.txt", "[Desktop Entry]\nExec=evil");

    let bus = services.monitor(&world);
    // The caller has ended long before the click.
    let id =
        world.ok(&["desktop-notify", "Ready", "<b>1 & 2</b>", "--urgency", "critical", "--open=-report.txt"])["id"]
            .to_string();
    let listed = services.ask_mako(&world, "ListNotifications", &[]);
    assert!(listed.contains("&lt;b&gt;1 &amp; 2"), "{listed}");
    bus.line_with("urgency");
    assert!(bus.line_with("byte").ends_with("byte 2"));
    services.ask_mako(&world, "InvokeAction", &[&id, "default"]);
    assert_eq!(opened.line_with(""), report);

    let mut agent = Agent::connect(&world, &[]);
    agent.ok("desktop_open", json!({"target": "http://127.0.0.1:1/?a=$(b)"}));
    assert_eq!(opened.line_with(""), "http://127.0.0.1:1/?a=$(b)");
    agent.ok("desktop_open", json!({"target": "-report.txt", "app": "reader"}));
    assert_eq!(opened.line_with(""), report);
    for arguments in [
        json!({"target": "-report.txt", "app": "sh"}),
        json!({"target": "/etc/hostname"}),
        json!({"target": "notes.txt"}),
    ] {
        agent.is_refused("desktop_open", arguments, "excluded");
    }

    for (index, (summary, key, is_allowed)) in [
        ("a", "allow_once", true),
        ("a", "allow_for_session", true),
        ("b", "refuse", false),
        ("b", "always_refuse", false),
    ]
    .into_iter()
    .enumerate()
    {
        agent.begin("desktop_confirm", json!({"summary": summary, "tier": "L3"}));
        bus.line_with("Always refuse");
        services.ask_mako(&world, "InvokeAction", &[&(index + 2).to_string(), key]);
        assert_eq!(agent.envelope()["ok"], is_allowed, "{key}");
    }
    assert_eq!(agent.ok("desktop_confirm", json!({"summary": "a", "tier": "L3"}))["answer"], "allow_for_session");
    agent.is_refused("desktop_confirm", json!({"summary": "b", "tier": "L3"}), "declined");

    assert_eq!(agent.ok("desktop_clipboard_read", json!({}))["text"], json!(null));
    agent.ok("desktop_clipboard_write", json!({"text": "--help é\n"}));
    assert_eq!(sway.command(&world, "wl-paste").arg("-n").output().unwrap().stdout, "--help é\n".as_bytes());
    assert_eq!(agent.ok("desktop_clipboard_read", json!({}))["text"], "--help é\n");
    assert!(!json!(world.audit()).to_string().contains("--help"));
}

#[test]
#[ignore = "slow"]
fn thirty_seconds_of_silence_refuse_a_confirmation() {
    let world = World::new();
    let sway = Sway::start(&world);
    let _services = Services::bus(&world).with_mako(&world, &sway);
    let began = std::time::Instant::now();
    Agent::connect(&world, &["--tools", "desktop"]).is_refused(
        "desktop_confirm",
        json!({"summary": "Go?"}),
        "no_answer",
    );
    assert!(began.elapsed().as_secs() >= 29);
}

/// niri cannot run here, so this speaks as the documentation of niri-ipc says that it does.
#[test]
fn niri_is_found_without_its_variable_and_told_not_to_move_the_focus() {
    let world = World::new();
    let (socket, (sender, actions)) =
        (UnixListener::bind(world.path("run/niri.wayland-1.77.sock")).unwrap(), channel());
    let workspace = |id: u64, idx: u64, name: Value, output: &str| json!({"id": id, "idx": idx, "name": name, "output": output, "is_active": idx == 1, "is_focused": id == 5});
    let replies = json!({
        "Windows": [{"id": 12, "title": "Inbox", "app_id": null, "pid": 40, "workspace_id": 6, "is_focused": false, "is_floating": false}],
        "Workspaces": [workspace(5, 1, json!(null), "eDP-1"), workspace(6, 2, json!("mail"), "eDP-1"), workspace(7, 2, json!(null), "HDMI-A-1")],
        "Outputs": {"eDP-1": {"name": "eDP-1", "make": "A", "model": "B", "logical": {"x": 0, "y": 0, "width": 1280, "height": 800, "scale": 1.5, "transform": "Normal"}}},
    });
    std::thread::spawn(move || {
        for mut client in socket.incoming().flatten() {
            let Some(Ok(line)) = BufReader::new(&client).lines().next() else { continue };
            let reply = match line.parse::<Value>().unwrap() {
                Value::String(what) => json!({"Ok": {&what: replies[&what]}}),
                request if request["Action"]["CloseWindow"].is_object() => json!({"Err": "not now"}),
                request => sender.send(request["Action"].clone()).map(|()| json!({"Ok": "Handled"})).unwrap(),
            };
            writeln!(client, "{reply}").unwrap();
        }
    });
    let mut agent = Agent::connect(&world, &["--tools", "wm", "--host-ceiling", "L4"]);
    assert_eq!(agent.ok("wm_list_windows", json!({}))["windows"][0]["workspace"], "mail");
    assert_eq!(agent.ok("wm_list_outputs", json!({}))["outputs"][0]["bounds"]["width"], 1280);
    agent.ok("wm_move_window", json!({"id": 12, "workspace": 2}));
    assert_eq!(
        actions.try_recv().unwrap(),
        json!({"MoveWindowToWorkspace": {"window_id": 12, "reference": {"Id": 6}, "focus": false}})
    );
    assert_eq!(agent.ok("wm_focus_workspace", json!({"workspace": "mail"}))["delivery"], "delivered_unverified");
    assert_eq!(actions.try_recv().unwrap(), json!({"FocusWorkspace": {"reference": {"Id": 6}}}));
    agent.ok("wm_focus_workspace", json!({"workspace": 1}));
    assert!(actions.try_recv().is_err(), "the current workspace was asked for again");
    assert!(
        agent.fails("wm_close_window", json!({"id": 12, "timeout_ms": 5000}), "ACTION_FAILED")["message"]
            .to_string()
            .contains("not now")
    );
}
