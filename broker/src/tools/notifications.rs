//! Apps' notifications.

use aquarium_protocols::{
    Code, Error, Result,
    answer::Answer,
    selector::loose_name,
    text::quote_short,
    tools::flow::{NotificationAction, Notifications},
};
use serde_json::json;

use crate::{
    action::Input,
    dispatch::Context,
    policy::gate::{self, Deed},
    session::notifications::Notification,
};

/// The key of the action that a click on the notification itself stands for.
const DEFAULT_KEY: &str = "default";

pub fn is_visible(context: &Context<'_>, notification: &Notification) -> bool {
    context.session.policy.allowed_apps.admits_process(notification.sender)
}

pub fn line(notification: &Notification) -> String {
    let Notification { id, app, summary, body, buttons, .. } = notification;
    let buttons: String = buttons.iter().map(|button| format!(" [{}]", quote_short(button, 40))).collect();
    format!("{id} from {}: {} {}{buttons}", quote_short(app, 40), quote_short(summary, 120), quote_short(body, 300))
}

fn visible(context: &Context<'_>) -> Vec<Notification> {
    context.session.notifications.list().into_iter().filter(|it| is_visible(context, it)).collect()
}

fn button_of(notification: &Notification, wanted: Option<&str>) -> Result<(String, String)> {
    let mut buttons = notification.keys.iter().cloned().zip(notification.buttons.iter().cloned());
    let name = wanted.unwrap_or(DEFAULT_KEY);
    let is_only = wanted.is_none() && notification.keys.len() == 1;
    buttons.find(|(key, label)| is_only || key == name || loose_name(label) == loose_name(name)).ok_or_else(|| {
        let message = format!("notification {} has no button {}", notification.id, quote_short(name, 40));
        Error::new(Code::ActionNotSupported, message, format!("It is: {}", line(notification)))
    })
}

async fn close(context: &Context<'_>, notification: &Notification, button: Option<(String, String)>) -> Result<()> {
    let session = context.session;
    let description = match &button {
        Some((_, label)) => {
            format!("press {} on the notification {}", quote_short(label, 40), quote_short(&notification.summary, 60))
        }
        None => format!("dismiss notification {}", notification.id),
    };
    let deed = Deed { description, presses: button.iter().map(|(_, label)| label.as_str()).collect(), window: None };
    let permit = gate::permit(context, deed).await?;
    let window =
        session.windows().await?.into_iter().find(|window| button.is_some() && window.pid == notification.sender);
    let input = Input::begin(context, permit, window.as_ref()).await?;
    input.request(session.notifications.close(notification.id, button.as_ref().map(|(key, _)| key.as_str()))).await?
}

pub async fn run(context: &Context<'_>, args: &Notifications) -> Result<Answer> {
    let all = visible(context);
    let named = || {
        all.iter().find(|it| Some(it.id) == args.id).ok_or_else(|| {
            let message = format!("there is no notification {}", args.id.unwrap_or_default());
            Error::new(Code::NotificationNotFound, message, "List the notifications to see their ids.")
        })
    };
    match args.action.unwrap_or_default() {
        NotificationAction::List => {}
        NotificationAction::Dismiss => close(context, named()?, None).await?,
        NotificationAction::Invoke => {
            close(context, named()?, Some(button_of(named()?, args.button.as_deref())?)).await?
        }
        NotificationAction::DismissAll => {
            for notification in &all {
                close(context, notification, None).await?;
            }
        }
    }
    let left = visible(context);
    let text =
        if left.is_empty() { "no notifications".into() } else { left.iter().map(line).collect::<Vec<_>>().join("\n") };
    Ok(Answer::new(json!({"notifications": left}), text))
}
