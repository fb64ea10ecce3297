//! Ranges, blocks and formulas in Calc.

use serde_json::json;

use super::{Document, appeared, in_both_versions, style_before};

in_both_versions!(a_column_is_moved_pasted_transposed_and_summed_up, blocks_are_set_as_they_are_given);

fn row(cells: &[String]) -> String {
    let cell = |text: &String| match text.parse::<f64>() {
        Ok(_) => format!(r#"<table:table-cell office:value-type="float" office:value="{text}"/>"#),
        Err(_) => format!("<table:table-cell><text:p>{text}</text:p></table:table-cell>"),
    };
    format!("<table:table-row>{}</table:table-row>", cells.iter().map(cell).collect::<String>())
}

/// Forty sales: the odd ones of pens, and the even ones of ink.
fn sales() -> String {
    let sale = |number: usize| [format!("No. {number}"), ["Ink", "Pen"][number % 2].into(), number.to_string()];
    let rows = std::iter::once(["Order", "Product", "Sales"].map(String::from)).chain((1..=40).map(sale));
    format!(r#"<table:table table:name="Sales">{}</table:table>"#, rows.map(|it| row(&it)).collect::<String>())
}

/// The texts of each row of a saved sheet that has any.
fn rows_of(saved: &str, sheet: &str) -> Vec<Vec<String>> {
    let table = saved.split_once(&format!(r#"<table:table table:name="{sheet}"#)).unwrap().1;
    let texts = |row: &str| {
        row.split("<text:p>").skip(1).map(|it| it.split('<').next().unwrap().replace("&gt;", ">")).collect::<Vec<_>>()
    };
    table
        .split("</table:table>")
        .next()
        .unwrap()
        .split("<table:table-row")
        .map(texts)
        .filter(|it| !it.is_empty())
        .collect()
}

fn a_column_is_moved_pasted_transposed_and_summed_up() {
    let mut calc = Document::open("sales.fods", "spreadsheet", "", &sales());
    let bold = calc.agent.screenshot(json!({"target": r#"button "Bold""#})).0;
    assert!((0..30).any(|x| bold.at(x, 17).iter().all(|it| *it < 100)), "the icon has no dark ink");

    calc.agent.click(r#"cell "C1""#);
    let extended = calc.agent.ok("click", json!({"target": r#"cell "C41""#, "modifiers": ["shift"]}));
    assert_eq!(extended["changes"]["selection"], "C1:C41");
    assert!(extended["changes"]["elements"]["scrolled"].as_u64() > Some(20) && appeared(&extended, "cell").is_empty());
    calc.agent.key("ctrl+x");
    assert_eq!(calc.agent.click(r#"cell "A:A""#)["changes"]["selection"], "A:A");
    calc.menu("Sheet > Insert Columns > Columns Before");
    calc.agent.click(r#"cell "A1""#);
    calc.agent.key("ctrl+v");
    assert_eq!(
        calc.read(json!({"target": r#"cell "A40:D41""#}))["text"],
        "row\tA\tB\tC\tD\n40\t39\tNo. 39\tPen\t\n41\t40\tNo. 40\tInk\t"
    );

    assert_eq!(calc.agent.click(r#"cell "A1:C2""#)["delivery"], "delivered_verified");
    calc.agent.key("ctrl+c");
    calc.agent.click(r#"cell "A50""#);
    assert_eq!(calc.menu("Edit > Paste Special > Paste Transposed")["changes"]["selection"], "A50:B52");
    assert_eq!(
        calc.read(json!({"selection": true}))["text"],
        "row\tA\tB\n50\tSales\t1\n51\tOrder\tNo. 1\n52\tProduct\tPen"
    );

    assert!(appeared(&calc.menu("Format > Cells"), "button").ends_with(&["Cancel".into(), "OK".into()]));
    calc.set("Font color", "#12ab34");
    calc.agent.click(r#"button "OK""#);
    assert_eq!(calc.read(json!({"range": "B52", "formats": true}))["formats"][0]["color"], "#12ab34");

    calc.agent.click(r#"cell "A1:C41""#);
    calc.menu("Insert > Pivot Table");
    calc.agent.click(r#"button "OK""#);
    calc.agent.ok("drag", json!({"target": r#"cell "Product""#, "to_target": r#"table "Row Fields""#}));
    let dropped =
        calc.agent.ok("drag", json!({"target": r#"cell "Sales""#, "to_target": r#"table[near="Data Fields"]"#}));
    assert_eq!(dropped["to_element"]["name"], "Data Fields:");
    assert!(appeared(&calc.agent.click(r#"button "OK""#), "tab").iter().any(|it| it.starts_with("Pivot Table")));
    assert_eq!(calc.read(json!({"range": "A2:B3"}))["text"], "row\tA\tB\n2\tInk\t420\n3\tPen\t400");

    calc.menu("Edit > Find and Replace");
    calc.set("Find", "Pen");
    assert_eq!(calc.agent.click(r#"button "Find All""#)["changes"]["selection"], "A3");
    calc.agent.click(r#"dialog "Search Results" > button "Close""#);
    calc.agent.click(r#"button "Close""#);

    let saved = calc.save();
    let rows = rows_of(&saved, "Sales");
    assert_eq!([&rows[0], &rows[40]], [&["Sales", "Order", "Product"], &["40", "No. 40", "Ink"]]);
    assert_eq!(rows[41..], [["Sales", "1"], ["Order", "No. 1"], ["Product", "Pen"]]);
    assert!(saved.contains(r##"fo:color="#12ab34""##) && saved.contains("<table:data-pilot-table "));
    assert_eq!(rows_of(&saved, "Pivot Table")[1..3], [["Ink", "420"], ["Pen", "400"]]);
}

const RULE: &str = r#"<table:content-validations><table:content-validation table:name="small"
table:condition="of:cell-content-is-whole-number() and cell-content()&lt;10">
<table:error-message table:message-type="stop" table:display="true"/></table:content-validation></table:content-validations>
<table:table table:name="Free"><table:table-row><table:table-cell table:number-columns-repeated="7"/>
<table:table-cell table:content-validation-name="small"/></table:table-row></table:table>
<table:table table:name="Locked" table:protected="true"><table:table-row><table:table-cell/></table:table-row></table:table>"#;

fn blocks_are_set_as_they_are_given() {
    let mut calc = Document::open("blocks.fods", "spreadsheet", "", RULE);
    // Frozen rows make the app describe its sheet once for each pane.
    calc.agent.click(r#"cell "B2""#);
    calc.menu("View > Freeze Rows and Columns");
    let small = calc.set(r#"cell "A1:C2""#, "teh (c)\t'007\t==>\r\n-A1\t5\t=SUM(B2:B2,1)\r\n");
    assert_eq!(
        (&small["range"], &small["formulas"], &small["delivery"]),
        (&"A1:C2".into(), &1.into(), &"delivered_verified".into())
    );
    let lines: String = (3..=200).map(|number| format!("é; \"{number}\"\t{number}\n")).collect();
    assert_eq!(calc.set(r#"cell "A3""#, &lines)["range"], "A3:B200");
    assert_eq!(calc.set(r#"cell "C3:C200""#, "=SUM(B$3:B3)")["formulas"], 198);
    let formulas = calc.read(json!({"range": "B199:C200", "formulas": true}));
    assert_eq!(formulas["text"], "row\tB\tC\n199\t199\t=SUM(B$3:B199)\n200\t200\t=SUM(B$3:B200)");

    let mut refusal = |target: &str, value: &str, code: &str| {
        calc.agent.fails("set_value", json!({"target": format!(r#"cell "{target}""#), "value": value}), code)
    };
    for (target, value) in [("A1:", "x"), ("A1:B2", "a\tb"), ("A1", "a\tb\nc"), ("A:A", ""), ("XFD1", "a\tb")] {
        assert_eq!(refusal(target, value, "INVALID_ARGS")["disposition"]["delivery"], "not_delivered", "{target}");
    }
    let stopped = refusal("F1:I1", "1\t2\t30\t4", "ACTION_FAILED");
    assert_eq!(stopped["details"]["set"], json!(["F1:G1"]), "{stopped}");
    assert!(stopped["message"].as_str().unwrap().contains("Invalid value"), "{stopped}");
    calc.agent.click(r#"button "OK""#);
    calc.agent.key("Escape");

    calc.agent.click(r#"cell "A1:B1""#);
    calc.set(r#"button "Background Color""#, "Yellow");
    calc.agent.click(r#"tab "Locked""#);
    let locked = calc.agent.fails("set_value", json!({"target": r#"cell "A1:B1""#, "value": "a\tb"}), "NOT_ACTIONABLE");
    assert_eq!(locked["disposition"]["delivery"], "not_delivered");

    let saved = calc.save();
    let rows = rows_of(&saved, "Free");
    assert_eq!(rows[0], ["teh (c)", "007", "==>", "1", "2"]);
    assert_eq!([&rows[1], &rows[199]], [&["-A1", "5", "6"], &["é; &quot;200&quot;", "200", "20097"]]);
    assert!(saved.contains("of:=SUM([.B$3:.B200])") && rows_of(&saved, "Locked").is_empty());
    assert!(style_before(&saved, r#" office:value-type="string""#).contains("#ffff00"));
}
