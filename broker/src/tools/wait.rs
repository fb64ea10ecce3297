//! Waiting for an element, a window, some text, or a still screen.

use std::{cell::Cell, rc::Rc, time::Duration};

use aquarium_elements::{Found, Gap, Presence, Reach, Tree, drawn, select};
use aquarium_protocols::{
    Code, Error, Result,
    element::State,
    error::json_name,
    selector::{Selector, Step},
    text::quote_short,
    tools::{
        ElementSource,
        flow::{Awaited, Wait, Waited},
    },
    window::{WindowInfo, WindowState},
};
use tokio::time::Instant;

use super::{
    Context, Done,
    expect::{self, Comparison},
};
use crate::engine::{Attempt, Driver, Search, Target, windows};

const STILL: Duration = Duration::from_millis(250);

type Outcome = Result<Attempt<Done<Waited>>>;

struct Waiting<'a> {
    driver: &'a Driver<'a>,
    args: &'a Wait,
    state: Awaited,
    /// What is to go away has been seen in a tree, so a window with none is not where it is.
    was_in_a_tree: Cell<bool>,
    /// The caller has left the source open.
    may_read_pixels: bool,
}

pub async fn wait(context: &Context<'_>, args: &Wait) -> Result<Done<Waited>> {
    let in_session = async || match args {
        Wait { output: Some(part), .. } => expect::output(context.driver, part),
        Wait { notification: Some(part), .. } => expect::notification(context, part),
        _ => for_stillness(context).await.map(Attempt::Done),
    };
    until(context.driver, args, in_session).await
}

/// `otherwise` tries what no tree and no window tells.
pub(super) async fn until(
    driver: &Driver<'_>,
    args: &Wait,
    otherwise: impl AsyncFn() -> Outcome,
) -> Result<Done<Waited>> {
    let began = Instant::now();
    let (state, may_read_pixels) = (args.state.unwrap_or_default(), driver.element_source() == ElementSource::Auto);
    let waiting = Waiting { driver, args, state, was_in_a_tree: Cell::new(false), may_read_pixels };
    if args.target.is_some() {
        driver.read_details();
    }
    // Pixels tell no state, and prove no absence and no count unless the caller has asked for them.
    let is_beyond_pixels = waiting.state != Awaited::Visible || args.count.is_some();
    if is_beyond_pixels && may_read_pixels {
        driver.use_source(ElementSource::Tree);
    }
    let comparison = args.comparison()?.map(|test| Comparison { driver, args, test });
    let attempt = async || match (args, &comparison) {
        (Wait { target: Some(target), count: Some(count), .. }, _) => expect::count(driver, args, target, *count).await,
        (Wait { target: Some(target), .. }, Some(comparison)) => comparison.of_element(target).await,
        (Wait { target: Some(target), .. }, None) => waiting.for_element(target).await,
        (Wait { text: Some(text), .. }, _) => waiting.for_text(text).await,
        (Wait { window: Some(window), .. }, Some(comparison)) => comparison.of_title(window).await,
        (Wait { window: Some(window), .. }, None) => waiting.for_window(window).await,
        _ => otherwise().await,
    };
    let mut done = driver.until(attempt).await?;
    done.data.waited_ms = began.elapsed().as_millis() as u64;
    Ok(done)
}

pub(super) fn holds(node: &Found, state: Awaited) -> bool {
    match state {
        Awaited::Visible | Awaited::Gone => node.presence != Presence::InClosedMenu,
        Awaited::Hidden => node.presence == Presence::InView,
        _ if node.is_from_pixels() => false,
        Awaited::Enabled => !node.is(State::Disabled),
        Awaited::Disabled => node.is(State::Disabled),
        Awaited::Checked => node.is_on(),
        Awaited::Unchecked => !node.is_on() && !node.is(State::Mixed),
        Awaited::Focused => node.is(State::Focused),
        Awaited::Selected => node.is(State::Selected),
        Awaited::Expanded => node.is(State::Expanded),
        Awaited::Collapsed => !node.is(State::Expanded),
    }
}

impl Waiting<'_> {
    fn is_for_absence(&self) -> bool {
        matches!(self.state, Awaited::Gone | Awaited::Hidden)
    }

    fn not_yet(&self, how_things_stand: String) -> Outcome {
        let message = format!("after {} ms, {how_things_stand}", self.driver.deadline.timeout.as_millis());
        Ok(Attempt::NotYet(Error::new(
            Code::Timeout,
            message,
            "Look at the window, or wait again with a longer timeout_ms.",
        )))
    }

    fn found(&self, node: &Found, what: &str) -> Outcome {
        if self.is_for_absence() {
            self.was_in_a_tree.set(true);
            return self.not_yet(format!("{what} {}", node.label()));
        }
        let element = self.driver.engine.refs.show(node);
        let text = format!("found {element}");
        Ok(Attempt::Done(Done::new(Waited { element: Some(element), ..Waited::default() }, text)))
    }

    /// Only a complete look proves that something is not there.
    fn absent(&self, what: &str, doubt: Option<String>) -> Outcome {
        let Some(doubt) = doubt.or_else(|| self.driver.doubt_about_host_apps()) else {
            let by = if self.driver.element_source() == ElementSource::Pixels { ", going by pixels" } else { "" };
            let text = format!("{what} is {}{by}", json_name(self.state));
            return Ok(Attempt::Done(Done::new(Waited::default(), text)));
        };
        let message = format!("{what} was not seen, but may still be there: {doubt}");
        let hint = "Give window to look in one window alone, wait for the state hidden, give source pixels to go by \
            what is drawn, or look with agent_screenshot.";
        Ok(Attempt::NotYet(Error::new(Code::Timeout, message, hint).with("complete", false).with("reason", doubt)))
    }

    /// A window with no tree may show any words. One in the background is let off if they are known from a tree.
    fn doubt_from_treeless(
        &self,
        treeless: &[WindowInfo],
        is_known_from_a_tree: bool,
        has_any_tree: bool,
    ) -> Option<String> {
        let is_let_off = (is_known_from_a_tree || self.was_in_a_tree.get()) && has_any_tree;
        let may_show_it = |window: &&WindowInfo| {
            let is_out_of_sight = window.state == WindowState::Minimized && self.args.window.is_none();
            !is_out_of_sight && (!is_let_off || (window.focused && !self.was_in_a_tree.get()))
        };
        treeless.iter().find(may_show_it).map(|window| format!("{} has no accessibility tree", window.label()))
    }

    async fn doubt_about(&self, search: &Search, selector: &Selector) -> Result<Option<String>> {
        if let Some(window) = search.passed_over.first() {
            return Ok(Some(format!("the app of {} is stopped", window.label())));
        }
        for tree in &search.trees {
            // What is out of view is hidden in any case.
            let in_view = match self.state {
                Awaited::Hidden => self.driver.tree(tree.window.id, Reach::InView).await?,
                _ => None,
            };
            if let Some(gap) = select::doubt_about_absence(in_view.as_ref().unwrap_or(tree), selector) {
                return Ok(Some(gap.reason().into()));
            }
        }
        // Only a tree has roles, and the agent can have a name from one.
        let refs = &self.driver.engine.refs;
        let is_an_element = selector.0.iter().any(|step| {
            step.role.is_some_and(|role| !role.is_static_text())
                || step.name.as_ref().is_some_and(|name| refs.has_shown(name))
        });
        let doubt = self.doubt_from_treeless(&search.treeless, is_an_element, !search.trees.is_empty());
        if doubt.is_some() || is_an_element || self.was_in_a_tree.get() || !search.found.is_empty() {
            return Ok(doubt);
        }
        match &search.undescribed {
            Some(doubt) => Ok(Some(doubt.clone())),
            None => self.doubt_from_blanks(&search.trees, |it| !select::select(it, selector).found.is_empty()).await,
        }
    }

    /// Pixels prove no absence, but they can disprove it, in a pane that is too small to make the look a partial one.
    async fn doubt_from_blanks(
        &self,
        trees: &[Rc<Tree>],
        has_it: impl Fn(&Rc<Tree>) -> bool,
    ) -> Result<Option<String>> {
        for tree in trees.iter().filter(|tree| self.may_read_pixels && tree.window.state != WindowState::Minimized) {
            match self.driver.words_in_blanks(tree).await? {
                Some(words) if has_it(&words) => {
                    return Ok(Some(format!("{} draws it in a part that it does not describe", tree.window.label())));
                }
                Some(words) if words.has_gap(Gap::OutOfTime) => return Ok(Some(Gap::OutOfTime.reason().into())),
                _ => {}
            }
        }
        Ok(None)
    }

    async fn for_element(&self, target: &str) -> Outcome {
        let driver = self.driver;
        let (found, mut doubt, miss) = match Target::parse(target, self.args.window.as_deref())? {
            Target::Selector(selector, window) => {
                let search = driver.search(&selector, window).await?;
                let miss = search.found.is_empty().then(|| driver.miss(&search, &selector)).transpose()?;
                let doubt = if self.is_for_absence() { self.doubt_about(&search, &selector).await? } else { None };
                (search.found, doubt, miss.map(|miss| miss.message))
            }
            target => {
                let (found, doubt) = driver.find_under_any_name(&target).await?;
                match found {
                    None if !self.is_for_absence() => (vec![driver.find(&target).await?], None, None),
                    found => (found.into_iter().collect(), doubt, None),
                }
            }
        };
        for node in found.iter().filter(|node| holds(node, self.state)) {
            let Some(text) = self.args.text.as_ref().filter(|text| !node.name.contains(*text)) else {
                return self.found(node, "there is still");
            };
            let (whole, gap) = if self.state == Awaited::Hidden {
                (node.clone(), None)
            } else {
                driver.with_all_inside(node.clone()).await?
            };
            let inside = driver.whole_text(&whole).await?;
            if inside.text.contains(text) {
                return self.found(node, "the text is still in");
            }
            doubt = doubt.or(inside.doubt.or(gap.map(Gap::reason)).map(String::from));
        }
        match found.first() {
            _ if self.is_for_absence() => self.absent(target, doubt),
            Some(node) => self.not_yet(format!("it is still {}", driver.engine.refs.show(node))),
            None => self.not_yet(miss.unwrap_or_else(|| format!("nothing matches {target}"))),
        }
    }

    async fn for_text(&self, text: &str) -> Outcome {
        let (driver, quoted) = (self.driver, quote_short(text, 80));
        let all = match driver.windows_to_search(self.args.window.as_deref()).await {
            Err(error) if error.code == Code::WindowNotFound => Vec::new(),
            all => all?,
        };
        if driver.element_source() == ElementSource::Pixels {
            return self.for_drawn_text(text, &all).await;
        }
        let reaches: &[Reach] =
            if self.state == Awaited::Hidden { &[Reach::InView] } else { &[Reach::InView, Reach::Everything] };
        let is_known = driver.engine.refs.has_shown(text);
        let (mut doubt, mut treeless, mut has_any_tree, mut front) = (None, Vec::new(), false, None);
        let mut fullest = Vec::new();
        for (pass, reach) in reaches.iter().enumerate() {
            for window in &all {
                if windows::is_passed_over(window, &all) {
                    doubt = Some(format!("the app of {} is stopped", window.label()));
                    continue;
                }
                let Some(mut tree) = driver.ready_tree(window, Reach::InView).await? else {
                    treeless.extend(driver.window(window.id).await?);
                    continue;
                };
                has_any_tree = true;
                if *reach == Reach::Everything {
                    let looking = async {
                        let whole = driver.ready_tree(window, Reach::Everything).await?.unwrap_or_else(|| tree.clone());
                        driver.with_far_cells(whole, "", |cell| cell.contains(text)).await
                    };
                    let shows_it = |tree: &Rc<Tree>| tree.nodes.iter().any(|it| it.name.contains(text));
                    tree = driver.unless_it_comes_into_view(window, looking, shows_it).await?;
                }
                if pass + 1 == reaches.len() {
                    fullest.push(tree.clone());
                    front = front.or(Some(tree.clone()).filter(|_| window.focused || self.args.window.is_some()));
                    doubt = doubt.or(tree.gap().map(|gap| gap.reason().into()));
                    if doubt.is_none() && !is_known && !self.was_in_a_tree.get() {
                        doubt = driver.undescribed(&tree).await;
                    }
                }
                for node in tree.all().filter(|node| node.presence != Presence::InClosedMenu) {
                    let own = driver.own_text(&node).await?;
                    if node.name.contains(text) || own.text.contains(text) {
                        return self.found(&node, &format!("{quoted} is still in"));
                    }
                    doubt = doubt.or(own.doubt.map(String::from));
                }
            }
        }
        let mut drawn = Vec::new();
        for window in all.iter().filter(|it| treeless.iter().any(|other| other.id == it.id)) {
            if window.focused || self.args.window.is_some() || (!has_any_tree && window.state != WindowState::Minimized)
            {
                drawn.extend(driver.stand_in(window.id).await?);
            }
        }
        if let Some(front) = front {
            let looking = async { Ok(driver.stand_in_for_blanks(&front).await?.unwrap_or_else(|| front.clone())) };
            let shows_it = |tree: &Rc<Tree>| tree.nodes.iter().any(|it| it.name.contains(text));
            drawn.push(driver.unless_it_comes_into_view(&front.window, looking, shows_it).await?);
            drawn.retain(|tree| tree.is_from_pixels());
        }
        if let Some(node) = drawn.iter().find_map(|tree| drawn::with_text(tree, text)) {
            return self.found(&node, &format!("{quoted} is still in"));
        }
        match drawn.first() {
            Some(tree) if !has_any_tree => {
                driver.check_legible(text).await?;
                return self.not_drawn(text, tree);
            }
            _ => driver.check_has_a_source()?,
        }
        if doubt.is_none() && self.is_for_absence() && !is_known && !self.was_in_a_tree.get() {
            doubt = self.doubt_from_blanks(&fullest, |words| drawn::with_text(words, text).is_some()).await?;
        }
        match (treeless.first(), doubt) {
            (Some(window), _) if !has_any_tree => Ok(Attempt::NotYet(driver.no_tree(window))),
            (_, doubt) if self.is_for_absence() => {
                self.absent(&quoted, doubt.or_else(|| self.doubt_from_treeless(&treeless, is_known, has_any_tree)))
            }
            (_, Some(doubt)) => self.not_yet(format!("{quoted} is not in the part that could be read ({doubt})")),
            (Some(window), None) => self.not_yet(format!("{quoted} is in no tree, and {} has none", window.label())),
            (None, None) => self.not_yet(format!("{quoted} is nowhere")),
        }
    }

    async fn for_drawn_text(&self, text: &str, windows: &[WindowInfo]) -> Outcome {
        let (quoted, mut trees) = (quote_short(text, 80), Vec::new());
        self.driver.check_legible(text).await?;
        for window in windows {
            let Some(tree) = self.driver.elements(window, Reach::InView).await? else { continue };
            if let Some(node) = drawn::with_text(&tree, text) {
                return self.found(&node, &format!("{quoted} is still in"));
            }
            trees.push(tree);
        }
        match trees.first() {
            _ if self.is_for_absence() => {
                self.absent(&quoted, trees.iter().find_map(|it| it.gap()).map(|gap| gap.reason().into()))
            }
            Some(tree) => self.not_drawn(text, tree),
            None => self.not_yet(format!("{quoted} is nowhere")),
        }
    }

    fn not_drawn(&self, text: &str, tree: &Rc<Tree>) -> Outcome {
        let near = select::nearest(tree.all().skip(1), &Step { name: Some(text.into()), ..Step::default() });
        let nearest =
            near.first().map(|it| format!("; the nearest is {}", quote_short(&it.name, 160))).unwrap_or_default();
        let (quoted, window) = (quote_short(text, 80), tree.window.label());
        let outcome = self.not_yet(format!("{quoted} was not read from the pixels of {window}{nearest}"))?;
        Ok(match (outcome, tree.gap()) {
            (Attempt::NotYet(error), Some(gap)) => {
                Attempt::NotYet(error.with("complete", false).with("reason", gap.reason()))
            }
            (outcome, _) => outcome,
        })
    }

    async fn for_window(&self, wanted: &str) -> Outcome {
        let (all, quoted) = (self.driver.windows().await?, quote_short(wanted, 80));
        let found = windows::matching(&all, wanted).into_iter().find(|window| match self.state {
            Awaited::Gone => true,
            Awaited::Focused => window.focused,
            _ => window.state != WindowState::Minimized,
        });
        match (found, self.is_for_absence()) {
            (Some(window), false) => {
                let waited = Waited { window: Some(window.clone()), ..Waited::default() };
                Ok(Attempt::Done(Done::new(waited, format!("found {window}"))))
            }
            (None, true) => self.absent(&quoted, None),
            (Some(window), true) => self.not_yet(format!("{} is still open", window.label())),
            (None, false) => self
                .not_yet(windows::not_found(&format!("no window {quoted} is {}", json_name(self.state)), &all).message),
        }
    }
}

async fn for_stillness(context: &Context<'_>) -> Result<Done<Waited>> {
    let (driver, screen) = (context.driver, context.session.spec.screen());
    let (began, mut watch) = (Instant::now(), driver.watch());
    loop {
        let last = driver.look(move |desktop| desktop.last_redrawn(screen)).await?;
        let still_at = last.map_or(began, |last| Instant::from_std(last).max(began)) + STILL;
        if still_at <= Instant::now() {
            return Ok(Done::new(Waited::default(), "the screen is still"));
        }
        if !watch.next_before(still_at.min(driver.deadline.at())).await && still_at > driver.deadline.at() {
            let message =
                format!("after {} ms, the screen is still being redrawn", driver.deadline.timeout.as_millis());
            return Err(Error::new(Code::Timeout, message, "Wait for an element or a text instead."));
        }
    }
}
