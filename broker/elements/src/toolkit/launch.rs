//! What a profile can say about starting a toolkit's apps, and about what they print.

use aquarium_protocols::tools::health::Problem;

/// How its apps are started.
pub struct Launch {
    /// Every app in a session gets these variables.
    pub variables: &'static [(&'static str, &'static str)],
    /// And these, where there is no accessibility bus, so that it does not warn of that.
    pub variables_without_trees: &'static [(&'static str, &'static str)],
    /// And these, if it runs as root.
    pub variables_for_root: &'static [(&'static str, &'static str)],
    /// Prefixes of the host's variables that would connect an app to the host's desktop.
    pub connections_to_host: &'static [&'static str],
    /// Prefixes of the host's variables that only configure the toolkit. Apps do not inherit them.
    pub host_settings: &'static [&'static str],
    /// Files that a new HOME starts with, to switch animations off: an action waits until drawing ends.
    pub home_files: &'static [(&'static str, &'static str)],
    /// Folders outside `/usr` that a sandboxed app has to read.
    pub system_dirs: &'static [&'static str],
    /// D-Bus services that would hold its apps up for many seconds while they look for a desktop to talk to.
    pub masked_services: &'static [&'static str],
    /// Programs that run any of its apps. Allowing one app does not allow them.
    pub interpreters: &'static [&'static str],
    /// A process that has loaded one of these is expected to offer a tree soon.
    pub libraries: &'static [&'static str],
    /// A process that has loaded one of these never gets a tree if it hears at its very start that accessibility is on.
    pub enabled_late: &'static [&'static str],
    /// The file names of the programs that get `flags`.
    pub programs: &'static [&'static str],
    pub flags: &'static [&'static str],
    pub flags_for_root: &'static [&'static str],
    /// A file that lies beside every other program that is built on it, and the flags that those get.
    pub marker: Option<(&'static str, &'static [&'static str])>,
    /// Programs that do an app's work in a process of their own. An action waits for them too.
    pub helpers: &'static [&'static str],
    pub bridge: Option<Bridge>,
    /// For a runtime that ignores `HOME` and `TMPDIR`: a variable, and what to add to it for those two folders.
    pub folder_options: Option<(&'static str, FolderOptions)>,
    /// A library of its own, and the Debian packages without which a process that has loaded it has no tree.
    pub tree_needs: Option<(&'static str, &'static str)>,
    /// A part of the name of a file that its apps load, and how the person makes one of their own describe itself.
    pub switch_on: Option<(&'static str, &'static str)>,
    /// The D-Bus name of a portal backend whose dialogs are made with it.
    pub portal_backend: Option<&'static str>,
    pub devtools: Option<DevTools>,
    /// A shared library of ours that its apps load, after the variable that names it.
    pub module: Option<(&'static str, &'static [u8])>,
    /// How it prints a page's console, and what has gone wrong.
    pub signs: &'static [Sign],
    /// The title of the window in which it shows an uncaught exception that it does not print, and that window's heading.
    pub exception_window: Option<(&'static str, &'static str)>,
    /// In a dark session, every app gets these variables, and finds these files among the system's settings.
    pub dark_variables: &'static [(&'static str, &'static str)],
    pub dark_files: &'static [(&'static str, &'static str)],
}

/// A kind of line that an app prints.
pub struct Sign {
    /// If it has a group called `text`, only that part of the line is kept.
    pub pattern: &'static str,
    pub problem: Option<Problem>,
    pub is_of_console: bool,
    /// A message may run over several lines, of which the last has this in it.
    pub end: Option<&'static str>,
}

impl Sign {
    pub const fn of(problem: Problem, pattern: &'static str) -> Self {
        Self { pattern, problem: Some(problem), is_of_console: false, end: None }
    }

    pub const fn console(problem: Option<Problem>, pattern: &'static str, end: Option<&'static str>) -> Self {
        Self { pattern, problem, is_of_console: true, end }
    }
}

type FolderOptions = fn(&str, &str) -> String;

/// An add-on without which its apps have no tree. They fail if it is asked for and is not installed.
pub struct Bridge {
    /// It is installed if one of these is.
    pub files: &'static [&'static str],
    /// What to add to which variable, to load it.
    pub variable: &'static str,
    pub value: &'static str,
}

/// How to start a browser that speaks the DevTools protocol over a pipe.
pub struct DevTools {
    pub title: &'static str,
    pub package: &'static str,
    pub flags: &'static [&'static str],
    /// The flag that names its data folder, and a file to put in a new one.
    pub folder_flag: &'static str,
    pub first_file: (&'static str, &'static str),
}

impl Launch {
    pub const DEFAULT: Self = Self {
        variables: &[],
        variables_without_trees: &[],
        variables_for_root: &[],
        connections_to_host: &[],
        host_settings: &[],
        home_files: &[],
        system_dirs: &[],
        masked_services: &[],
        interpreters: &[],
        libraries: &[],
        enabled_late: &[],
        programs: &[],
        flags: &[],
        flags_for_root: &[],
        marker: None,
        helpers: &[],
        bridge: None,
        folder_options: None,
        tree_needs: None,
        switch_on: None,
        portal_backend: None,
        devtools: None,
        module: None,
        signs: &[],
        exception_window: None,
        dark_variables: &[],
        dark_files: &[],
    };
}
