//! The checks of a window that only look: at its tree, its pixels and its pages' hit tests.

use std::rc::Rc;

use aquarium_elements::{
    Found, Gap, Tree, cover,
    lint::{self, clipped},
    target,
};
use aquarium_protocols::{
    Rect, Result,
    text::quote_short,
    tools::health::{Check, Lint},
};
use aquarium_sight::contrast;
use tokio::time::Instant;

use super::{Look, Proof};
use crate::{
    ports::Reaches,
    time::{self, Stage, durations::FADE_STEP},
};

/// What the checks have found so far, and why they may have missed something.
pub struct Review {
    pub findings: Vec<(Check, Found, String)>,
    pub doubts: Vec<String>,
    /// Each key counts as progress, which would put the call's own deadline off.
    end: Instant,
}

impl Review {
    pub(crate) fn has_time(&mut self) -> bool {
        let has_time = Instant::now() < self.end;
        if !has_time && self.doubts.last().is_none_or(|last| last != OUT_OF_TIME) {
            self.doubts.push(OUT_OF_TIME.into());
        }
        has_time
    }
}

const OUT_OF_TIME: &str = "the time ran out";

pub async fn review(look: &Look<'_>, tree: &Rc<Tree>, wanted: &Lint) -> Result<Review> {
    let (end, scale) = (look.budget().at(Stage::Deadline), look.desktop().screen().scale);
    let mut review = Review { findings: Vec::new(), doubts: Vec::new(), end };
    review
        .doubts
        .extend(lint::has_no_page(tree).then(|| "it describes no page: one may be blank, loading or crashed".into()));
    review.doubts.extend(tree.gap().map(|gap| gap.reason().into()));
    review.doubts.extend(look.pixels().undescribed(tree).await);
    review
        .doubts
        .extend((tree.out_of_view > 0).then(|| "what is out of view, or on another tab, was not checked".into()));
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
            if review.has_time()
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
    let is_scrolled_out = points.iter().any(|it| cover::is_outside_a_holder(control, *it));
    if control.visible != control.bounds || is_scrolled_out || lint::may_scroll_clear(control) {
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
    let mut faint = Vec::new();
    for (node, words) in with_words {
        if let Some(part) = clipped::shown_part(node, words, &lines, scale).filter(|_| wanted.has(Check::Clipped)) {
            review.findings.push((
                Check::Clipped,
                node.clone(),
                format!("is cut off: it shows {}", quote_short(&part, 80)),
            ));
        }
        if wanted.has(Check::Contrast) && window.focused && lint::is_active(node) {
            let too_low = |area: Rect| Some((node, area, contrast::if_too_low(&picture, area, scale)?));
            faint.extend(lint::inked_areas(node, words, &lines, &picture).into_iter().find_map(too_low));
        }
    }
    if faint.is_empty() {
        return Ok(());
    }
    time::sleep_until(Instant::now() + FADE_STEP, Some("to see whether words are only fading")).await;
    let later = look.desktop().picture(window.id).await;
    for (node, area, found) in faint {
        if later.as_ref().and_then(|it| contrast::if_too_low(it, area, scale)).as_ref() == Some(&found) {
            review.findings.push((Check::Contrast, node.clone(), found.to_string()));
        } else {
            review.doubts.push(format!("the colours of {} were changing", node.label()));
        }
    }
    Ok(())
}
