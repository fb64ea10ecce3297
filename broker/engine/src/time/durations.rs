//! Every length of time in the engine, with its reason. Those of one toolkit are in its profile.

use std::time::Duration;

const fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

// The budget.

/// A step that is under way at the deadline gets this long to finish.
pub const GRACE: Duration = ms(1000);
/// However short its timeout, a call gets this long for its first try.
pub const FIRST_TRY: Duration = ms(3000);
/// Long work stops this long before the cutoff, so that it can still answer with what it has.
pub const WRAP_UP: Duration = ms(500);
/// Each step ends by the cutoff, and names its cause. This much later the whole call is dropped.
pub const BACKSTOP: Duration = ms(400);
/// The seat gets this long for a question even after the cutoff, so that an error can say how things stand.
pub const SEAT_ANSWER: Duration = ms(200);
/// A try that takes this much longer than every earlier one has met something new, such as a page that has loaded.
pub const NEW_WORK: Duration = ms(500);
/// An app that has been silent for less than this at the cutoff has not shown that it is unresponsive.
pub const LEAST_SILENCE: Duration = ms(900);
/// How often a long reading checks that its app is still answering.
pub const ANSWER_CHECK: Duration = ms(100);

// Trying again.

/// A busy app announces changes all the time, and is not helped by being asked as often.
pub const RETRY_GAP: Duration = ms(8);
/// Between two looks at what is in view, a reading of a whole page gets this long to itself.
pub const GLANCE_GAP: Duration = ms(50);
/// An app that has drawn nothing for this long is not in the middle of a change.
pub const STILL: Duration = ms(250);

// Settling.

/// A little more than a frame: an app that is going to draw again has done so by then.
pub const QUIET: Duration = ms(20);
/// The kernel sends no event when a process falls asleep, so it is asked this often.
pub const IDLE_CHECK: Duration = ms(1);
pub const BUSY_CHECK: Duration = ms(4);
/// An app that goes on drawing or computing after an input is not waited for beyond this.
pub const LONGEST_SETTLE: Duration = ms(1000);

// Trees.

/// Not every change comes with an event or a redraw, so no tree is reused for longer than this.
pub const MAX_TREE_AGE: Duration = ms(200);
/// How long after its window a tree may take to appear.
pub const WARM_UP: Duration = ms(4000);
/// The same for a page, while its browser stays at work. One of 30,000 rows takes over 20 s on a slow machine.
pub const LONGEST_WARM_UP: Duration = ms(40_000);
/// Calls that follow one another would only take freed memory again, so tidying waits this long.
pub const TIDY_PAUSE: Duration = ms(1000);
/// A frozen app must not keep the refs of the others from being swept.
pub const LONGEST_SWEEP: Duration = ms(5000);

// How long something usually takes to show in a tree. While the app is busy, most of these waits go on.

/// Words that have just been drawn.
pub const TREE_LAG: Duration = ms(300);
/// A value, after its app has settled. A browser holds changes back for half a second.
pub const READ_BACK_LAG: Duration = ms(1200);
/// Where the focus is.
pub const FOCUS_LAG: Duration = ms(1200);
/// The options of a list that has just been opened.
pub const LIST_LAG: Duration = ms(1500);
/// The editor of a cell.
pub const EDITOR_LAG: Duration = ms(300);
/// The frame in which a window takes its new size.
pub const RESIZE_LAG: Duration = ms(1000);
/// The dialog that a menu command with an ellipsis promises.
pub const DIALOG_LAG: Duration = ms(2000);

// What apps define by time alone. No event marks the end of these.

/// Toolkits take two clicks within 500 ms for a double click.
pub const DOUBLE_CLICK: Duration = ms(510);
/// A page may wait this long, to be sure that the pointer has come to stay, before it opens a menu.
pub const HOVER_INTENT: Duration = ms(400);
/// A game that runs at 30 frames a second looks at the buttons and the keys within this time.
pub const POLL_GAP: Duration = ms(40);
/// An app may enable its commands on a timer once the selection has changed. Nautilus and Quill take 100 ms.
pub const COMMAND_LAG: Duration = ms(150);
/// A caret shows for no longer than this at a time.
pub const CARET_BLINK: Duration = ms(800);
/// GTK draws a dialog's default button pressed for 250 ms before it acts.
pub const BUTTON_FLASH: Duration = ms(300);
/// A Qt button that its shortcut holds down for longer than this is not going to come up.
pub const BUTTON_RELEASE: Duration = ms(1000);
/// A file dialog ignores Enter until it has looked at the path.
pub const PATH_CHECK: Duration = ms(300);
/// A file dialog that has accepted a folder closes within this time. Otherwise it has only gone into the folder.
pub const DIALOG_CLOSING: Duration = ms(800);

// Closing windows.

/// How long an idle app gets to close its windows.
pub const CLOSING: Duration = ms(2000);
/// How long a busy one gets, since it may be saving.
pub const LONGEST_CLOSING: Duration = ms(8000);
/// An idle app that does not answer a ping within this time has hung.
pub const HUNG: Duration = ms(500);
/// In this time, words that are fading in or out get another colour.
pub const FADE_STEP: Duration = ms(100);
