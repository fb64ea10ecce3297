//! What to have an app search for, so that a selector needs no reading of a whole page.

use std::rc::Rc;

use aquarium_protocols::{
    role::Role,
    selector::{Field, Filter, Selector, Step, loose_name},
};

use crate::{
    Presence, Tree,
    build::{content, vocabulary::plain_role},
    raw::{RawRole, Text},
    select::select,
    toolkit::Profile,
};

/// Every match of its selector is, or is in, an object that has one of these roles and passes [`Query::may_match`].
pub struct Query {
    pub roles: Vec<RawRole>,
    step: Step,
    loose_name: String,
}

impl Query {
    /// `None` where only a whole tree tells, as when a selector counts before it names.
    pub fn of(selector: &Selector) -> Option<Self> {
        if selector.is_locator()
            || selector.has_filter(&|filter| {
                matches!(filter, Filter::Has(_) | Filter::Near(_) | Filter::Field(Field::Text, _))
            })
        {
            return None;
        }
        let first = selector.0.iter().find(|step| step.name.is_some() || step.index.is_some())?;
        let name = first.name.as_ref().filter(|name| first.role.is_some() || Role::parse(name).is_none())?;
        let wanted: &[Role] = match &first.role {
            None => &[],
            Some(Role::Checkbox | Role::Switch) => &[Role::Checkbox, Role::Switch, Role::Button],
            Some(role @ (Role::Button | Role::Link | Role::Radio | Role::Tab | Role::Cell)) => {
                std::slice::from_ref(role)
            }
            Some(role @ (Role::Textbox | Role::Combobox | Role::Slider | Role::SpinButton)) => {
                std::slice::from_ref(role)
            }
            Some(_) => return None,
        };
        let is_wanted = |role: Role| wanted.contains(&role) || (wanted.is_empty() && wins_by_name(role));
        let roles = RawRole::all().filter(|raw| is_wanted(plain_role(*raw))).collect();
        Some(Self {
            roles,
            step: Step { index: None, checks: Vec::new(), ..first.clone() },
            loose_name: loose_name(name),
        })
    }

    /// An object with no name of its own may get one from what is in it.
    pub fn may_match(&self, raw_name: &str, profile: &Profile) -> bool {
        let name = content::clean_name(raw_name, profile);
        name.is_empty() || loose_name(&name) == self.loose_name
    }

    /// Whether an item of a list that has no name may get the wanted one from its text, or from an object in that text.
    pub fn may_be_in(&self, text: &Text) -> bool {
        let letters = |text: &str| text.chars().filter(|it| it.is_alphanumeric()).collect::<String>();
        text.is_cut
            || text.text.is_empty()
            || text.text.contains(content::EMBEDDED)
            || letters(&loose_name(&text.text)).contains(&letters(&self.loose_name))
    }

    /// Whether a tree that has all that the app found gives the same matches as a whole one would.
    pub fn is_settled_by(&self, tree: &Rc<Tree>) -> bool {
        let found = select(tree, &Selector(vec![self.step.clone()])).found;
        // Such a field is named after the words beside it, which were not read.
        let lacks_its_label = |it: &crate::Node| {
            content::is_field(it.role) && it.presence == Presence::ScrolledAway && it.raw_name.is_empty()
        };
        found.iter().all(|it| wins_by_name(it.role)) && !tree.nodes.iter().any(lacks_its_label)
    }
}

/// Whether a step that gives only a name prefers an element with this role to any other.
pub(crate) fn wins_by_name(role: Role) -> bool {
    role.is_control() || role == Role::Listbox
}

#[cfg(test)]
mod tests {
    use aquarium_protocols::selector::Target;

    use super::*;

    fn query(selector: &str) -> Option<Query> {
        let Ok(Target::Selector(selector)) = Target::parse(selector) else { panic!("{selector} is no selector") };
        Query::of(&selector)
    }

    #[test]
    fn an_item_is_ruled_out_only_by_the_whole_of_its_text() {
        let query = query("item 3").unwrap();
        let may_be_in = |text: &str, is_cut| query.may_be_in(&Text { text: text.into(), is_cut });
        assert!(["• Item 3", "1. Item3", "• \u{fffc}", ""].iter().all(|text| may_be_in(text, false)));
        assert!(may_be_in("• Item 4", true) && !may_be_in("• Item 4", false));
    }

    #[test]
    fn the_first_step_that_names_something_is_searched_for() {
        let (link, profile) = (query(r#"table > link "Open…"[2] > image"#).unwrap(), crate::toolkit::named(""));
        assert_eq!(link.roles, [RawRole::Link]);
        assert_eq!(["open", " ", "Open 2"].map(|name| link.may_match(name, profile)), [true, true, false]);
        assert!(query(r#"switch "Dark""#).unwrap().roles.contains(&RawRole::ToggleButton));
        assert!(query("Open").unwrap().roles.contains(&RawRole::TableCell));
        for selector in [r#"row[3] > link "Open""#, r#"heading "Open""#, "link", "banner"] {
            assert!(query(selector).is_none(), "{selector}");
        }
    }
}
