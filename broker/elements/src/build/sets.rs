//! Lists and tables in a page that make only some of their rows, and say so.

use aquarium_protocols::role::Role;

use super::flatten::Branch;
use crate::raw::RawNode;

fn is_item(branch: &Branch) -> bool {
    matches!(branch.node.role, Role::Article | Role::ListItem | Role::Option | Role::Row | Role::TreeItem)
}

/// Collects the items that were read, and counts those that are made. `None` if some may be in what went unread.
fn count<'a>(holder: &'a Branch, is_whole: bool, items: &mut Vec<&'a Branch>) -> Option<usize> {
    let mut made = Some(holder.unread).filter(|it| *it == 0 || is_whole || holder.children.iter().any(is_item))?;
    for child in &holder.children {
        items.extend(is_item(child).then_some(child));
        made += if is_item(child) { 1 } else { count(child, is_whole, items)? };
    }
    Some(made)
}

/// `is_whole` says that what is out of view was read too.
pub(super) fn has_unmade_rows(raw: &RawNode, holder: &Branch, is_whole: bool) -> bool {
    let role = holder.node.role;
    let is_a_set = matches!(role, Role::List | Role::Listbox | Role::Table | Role::Tree)
        || holder.children.iter().any(|child| matches!(child.node.role, Role::Article | Role::TreeItem));
    let mut items = Vec::new();
    let Some(made) = is_a_set.then(|| count(holder, is_whole, &mut items)).flatten() else { return false };
    // A browser works out the size of a row's set by itself, and not always from the table.
    let of_items = items.iter().filter(|item| item.node.role != Role::Row).filter_map(|item| item.set_size);
    let mut sizes = of_items.chain(raw.attributes.row_count.filter(|_| role == Role::Table));
    // A page that does not know the size gives -1.
    sizes.any(|size| usize::try_from(size).ok().is_none_or(|size| size > made))
}
