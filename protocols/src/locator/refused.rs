//! Playwright's names that a desktop cannot give their meaning. Each has a reason, a full stop, and what to do instead.

pub const REFUSED_CALLS: &[(&[&str], &str)] = &[
    (
        &[
            "evaluate",
            "evaluate_all",
            "evaluate_handle",
            "element_handle",
            "element_handles",
            "dispatch_event",
            "inner_html",
        ],
        "it needs a DOM. Use the locator's other calls, or drive the app's page with Playwright itself.",
    ),
    (
        &[
            "get_attribute",
            "to_have_attribute",
            "to_have_class",
            "to_contain_class",
            "to_have_css",
            "to_have_js_property",
        ],
        "an accessibility tree has no attributes or styles. `element` gives the role, name, value, states and id.",
    ),
    (
        &["text_content", "all_text_contents"],
        "a page's tree has the text as it is drawn, and not as it is written. Use `inner_text` or `all_inner_texts`.",
    ),
    (&["to_be_attached"], "an app does not describe what it hides. Assert `to_be_visible` or `to_be_hidden`."),
    (&["to_have_values"], "a tree has the labels of options, and not their values. Use `get_by_role` with `selected`."),
    (&["get_by_title"], "a tree does not tell a title from a description. Use `get_by_role` with `name`."),
    (&["frame_locator", "content_frame"], "a frame is part of its window's tree. Locate what is in it directly."),
    (&["set_input_files"], "files are chosen in a dialog. Click the button, then call `choose_file` of the desktop."),
    (&["tap"], "it has no touch screen. Use `click`."),
    (&["blur"], "the focus cannot be taken away, only moved. Press Tab."),
    (&["goto", "reload", "to_have_url"], "a window has no address. Use `open`, and `to_have_title`."),
];

pub const REFUSED_OPTIONS: &[(&[&str], &str)] = &[
    (&["force", "trial", "no_wait_after"], "every action is checked before it is sent, and after. Leave it out."),
    (
        &["position", "source_position", "target_position"],
        "an action aims where its element is seen to be. For a point, give x and y to `desktop.tools`.",
    ),
    (&["delay", "steps"], "input goes as fast as the app takes it. Leave it out."),
    (&["index"], "an option is chosen by its label. Give `label`."),
    (&["indeterminate"], "it is a state of its own here. Use `locator` with [mixed]."),
];
