//! Searching for elements.

use aquarium_elements::{Found, Reach, rows, select, text, untold, words};
use aquarium_engine::{Look, observe::Untold};
use aquarium_protocols::{
    Result,
    answer::Coverage,
    role::Role,
    tools::{
        ElementSource,
        element::{Find, Matches},
    },
};

use super::{Context, Done, context::lines_or};

const MAX_FOUND: usize = 100;

pub async fn find(context: &Context<'_>, args: &Find) -> Result<Done<Matches>> {
    matches(context.actor, args).await
}

pub(super) async fn matches(look: &Look<'_>, args: &Find) -> Result<Done<Matches>> {
    let role = args.role()?;
    look.trees().read_details();
    look.trees().read_texts();
    look.pages().sync_front().await?;
    let name = args.name.as_deref().map(str::to_lowercase);
    let text = args.text.as_deref().map(str::to_lowercase);
    let has = |whole: &str, part: &Option<String>| {
        part.as_ref().is_none_or(|part| words::contains(&whole.to_lowercase(), part))
    };
    let (mut found, mut doubts) = (Vec::new(), Vec::new());
    let all = look.desktop().windows_to_search(args.window.as_deref()).await?;
    doubts.extend(look.desktop().doubt());
    let (takes_words, mut has_looked) = (role.is_none_or(Role::is_static_text), false);
    for window in &all {
        if look.desktop().is_skipped(window, &all) {
            doubts.push(format!("the app of {} is stopped", window.label()));
            continue;
        }
        let is_pixels_only = look.pixels().source() == ElementSource::Pixels;
        // Pixels have no roles, and a window in the background is not worth their time once there is a match.
        let tree = match is_pixels_only || (takes_words && found.is_empty()) {
            true => look.pixels().or_tree(window, Reach::Everything).await?,
            false => look.trees().ready(window, Reach::Everything).await?,
        };
        let Some(tree) = tree else {
            doubts.push(format!("{} has no tree: look with agent_screenshot", window.label()));
            continue;
        };
        has_looked = true;
        doubts.extend(look.pixels().left_out(&tree).await);
        doubts.extend(untold::dialog_hiding_its_page(&tree).map(|_| untold::BEHIND_DIALOG.into()));
        let part = name.as_ref().or(text.as_ref()).filter(|_| role.is_none_or(rows::is_of_a_row));
        let tree = match part {
            Some(part) => {
                look.tables().with_far_cells(tree, part, |cell| words::contains(&cell.to_lowercase(), part)).await?
            }
            None => tree,
        };
        let mut candidates: Vec<Found> = tree.all().collect();
        if let Some(gap) = tree.gap() {
            doubts.push(gap.reason().into());
            // A reading that was cut may have missed what is in plain view.
            let in_view = if tree.is_from_pixels() {
                None
            } else {
                look.trees().read(window.id, Reach::InView).await.ok().flatten()
            };
            let read: std::collections::HashSet<_> = tree.nodes.iter().map(|node| &node.id).collect();
            candidates.extend(in_view.iter().flat_map(|tree| tree.all()).filter(|node| !read.contains(&node.id)));
        }
        candidates.retain(|node| role.is_none_or(|role| select::has_role(node, role)));
        let is_match = |node: &Found| {
            let own = node.own_text.iter().map(|own| &*own.text);
            let is_named =
                text::names_of(node).chain(own.clone().filter(|_| node.value.is_none())).any(|it| has(it, &name));
            is_named && text::names_of(node).chain(node.value.as_deref()).chain(own).any(|it| has(it, &text))
        };
        let (matches, others): (Vec<Found>, Vec<Found>) = candidates.into_iter().partition(is_match);
        // A sentence is listed only for words that no one part of it has.
        let by_words = name.is_some() || text.is_some();
        let adds_nothing = |(index, node): &(usize, &Found)| {
            let has_inner = matches.get(index + 1).is_some_and(|next| node.contains(next));
            (node.is_unlisted && !by_words)
                || (has_inner && by_words && !(has(&node.name, &name) && has(&node.name, &text)))
        };
        found.extend(matches.iter().enumerate().filter(|it| !adds_nothing(it)).map(|(_, node)| node.clone()));
        let is_cut = |node: &Found| by_words && node.own_text.as_ref().is_some_and(|own| own.is_cut);
        doubts.extend(others.iter().any(is_cut).then(|| text::TOO_LONG.into()));
        if found.is_empty() && takes_words && tree.gap().is_none() && look.pixels().source() == ElementSource::Auto {
            let drawn = look.pixels().words_in_blanks(&tree, Untold::Blanks).await?;
            doubts.extend(drawn.as_ref().and_then(|it| it.gap()).map(|gap| gap.reason().into()));
            found.extend(
                drawn.iter().flat_map(|it| it.all().skip(1)).filter(|it| has(&it.name, &name) && has(&it.name, &text)),
            );
        }
    }
    if !has_looked {
        look.pixels().check_has_a_source()?;
    }
    if found.len() > MAX_FOUND {
        doubts.insert(0, format!("{} more: narrow the search", found.len() - MAX_FOUND));
    }
    doubts.dedup();
    let elements: Vec<_> = found.iter().take(MAX_FOUND).map(|node| look.refs().show(node)).collect();
    let listing = lines_or(&elements, |element| format!("{element} in {}", element.window.id), "nothing matches");
    let is_a_selector = found.is_empty() && name.is_some_and(|name| name.contains('"'));
    let hint =
        is_a_selector.then_some("(name is part of a name, not a selector: give the role apart, or use agent_wait)");
    let coverage = Coverage::unless((!doubts.is_empty()).then(|| doubts.join("; ")));
    Ok(Done::new(Matches { elements, coverage }, listing)
        .with_lines(hint)
        .with_lines(doubts.iter().map(|it| format!("({it})"))))
}
