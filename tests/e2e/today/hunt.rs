//! The hunt's windows in today's toolkits.

#[test]
#[ignore = "needs the Debian 13 root"]
fn gtk_and_qt_give_no_false_answer() {
    crate::hunt::hunt(&["gtk4", "quick"]);
}
