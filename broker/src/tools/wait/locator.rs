//! The clients' reads and assertions: which elements or windows each is about, and whether that is all of them.

use aquarium_elements::{Found, Gap, locate, untold, words};
use aquarium_engine::{
    observe::{Extent, Target},
    time::Attempt,
};
use aquarium_protocols::{
    Code, Error, Result,
    locator::{Language, Link, Words},
    tools::{
        ElementSource,
        flow::{Awaited, Wait},
        locate::{Locate, Located},
    },
    window::WindowInfo,
};
use serde_json::{Value, json};

use super::{
    Waiting, partial,
    proof::{Among, Doubt},
    property::{self, Seen},
    timed_out,
};
use crate::tools::{Context, Done};

struct Asking<'a> {
    waiting: Waiting<'a>,
    /// With the method's name as it is when not negated.
    link: Link,
    /// For an assertion, whether what it names is to hold.
    wanted: Option<bool>,
}

/// `Err` is why it is not known yet.
type Looked<T> = Result<Result<T, Error>>;

pub async fn locate(context: &Context<'_>, args: &Locate) -> Result<Done<Located>> {
    let (look, mut link) = (&**context.actor, args.link());
    link.call = link.method()?.name.into();
    let mut wanted = args.is_assertion().then_some(link.call == args.call);
    // As in `to_be_visible(visible=False)`.
    let is_turned = link.get(link.call.trim_start_matches("to_be_"))? == Some(false) && link.call.starts_with("to_be_");
    wanted = wanted.map(|wanted| wanted != is_turned);
    let counts = ["count", "all_inner_texts", "to_have_count"].contains(&&*link.call)
        || link.args.get("expected").is_some_and(Value::is_array);
    let state = match (&*link.call, wanted) {
        ("to_be_in_viewport", Some(false)) => Awaited::Hidden,
        ("to_be_hidden", Some(true)) | ("to_be_visible", Some(false)) => Awaited::Gone,
        _ => Awaited::Visible,
    };
    let (target, window, count) = (args.target.clone(), args.window.clone(), counts.then_some(0));
    let wait = Wait { target, window, state: Some(state), count, ..Wait::default() };
    let asking = Asking { waiting: Waiting::new(look, Some(&context.session.apps), &wait), link, wanted };
    // Words that were misread differ from any that are expected.
    if wanted == Some(false) && asking.waiting.may_read_pixels && asking.link.call != "to_be_hidden" {
        look.pixels().use_source(ElementSource::Tree);
    }
    let attempt = async || {
        // A page's tree may be behind what it draws. Only what is waited for comes in time by itself.
        if wait.target.is_some() && (wanted != Some(true) || counts || state.is_absence()) {
            look.pages().sync_front().await?;
        }
        Ok(match asking.look().await? {
            Ok(seen) if wanted.is_none_or(|wanted| wanted == seen.holds) => Attempt::Done(seen.value),
            Ok(seen) => Attempt::NotYet(timed_out(look, &format!("it is {}", seen.shown())).with("actual", seen.value)),
            Err(error) => Attempt::NotYet(error),
        })
    };
    let value = look.waits().until(attempt).await?;
    let text = Language::TypeScript.literal(&value);
    Ok(Done::new(Located { value }, text))
}

impl Asking<'_> {
    async fn look(&self) -> Looked<Seen> {
        let Some(target) = &self.waiting.args.target else { return self.at_windows().await };
        let (look, link, target) = (self.waiting.look, &self.link, self.waiting.target(target).await?);
        let is_about_presence =
            ["is_visible", "is_hidden", "to_be_visible", "to_be_hidden", "to_be_in_viewport"].contains(&&*link.call);
        let found = match self.waiting.args.count {
            Some(_) => self.matches(&target, Extent::Everywhere).await?,
            None if is_about_presence => self.matches(&target, Extent::Nearest).await?,
            None => match look.finder().resolve_under_any_name(&target).await? {
                Attempt::Done(node) => Ok(vec![node]),
                Attempt::NotYet(error) => Err(error),
            },
        };
        let Ok(found) = found else { return Ok(found.map(|_| Seen::default())) };
        for node in &found {
            self.waiting.note_seen(node);
            if !look.witness().is_really_there(node).await {
                return Ok(Err(self.unknown(Gap::Removed.reason().into())));
            }
        }
        let seen = match found.first() {
            _ if self.waiting.args.count.is_some() => property::of_all(look, link, &found).await?,
            node if is_about_presence => Ok(property::presence(link, node)?),
            Some(node) => property::of_one(look, link, node, self.wanted).await?,
            None => Err("nothing matches"),
        };
        let doubt = match (&seen, &found[..]) {
            (Ok(Seen { holds: false, .. }), [node]) if self.wanted == Some(false) => {
                self.doubt_from_pixels(node).await?
            }
            _ => None,
        };
        Ok(doubt.map_or(seen.map_err(Doubt::from), Err).map_err(|doubt| self.unknown(doubt)))
    }

    /// Words that an element's text lacks may be drawn in it all the same.
    async fn doubt_from_pixels(&self, node: &Found) -> Result<Option<Doubt>> {
        let (link, is_whole) = (&self.link, self.link.call == "to_have_text");
        let expected = link.args.get("expected").filter(|it| !it.is_array() && (!is_whole || it.is_object()));
        let (Some(expected), Some(area)) = (expected, node.visible) else { return Ok(None) };
        let wanted = Words::of(expected, is_whole, link.get("ignore_case")?)?;
        let is_in_it = |it: &Found| it.parent.is_some() && it.bounds.is_some_and(|it| area.contains(it.centre()));
        let is_untold =
            |it: Found| is_in_it(&it) && words::fit(&wanted, &it.name) && !untold::is_told(&node.tree, &it, &wanted);
        self.waiting
            .doubt_from_pixels(std::slice::from_ref(&node.tree), Among::AllWords, |_, drawn| drawn.all().any(is_untold))
            .await
    }

    fn unknown(&self, Doubt { reason, hint }: Doubt) -> Error {
        let error = timed_out(self.waiting.look, &format!("it cannot be known: {reason}"));
        partial(Error { suggestion: hint.into(), ..error }, &reason)
    }

    /// The one match if there is one, or every match. That there is no other has to be proved.
    async fn matches(&self, target: &Target<'_>, extent: Extent) -> Looked<Vec<Found>> {
        let finder = self.waiting.look.finder();
        let (selector, window) = match target {
            Target::Selector(selector, window) => (selector, *window),
            Target::Ref(reference) => {
                let (found, doubt) = self.waiting.look_for_ref(reference.clone()).await?;
                return Ok(doubt.map_or(Ok(found.into_iter().collect()), |doubt| Err(self.unknown(doubt))));
            }
            Target::Known(_) => return Err(Error::internal("a caller's target is a ref or a selector")),
        };
        let mut search = finder.search(selector, window, extent).await?;
        search.found.retain(locate::is_counted);
        if let Some(doubt) = search.doubt {
            return Ok(Err(self.unknown(doubt.into())));
        } else if search.found.is_empty() {
            let miss = finder.miss(&search, selector)?;
            let is_to_come =
                self.wanted.is_some() && self.waiting.state == Awaited::Visible && extent == Extent::Nearest;
            if is_to_come || search.no_window.is_some() {
                return Ok(Err(miss));
            }
        } else if extent == Extent::Nearest {
            return if search.found.len() > 1 {
                Err(finder.ambiguous(selector, &search.found))
            } else {
                Ok(Ok(search.found))
            };
        }
        let doubt = self.waiting.doubt_about(&search, selector).await?;
        Ok(doubt.map_or(Ok(search.found), |doubt| Err(self.unknown(doubt))))
    }

    async fn at_windows(&self) -> Looked<Seen> {
        let (desktop, link) = (self.waiting.look.desktop(), &self.link);
        let mut all = desktop.windows().await?;
        if let Some(named) = &self.waiting.args.window {
            all = desktop.windows_named(&all, named)?;
        }
        all.sort_by_key(|window| window.id.0);
        let ids = |windows: &[WindowInfo]| json!(windows.iter().map(|it| it.id).collect::<Vec<_>>());
        // A splash screen is older than the window that follows it.
        let is_main = |it: &&WindowInfo| it.parent.is_none() || all.iter().all(|it| it.parent.is_some());
        let titles: Vec<&str> = all.iter().filter(is_main).map(|it| &*it.title).collect();
        Ok(Ok(match (&*link.call, all.first()) {
            ("windows", _) => Seen::value(ids(&all)),
            ("is_closed", first) => Seen::value(first.is_none()),
            (_, None) => return Ok(Err(timed_out(self.waiting.look, "no such window is open"))),
            ("first_window", Some(first)) => Seen::value(first.id),
            ("title", _) => Seen::value(titles.last()),
            ("to_have_title", _) => {
                let title = Words::of(&link.required("title")?, true, link.get("ignore_case")?)?;
                let value = if let [only] = titles[..] { json!(only) } else { json!(titles) };
                Seen { holds: titles.iter().any(|it| words::fit(&title, it)), value }
            }
            ("window", _) => {
                let title = link.words("title")?;
                let has_it = |it: &&WindowInfo| title.iter().all(|title| words::fit(title, &it.title));
                let open = all.iter().map(WindowInfo::label).collect::<Vec<_>>().join(", ");
                match all.iter().filter(has_it).collect::<Vec<_>>()[..] {
                    [only] => Seen::value(only.id),
                    [] => return Ok(Err(timed_out(self.waiting.look, &format!("the windows are {open}")))),
                    _ => {
                        let message = format!("several windows have that title: {open}");
                        return Err(Error::new(
                            Code::AmbiguousTarget,
                            message,
                            "Give `exact`, or pick from `windows`.",
                        ));
                    }
                }
            }
            (call, _) => return Err(Error::invalid(format!("`{call}` needs a locator"), "Give a target.")),
        }))
    }
}
