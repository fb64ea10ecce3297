//! Whole tasks in office and data apps, by names alone. The saved file is the judge.

use serde_json::json;

use crate::support::{Agent, World};

fn python(world: &World, code: &str) -> String {
    let ended = world.command("/usr/bin/python3").args(["-c", code]).output().unwrap();
    assert!(ended.status.success(), "{ended:?}");
    String::from_utf8(ended.stdout).unwrap()
}

fn menu(agent: &mut Agent, path: &str) -> serde_json::Value {
    agent.ok("menu", json!({"path": path, "timeout_ms": 20_000}))
}

fn choose(agent: &mut Agent, path: &str) {
    agent.ok("choose_file", json!({"paths": [path], "timeout_ms": 20_000}));
}

#[test]
fn a_csv_is_sorted_given_a_far_formula_and_saved_as_xlsx_in_calc() {
    let world = World::new();
    let rows: String = (1..=500).map(|number| format!("p{number},{}\n", number * 37 % 501)).collect();
    let mut agent = Agent::start_with_person(&world, &["--offline"]);
    agent.open(&["libreoffice", &world.write("home/people.csv", &format!("name,score\n{rows}"))]);
    agent.click(r#"button "OK""#);
    agent.ok("wait", json!({"window": "LibreOffice Calc", "timeout_ms": 20_000}));
    agent.click(r#"cell "A2""#);
    assert_eq!(menu(&mut agent, "Data > Sort")["changes"]["elements"]["appeared"][0]["role"], "dialog");
    agent.set(r#"group "Sort Key 1" > combobox"#, "score");
    agent.click(r#"button "OK""#);
    agent.click(r#"cell "D400""#);
    agent.type_text("=B400*2\n");
    assert_eq!(agent.ok("read", json!({"range": "B400:D400"}))["text"], "row\tB\tC\tD\n400\t399\t\t798");
    let error = agent.ok("set_value", json!({"target": r#"cell "E401""#, "value": "=1/0"}));
    assert_eq!(error["element"]["value"], "#DIV/0!");
    menu(&mut agent, "File > Save As");
    choose(&mut agent, &world.path("home/people.xlsx"));
    agent.click(r#"button "Use Excel 2007–365 Format""#);
    agent.ok("wait", json!({"window": "people.xlsx", "timeout_ms": 20_000}));
    let sheet =
        python(&world, "import zipfile; print(zipfile.ZipFile('people.xlsx').read('xl/worksheets/sheet1.xml'))");
    assert!(sheet.contains("B400*2</f><v>798</v>"));
}

#[test]
#[ignore = "slow"]
fn a_bold_word_a_table_and_a_pdf_in_writer() {
    let world = World::new();
    let mut agent = Agent::start_with_person(&world, &["--offline"]);
    agent.open(&["libreoffice", "--writer"]);
    agent.ok("type", json!({"text": "teh word (c) stays", "literal": true}));
    agent.ok("select_text", json!({"text": "word"}));
    agent.key("ctrl+b ctrl+End ctrl+Enter ctrl+z Enter");
    menu(&mut agent, "Table > Insert Table");
    agent.click(r#"button "Insert""#);
    agent.set(r#"cell "A1""#, "apples");
    agent.set(r#"cell "B2""#, "42");
    assert_eq!(agent.ok("read", json!({"target": "table", "range": "1-2"}))["text"], "1\tapples\t\n2\t\t42");
    menu(&mut agent, "File > Export As > Export Directly as PDF");
    choose(&mut agent, &world.path("home/letter.pdf"));
    menu(&mut agent, "File > Save As");
    choose(&mut agent, &world.path("home/letter.fodt"));
    agent.ok("wait", json!({"window": "letter.fodt", "timeout_ms": 20_000}));
    let saved = world.read("home/letter.fodt");
    assert!(saved.contains(r#"teh <text:span text:style-name="T1">word</text:span> (c) stays"#), "{saved:.0}");
    assert!(saved.contains(r#"fo:font-weight="bold""#) && saved.contains(">apples</text:p>"));
    assert_eq!(python(&world, "print(open('letter.pdf', 'rb').read(4))"), "b'%PDF'\n");
}

#[test]
fn row_250_is_edited_in_sqlitebrowser() {
    let world = World::new();
    let database = "import sqlite3; db = sqlite3.connect('people.db', isolation_level=None)";
    let rows = "db.executemany('insert into people values (?, ?)', [(f'p{n}', f'c{n}') for n in range(1, 1001)])";
    python(
        &world,
        &format!("{database}; db.executescript('create table people(name, city); begin'); {rows}; db.commit()"),
    );
    let mut agent = Agent::start_with_person(&world, &["--offline"]);
    agent.open(&["sqlitebrowser", &world.path("home/people.db")]);
    agent.click(r#"tab "Browse Data""#);
    assert_eq!(agent.ok("read", json!({"range": "250"}))["text"], "row\tname\tcity\n250\tp250\tc250");
    agent.set(r#"cell "c250""#, "Tromsø");
    menu(&mut agent, "File > Write Changes");
    let changed = "print(db.execute('select * from people where city not glob \"c*\"').fetchall())";
    assert_eq!(python(&world, &format!("{database}; {changed}")), "[('p250', 'Tromsø')]\n");
}

#[test]
fn an_entry_with_an_expiry_date_in_keepassxc() {
    let world = World::new();
    let shell =
        |line: &str| String::from_utf8(world.command("sh").args(["-c", line]).output().unwrap().stdout).unwrap();
    shell("printf 'pw\\npw\\n' | keepassxc-cli db-create -q -p -t 100 safe.kdbx");
    let mut agent = Agent::start_with_person(&world, &["--offline"]);
    agent.open(&["keepassxc", &world.path("home/safe.kdbx")]);
    agent.ok("type", json!({"text": "pw", "secret": true, "submit": true}));
    agent.ok("wait", json!({"target": r#"button "New Entry""#, "state": "enabled", "timeout_ms": 20_000}));
    menu(&mut agent, "Entries > New Entry");
    agent.set("Title field", "Bank");
    agent.set("Toggle expiration", "true");
    agent.set("Expiration field", "2031-02-03T04:05");
    agent.click(r#"button "OK""#);
    agent.ok("wait", json!({"target": r#"button "Save Database""#, "state": "disabled", "timeout_ms": 20_000}));
    let export = || shell("echo pw | keepassxc-cli export -q safe.kdbx");
    let began = std::time::Instant::now();
    while !export().contains("Bank") {
        assert!(began.elapsed() < crate::support::TEST_TIMEOUT, "it was never saved");
        agent.call("wait", json!({"idle": true}));
    }
    let entry = export().split("<Entry>").nth(1).unwrap().to_owned();
    assert!(entry.contains("<Expires>True") && entry.contains("<ExpiryTime>2031-02-03T04:05"), "{entry}");
}

#[test]
fn a_new_contact_in_thunderbird() {
    let world = World::new();
    // These keep it from asking for an account.
    let prefs = [("mail.provider.suppress_dialog_on_startup", true), ("mail.shell.checkDefaultClient", false)];
    world.write("home/mail/user.js", &prefs.map(|(name, on)| format!("user_pref({name:?}, {on});\n")).concat());
    let mut agent = Agent::start_with_person(&world, &["--offline"]);
    agent.open(&["thunderbird", "--profile", &world.path("home/mail")]);
    agent.ok("click", json!({"target": "Address Book (Ctrl+2)", "timeout_ms": 20_000}));
    agent.ok("click", json!({"target": r#"button "New Contact"[1]"#, "timeout_ms": 20_000}));
    agent.ok("wait", json!({"target": r#"textbox "First name""#, "timeout_ms": 20_000}));
    let in_view = crate::support::agent::names(&agent.ok("snapshot", json!({}))["tree"]);
    assert!(in_view.contains(&"Last name".into()) && in_view.contains(&"Edit contact photo".into()), "{in_view:?}");
    agent.set(r#"textbox "First name""#, "Zoë");
    agent.click(r#"button "Save""#);
    agent.ok("wait", json!({"target": r#"button "Edit""#, "timeout_ms": 20_000}));
    let stored = "print(b'FN:Zo\\xc3\\xab' in b''.join(open(f, 'rb').read() for f in glob.glob('mail/abook.sqlite*')))";
    assert_eq!(python(&world, &format!("import glob; {stored}")), "True\n");
}
