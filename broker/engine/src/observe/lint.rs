//! The checks of a window that only look: at its tree, its pixels and its pages' hit tests.

use std::rc::Rc;

use aquarium_elements::{
    Found, Gap, Tree, cover,
    lint::{self, clipped},
    target,
};
use aquarium_protocols::{
    Result,
    text::quote_short,
    tools::health::{Check, Lint},
};
use aquarium_sight::{Picture, contrast};

use super::{Look, Proof};
use crate::{ports::Reaches, time::Stage};

/// What the checks have found so far, and why they may have missed something.
#[derive(Default)]
pub struct Review {
    pub findings: Vec<(Check, Found, String)>,
    pub doubts: Vec<String>,
}

impl Review {
    pub(crate) fn has_time(&mut self, look: &Look<'_>) -> bool {
        let has_time = !look.budget().has_passed(Stage::Deadline);
        if !has_time && self.doubts.last().is_none_or(|last| last != OUT_OF_TIME) {
            self.doubts.push(OUT_OF_TIME.into());
        }
        has_time
    }
}

const OUT_OF_TIME: &str = "the time ran out";

pub async fn review(look: &Look<'_>, tree: &Rc<Tree>, wanted: &Lint) -> Result<Review> {
    let (mut review, scale) = (Review::default(), look.desktop().screen().scale);
    review.doubts.extend(tree.gap().map(|gap| gap.reason().into()));
    review.doubts.extend(look.pixels().undescribed(tree).await);
    review.doubts.extend((tree.out_of_view > 0).then(|| "what is scrolled out of view was not checked".into()));
    let mut shown: Vec<Found> = tree.all().filter(lint::shows).collect();
    if wanted.has(Check::Unnamed) {
        let unnamed = shown.iter().filter(|it| lint::is_unnamed(it, scale));
        review.findings.extend(unnamed.map(|it| (Check::Unnamed, it.clone(), "has no name".into())));
    }
    if !tree.window.popups.is_empty() || tree.has_open_menu() {
        review.doubts.push("a menu or a tooltip is open, so only names were checked".into());
        return Ok(review);
    }
    // The pixels of what is covered are another element's.
    if [Check::Covered, Check::Clipped, Check::Contrast].into_iter().any(|it| wanted.has(it)) {
        for control in shown.clone().iter().filter(|it| lint::is_lone_control(it)) {
            if review.has_time(look)
                && let Some(cover) = cover_of(look, control).await?
            {
                shown.retain(|it| !control.is_or_contains(it));
                let finding = (Check::Covered, control.clone(), format!("is covered by {cover}"));
                review.findings.extend(wanted.has(Check::Covered).then_some(finding));
            }
        }
    }
    if wanted.has(Check::Clipped) || wanted.has(Check::Contrast) {
        review_words(look, tree, &shown, wanted, &mut review).await?;
    }
    Ok(review)
}

/// What lies on a control's middle, and on most of the rest.
async fn cover_of(look: &Look<'_>, control: &Found) -> Result<Option<String>> {
    let unnamed = || "something that has no name".to_string();
    if !control.is_in_page() {
        if cover::rivals(control).is_empty() || lint::is_among_its_like(control) {
            return Ok(None);
        }
        let Proof::Covered(cover) = look.witness().proof(control, false).await else { return Ok(None) };
        return Ok(Some(cover.unwrap_or_else(unnamed)));
    }
    let (points, mut cover) = (target::points_on(control, None), None);
    if control.visible != control.bounds || lint::may_scroll_clear(control) {
        return Ok(None);
    }
    let mut covered = 0;
    for point in &points {
        match look.pages().sure_landing(control, *point).await?.reaches {
            Reaches::CoveredBy(by) => (covered, cover) = (covered + 1, cover.or(by)),
            _ if covered == 0 => break,
            _ => {}
        }
    }
    Ok((covered * 2 > points.len()).then(|| cover.unwrap_or_else(unnamed)))
}

async fn review_words(look: &Look<'_>, tree: &Tree, shown: &[Found], wanted: &Lint, review: &mut Review) -> Result<()> {
    let (window, scale) = (&tree.window, look.desktop().screen().scale);
    let with_words: Vec<(&Found, &str)> = shown.iter().filter_map(|it| Some((it, lint::words_of(it)?))).collect();
    let areas: Vec<_> = with_words.iter().filter_map(|(it, _)| it.visible).collect();
    if areas.is_empty() {
        return Ok(());
    }
    let Some((drawn, picture)) =
        look.pixels().tree_if_legible(window.id, areas).await?.zip(look.desktop().picture(window.id).await)
    else {
        review.doubts.push("its words could not be read, which takes tesseract".into());
        return Ok(());
    };
    review.doubts.extend(drawn.gap().filter(|gap| *gap != Gap::OnlyPixels).map(|gap| gap.reason().into()));
    let lines = drawn.nodes.iter().skip(1).filter_map(|it| Some(clipped::Line { text: &it.name, bounds: it.bounds? }));
    let lines: Vec<_> = lines.collect();
    if wanted.has(Check::Contrast) && !window.focused {
        review.doubts.push("a window is dimmed while it lacks the focus, so its contrast was not checked".into());
    }
    for (node, words) in with_words {
        if wanted.has(Check::Clipped)
            && let Some(part) = clipped::shown_part(node, words, &lines, scale)
        {
            review.findings.push((
                Check::Clipped,
                node.clone(),
                format!("is cut off: it shows {}", quote_short(&part, 80)),
            ));
        }
        if wanted.has(Check::Contrast) && window.focused && lint::is_active(node) {
            let message = low_contrast(node, words, &lines, &picture, scale);
            review.findings.extend(message.map(|it| (Check::Contrast, node.clone(), it)));
        }
    }
    Ok(())
}

fn low_contrast(
    node: &Found,
    words: &str,
    lines: &[clipped::Line<'_>],
    picture: &Picture,
    scale: f64,
) -> Option<String> {
    let area = node.visible.filter(|it| node.bounds == Some(*it))?;
    let inside: Vec<_> = lines.iter().filter(|it| area.contains(it.bounds.centre())).collect();
    let longest = inside.iter().filter(|it| clipped::is_part_of(it.text, words)).max_by_key(|it| it.bounds.width);
    // Very faint words cannot be read, but are all that a label draws.
    let unread =
        || picture.ink(area).filter(|it| inside.is_empty() && node.role.is_static_text() && picture.has_detail(*it));
    let found = contrast::if_too_low(picture, longest.map(|it| it.bounds).or_else(unread)?, scale)?;
    let [ink, ground] = [found.ink, found.ground].map(|[blue, green, red]| format!("#{red:02x}{green:02x}{blue:02x}"));
    Some(format!("has a contrast of about {:.1}, and needs {}: {ink} on {ground}", found.ratio, found.needed))
}
