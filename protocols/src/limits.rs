//! Bounds on what a caller or an app can ask for. `docs/limits.md` states them.

pub const MIN_SCREEN: (u32, u32) = (320, 240);
pub const MAX_SCREEN: (u32, u32) = (7680, 4320);
pub const MIN_SCALE: f64 = 1.0;
pub const MAX_SCALE: f64 = 4.0;
pub const MAX_NAME_BYTES: usize = 48;
pub const MAX_TIMEOUT_MS: u64 = 50_000;
/// What a test gets that asks for no limit: a week.
pub const NO_TIMEOUT_MS: u64 = 7 * 24 * 3_600_000;
pub const MAX_REQUEST_BYTES: usize = 16 << 20;
pub const MAX_TYPED_CHARS: usize = 100_000;
pub const MAX_READ_CHARS: usize = 4 << 20;
pub const MAX_CLIPBOARD_BYTES: usize = 8 << 20;
pub const MAX_BATCH_STEPS: usize = 200;
pub const MAX_SELECTOR_STEPS: usize = 32;
pub const MAX_SELECTOR_BYTES: usize = 4096;
pub const MAX_KEY_PRESSES: usize = 10_000;
pub const MAX_SCROLL_NOTCHES: u32 = 1000;
pub const MAX_WINDOWS: usize = 500;
pub const MAX_WAYLAND_CLIENTS: usize = 1000;
pub const MAX_WAYLAND_OBJECTS: usize = 200_000;
pub const MAX_UNCOMMITTED_REQUESTS: usize = 1_000_000;
pub const MAX_X11_BACKLOG: u32 = 30_000;
pub const MAX_SESSIONS: usize = 200;
pub const MAX_APP_OUTPUT_BYTES: usize = 16 << 10;
pub const MAX_LOG_LINES: usize = 5000;
pub const MAX_LOG_LINE_BYTES: usize = 1000;
pub const MAX_LOG_PROBLEMS: usize = 200;
pub const MAX_LIBRARY_LOG_BYTES: i64 = 1 << 20;
pub const MAX_HOLD_SECONDS: u64 = 30;
pub const MAX_X_SERVER_SILENCE_SECONDS: u64 = 10;

/// Some clients cut results at 10 KB.
pub const MAX_ANSWER_TEXT_BYTES: usize = 9_500;
/// Some clients fail on larger pictures.
pub const MAX_CLIENT_IMAGE_SIDE: u32 = 2000;
/// One megabyte once it is in base64.
pub const MAX_CLIENT_IMAGE_BYTES: usize = 740_000;
pub const MAX_CHOSEN_FILES: usize = 100;
pub const MAX_DRAG_POINTS: usize = 1000;
pub const MAX_READ_CELLS: usize = 20_000;
pub const MAX_SET_CELLS: usize = 5000;
pub const MAX_FORMATTED_CELLS: usize = 1000;
