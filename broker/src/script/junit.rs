//! Replays as a JUnit report, a test case for each script.

use aquarium_protocols::{error::json_name, text::printable};

use super::replay::Outcome;

/// XML has no way to write most control characters, so they are spelt out first.
fn escape(text: &str) -> String {
    let entities = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;"), ('\n', "&#10;")];
    let text = printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    entities.iter().fold(text, |text, (c, entity)| text.replace(*c, entity))
}

fn case(outcome: &Outcome) -> String {
    let (file, seconds) = (escape(&outcome.file), outcome.took_ms as f64 / 1000.0);
    let mut xml = format!("    <testcase classname=\"aquarium\" name=\"{file}\" file=\"{file}\" time=\"{seconds}\">\n");
    if let Some(failure) = &outcome.failure {
        let place = failure.line.zip(failure.step.as_ref()).map(|(line, step)| format!("line {line}: {step}: "));
        let message =
            format!("{}{}", place.unwrap_or_default(), failure.error.message.lines().next().unwrap_or_default());
        let (kind, message, whole) =
            (json_name(failure.error.code), escape(&message), escape(&failure.error.to_string()));
        xml += &format!("      <failure type=\"{kind}\" message=\"{message}\">{whole}</failure>\n");
    }
    // The form in which CI servers look for files to attach.
    let attachment = outcome.report.iter().map(|path| format!("[[ATTACHMENT|{}]]", path.display()));
    let log: Vec<String> = outcome.log.iter().cloned().chain(attachment).map(|line| escape(&line)).collect();
    format!("{xml}      <system-out>{}</system-out>\n    </testcase>\n", log.join("\n"))
}

pub fn xml(outcomes: &[Outcome]) -> String {
    let failures = outcomes.iter().filter(|outcome| !outcome.ok).count();
    let seconds = outcomes.iter().map(|outcome| outcome.took_ms).sum::<u64>() as f64 / 1000.0;
    let totals = format!(
        "name=\"aquarium\" tests=\"{}\" failures=\"{failures}\" errors=\"0\" time=\"{seconds}\"",
        outcomes.len()
    );
    let cases: String = outcomes.iter().map(case).collect();
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {totals}>\n  <testsuite {totals}>\n{cases}  </testsuite>\n</testsuites>\n"
    )
}
