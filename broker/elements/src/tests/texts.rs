//! Text is matched as it is read, however a page has cut it up.

use std::rc::Rc;

use aquarium_protocols::{
    selector::{Target, Test},
    text::quote,
};
use proptest::{prelude::*, sample::Index};

use super::{Recording, any_fixture, matches};
use crate::{
    NodeId, Tree, absence,
    raw::{Flags, Interfaces, RawNode, RawRole, Text},
    text, words,
};

/// A recorded page with one more paragraph. Each piece is plain text, or is in a link.
fn page_with(fixture: &str, pieces: &[(String, bool)]) -> Rc<Tree> {
    let mut recording = Recording::load(fixture);
    let (has_runs, shown) = (fixture.starts_with("chromium"), recording.tree());
    let nodes = &mut recording.raw.nodes;
    let page = shown.all().find(|it| it.is_shown_document()).unwrap();
    let page = nodes.iter().position(|it| it.id == page.id).unwrap();
    let model = RawNode {
        flags: Flags::SHOWING | Flags::VISIBLE,
        screen_extents: nodes[page].screen_extents,
        ..RawNode::default()
    };
    let mut add = |role, name: &str, text: Option<&str>, children: Vec<usize>, place| {
        let (id, text) =
            (NodeId(format!("new/{}", nodes.len()).into()), text.map(|it| Text { text: it.into(), is_cut: false }));
        nodes.push(RawNode {
            id,
            role,
            name: name.into(),
            text,
            children,
            place,
            interfaces: Interfaces::TEXT,
            ..model.clone()
        });
        nodes.len() - 1
    };
    let (mut own, mut children) = (String::new(), Vec::new());
    for (piece, is_link) in pieces {
        let run: Vec<usize> = has_runs.then(|| add(RawRole::Static, piece, None, Vec::new(), 0)).into_iter().collect();
        own += if *is_link { "\u{fffc}" } else { piece };
        match is_link {
            true => children.push(add(RawRole::Link, piece, (!has_runs).then_some(piece), run, children.len())),
            false => children.extend(run),
        }
    }
    let paragraph = add(RawRole::Paragraph, "", (!has_runs).then_some(&own), children, usize::MAX);
    nodes[page].children.push(paragraph);
    recording.raw.has_texts = true;
    recording.tree()
}

/// What a wait for a selector to be gone goes by.
fn is_proved_gone(tree: &Rc<Tree>, text: &str) -> bool {
    let Ok(Target::Selector(selector)) = Target::parse(text) else { panic!("{text} is no selector") };
    matches(tree, text).is_empty() && absence::doubt(tree, &selector).is_none()
}

#[test]
fn spaces_and_accents_are_compared_as_they_are_drawn() {
    assert!(words::contains("5\u{a0}errors\n in  co\u{ad}de", "5 errors in code"));
    assert!(words::contains("Zoe\u{308}", "Zoë") && words::contains("Row 1", "Row 1 "));
    assert!(!words::contains("Row 10", "Row 1 ") && !words::contains("1 2", "12"));
    let spaced = Test::Equals("a b".into());
    assert!(words::pass(&spaced, " a  b") && !words::pass_exactly(&spaced, "a  b"));
}

proptest! {
    #[test]
    fn a_sentence_is_found_and_is_not_gone_wherever_tags_cut_it(
        fixture in prop::sample::select(&["chromium_shop", "firefox_shop"][..]),
        pieces in prop::collection::vec(("[qzж]{1,3}[ \u{a0}\n]{0,2}[qzж]{0,2}", any::<bool>()), 1..6),
        (from, to) in any::<(Index, Index)>(),
    ) {
        let tree = page_with(fixture, &pieces);
        let whole: String = pieces.iter().map(|(piece, _)| piece.as_str()).collect();
        let read = whole.split_whitespace().collect::<Vec<_>>().join(" ");
        let (letters, count) = (read.chars(), read.chars().count());
        let part: String = letters.skip(from.index(count)).take(1 + to.index(count)).collect();
        prop_assert!(text::holder_of(&tree.root(), &part).is_some());
        for there in [quote(&read), format!("[name*={}]", quote(&part)), format!("[text*={}]", quote(&part))] {
            prop_assert!(!matches(&tree, &there).is_empty() && !is_proved_gone(&tree, &there), "{}", there);
        }
        let other = format!("{read}ю");
        prop_assert!(text::holder_of(&tree.root(), &other).is_none() && is_proved_gone(&tree, &quote(&other)));
    }

    #[test]
    fn a_state_and_its_opposite_never_both_hold((name, pick) in any_fixture()) {
        let tree = super::tree(&name);
        let node = tree.at(pick.index(tree.nodes.len()));
        for state in <aquarium_protocols::element::State as strum::VariantArray>::VARIANTS {
            prop_assert!(![true, false].iter().all(|is_wanted| crate::states::holds(&node, *state, *is_wanted)));
        }
    }

    #[test]
    fn what_a_window_reads_as_is_never_gone_from_it((name, pick) in any_fixture()) {
        let mut recording = Recording::load(&name);
        let listed = |tree: Rc<Tree>| tree.all().filter(|it| !it.is_unlisted).map(|it| it.label()).collect::<Vec<_>>();
        let before = listed(recording.tree());
        recording.raw.has_texts = true;
        let tree = recording.tree();
        prop_assert_eq!(listed(tree.clone()), before);
        let read = text::of(&tree.root()).text;
        let lines: Vec<&str> = read.lines().filter(|line| !line.trim().is_empty()).collect();
        let line = *pick.get(&lines);
        prop_assert!(text::holder_of(&tree.root(), line).is_some(), "{}", line);
        prop_assert!(!is_proved_gone(&tree, &format!("[text*={}]", quote(line))), "{}", line);
    }
}
