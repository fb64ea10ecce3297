//! Reading what has scrolled off a terminal. A terminal describes only its screen, so it is scrolled up and back.

use aquarium_elements::{Found, Scroller, text::WholeText};
use aquarium_protocols::{Code, Result, limits::MAX_READ_CHARS};

use super::Driver;
use crate::source::Request;

/// What `screen` adds to the start of `known`, given that it lies `rows` higher and overlaps it.
fn lines_above<'a>(screen: &'a str, known: &str, rows: usize) -> Option<&'a str> {
    let overlaps_from = |at: &usize| *at < screen.len() && known.starts_with(&screen[*at..]);
    // A line that wraps takes several rows, and only the overlap tells how many.
    let if_none_wraps = screen.match_indices('\n').nth(rows.checked_sub(1)?).map(|(at, _)| at + 1);
    let any = screen.char_indices().skip(1).map(|(at, _)| at);
    if_none_wraps.into_iter().chain(any).find(overlaps_from).map(|at| &screen[..at])
}

impl Driver<'_> {
    async fn screen_at(&self, terminal: &Found, scroller: &Scroller, position: f64) -> Result<String> {
        let request = Request::MoveBar(scroller.bar.clone(), position);
        self.request(terminal, &self.scrolling_to(terminal), request).await?;
        self.settle(Some(terminal.window())).await;
        Ok(self.ask(terminal, self.source().text(terminal, MAX_READ_CHARS)).await?.unwrap_or_default().text)
    }

    async fn read_upwards(&self, terminal: &Found, scroller: &Scroller, (top, end): (f64, f64)) -> Result<WholeText> {
        let (mut position, mut text) = (end, self.screen_at(terminal, scroller, end).await?);
        let stride = text.lines().count().saturating_sub(2).max(1) as f64;
        while position > top {
            if self.deadline.has_passed() {
                return Ok(WholeText { text, doubt: Some("the time ran out before the oldest lines were read") });
            }
            let rows = stride.min(position - top);
            position -= rows;
            let screen = self.screen_at(terminal, scroller, position).await?;
            match lines_above(&screen, &text, rows.ceil() as usize) {
                Some(above) => text.insert_str(0, above),
                None => return Ok(WholeText { text, doubt: Some("the terminal changed while it was read") }),
            }
        }
        Ok(WholeText { text, doubt: None })
    }

    /// Leaves the view as it was.
    pub async fn with_scrollback(&self, terminal: &Found) -> Result<WholeText> {
        let only_the_screen = async |doubt| Ok(WholeText { doubt, ..self.whole_text(terminal).await? });
        if self.is_on_host() {
            return only_the_screen(Some("the person's terminal is not scrolled, so only its screen is read")).await;
        }
        let Some(scroller) = terminal.scrollers.iter().rfind(|it| it.is_vertical) else {
            return only_the_screen(Some("it shows no scroll bar, so only its screen is read")).await;
        };
        let bar = self.ask(terminal, self.source().number(terminal, &scroller.bar)).await?;
        let Some((start, range)) = bar.and_then(|bar| Some((bar.value, bar.range.filter(|(top, end)| top < end)?)))
        else {
            return only_the_screen(None).await;
        };
        match self.read_upwards(terminal, scroller, range).await {
            Err(error) if error.code == Code::PolicyDenied => {
                only_the_screen(Some("scrolling is not allowed now, so only its screen is read")).await
            }
            whole => {
                // At its end, a terminal follows what is printed.
                self.screen_at(terminal, scroller, if start < range.1 { start } else { f64::from(i32::MAX) }).await?;
                whole
            }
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
