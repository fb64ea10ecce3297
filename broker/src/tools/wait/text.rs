//! Waiting for some text, anywhere in the windows.

use std::rc::Rc;

use aquarium_elements::{Found, Gap, Presence, Reach, Tree, drawn, select, text, untold, words};
use aquarium_engine::{observe::Untold, time::Attempt};
use aquarium_protocols::{
    Code,
    selector::Step,
    text::quote_short,
    tools::{ElementSource, flow::Awaited},
    window::{WindowInfo, WindowState},
};

use super::{
    Outcome, Waiting, partial,
    proof::{Among, Doubt},
    timed_out,
};

/// The windows that have been read, and do not have the text in their trees.
#[derive(Default)]
struct Read {
    trees: Vec<Rc<Tree>>,
    treeless: Vec<WindowInfo>,
    stopped: Option<WindowInfo>,
}

fn has(tree: &Rc<Tree>, part: &str) -> bool {
    text::holder_of(&tree.root(), part).is_some()
}

impl Waiting<'_> {
    pub(super) async fn for_text(&self, part: &str) -> Outcome {
        let (look, still) = (self.look, format!("{} is still in", quote_short(part, 80)));
        let all = match look.desktop().windows_to_search(self.args.window.as_deref()).await {
            Err(error) if error.code == Code::WindowNotFound && self.state.is_absence() => {
                return Ok(Attempt::NotYet(error));
            }
            Err(error) if error.code == Code::WindowNotFound => return self.not_yet(&error.message),
            all => all?,
        };
        if look.pixels().source() == ElementSource::Pixels {
            return self.for_drawn_text(part, &all).await;
        }
        let mut read = Read::default();
        for window in &all {
            if look.desktop().is_skipped(window, &all) {
                read.stopped = Some(window.clone());
            } else if let Some(tree) = look.trees().ready(window, Reach::InView).await? {
                if let Some(node) = self.drawn_holder(&tree, part).await {
                    return self.found(&node, &still).await;
                }
                read.trees.push(tree);
            } else {
                read.treeless.extend(look.desktop().window(window.id).await?);
            }
        }
        for tree in read.trees.iter_mut().filter(|_| self.state != Awaited::Hidden) {
            let looking = async {
                let whole = look.trees().ready(&tree.window, Reach::Everything).await?.unwrap_or_else(|| tree.clone());
                look.tables().with_far_cells(whole, "", |cell| words::contains(cell, part)).await
            };
            *tree = look.waits().unless_it_comes_into_view(&tree.window, looking, |tree| has(tree, part)).await?;
            if let Some(node) = self.drawn_holder(tree, part).await {
                return self.found(&node, &still).await;
            }
        }
        let may_misplace = |it: &&Rc<Tree>| it.profile.acting.hit_test.is_coarse && it.out_of_view > 0;
        for tree in read.trees.iter().filter(|_| self.state == Awaited::Hidden).filter(may_misplace) {
            let whole = look.trees().read(tree.window.id, Reach::Everything).await?;
            if let Some(node) = whole.and_then(|it| text::holder_of(&it.root(), part))
                && look.witness().is_drawn_anyway(&node).await
            {
                return self.found(&node, &still).await;
            }
        }
        if self.state == Awaited::Visible && read.trees.iter().any(|tree| has(tree, part)) {
            return self.not_yet(&format!("{} is in the tree, and is not drawn", quote_short(part, 80)));
        }
        if self.state.is_absence() { self.without(part, &read).await } else { self.in_pixels(part, &read).await }
    }

    /// An element that has the text, and that is not seen to be undrawn.
    async fn drawn_holder(&self, tree: &Rc<Tree>, part: &str) -> Option<Found> {
        let first = text::holder_of(&tree.root(), part)?;
        let later = tree
            .all()
            .filter(|it| it.index > first.index && !first.contains(it) && it.presence != Presence::InClosedMenu);
        for holder in std::iter::once(first.clone()).chain(later.filter_map(|it| text::holder_of(&it, part))) {
            if !self.is_undrawn(&holder).await {
                return Some(holder);
            }
        }
        None
    }

    /// Why a text may be in the windows all the same.
    async fn doubt_about_text(&self, read: &Read, is_known: bool) -> Option<Doubt> {
        let stopped = read.stopped.as_ref().map(|window| format!("the app of {} is stopped", window.label()));
        let unread = |tree: &Rc<Tree>| {
            let doubt = text::of(&tree.root()).doubt.filter(|it| *it != Gap::Removed.reason());
            doubt.or_else(|| untold::dialog_hiding_its_page(tree).map(|_| untold::BEHIND_DIALOG))
        };
        let mut doubt = stopped.or(read.trees.iter().find_map(unread).map(String::from));
        for tree in &read.trees {
            if doubt.is_none() && !is_known {
                doubt = self.look.pixels().undescribed(tree).await;
            }
        }
        doubt.map(Doubt::from)
    }

    async fn without(&self, part: &str, read: &Read) -> Outcome {
        self.look.pixels().check_has_a_source()?;
        let is_shown = self.look.refs().has_shown(part, &read.trees);
        let (is_known, has_a_tree) = (is_shown || self.was_seen(), !read.trees.is_empty());
        if let Some(window) = read.treeless.first().filter(|_| !has_a_tree) {
            return Ok(Attempt::NotYet(self.look.pixels().no_tree(window)));
        }
        let doubt = self.doubt_about_apps(has_a_tree).or(self.doubt_about_text(read, is_known).await);
        let has_it = |_: &Rc<Tree>, words: &Rc<Tree>| drawn::with_text(words, part).is_some();
        let doubt = match doubt.or_else(|| self.doubt_from_treeless(&read.treeless, is_shown, has_a_tree)) {
            None if is_known => self.doubt_from_pixels(&read.trees, Among::MuteParts, has_it).await?,
            None => self.doubt_from_pixels(&read.trees, Among::AllWords, has_it).await?,
            doubt => doubt,
        };
        self.absent(&quote_short(part, 80), doubt)
    }

    /// The words that no tree has may be drawn in the window in front.
    async fn in_pixels(&self, part: &str, read: &Read) -> Outcome {
        let (look, quoted, has_a_tree) = (self.look, quote_short(part, 80), !read.trees.is_empty());
        let is_in_front = |window: &WindowInfo| window.focused || self.args.window.is_some();
        let mut drawn = Vec::new();
        for window in
            read.treeless.iter().filter(|it| is_in_front(it) || (!has_a_tree && it.state != WindowState::Minimized))
        {
            drawn.extend(look.pixels().fallback(window.id).await?);
        }
        if let Some(front) = read.trees.iter().find(|tree| is_in_front(&tree.window)) {
            let looking = async {
                Ok(look.pixels().fallback_for_blanks(front, Untold::All).await?.unwrap_or_else(|| front.clone()))
            };
            let tree = look.waits().unless_it_comes_into_view(&front.window, looking, |tree| has(tree, part)).await?;
            drawn.extend(tree.is_from_pixels().then_some(tree));
        }
        if let Some(node) = drawn.iter().find_map(|tree| drawn::with_text(tree, part)) {
            return self.arrived(&node);
        }
        if let Some(tree) = drawn.first().filter(|_| !has_a_tree) {
            look.pixels().check_legible(part).await?;
            return self.not_drawn(part, tree);
        }
        look.pixels().check_has_a_source()?;
        match (read.treeless.first(), self.doubt_about_text(read, false).await) {
            (Some(window), _) if !has_a_tree => Ok(Attempt::NotYet(look.pixels().no_tree(window))),
            (_, Some(doubt)) => {
                self.not_yet(&format!("{quoted} is not in the part that could be read ({})", doubt.reason))
            }
            (Some(window), None) => self.not_yet(&format!("{quoted} is in no tree, and {} has none", window.label())),
            (None, None) => self.not_yet(&format!("{quoted} is nowhere")),
        }
    }

    async fn for_drawn_text(&self, part: &str, windows: &[WindowInfo]) -> Outcome {
        let (quoted, mut trees) = (quote_short(part, 80), Vec::new());
        self.look.pixels().check_legible(part).await?;
        for window in windows {
            let Some(tree) = self.look.pixels().or_tree(window, Reach::InView).await? else { continue };
            if let Some(node) = drawn::with_text(&tree, part) {
                return self.found(&node, &format!("{quoted} is still in")).await;
            }
            trees.push(tree);
        }
        match trees.first() {
            _ if self.state.is_absence() => {
                let gap = trees.iter().find_map(|it| it.gap()).map(|gap| gap.reason().into());
                self.absent(&quoted, self.doubt_about_apps(!trees.is_empty()).or(gap))
            }
            Some(tree) => self.not_drawn(part, tree),
            None => self.not_yet(&format!("{quoted} is nowhere")),
        }
    }

    fn not_drawn(&self, part: &str, tree: &Rc<Tree>) -> Outcome {
        let near = select::nearest(tree.all().skip(1), &Step { name: Some(part.into()), ..Step::default() });
        let nearest =
            near.first().map(|it| format!("; the nearest is {}", quote_short(&it.name, 160))).unwrap_or_default();
        let (quoted, window) = (quote_short(part, 80), tree.window.label());
        let error = timed_out(self.look, &format!("{quoted} was not read from the pixels of {window}{nearest}"));
        Ok(Attempt::NotYet(tree.gap().into_iter().fold(error, |error, gap| partial(error, gap.reason()))))
    }
}
