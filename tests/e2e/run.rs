//! `aquarium run`.

use std::{fs, os::unix::process::ExitStatusExt, process::Stdio};

use rustix::process::Signal;

use crate::support::{Helper, World, has_ended, in_repo, signal};

fn leftovers(world: &World) -> Vec<String> {
    let names = |dir| fs::read_dir(world.path(dir)).into_iter().flatten().flatten();
    let all = names("run/aquarium").chain(names("home/.local/share/aquarium/profiles"));
    all.map(|entry| entry.file_name().into_string().unwrap()).collect()
}

#[test]
fn a_command_drives_its_own_app_and_nothing_is_left() {
    let world = World::new().with("DISPLAY", ":4242").with("SWAYSOCK", "/host").with("MINE", "kept");
    let script = r#"
        FORM_LOG=log setsid /usr/bin/python3 "$0" >/dev/null 2>&1 &
        echo "$! $HOME $MINE ${SWAYSOCK:-none} $(cat)"
        aquarium wait Delete --timeout-ms 30000 >/dev/null && aquarium click Delete >/dev/null
        aquarium status
        exit 7"#;
    let mut run = world.shell_of_aquarium();
    run.args(["run", "--size", "900x700", "--trace", "traces", "--", "sh", "-c", script]);
    let input = fs::File::open(world.write("input", "from stdin")).unwrap();
    let ended = run.arg(in_repo("tests/apps/gtk3_form.py")).stdin(input).output().unwrap();
    let printed = String::from_utf8(ended.stdout).unwrap();
    let (first, status) = printed.split_once('\n').unwrap();
    let (app, rest) = first.split_once(' ').unwrap();
    assert_eq!((ended.status.code(), rest), (Some(7), &*format!("{} kept none from stdin", world.path("home"))));
    assert_eq!(world.read("home/log"), "[\"click\", \"Delete\"]\n");
    let status = &serde_json::from_str::<serde_json::Value>(status).unwrap()["data"];
    assert_eq!((&status["width"], &status["ceiling"], &status["viewer"]), (&900.into(), &"L4".into(), &false.into()));
    assert!(!fs::exists(format!("/proc/{app}")).unwrap() && has_ended(status["pid"].as_u64().unwrap()));
    assert_eq!(leftovers(&world), [""; 0]);
    assert_eq!(world.ok(&["trace", "export", "traces"])["steps"], 2);
}

#[test]
fn parallel_runs_are_apart_and_signals_reach_the_command() {
    let world = World::new();
    let script = r#"trap 'exit 42' TERM; echo "at $$ $DISPLAY $XDG_RUNTIME_DIR $DBUS_SESSION_BUS_ADDRESS $HOME"; tail -f /dev/null & wait"#;
    let start = || Helper::start(world.shell_of_aquarium().args(["run", "--private-home", "sh", "-c", script]));
    let (mut first, mut second) = (start(), start());
    let (one, other) = (first.line_with("at "), second.line_with("at "));
    assert!(one.split(' ').zip(other.split(' ')).skip(1).all(|(a, b)| a != b), "{one}\n{other}");

    signal(first.child.id().into(), Signal::TERM);
    assert_eq!(first.child.wait().unwrap().code(), Some(42));
    assert!(!fs::exists(one.rsplit(' ').next().unwrap()).unwrap());
    signal(second.child.id().into(), Signal::USR1);
    assert_eq!(second.child.wait().unwrap().code(), Some(128 + 10));
    assert_eq!(leftovers(&world), [""; 0]);
}

#[test]
fn a_run_that_is_killed_takes_its_command_and_its_session_along() {
    let world = World::new();
    let script = r#"echo "at $$ $(aquarium status)"; exec tail -f /dev/null"#;
    let mut run = Helper::start(world.shell_of_aquarium().args(["run", "sh", "-c", script]));
    let line = run.line_with("at ");
    let (command, status) = line[3..].split_once(' ').unwrap();
    let daemon = serde_json::from_str::<serde_json::Value>(status).unwrap()["data"]["pid"].as_u64().unwrap();
    run.child.kill().unwrap();
    assert_eq!(run.child.wait().unwrap().signal(), Some(9));
    assert!(has_ended(command.parse().unwrap()) && has_ended(daemon));
}

#[test]
fn under_a_terminal_an_interrupt_from_a_process_is_passed_on() {
    let world = World::new();
    let run = format!("exec {} run sh -c 'echo at $PPID; exec tail -f /dev/null'", crate::support::PROGRAM);
    let mut terminal = Helper::start(world.command("script").args(["-qec", &run, "/dev/null"]).stdin(Stdio::piped()));
    signal(terminal.line_with("at ")[3..].trim().parse().unwrap(), Signal::INT);
    assert_eq!(terminal.child.wait().unwrap().code(), Some(130));
}

#[test]
fn what_cannot_run_is_named() {
    let world = World::new();
    let not_a_folder = world.write("file", "");
    for (arguments, code, word) in [
        (&["no-such-program"][..], 127, "no-such-program"),
        (&["--size", "wide", "true"], 2, "1280x800"),
        (&["--size", "10x10", "true"], 2, "width"),
        (&["--trace", &not_a_folder, "true"], 1, &not_a_folder),
    ] {
        let ended = world.shell_of_aquarium().arg("run").args(arguments).stdin(Stdio::null()).output().unwrap();
        assert_eq!((ended.status.code(), &ended.stdout[..]), (Some(code), &b""[..]), "{ended:?}");
        assert!(String::from_utf8_lossy(&ended.stderr).contains(word), "{ended:?}");
    }
    assert_eq!(leftovers(&world), [""; 0]);
}

fn printed_under_run(flags: &[&str], python: &str) -> String {
    let world = World::new();
    let ended =
        world.shell_of_aquarium().arg("run").args(flags).args(["/usr/bin/python3", "-c", python]).output().unwrap();
    assert!(ended.status.success(), "{ended:?}");
    String::from_utf8(ended.stdout).unwrap().trim().into()
}

#[test]
fn keys_that_a_qt_test_makes_up_arrive_at_once() {
    let test = "from PyQt5 import QtTest, QtWidgets
app = QtWidgets.QApplication([]); edit = QtWidgets.QLineEdit(); edit.show()
QtTest.QTest.qWaitForWindowActive(edit); QtTest.QTest.qWait(500)
QtTest.QTest.keyClicks(edit, 'abc'); print(edit.text())";
    for flags in [&[][..], &["--no-accessibility"], &["env", "QT_QPA_PLATFORM=xcb"]] {
        assert_eq!(printed_under_run(flags, test), "abc", "{flags:?}");
    }
}

#[test]
fn an_x11_window_goes_where_it_asks_and_the_root_window_shows_it() {
    let test = "import json, os, subprocess, tkinter
root = tkinter.Tk(); root.configure(bg='#ff0000'); root.geometry('300x200+0+0'); root.wait_visibility(); root.update()
print(root.winfo_rootx(), root.winfo_rooty(), flush=True)
subprocess.run(['import', '-window', 'root', '-format', '%wx%h %[hex:p{299,199}] ', '-depth', '8', 'info:-'], check=True)
listed = json.loads(subprocess.check_output(['aquarium', 'windows']))
print(listed['data']['windows'][0]['pid'] == os.getpid())";
    assert_eq!(printed_under_run(&["-a", "-s", "-screen 0 900x700x24"], test), "0 0\n900x700 FF0000 True");
}
