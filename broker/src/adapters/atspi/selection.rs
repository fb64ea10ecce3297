//! The caret and the selection of a text. Offsets here are the toolkit's own.

use std::ops::Range;

use aquarium_elements::raw::Flags;
use aquarium_engine::ports::Reply;
use serde::Serialize;
use zbus::zvariant::DynamicType;

use super::object::{EDITABLE_TEXT, Object, TEXT};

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
                return Ok(self.unshifted(start.min(end)).await?..self.unshifted(start.max(end)).await?);
            }
        }
        self.property(TEXT, "CaretOffset").await.map(|caret| caret..caret)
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
