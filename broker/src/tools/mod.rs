//! Tool handlers. Each turns its arguments into calls of the engine, or of the host, and the result into its answer.

mod apps;
mod ask;
mod batch;
mod browser;
mod clipboard;
mod computer;
mod context;
pub mod cred;
pub mod desktop;
mod element;
pub mod files;
mod find;
mod gesture;
pub mod host;
mod keyboard;
mod launching;
mod lint;
mod logs;
mod notifications;
mod observe;
mod open;
mod pointer;
mod read;
mod screenshot;
mod session;
mod snapshot;
mod system;
mod tray;
mod wait;
mod windows;
mod wm;

pub use apps::installed as installed_apps;
use aquarium_protocols::{
    Result,
    answer::Answer,
    tools::{Arguments, Call},
};
pub use context::{Context, Done, HostContext, Session, Windows};
use futures_util::{FutureExt, future::LocalBoxFuture};
pub use observe::observed;
pub use open::open_for_the_person;
pub use wm::title_of as title_of_host_window;

type Run<'a, C> = Box<dyn FnOnce(&'a C) -> LocalBoxFuture<'a, Result<Answer>> + 'a>;

/// A tool runs in a session or on the host. One that needs a credential starts on the host and ends in a session.
#[derive(Default)]
pub struct Handler<'a> {
    pub in_session: Option<Run<'a, Context<'a>>>,
    pub on_host: Option<Run<'a, HostContext<'a>>>,
    /// On the host too, with the engine that reads the person's own apps.
    pub in_their_apps: Option<Run<'a, host::InApps<'a>>>,
}

/// The bound on `F` is what ties a handler to the answer that its tool declares.
fn bind<'a, C: 'a, A: Arguments, F>(args: &'a A, handler: fn(&'a C, &'a A) -> F) -> Option<Run<'a, C>>
where
    F: Future<Output = Result<Done<A::Answer>>> + 'a,
{
    Some(Box::new(move |context| async move { handler(context, args).await?.into_answer() }.boxed_local()))
}

/// The match has no catch-all, so a tool without a handler does not compile.
pub fn handler_of<'a>(call: &'a Call) -> Handler<'a> {
    let in_session = |run| Handler { in_session: run, ..Handler::default() };
    let on_host = |run| Handler { on_host: run, ..Handler::default() };
    let in_their_apps = |run| Handler { in_their_apps: run, ..Handler::default() };
    let with_credential = |name: &'a str, run| Handler {
        in_session: run,
        on_host: Some(Box::new(move |host| cred::host::relay(host, name).boxed_local())),
        in_their_apps: None,
    };
    match call {
        Call::Start(args) => in_session(bind(args, session::start)),
        Call::Stop(args) => in_session(bind(args, session::stop)),
        Call::Status(args) => in_session(bind(args, session::status)),
        Call::OpenApp(args) => in_session(bind(args, open::open)),
        Call::ListApps(args) => in_session(bind(args, apps::list)),
        Call::CloseApp(args) => in_session(bind(args, apps::close)),
        Call::Logs(args) => in_session(bind(args, logs::read)),
        Call::Lint(args) => in_session(bind(args, lint::run)),
        Call::ListWindows(args) => in_session(bind(args, windows::list)),
        Call::Window(args) => in_session(bind(args, windows::arrange)),
        Call::Screenshot(args) => in_session(bind(args, screenshot::take)),
        Call::Snapshot(args) => in_session(bind(args, snapshot::take)),
        Call::Find(args) => in_session(bind(args, find::find)),
        Call::Read(args) => in_session(bind(args, read::read)),
        Call::Wait(args) => in_session(bind(args, wait::wait)),
        Call::Locate(args) => in_session(bind(args, wait::locate)),
        Call::Click(args) => in_session(bind(args, pointer::click)),
        Call::Hover(args) => in_session(bind(args, pointer::hover)),
        Call::Scroll(args) => in_session(bind(args, pointer::scroll)),
        Call::Drag(args) => in_session(bind(args, pointer::drag)),
        Call::Type(args) => in_session(bind(args, keyboard::type_text)),
        Call::Key(args) => in_session(bind(args, keyboard::press)),
        Call::Hold(args) => in_session(bind(args, keyboard::hold)),
        Call::SetValue(args) => in_session(bind(args, element::set_value)),
        Call::Perform(args) => in_session(bind(args, element::perform)),
        Call::Menu(args) => in_session(bind(args, element::menu)),
        Call::SelectText(args) => in_session(bind(args, gesture::select_text)),
        Call::ChooseFile(args) => in_session(bind(args, gesture::choose_file)),
        Call::Clipboard(args) => in_session(bind(args, clipboard::run)),
        Call::Notifications(args) => in_session(bind(args, notifications::run)),
        Call::Tray(args) => in_session(bind(args, tray::run)),
        Call::Batch(args) => in_session(bind(args, batch::run)),
        Call::AskUser(args) => in_session(bind(args, ask::ask)),
        Call::Computer(args) => in_session(bind(args, computer::run)),
        Call::BrowserOpen(args) => in_session(bind(args, browser::tools::open)),
        Call::BrowserEval(args) => in_session(bind(args, browser::tools::eval)),
        Call::BrowserScreenshot(args) => in_session(bind(args, browser::tools::screenshot)),
        Call::CredList(args) => on_host(bind(args, cred::host::list)),
        Call::CredAutofill(args) => with_credential(&args.cred, bind(args, cred::session::autofill)),
        Call::CredExec(args) => on_host(bind(args, cred::host::exec)),
        Call::CredInject(args) => with_credential(&args.cred, bind(args, cred::session::inject)),
        Call::FilesRead(args) => on_host(bind(args, files::read)),
        Call::FilesList(args) => on_host(bind(args, files::list)),
        Call::FilesFind(args) => on_host(bind(args, files::find)),
        Call::FilesWrite(args) => on_host(bind(args, files::write)),
        Call::FilesMkdir(args) => on_host(bind(args, files::make_folder)),
        Call::FilesMove(args) => on_host(bind(args, files::rename)),
        Call::FilesDelete(args) => on_host(bind(args, files::delete)),
        Call::FilesDownload(args) => on_host(bind(args, files::download)),
        Call::DesktopNotify(args) => on_host(bind(args, desktop::notify)),
        Call::DesktopConfirm(args) => on_host(bind(args, desktop::confirm)),
        Call::DesktopOpen(args) => on_host(bind(args, desktop::open)),
        Call::DesktopClipboardRead(args) => on_host(bind(args, desktop::read_clipboard)),
        Call::DesktopClipboardWrite(args) => on_host(bind(args, desktop::write_clipboard)),
        Call::WmListWindows(args) => on_host(bind(args, wm::list_windows)),
        Call::WmListWorkspaces(args) => on_host(bind(args, wm::list_workspaces)),
        Call::WmListOutputs(args) => on_host(bind(args, wm::list_outputs)),
        Call::WmFocusWindow(args) => on_host(bind(args, wm::focus_window)),
        Call::WmFocusWorkspace(args) => on_host(bind(args, wm::focus_workspace)),
        Call::WmMoveWindow(args) => on_host(bind(args, wm::move_window)),
        Call::WmCloseWindow(args) => on_host(bind(args, wm::close_window)),
        Call::WmOpenApp(args) => on_host(bind(args, wm::open_app)),
        Call::HostListApps(args) => in_their_apps(bind(args, host::list_apps)),
        Call::HostSnapshot(args) => in_their_apps(bind(args, host::snapshot)),
        Call::HostFind(args) => in_their_apps(bind(args, host::find)),
        Call::HostRead(args) => in_their_apps(bind(args, host::read)),
        Call::HostWait(args) => in_their_apps(bind(args, host::wait)),
        Call::HostScreenshot(args) => on_host(bind(args, host::screenshot::take)),
        Call::HostClick(args) => in_their_apps(bind(args, host::click)),
        Call::HostSetValue(args) => in_their_apps(bind(args, host::set_value)),
        Call::HostPerform(args) => in_their_apps(bind(args, host::perform)),
        Call::HostMenu(args) => in_their_apps(bind(args, host::menu)),
        Call::SystemStatus(args) => on_host(bind(args, system::status)),
        Call::SystemServices(args) => on_host(bind(args, system::systemd::services)),
        Call::SystemServiceStatus(args) => on_host(bind(args, system::systemd::service)),
        Call::SystemJournal(args) => on_host(bind(args, system::systemd::journal)),
        Call::SystemNetwork(args) => on_host(bind(args, system::network)),
        Call::SystemPackages(args) => on_host(bind(args, system::packages::list)),
        Call::SystemPackageInfo(args) => on_host(bind(args, system::packages::info)),
        Call::SystemPackageInstall(args) => on_host(bind(args, system::packages::install)),
    }
}

#[cfg(test)]
mod tests {
    use aquarium_protocols::tools::{Invocation, TOOLS};
    use serde_json::{Map, Value, json};

    #[test]
    fn a_tools_handler_runs_where_its_toolset_does() {
        let sample = |name: &str, schema: &Value| match (name, schema["type"].as_str()) {
            ("steps", _) => json!([{"tool": "agent_list_windows"}]),
            ("url", _) => json!("http://127.0.0.1/"),
            ("call", _) => json!("count"),
            _ if schema["enum"].is_array() => schema["enum"][0].clone(),
            (_, Some("array")) => json!(["a"]),
            (_, Some("integer")) => json!(1),
            _ => json!("a"),
        };
        for tool in TOOLS {
            let is_needed = |name: &str| tool.requires(name) || ["target", "to_target", "role", "key"].contains(&name);
            let needed = tool.properties().filter(|(name, _)| is_needed(name));
            let mut args: Map<_, _> = needed.map(|(name, schema)| (name.into(), sample(name, schema))).collect();
            args.entry("role").and_modify(|role| *role = "button".into());
            let call = Invocation::parse(tool.name, &args.into())
                .unwrap_or_else(|error| panic!("{}: {error}", tool.name))
                .call;
            let handler = super::handler_of(&call);
            let runs_on_host = handler.on_host.is_some() || handler.in_their_apps.is_some();
            assert_eq!(runs_on_host, tool.set.needs_no_session(), "{}", tool.name);
            assert!(runs_on_host || handler.in_session.is_some());
        }
    }
}
