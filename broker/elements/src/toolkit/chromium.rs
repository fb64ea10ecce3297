//! Chromium, and the browsers and Electron apps that are built on it.

use super::{Acting, DevTools, HitTest, Launch, Placement, Profile, Reading, Sign};
use aquarium_protocols::tools::health::Problem;

const CONSOLE_END: Option<&str> = Some("\", source: ");

pub const PROFILE: Profile = Profile {
    name: "chromium",
    recognises: |app| app.toolkit == "chromium",
    launch: Launch {
        variables: &[
            ("ACCESSIBILITY_ENABLED", "1"),
            ("ELECTRON_OZONE_PLATFORM_HINT", "auto"),
            ("ELECTRON_ENABLE_LOGGING", "1"),
        ],
        variables_for_root: &[("ELECTRON_DISABLE_SANDBOX", "1")],
        host_settings: &["ELECTRON_OZONE"],
        programs: &["chromium", "chromium-browser", "chrome", "google-chrome", "google-chrome-stable", "brave-browser"],
        flags: &[
            "--ozone-platform=wayland",
            "--enable-wayland-ime",
            "--force-renderer-accessibility",
            "--no-first-run",
            "--no-default-browser-check",
            "--password-store=basic",
            "--disable-smooth-scrolling",
            "--animation-duration-scale=0",
            // Without this it drops the keys that come before a new page's first frame.
            "--allow-pre-commit-input",
            // For its pages' consoles.
            "--enable-logging=stderr",
        ],
        // It refuses to start as root with its own sandbox on.
        flags_for_root: &["--no-sandbox"],
        // An Electron app chooses Wayland by the variable above, where its version can.
        marker: Some((
            "chrome_100_percent.pak",
            &[
                "--force-renderer-accessibility",
                "--enable-wayland-ime",
                "--disable-smooth-scrolling",
                "--allow-pre-commit-input",
            ],
        )),
        devtools: Some(DevTools {
            title: "Chromium",
            package: "chromium",
            flags: &[
                "--remote-debugging-pipe",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--disable-quic",
                "--hide-crash-restore-bubble",
                "--start-maximized",
            ],
            // It will not be debugged in its usual folder.
            folder_flag: "--user-data-dir",
            // Its offer to save a password would also offer to show it.
            first_file: ("Default/Preferences", r#"{"credentials_enable_service": false}"#),
        }),
        switch_on: Some(("resources.pak", "Start it with ACCESSIBILITY_ENABLED=1 and --force-renderer-accessibility.")),
        signs: &[
            Sign::console(Some(Problem::Exception), r#"^\[[^\]]*:CONSOLE[^\]]*\] (?<text>"Uncaught .*)"#, CONSOLE_END),
            Sign::console(None, r"^\[[^\]]*:CONSOLE[^\]]*\] (?<text>.*)", CONSOLE_END),
            Sign::of(Problem::Warning, r"^\(node:\d+\) electron: Failed to load URL: "),
            Sign::of(Problem::Crash, "^Renderer process (crashed|killed|oom|abnormal-exit|launch-failed) - "),
            Sign::of(Problem::Crash, "electron exited with signal SIG(SEGV|ABRT|BUS|ILL|FPE|TRAP)$"),
        ],
        exception_window: Some(("Error", "error occurred in the main process")),
        ..Launch::DEFAULT
    },
    placement: Placement::DEFAULT,
    reading: Reading {
        clean_menu_item_name: without_shortcut,
        has_text_runs: true,
        shifts_selection: true,
        stop_button: Some(("Reload", "Stop loading this page")),
        searches_pages: true,
        lists_children_slowly: true,
        must_be_woken: true,
        has_bubbles: true,
        has_treeless_dialogs: true,
        reports_modality: false,
        has_undescribed_suggestions: true,
        ..Reading::BROWSER
    },
    acting: Acting {
        hit_test: HitTest { guesses_first: true, wants_device_pixels: false, is_coarse: false },
        cuts_characters_on_wayland: true,
        wheel_changes_values: false,
        ..Acting::DEFAULT
    },
};

/// `New tab`, from `New tab Ctrl+T`.
fn without_shortcut(name: &str) -> &str {
    let is_function_key = |word: &str| word.strip_prefix('F').is_some_and(|number| number.parse::<u8>().is_ok());
    let is_shortcut =
        |word: &str| is_function_key(word) || ["Ctrl+", "Alt+", "Shift+"].iter().any(|start| word.starts_with(start));
    name.rsplit_once(' ').filter(|(_, last)| is_shortcut(last)).map_or(name, |(rest, _)| rest)
}
