//! Names a field after the label that stands before it, where the toolkit does not tie the two together.

use aquarium_protocols::{Rect, role::Role};

use super::content::is_field;
use crate::Node;

/// Whether a label is to the left of a field, or just above it.
fn stands_before(label: Rect, field: Rect) -> bool {
    let is_left = label.right() <= field.x + 2 && (field.y..field.bottom()).contains(&label.centre().y);
    let is_above = (0..label.height).contains(&(field.y - label.bottom())) && label.x.abs_diff(field.x) <= 12;
    is_left || is_above
}

pub(super) fn name_fields(nodes: &mut [Node]) {
    for index in 2..nodes.len() {
        let (label, field) = (&nodes[index - 1], &nodes[index]);
        let is_unnamed =
            field.name.is_empty() || (field.role == Role::Combobox && field.value.as_ref() == Some(&field.name));
        let is_its_label = label.role == Role::Label
            && label.parent == field.parent
            && label.visible.zip(field.visible).is_some_and(|(label, field)| stands_before(label, field));
        if field.profile.reading.omits_labels && is_field(field.role) && is_unnamed && is_its_label {
            nodes[index].name = label.name.clone();
        }
    }
}
