//! `host_screenshot`, and whether the picture might show what is hidden from the agent.

use aquarium_protocols::{
    Code, Error, Rect, Refusal, Result,
    text::quote_short,
    tools::{
        host,
        screen::{Captured, Screenshot},
    },
};

use super::{not_on_host, running};
use crate::{
    base::picture::{
        self,
        encode::{EncodeOptions, encode},
    },
    host::{
        bus, display,
        screenshot::Camera,
        x11::{self, Shown},
    },
    policy::hidden_apps::{HiddenApps, is_viewer_title, names_of},
    tools::{Done, HostContext, screenshot::cropped, wm},
};

/// The way to take a picture, and the windows that show, if the desktop lists them.
pub(super) async fn screen() -> Result<(Camera, Option<Vec<Shown>>)> {
    if display::required()?.iter().any(|(name, _)| *name == "DISPLAY") {
        return Ok((Camera::X11, Some(x11::windows().await?)));
    }
    Ok(wm::screen().await?.map_or((Camera::Portal, None), |(corner, shown)| (Camera::Screencopy(corner), Some(shown))))
}

/// What a picture of `area` might show that the agent may not see. The agent's own client is no secret from it.
async fn risk(context: &HostContext<'_>, area: Option<Rect>) -> Result<Option<&'static str>> {
    let hidden = HiddenApps::new(&context.settings.outside.host_exclude);
    let (_, Some(shown)) = screen().await? else {
        return Ok(Some("a hidden app, since the desktop does not say what shows"));
    };
    let is_hidden = |it: &Shown| {
        it.app_id.split(' ').any(|name| hidden.hides_name(name))
            || it.pid.is_some_and(|pid| hidden.hides_process(pid))
            || is_viewer_title(&it.title)
    };
    let is_in_picture =
        |it: &Shown| it.bounds.zip(area).is_none_or(|(bounds, area)| bounds.intersection(area).is_some());
    // An app may be hidden by the name that it gives itself, or show a prompt that is no window.
    let apps = match running::host(context).await {
        Ok(host) => host.seat(context.budget).all_apps().await?,
        Err(_) => Vec::new(),
    };
    let mut by_name = apps.iter().filter(|app| app.is_hidden && app.shows_something_hidden).map(|app| app.listed.pid);
    let may_be_in_picture = |pid: u32| {
        let mut own = shown.iter().filter(|it| it.pid == Some(pid)).peekable();
        own.peek().is_none() || own.any(is_in_picture)
    };
    if shown.iter().any(|it| is_hidden(it) && is_in_picture(it)) || by_name.any(may_be_in_picture) {
        return Ok(Some("a hidden app"));
    }
    Ok(bus::may_show_a_notification().await.then_some("a notification"))
}

async fn ask(context: &HostContext<'_>, risk: &str) -> Result<()> {
    let asked = context.gate.ask_to_look(&format!("take a picture of your screen, which might show {risk}")).await;
    asked.map_err(|error| match error.details.get("reason") == Some(&serde_json::json!(Refusal::NobodyToAsk)) {
        true => Error::refused(
            Refusal::Excluded,
            format!("the picture might show {risk}, and the person cannot be asked"),
            "Read the app with host_snapshot, or ask the person to run `aquarium view` and answer there.",
        ),
        false => error,
    })
}

/// Where the windows that a caller has named are. `None` if the desktop does not tell.
async fn place_of(
    context: &HostContext<'_>,
    shown: &[Shown],
    app: Option<&str>,
    window: Option<&str>,
) -> Result<Option<Rect>> {
    let host = running::host(context).await;
    let described = async {
        let seat = host.as_ref().ok()?.seat(context.budget);
        let pid = seat.confine(app, window).await;
        let title = if pid.is_ok() && window.is_some() {
            Some(seat.look().desktop().named_or_focused(window).await.ok()?.title)
        } else {
            None
        };
        Some(pid.map(|pid| (pid, title)))
    };
    let has = |whole: &str, part: &str| whole.to_lowercase().contains(&part.to_lowercase());
    let own: Vec<&Shown> = match described.await {
        Some(Ok((pid, title))) => shown
            .iter()
            .filter(|it| it.pid == Some(pid) && title.as_ref().is_none_or(|title| *title == it.title))
            .collect(),
        Some(Err(error)) if matches!(error.code, Code::AmbiguousTarget | Code::PolicyDenied) => return Err(error),
        // It may have no tree, which is the usual reason to want its picture.
        _ => {
            let is_of = |it: &Shown, app: &str| {
                has(&it.app_id, app)
                    || it
                        .pid
                        .is_some_and(|pid| pid.to_string() == app || names_of(pid).iter().any(|name| has(name, app)))
            };
            shown
                .iter()
                .filter(|it| app.is_none_or(|app| is_of(it, app)) && window.is_none_or(|title| has(&it.title, title)))
                .collect()
        }
    };
    if own.is_empty() {
        let message =
            format!("{} does not show on the person's screen", quote_short(window.or(app).unwrap_or_default(), 60));
        return Err(Error::new(
            Code::WindowNotFound,
            message,
            "No window is raised for you. Read it with host_snapshot.",
        ));
    }
    Ok(own.iter().filter_map(|it| it.bounds).reduce(Rect::union))
}

pub async fn take(
    context: &HostContext<'_>,
    host::Screenshot { app, args }: &host::Screenshot,
) -> Result<Done<Captured>> {
    context.gate.check_is_not_paused().await?;
    if args.target.is_some() || args.marks || args.pointer {
        return Err(not_on_host("a picture with target, marks or pointer"));
    }
    of_screen(context, app.as_deref(), args).await
}

pub(super) async fn of_screen(
    context: &HostContext<'_>,
    app: Option<&str>,
    args: &Screenshot,
) -> Result<Done<Captured>> {
    let ((camera, shown), is_named) = (screen().await?, app.is_some() || args.window.is_some());
    let area = match (args.region.as_deref(), &shown) {
        (Some(&[x, y, width, height]), _) => Some(Rect::new(x, y, width, height)),
        (_, Some(shown)) if is_named => place_of(context, shown, app, args.window.as_deref()).await?,
        _ => None,
    };
    let known_risk = risk(context, area).await?;
    if let Some(risk) = known_risk {
        ask(context, risk).await?;
    }
    let whole = camera.capture().await?;
    // Something may have come up meanwhile.
    if let Some(risk) = risk(context, area).await?.filter(|risk| Some(*risk) != known_risk) {
        ask(context, risk).await?;
    }
    context.gate.check_is_not_paused().await?;
    let outside = || Error::invalid("that is outside the screen", format!("The screen is {}.", whole.area));
    let pixels = cropped(&whole, area.unwrap_or(whole.area)).ok_or_else(outside)?;
    let options = EncodeOptions {
        format: args.format,
        max_width: args.max_width.map(|it| it as u32),
        must_fit_client: context.caller.fit_pictures,
    };
    let taken = pixels.area;
    let encoded = tokio::task::spawn_blocking(move || encode(&pixels, options)).await.map_err(Error::internal)??;
    let path = args.name.as_ref().map(|name| picture::save_named(".host", name, &encoded.picture)).transpose()?;
    let (path, width, height) = (path.map(|path| path.display().to_string()), encoded.width, encoded.height);
    let notes = [
        (is_named && area.is_none()).then(|| "the desktop does not say where that is, so this is all of it".into()),
        path.as_ref().map(|path| format!("saved as {path}")),
    ];
    let image_scale = f64::from(width) / f64::from(taken.width);
    let captured =
        Captured { image: "host".into(), width, height, origin: taken.origin(), image_scale, path, marks: None };
    let text = format!("screenshot of {taken} on the person's screen, {width}x{height}");
    Ok(Done::new(captured, text).with_lines(notes.into_iter().flatten()).with_picture(Some(encoded.picture)))
}
