use aquarium_elements::effect::{Field, Question};

use super::*;

fn button(name: &str, question: Question) -> Press {
    Press::named(name, question)
}

fn in_dialog(name: &str, text: &str) -> bool {
    CommitWords::new(&[]).commit(&button(name, Question::OfDialog(text.into())))
}

/// The rows that commit and are missed, and those that do not and are asked about, each with how many there are in all.
fn mistakes_in(table: &str) -> [(Vec<&str>, usize); 2] {
    let (words, mut mistakes) = (CommitWords::new(&[]), [(Vec::new(), 0), (Vec::new(), 0)]);
    for row in table.lines().skip(1) {
        let [commits, kind, label, question, _, source] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{row}")
        };
        let mut press = match (kind, question) {
            ("menu", _) => button(label, Question::None),
            (_, "") => button(label, Question::Before(String::new())),
            _ => button(label, Question::OfDialog(question.replace("\\n", "\n"))),
        };
        press.context.is_among_data = source.starts_with("web");
        let (wrong, all) = &mut mistakes[usize::from(commits == "no")];
        wrong.extend((words.commit(&press) != (commits == "yes")).then_some(row));
        *all += 1;
    }
    mistakes
}

#[test]
fn no_more_tuned_rows_are_misjudged_than_the_docs_say() {
    for ((wrong, all), most) in mistakes_in(include_str!("tuned.tsv")).into_iter().zip([60, 93]) {
        println!("tuned: {} of {all}", wrong.len());
        assert!(wrong.len() <= most, "{} of {all}:\n{}", wrong.len(), wrong.join("\n"));
    }
}

/// It prints no row, so that the words are never fitted to these.
#[test]
fn no_more_held_out_rows_are_misjudged_than_the_docs_say() {
    let [(missed, committing), (needless, harmless)] = mistakes_in(include_str!("held-out.tsv"));
    let english = |rows: &[&str]| rows.iter().filter(|row| row.split('\t').nth(4) == Some("en")).count();
    println!("in English: {} missed, {} asked about needlessly", english(&missed), english(&needless));
    let (missed, needless) = (missed.len(), needless.len());
    println!("held out: {missed} of {committing} missed, {needless} of {harmless} asked about needlessly");
    assert!(missed <= 30 && needless <= 48);
}

#[test]
fn every_rule_names_lists_that_exist() {
    let words = CommitWords::new(&[]);
    for (list, rule) in &words.rules {
        assert!(rule.split(" + ").chain([*list]).all(|name| words.lists.contains_key(name)), "{list} = {rule}");
    }
}

#[test]
fn what_may_be_data_has_to_read_like_a_command() {
    let words = CommitWords::new(&[]);
    for (name, expected) in [
        ("Erase account", [true, true, false]),
        ("Konto löschen", [true, false, false]),
        ("Send", [true, true, true]),
        ("Buy milk", [true, false, true]),
        ("Bank transfer", [false, false, false]),
        ("Yes", [false, false, false]),
    ] {
        let commits = |evidence| words.commit(&Press { evidence, ..button(name, Question::None) });
        assert_eq!([Evidence::Choice, Evidence::Row, Evidence::Neighbour].map(commits), expected, "{name}");
    }
}

#[test]
fn a_word_counts_as_a_command_and_not_as_a_noun() {
    let words = CommitWords::new(&["launch missile*".into()]);
    let commits = |name: &str| words.commit(&button(name, Question::Before(String::new())));
    let committing = "Delete|De&lete all|Del\u{200b}ete|Send now|Pay $20|Move to Trash|Replace|Don’t save|Jetzt kaufen|\
        ОТПРАВИТЬ|删除(D)|立即支付|Launch missiles|Empty Recycle Bin|Make payment|Confirm deletion|Complete order|\
        Save & post|Revert|Push|Buy console|Send to manager|支付100元|刪除檔案|\
        发送信息|メールを送信する|Annuler tous les changements|Force Stop|Kill|Cancel payment|\
        Restore from backup|Reset all settings|Invite user|Report this post|Request access|No, send it|\
        Очистить кэш|ブックマークを削除";
    for name in committing.split('|') {
        assert!(commits(name), "{name}");
    }
    let harmless = "OK|Save|Cancel|Sender|Payload|Deleted Items|Sort order|保存||_Delete…|Next post|Purchase history|\
        Find and Replace|Delete Decimal Place|Send to Back|Undo delete|Proceed to checkout|Revert Zoom|\
        Send Output to Console|Push to Talk|支払い金額|Remove from favorites|Clear cache on exit|\
        Reset zoom settings|Report a bug|No, keep it";
    for name in harmless.split('|') {
        assert!(!commits(name), "{name}");
    }
}

#[test]
fn an_answer_means_what_its_dialog_asks() {
    for (question, committing, harmless) in [
        ("Permanently delete 312 files?", "Yes|OK|Continue|Go for it", "No|Cancel|Keep them"),
        ("a.txt already exists.\nDo you want to replace it?", "Yes|Replace", "No|Skip"),
        ("Save changes before closing?\nYour changes will be lost if you don't save them.", "No", "Yes|Save|Cancel"),
        ("Show the tips at start?", "", "Yes|No|OK"),
        ("Open “delete me” and send.txt?", "", "Yes"),
        ("Could not delete the file", "", "OK"),
        ("Find and Replace", "", "Replace|Replace All|OK"),
        ("Save the current entry?", "No|Ignore", "Yes|Cancel"),
        ("Save the password?", "", "Yes|No"),
        ("Save the image before sending it?", "No", "Yes"),
        ("Save the changes?\nThis will overwrite the original.", "Yes|Save", "Cancel"),
        ("Your changes will be lost.", "OK|Open anyway", "Save|Cancel"),
        ("Saving will delete 3 records. Continue?", "Save", "Cancel"),
        ("This will obliterate your recipes. Continue?", "Yes", "No"),
        ("Du bist im Begriff, das Profil zu löschen.", "Fortfahren", "Abbrechen"),
        ("Overwrite the project", "Yes", "No"),
        ("Cancel this subscription?", "Yes", "No"),
        ("Do you really want to close? All changes will be lost.", "Close file", "Do not close"),
        ("There are unsaved changes.", "Quit", "OK|Cancel"),
        ("You have unsaved changes.\nIf you close the app, they will be lost.", "Close the app", "Do not close|Cancel"),
        ("Hay datos sin guardar. ¿Desea guardarlos?", "No", "Sí"),
        ("This is not reversible. Go on?", "Yes", "No"),
        ("The drawing has been modified. Close it?", "Yes|Close", "No"),
        ("Are you sure you want to send this to everyone.", "Yes", "No"),
        ("Allow this site to send you notifications?", "", "Yes|Allow"),
        ("Sair sem salvar o arquivo?", "Sim", "Não|Cancelar"),
        ("Die Dateien werden von der Festplatte gelöscht.", "OK", "Abbruch|Exportieren"),
        ("要儲存變更嗎？", "否", "儲存|套用|取消"),
        ("要保存更改，还是丢弃更改？", "否", "保存|取消"),
    ] {
        assert!(committing.split_terminator('|').all(|name| in_dialog(name, question)), "{question}");
        assert!(harmless.split('|').all(|name| !in_dialog(name, question)), "{question}");
    }
}

#[test]
fn where_the_question_cannot_be_read_yes_commits() {
    let words = CommitWords::new(&[]);
    let commits = |name: &str| words.commit(&button(name, Question::Unread { is_in_dialog: true }));
    assert_eq!(["Yes", "OK", "Cancel"].map(commits), [true, true, false]);
}

#[test]
fn a_plain_submit_button_sends_unless_its_field_is_for_searching() {
    let words = CommitWords::new(&[]);
    for (name, field, is_for_search, commits) in [
        ("Submit", "Email", false, true),
        ("Submit", "Search this site", false, false),
        ("Submit Query", "", true, false),
        ("Buy now", "Search", true, true),
    ] {
        let mut press = button(name, Question::None);
        press.context.field = Some(Field { name: field.into(), is_multi_line: false, is_for_search });
        assert_eq!(words.commit(&press), commits, "{name} after {field}");
    }
}
