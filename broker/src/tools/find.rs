//! Searching for elements, and reading their text.

use aquarium_elements::{Found, Gap, Reach, rows, select, text, words};
use aquarium_engine::{Actor, Look, actions, actions::Spot, observe::Untold};
use aquarium_protocols::{
    Code, Error, Result,
    answer::Coverage,
    cells::CellRange,
    limits::MAX_ANSWER_TEXT_BYTES,
    role::Role,
    text::prefix,
    tools::{
        ElementSource,
        element::{ElementText, Find, Matches, Read},
    },
};

use super::{Context, Done, context::lines_or, pointer::spot_of};

const MAX_FOUND: usize = 100;
const PAGE_BYTES: usize = MAX_ANSWER_TEXT_BYTES - 300;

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
        doubts.extend(look.pixels().undescribed(&tree).await);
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

/// With no spot, a whole window.
async fn subject(look: &Look<'_>, spot: Option<Spot<'_>>, args: &Read) -> Result<Found> {
    let Some(spot) = spot else {
        let window = look.trees().window_to_read(args.place.window.as_deref()).await?;
        return Ok(look.required_elements(&window, Reach::Everything).await?.root());
    };
    let aim = match spot {
        Spot::Element(target) => return look.finder().find(&target).await,
        Spot::Point(point) | Spot::InWindow(_, point) => look.witness().aim_at(point).await?,
    };
    let drawn = match &aim.window {
        Some(window) => look.pixels().drawn_at(window, aim.point).await?,
        None => None,
    };
    drawn.or(aim.element).ok_or_else(|| match &aim.window {
        Some(window) => look.pixels().no_tree(window),
        None => {
            let hint = "Take a screenshot to see what is where.";
            Error::new(Code::ElementNotFound, format!("no window is at {}", aim.point), hint)
        }
    })
}

pub async fn read(context: &Context<'_>, args: &Read) -> Result<Done<ElementText>> {
    let spot = if args.place.is_given() { Some(spot_of(context, &args.place).await?) } else { None };
    text_at(context.actor, spot, args).await
}

pub(super) async fn text_at(actor: &Actor<'_>, spot: Option<Spot<'_>>, args: &Read) -> Result<Done<ElementText>> {
    actor.trees().read_details();
    actor.trees().read_texts();
    actor.pages().sync_front().await?;
    let (node, lacks_the_rest) = actor.elements().with_all_inside(subject(actor, spot, args).await?).await?;
    let has_row_numbers = || node.is_table || node.descendants().any(|it| it.row_number.is_some());
    let all_rows =
        (node.gap == Some(Gap::FarRows) && has_row_numbers()).then_some(CellRange { rows: 0..i32::MAX, columns: None });
    let (node, whole) =
        match args.range.as_deref().map(CellRange::parse).transpose()?.or(all_rows.filter(|_| !node.is_sheet())) {
            _ if args.selection => (node.clone(), actor.elements().selected_text(&node).await?),
            Some(range) => actor.tables().read_range(&node, &range).await?,
            None if node.role == Role::Terminal => {
                (node.clone(), actions::scroll::with_scrollback(actor, &node).await?)
            }
            None => (node.clone(), actor.elements().whole_text(&node).await?),
        };
    let undescribed = if node.parent.is_none() { actor.pixels().undescribed(&node.tree).await } else { None };
    let doubt = whole.doubt.or(lacks_the_rest.map(Gap::reason)).or(undescribed.as_deref());
    let doubt = doubt.or(text::untold_in(&node).filter(|_| !args.selection && args.range.is_none()));
    let offset = args.offset.unwrap_or(0);
    // Masked before it is cut, which may be in the middle of a secret.
    let text: String = crate::base::secrets::masked(&whole.text).chars().skip(offset).collect();
    let shown = prefix(&text, PAGE_BYTES).to_owned();
    let element = actor.refs().show(&node);
    let note = if shown.len() < text.len() {
        Some(format!("(cut here: go on with offset {})", offset + shown.chars().count()))
    } else if node.is_from_pixels() && doubt != Some(Gap::OnlyPixels.reason()) {
        Some("(read from pixels)".into())
    } else {
        (shown.is_empty() && doubt.is_none())
            .then(|| format!("({element} has no {})", if args.selection { "selection" } else { "text" }))
    };
    let data = ElementText { text, element, coverage: Coverage::unless(doubt) };
    Ok(Done::new(data, shown).with_lines(note).with_lines(doubt.map(|doubt| format!("(incomplete: {doubt})"))))
}
