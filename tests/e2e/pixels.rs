//! Apps that describe nothing are read and driven by the words that they draw.

use std::{fs, time::Instant};

use serde_json::{Value, json};

use crate::{
    sessions::with_only,
    support::{
        Agent, World,
        agent::{centre, names},
        form::{BROWSERS, Form, Kit, open_scene, sample_of, script},
        in_repo, processes_under,
    },
};

fn open_tk(world: &World, flags: &[&str]) -> (Agent, Form) {
    let mut agent = Agent::start(world, flags);
    let form = Form::run(world, &mut agent, script("tk_form.py"), &[], None);
    (agent, form)
}

fn has_started_tesseract(agent: &mut Agent) -> bool {
    processes_under(agent.status()["pid"].as_u64().unwrap()).iter().any(|(_, name)| name.contains("tesseract"))
}

#[test]
fn a_tk_form_is_filled_in_by_its_labels() {
    for scale in [1, 2] {
        let world = World::new();
        let mut agent = Agent::connect(&world, &[]);
        agent.ok("session_start", json!({"scale": scale, "width": 1280 * scale, "height": 800 * scale}));
        let mut form = Form::run(&world, &mut agent, script("tk_form.py"), &[], None);
        agent.set("Name", "Ada Lovelace");
        agent.set("City", "London");
        agent.ok("type", json!({"target": "Email", "text": "ada@example.org"}));
        let hidden = agent.ok("set_value", json!({"target": "Password", "value": "engine"}));
        assert_eq!(hidden["delivery"], "delivered_unverified");
        agent.fails("set_value", json!({"target": "Customer", "value": "7"}), "ACTION_FAILED");
        agent.fails("set_value", json!({"target": "Store", "value": "7"}), "ACTION_NOT_SUPPORTED");
        agent.click("Subscribe");
        let clicked = agent.click("Store");
        assert_eq!(clicked["element"]["states"], json!(["from_pixels"]));
        assert!(clicked["element"]["confidence"].as_f64().unwrap() > 0.5);
        let fields = json!({"Name": "Ada Lovelace", "Email": "ada@example.org", "City": "London", "Password": "engine",
            "Customer": "", "Subscribe": true});
        form.got("stored", fields);
        agent.ok("wait", json!({"text": "Contact stored"}));
        agent.ok("menu", json!({"path": "File > Export"}));
        form.got("menu", "Export");
    }
}

#[test]
fn a_drawn_button_that_commits_asks_first_wherever_it_is_clicked() {
    let world = World::new();
    let (mut agent, mut form) = open_tk(&world, &[]);
    agent.is_refused("click", json!({"target": "Delete all"}), "nobody_to_ask");
    let words = agent.element("Delete all")["bounds"].clone();
    let mut beside = centre(&words);
    agent.is_refused("click", beside.clone(), "nobody_to_ask");
    beside["x"] = (words["x"].as_i64().unwrap() - 20).into();
    agent.is_refused("click", beside, "nobody_to_ask");
    agent.is_refused("menu", json!({"path": "File > Erase history"}), "nobody_to_ask");
    assert!(form.all("deleted").is_empty() && form.all("menu").is_empty());
    let harmless = centre(&agent.element("Store")["bounds"]);
    agent.ok("click", harmless);
    assert_eq!(form.all("stored").len(), 1);

    let world = World::new();
    let (mut agent, mut form) = open_tk(&world, &["--ceiling", "L4"]);
    agent.click("Delete all");
    assert_eq!(form.all("deleted").len(), 1);
}

#[test]
fn what_nearly_matches_or_is_blocked_is_not_clicked() {
    let world = World::new();
    let (mut agent, mut form) = open_tk(&world, &[]);
    for target in ["Stone", r#"checkbox "Store""#, "Contacts"] {
        let miss = agent.fails("click", json!({"target": target, "timeout_ms": 300}), "ELEMENT_NOT_FOUND");
        assert!(target == "Contacts" || miss["details"]["candidates"][0]["name"] == "Store", "{miss}");
    }
    agent.gives_up("click", json!({"target": r#"button "Nothing stored""#}), "ELEMENT_NOT_FOUND");
    let store = agent.element(r#"button "Store""#)["ref"].clone();
    agent.click("Options");
    agent.ok("wait", json!({"window": "Options"}));
    agent.fails("click", json!({"target": store, "timeout_ms": 300}), "NOT_ACTIONABLE");
    agent.click("Close");
    assert!(form.all("stored").is_empty());
    agent.ok("click", json!({"target": store}));
    assert_eq!(form.all("stored").len(), 1);
}

#[test]
fn pixels_say_so_and_prove_absence_only_when_asked_for() {
    let world = World::new();
    let (mut agent, _form) = open_tk(&world, &[]);
    assert!(agent.ok("snapshot", json!({"source": "tree"}))["tree"].is_null() && !has_started_tesseract(&mut agent));
    let snapshot = agent.ok("snapshot", json!({}));
    assert!(snapshot["has_tree"] == false && snapshot["complete"] == false, "{snapshot}");
    let labels: Vec<String> = names(&snapshot["tree"]).into_iter().filter(|name| name.ends_with(':')).collect();
    assert_eq!(labels, ["Name:", "Email:", "City:", "Password:", "Customer:"]);
    assert_eq!(agent.ok("find", json!({"name": "spring"}))["elements"][0]["name"], "Springfield");
    assert!(agent.screenshot(json!({"marks": true})).1["marks"].to_string().contains("Subscribe"));

    agent.fails(
        "wait",
        json!({"text": "Nothing stored", "state": "gone", "source": "pixels", "timeout_ms": 300}),
        "TIMEOUT",
    );
    agent.click("Store");
    for key in ["text", "target"] {
        let unproved = agent.call("wait", json!({key: "Nothing stored", "state": "gone", "timeout_ms": 300}));
        assert!(unproved["error"]["suggestion"].to_string().contains("source pixels"), "{unproved}");
        agent.ok("wait", json!({key: "Nothing stored", "state": "gone", "source": "pixels"}));
    }
    agent.fails(
        "wait",
        json!({"target": "Subscribe", "state": "unchecked", "source": "pixels", "timeout_ms": 300}),
        "INVALID_ARGS",
    );
    let diff = agent.ok("snapshot", json!({"diff": true, "source": "pixels"}))["diff"].clone();
    assert!(
        diff["appeared"].to_string().contains("Contact stored") && diff["gone"].to_string().contains("Nothing"),
        "{diff}"
    );
}

#[test]
fn a_commands_output_is_waited_for_and_read_in_its_columns() {
    for terminal in ["foot", "xterm"] {
        let world = World::new();
        let mut agent = Agent::start(&world, &[]);
        agent.open(&[terminal, "-e", "sh"]);
        agent.type_text(
            "clear; echo fruit; printf '%-12s %s\\n' apples $((6 * 7)) blueberries 1250; echo all fin''ished\n",
        );
        agent.ok("wait", json!({"text": "all finished"}));
        let text = agent.ok("read", json!({}))["text"].as_str().unwrap().to_owned();
        assert!(text.contains("\napples       42\nblueberries  1250\nall finished"), "{terminal}: {text}");

        agent.type_text("PS1=; clear; echo lrwxrwxrwx lib; echo -rwxr-xr-x bin\n");
        agent.ok("wait", json!({"text": "all finished", "state": "gone", "source": "pixels"}));
        agent.type_text("the last line");
        agent.ok("wait", json!({"text": "the last line"}));
        let text = agent.ok("read", json!({}))["text"].as_str().unwrap().to_owned();
        assert!(text.ends_with("lrwxrwxrwx lib\n-rwxr-xr-x bin\nthe last line"), "{terminal}: {text}");
        agent.key("ctrl+u");

        agent.ok("type", json!({"text": "correct-horse-battery", "secret": true}));
        let text = agent.ok("read", json!({}))["text"].to_string();
        assert!(text.contains("‹secret›") && !text.contains("horse"), "{terminal}: {text}");
    }
}

#[test]
fn a_file_is_opened_from_thunars_icon_view() {
    let world = World::new();
    for name in ["budget", "holiday", "minutes"] {
        world.write(&format!("home/papers/{name}.txt"), &format!("This is about the {name}."));
    }
    let mut agent = Agent::start(&world, &[]);
    let choose_editor = "xdg-mime default org.xfce.mousepad.desktop text/plain; exec thunar \"$0\"";
    agent.open(&["sh", "-c", &format!("mkdir -p ~/.config; {choose_editor}"), &world.path("home/papers")]);
    let opened = agent.ok("click", json!({"target": "holiday.txt", "count": 2}));
    assert_eq!(opened["element"]["states"], json!(["from_pixels"]));
    agent.ok("wait", json!({"window": "holiday.txt", "timeout_ms": 30_000}));
    agent.ok("wait", json!({"text": "This is about the holiday.", "source": "tree"}));
}

#[test]
fn a_labelled_shape_on_a_canvas_is_clicked() {
    for kit in sample_of(BROWSERS) {
        let (_world, mut agent, mut form) = open_scene(kit, "canvas", &[]);
        agent.click("Deployment");
        assert!(!has_started_tesseract(&mut agent));
        for shape in ["Database", "Gateway"] {
            agent.click(shape);
            form.got("shape", shape);
        }
        agent.is_refused("click", json!({"target": "Remove node"}), "nobody_to_ask");
        let point = centre(&agent.element("Remove node")["bounds"]);
        agent.is_refused("click", point, "nobody_to_ask");
    }
}

#[test]
fn a_secret_field_and_an_excluded_window_are_never_read() {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    Form::open(&world, &mut agent, Kit::Gtk3, &[]);
    agent.ok("set_value", json!({"target": "Name", "value": "Rumpelstiltskin", "secret": true}));
    let text = agent.ok("read", json!({"source": "pixels"}))["text"].to_string();
    assert!(text.contains("Name") && !text.contains("Rump"), "{text}");

    let world = World::new();
    let mut agent = Agent::start(&world, &["--allow-app", "foot"]);
    let terminal = agent.open(&["foot", "sh", "-c", "xterm -T Private -e sh -c 'echo Salaries; cat'"]);
    agent.ok("wait", json!({"window": terminal["id"]}));
    let is_excluded = |window: &Value| window["excluded"] == true;
    while !agent.windows().iter().any(is_excluded) {
        agent.ok("wait", json!({"idle": true}));
    }
    let id = agent.windows().into_iter().find(is_excluded).unwrap()["id"].clone();
    agent.is_refused("read", json!({"window": id, "source": "pixels"}), "excluded");
    assert_eq!(agent.ok("find", json!({"name": "Salaries", "source": "pixels"}))["elements"], json!([]));
}

#[test]
fn a_missing_engine_or_language_is_named_and_keys_still_work() {
    let world = with_only(&["dbus-daemon", "foot", "cat"]);
    let mut agent = Agent::start(&world, &[]);
    let window = agent.open(&["foot", "/bin/sh", "-c", &format!("cat > {}", world.path("typed"))]);
    let missing = agent.fails("read", json!({"source": "pixels"}), "MISSING_DEPENDENCY");
    assert_eq!(missing["details"]["package"], "tesseract-ocr");
    assert!(agent.ok("snapshot", json!({}))["tree"].is_null());
    agent.ok("click", centre(&window["bounds"]));
    agent.type_text("hello\n");
    agent.key("ctrl+d");
    agent.ok("wait", json!({"window": window["id"], "state": "gone"}));
    assert_eq!(fs::read_to_string(world.path("typed")).unwrap(), "hello\n");

    let world = World::new();
    world.write("home/.config/aquarium/config.toml", "ocr-languages = ['eng', 'chr']");
    let (mut agent, _form) = open_tk(&world, &[]);
    let missing = agent.fails("read", json!({"source": "pixels"}), "MISSING_DEPENDENCY");
    assert_eq!(missing["details"]["package"], "tesseract-ocr-chr");
    assert!(world.ok(&["doctor"]).to_string().contains("tesseract-ocr-chr"));
}

#[test]
fn a_huge_screen_of_changing_text_ends_by_the_timeout() {
    let world = World::new();
    let mut agent = Agent::connect(&world, &[]);
    agent.ok("session_start", json!({"width": 7680, "height": 4320}));
    agent.open(&[
        "foot",
        "--maximized",
        "sh",
        "-c",
        "base64 -w0 /dev/urandom | head -c 400000 | sed 's/...../& /g'; cat",
    ]);
    agent.ok("wait", json!({"idle": true, "timeout_ms": 50_000}));
    let began = Instant::now();
    let snapshot = agent.ok("snapshot", json!({"source": "pixels", "timeout_ms": 4000}));
    assert!(snapshot["complete"] == false && began.elapsed().as_secs() < 8, "{:.400}", snapshot.to_string());
}

fn with_tesseract(body: &str) -> World {
    let world = World::new();
    world.script("bin/tesseract", body);
    let path = format!("{}:/usr/bin:/bin", world.path("bin"));
    // A display that is not there, so that the doctor opens no window on a real one.
    world.with("PATH", &path).with("DISPLAY", ":9999")
}

fn tesseracts_fault(world: &World) -> Value {
    let checks = world.ok(&["doctor"])["checks"].clone();
    checks.as_array().unwrap().iter().find(|it| it["name"] == "tesseract").unwrap()["fault"].clone()
}

fn reads_with_tesseract(body: &str) {
    let world = with_tesseract(body);
    world.write("home/.config/aquarium/config.toml", "ocr-languages = ['eng']");
    assert_eq!(tesseracts_fault(&world), Value::Null);
    let (mut agent, mut form) = open_tk(&world, &[]);
    agent.set("Name", "Ada Lovelace");
    agent.click("Store");
    agent.ok("wait", json!({"text": "Contact stored"}));
    assert_eq!(form.all("stored")[0]["Name"], "Ada Lovelace");
}

#[test]
fn a_tesseract_that_does_not_flush_is_heard() {
    // sed holds its output back in a pipe, as version 4 does.
    reads_with_tesseract("/usr/bin/tesseract \"$@\" | sed ''");
}

#[test]
#[ignore = "slow"]
fn tesseract_4_reads() {
    let program = in_repo("target/tesseract4/bin/tesseract");
    assert!(program.exists(), "./dev release-check installs it");
    reads_with_tesseract(&format!("exec {} \"$@\"", program.display()));
}

#[test]
#[ignore = "slow"]
fn a_tesseract_that_never_answers_hangs_nothing() {
    let stays_silent = |body: &str| {
        let world = with_tesseract(&format!("{body}\nexec tail -f /dev/null"));
        let (mut agent, _form) = open_tk(&world, &[]);
        for (tool, arguments) in [("click", json!({"target": "Subscribe"})), ("wait", json!({"text": "Имя"}))] {
            let (began, mut arguments) = (Instant::now(), arguments);
            arguments["timeout_ms"] = 1000.into();
            assert_eq!(agent.call(tool, arguments)["ok"], false);
            assert!(began.elapsed().as_secs() < 10, "{tool}");
        }
        assert!(tesseracts_fault(&world).to_string().contains("has not answered"));
    };
    std::thread::scope(|threads| {
        for body in ["", r#"[ "$1" != --list-langs ] || exec echo eng"#] {
            threads.spawn(move || stays_silent(body));
        }
    });
}
