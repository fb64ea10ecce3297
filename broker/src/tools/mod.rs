//! The tools. Each is a thin layer over `action` and `a11y`.

mod apps;
mod ask;
mod batch;
mod choose;
pub mod clipboard;
mod computer;
mod cred;
mod find;
mod keyboard;
mod menu;
pub mod notifications;
pub mod open;
mod perform;
mod pointer;
pub mod screenshot;
mod session;
mod set_value;
mod snapshot;
mod wait;
mod windows;

use aquarium_protocols::{Error, Result, answer::Answer, tools::Call};
use futures_util::{FutureExt, future::LocalBoxFuture};
use serde_json::json;

use crate::{a11y::Found, browser, dispatch::Context};

pub fn run<'a>(context: &'a Context<'a>, call: &'a Call) -> LocalBoxFuture<'a, Result<Answer>> {
    match call {
        Call::Start(args) => async { session::start(context, args) }.boxed_local(),
        Call::Stop(_) => async { Ok(session::stop(context)) }.boxed_local(),
        Call::Status(_) => async { Ok(session::status(context)) }.boxed_local(),
        Call::OpenApp(args) => open::open(context, args).boxed_local(),
        Call::ListApps(args) => apps::list(context, args).boxed_local(),
        Call::CloseApp(args) => apps::close(context, args).boxed_local(),
        Call::ListWindows(_) => windows::list(context).boxed_local(),
        Call::Window(args) => windows::arrange(context, args).boxed_local(),
        Call::Screenshot(args) => screenshot::take(context, args).boxed_local(),
        Call::Snapshot(args) => snapshot::take(context, args).boxed_local(),
        Call::Find(args) => find::find(context, args).boxed_local(),
        Call::Read(args) => find::read(context, args).boxed_local(),
        Call::Wait(args) => wait::wait(context, args).boxed_local(),
        Call::Click(args) => pointer::click(context, args).boxed_local(),
        Call::Hover(args) => pointer::hover(context, args).boxed_local(),
        Call::Scroll(args) => pointer::scroll(context, args).boxed_local(),
        Call::Drag(args) => pointer::drag(context, args).boxed_local(),
        Call::Type(args) => keyboard::type_text(context, args).boxed_local(),
        Call::Key(args) => keyboard::press(context, args).boxed_local(),
        Call::Hold(args) => keyboard::hold(context, args).boxed_local(),
        Call::SetValue(args) => set_value::set(context, args).boxed_local(),
        Call::Perform(args) => perform::perform(context, args).boxed_local(),
        Call::Menu(args) => menu::choose(context, args).boxed_local(),
        Call::Clipboard(args) => clipboard::run(context, args).boxed_local(),
        Call::Notifications(args) => notifications::run(context, args).boxed_local(),
        Call::Batch(args) => batch::run(context, args).boxed_local(),
        Call::Computer(args) => computer::run(context, args).boxed_local(),
        Call::AskUser(args) => ask::ask(context, args).boxed_local(),
        Call::BrowserOpen(args) => browser::tools::open(context, args).boxed_local(),
        Call::BrowserEval(args) => browser::tools::eval(context, args).boxed_local(),
        Call::BrowserScreenshot(args) => browser::tools::screenshot(context, args).boxed_local(),
        Call::CredAutofill(args) => cred::autofill(context, args).boxed_local(),
        Call::CredInject(args) => async { cred::inject(context, args) }.boxed_local(),
        _ => async { Err(Error::internal(format_args!("{} does not run in a session", context.tool.name))) }
            .boxed_local(),
    }
}

/// `set @k3f:e8 checkbox "Subscribe" [checked]`
fn element_answer(context: &Context<'_>, verb: &str, node: &Found) -> Answer {
    let element = context.session.a11y.refs.show(node);
    Answer::new(json!({"element": element}), format!("{verb} {element}"))
}
