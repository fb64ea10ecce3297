//! Pages with thousands of rows, of which only a part is read.

use serde_json::json;

use crate::support::{
    Agent, World,
    agent::names,
    form::{BROWSERS, Form, browser, open_scene, sample_of, serve_page},
};

#[test]
fn a_far_link_is_clicked_and_the_rows_around_it_are_described() {
    for kit in sample_of(BROWSERS) {
        let (_world, mut agent, mut form) = open_scene(kit, "ledger", &[]);
        agent.ok("wait", json!({"text": "Row 1", "timeout_ms": 50_000}));
        let twins = agent.fails("click", json!({"target": r#"link "Twin""#}), "AMBIGUOUS_TARGET");
        assert_eq!(twins["details"]["candidates"].as_array().unwrap().len(), 2);
        for (target, id) in [(r#"link "Open 900""#, "900"), ("open 300", "300"), (r#"table > link "Twin"[2]"#, "700")] {
            agent.click(target);
            form.got("click", id);
        }
        let shown = names(&agent.ok("snapshot", json!({}))["tree"]);
        for (name, is_shown) in [("Row 697", true), ("Open 703", true), ("Row 1", false), ("Row 1000", false)] {
            assert_eq!(shown.contains(&name.into()), is_shown, "{name} among {shown:?}");
        }
        assert_eq!(form.all("click").len(), 3);
    }
}

#[test]
fn a_search_that_is_split_finds_what_is_in_a_long_list_and_what_is_beside_it() {
    for kit in sample_of(BROWSERS) {
        let (_world, mut agent, mut form) = open_scene(kit, "many", &[]);
        agent.ok("wait", json!({"target": r#"link "Tag 1""#, "timeout_ms": 50_000}));
        let twins = agent.fails("click", json!({"target": r#"link "Twin""#}), "AMBIGUOUS_TARGET");
        assert_eq!(twins["details"]["candidates"].as_array().unwrap().len(), 2);
        for (target, id) in [(r#"link "Tag 4300""#, "4300"), ("Tag 3999", "3999"), ("Pick 42.100", "Pick 42.100")] {
            agent.click(target);
            form.got("click", id);
        }
    }
}

#[test]
fn a_far_item_with_no_name_of_its_own_is_clicked_by_its_words() {
    for kit in sample_of(BROWSERS) {
        let (_world, mut agent, mut form) = open_scene(kit, "ledger", &[]);
        for item in ["Item 480", "Item 48"] {
            agent.click(item);
            form.got("click", item);
        }
    }
}

#[test]
fn a_click_straight_after_the_page_has_scrolled_itself_reaches_what_was_named() {
    for kit in sample_of(BROWSERS) {
        let (_world, mut agent, mut form) = open_scene(kit, "ledger", &[]);
        for row in ["12", "15", "9"] {
            agent.click("Jump");
            agent.click(&format!("Open {row}"));
            form.got("click", row);
        }
        assert_eq!(form.all("click").len(), 6);
    }
}

#[test]
fn an_item_that_is_fixed_in_view_is_seen_among_hundreds_that_are_not() {
    for kit in sample_of(BROWSERS) {
        let (_world, mut agent, mut form) = open_scene(kit, "ledger", &[]);
        agent.ok("perform", json!({"target": "Item 3", "action": "scroll_to"}));
        let shown = names(&agent.ok("snapshot", json!({}))["tree"]).join("\n");
        assert!(shown.contains("Pinned") && shown.contains("Item 4\n") && !shown.contains("Item 249"), "{shown}");
        agent.click("Pinned");
        form.got("click", "Pinned");
    }
}

#[test]
fn what_overflows_a_box_or_is_fixed_in_it_is_reached_once_the_box_has_scrolled_away() {
    for kit in BROWSERS {
        let (_world, mut agent, mut form) = open_scene(kit, "overflow", &[]);
        agent.click("Next");
        form.got("click", "Next");
        let shown = names(&agent.ok("snapshot", json!({}))["tree"]);
        for (name, is_shown) in [("Last words", true), ("Next", true), ("Terms", false), ("Small print", false)] {
            assert_eq!(shown.contains(&name.into()), is_shown, "{name} among {shown:?}");
        }
        agent.click("Help");
        form.got("click", "Help");
    }
}

#[test]
#[ignore = "slow"]
fn a_default_timeout_waits_for_a_page_that_the_browser_is_still_at_work_on() {
    for kit in BROWSERS {
        let world = World::new();
        let (mut agent, (origin, posts)) = (Agent::start(&world, &[]), serve_page());
        let command = browser(&world, kit, &format!("{origin}results.html"));
        let mut form = Form::run(&world, &mut agent, command, &[], posts);
        agent.key("ctrl+l");
        agent.ok("type", json!({"text": format!("{origin}laborious.html"), "submit": true}));
        agent.click("Ready");
        form.got("click", "Ready");
    }
}

#[test]
#[ignore = "slow"]
fn a_page_of_10000_rows_works() {
    for kit in BROWSERS {
        let world = World::new();
        let (mut agent, (origin, posts)) = (Agent::start(&world, &[]), serve_page());
        let command = browser(&world, kit, &format!("{origin}ledger.html#10000"));
        let mut form = Form::run(&world, &mut agent, command, &[], posts);
        agent.click(r#"link "Open 9000""#);
        form.got("click", "9000");
        agent.ok("wait", json!({"text": "Row 9001"}));
        let absent = agent.call("click", json!({"target": r#"link "Open 10001""#, "timeout_ms": 1000}));
        assert!(["ELEMENT_NOT_FOUND", "TIMEOUT"].map(Some).contains(&absent["error"]["code"].as_str()), "{absent}");
    }
}
