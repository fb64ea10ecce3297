//! Turns what a person does in a viewer into steps that name elements. It sees each input before the app does.

use std::time::Duration;

use aquarium_elements::{Found, Reach};
use aquarium_engine::Look;
use aquarium_protocols::{
    Point, Rect, feed::PersonInput, keys::Key, role::Role, tools::input::Button, window::WindowInfo,
};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::{
    format::{Arguments, TracedStep},
    portable,
    secrets::Secrets,
    transcript::{Lead, Transcript, with},
};

const DOUBLE_CLICK_TIME: Duration = Duration::from_millis(400);
/// A hand that moves by less than this has stayed in its place.
const TREMBLE: i32 = 6;
const NOTCH: i32 = 120;

#[derive(Default)]
pub struct Scribe {
    transcript: Transcript,
    secrets: Secrets,
    pointer: Point,
    modifiers: Vec<Key>,
    /// Where the button that is down was pressed.
    pressed_at: Option<Place>,
    last_click: Option<(Place, Instant)>,
    /// The combo box whose list is open.
    combo_box: Option<Place>,
    edit: Option<Edit>,
    wheel: Point,
}

#[derive(Clone)]
struct Place {
    point: Point,
    window: Option<WindowInfo>,
    node: Option<Found>,
    /// A target, or else pixels.
    args: Arguments,
    is_repeat: bool,
}

/// A field that is being changed. Only the value that it ends with is recorded.
struct Edit {
    field: Found,
    args: Arguments,
    is_secret: bool,
    /// In case the field cannot be read. Of a secret, this says only that there was one.
    typed: Option<String>,
}

fn is_near(point: Point, other: Point) -> bool {
    Rect::new(other.x, other.y, 1, 1).grown_by(TREMBLE).contains(point)
}

fn takes_a_line(node: &Found) -> bool {
    node.is_editable() && !node.is_text_area() && matches!(node.role, Role::Textbox | Role::SpinButton | Role::Combobox)
}

/// The names from the menu bar down to an item, if its menus are its ancestors.
fn menu_path(item: &Found) -> Option<String> {
    let mut names: Vec<String> =
        item.self_and_ancestors().filter(|it| it.role.is_menu_item()).map(|it| it.name.clone()).collect();
    names.reverse();
    let is_whole = names.len() > 1 && item.ancestors().any(|above| above.role == Role::MenuBar);
    (is_whole && names.iter().all(|name| !name.is_empty() && !name.contains('>'))).then(|| names.join(" > "))
}

async fn naming(look: &Look<'_>, node: &Found) -> Arguments {
    let mut args = with(Arguments::new(), json!({"target": look.refs().show(node).reference}));
    portable::rename(look, None, &mut args).await;
    args
}

async fn place_at(look: &Look<'_>, point: Point) -> Place {
    let (window, node) = look.witness().aim_at(point).await.map(|aim| (aim.window, aim.element)).unwrap_or_default();
    // On a canvas or a bare panel, where the pointer was is all that counts.
    let is_meant = |node: &Found| {
        node.is_interactive()
            || node.is_row()
            || (node.role.is_static_text() || node.role == Role::Image) && !node.name.is_empty()
    };
    let mut node = node.filter(|node| is_meant(node) && node.role != Role::Canvas);
    if let Some(item) = node.as_mut().filter(|node| node.role.is_menu_item()) {
        // Only the whole tree shows whether it has a submenu.
        look.trees().read_details();
        let whole = look.trees().read(item.window().id, Reach::Everything).await.ok().flatten();
        *item = whole.and_then(|tree| tree.find(&item.id)).unwrap_or_else(|| item.clone());
    }
    let args = match &node {
        Some(node) => naming(look, node).await,
        None => with(Arguments::new(), json!(point)),
    };
    Place { point, window, node, args, is_repeat: false }
}

impl Scribe {
    pub fn count(&self) -> usize {
        self.transcript.steps.len()
    }

    /// The selector of what is at a point, and where that is.
    pub async fn identify(look: &Look<'_>, point: Point) -> Option<(String, Rect)> {
        let place = place_at(look, point).await;
        Some((place.args.get("target")?.as_str()?.into(), place.node?.visible?))
    }

    pub async fn finish(&mut self, look: &Look<'_>) -> Vec<TracedStep> {
        self.end_edit(look).await;
        std::mem::take(&mut self.transcript).steps
    }

    pub fn note_opened(&mut self, command: &[String]) {
        self.transcript.add("open", with(Arguments::new(), json!({"command": command})));
    }

    pub async fn note(&mut self, look: &Look<'_>, input: &PersonInput) {
        match *input {
            PersonInput::Move(point) => self.pointer = point,
            PersonInput::Button { down: true, .. } => self.note_press(look).await,
            PersonInput::Button { button, down: false } => self.note_release(look, button).await,
            PersonInput::Wheel { x, y } => self.note_wheel(look, Point::new(x, y)).await,
            PersonInput::Key { key, down } if key.is_modifier() => {
                self.modifiers.retain(|held| *held != key);
                self.modifiers.extend(down.then_some(key));
            }
            PersonInput::Key { key, down: true } => self.note_key(look, key).await,
            PersonInput::Key { down: false, .. } => {}
            PersonInput::Text(ref text) | PersonInput::Paste(ref text) => self.note_text(look, text).await,
            PersonInput::ReleaseAll => self.modifiers.clear(),
        }
    }

    /// Adds a step that checks the element under the pointer as it is now. False if there is none.
    pub async fn assert_here(&mut self, look: &Look<'_>) -> bool {
        self.end_edit(look).await;
        look.reaction().catch_up_with_the_person().await;
        let Place { node: Some(node), args, .. } = place_at(look, self.pointer).await else { return false };
        let is_named = args["target"].as_str().is_some_and(|selector| !selector.contains("[id="));
        let has_words = node.value.is_some() || (node.role.is_static_text() && !is_named);
        let expected = match look.elements().whole_text(&node).await {
            _ if node.role.is_checkable() => json!({"state": if node.is_on() { "checked" } else { "unchecked" }}),
            Ok(own) if has_words && own.doubt.is_none() && !self.is_secret(&node) => json!({"equals": own.text}),
            _ => Value::Null,
        };
        self.transcript.add("wait", with(args, expected));
        true
    }

    fn is_secret(&self, node: &Found) -> bool {
        self.secrets.fields_in(&node.tree).iter().any(|field| field.id == node.id)
    }

    fn modifier_names(&self) -> Vec<String> {
        self.modifiers.iter().filter_map(|key| key.name()).collect()
    }

    async fn note_press(&mut self, look: &Look<'_>) {
        // A look would take so long that the app saw two single clicks.
        let is_quick =
            |(last, at): &(Place, Instant)| at.elapsed() < DOUBLE_CLICK_TIME && is_near(last.point, self.pointer);
        if let Some((last, _)) = self.last_click.take().filter(is_quick) {
            self.pressed_at = Some(Place { is_repeat: true, ..last });
            return;
        }
        look.reaction().catch_up_with_the_person().await;
        let place = place_at(look, self.pointer).await;
        let is_in_edit =
            self.edit.as_ref().zip(place.node.as_ref()).is_some_and(|(edit, node)| edit.field.id == node.id);
        if !is_in_edit {
            self.end_edit(look).await;
        }
        let turned = |node: &&Found| matches!(node.role, Role::Slider | Role::SpinButton) && !is_in_edit;
        if let Some(field) = place.node.as_ref().filter(turned) {
            self.edit = Some(Edit { field: field.clone(), args: place.args.clone(), is_secret: false, typed: None });
        }
        self.pressed_at = Some(place);
    }

    async fn note_release(&mut self, look: &Look<'_>, button: Button) {
        let Some(start) = self.pressed_at.take() else { return };
        let modifiers = Some(self.modifier_names()).filter(|names| !names.is_empty());
        let how = json!({"button": Some(button).filter(|it| *it != Button::Left), "modifiers": modifiers});
        let is_click = is_near(start.point, self.pointer);
        if (start.is_repeat || !is_click) && self.note_selection(look, &start).await {
            self.last_click = is_click.then(|| (start, Instant::now()));
        } else if start.is_repeat {
            self.transcript.repeat_click();
            self.last_click = Some((start, Instant::now()));
        } else if is_click {
            let is_plain = self.note_click(&start, how);
            self.last_click = is_plain.then(|| (start, Instant::now()));
        } else if self.edit.is_none() {
            self.note_drag(look, start, how).await;
        }
    }

    /// Says whether a second click would make it a double one.
    fn note_click(&mut self, place: &Place, how: Value) -> bool {
        let (args, transcript) = (with(place.args.clone(), how), &mut self.transcript);
        let combo_box = self.combo_box.take().filter(|_| transcript.is_leading_to(Lead::Choice));
        let Some(node) = place.node.as_ref().filter(|_| args == place.args) else {
            transcript.add("click", args);
            return true;
        };
        let is_listed = (node.popup.is_some() || node.is_in_drawn_list()) && !node.name.is_empty();
        let own_combo_box = node.self_and_ancestors().find(|it| it.role == Role::Combobox && !takes_a_line(node));
        if let Some(combo_box) = combo_box.filter(|_| is_listed) {
            transcript.drop_leading(Lead::Choice);
            transcript.add("set", with(combo_box.args, json!({"value": node.name})));
        } else if own_combo_box.is_some_and(|it| it.id == node.id) {
            transcript.keep_leading();
            transcript.add_leading(Lead::Choice, "click", args);
            self.combo_box = Some(place.clone());
        } else if node.role.is_menu_item()
            && (node.opens_menu || node.ancestors().next().is_some_and(|it| it.role == Role::MenuBar))
        {
            transcript.add_leading(Lead::Choice, "click", args);
        } else if let Some(path) = menu_path(node).filter(|_| transcript.is_leading_to(Lead::Choice)) {
            transcript.drop_leading(Lead::Choice);
            transcript.add("menu", with(Arguments::new(), json!({"path": path})));
        } else if matches!(node.role, Role::Checkbox | Role::Switch) {
            transcript.add("set", with(args, json!({"value": (!node.is_on()).to_string()})));
        } else if takes_a_line(node) || node.role == Role::Slider {
            if self.edit.is_none() {
                transcript.keep_leading();
            }
            transcript.add_leading(Lead::Edit, "click", args);
            return true;
        } else {
            transcript.add("click", args);
            return !node.is_pressable();
        }
        false
    }

    /// Where in a text the pointer went would mean other words at another size. Says whether any are selected.
    async fn note_selection(&mut self, look: &Look<'_>, start: &Place) -> bool {
        let Some(field) = start.node.as_ref().filter(|node| node.role == Role::Textbox) else { return false };
        if self.is_secret(field) {
            return true;
        }
        look.reaction().catch_up_with_the_person().await;
        let text = look.elements().selected_text(field).await.map(|it| it.text).unwrap_or_default();
        if text.is_empty() {
            return false;
        }
        let args = with(start.args.clone(), json!({"text": text}));
        match takes_a_line(field) {
            true => self.transcript.add_leading(Lead::Edit, "select-text", args),
            false => self.transcript.add("select-text", args),
        }
        true
    }

    async fn note_drag(&mut self, look: &Look<'_>, start: Place, how: Value) {
        look.reaction().catch_up_with_the_person().await;
        let end = place_at(look, self.pointer).await;
        let [from, to] = [&start, &end].map(|place| place.window.as_ref());
        if from.zip(to).is_some_and(|(from, to)| from.id == to.id && from.bounds != to.bounds) {
            // Only the window has moved, and a script finds its elements wherever it is.
            return;
        }
        let is_same = start.node.as_ref().zip(end.node.as_ref()).is_some_and(|(from, to)| from.id == to.id);
        if is_same && start.node.as_ref().is_some_and(|node| node.is_pressable() || node.role.is_checkable()) {
            self.note_click(&start, how);
        } else if end.node.as_ref().is_some_and(|node| node.popup.is_some() && node.role.is_menu_item()) {
            self.note_click(&start, how);
            self.note_click(&end, Value::Null);
        } else {
            let to = match end.args.get("target").filter(|_| !is_same) {
                Some(target) => json!({"to_target": target}),
                None => json!({"to_x": end.point.x, "to_y": end.point.y}),
            };
            let from = if is_same { with(Arguments::new(), json!(start.point)) } else { start.args };
            self.transcript.add("drag", with(with(from, to), how));
        }
    }

    /// A script scrolls to its targets by itself, where they have names.
    async fn note_wheel(&mut self, look: &Look<'_>, turn: Point) {
        self.wheel = self.wheel.plus(turn);
        let notches = Point::new(self.wheel.x / NOTCH, self.wheel.y / NOTCH);
        self.wheel = Point::new(self.wheel.x % NOTCH, self.wheel.y % NOTCH);
        let direction = match (notches.x, notches.y) {
            (0, 0) => return,
            (_, ..=-1) => "up",
            (_, 1..) => "down",
            (..=-1, _) => "left",
            _ => "right",
        };
        let Ok(aim) = look.witness().aim_at(self.pointer).await else { return };
        match aim.element.filter(|node| node.role != Role::Canvas) {
            Some(field) if matches!(field.role, Role::Slider | Role::SpinButton | Role::Combobox) => {
                self.begin_edit(look, field).await;
            }
            Some(_) => {}
            None => {
                let args = with(with(Arguments::new(), json!(self.pointer)), json!({"direction": direction}));
                self.transcript.scroll(args, notches.x.unsigned_abs().max(notches.y.unsigned_abs()).into());
            }
        }
    }

    /// The element that a key would go to, and whether that takes a password.
    async fn focus(&self, look: &Look<'_>) -> (Option<Found>, bool) {
        look.reaction().catch_up_with_the_person().await;
        let tree =
            async { look.trees().read(look.desktop().named_or_focused(None).await?.id, Reach::InView).await }.await;
        let candidates = tree.iter().flatten().flat_map(|tree| tree.focus_candidates()).collect::<Vec<_>>();
        // A window that cannot be read may have a password field.
        let is_secret = tree.is_err()
            || candidates.iter().any(|node| self.is_secret(node))
            || look.desktop().state().await.map(|it| it.is_typing_secret) != Ok(false);
        (candidates.last().cloned(), is_secret)
    }

    async fn begin_edit(&mut self, look: &Look<'_>, field: Found) -> &mut Edit {
        if self.edit.as_ref().is_some_and(|edit| edit.field.id != field.id) {
            self.end_edit(look).await;
        }
        let edit = match self.edit.take() {
            Some(edit) => edit,
            None => Edit { args: naming(look, &field).await, is_secret: self.is_secret(&field), field, typed: None },
        };
        self.edit.insert(edit)
    }

    async fn note_text(&mut self, look: &Look<'_>, text: &str) {
        match self.focus(look).await {
            (Some(field), is_secret) if takes_a_line(&field) => {
                let edit = self.begin_edit(look, field).await;
                edit.is_secret |= is_secret;
                edit.typed.get_or_insert_default().push_str(if edit.is_secret { "" } else { text });
            }
            (focused, is_secret) => {
                self.end_edit(look).await;
                match focused {
                    _ if is_secret => self.transcript.type_secret(),
                    Some(node) if text == " " && !node.is_text_area() && node.role.is_control() => {
                        self.transcript.press("space")
                    }
                    _ => self.transcript.type_text(text),
                }
            }
        }
    }

    async fn note_key(&mut self, look: &Look<'_>, key: Key) {
        let Some(name) = key.name() else { return };
        let chord = [self.modifier_names(), vec![name]].concat().join("+");
        let edits = [Key::BACKSPACE, Key::DELETE, Key::LEFT, Key::RIGHT, Key::HOME, Key::END].contains(&key)
            || ["ctrl+a", "ctrl+v", "ctrl+z"].contains(&&*chord);
        let field = if edits { self.focus(look).await.0.filter(takes_a_line) } else { None };
        if let Some(field) = field {
            let edit = self.begin_edit(look, field).await;
            if edit.is_secret && chord == "ctrl+v" {
                edit.typed.get_or_insert_default();
            }
            return self.transcript.add_leading(Lead::Edit, "key", with(Arguments::new(), json!({"keys": chord})));
        }
        self.end_edit(look).await;
        if chord == "BackSpace" { self.transcript.press_backspace() } else { self.transcript.press(&chord) }
    }

    async fn end_edit(&mut self, look: &Look<'_>) {
        let Some(Edit { field, args, is_secret, typed }) = self.edit.take() else { return };
        look.reaction().catch_up_with_the_person().await;
        let now =
            look.finder().reread(&field).await.ok().flatten().filter(|now| now.value != field.value && !is_secret);
        let value = match now {
            Some(now) => look.elements().whole_text(&now).await.ok().map(|own| own.text),
            None => None,
        };
        match (value, typed) {
            (_, Some(_)) if is_secret => {
                self.transcript.drop_leading(Lead::Edit);
                self.transcript.add_secret("set", args, "value");
            }
            (Some(value), _) => {
                self.transcript.drop_leading(Lead::Edit);
                self.transcript.add("set", with(args, json!({"value": value})));
            }
            (None, Some(typed)) => self.transcript.type_text(&typed),
            (None, None) => self.transcript.keep_leading(),
        }
    }
}
