//! What shows that a click or a text has reached an element at all.

use std::rc::Rc;

use aquarium_protocols::{element::State, role::Role};

use crate::{
    Found, Tree,
    pressed::{is_asking, is_choice, is_chosen, parts_of, twin_of},
    raw::Flags,
    toolkit::Witness,
};

/// How an element is clicked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Means {
    /// The pointer comes to it from elsewhere.
    Pointer,
    /// The pointer is on it already. A button that goes down and up within one frame is then not redrawn.
    RestingPointer,
    /// No point is known to reach it, so its own action is used.
    Action,
}

/// What a click that reaches an element is sure to leave.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sign {
    /// A toolkit's own tick box changes. A page may tick one at any later time.
    Tick,
    /// A row or a tab gets the selection or the focus, or stays in its place while something changes. The pointer's
    /// coming redraws it, and a click on a scroll bar moves it, so neither of those counts.
    Selection,
    /// An item of an open menu is redrawn as the pointer comes, so something else has to change.
    Change,
    /// It gets the focus or the selection, it is redrawn, or something changes.
    Any,
}

impl Sign {
    /// `None` where a click may show nothing: in a browser, on what does not take the focus; or by a button's own action.
    pub fn of(named: &Found, means: Means) -> Option<Self> {
        // All that tells a disabled row of Qt is that the others can be selected.
        let is_selectable =
            |it: Found| (it.role, it.parent) == (named.role, named.parent) && it.flags.contains(Flags::SELECTABLE);
        let chooses = named.role.is_checkable()
            || named.role == Role::Tab
            || (is_choice(named) && named.tree.all().any(is_selectable));
        let responds = match means {
            Means::Action => chooses,
            _ if named.is_of_browser() => return Self::in_browser(named, chooses),
            Means::RestingPointer if !named.role.is_menu_item() => chooses,
            _ => chooses || (named.is_pressable() && named.profile.acting.witness == Witness::Tree),
        };
        let is_selected = chooses && !named.role.is_checkable() && named.profile.acting.witness == Witness::Tree;
        responds.then(|| if is_selected { Self::Selection } else { Self::usual_for(named) })
    }

    fn in_browser(named: &Found, chooses: bool) -> Option<Self> {
        let is_coarse = named.profile.acting.hit_test.is_coarse;
        let takes_focus = (chooses || named.is_pressable()) && named.flags.contains(Flags::FOCUSABLE);
        let holds_a_tick_box = || named.role == Role::Label && named.descendants().any(|it| it.role.is_checkable());
        match named.is_in_page() {
            true if chooses && !named.role.is_checkable() && selected_beside(named).is_some() => Some(Self::Selection),
            true if takes_focus || (is_coarse && holds_a_tick_box()) => Some(Self::usual_for(named)),
            _ => None,
        }
    }

    fn usual_for(named: &Found) -> Self {
        match named.role {
            Role::Checkbox | Role::Radio | Role::Switch if !named.is_of_browser() => Self::Tick,
            role if role.is_menu_item() && named.popup.is_some() => Self::Change,
            _ => Self::Any,
        }
    }

    /// Whether the tree from after the click has it. Nothing can be said against an element that is no longer in view.
    pub fn is_in(self, named: &Found, after: &Rc<Tree>) -> bool {
        match self {
            Self::Tick => {
                is_asking(named, after) || twin_of(named, after).is_none_or(|now| is_ticked_anew(named, &now))
            }
            Self::Selection => {
                let rival = selected_beside(named).map(|it| twin_of(&it, after).is_some_and(|now| is_chosen(&now)));
                // Firefox's hit test does not see every cover, and a click on one may change anything.
                let trusts_changes = !named.profile.acting.hit_test.is_coarse;
                let has_responded = |now: Found| {
                    has_got_it(&now)
                        || [State::Expanded, State::Selected].iter().any(|it| now.is(*it) != named.is(*it))
                        || (trusts_changes && now.bounds == named.bounds && has_changed(&named.tree, after))
                };
                rival == Some(false) || is_asking(named, after) || twin_of(named, after).is_none_or(has_responded)
            }
            Self::Change => has_changed(&named.tree, after),
            Self::Any => twin_of(named, after).is_none_or(|now| has_got_it(&now)) || has_changed(&named.tree, after),
        }
    }
}

/// Whether a field of one line has turned down all of a text. A field for tags takes one and is empty again, and an
/// editor's hidden field is always empty.
pub fn has_turned_down(before: &Found, now: &Found, text: &str) -> bool {
    let is_plain = before.is_text_field()
        && !before.is_multi_line()
        && !before.is_text_cut
        && !before.is(State::Password)
        && before.visible.is_some_and(|it| it.width > it.height)
        && !text.contains(char::is_control);
    let lacks_it = now.value.as_ref().is_some_and(|it| !it.contains(text.trim()));
    is_plain && lacks_it && now.value == before.value && !has_changed(&before.tree, &now.tree)
}

fn selected_beside(choice: &Found) -> Option<Found> {
    let holder = choice.ancestors().find(|it| it.is_list() || it.role == Role::TabList)?;
    holder.descendants().find(|it| it.role == choice.role && it.index != choice.index && it.is(State::Selected))
}

fn is_ticked_anew(before: &Found, now: &Found) -> bool {
    let tick = |it: &Found| (it.is_on(), it.is(State::Mixed));
    // GTK 4.8 calls a radio button a tick box.
    tick(now) != tick(before) || (now.is_on() && (now.role == Role::Radio || now.is(State::Focused)))
}

fn has_got_it(own: &Found) -> bool {
    let is_a_tick_box = matches!(own.role, Role::Checkbox | Role::MenuItemCheckbox | Role::Switch);
    let mut parts = parts_of(own);
    parts.any(|it| it.is(State::Focused) || it.holds_focus || (is_chosen(&it) && !is_a_tick_box))
}

/// Whether anything in view differs. A click that misses moves the focus too, a menu marks the item under the pointer,
/// and a page may make its elements anew at any time. So none of those counts.
fn has_changed(before: &Rc<Tree>, after: &Rc<Tree>) -> bool {
    let look = |it: Found| {
        let is_a_mark =
            |state: &State| *state == State::Focused || (*state == State::Selected && it.role.is_menu_item());
        let states: Vec<State> = it.states.iter().copied().filter(|state| !is_a_mark(state)).collect();
        (it.role, it.name.clone(), it.value.clone(), it.visible, states)
    };
    let is_shown = |it: &Found| it.visible.is_some() && !it.is_unlisted;
    before.window != after.window || before.all().filter(is_shown).map(look).ne(after.all().filter(is_shown).map(look))
}
