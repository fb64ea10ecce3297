//! What a profile can say about a toolkit. Each `DEFAULT` describes a toolkit that follows the AT-SPI specification.

use std::time::Duration;

use aquarium_protocols::role::Role;

use super::Launch;
use crate::{
    build::vocabulary::Ancestry,
    raw::{Coordinates, Flags, RawNode, RawRole},
};

/// What an app says that it is.
#[derive(Clone, Default)]
pub struct AppIdentity {
    /// In lower case.
    pub toolkit: String,
    pub version: String,
    /// The file name of its program.
    pub program: String,
    /// The id that it gives the window which is being read. Empty unless [`Reading::has_kinds_of_window`].
    pub window: String,
}

pub struct Profile {
    pub name: &'static str,
    pub recognises: fn(&AppIdentity) -> bool,
    pub launch: Launch,
    pub placement: Placement,
    pub reading: Reading,
    pub acting: Acting,
}

/// Where the positions in a popup count from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PopupOrigin {
    /// From the window, as if the popup had opened where the app asked.
    Window,
    /// From the popup's own surface. One object stands for both a menu item and the menu that it opens.
    Surface,
    /// From the screen. Only a menu's items tell which popup they are in, by being as wide as it is.
    SurfaceOfItems,
    /// From the object that fills the popup's surface.
    Container,
}

/// Where its elements are.
pub struct Placement {
    pub coordinates: Coordinates,
    /// On X11 its positions are those of the screen.
    pub is_exact_on_x11: bool,
    pub popup_origin: PopupOrigin,
    /// A popup is up to this much larger than the object that fills it.
    pub popup_slack: u32,
    /// The roles, besides those of menus and tooltips, that the object which fills a popup may have.
    pub popup_roles: &'static [RawRole],
    /// Its menus, lists and dialogs may be drawn over the window, with no surface of their own.
    pub draws_popups_in_window: bool,
    /// An open menu is listed by itself, with its true extents. Its items are listed there and under the item that
    /// opened it, and count from the latter.
    pub misplaces_menu_items: bool,
    /// Its positions may leave out the padding of the widgets around them. The window's pixels then say how much.
    pub may_omit_padding: bool,
    /// Whether an object shows, given its flags and its parent's role.
    pub is_showing: fn(Flags, RawRole) -> bool,
    /// Whether an object hides the parts of its children that lie outside it. The flag is true within a web page.
    pub clips: fn(RawRole, Role, bool) -> bool,
    /// Nothing but a popup reaches outside the window.
    pub window_clips: bool,
    /// Its own widgets count from the top of the window, as if there were no title or menu bar.
    pub content_ignores_bars: bool,
    /// It describes a second menu bar that it does not draw.
    pub has_undrawn_menu_bar: bool,
    /// A closed menu or list claims to show.
    pub closed_menus_show: bool,
    /// A row that is scrolled out of view claims to be hidden.
    pub scrolled_rows_look_hidden: bool,
    /// The first row of a group in a list may take in the heading above it.
    pub rows_include_headings: bool,
    /// Whatever lies outside the window claims to be hidden, and nothing says that it is in something that scrolls.
    pub outside_looks_hidden: bool,
    /// It describes nothing that is hidden, but for what is scrolled out of view.
    pub only_scrolling_hides: bool,
    /// What a list or a pane cuts off claims to show, and so does what lies under its scroll bars.
    pub only_bars_tell_views: bool,
    /// A list makes its rows only up to this many logical pixels beyond its view, and does not say whether it has more.
    pub row_cache: Option<f64>,
    /// In a page, a container may claim to be out of view though what is in it shows.
    pub holders_look_hidden: bool,
    /// A list describes only the rows near those in view, and reuses their objects for other rows. A row that has
    /// scrolled away may keep its old extents.
    pub recycles_rows: bool,
}

impl Placement {
    pub const DEFAULT: Self = Self {
        coordinates: Coordinates::Screen,
        is_exact_on_x11: true,
        popup_origin: PopupOrigin::Window,
        popup_slack: 28,
        popup_roles: &[],
        draws_popups_in_window: false,
        misplaces_menu_items: false,
        may_omit_padding: false,
        is_showing: |flags, _| flags.contains(Flags::SHOWING),
        clips: |raw, role, in_page| {
            matches!(raw, RawRole::ScrollPane | RawRole::Viewport | RawRole::DocumentWeb)
                || (raw == RawRole::ListBox && in_page)
                || (role == Role::Table && !in_page)
        },
        window_clips: true,
        content_ignores_bars: false,
        has_undrawn_menu_bar: false,
        closed_menus_show: false,
        scrolled_rows_look_hidden: false,
        rows_include_headings: false,
        outside_looks_hidden: false,
        only_scrolling_hides: false,
        only_bars_tell_views: false,
        row_cache: None,
        holders_look_hidden: false,
        recycles_rows: false,
    };
}

/// How to learn which option a combo box has chosen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ChoiceLookup {
    /// It is the combo box's own name.
    Name,
    /// Ask for the selected child.
    Selection,
    /// Search inside the combo box for a selected object.
    Search,
}

/// How its trees are read.
pub struct Reading {
    /// It shows web pages, which run apart from its window and are described a little late.
    pub is_browser: bool,
    /// Its objects are embedded in another toolkit's window, and this is in their ids.
    pub embedded_as: Option<&'static str>,
    /// A window's id tells which of several profiles is the right one for it.
    pub has_kinds_of_window: bool,
    /// The role that an object should have had, given its surroundings. A source asks before it has read the name and
    /// the children.
    pub true_role: fn(&RawNode, Ancestry) -> RawRole,
    pub true_flags: fn(Flags) -> Flags,
    /// An id is never reused, and only a text field changes its role. So roles can be remembered.
    pub has_stable_roles: bool,
    /// Whether the children of an object with this role are never worth reading.
    pub is_leaf: fn(RawRole) -> bool,
    pub clean_name: fn(&str) -> &str,
    /// Where the name of a styled label is its source, such as `<b>Name</b>`, the words as they are drawn.
    pub without_markup: fn(String) -> String,
    /// The id that the app chose for an element, from the one that the toolkit reports.
    pub clean_id: fn(&str) -> &str,
    /// It leaves this before the access key in a name.
    pub access_key_mark: Option<char>,
    /// Also applied to the name of an item in one of the app's own menus.
    pub clean_menu_item_name: fn(&str) -> &str,
    pub choice_lookup: ChoiceLookup,
    pub names_combo_after_choice: bool,
    /// A combo box may be named after its value, though a label stands before it.
    pub omits_labels: bool,
    /// A field inside its label has its own value in its name.
    pub names_include_values: bool,
    /// In a page, a label's name repeats the value of the field inside it, which may be a secret.
    pub labels_repeat_values: bool,
    /// In a page, each run of text is an object of its own.
    pub has_text_runs: bool,
    /// It starts to collect a page's actions when it is first asked for one, and until then says that there are none.
    pub describes_actions_late: bool,
    /// The name of a button that shows while the next page is on its way, and how its description starts. Until that
    /// page is laid out, no page says that it is busy.
    pub stop_button: Option<(&'static str, &'static str)>,
    /// It makes a new object for a list's row each time that it is asked.
    pub remakes_rows: bool,
    /// A list may hand what is in a row on to another row, and the row itself may be no object.
    pub reuses_parts_of_rows: bool,
    /// A tab may have this name, and its own words only in a label.
    pub stock_tab_name: Option<&'static str>,
    /// A stack lists its hidden pages as empty groups that show, with any extents.
    pub lists_hidden_pages: bool,
    /// What is in a disabled container does not say that it is disabled too.
    pub disables_only_holders: bool,
    /// Whether an element with this role may say that it is enabled when it is not.
    pub hides_disabled: fn(Role) -> bool,
    /// A grid lists its children last first.
    pub reverses_grids: bool,
    /// A cell has a child for each thing that is drawn in it.
    pub splits_cells: bool,
    /// It makes a new object for a cell each time that it is asked, and names the cell after its address.
    pub has_spreadsheets: bool,
    /// A drop-down is described as a box that holds a nameless toggle button, and perhaps a field before it. Only its
    /// open list says what is chosen.
    pub has_made_up_combos: bool,
    /// A control's tooltip may be the description of a box around it.
    pub boxes_hold_tooltips: bool,
    /// A field may be no object's child, and be known only by getting the focus.
    pub has_unlisted_fields: bool,
    /// Its apps may leave their fields out of the tree, so even a small blank is searched for words.
    pub may_omit_fields: bool,
    /// A list's rows and a menu's items are plain buttons or words.
    pub has_few_roles: bool,
    /// Its message boxes and file dialogs are another toolkit's, and have no tree. They do not say that they are modal.
    pub has_treeless_dialogs: bool,
    /// A paragraph's selection and formats count its bullet, which its text and its caret do not.
    pub counts_bullets: bool,
    /// Its offsets into a text count UTF-16 units, and not characters.
    pub counts_utf16: bool,
    /// It gives a field's selection one place too early for each emoji or other such character before it.
    pub shifts_selection: bool,
    /// Names, in lower case, that only an element of its file dialog has.
    pub file_dialog_names: &'static [&'static str],
    /// It gives out the text of password fields, and may not mark them.
    pub leaks_passwords: bool,
    /// The action that only a password field has.
    pub password_action: Option<&'static str>,
    /// It searches a page on request, and a control there has the name that it goes by.
    pub searches_pages: bool,
    /// To get a child by its place takes time in proportion to that place. To get it as a link in its parent's text does not.
    pub lists_children_slowly: bool,
    /// It describes a window's content only after someone has asked for attributes and relations.
    pub must_be_woken: bool,
    /// A context menu is no object's child. It is known only from the event that says it is shown.
    pub has_unlisted_popups: bool,
    /// It draws its own questions over the window, and lists them as top-level objects.
    pub has_bubbles: bool,
    /// Its suggestions for a page's field are in a subsurface, and are described late or never. Escape closes them.
    pub has_undescribed_suggestions: bool,
    /// A text field says whether it can be edited, and whether it holds several lines.
    pub describes_fields: bool,
    pub lists_newest_window_first: bool,
    pub reports_modality: bool,
    pub reports_default_button: bool,
    /// A menu item says whether it opens a submenu.
    pub reports_submenus: bool,
    /// The current row of every list claims the focus, whichever widget has it.
    pub current_rows_look_focused: bool,
}

impl Reading {
    pub const DEFAULT: Self = Self {
        is_browser: false,
        embedded_as: None,
        has_kinds_of_window: false,
        true_role: |node, _| node.role,
        true_flags: |flags| flags,
        has_stable_roles: false,
        is_leaf: Self::is_widget_leaf,
        clean_name: |name| name,
        without_markup: |name| name,
        clean_id: |id| id,
        access_key_mark: None,
        clean_menu_item_name: |name| name,
        choice_lookup: ChoiceLookup::Selection,
        names_combo_after_choice: false,
        omits_labels: false,
        names_include_values: false,
        labels_repeat_values: false,
        has_text_runs: false,
        describes_actions_late: false,
        stop_button: None,
        remakes_rows: false,
        reuses_parts_of_rows: false,
        stock_tab_name: None,
        lists_hidden_pages: false,
        disables_only_holders: false,
        hides_disabled: |_| false,
        reverses_grids: false,
        splits_cells: false,
        has_spreadsheets: false,
        has_made_up_combos: false,
        boxes_hold_tooltips: false,
        has_unlisted_fields: false,
        may_omit_fields: false,
        has_few_roles: false,
        has_treeless_dialogs: false,
        counts_bullets: false,
        counts_utf16: false,
        shifts_selection: false,
        file_dialog_names: &[],
        leaks_passwords: false,
        password_action: None,
        searches_pages: false,
        lists_children_slowly: false,
        must_be_woken: false,
        has_unlisted_popups: false,
        has_bubbles: false,
        has_undescribed_suggestions: false,
        describes_fields: true,
        lists_newest_window_first: false,
        reports_modality: true,
        reports_default_button: true,
        reports_submenus: true,
        current_rows_look_focused: false,
    };

    pub const BROWSER: Self = Self { is_browser: true, is_leaf: Self::is_always_leaf, ..Self::DEFAULT };

    pub fn is_always_leaf(role: RawRole) -> bool {
        matches!(role, RawRole::Separator | RawRole::Slider | RawRole::PasswordText | RawRole::ProgressBar)
    }

    pub fn is_widget_leaf(role: RawRole) -> bool {
        use RawRole::{CheckBox, Icon, Image, Label, RadioButton, ScrollBar};
        Self::is_always_leaf(role) || matches!(role, Label | Icon | Image | CheckBox | RadioButton | ScrollBar)
    }
}

/// How an element that takes no text gets the focus.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Focusing {
    Request,
    /// The app refuses the request, so the focus is moved with the keyboard.
    Tab,
}

/// What has to bear an element's bounds out before it is clicked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Witness {
    /// Nothing else in the tree claims the point. Pixels are read only if something does.
    Tree,
    /// An element claims to show though it is clipped away. It is clicked only where it can be seen to be drawn, and
    /// is otherwise pressed by its own action.
    Pixels,
    /// Nothing is known of them. The element's own action is used if it has one, and otherwise its pixels.
    Action,
}

/// How an app's own hit test behaves.
pub struct HitTest {
    /// The first answer is a guess. The real one is ready once the page's process has run.
    pub guesses_first: bool,
    /// It may want the point in device pixels, though it gives extents in logical ones.
    pub wants_device_pixels: bool,
    /// It always finds a button or a link, but may find only what is around other elements.
    pub is_coarse: bool,
}

/// How its elements are operated.
pub struct Acting {
    pub focusing: Focusing,
    pub witness: Witness,
    pub hit_test: HitTest,
    /// A slider or a scroll bar ignores a request, or moves without telling the app. So it is moved with the arrow keys,
    /// or the wheel.
    pub slides_by_keys: bool,
    /// It does not describe a combo box's open list, so an option is reached with the arrow keys.
    pub picks_by_keys: bool,
    /// Outside a dialog, what is typed into a combo box counts only once Enter is pressed.
    pub combos_need_enter: bool,
    /// Its file dialog takes a path in a field that these keys bring up. With none, the field is always there.
    pub location_keys: Option<&'static str>,
    /// Its file dialog forgets a path once the focus has left the field.
    pub forgets_paths_unfocused: bool,
    /// It cuts a key's character down to 16 bits, so that an emoji arrives as another character.
    pub cuts_characters: bool,
    /// Its older versions do so on Wayland, where they also take no text from an input method.
    pub cuts_characters_on_wayland: bool,
    /// Tab moves the focus on even from a text area.
    pub never_types_tab: bool,
    /// It answers a ping before it has handled the keys, and an input method's text would overtake them.
    pub handles_keys_late: bool,
    /// The wheel changes the combo box, slider or spin button that is under the pointer.
    pub wheel_changes_values: bool,
    /// A turn of the wheel sets a list gliding for up to this long. Meanwhile a notch cancels the rest of the way, and a
    /// click is swallowed.
    pub wheel_glide: Option<Duration>,
    /// It makes one turn of the notches that come back to back, and a turn moves a list by a page at most.
    pub merges_notches: bool,
    /// The `toggle` action of a row or a cell selects it, and has nothing to do with a tick box.
    pub toggle_selects: bool,
    /// A button that is pressed by its action is drawn pressed for this long, and only then acts.
    pub action_delay: Duration,
    /// A button's shortcut holds it down for a moment, and it acts when it comes up. Presses meanwhile count as one.
    pub delays_shortcuts: bool,
}

impl Acting {
    pub const DEFAULT: Self = Self {
        focusing: Focusing::Request,
        witness: Witness::Tree,
        hit_test: HitTest { guesses_first: false, wants_device_pixels: false, is_coarse: false },
        slides_by_keys: false,
        picks_by_keys: false,
        combos_need_enter: false,
        location_keys: Some("ctrl+l"),
        forgets_paths_unfocused: false,
        cuts_characters: false,
        cuts_characters_on_wayland: false,
        never_types_tab: false,
        handles_keys_late: false,
        wheel_changes_values: true,
        wheel_glide: None,
        merges_notches: false,
        toggle_selects: false,
        action_delay: Duration::ZERO,
        delays_shortcuts: false,
    };
}
