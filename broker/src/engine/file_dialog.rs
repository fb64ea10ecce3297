//! Answering a file dialog.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use aquarium_elements::{
    Found, Reach,
    effect::{self, Effect},
    file_dialog::{FileDialog, asks_for_options, replace_button},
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

use super::{Attempt, Delivered, Driver, Spot, Target, input::Stroke, windows};
use crate::{policy::Purpose, source::Request};

const CLOSING: Duration = Duration::from_millis(800);
const PATH_CHECK: Duration = Duration::from_millis(300);

/// A path as the dialog's own process sees it, which may be in a sandbox.
fn seen_by(window: &WindowInfo, path: &Path) -> PathBuf {
    let root = window.pid.map(|pid| PathBuf::from(format!("/proc/{pid}/root"))).filter(|root| root.exists());
    root.unwrap_or_else(|| "/".into()).join(path.strip_prefix("/").unwrap_or(path))
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

fn check_paths(dialog: &FileDialog, paths: &[PathBuf]) -> Result<()> {
    if paths.len() > 1 && (dialog.saves() || paths.iter().any(|path| path.parent() != paths[0].parent())) {
        return Err(Error::invalid("a dialog saves one file, or opens several of one folder", "Give fewer paths."));
    }
    for path in paths {
        let needed = if dialog.saves() { path.parent().unwrap_or(path) } else { path };
        if !seen_by(&dialog.window, needed).exists() {
            let message = format!("{} does not exist, as far as the app can see", needed.display());
            return Err(Error::invalid(message, "Give a path that does. The dialog is still open."));
        }
    }
    Ok(())
}

impl Driver<'_> {
    async fn file_dialog_now(&self, window: &WindowInfo) -> Result<Option<FileDialog>> {
        Ok(FileDialog::recognise(window, self.tree(window.id, Reach::InView).await?))
    }

    async fn find_file_dialog(&self) -> Result<Attempt<FileDialog>> {
        let all = self.windows_to_search(None).await?;
        for window in &all {
            let tree = self.ready_tree(window, Reach::InView).await?;
            // A terminal's title may say anything.
            let is_secondary = window.parent.is_some() || all.iter().filter(|it| it.pid == window.pid).count() > 1;
            if let Some(dialog) = FileDialog::recognise(window, tree).filter(|it| it.tree.is_some() || is_secondary) {
                return Ok(Attempt::Done(dialog));
            }
        }
        let absent = windows::not_found("no file dialog is open", &all);
        Ok(Attempt::NotYet(Error { suggestion: "Open one first, as with agent_menu.".into(), ..absent }))
    }

    /// Returns the dialog, once it has closed or the app has gone on to ask for options.
    pub async fn choose_files(&self, paths: &[PathBuf]) -> Result<(WindowInfo, Delivered)> {
        let dialog = self.until(async || self.find_file_dialog().await).await?;
        let (window, path) = (&dialog.window, &paths[0]);
        check_paths(&dialog, paths)?;
        let overwrites = dialog.saves() && seen_by(window, path).is_file();
        let overwriting = format!("overwrite {}", quote_short(&path.to_string_lossy(), 200));
        if overwrites {
            let piece = self.piece(overwriting, &Effect::of_command("Overwrite"), Purpose::Main, Some(window));
            self.foresee(&piece).await?;
        }
        self.focus_window(window).await?;
        let before = self.windows().await?;
        self.deadline.allowing_for(self.fill_in(&dialog, paths)).await?;
        let mut watch = self.watch();
        let mut accept_again_at = seen_by(window, path).is_dir().then(|| Instant::now() + CLOSING);
        while self.window(window.id).await?.is_some() {
            let now = self.windows().await?;
            let is_question =
                |it: &&WindowInfo| it.parent == Some(window.id) && before.iter().all(|old| old.id != it.id);
            if let Some(question) = now.iter().find(is_question) {
                if self.ready_tree(question, Reach::InView).await?.as_ref().is_some_and(asks_for_options) {
                    break;
                }
                self.answer_question(question, overwrites).await?;
            } else if let Some(at) = accept_again_at {
                if !watch.next_before(at).await {
                    accept_again_at = None;
                    self.accept_open_folder(window, path).await?;
                }
            } else if !watch.next().await {
                let message = format!("{} did not accept that, and is still open", window.label());
                return Err(Error::new(Code::ActionFailed, message, "Look at it: it may want another kind of file."));
            }
        }
        let focused = self.look(|desktop| desktop.focused_window()).await?;
        self.settle(focused.as_ref()).await;
        Ok((window.clone(), Delivered::RECEIVED))
    }

    async fn fill_in(&self, dialog: &FileDialog, paths: &[PathBuf]) -> Result<()> {
        let folder = format!("{}/", paths[0].parent().unwrap_or(&paths[0]).display());
        match paths {
            [path] => {
                self.enter_path(dialog, &path.to_string_lossy()).await?;
                self.keep_path_entered(&dialog.window, path).await?;
            }
            _ if dialog.tree.is_none() => {
                let message = format!("{} has no tree, and so takes only one path", dialog.window.label());
                return Err(Error::new(Code::ActionNotSupported, message, "Give one, or click the files by x and y."));
            }
            _ => {
                self.enter_path(dialog, &folder).await?;
                self.accept(&dialog.window).await?;
                self.until(async || self.has_gone_to(&dialog.window, Path::new(&folder)).await).await?;
                self.pick_rows(&dialog.window, paths).await?;
            }
        }
        self.accept(&dialog.window).await
    }

    /// A dialog that is still changing folders may drop the path, and would then accept something else.
    async fn keep_path_entered(&self, window: &WindowInfo, path: &Path) -> Result<()> {
        self.until(async || {
            let Some(now) = self.file_dialog_now(window).await?.filter(|now| now.tree.is_some()) else {
                return Ok(Attempt::Done(()));
            };
            let is_open_folder = async || {
                Ok::<_, Error>(!now.saves() && matches!(self.has_gone_to(window, path).await?, Attempt::Done(())))
            };
            if now.holds(path) || (seen_by(window, path).is_dir() && is_open_folder().await?) {
                return Ok(Attempt::Done(()));
            }
            self.enter_path(&now, &path.to_string_lossy()).await?;
            let message = format!("{} does not keep the path", window.label());
            Ok(Attempt::NotYet(Error::new(Code::ActionFailed, message, "Look at it. It is still open.")))
        })
        .await
    }

    /// Files of the same names may be in the list that it showed before.
    async fn has_gone_to(&self, dialog: &WindowInfo, folder: &Path) -> Result<Attempt<()>> {
        let tree = self.required_tree(dialog, Reach::InView).await?;
        let names_it = |it: Found| match it.role {
            Role::Button => it.name == file_name(folder),
            Role::Combobox => it.value.as_ref().is_some_and(|shown| Path::new(shown) == folder),
            _ => false,
        };
        let message = format!("{} did not go to {}", dialog.label(), folder.display());
        let stuck = Error::new(Code::ActionFailed, message, "Go there, and click the files with ctrl.");
        Ok(if tree.all().any(names_it) { Attempt::Done(()) } else { Attempt::NotYet(stuck) })
    }

    async fn enter_path(&self, dialog: &FileDialog, path: &str) -> Result<()> {
        let location_keys = dialog.tree.as_ref().map_or(Some("ctrl+l"), |tree| tree.profile.acting.location_keys);
        let description = "enter a path";
        let has_field = dialog.field().is_some_and(|field| field.is(State::Focused));
        if let Some(keys) = location_keys.filter(|_| !has_field) {
            if !path.ends_with('/') && seen_by(&dialog.window, path.as_ref()).is_dir() {
                // Among the recent files, a dialog takes no folder.
                self.press_named("alt+Home", description.into(), Purpose::Preparation).await?;
            }
            self.press_named(keys, description.into(), Purpose::Preparation).await?;
        }
        // A path that is handed over whole brings up no list of completions.
        if let Some(field) = self.file_dialog_now(&dialog.window).await?.and_then(|now| now.field()) {
            self.give_focus(&Target::known(&field)).await?;
            if self.set_by_request(&field, Request::SetText(path.into())).await? {
                return self.read_back(&field, async |now| Ok(now.value.as_deref() == Some(path))).await.map(drop);
            }
        }
        let mut typist = self.typist(description, Purpose::Main);
        typist.press(&parse_keys("ctrl+a")?).await?;
        if !typist.insert(path).await? {
            typist.type_text(path).await?;
        }
        typist.finish().await;
        // Drops what completion has added.
        self.press_named("Delete", description.into(), Purpose::Main).await.map(drop)
    }

    async fn pick_rows(&self, dialog: &WindowInfo, paths: &[PathBuf]) -> Result<()> {
        let id = dialog.id.to_string();
        let tree = self.required_tree(dialog, Reach::InView).await?;
        let is_a_file =
            |it: &Found| !it.name.is_empty() && seen_by(dialog, &paths[0].with_file_name(&it.name)).is_file();
        if !tree.all().any(|it| matches!(it.role, Role::Table | Role::Tree) || (it.is_row() && is_a_file(&it))) {
            let message = format!("{} does not describe its files, and so takes only one path", dialog.label());
            return Err(Error::new(Code::ActionNotSupported, message, "Give one, or click the files by x and y."));
        }
        for (index, path) in paths.iter().enumerate() {
            let selector = Selector(vec![Step { name: Some(file_name(path)), ..Step::default() }]);
            let modifiers = if index == 0 { Vec::new() } else { vec![Key::CTRL] };
            let click = Stroke::Click { button: Button::Left, modifiers, is_repeat: false };
            self.searched_lists.borrow_mut().clear();
            self.stroke_and_finish(
                &Spot::Element(Target::Selector(selector, Some(&id))),
                "click",
                click,
                Purpose::Main,
            )
            .await?;
        }
        let Some(tree) = self.tree(dialog.id, Reach::Everything).await? else { return Ok(()) };
        let is_selected = |it: Found| it.is(State::Selected);
        let row_of = |path: &PathBuf| tree.all().find(|it| it.role != Role::Button && it.name == file_name(path));
        if paths.iter().filter_map(row_of).any(|row| !row.self_and_ancestors().any(is_selected)) {
            let message = format!("{} takes only one file", dialog.label());
            return Err(Error::new(Code::ActionFailed, message, "Give one path. The dialog is still open."));
        }
        Ok(())
    }

    async fn accept(&self, window: &WindowInfo) -> Result<()> {
        let Some(now) = self.window(window.id).await? else { return Ok(()) };
        let dialog = self.file_dialog_now(window).await?;
        let (field, button) = dialog.map(|it| (it.field(), it.accept_button())).unwrap_or_default();
        // Such a field may draw its completions at any moment, as no popup. A click would only close them.
        let needs_enter =
            field.as_ref().is_some_and(|it| it.is(State::Focused) && it.profile.acting.location_keys.is_some());
        if !needs_enter && !now.popups.is_empty() {
            self.close_completions(window, field).await?;
        }
        match button {
            Some(button) if needs_enter => {
                _ = self.await_reading(&button, async |now| Ok(!now.is(State::Disabled))).await?
            }
            Some(button) => return self.click_on(&button, Purpose::Main).await.map(drop),
            // A dialog ignores Enter until it has looked at the path, and nothing says when that is.
            None => self.sleep_until(Instant::now() + PATH_CHECK, "for the dialog to check the path").await,
        }
        self.press_named("Enter", "accept the dialog".into(), Purpose::Main).await.map(drop)
    }

    /// Accepting a folder's path may only have gone into it. A file that is selected there was not asked for.
    async fn accept_open_folder(&self, window: &WindowInfo, folder: &Path) -> Result<()> {
        let Some(tree) = self.tree(window.id, Reach::InView).await? else { return self.accept(window).await };
        let is_its_file = |it: Found| !it.name.is_empty() && seen_by(window, &folder.join(&it.name)).exists();
        let mut selected = tree.all().filter(|it| it.is_row() && it.is(State::Selected));
        if selected.any(|row| row.self_and_descendants().any(is_its_file)) {
            let message = format!("{} has gone into that folder, and wants a file", window.label());
            return Err(Error::new(Code::ActionFailed, message, "Give a file's path. The dialog is still open."));
        }
        self.keep_path_entered(window, folder).await?;
        self.accept(window).await
    }

    /// Escape may close the field too, or the whole dialog.
    async fn close_completions(&self, window: &WindowInfo, field: Option<Found>) -> Result<()> {
        self.press_named("Escape", "close the completions".into(), Purpose::Preparation).await?;
        let is_intact = match field {
            Some(field) => self.reread(&field).await?.is_some_and(|now| now.value == field.value),
            None => self.window(window.id).await?.is_some(),
        };
        let message = format!("{} dropped the path when its completions were closed", window.label());
        if is_intact { Ok(()) } else { Err(Error::new(Code::ActionFailed, message, "Look at the windows.")) }
    }

    /// Only the overwriting that the gate has already judged is agreed to.
    async fn answer_question(&self, question: &WindowInfo, overwrites: bool) -> Result<()> {
        let tree = self.ready_tree(question, Reach::InView).await?;
        if let Some(button) = tree.as_ref().and_then(replace_button).filter(|_| overwrites) {
            let (description, effect) = (format!("click {}", button.label()), effect::activated(&button));
            self.gate.cover(&self.piece(description, &effect, Purpose::Main, Some(question)));
            return self.click_on(&button, Purpose::Main).await.map(drop);
        }
        let words = match &tree {
            Some(tree) => format!(": {}", quote_short(&aquarium_elements::text::of(&tree.root()).text, 300)),
            None => String::new(),
        };
        let message = format!("the dialog has opened {}{words}", question.label());
        Err(Error::new(Code::ActionFailed, message, "Look at it, and answer it.").with("window", question))
    }
}
