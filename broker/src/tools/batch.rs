//! Several tools in one call. Each step passes the gate and is logged as a call of its own.

use aquarium_protocols::{
    Delivery, Error, Result,
    answer::{Answer, envelope},
    tools::{
        Invocation, Kind, Observe,
        flow::{Batch, Results},
        screen::Screenshot,
    },
};

use super::{Context, Done, screenshot};

async fn run_step(context: &Context<'_>, mut step: Invocation) -> Result<Answer> {
    let (outer, own) = (context.common, &mut step.common);
    if own.session.as_ref().is_some_and(|name| *name != context.session.spec.name) {
        return Err(Error::invalid("a batch runs within one session", "Give session to the batch, not to a step."));
    }
    own.intent = own.intent.take().or_else(|| outer.intent.clone());
    own.timeout_ms = own.timeout_ms.or(outer.timeout_ms);
    own.observe = own.observe.or(outer.observe.filter(|observe| *observe == Observe::None));
    if outer.reversible == Some(false) && step.tool.kind == Kind::Acts {
        own.reversible = Some(false);
    }
    (context.run_step)(step).await
}

/// An error of a later step must not say that nothing was delivered.
pub(super) fn after_earlier_steps(error: Error, have_delivered: bool) -> Error {
    match error.disposition.delivery {
        Delivery::NotDelivered if have_delivered => error.after(Delivery::DeliveredUnverified),
        _ => error,
    }
}

pub async fn run(context: &Context<'_>, args: &Batch) -> Result<Done<Results>> {
    let mut done = Done::new(Results { results: Vec::new(), screenshot: None }, "");
    let mut have_delivered = false;
    for (number, step) in (1..).zip(&args.steps) {
        let step = step.invocation()?;
        let tool = step.tool.name;
        let outcome = run_step(context, step).await;
        done.data.results.push(envelope(tool, &outcome));
        let answer = match outcome {
            Ok(answer) => answer,
            Err(mut error) => {
                error.message = format!("step {number} ({tool}): {}", error.message);
                if number > 1 {
                    error.message += &format!("\nthe steps before it ran:\n{}", done.text);
                    error = after_earlier_steps(error, have_delivered).never_retry();
                }
                return Err(error.with("step", number).with("results", done.data.results));
            }
        };
        have_delivered |= answer.data.get("delivery").is_some();
        done.picture = answer.picture.or(done.picture);
        done = done.with_lines([format!("{number}. {}", answer.text)]);
    }
    if context.common.observe == Some(Observe::Screenshot) {
        let shot = screenshot::take(context, &Screenshot::default()).await;
        let shot = shot.map_err(|error| after_earlier_steps(error, have_delivered))?;
        done.data.screenshot = Some(shot.data);
        done = done.with_lines([shot.text]).with_picture(shot.picture);
    }
    Ok(done)
}
