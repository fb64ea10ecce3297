//! `aquarium record`, in the real viewer.

use serde_json::Value;

use crate::support::{
    Helper, PROGRAM, World,
    form::script,
    in_repo,
    person::{Person, STOP},
    x11::Desktop,
};

const RECORDING: [u8; 3] = [0xe0, 0x24, 0x5e];
const MARKER: [u8; 3] = [0xff, 0x8a, 0x3d];

fn record(app: &[String], out: &str) -> (Helper, Person) {
    let desktop = Desktop::start();
    let mut command = desktop.world.command(PROGRAM);
    command.env("FORM_LOG", desktop.world.path("recorded.log")).args(["record", "-o", out, "--"]).args(app);
    (Helper::start(&mut command), Person::at(desktop, RECORDING))
}

/// The person's eyes: where an element is, once it shows.
fn sees(world: &World, target: &str) -> Value {
    world.ok(&["wait", &format!("{target}[!offscreen]"), "--timeout-ms", "20000"])["element"].clone()
}

/// What the form was left with, and the commands that it got.
fn outcome(log: &str) -> (std::collections::BTreeMap<String, Value>, Vec<Value>) {
    let entries: Vec<(String, Value)> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let commands = entries.iter().filter(|(name, _)| ["click", "menu", "answer"].contains(&&**name));
    (entries.iter().cloned().collect(), commands.map(|(_, value)| value.clone()).collect())
}

#[test]
fn a_recorded_task_has_no_pixels_and_no_password_and_replays_at_another_size() {
    for form in ["gtk3_form.py", "qt_form.py"] {
        let (mut recorder, person) = record(&script(form), "task.aq");
        let (desktop, world) = (&person.desktop, &person.desktop.world);
        let clicks = |target: &str| person.clicks_on(&sees(world, target));
        clicks("Name");
        desktop.xdotool("type Adx");
        desktop.xdotool("key BackSpace a Tab");
        desktop.xdotool("type hunter2");
        clicks("Subscribe");
        clicks("Colour");
        clicks("Blue");
        world.ok(&["wait", "Colour", "--equals", "Blue"]);
        for target in ["File", "Export", "As PDF"] {
            clicks(target);
        }
        clicks("Ask");
        clicks(r#"button "Yes""#);
        world.ok(&["wait", r#"button "Yes""#, "--state", "gone"]);
        desktop.xdotool("key ctrl+alt+a");
        let name = sees(world, "Name");
        person.clicks_on(&name);
        let [x, y, ..] = crate::support::agent::corners(&name["bounds"]);
        person.sees("what is pointed at", x + 20, y + 40 - 3, MARKER);
        person.clicks(1280 - STOP, 20);
        assert!(recorder.child.wait().unwrap().success());

        assert_eq!(world.ok(&["start", "--headless"])["mode"], "working");
        let text = world.read("home/task.aq");
        let steps: Vec<&str> = text.lines().skip_while(|line| !line.starts_with("open")).skip(1).collect();
        let expected = [
            r#"set 'textbox "Name"' Ada"#,
            "key Tab",
            r#"set --secret -- 'textbox "Password"' $AQUARIUM_SECRET_1"#,
            r#"set 'checkbox "Subscribe"' true"#,
            r#"set 'combobox "Colour"' Blue"#,
            "menu 'File > Export > As PDF'",
            r#"click 'button "Ask"'"#,
            r#"click 'button "Yes"'"#,
            r#"wait 'textbox "Name"' --equals Ada"#,
        ];
        assert_eq!(steps, expected);
        let mut replay = world.command(PROGRAM);
        replay.env("FORM_LOG", world.path("replayed.log")).env("AQUARIUM_SECRET_1", "hunter2");
        let ended = replay.args(["replay", "task.aq", "--size", "1700x1000", "--scale", "1.25"]).output().unwrap();
        assert!(ended.status.success(), "{ended:?}");
        assert_eq!(outcome(&world.read("replayed.log")), outcome(&world.read("recorded.log")));
    }
}

#[test]
fn a_recorded_test_of_a_real_editor_passes_under_pytest() {
    let (mut recorder, person) = record(&["mousepad".into()], "test_task.py");
    let (desktop, world) = (&person.desktop, &person.desktop.world);
    person.clicks_on(&sees(world, "textbox"));
    desktop.xdotool("type Hello");
    desktop.xdotool("key ctrl+a");
    person.clicks_on(&sees(world, "Edit"));
    // A click that comes a second after the pointer would close the submenu again.
    person.points_at(&sees(world, "Convert"));
    person.clicks_on(&sees(world, "To Uppercase"));
    world.ok(&["wait", "textbox", "--equals", "HELLO"]);
    desktop.xdotool("key ctrl+alt+a");
    person.clicks_on(&sees(world, "textbox"));
    person.sees("the assertion taken", 1280 - 160, 20, crate::support::person::BUTTON);
    desktop.xdotool("key ctrl+alt+q");
    assert!(recorder.child.wait().unwrap().success());
    let test = world.read("home/test_task.py");
    assert!(test.contains(r#"expect(desktop.locator("textbox")).to_have_value("HELLO")"#), "{test}");
    let mut pytest = world.command(in_repo("target/venv/bin/pytest"));
    pytest.env("AQUARIUM_PROGRAM", PROGRAM).env("PYTHONPATH", in_repo("protocols/python"));
    let ended = pytest.args(["-p", "aquarium_desktop.plugin"]).output().unwrap();
    assert!(ended.status.success(), "{test}{}", String::from_utf8_lossy(&ended.stdout));
}

#[test]
fn with_no_display_it_says_so_and_writes_nothing() {
    let world = World::new().with("DISPLAY", ":4242");
    let kept = world.write("task.aq", "key Enter");
    world.fails(&["record", "-o", &kept, "mousepad"], "MISSING_DEPENDENCY");
    assert_eq!(world.read("task.aq"), "key Enter");
}
