//! The `files` toolset.

use std::{fs, os::unix::fs::symlink};

use serde_json::json;

use crate::support::{Agent, Helper, PROGRAM, TEST_TIMEOUT, World, signal, site};

fn all_files(world: &World) -> String {
    String::from_utf8(world.command("find").args(["Agent", "-type", "f"]).output().unwrap().stdout).unwrap()
}

#[test]
fn what_is_overwritten_or_deleted_can_be_moved_back() {
    let world = World::new();
    let mut agent = Agent::connect(&world, &["--tools", "files"]);
    agent.ok("files_write", json!({"path": "reports/q1/a.md", "content": "first é"}));
    let replaced =
        agent.ok("files_write", json!({"path": "~/Agent/reports/q1/a.md", "content": "second"}))["trashed"].clone();
    assert_eq!(world.read("home/Agent/reports/q1/a.md"), "second");
    assert_eq!(agent.ok("files_read", json!({"path": replaced}))["content"], "first é");
    let deleted = agent.ok("files_delete", json!({"path": "reports"}))["trashed"].clone();
    assert!(!fs::exists(world.path("home/Agent/reports")).unwrap());
    agent.ok("files_move", json!({"source": deleted, "dest": "reports"}));
    agent.ok("files_mkdir", json!({"path": "old/er"}));
    agent.ok("files_move", json!({"source": replaced, "dest": "old/er"}));
    assert_eq!(
        (world.read("home/Agent/reports/q1/a.md"), world.read("home/Agent/old/er/a.md")),
        ("second".into(), "first é".into())
    );
    let pushed_out =
        agent.ok("files_move", json!({"source": "old/er/a.md", "dest": "reports/q1/a.md"}))["trashed"].clone();
    assert_eq!(world.read(&format!("home/Agent/{}", pushed_out.as_str().unwrap())), "second");

    for pattern in ["*.MD", "a.m", "reports/**/*.md"] {
        let found = agent.ok("files_find", json!({"pattern": pattern}))["entries"].clone();
        assert_eq!(
            (found.as_array().unwrap().len(), &found[0]["path"], &found[0]["size"]),
            (1, &json!("reports/q1/a.md"), &json!(8))
        );
    }
    assert_eq!(agent.ok("files_list", json!({}))["entries"][1]["path"], "old");
    symlink(".trash", world.path("home/Agent/bin")).unwrap();
    for (tool, arguments) in [
        ("files_delete", json!({"path": pushed_out})),
        ("files_delete", json!({"path": "."})),
        ("files_move", json!({"source": "old", "dest": "reports/q1/a.md"})),
        ("files_write", json!({"path": "bin/x", "content": ""})),
        ("files_move", json!({"source": "reports", "dest": "reports/q1"})),
    ] {
        agent.fails(tool, arguments, "INVALID_ARGS");
    }
    agent.fails("files_write", json!({"path": "reports", "content": ""}), "ACTION_FAILED");
    assert_eq!(all_files(&world).lines().count(), 2);
    assert_eq!(agent.status()["running"], false);
}

#[test]
fn no_path_leads_out_and_every_answer_is_bounded() {
    let world = World::new();
    let private = world.write("home/private/key", "mine");
    world.write("home/Agent/big", &"é".repeat(3_000_000));
    world.write("home/Agent/binary", "\0\u{1}");
    symlink("../private", world.path("home/Agent/folder")).unwrap();
    symlink(&private, world.path("home/Agent/file")).unwrap();
    assert!(world.command("mkfifo").arg("Agent/pipe").status().unwrap().success());
    let mut agent = Agent::connect(&world, &["--tools", "files"]);
    for path in ["../private/key", "a/../../private/key", &private, "~/private/key", "folder/key", "file"] {
        agent.is_refused("files_read", json!({"path": path}), "excluded");
        agent.is_refused("files_write", json!({"path": path, "content": "x"}), "excluded");
    }
    agent.is_refused("files_list", json!({"path": "folder"}), "excluded");
    agent.is_refused("files_mkdir", json!({"path": "folder/new"}), "excluded");
    agent.is_refused("files_delete", json!({"path": "folder/key"}), "excluded");
    agent.is_refused("files_move", json!({"source": "folder/key", "dest": "stolen"}), "excluded");
    agent.is_refused("files_move", json!({"source": "binary", "dest": "folder/key"}), "excluded");
    assert_eq!(agent.ok("files_find", json!({"pattern": "key"}))["entries"], json!([]));
    assert_eq!(
        (world.read("home/private/key"), fs::read_dir(world.path("home/private")).unwrap().count()),
        ("mine".into(), 1)
    );

    let big = agent.ok("files_read", json!({"path": "big"}));
    assert_eq!((&big["complete"], big["content"].as_str().unwrap().len()), (&json!(false), 256 << 10));
    assert_eq!(agent.ok("files_read", json!({"path": "big", "offset": 5_999_996}))["content"], "éé");
    assert_eq!(agent.ok("files_read", json!({"path": "binary"}))["binary"], true);
    agent.fails("files_read", json!({"path": "pipe"}), "ACTION_FAILED");
    agent.fails("files_read", json!({"path": "a\0b"}), "ACTION_FAILED");
    Agent::connect(&world, &["--tools", "files", "--ceiling", "L1"]).is_refused(
        "files_delete",
        json!({"path": "big"}),
        "above_ceiling",
    );
}

#[test]
fn a_download_is_whole_or_not_there() {
    let (asked, has_been_asked) = std::sync::mpsc::channel();
    let origin = site::serve(move |request| match &*request.path {
        "/stalls" => asked
            .send(())
            .map(|()| {
                loop {
                    std::thread::park()
                }
            })
            .unwrap(),
        "/a/data.csv?key=hidden" => site::page("1,2"),
        "/moved" => "302 Found\r\nLocation: /a/data.csv?key=hidden\r\nContent-Length: 10\r\n\r\nnot this one".into(),
        "/loop" => "302 Found\r\nLocation: /loop\r\nContent-Length: 0\r\n\r\n".into(),
        "/to-a-file" => "302 Found\r\nLocation: file:///etc/hostname\r\nContent-Length: 0\r\n\r\n".into(),
        "/cut" => "200 OK\r\nContent-Length: 100\r\n\r\nshort".into(),
        "/endless" => format!("200 OK\r\n\r\n{}", "x".repeat(50_000_001)),
        _ => "404 Not Found\r\nContent-Length: 4\r\n\r\ngone".into(),
    });
    let world = World::new();
    let url = |path: &str| json!({"url": format!("{origin}{path}"), "path": "kept"});
    Agent::connect(&world, &["--tools", "files"]).is_refused("files_download", url("/moved"), "excluded");
    world.write("home/.config/aquarium/config.toml", "tools = [\"files\"]\nprivate-downloads = true");
    let mut agent = Agent::connect(&world, &[]);
    agent.ok("files_download", json!({"url": format!("{origin}/a/data.csv?key=hidden")}));
    agent.ok("files_download", url("/moved"));
    for path in ["/loop", "/cut", "/endless", "/absent"] {
        agent.fails("files_download", url(path), "ACTION_FAILED");
    }
    let mut stalled = Helper::start(world.command(PROGRAM).args(["files-download", &format!("{origin}/stalls")]));
    has_been_asked.recv_timeout(TEST_TIMEOUT).unwrap();
    signal(stalled.child.id().into(), rustix::process::Signal::INT);
    stalled.child.wait().unwrap();
    assert_eq!(world.audit().pop().unwrap()["outcome"], "cancelled");
    agent.fails("files_download", url("/to-a-file"), "INVALID_ARGS");
    agent.fails("files_download", json!({"url": "--output=x"}), "INVALID_ARGS");
    assert_eq!([world.read("home/Agent/kept"), world.read("home/Agent/downloads/data.csv")], ["1,2", "1,2"]);
    assert_eq!(all_files(&world).lines().count(), 2, "{}", all_files(&world));
    assert!(!json!(world.audit()).to_string().contains("hidden"));
}
