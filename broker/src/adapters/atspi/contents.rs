//! Reads what one object is called and what it holds.

use aquarium_elements::{
    build::{
        Place,
        content::{self, Content, MAX_VALUE_CHARS},
        values, vocabulary,
    },
    raw::{Attributes, Coordinates, Flags, Interfaces, RawNode, RawRole, Tag, Text},
    toolkit::{ChoiceLookup, Reading},
};
use aquarium_engine::ports::{Extras, Reply};
use aquarium_protocols::{Rect, element::Details, limits::MAX_READ_CHARS, role::Role};

use super::{object::Object, optional};

const MAX_BOXES: usize = 2;
/// In pixels.
const SNUG: i32 = 12;

pub(super) struct Contents {
    pub extras: Extras,
    /// The field that has the focus has said that it takes a password.
    pub has_secret_focus: bool,
}

impl Contents {
    pub async fn read(&self, object: &Object, node: &mut RawNode, place: &Place) -> Reply<()> {
        let profile = place.profile;
        let label = async {
            let label = if content::needs_label(place) { object.label().await? } else { None };
            let Some(label) = label else { return Ok(String::new()) };
            Ok(optional(label.name().await)?.unwrap_or_default())
        };
        // Asking would slow a sheet's many cells down.
        let has_details = self.extras.details && !object.is_leaf;
        let has_range = node.interfaces.contains(Interfaces::VALUE) && place.role != Role::ScrollBar;
        let details = async {
            Ok(if has_details { object.details(place.ancestry.in_page, has_range).await } else { Details::default() })
        };
        (node.name, node.label, node.details) = tokio::try_join!(object.name(), label, details)?;
        if place.ancestry.in_page
            && content::may_be_clickable(place.role)
            && node.interfaces.contains(Interfaces::ACTION)
        {
            node.actions.extend(object.own_click().await);
        }
        // A run of text has a name, and no tag of its own.
        let is_a_run = profile.reading.has_text_runs && node.role == RawRole::Static && !node.name.is_empty();
        let is_broad = vocabulary::is_broad(node.role);
        let says_more = is_broad || has_range || matches!(place.role, Role::Textbox | Role::Combobox);
        if (place.ancestry.in_page && (says_more || has_details || (self.extras.texts && !is_a_run)))
            || vocabulary::may_be_outdated(node.role, place.ancestry)
        {
            let mut all = object.attributes().await.unwrap_or_default();
            node.attributes = Attributes { tag: self.extras.markup.then(|| Tag::of(&all)), ..Attributes::of(&all) };
            node.details.id = all.remove("id").filter(|_| has_details).unwrap_or_default();
            let roles = all.remove("xml-roles").filter(|_| is_broad).unwrap_or_default();
            node.aria_role = roles.split(' ').next().unwrap_or_default().into();
        }
        if self.extras.markup && matches!(place.role, Role::Textbox | Role::Combobox | Role::SpinButton) {
            read_placeholder(object, node, place).await?;
        }
        if content::needs_labels_text(node, place)
            && let Some(label) = object.label().await?
        {
            node.label = optional(label.text(MAX_VALUE_CHARS).await)?.unwrap_or_default().text;
        }
        if content::needs_hint(node, place) {
            node.hint = hint(object, place.role).await;
        }
        if content::needs_outer_hint(node, place) {
            node.outer_hint = outer_hint(object, node).await.unwrap_or_default();
        }
        // Such a field may give its text away, and be marked only while it has the focus.
        let has_secret_focus = self.has_secret_focus && node.flags.contains(Flags::FOCUSED);
        if has_secret_focus && place.role == Role::Textbox && profile.reading.leaks_passwords {
            object.app.secrets.borrow_mut().insert(object.id.clone());
        }
        node.is_secret = object.app.secrets.borrow().contains(&object.id) || content::is_password(node, place);
        node.is_secret = node.is_secret || (content::may_show_dots(node, place) && object.shows_dots().await);
        let needed = content::needed(node, place);
        if needed == Content::Text
            || (needed == Content::Number && values::shows_its_text(node, place))
            || (needed == Content::Nothing && self.extras.texts && content::may_draw_other_words(node, place))
        {
            let most = if self.extras.texts { MAX_READ_CHARS } else { MAX_VALUE_CHARS };
            let unread = Text { text: String::new(), is_cut: true };
            node.text = optional(object.text(most).await).unwrap_or(Some(unread));
        }
        match needed {
            Content::Nothing | Content::Text => {}
            Content::Number => node.number = object.value("CurrentValue").await.ok(),
            Content::Maximum => node.maximum = object.value("MaximumValue").await.ok(),
            Content::Choice => node.choice = choice(object, node.interfaces, &profile.reading).await,
        }
        Ok(())
    }
}

async fn read_placeholder(object: &Object, node: &mut RawNode, place: &Place) -> Reply<()> {
    let Some(tag) = node.attributes.tag.as_mut().filter(|_| place.ancestry.in_page) else {
        node.attributes.tag = Some(Tag::of(&object.attributes().await.unwrap_or_default()));
        return Ok(());
    };
    // A browser does not repeat a placeholder that has become the name.
    let may_be_the_name = tag.name_from.is_empty() && tag.placeholder.is_empty() && object.label().await?.is_none();
    if tag.name_from == "placeholder" || may_be_the_name {
        tag.placeholder.clone_from(&node.name);
    }
    Ok(())
}

async fn hint(object: &Object, role: Role) -> String {
    if role == Role::Textbox
        && let Some(placeholder) = object.attributes().await.ok().and_then(|mut all| all.remove("placeholder-text"))
        && !placeholder.is_empty()
    {
        return placeholder;
    }
    object.description().await.unwrap_or_default()
}

/// The shortest description among the boxes that are little larger than an object.
async fn outer_hint(object: &Object, node: &RawNode) -> Option<String> {
    let (own, mut holder, mut hints) = (node.screen_extents?, object.clone(), Vec::new());
    let is_snug = |it: Rect| it.height <= own.height + SNUG && it.width <= own.width + own.height + SNUG;
    for _ in 0..MAX_BOXES {
        holder = holder.parent().await.ok()?;
        if !holder.extents(Coordinates::Screen).await.ok()?.is_some_and(is_snug) {
            break;
        }
        hints.extend(holder.description().await.ok().filter(|it| !it.is_empty()));
    }
    hints.into_iter().min_by_key(String::len)
}

/// What a combo box shows. In a browser the selection is that of the list inside it.
async fn choice(combo: &Object, interfaces: Interfaces, reading: &Reading) -> Option<String> {
    let selected_in = async |holder: &Object| match reading.choice_lookup {
        ChoiceLookup::Search => holder.first_selected_inside().await,
        _ => holder.selected_child(0).await,
    };
    let mut chosen = if interfaces.contains(Interfaces::SELECTION) { selected_in(combo).await.ok() } else { None };
    if chosen.is_none()
        && reading.is_browser
        && let Ok(list) = combo.child(0).await
    {
        chosen = selected_in(&list).await.ok();
    }
    match chosen {
        Some(chosen) => chosen.name().await.ok(),
        None if interfaces.contains(Interfaces::TEXT) => Some(combo.text(MAX_VALUE_CHARS).await.ok()?.text),
        None => None,
    }
}
