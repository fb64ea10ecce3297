//! An object's states and interfaces.

use bitflags::bitflags;
use serde::{Deserialize, Serialize};

bitflags! {
    /// The states that matter here, numbered as in AT-SPI's `AtspiStateType`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct Flags: u64 {
        const ACTIVE = 1 << 1;
        const BUSY = 1 << 3;
        const CHECKED = 1 << 4;
        const DEFUNCT = 1 << 6;
        const EDITABLE = 1 << 7;
        const ENABLED = 1 << 8;
        const EXPANDABLE = 1 << 9;
        const EXPANDED = 1 << 10;
        const FOCUSABLE = 1 << 11;
        const FOCUSED = 1 << 12;
        const MODAL = 1 << 16;
        const MULTI_LINE = 1 << 17;
        const OPAQUE = 1 << 19;
        const PRESSED = 1 << 20;
        const SELECTABLE = 1 << 22;
        const SELECTED = 1 << 23;
        const SENSITIVE = 1 << 24;
        const SHOWING = 1 << 25;
        const VERTICAL = 1 << 29;
        const VISIBLE = 1 << 30;
        const MANAGES_DESCENDANTS = 1 << 31;
        const INDETERMINATE = 1 << 32;
        const REQUIRED = 1 << 33;
        const INVALID_ENTRY = 1 << 36;
        const IS_DEFAULT = 1 << 39;
        const CHECKABLE = 1 << 41;
        const HAS_POPUP = 1 << 42;
        const READ_ONLY = 1 << 43;
        /// Not AT-SPI's. A source sets it on an object whose child is the top of an embedded tree.
        const HOLDS_PLUG = 1 << 63;
    }

    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct Interfaces: u8 {
        const ACTION = 1;
        const SELECTION = 1 << 1;
        const TABLE = 1 << 2;
        const TEXT = 1 << 3;
        const VALUE = 1 << 4;
        const EDITABLE_TEXT = 1 << 5;
    }
}
