//! The `computer` tool. Each action is a call of one of our own tools, and passes the gate as that.

use std::{cell::Cell, time::Duration};

use aquarium_engine::ports::Held;
use aquarium_protocols::{
    Point, Rect, Result,
    answer::Answer,
    keys::parse_key,
    tools::{
        Call, Common, Invocation, Kind, Observe,
        computer::{Action, Computer, Delegated},
    },
};
use serde_json::{Value, json};

use super::{Context, Done, batch::after_earlier_steps};
use crate::base::picture::{Shot, encode::scaled};

/// Anthropic's API shrinks a picture with a longer side or more pixels than these, and the model's coordinates then miss.
const LONGEST_SIDE: f64 = 1568.0;
const MOST_PIXELS: f64 = 1_150_000.0;

/// The factor at which a picture of an area is as large as it may be.
fn filling(area: Rect) -> f64 {
    let (width, height) = (f64::from(area.width), f64::from(area.height));
    (LONGEST_SIDE / width.max(height)).min((MOST_PIXELS / (width * height)).sqrt())
}

/// What a screenshot will be, before there is one.
fn first_shot(screen: Rect) -> Shot {
    let [width, height] = [screen.width, screen.height].map(|side| scaled(side as u32, filling(screen).min(1.0)));
    Shot { area: screen, width, height, window: None }
}

struct Delegator<'a, 'c> {
    context: &'a Context<'c>,
    /// The picture that coordinates are pixels of.
    shot: Shot,
    has_delivered: Cell<bool>,
}

impl Delegator<'_, '_> {
    async fn call(&self, tool: &str, args: Value) -> Result<Answer> {
        self.run(Invocation::parse(tool, &args)?).await
    }

    async fn picture(&self, args: Value, factor: Option<f64>) -> Result<Answer> {
        let mut invocation = Invocation::parse("screenshot", &args)?;
        if let Call::Screenshot(screenshot) = &mut invocation.call {
            screenshot.factor = factor;
        }
        self.run(invocation).await
    }

    async fn run(&self, mut invocation: Invocation) -> Result<Answer> {
        let context = self.context;
        if invocation.tool.kind == Kind::Acts {
            invocation.common = Common { observe: Some(Observe::None), ..context.common.clone() };
        }
        let answer = (context.run_step)(invocation)
            .await
            .map_err(|error| after_earlier_steps(error, self.has_delivered.get()))?;
        self.has_delivered.update(|so_far| so_far || answer.data.get("delivery").is_some());
        Ok(answer)
    }

    async fn point(&self, given: Option<&[f64]>) -> Result<Point> {
        match given {
            Some(&[x, y]) => self.shot.to_screen(x, y),
            _ => Ok(self.context.actor.desktop().state().await?.pointer),
        }
    }

    async fn call_at(&self, tool: &str, given: Option<&[f64]>, mut args: Value) -> Result<Answer> {
        let point = self.point(given).await?;
        (args["x"], args["y"]) = (point.x.into(), point.y.into());
        self.context.session.screenshots.borrow_mut().mean_the_screen();
        self.call(tool, args).await
    }

    async fn screenshot(&self) -> Result<Answer> {
        let mut answer = self.picture(json!({}), Some(filling(self.shot.area).min(1.0))).await?;
        self.context.session.screenshots.borrow_mut().use_last_for_computer_tool();
        // The rest would be about `image`, which this tool sees to.
        answer.text = format!("screenshot, {}x{}", answer.data["width"], answer.data["height"]);
        Ok(answer)
    }

    async fn zoom(&self, region: &[f64]) -> Result<Answer> {
        let zoom = f64::from(self.shot.area.width) / f64::from(self.shot.width);
        let edge = |index: usize| region.get(index).map_or(0, |given| (given * zoom).clamp(-1e6, 1e6).round() as i32);
        let [left, top, right, bottom] = std::array::from_fn(edge);
        let area = Rect::new(left, top, right - left, bottom - top);
        let factor = area.intersection(self.shot.area).map(filling);
        let mut answer = self.picture(json!({"region": [area.x, area.y, area.width, area.height]}), factor).await?;
        answer.text =
            "that region, as large as a picture may be; coordinates stay those of the whole screenshot".into();
        Ok(answer)
    }

    /// The caller has asked for time itself to pass.
    async fn sleep(&self, seconds: Option<f64>) {
        self.context
            .actor
            .budget()
            .excluding(tokio::time::sleep(Duration::from_secs_f64(seconds.unwrap_or_default())))
            .await;
    }

    async fn hold(&self, args: &Computer) -> Result<Answer> {
        let (session, text) = (self.context.session, args.text.as_deref().unwrap_or_default());
        let mut keys: Vec<&str> = text.split(['+', ' ']).filter(|name| !name.is_empty()).collect();
        keys.extend(text.trim_end().ends_with('+').then_some("+"));
        let held = keys.iter().map(|name| parse_key(name).map(Held::Key)).collect::<Result<Vec<_>>>()?;
        scopeguard::defer! {
            for held in &held {
                session.holds.release_one(*held);
            }
        }
        let hold = async |key: &str, state: &str| self.call("hold", json!({"key": key, "state": state})).await;
        for key in &keys {
            hold(key, "down").await?;
        }
        self.sleep(args.duration).await;
        for key in keys.iter().rev() {
            hold(key, "up").await?;
        }
        Ok(Answer::new(json!({}), format!("held {text}")))
    }

    async fn act(&self, args: &Computer) -> Result<Answer> {
        let (at, modifiers) = (args.coordinate.as_deref(), args.modifiers());
        let click = async |button: &str, count: u8| {
            self.call_at("click", at, json!({"button": button, "count": count, "modifiers": modifiers})).await
        };
        match args.action {
            Action::LeftClick => click("left", 1).await,
            Action::RightClick => click("right", 1).await,
            Action::MiddleClick => click("middle", 1).await,
            Action::DoubleClick => click("left", 2).await,
            Action::TripleClick => click("left", 3).await,
            Action::MouseMove => self.call_at("hover", at, json!({})).await,
            Action::LeftClickDrag => {
                let to = self.point(at).await?;
                self.call_at(
                    "drag",
                    args.start_coordinate.as_deref(),
                    json!({"to_x": to.x, "to_y": to.y, "modifiers": modifiers}),
                )
                .await
            }
            Action::LeftMouseDown | Action::LeftMouseUp => {
                if at.is_some() {
                    self.call_at("hover", at, json!({})).await?;
                }
                self.call("hold", json!({"button": "left", "state": if args.action == Action::LeftMouseDown { "down" } else { "up" }})).await
            }
            Action::Scroll if args.scroll_amount == Some(0) => self.call_at("hover", at, json!({})).await,
            Action::Scroll => {
                self.call_at(
                    "scroll",
                    at,
                    json!({"direction": args.scroll_direction, "amount": args.scroll_amount, "modifiers": modifiers}),
                )
                .await
            }
            Action::Type => self.call("type", json!({"text": args.text, "secret": args.secret})).await,
            Action::Key => self.call("key", json!({"keys": args.text, "count": args.repeat})).await,
            Action::HoldKey => self.hold(args).await,
            Action::Wait => {
                self.sleep(args.duration).await;
                Ok(Answer::new(json!({}), "waited"))
            }
            Action::Screenshot => self.screenshot().await,
            Action::Zoom => self.zoom(args.region.as_deref().unwrap_or_default()).await,
            Action::CursorPosition => {
                let (at, zoom) =
                    (self.point(None).await?, f64::from(self.shot.width) / f64::from(self.shot.area.width));
                let [x, y] = [at.x, at.y].map(|at| ((f64::from(at) + 0.5) * zoom) as i32);
                Ok(Answer::new(json!({"x": x, "y": y}), format!("X={x},Y={y}")))
            }
        }
    }
}

pub async fn run(context: &Context<'_>, args: &Computer) -> Result<Done<Delegated>> {
    let shot = context.session.screenshots.borrow().computer_tool_shot();
    let shot = shot.unwrap_or_else(|| first_shot(context.session.spec.screen()));
    let delegator = Delegator { context, shot, has_delivered: Cell::new(false) };
    let Answer { data, text, mut picture } = delegator.act(args).await?;
    let mut delegated = Delegated { own: data.as_object().cloned().unwrap_or_default(), screenshot: None };
    let only_looks = matches!(args.action, Action::Screenshot | Action::Zoom | Action::CursorPosition);
    // The agents that use this tool expect to see what came of each action.
    if !only_looks && context.common.observe != Some(Observe::None) {
        let shot = delegator.screenshot().await?;
        delegated.screenshot = Some(shot.data);
        picture = shot.picture;
    }
    Ok(Done::new(delegated, text).with_picture(picture))
}
