//! However little room there is, an answer accounts for every change.

use proptest::prelude::*;

use super::{any_fixture, tree};
use crate::{
    diff::{Diff, Scrolled},
    digest::Room,
    refs::Refs,
};

proptest! {
    #[test]
    fn a_new_window_comes_first_and_fits_its_room((name, _) in any_fixture(), elements in 1..60usize, bytes in 700..3000usize) {
        let (mut diff, tree) = (Diff::default(), tree(&name));
        diff.add(None, &tree, &Scrolled::default());
        let listed = diff.list(&Refs::new("t".into()), Room { elements, bytes }, None);
        prop_assert_eq!(&listed.appeared[0].name, &tree.root().name);
        prop_assert_eq!(listed.appeared.len() + listed.omitted, diff.changes.len());
        prop_assert!(listed.appeared.len() <= elements && listed.lines.concat().len() < bytes + 300);
    }

    #[test]
    fn what_has_gone_is_listed_or_counted((name, _) in any_fixture(), elements in 1..60usize) {
        let (mut diff, before) = (Diff::default(), tree(&name));
        let mut empty = crate::Tree::clone(&before);
        empty.nodes.truncate(1);
        (empty.nodes[0].end, empty.nodes[0].gap) = (1, None);
        diff.add(Some(&before), &empty.into(), &Scrolled::default());
        let listed = diff.list(&Refs::new("t".into()), Room { elements, bytes: usize::MAX }, None);
        let outermost = diff.changes.iter().filter(|(_, it)| it.parent == Some(0)).count();
        let counted = listed.lines.iter().find_map(|it| it.strip_prefix("- ")?.strip_suffix(" more have gone")?.parse().ok());
        prop_assert!(listed.gone.len() + counted.unwrap_or(0usize) >= outermost, "{:?}", listed.lines);
    }
}
