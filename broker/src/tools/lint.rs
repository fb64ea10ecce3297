//! What a reviewer would find in a window.

use aquarium_elements::Reach;
use aquarium_engine::{actions::tab_order, observe::lint};
use aquarium_protocols::{
    Code, Result,
    answer::Coverage,
    error::json_name,
    tools::health::{Check, Finding, Lint, Linted},
};

use super::{Context, Done, context::lines_or};

const MAX_DOUBTS: usize = 4;

pub async fn run(context: &Context<'_>, args: &Lint) -> Result<Done<Linted>> {
    let actor = context.actor;
    let window = actor.trees().window_to_read(args.window.as_deref()).await?;
    let _ = actor.reaction().settle(Some(&window)).await;
    let tree = actor.required_tree(&window, Reach::InView).await?;
    let mut review = lint::review(actor, &tree, args).await?;
    if args.has(Check::TabOrder) {
        match tab_order::review(actor, &tree, &mut review).await {
            Err(refusal) if refusal.code == Code::PolicyDenied && args.checks.is_empty() => {
                review.doubts.push(format!("Tab was not tried: {}", refusal.message))
            }
            tried => tried?,
        }
    }
    review.findings.sort_by_key(|(check, ..)| *check);
    let shown = review.findings.into_iter().map(|(check, node, message)| Finding {
        check,
        element: actor.refs().show(&node),
        message,
    });
    let findings: Vec<Finding> = shown.collect();
    let line = |it: &Finding| format!("{}: {} {}", json_name(it.check), it.element, it.message);
    let text = lines_or(&findings, line, &format!("no findings in {}", window.label()));
    review.doubts.truncate(MAX_DOUBTS);
    let coverage = Coverage::unless(Some(review.doubts.join("; ")).filter(|it| !it.is_empty()));
    let partial = coverage.reason.as_ref().map(|reason| format!("(incomplete: {reason})"));
    Ok(Done::new(Linted { findings, coverage }, text).with_lines(partial))
}
