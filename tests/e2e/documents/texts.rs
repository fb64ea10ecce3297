//! Selecting and formatting words in Writer and in Impress.

use serde_json::{Value, json};

use super::{Document, in_both_versions, style_before};

in_both_versions!(words_are_coloured_and_resized_in_writer, words_and_a_background_are_changed_in_impress);

const TABLE: &str = "<table:table><table:table-column table:number-columns-repeated=\"2\"/><table:table-row>
<table:table-cell><text:p>green apples</text:p></table:table-cell><table:table-cell><text:p>42</text:p></table:table-cell>
</table:table-row></table:table>";

/// Each run's text, size, colour and boldness.
fn runs(read: &Value) -> Value {
    read["formats"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| json!([it["text"], it["size"], it["color"], it["bold"]]))
        .collect()
}

fn select(document: &mut Document, text: &str) {
    assert_eq!(document.agent.ok("select_text", json!({"text": text}))["delivery"], "delivered_verified");
    assert_eq!(document.read(json!({"selection": true}))["text"], text);
}

fn words_are_coloured_and_resized_in_writer() {
    let mut writer =
        Document::open("letter.fodt", "text", "", &format!("<text:p>Some plain words stay.</text:p>{TABLE}"));
    select(&mut writer, "plain");
    writer.set(r#"button "Font Color""#, "#12ab34");
    writer.menu("Format > Character");
    writer.agent.click(r#"tab "Position""#);
    writer.set(r#"combobox "Size""#, "20");
    assert_eq!(writer.agent.click(r#"button "OK""#)["changes"]["selection"], r#""plain""#);
    let read = writer.read(json!({"target": "paragraph[1]", "formats": true}));
    let black = "#000000";
    assert_eq!(
        runs(&read),
        json!([["Some ", 12.0, black, false], ["plain", 20.0, "#12ab34", false], [" words stay.", 12.0, black, false]])
    );
    select(&mut writer, "apples");
    writer.agent.key("ctrl+b");
    assert_eq!(runs(&writer.read(json!({"selection": true, "formats": true}))), json!([["apples", 12.0, black, true]]));

    let saved = writer.save();
    let style = style_before(&saved, ">plain</text:span>");
    assert!(style.contains(r##"fo:color="#12ab34""##) && style.contains(r#"fo:font-size="20pt""#), "{style}");
    assert!(style_before(&saved, ">apples</text:span>").contains(r#"fo:font-weight="bold""#));
}

const BULLETS: &str = r#"<text:list-style style:name="L"><text:list-level-style-bullet text:level="1" text:bullet-char="•">
<style:list-level-properties text:min-label-width="1cm"/></text:list-level-style-bullet></text:list-style>"#;

fn words_and_a_background_are_changed_in_impress() {
    let frame = |top: u8, inside: &str| {
        format!(r#"<draw:frame svg:x="2cm" svg:y="{top}cm" svg:width="20cm" svg:height="3cm">{inside}</draw:frame>"#)
    };
    let points = r#"<draw:text-box><text:list text:style-name="L"><text:list-item><text:p>First point is longer</text:p>
</text:list-item></text:list></draw:text-box>"#;
    let slide = format!("<draw:page>{}{}</draw:page>", frame(2, points), frame(8, TABLE));
    let slide = format!("{slide}<draw:page>{}</draw:page>", frame(2, &TABLE.replace("green apples", "pears")));
    let mut impress = Document::open("talk.fodp", "presentation", BULLETS, &slide);
    select(&mut impress, "point is");
    let resized = impress.set(r#"group "Properties" > combobox "Font Size""#, "30");
    assert!(["document", "paragraph"].contains(&resized["focus"]["role"].as_str().unwrap()), "{resized}");
    assert_eq!(resized["changes"]["selection"], r#""point is""#);
    impress.set(r#"group "Properties" > button "Font Color""#, "Dark Red 2");
    assert_eq!(
        runs(&impress.read(json!({"selection": true, "formats": true}))),
        json!([["point is", 30.0, "#c9211e", false]])
    );
    select(&mut impress, "longer");
    impress.agent.key("ctrl+b");
    select(&mut impress, "apples");
    impress.agent.key("ctrl+b Escape Escape");

    impress.menu("Slide > Slide Properties");
    impress.set(r#"button "Color""#, "#0000ff");
    impress.agent.click(r#"button "OK""#);
    assert!(impress.agent.screenshot(json!({})).0.count([0, 0, 255]) > 50_000);

    impress.agent.click(r#"group "Slide 2""#);
    impress.set(r#"cell "A1:B1""#, "plums\t7");
    impress.agent.click(r#"cell "A1:B1""#);
    impress.agent.key("ctrl+i");

    let saved = impress.save();
    assert!(!saved.contains("pears"));
    assert!([">plums</text:p>", ">7</text:p>"].iter().all(|end| style_before(&saved, end).contains("italic")));
    let style = style_before(&saved, ">point is</text:span>");
    assert!(style.contains(r##"fo:color="#c9211e""##) && style.contains(r#"fo:font-size="30pt""#), "{style}");
    for word in ["longer", "apples"] {
        assert!(style_before(&saved, &format!(">{word}</text:span>")).contains(r#"fo:font-weight="bold""#));
    }
    assert!(style_before(&saved, " draw:master-page-name=").contains(r##"draw:fill-color="#0000ff""##));
}
