//! Reading what has scrolled off a terminal. A terminal describes only its screen, so it is scrolled up and back.

use aquarium_elements::{Found, Scroller, text::WholeText};
use aquarium_protocols::{Code, Result, limits::MAX_READ_CHARS};

use super::bar;
use crate::{Actor, time::Stage};

/// What `screen` adds to the start of `known`, given that it lies `rows` higher and overlaps it.
fn lines_above<'a>(screen: &'a str, known: &str, rows: usize) -> Option<&'a str> {
    let overlaps_from = |at: &usize| *at < screen.len() && known.starts_with(&screen[*at..]);
    // A line that wraps takes several rows, and only the overlap tells how many.
    let if_none_wraps = screen.match_indices('\n').nth(rows.checked_sub(1)?).map(|(at, _)| at + 1);
    let any = screen.char_indices().skip(1).map(|(at, _)| at);
    if_none_wraps.into_iter().chain(any).find(overlaps_from).map(|at| &screen[..at])
}

async fn screen_at(actor: &Actor<'_>, terminal: &Found, scroller: &Scroller, position: f64) -> Result<String> {
    bar::move_to(actor, terminal, &scroller.bar, position).await?;
    actor.elements().text(terminal, MAX_READ_CHARS).await
}

async fn read_upwards(
    actor: &Actor<'_>,
    terminal: &Found,
    scroller: &Scroller,
    (top, end): (f64, f64),
) -> Result<WholeText> {
    let (mut position, mut text) = (end, screen_at(actor, terminal, scroller, end).await?);
    let stride = text.lines().count().saturating_sub(2).max(1) as f64;
    while position > top {
        if actor.budget().has_passed(Stage::Deadline) {
            return Ok(WholeText { text, doubt: Some("the time ran out before the oldest lines were read") });
        }
        let rows = stride.min(position - top);
        position -= rows;
        let screen = screen_at(actor, terminal, scroller, position).await?;
        match lines_above(&screen, &text, rows.ceil() as usize) {
            Some(above) => text.insert_str(0, above),
            None => return Ok(WholeText { text, doubt: Some("the terminal changed while it was read") }),
        }
    }
    Ok(WholeText { text, doubt: None })
}

/// All of a terminal's text. It leaves the view as it was.
pub async fn with_scrollback(actor: &Actor<'_>, terminal: &Found) -> Result<WholeText> {
    let only_the_screen = async |doubt| Ok(WholeText { doubt, ..actor.elements().whole_text(terminal).await? });
    if !actor.desktop().takes_input() {
        return only_the_screen(Some("the person's terminal is not scrolled, so only its screen is read")).await;
    }
    let Some(scroller) = terminal.scrollers.iter().rfind(|it| it.is_vertical) else {
        return only_the_screen(Some("it shows no scroll bar, so only its screen is read")).await;
    };
    let Some((start, range)) = bar::read(actor, terminal, &scroller.bar).await?.filter(|(_, (top, end))| top < end)
    else {
        return only_the_screen(None).await;
    };
    match read_upwards(actor, terminal, scroller, range).await {
        Err(error) if error.code == Code::PolicyDenied => {
            only_the_screen(Some("scrolling is not allowed now, so only its screen is read")).await
        }
        whole => {
            // A terminal that is scrolled to its end follows what is printed.
            bar::move_to(actor, terminal, &scroller.bar, if start < range.1 { start } else { f64::from(i32::MAX) })
                .await?;
            whole
        }
    }
}

#[cfg(test)]
mod tests {
    use super::lines_above;

    #[test]
    fn screens_are_joined_where_they_overlap() {
        assert_eq!(lines_above("1\n2\n3\n", "3\n4\n5\n", 2), Some("1\n2\n"));
        assert_eq!(lines_above("y\ny\ny\ny\n", "y\ny\ny\ny\n", 2), Some("y\ny\n"));
        assert_eq!(lines_above("1\nlong line\n3\n", "line\n3\n4\n", 2), Some("1\nlong "));
        assert_eq!(lines_above("1\n2\n3\n", "7\n8\n9\n", 2), None);
    }
}
