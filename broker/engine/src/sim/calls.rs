//! Makes one call as the broker would, with a person who answers its questions.

use std::{cell::Cell, time::Duration};

use aquarium_protocols::{
    Code, Delivery, Error, Level, Point, Refusal, Result,
    feed::{Choice, Mode, Question},
    tools::{element::SetValue, input::Button},
};
use async_trait::async_trait;
use tokio::time::{Instant, sleep};

use super::{
    app::{App, Job, Press, ms},
    schedule::{Action, Call},
    ui::Ui,
};
use crate::{
    Actor, Delivered, Engine, Look,
    actions::{self, Spot, drag::Route},
    gate::{Gate, Limits, Overseer, StandingAnswers},
    observe::Target,
    time::{Budget, Stage},
    widgets,
};

pub const DEFAULT_TIMEOUT: u64 = 5000;

/// What a call answered, and what really came of it.
#[derive(Debug)]
pub struct Report {
    /// `None` if the call had to be dropped.
    pub answer: Option<Result<Delivery>>,
    /// How far the call says that its input got.
    pub progress: Delivery,
    /// Without the person's time.
    pub took: u64,
    pub questions: u32,
    pub before: Ui,
    /// When the call answered.
    pub after: Ui,
    /// With those that the app got to only after the answer.
    pub presses: Vec<Press>,
    pub motions: Vec<Point>,
    pub has_crashed: bool,
}

impl Report {
    /// `None` if the call succeeded.
    pub fn code(&self) -> Option<Code> {
        self.answer.as_ref()?.as_ref().err().map(|error| error.code)
    }

    /// Whether it says that its target is not there, and leaves no doubt of that.
    pub fn says_absent(&self) -> bool {
        let is_sure = |error: &Error| error.code == Code::ElementNotFound && !error.message.contains("could be read");
        matches!(&self.answer, Some(Err(error)) if is_sure(error))
    }

    pub fn pressed(&self) -> Vec<&str> {
        self.presses.iter().map(|press| &*press.on).collect()
    }
}

struct Person<'a> {
    app: &'a App,
    questions: Cell<u32>,
    standing_answers: StandingAnswers,
}

#[async_trait(?Send)]
impl Overseer for Person<'_> {
    async fn limits(&self) -> Result<Limits> {
        Ok(Limits { ceiling: Level::L3, is_host_ceiling: false, mode: Mode::Working, is_unwatched: false })
    }

    async fn ask(&self, question: Question) -> Result<Choice, Refusal> {
        self.app.log(|| format!("person: {}", question.text));
        self.questions.update(|count| count + 1);
        sleep(ms(self.app.traits.thinking)).await;
        Ok(if self.app.traits.allows { Choice::AllowOnce } else { Choice::Refuse })
    }

    fn standing_answers(&self) -> &StandingAnswers {
        &self.standing_answers
    }

    fn announce(&self, text: &str) {
        self.app.state().judged = text.into();
    }

    fn masked(&self, text: &str) -> String {
        text.into()
    }
}

pub fn path_of(points: i32) -> Vec<Point> {
    (0..points).map(|at| Point::new(300 + 4 * at, 150 + 20 * (at % 2))).collect()
}

async fn click(actor: &Actor<'_>, app: &App, target: Target<'_>) -> Result<Delivered> {
    match app.traits.takes_input {
        true => Ok(actions::pointer::click(actor, &Spot::Element(target), Button::Left, &[], 1).await?.1),
        false => Ok(actions::request::press(actor, &target).await?.1),
    }
}

async fn act(actor: &Actor<'_>, app: &App, action: &Action) -> Result<Delivered> {
    let named = |name: &str| Target::parse(name, None);
    let set = async |target: &str, value: String| {
        let args = SetValue { target: target.into(), value, window: None, secret: false, kind: None };
        Ok::<_, Error>(widgets::set_value(actor, &named(target)?, &args).await?.1)
    };
    match action {
        Action::Click(name) => click(actor, app, named(name)?).await,
        Action::ClickRef(name) => {
            let shown = actor.refs().show(&actor.finder().find(&named(name)?).await?);
            click(actor, app, Target::Ref(shown.reference)).await
        }
        Action::Tick(on) => set("Subscribe", on.to_string()).await,
        Action::Fill(text) => set("Name", text.clone()).await,
        Action::Menu => {
            let window = actor.desktop().named_or_focused(None).await?;
            Ok(actions::menu::choose(actor, &window, &["Products", "Pricing"]).await?.1)
        }
        Action::Drag(points) => {
            let (start, end) = (Spot::Element(named("Save")?), Spot::Point(Point::new(700, 150)));
            let route = Route { start, path: path_of(*points), end, side: None };
            Ok(actions::drag::drag(actor, &route, Button::Left, &[]).await?.2)
        }
    }
}

pub async fn make(engine: &Engine, app: &App, call: &Call) -> Report {
    app.log(|| format!("CALL {call:?}"));
    let (before, began) = (app.state().ui.clone(), Instant::now());
    call.events.iter().for_each(|(at, event)| app.after(*at, Job::Event(*event)));
    let budget = match call.timeout {
        Some(timeout) => Budget::given(ms(timeout), Duration::ZERO),
        None => Budget::by_default(ms(DEFAULT_TIMEOUT)),
    };
    let person = Person { app, questions: Cell::new(0), standing_answers: StandingAnswers::default() };
    let gate = Gate::new(&person, &budget, None, None);
    let actor = Actor::new(Look::new(engine, app, &budget), &gate, None, true);
    let work = async {
        let delivered = Box::pin(act(&actor, app, &call.action)).await?;
        let after = app.state().ui.clone();
        actor.reaction().changes().await;
        Ok((delivered.delivery(), after))
    };
    let answer = budget.limit(Stage::Backstop, work).await;
    let questions = person.questions.get();
    let took = began.elapsed().as_millis() as u64 - u64::from(questions) * app.traits.thinking;
    app.log(|| format!("ANSWER {answer:?}"));
    let after = answer.iter().flatten().next().map_or_else(|| app.state().ui.clone(), |(_, after)| after.clone());
    let answer = answer.map(|answer| answer.map(|(delivery, _)| delivery));
    let has_crashed = app.state().has_crashed;
    app.drain().await;
    let mut state = app.state();
    let (presses, motions) = (std::mem::take(&mut state.presses), std::mem::take(&mut state.motions));
    Report { answer, progress: actor.progress(), took, questions, before, after, presses, motions, has_crashed }
}
