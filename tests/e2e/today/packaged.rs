//! Flatpaks.

use serde_json::json;

use super::services::choose_a_file;
use crate::support::{Agent, World, in_repo};

#[test]
#[ignore = "needs the Debian 13 root"]
fn a_flatpak_is_found_opened_and_driven() {
    let world = World::new();
    let built = world.command(in_repo("tests/debian13/flatpak.sh")).output().unwrap();
    assert!(built.status.success(), "{built:?}");
    let mut agent = Agent::start(&world, &["--allow-app", "org.example.Asker"]);
    let installed = agent.ok("list_apps", json!({"installed": true}))["apps"].clone();
    assert_eq!((&installed[0]["id"], &installed[1]), (&json!("org.example.Asker"), &json!(null)));
    agent.is_refused(
        "open_app",
        json!({"command": ["flatpak", "run", "--command=sh", "org.example.Asker"]}),
        "excluded",
    );
    assert_eq!(agent.open(&["org.example.Asker"])["title"], "Asker");
    choose_a_file(&world, &mut agent);
}
