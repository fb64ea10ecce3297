//! The clients' methods, each declared once. Both packages' classes are generated from this.

use self::Owner::{App, Desktop, Locator, Window};
use super::Language;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum Owner {
    Locator,
    Window,
    App,
    Desktop,
}

/// As Python and TypeScript spell it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type(pub &'static str, pub &'static str);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Required,
    Optional,
    /// A keyword in Python, and a key of the last argument in TypeScript.
    Named,
}

pub struct Param {
    pub name: &'static str,
    pub kind: Type,
    pub form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// It adds to a chain, and asks nothing of the session.
    Link,
    Call,
    /// It belongs to `expect` of its owners, and has a negation.
    Assertion,
}

pub struct Method {
    pub name: &'static str,
    pub kind: Kind,
    /// None has a method that a client calls by itself, or that it wraps in one of its own.
    pub owners: &'static [Owner],
    pub params: &'static [Param],
    pub returns: Type,
    pub doc: &'static str,
}

impl Method {
    /// An assertion also goes by its negation. Of several owners' methods, this is the one that takes the most.
    pub fn named(name: &str) -> Option<&'static Self> {
        let is_negated = |it: &Self| it.kind == Kind::Assertion && name.strip_prefix("not_") == Some(it.name);
        METHODS.iter().filter(|it| it.name == name || is_negated(it)).max_by_key(|it| it.params.len())
    }

    pub fn is_property(&self, language: Language) -> bool {
        self.name == "pixels" || (language == Language::Python && ["first", "last", "output"].contains(&self.name))
    }
}

pub const NOTHING: Type = Type("None", "void");
/// For a method that is not generated.
const ANY: Type = NOTHING;
const BOOL: Type = Type("bool", "boolean");
const INT: Type = Type("int", "number");
const FLOAT: Type = Type("float", "number");
const STRING: Type = Type("str", "string");
const PATH: Type = Type("StrPath", "string");
const TEXT: Type = Type("Text", "Text");
const TEXTS: Type = Type("Text | Sequence[Text]", "Text | readonly Text[]");
const ROLE: Type = Type("Role", "Role");
const LOCATOR: Type = Type("Locator", "Locator");
const WINDOW: Type = Type("Window", "Window");
const BUTTON: Type = Type(r#"Literal["left", "middle", "right"]"#, r#""left" | "middle" | "right""#);
const OPTION: Type = Type("str", "string | { label: string }");
const KEYS: Type = Type("Sequence[str]", r#"readonly ("Alt" | "Control" | "ControlOrMeta" | "Meta" | "Shift")[]"#);
const STATE: Type = Type(r#"Literal["attached", "hidden", "visible"]"#, r#""attached" | "hidden" | "visible""#);

const ALL: &[Owner] = &[Locator, Window, App, Desktop];
const HOLDERS: &[Owner] = &[Window, App, Desktop];

macro_rules! methods {
    ($($kind:ident $owners:expr => { $(
        $(#[doc = $doc:literal])*
        $name:ident($($first:ident: $first_kind:expr),* $(; $($named:ident: $named_kind:expr),*)?) $(or $optional:ident: $optional_kind:ident)? $(-> $returns:expr)?;
    )* })*) => {
        pub static METHODS: &[Method] = &[$($(Method {
            name: stringify!($name),
            kind: Kind::$kind,
            owners: $owners,
            params: &[
                $(Param { name: stringify!($first), kind: $first_kind, form: Form::Required },)*
                $(Param { name: stringify!($optional), kind: $optional_kind, form: Form::Optional },)?
                $($(Param { name: stringify!($named), kind: $named_kind, form: Form::Named },)*)?
            ],
            returns: [$($returns,)? if matches!(Kind::$kind, Kind::Link) { LOCATOR } else { NOTHING }][0],
            doc: concat!($($doc),*),
        },)*)*];
    };
}

// Named parameters follow the semicolon, and one that may be left out follows `or`.
methods! {
    Link ALL => {
        /// A name matches in part and in any case, unless it is exact.
        get_by_role(role: ROLE; name: TEXT, exact: BOOL, level: INT, checked: BOOL, disabled: BOOL, expanded: BOOL,
            pressed: BOOL, selected: BOOL, include_hidden: BOOL);
        get_by_text(text: TEXT; exact: BOOL);
        get_by_label(text: TEXT; exact: BOOL);
        get_by_placeholder(text: TEXT; exact: BOOL);
        get_by_alt_text(text: TEXT; exact: BOOL);
        /// By the id that the toolkit gives it. A page tells no data-testid.
        get_by_test_id(test_id: TEXT);
        /// By a selector of Aquarium's, such as button[id="save"]. CSS and XPath are refused.
        locator(selector: Type("str | Locator", "string | Locator"); has: LOCATOR, has_not: LOCATOR, has_text: TEXT,
            has_not_text: TEXT);
        /// The words that are drawn here, whatever the app describes.
        pixels();
    }
    Link &[Locator] => {
        filter(; has: LOCATOR, has_not: LOCATOR, has_text: TEXT, has_not_text: TEXT, visible: BOOL);
        /// From 0, or back from -1.
        nth(index: INT);
        first();
        last();
        /// The match that is nearest to those words.
        near(text: STRING);
        or_(locator: LOCATOR);
        and_(locator: LOCATOR);
    }
    Call ALL => {
        screenshot(; path: PATH, timeout: FLOAT) -> Type("bytes", "Buffer");
        /// The tree as text, with nothing in it that differs from run to run.
        aria_snapshot(; timeout: FLOAT) -> STRING;
    }
    Call &[Locator] => {
        click(; button: BUTTON, click_count: INT, modifiers: KEYS, timeout: FLOAT);
        dblclick(; button: BUTTON, modifiers: KEYS, timeout: FLOAT);
        hover(; timeout: FLOAT);
        /// A secret is masked in every answer and trace.
        fill(value: STRING; secret: BOOL, timeout: FLOAT);
        clear(; timeout: FLOAT);
        check(; timeout: FLOAT);
        uncheck(; timeout: FLOAT);
        set_checked(checked: BOOL; timeout: FLOAT);
        /// By its label.
        select_option(; label: STRING, timeout: FLOAT) or value: OPTION;
        focus(; timeout: FLOAT);
        scroll_into_view_if_needed(; timeout: FLOAT);
        press(key: STRING; timeout: FLOAT);
        press_sequentially(text: STRING; secret: BOOL, timeout: FLOAT);
        /// All the text of a field, or those words.
        select_text(; timeout: FLOAT) or text: STRING;
        drag_to(target: LOCATOR; timeout: FLOAT);
        wait_for(; state: STATE, timeout: FLOAT);
        count() -> INT;
        all() -> Type("list[Locator]", "Locator[]");
        all_inner_texts() -> Type("list[str]", "string[]");
        inner_text(; timeout: FLOAT) -> STRING;
        input_value(; timeout: FLOAT) -> STRING;
        /// Answers at once.
        is_visible(; timeout: FLOAT) -> BOOL;
        /// Answers at once.
        is_hidden(; timeout: FLOAT) -> BOOL;
        is_checked(; timeout: FLOAT) -> BOOL;
        is_enabled(; timeout: FLOAT) -> BOOL;
        is_disabled(; timeout: FLOAT) -> BOOL;
        is_editable(; timeout: FLOAT) -> BOOL;
        /// From the corner of its page, or else of its window.
        bounding_box(; timeout: FLOAT) -> Type("Rect | None", "Rect | null");
        /// As the tools describe it, with its bounds on the screen.
        element(; timeout: FLOAT) -> Type("Element", "Element");
    }
    Call HOLDERS => {
        press(key: STRING; timeout: FLOAT);
        type(text: STRING; secret: BOOL, timeout: FLOAT);
        /// As in "File > Save As".
        menu(path: STRING; timeout: FLOAT);
    }
    Call &[App, Desktop] => {
        /// Oldest first.
        windows() -> Type("list[Window]", "Window[]");
        /// Waits for the one window with that title.
        window(title: TEXT; exact: BOOL, timeout: FLOAT) -> WINDOW;
        /// Waits for a window, and gives the oldest.
        first_window(; timeout: FLOAT) -> WINDOW;
    }
    Call &[Window, App] => {
        /// An app's is that of its newest window that is no dialog.
        title(; timeout: FLOAT) -> STRING;
    }
    Call &[Window] => {
        bring_to_front(; timeout: FLOAT);
        is_closed() -> BOOL;
        /// As its close button does. If the app asks first, that is an error unless it is expected to.
        close(; run_before_unload: BOOL, timeout: FLOAT);
    }
    Call &[App] => {
        /// The end of what it has printed.
        output() -> STRING;
        close(; force: BOOL, run_before_unload: BOOL, timeout: FLOAT);
    }
    Call &[Desktop] => {
        /// For actions and reads, in milliseconds. 0 is no limit.
        set_default_timeout(timeout: FLOAT);
        apps() -> Type("list[OpenedApp]", "OpenedApp[]");
        /// What has gone wrong in the apps since this was last called. What it returns no longer fails a test.
        problems() -> Type("list[LogLine]", "LogLine[]");
    }
    Assertion &[Locator] => {
        to_be_visible(; visible: BOOL, timeout: FLOAT);
        to_be_hidden(; timeout: FLOAT);
        to_be_in_viewport(; ratio: FLOAT, timeout: FLOAT);
        to_be_enabled(; enabled: BOOL, timeout: FLOAT);
        to_be_disabled(; timeout: FLOAT);
        to_be_checked(; checked: BOOL, timeout: FLOAT);
        to_be_editable(; editable: BOOL, timeout: FLOAT);
        to_be_focused(; timeout: FLOAT);
        to_be_empty(; timeout: FLOAT);
        to_have_text(expected: TEXTS; ignore_case: BOOL, use_inner_text: BOOL, timeout: FLOAT);
        to_contain_text(expected: TEXTS; ignore_case: BOOL, use_inner_text: BOOL, timeout: FLOAT);
        to_have_value(value: TEXT; timeout: FLOAT);
        to_have_count(count: INT; timeout: FLOAT);
        to_have_accessible_name(name: TEXT; ignore_case: BOOL, timeout: FLOAT);
        to_have_accessible_description(description: TEXT; ignore_case: BOOL, timeout: FLOAT);
        to_have_role(role: ROLE; timeout: FLOAT);
        to_have_id(id: TEXT; timeout: FLOAT);
    }
    Assertion &[Window, App] => {
        /// Any of an app's windows that is no dialog may have it.
        to_have_title(title: TEXT; ignore_case: BOOL, timeout: FLOAT);
    }
    Assertion &[Desktop] => {
        to_have_output(text: STRING; timeout: FLOAT);
        to_have_notification(text: STRING; timeout: FLOAT);
    }
    Link &[] => {
        app(pid: INT);
        in_window(id: STRING);
        get_by_id(test_id: TEXT);
    }
    Call &[] => {
        start(; language: ANY, name: ANY, width: ANY, height: ANY, scale: ANY, locale: ANY, dark: ANY, profile: ANY,
            from: ANY, test_id_attribute: ANY);
        open(command: ANY; env: ANY, cwd: ANY, restart: ANY, timeout: ANY);
        choose_file(paths: ANY; timeout: ANY);
        tool(name: ANY, arguments: ANY);
        faults();
        how_things_stand();
    }
}
