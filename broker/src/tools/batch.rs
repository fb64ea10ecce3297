//! Several tools in one call. Each step passes the gate and is logged as a call of its own.

use aquarium_protocols::{
    Delivery, Result,
    answer::{Answer, envelope},
    tools::{Kind, Observe, flow::Batch, screen::Screenshot},
};
use serde_json::json;

use crate::dispatch::{self, Context};

pub async fn run(context: &Context<'_>, args: &Batch) -> Result<Answer> {
    let mut answer = Answer::new(json!({}), "");
    let mut results = Vec::new();
    let outer = &context.shared;
    for (index, step) in args.steps.iter().enumerate() {
        let mut invocation = step.invocation()?;
        let (tool, own) = (invocation.tool, &mut invocation.shared);
        own.intent = own.intent.take().or_else(|| outer.intent.clone());
        own.timeout_ms = own.timeout_ms.or(outer.timeout_ms);
        own.observe = own.observe.or(outer.observe.filter(|observe| *observe == Observe::None));
        if outer.reversible == Some(false) && tool.kind == Kind::Acts {
            own.reversible = Some(false);
        }
        let outcome = match own.session.as_ref().filter(|name| **name != context.session.spec.name) {
            Some(_) => Err(aquarium_protocols::Error::invalid(
                "a batch runs within one session",
                "Give session to the batch, not to a step.",
            )),
            None => dispatch::run(context.session, invocation, context.caller, context.asker, true).await,
        };
        results.push(envelope(tool.name, &outcome));
        match outcome {
            Ok(done) => {
                if done.data.get("delivery").is_some() {
                    context.delivery.set(Delivery::DeliveredUnverified);
                }
                answer.add_line(format!("{}. {}", index + 1, done.text));
                answer.picture = done.picture.or(answer.picture);
            }
            Err(mut error) => {
                let earlier =
                    if index > 0 { format!("\nthe steps before it ran:\n{}", answer.text) } else { String::new() };
                error.message = format!("step {} ({}): {}{earlier}", index + 1, tool.name, error.message);
                let error = error.with("step", index + 1).with("results", results);
                return Err(if index > 0 { error.never_retry() } else { error });
            }
        }
    }
    if outer.observe == Some(Observe::Screenshot) {
        let shot = super::screenshot::take(context, &Screenshot::default()).await?;
        answer.add_line(&shot.text);
        answer.set("screenshot", shot.data);
        answer.picture = shot.picture;
    }
    answer.set("results", results);
    Ok(answer)
}
