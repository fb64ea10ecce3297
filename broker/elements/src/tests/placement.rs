//! From a raw tree to a placed one.

use aquarium_protocols::{Point, Rect, element::describe, window::Frame};
use proptest::{prelude::*, sample::Index};

use super::{Recording, any_fixture, fixture_names, only, tree};
use crate::{
    Found, Gap, Presence,
    build::build,
    cover::rivals_at,
    target::{Identity, points_on},
    view::{views_of, wheel_points},
};

fn line(node: &Found) -> String {
    let indent = "  ".repeat(node.ancestors().count());
    let place = node.visible.map(|area| format!(" at {area}")).unwrap_or_default();
    let popup = if node.popup.is_some() { " in a popup" } else { "" };
    let gap = node.gap.map(|gap| format!(" ({gap:?})")).unwrap_or_default();
    format!("{indent}{}{place}{popup}{gap}\n", describe(node.role, &node.name, node.value.as_deref(), &node.states))
}

#[test]
fn each_fixture_builds_as_in_its_snapshot() {
    for name in fixture_names() {
        let text: String = tree(&name).all().map(|node| line(&node)).collect();
        insta::with_settings!({snapshot_path => "../../fixtures", prepend_module_to_snapshot => false, omit_expression => true}, {
            insta::assert_snapshot!(name, text);
        });
    }
}

#[test]
fn what_shows_is_on_screen_and_within_its_bounds() {
    for name in fixture_names() {
        let recording = Recording::load(&name);
        for node in recording.tree().all().skip(1) {
            let what = format!("{} in {name}", node.label());
            assert!(node.ancestors().all(|above| above.contains(&node)), "{what}");
            let Some(visible) = node.visible else { continue };
            assert_eq!(node.presence, Presence::InView, "{what}");
            assert!(node.bounds.unwrap().encloses(visible) && recording.scene.screen.encloses(visible), "{what}");
            assert!(node.popup.is_none_or(|popup| popup.encloses(visible)), "{what}");
            assert!(points_on(&node, None).iter().all(|point| visible.contains(*point)), "{what}");
        }
    }
}

#[test]
fn the_items_of_an_open_menu_are_in_its_popup() {
    for name in ["gtk3_menu", "gtk4_menu", "qt_menu"] {
        let tree = tree(name);
        let (first, last) = (only(&tree, r#"menuitem "New""#), only(&tree, r#"menuitem "Erase All""#));
        assert_eq!(first.popup, Some(tree.window.popups[0].bounds), "{name}");
        assert!(first.visible.unwrap().bottom() <= last.visible.unwrap().y, "{name}");
    }
}

#[test]
fn a_submenu_whose_popup_is_not_there_lies_on_no_other_item() {
    let tree = tree("gtk4_unmapped_submenu");
    assert!(only(&tree, r#"menuitem "Green eagle""#).visible.is_some());
    assert!(tree.all().all(|it| it.name != "Calm newt" || it.visible.is_none()));
}

#[test]
fn rows_end_where_their_scroll_bars_do() {
    let tree = tree("qt_quick_lists");
    let row = |name: &str| only(&tree, &format!(r#"button "{name}""#));
    let size = |name: &str| row(name).visible.map(Rect::size);
    // The pane has a bar along its foot as well.
    assert_eq!(["Pane 8", "Pane 9", "Pane 10"].map(size), [Some((170, 30)), Some((170, 6)), None]);
    assert_eq!(["Bar 8", "Bar 9", "Bar 10"].map(size), [Some((170, 30)), Some((170, 16)), None]);
    for list in ["Pane", "Bar"] {
        let far = row(&format!("{list} 15"));
        let point = wheel_points(&far, views_of(&far).iter().rfind(|view| view.is_vertical).unwrap())[0];
        assert!((1..=8).any(|number| row(&format!("{list} {number}")).shows_at(point)), "{list}: {point}");
    }
    let hidden = row("Bare 10");
    let mut rivals = rivals_at(&hidden, hidden.visible.unwrap().centre()).into_iter().filter_map(|it| it.element);
    assert!(rivals.any(|it| it.name.starts_with("Words below")));
}

#[test]
fn no_two_files_of_a_scrolled_grid_claim_one_place() {
    let tree = tree("nautilus_scrolled");
    let files: Vec<Found> = tree.all().filter(|node| node.name.ends_with(".txt") && node.visible.is_some()).collect();
    assert!(files.len() > 10 && files.iter().all(|file| file.name != "f002.txt"));
    for file in &files {
        let centre = file.visible.unwrap().centre();
        assert!(files.iter().all(|other| other.name == file.name || !other.shows_at(centre)), "{}", file.name);
    }
}

fn any_extents() -> impl Strategy<Value = Option<Rect>> {
    let number = || prop_oneof![-50..2000, Just(i32::MAX), Just(i32::MIN / 2 + 1), Just(0)];
    proptest::option::of(
        (number(), number(), number(), number()).prop_map(|(x, y, w, h)| Rect::new(x, y, w.abs(), h.abs())),
    )
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn elements_move_with_their_window((name, _) in any_fixture(), x in 0..300, y in 0..300) {
        let mut recording = Recording::load(&name);
        prop_assume!(!recording.scene.window.x11);
        recording.scene.screen = Rect::new(-4000, -4000, 10_000, 10_000);
        let (before, offset) = (recording.tree(), Point::new(x, y));
        let scene = &mut recording.scene;
        scene.window.bounds = scene.window.bounds.moved_by(offset);
        let frames = scene.frames.as_mut().unwrap();
        for Frame { surface, geometry } in frames.popups.iter_mut().chain([&mut frames.window]) {
            (*surface, *geometry) = (surface.moved_by(offset), geometry.moved_by(offset));
        }
        let moved: Vec<_> = before.all().map(|node| node.visible.map(|area| area.moved_by(offset))).collect();
        prop_assert_eq!(recording.tree().all().map(|node| node.visible).collect::<Vec<_>>(), moved);
    }

    #[test]
    fn a_gap_in_anything_that_is_kept_reaches_the_tree((name, pick) in any_fixture()) {
        let mut recording = Recording::load(&name);
        let id = pick.get(&recording.tree().nodes).id.clone();
        let holder = recording.raw.nodes.iter().position(|node| node.id == id).unwrap();
        // The nameless object around an element is dropped, and must hand its gap on.
        let around = recording.raw.nodes.iter().position(|node| node.children.contains(&holder)).unwrap_or(holder);
        recording.raw.nodes[around].gap = Some(Gap::Failed);
        prop_assert!(recording.tree().has_gap(Gap::Failed));
    }

    #[test]
    fn no_tree_that_an_app_can_send_panics(
        (name, _) in any_fixture(),
        faults in proptest::collection::vec((any::<Index>(), any_extents(), 0..3000_usize), 1..20),
    ) {
        let Recording { mut raw, scene } = Recording::load(&name);
        for (pick, extents, child) in faults {
            let node = pick.get_mut(&mut raw.nodes);
            (node.screen_extents, node.window_extents) = (extents, extents);
            node.children.push(child);
        }
        let tree = std::rc::Rc::new(build(&raw, &scene, None).unwrap());
        for node in tree.all().skip(1) {
            prop_assert!(node.visible.is_none_or(|area| scene.screen.encloses(area)));
            points_on(&node, None);
            Identity::of(&node);
        }
    }
}
