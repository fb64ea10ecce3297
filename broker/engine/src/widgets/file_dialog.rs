//! Answering a file dialog.

use std::path::{Path, PathBuf};

use aquarium_elements::{
    Found, Reach,
    file_dialog::{FileDialog, asks_for_options, replace_button},
    verify::Verdict,
};
use aquarium_protocols::{
    Code, Error, Result,
    element::State,
    keys::{Key, parse_keys},
    role::Role,
    selector::{Selector, Step},
    text::quote_short,
    tools::input::Button,
    window::WindowInfo,
};
use tokio::time::Instant;

use crate::{
    Actor, Delivered,
    actions::{
        Spot, Typist, focus,
        keyboard::press_named,
        outside,
        pointer::{click_on, stroke_and_finish},
        request, window,
    },
    gate::Purpose,
    observe::{Target, outcome_of, read_back, windows},
    ports::{FileKind, Request, Stroke},
    time::{
        self, Attempt, Limit,
        durations::{DIALOG_CLOSING, PATH_CHECK},
    },
};

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

fn check_paths(actor: &Actor<'_>, dialog: &FileDialog, paths: &[PathBuf]) -> Result<()> {
    if paths.len() > 1 && (dialog.saves() || paths.iter().any(|path| path.parent() != paths[0].parent())) {
        return Err(Error::invalid("a dialog saves one file, or opens several of one folder", "Give fewer paths."));
    }
    for path in paths {
        let needed = if dialog.saves() { path.parent().unwrap_or(path) } else { path };
        if actor.desktop().file(&dialog.window, needed).is_none() {
            let message = format!("{} does not exist, as far as the app can see", needed.display());
            return Err(Error::invalid(message, "Give a path that does. The dialog is still open."));
        }
    }
    Ok(())
}

async fn file_dialog_now(actor: &Actor<'_>, window: &WindowInfo) -> Result<Option<FileDialog>> {
    Ok(FileDialog::recognise(window, actor.trees().read(window.id, Reach::InView).await?))
}

async fn find_file_dialog(actor: &Actor<'_>) -> Result<Attempt<FileDialog>> {
    let all = actor.desktop().windows_to_search(None).await?;
    for window in &all {
        let tree = actor.trees().ready(window, Reach::InView).await?;
        // A terminal's title may say anything.
        let is_secondary = window.parent.is_some() || all.iter().filter(|it| it.pid == window.pid).count() > 1;
        let is_only_drawn = tree.is_none() && is_secondary;
        let mut dialog = FileDialog::recognise(window, tree).filter(|it| it.tree.is_some() || is_secondary);
        if dialog.is_none() && is_only_drawn {
            dialog = actor.pixels().fallback(window.id).await?.as_ref().and_then(FileDialog::recognise_drawn);
        }
        if let Some(dialog) = dialog {
            return Ok(Attempt::Done(dialog));
        }
    }
    let absent = windows::not_found("no file dialog is open", &all);
    Ok(Attempt::NotYet(Error { suggestion: "Open one first, as with agent_menu.".into(), ..absent }))
}

/// Returns the dialog, once it has closed or the app has gone on to ask for options.
pub async fn choose_files(actor: &Actor<'_>, paths: &[PathBuf]) -> Result<(WindowInfo, Delivered)> {
    let dialog = actor.waits().until(async || find_file_dialog(actor).await).await?;
    let (window, path) = (&dialog.window, &paths[0]);
    check_paths(actor, &dialog, paths)?;
    let overwrites = dialog.saves() && actor.desktop().file(window, path) == Some(FileKind::File);
    let overwriting = format!("overwrite {}", quote_short(&path.to_string_lossy(), 200));
    if overwrites {
        outside::authorize(actor, overwriting, "Overwrite", window).await?;
    }
    window::focus(actor, window).await?;
    let before = actor.desktop().windows().await?;
    fill_in(actor, &dialog, paths).await?;
    // Accepting a folder may only have gone into it.
    let is_folder = actor.desktop().file(window, path) == Some(FileKind::Folder);
    let closing =
        async |limit| actor.clock().retry(limit, async || has_closed(actor, window, &before, overwrites).await).await;
    let has_closed_at_once = is_folder && closing(Limit::after(DIALOG_CLOSING)).await?.is_done();
    if is_folder && !has_closed_at_once {
        accept_open_folder(actor, window, path).await?;
    }
    if !has_closed_at_once && !closing(Limit::Deadline).await?.is_done() {
        let message = format!("{} did not accept that, and is still open", window.label());
        return Err(Error::new(Code::ActionFailed, message, "Look at it: it may want another kind of file."));
    }
    let _ = actor.reaction().settle(actor.desktop().state().await?.focused.as_ref()).await;
    Ok((window.clone(), Delivered::of(Verdict::Unknown)))
}

/// Answers the question that a dialog has opened, if it has. `before` are the windows that were open before that.
async fn has_closed(
    actor: &Actor<'_>,
    dialog: &WindowInfo,
    before: &[WindowInfo],
    overwrites: bool,
) -> Result<Attempt<(), ()>> {
    let now = actor.desktop().windows().await?;
    let is_question = |it: &&WindowInfo| it.parent == Some(dialog.id) && before.iter().all(|old| old.id != it.id);
    if let Some(question) = now.iter().find(is_question) {
        if actor.trees().ready(question, Reach::InView).await?.as_ref().is_some_and(asks_for_options) {
            return Ok(Attempt::Done(()));
        }
        answer_question(actor, question, overwrites).await?;
    }
    Ok(Attempt::done_if(actor.desktop().window(dialog.id).await?.is_none(), ()))
}

async fn fill_in(actor: &Actor<'_>, dialog: &FileDialog, paths: &[PathBuf]) -> Result<()> {
    let folder = format!("{}/", paths[0].parent().unwrap_or(&paths[0]).display());
    match paths {
        [path] => {
            enter_path(actor, dialog, &path.to_string_lossy()).await?;
            keep_path_entered(actor, &dialog.window, path).await?;
        }
        _ if dialog.tree.is_none() => {
            let message = format!("{} has no tree, and so takes only one path", dialog.window.label());
            return Err(Error::new(Code::ActionNotSupported, message, "Give one, or click the files by x and y."));
        }
        _ => {
            enter_path(actor, dialog, &folder).await?;
            accept(actor, &dialog.window).await?;
            actor.waits().until(async || has_gone_to(actor, &dialog.window, Path::new(&folder)).await).await?;
            pick_rows(actor, &dialog.window, paths).await?;
        }
    }
    accept(actor, &dialog.window).await
}

/// A dialog that is still changing folders may drop the path, and would then accept something else.
async fn keep_path_entered(actor: &Actor<'_>, window: &WindowInfo, path: &Path) -> Result<()> {
    actor
        .waits()
        .until(async || {
            let Some(now) = file_dialog_now(actor, window).await?.filter(|now| now.tree.is_some()) else {
                return Ok(Attempt::Done(()));
            };
            let is_open_folder =
                async || Ok::<_, Error>(!now.saves() && has_gone_to(actor, window, path).await?.is_done());
            if now.holds(path)
                || (actor.desktop().file(window, path) == Some(FileKind::Folder) && is_open_folder().await?)
            {
                return Ok(Attempt::Done(()));
            }
            enter_path(actor, &now, &path.to_string_lossy()).await?;
            let message = format!("{} does not keep the path", window.label());
            Ok(Attempt::NotYet(Error::new(Code::ActionFailed, message, "Look at it. It is still open.")))
        })
        .await
}

/// The list that the dialog showed before may have files of the same names, so its rows do not tell.
async fn has_gone_to(actor: &Actor<'_>, dialog: &WindowInfo, folder: &Path) -> Result<Attempt<()>> {
    let tree = actor.required_tree(dialog, Reach::InView).await?;
    let names_it = |it: Found| match it.role {
        Role::Button => it.name == file_name(folder),
        Role::Combobox => it.value.as_ref().is_some_and(|shown| Path::new(shown) == folder),
        _ => false,
    };
    let message = format!("{} did not go to {}", dialog.label(), folder.display());
    let stuck = Error::new(Code::ActionFailed, message, "Go there, and click the files with ctrl.");
    Ok(if tree.all().any(names_it) { Attempt::Done(()) } else { Attempt::NotYet(stuck) })
}

async fn enter_path(actor: &Actor<'_>, dialog: &FileDialog, path: &str) -> Result<()> {
    let location_keys = dialog.tree.as_ref().map_or(Some("ctrl+l"), |tree| tree.profile.acting.location_keys);
    let description = "enter a path";
    let has_field = dialog.field().is_some_and(|field| field.is(State::Focused));
    if let Some(keys) = location_keys.filter(|_| !has_field) {
        if !path.ends_with('/') && actor.desktop().file(&dialog.window, path.as_ref()) == Some(FileKind::Folder) {
            // Among the recent files, a dialog takes no folder.
            press_named(actor, "alt+Home", description, Purpose::Preparation).await?;
        }
        press_named(actor, keys, description, Purpose::Preparation).await?;
    }
    // A path that is handed over whole brings up no list of completions.
    if let Some(field) = file_dialog_now(actor, &dialog.window).await?.and_then(|now| now.field()) {
        focus::give(actor, &field).await?;
        if request::set(actor, &field, Request::SetText(path.into())).await? {
            return read_back(actor, &field, async |now| Ok(now.value.as_deref() == Some(path))).await.map(drop);
        }
    }
    let mut typist = Typist::new(actor, description, Purpose::Main);
    typist.press(&parse_keys("ctrl+a")?).await?;
    if !typist.insert(path).await? {
        typist.type_text(path).await?;
    }
    typist.finish().await;
    // Drops what completion has added.
    press_named(actor, "Delete", description, Purpose::Main).await.map(drop)
}

async fn pick_rows(actor: &Actor<'_>, dialog: &WindowInfo, paths: &[PathBuf]) -> Result<()> {
    let id = dialog.id.to_string();
    let tree = actor.required_tree(dialog, Reach::InView).await?;
    let is_a_file = |it: &Found| {
        !it.name.is_empty() && actor.desktop().file(dialog, &paths[0].with_file_name(&it.name)) == Some(FileKind::File)
    };
    if !tree.all().any(|it| matches!(it.role, Role::Table | Role::Tree) || (it.is_row() && is_a_file(&it))) {
        let message = format!("{} does not describe its files, and so takes only one path", dialog.label());
        return Err(Error::new(Code::ActionNotSupported, message, "Give one, or click the files by x and y."));
    }
    for (index, path) in paths.iter().enumerate() {
        let selector = Selector(vec![Step { name: Some(file_name(path)), ..Step::default() }]);
        let modifiers = if index == 0 { Vec::new() } else { vec![Key::CTRL] };
        let click = Stroke::Click { button: Button::Left, modifiers, is_repeat: false };
        actor.tables().forget_searches();
        stroke_and_finish(actor, &Spot::Element(Target::Selector(selector, Some(&id))), "click", click, Purpose::Main)
            .await?;
    }
    let Some(tree) = actor.trees().read(dialog.id, Reach::Everything).await? else { return Ok(()) };
    let is_selected = |it: Found| it.is(State::Selected);
    let row_of = |path: &PathBuf| tree.all().find(|it| it.role != Role::Button && it.name == file_name(path));
    if paths.iter().filter_map(row_of).any(|row| !row.self_and_ancestors().any(is_selected)) {
        let message = format!("{} takes only one file", dialog.label());
        return Err(Error::new(Code::ActionFailed, message, "Give one path. The dialog is still open."));
    }
    Ok(())
}

async fn accept(actor: &Actor<'_>, window: &WindowInfo) -> Result<()> {
    let Some(now) = actor.desktop().window(window.id).await? else { return Ok(()) };
    let dialog = file_dialog_now(actor, window).await?;
    let (field, button) = dialog.map(|it| (it.field(), it.accept_button())).unwrap_or_default();
    // GTK's field may draw its completions at any moment, and not as a popup. A click would only close them.
    let needs_enter =
        field.as_ref().is_some_and(|it| it.is(State::Focused) && it.profile.acting.location_keys.is_some());
    if !needs_enter && !now.popups.is_empty() {
        close_completions(actor, window, field).await?;
    }
    match button {
        Some(button) if needs_enter => _ = outcome_of(actor, &button, async |now| Ok(!now.is(State::Disabled))).await?,
        Some(button) => return click_on(actor, &button, Purpose::Main).await.map(drop),
        // A dialog ignores Enter until it has looked at the path, and nothing says when that is.
        None => time::sleep_until(Instant::now() + PATH_CHECK, Some("for the dialog to check the path")).await,
    }
    press_named(actor, "Enter", "accept the dialog", Purpose::Main).await.map(drop)
}

/// Accepts the folder that a dialog has gone into. If a file is selected there, the dialog would take that file.
async fn accept_open_folder(actor: &Actor<'_>, window: &WindowInfo, folder: &Path) -> Result<()> {
    let Some(tree) = actor.trees().read(window.id, Reach::InView).await? else { return accept(actor, window).await };
    let is_its_file = |it: Found| !it.name.is_empty() && actor.desktop().file(window, &folder.join(&it.name)).is_some();
    let mut selected = tree.all().filter(|it| it.is_row() && it.is(State::Selected));
    if selected.any(|row| row.self_and_descendants().any(is_its_file)) {
        let message = format!("{} has gone into that folder, and wants a file", window.label());
        return Err(Error::new(Code::ActionFailed, message, "Give a file's path. The dialog is still open."));
    }
    keep_path_entered(actor, window, folder).await?;
    accept(actor, window).await
}

/// Escape may close the field too, or the whole dialog.
async fn close_completions(actor: &Actor<'_>, window: &WindowInfo, field: Option<Found>) -> Result<()> {
    press_named(actor, "Escape", "close the completions", Purpose::Preparation).await?;
    let is_intact = match field {
        Some(field) => actor.finder().reread(&field).await?.is_some_and(|now| now.value == field.value),
        None => actor.desktop().window(window.id).await?.is_some(),
    };
    let message = format!("{} dropped the path when its completions were closed", window.label());
    if is_intact { Ok(()) } else { Err(Error::new(Code::ActionFailed, message, "Look at the windows.")) }
}

/// Only the overwriting that the gate has already judged is agreed to.
async fn answer_question(actor: &Actor<'_>, question: &WindowInfo, overwrites: bool) -> Result<()> {
    let tree = actor.trees().ready(question, Reach::InView).await?;
    if let Some(button) = tree.as_ref().and_then(replace_button).filter(|_| overwrites) {
        request::cover_click(actor, &button).await?;
        return click_on(actor, &button, Purpose::Main).await.map(drop);
    }
    let words = match &tree {
        Some(tree) => format!(": {}", quote_short(&aquarium_elements::text::of(&tree.root()).text, 300)),
        None => String::new(),
    };
    let message = format!("the dialog has opened {}{words}", question.label());
    Err(Error::new(Code::ActionFailed, message, "Look at it, and answer it.").with("window", question))
}
