//! The `browser` and `cred` toolsets.

use std::sync::mpsc::channel;

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};

use crate::support::{
    Agent, World,
    form::{Form, Kit, QUIET_CHROMIUM},
    host::{Services, Sway, add_credential},
    picture::Picture,
    site,
};

const SECRET: &str = "c0rrect h\"orse/stäple";

fn with_a_quiet_browser(world: World) -> World {
    world.write("home/.config/aquarium/config.toml", &format!("browser = {}", json!(QUIET_CHROMIUM)));
    world
}

fn eval(agent: &mut Agent, code: &str) -> Value {
    agent.ok("browser_eval", json!({"code": code}))["value"].clone()
}

#[test]
fn pages_load_scripts_answer_and_no_dialog_hangs_a_call() {
    let (release, released) = channel::<()>();
    let released = std::sync::Arc::new(std::sync::Mutex::new(released));
    let origin = site::serve(move |request| match &*request.path {
        "/" => site::page(
            "<title>Tall</title><body style='margin:0' onload='alert(\"Hi\"); window.loaded = true'><img src=/slow>\
             <button onclick='answer = confirm(\"Sure?\")'>Ask</button><div style='height:2500px'></div><div style='height:50px;background:red'>",
        ),
        "/slow" => released
            .lock()
            .map(|released| released.recv_timeout(std::time::Duration::from_millis(500)))
            .map(|_| site::page(""))
            .unwrap(),
        _ => "404 Not Found\r\nContent-Length: 4\r\n\r\ngone".into(),
    });
    let world = with_a_quiet_browser(World::new());
    let mut agent = Agent::connect(&world, &["--headless", "--tools", "browser"]);
    let opened = agent.ok("browser_open", json!({"url": origin, "timeout_ms": 50_000}));
    drop(release);
    assert_eq!(
        (&opened["title"], &opened["status"], &opened["dialogs"][0]["message"]),
        (&json!("Tall"), &json!(200), &json!("Hi"))
    );
    for (code, value) in [
        ("window.loaded", json!(true)),
        ("new Promise(done => setTimeout(() => done({a: [1, null]}), 20))", json!({"a": [1, null]})),
        ("const x = await Promise.resolve('é'); x", json!("é")),
        ("const x = 2; return x * 2", json!(4)),
        (
            "[new Date(0), document.querySelector('title'), 5n]",
            json!(["1970-01-01T00:00:00.000Z", "<title>Tall</title>", "5"]),
        ),
        ("[confirm('a'), prompt('b')]", json!([false, null])),
        ("undefined", json!(null)),
        ("'a😀😀'.slice(0, 4)", json!("a😀\u{fffd}")),
        ("[NaN, '😀'[0]]", json!(["NaN", "\u{fffd}"])),
        ("window", json!("Window")),
    ] {
        assert_eq!(eval(&mut agent, code), value, "{code}");
    }
    for (code, word) in [("null.x", "TypeError"), ("Promise.reject('no')", "no"), ("(", "SyntaxError")] {
        let error = agent.fails("browser_eval", json!({"code": code, "timeout_ms": 30_000}), "ACTION_FAILED");
        assert!(error["details"]["exception"].as_str().unwrap().contains(word), "{error}");
    }
    agent.fails("browser_eval", json!({"code": "while (true);", "timeout_ms": 1000}), "TIMEOUT");
    agent.gives_up("browser_eval", json!({"code": "new Promise(() => {})"}), "TIMEOUT");

    agent.click(r#"button "Ask""#);
    agent.element(r#"button "OK""#);
    agent.fails("browser_screenshot", json!({}), "NOT_ACTIONABLE");
    agent.click(r#"button "OK""#);
    assert_eq!(eval(&mut agent, "answer"), true);
    let reds = [false, true].map(|full_page| {
        let result =
            agent.request("tools/call", json!({"name": "browser_screenshot", "arguments": {"full_page": full_page}}));
        Picture::decode(&STANDARD.decode(result["content"][1]["data"].as_str().unwrap()).unwrap()).count([255, 0, 0])
    });
    assert!(reds[0] == 0 && reds[1] > 10_000, "{reds:?}");

    eval(&mut agent, "setTimeout(() => { for (;;); }); 1");
    assert_eq!(agent.ok("browser_open", json!({"url": format!("{origin}/absent")}))["status"], 404);
    agent.fails("browser_open", json!({"url": "file:///no/such", "timeout_ms": 30_000}), "ACTION_FAILED");
    agent.fails("browser_open", json!({"url": "chrome://settings"}), "INVALID_ARGS");
    agent.ok("close_app", json!({"app": opened["window"]["id"], "force": true}));
    assert_eq!(
        agent.ok("browser_open", json!({"url": "data:text/html,<title>Again</title>", "timeout_ms": 50_000}))["title"],
        "Again"
    );
}

#[test]
fn typing_with_no_target_goes_to_the_field_that_a_new_page_has_focused() {
    let world = with_a_quiet_browser(World::new());
    let mut agent = Agent::connect(&world, &["--headless", "--tools", "browser"]);
    let page = "data:text/html,<input aria-label=Code id=code><script>code.focus()</script>";
    agent.ok("browser_open", json!({"url": page, "timeout_ms": 50_000}));
    assert_eq!(agent.type_text("four letters")["element"]["name"], "Code");
    assert_eq!(eval(&mut agent, "code.value"), "four letters");
}

#[test]
fn an_agent_signs_in_reads_reports_and_notifies_and_the_secret_is_nowhere() {
    let login = "<form method=post action=/in><label>User <input name=user></label>\
        <label>Password <input type=password name=pw></label><button>Sign in</button></form>";
    let other = site::serve(move |_| site::page(login));
    let frame = format!("<iframe src={other}></iframe>");
    let bank =
        site::serve(move |request| match (&*request.path, form_urlencoded::parse(request.body.as_bytes()).last()) {
            ("/in", Some((_, password))) if password == SECRET => site::page("<h1 id=balance>1,204.50</h1>"),
            ("/framed", _) => site::page(&frame),
            _ => site::page(login),
        });
    let world = with_a_quiet_browser(World::new());
    let sway = Sway::start(&world);
    let services = Services::bus(&world).with_keyring(&world).with_mako(&world, &sway);
    add_credential(&world, SECRET, &["bank", "--origin", &bank, "--username", "ada", "--app", "chromium"]);
    let flags = ["--headless", "--tools", "browser,cred,files,desktop", "--host-ceiling", "L2", "--trace", "traces"];
    let mut agent = Agent::connect(&world, &flags);

    let user = agent.ok("cred_list", json!({}))["creds"][0]["username"].clone();
    for url in [other.clone(), format!("{bank}/framed")] {
        agent.ok("browser_open", json!({"url": url, "timeout_ms": 50_000}));
        agent.is_refused(
            "cred_autofill",
            json!({"cred": "bank", "target": "Password", "timeout_ms": 30_000}),
            "excluded",
        );
    }
    agent.ok("browser_open", json!({"url": bank}));
    agent.ok("set_value", json!({"target": "User", "value": user, "secret": true}));
    agent.is_refused("cred_autofill", json!({"cred": "bank", "target": "User", "timeout_ms": 30_000}), "excluded");
    agent.ok("cred_autofill", json!({"cred": "bank", "target": "Password"}));
    assert_eq!(eval(&mut agent, "document.forms[0].pw.value"), "‹secret›");
    agent.ok("snapshot", json!({}));
    agent.click("Sign in");
    agent.element("heading");
    let balance = eval(&mut agent, "balance.textContent");
    agent
        .ok("files_write", json!({"path": "report.txt", "content": format!("Balance: {}", balance.as_str().unwrap())}));
    agent.ok("desktop_notify", json!({"summary": "The report is ready"}));
    assert_eq!(world.read("home/Agent/report.txt"), "Balance: 1,204.50");
    assert!(services.ask_mako(&world, "ListNotifications", &[]).contains("The report is ready"));

    world.write("home/traces/answers", &agent.heard);
    drop(agent);
    world.ok(&["trace", "export", "traces"]);
    world.ok(&["trace", "report", "traces"]);
    let search = |word| {
        world
            .command("grep")
            .args(["-rl", word, "traces", ".local/state", &world.path("run/aquarium")])
            .output()
            .unwrap()
            .stdout
    };
    assert_eq!((search("c0rrect"), search("cred_autofill").split(|it| *it == b'\n').count() > 3), (Vec::new(), true));
}

#[test]
fn a_credential_goes_only_to_its_own_commands_and_apps() {
    let world = World::new();
    let _services = Services::bus(&world).with_keyring(&world);
    let tool = world.script(
        "tool",
        r#"printf %s "$API_KEY" >got; echo "$1 $API_KEY $(printf "u:%s" "$API_KEY" | base64)"; tail -f /dev/null --pid=$PPID & exit "${2:-0}""#,
    );
    let app = world.script("app", r#"echo "has $API_KEY"; printf %s "$API_KEY" >"$1""#);
    add_credential(&world, "replaced", &["api-key", "--command", "sh"]);
    add_credential(
        &world,
        SECRET,
        &["api-key", "--command", &format!("{tool} list"), "--app", &app, "--app", "python3"],
    );
    let mut agent = Agent::start(&world, &["--tools", "cred,files", "--files-root", ".", "--host-ceiling", "L4"]);
    let printed = agent.ok("cred_exec", json!({"cred": "api-key", "command": ["tool", "list"]}))["stdout"].to_string();
    assert_eq!((world.read("home/got"), printed.matches("‹secret›").count()), (SECRET.into(), 2));
    assert_eq!(agent.ok("files_read", json!({"path": "got"}))["content"], "‹secret›");
    let failed = agent.fails(
        "cred_exec",
        json!({"cred": "api-key", "command": [tool, "list", "3"], "timeout_ms": 30_000}),
        "ACTION_FAILED",
    );
    assert_eq!((&failed["details"]["exit_status"], &failed["disposition"]["retry"]), (&json!(3), &json!("unsafe")));
    for command in
        [json!([tool, "drop"]), json!(["sh", "-c", "env"]), json!([world.script("fake/tool", "env"), "list"])]
    {
        agent.is_refused("cred_exec", json!({"cred": "api-key", "command": command, "timeout_ms": 30_000}), "excluded");
    }

    let stranger = world.script("stranger", r#"printf %s "$API_KEY" >"$1""#);
    let given = |agent: &mut Agent, program: &str| {
        agent.fails("open_app", json!({"command": [program, world.write("given", "nothing yet")]}), "ACTION_FAILED");
        world.read("given")
    };
    assert_eq!(given(&mut agent, &app), "");
    agent.ok("cred_inject", json!({"cred": "api-key", "seconds": 300}));
    assert_eq!([given(&mut agent, &app), given(&mut agent, &stranger)], [SECRET, ""]);
    agent.ok("cred_inject", json!({"cred": "api-key", "seconds": 1}));
    agent.fails("wait", json!({"window": "none", "timeout_ms": 1000}), "TIMEOUT");
    assert_eq!(given(&mut agent, &app), "");
    let mut form = Form::open(&world, &mut agent, Kit::Gtk3, &[]);
    agent.ok("cred_autofill", json!({"cred": "api-key"}));
    form.got("password", SECRET);
    agent.ok("list_apps", json!({}));
    assert!(agent.heard.contains("has ‹secret›") && !agent.heard.contains("c0rrect"));

    world.ok(&["cred", "remove", "api-key"]);
    assert_eq!(world.ok(&["cred", "list"])["creds"], json!([]));
    agent.fails("cred_inject", json!({"cred": "api-key", "timeout_ms": 30_000}), "INVALID_ARGS");
}
