//! Apps' notifications.

use aquarium_engine::{
    Delivered,
    actions::outside::{self, Command},
};
use aquarium_protocols::{
    Code, Error, Result,
    selector::loose_name,
    text::quote_short,
    tools::flow::{Inbox, Notification, NotificationAction, Notifications},
};

use super::{Context, Done, context::lines_or};

/// The key of the action that a click on the notification itself stands for.
const DEFAULT_KEY: &str = "default";

pub(super) fn line(notification: &Notification) -> String {
    let Notification { id, app, summary, body, buttons, .. } = notification;
    let buttons: String = buttons.iter().map(|button| format!(" [{}]", quote_short(button, 40))).collect();
    format!("{id} from {}: {} {}{buttons}", quote_short(app, 40), quote_short(summary, 120), quote_short(body, 300))
}

/// Those of the apps that the agent may see, oldest first.
pub(super) fn visible(context: &Context<'_>) -> Vec<Notification> {
    let mut all = context.session.notifications.list();
    all.retain(|notification| context.session.oversight.allowed_apps.admits_process(notification.sender));
    all
}

async fn invoke(context: &Context<'_>, notification: &Notification, wanted: Option<&str>) -> Result<Delivered> {
    let name = wanted.unwrap_or(DEFAULT_KEY);
    let is_only = wanted.is_none() && notification.keys.len() == 1;
    let mut buttons = notification.keys.iter().zip(&notification.buttons);
    let button = buttons.find(|(key, label)| is_only || *key == name || loose_name(label) == loose_name(name));
    let (key, label) = button.ok_or_else(|| {
        let message = format!("notification {} has no button {}", notification.id, quote_short(name, 40));
        Error::new(Code::ActionNotSupported, message, format!("It is: {}", line(notification)))
    })?;
    let actor = context.actor;
    let window = actor.desktop().windows().await?.into_iter().find(|window| window.pid == notification.sender);
    let description =
        format!("press {} on the notification {}", quote_short(label, 40), quote_short(&notification.summary, 60));
    let pressing = context.session.notifications.close(notification.id, Some(key));
    let command = Command { name: label, question: Some(format!("{}\n{}", notification.summary, notification.body)) };
    let ((), delivered) = outside::deliver(actor, description, Some(command), window.as_ref(), pressing).await?;
    let _ = actor.reaction().settle(window.as_ref()).await;
    Ok(delivered)
}

async fn dismiss(context: &Context<'_>, notifications: &[Notification]) -> Result<Delivered> {
    let description = match notifications {
        [only] => format!("dismiss notification {}", only.id),
        _ => "dismiss the notifications".into(),
    };
    let dismissing = async {
        for notification in notifications {
            context.session.notifications.close(notification.id, None).await?;
        }
        Ok(visible(context).iter().filter(|left| notifications.iter().any(|it| it.id == left.id)).count())
    };
    let (left, delivered) = outside::deliver(context.actor, description, None, None, dismissing).await?;
    Ok(delivered.compared(0, left))
}

pub async fn run(context: &Context<'_>, args: &Notifications) -> Result<Done<Inbox>> {
    let all = visible(context);
    let named = || {
        all.iter().find(|it| Some(it.id) == args.id).ok_or_else(|| {
            let message = format!("there is no notification {}", args.id.unwrap_or_default());
            Error::new(Code::NotificationNotFound, message, "List the notifications to see their ids.")
        })
    };
    let delivered = match args.action.unwrap_or_default() {
        NotificationAction::List => None,
        NotificationAction::Dismiss => Some(dismiss(context, std::slice::from_ref(named()?)).await?),
        NotificationAction::DismissAll => Some(dismiss(context, &all).await?),
        NotificationAction::Invoke => Some(invoke(context, named()?, args.button.as_deref()).await?),
    };
    let notifications = visible(context);
    let text = lines_or(&notifications, line, "no notifications");
    let done = Done::new(Inbox { notifications }, text);
    Ok(match delivered {
        Some(delivered) => done.delivered(delivered),
        None => done,
    })
}
