//! Far rows, hard values, text and file dialogs in today's toolkits.

use crate::{
    far_rows::click_far_rows,
    gestures::{answer_dialogs, select_and_type},
    support::form::{Kit, sample_of},
    widgets::{choose_drawn_options, set_hard_values_in},
};

#[test]
#[ignore = "needs the Debian 13 root"]
fn far_rows_are_clicked_by_name() {
    for (kit, scene) in sample_of([(Kit::Gtk4, "far_list"), (Kit::Qt6, "far_table"), (Kit::Qt6, "far_list")]) {
        click_far_rows(kit, scene);
    }
}

#[test]
#[ignore = "needs the Debian 13 root"]
fn dates_cells_and_tick_boxes_in_qt_6() {
    set_hard_values_in(Kit::Qt6);
}

#[test]
#[ignore = "needs the Debian 13 root"]
fn options_that_are_only_drawn_are_chosen() {
    choose_drawn_options();
}

#[test]
#[ignore = "needs the Debian 13 root"]
fn a_word_is_selected_and_text_put_in() {
    for kit in [Kit::Gtk4, Kit::Qt6] {
        select_and_type(kit);
    }
}

#[test]
#[ignore = "needs the Debian 13 root"]
fn a_file_dialog_is_answered() {
    for kit in [Kit::Gtk4, Kit::Qt6] {
        answer_dialogs(kit, true);
    }
}
