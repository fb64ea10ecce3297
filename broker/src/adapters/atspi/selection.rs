//! The caret, the selection and the formats of a text. Offsets here are the toolkit's own.

use std::{collections::HashMap, ops::Range};

use aquarium_elements::{
    formats,
    raw::{Flags, RawRole},
};
use aquarium_engine::ports::Reply;
use aquarium_protocols::element::Format;
use serde::Serialize;
use zbus::zvariant::DynamicType;

use super::{
    object::{EDITABLE_TEXT, Object, TEXT},
    optional,
};

const MAX_BULLET_CHARS: i32 = 8;

impl Object {
    /// With every character that the toolkit counts.
    pub async fn text_between(&self, offsets: Range<i32>) -> Reply<String> {
        let text: String = self.call(TEXT, "GetText", &(offsets.start, offsets.end)).await?;
        Ok(text.replace('\u{2029}', "\n"))
    }

    async fn has_selection(&self) -> Reply<bool> {
        self.call(TEXT, "GetNSelections", &()).await.map(|count: i32| count > 0)
    }

    async fn unshifted(&self, offset: i32) -> Reply<i32> {
        if offset == 0 || !self.app.profile().reading.shifts_selection || !self.flags().await?.contains(Flags::EDITABLE)
        {
            return Ok(offset);
        }
        Ok(self.text_between(0..offset).await?.encode_utf16().count() as i32)
    }

    /// Empty, at the caret, if nothing is selected.
    pub async fn selection(&self) -> Reply<Range<i32>> {
        if self.has_selection().await? {
            let (start, end): (i32, i32) = self.call(TEXT, "GetSelection", &0).await?;
            if start != end {
                let offsets = self.unshifted(start.min(end)).await?..self.unshifted(start.max(end)).await?;
                return self.without_bullet(offsets).await;
            }
        }
        self.caret().await.map(|caret| caret..caret)
    }

    async fn caret(&self) -> Reply<i32> {
        self.property(TEXT, "CaretOffset").await
    }

    /// An end that lies in a later paragraph is given as this one's length.
    async fn without_bullet(&self, offsets: Range<i32>) -> Reply<Range<i32>> {
        let bullet = self.bullet_length().await?;
        let goes_on = bullet > 0 && self.caret().await? < 0 && offsets.end == self.text_length().await? as i32;
        Ok((offsets.start - bullet).max(0)..if goes_on { offsets.end } else { (offsets.end - bullet).max(0) })
    }

    /// How many characters the offsets count before the text. With any, the place after the last character is taken
    /// by a real one. They end where a gap comes.
    async fn bullet_length(&self) -> Reply<i32> {
        if !self.app.profile().reading.counts_bullets || self.role().await? != RawRole::Paragraph {
            return Ok(0);
        }
        let extents = async |at: i32| self.call::<(i32, i32, i32, i32)>(TEXT, "GetCharacterExtents", &(at, 0u32)).await;
        let length = self.text_length().await? as i32;
        if length == 0 || optional(extents(length).await)?.is_none_or(|(_, _, width, _)| width <= 1) {
            return Ok(0);
        }
        for at in 1..=length.min(MAX_BULLET_CHARS) {
            let ((x, _, width, _), (next_x, _, next_width, _)) = tokio::try_join!(extents(at - 1), extents(at))?;
            if next_x.abs_diff(x.saturating_add(width)).min(x.abs_diff(next_x.saturating_add(next_width))) > 2 {
                return Ok(at);
            }
        }
        Ok(0)
    }

    /// An empty text has one run.
    pub async fn formats(&self, offsets: Range<i32>) -> Reply<Vec<Format>> {
        let (length, bullet) = (self.text_length().await? as i32, self.bullet_length().await?);
        let defaults: HashMap<String, String> =
            optional(self.call(TEXT, "GetDefaultAttributes", &()).await)?.unwrap_or_default();
        if length == 0 {
            return Ok(vec![formats::of(String::new(), &defaults)]);
        }
        let run_at = async |at: i32| {
            self.call::<(HashMap<String, String>, i32, i32)>(TEXT, "GetAttributeRun", &(at, true)).await
        };
        let (mut runs, mut at, end) = (Vec::new(), offsets.start, offsets.end.min(length));
        while at < end {
            let (mut own, _, run_end) = run_at(at).await?;
            let next = if run_end > at { run_end.min(end) } else { end };
            let text = self.text_between(at..next).await?.replace(['\u{feff}', '\u{fffc}'], "");
            if at + bullet >= length {
                // No offset leads to the last characters after a bullet.
                runs.push(Format { text, ..Format::default() });
                break;
            } else if bullet > 0 {
                own = run_at(at + bullet).await?.0;
            }
            runs.extend(
                (!text.is_empty()).then(|| formats::of(text, &defaults.clone().into_iter().chain(own).collect())),
            );
            at = next;
        }
        Ok(formats::joined(runs))
    }

    /// A toolkit may carry such a request out and never reply. Its answer to the next call then stands in.
    async fn tell(&self, name: &str, body: &(impl Serialize + DynamicType)) -> Reply<bool> {
        tokio::select! {
            biased;
            reply = self.call(TEXT, name, body) => reply,
            later = async { self.role().await.and(self.role().await) } => later.map(|_| true),
        }
    }

    pub async fn select(&self, offsets: Range<i32>) -> Reply<bool> {
        let bullet = self.bullet_length().await?;
        let offsets = offsets.start + bullet..offsets.end + bullet;
        // Moving the caret drops any selection, and some toolkits add none while there is one.
        self.tell("SetCaretOffset", &offsets.start).await?;
        match offsets.is_empty() {
            true => Ok(true),
            false if self.has_selection().await? => self.tell("SetSelection", &(0, offsets.start, offsets.end)).await,
            false => self.tell("AddSelection", &(offsets.start, offsets.end)).await,
        }
    }

    /// Puts a text in place of the selection, and the caret after it.
    pub async fn insert(&self, text: &str) -> Reply<bool> {
        let (selection, counts_utf16) = (self.selection().await?, self.app.profile().reading.counts_utf16);
        if !selection.is_empty() {
            self.call::<bool>(EDITABLE_TEXT, "DeleteText", &(selection.start, selection.end)).await?;
        }
        let units = if counts_utf16 { text.encode_utf16().count() } else { text.chars().count() } as i32;
        let length = if counts_utf16 { units } else { text.len() as i32 };
        let is_taken = self.call(EDITABLE_TEXT, "InsertText", &(selection.start, text, length)).await?;
        Ok(is_taken && self.tell("SetCaretOffset", &(selection.start + units)).await?)
    }
}
