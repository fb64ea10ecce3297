//! Putting text in a field or a paragraph.

use aquarium_elements::{
    Found, Reach,
    verify::{Asked, Verdict},
};
use aquarium_protocols::{Code, Error, Result, element::State, keys::parse_keys, role::Role};

use crate::{
    Actor, Delivered,
    actions::{
        Typist, clipboard, focus,
        keyboard::press_named,
        request::{self, USE_THE_AQUARIUM},
    },
    gate::Purpose,
    observe::{outcome_of, read_back},
    ports::Request,
};

/// A field lays its text out again after every key, so a longer text is handed over whole where that works.
const MAX_TYPED_BYTES: usize = 2000;
const PASTE_IT: &str = "Set the clipboard, and paste it with agent_key.";

pub async fn set_text(actor: &Actor<'_>, mut node: Found, text: &str) -> Result<(Found, Delivered)> {
    let text = text.replace("\r\n", "\n").replace(['\r', '\u{2029}'], "\n");
    if text.contains('\n') && !node.is_multi_line() && node.profile.reading.describes_fields {
        let message = format!("{} holds one line, and the value has several", node.label());
        return Err(Error::invalid(message, "To press Enter after it, use agent_key."));
    }
    if !actor.desktop().takes_input() {
        return set_by_request_alone(actor, node, text).await;
    }
    // A browser ignores the request, or only claims to follow it.
    let by_request = !node.is_of_browser() && (text.contains(['\n', '\t']) || text.len() > MAX_TYPED_BYTES);
    if !by_request || !request::set(actor, &node, Request::SetText(text.clone())).await? {
        node = retype(actor, &node, &text).await?;
        drop_completion(actor, &node, &text).await?;
    }
    read_back(actor, &node, async |now| actor.elements().holds(now, Asked::Text(&text)).await).await
}

/// A field may offer the rest of a word, and select it.
async fn drop_completion(actor: &Actor<'_>, field: &Found, text: &str) -> Result<()> {
    let goes_on = |it: &Found| {
        it.value.as_ref().is_some_and(|it| it.len() > text.len() && it.to_lowercase().starts_with(&text.to_lowercase()))
    };
    let Some(now) = actor.finder().reread(field).await?.filter(goes_on) else { return Ok(()) };
    if actor.elements().selection(&now).await?.is_some_and(|it| it.start > 0 && !it.is_empty()) {
        press_named(actor, "BackSpace", &format!("set {}", field.label()), Purpose::Main).await?;
    }
    Ok(())
}

async fn set_by_request_alone(actor: &Actor<'_>, field: Found, text: String) -> Result<(Found, Delivered)> {
    if !field.has_editable_text {
        return Err(request::not_offered(&field, "takes no text through accessibility"));
    }
    let is_claimed = request::set(actor, &field, Request::SetText(text.clone())).await?;
    let outcome = outcome_of(actor, &field, async |now| actor.elements().holds(now, Asked::Text(&text)).await).await?;
    if outcome.is_as_asked() && is_claimed {
        return outcome.concluded(actor);
    }
    let element = actor.refs().show(&outcome.node);
    let how = if is_claimed { "only claimed to take the text, or has changed it" } else { "refused the text" };
    let message = format!("the app {how}: it is now {element}");
    Err(Error::new(Code::ActionFailed, message, USE_THE_AQUARIUM).with("element", element))
}

/// Replaces a field's text from the keyboard. No Enter is pressed, since it may send the field.
pub(super) async fn retype(actor: &Actor<'_>, node: &Found, text: &str) -> Result<Found> {
    let (node, _) = focus::give(actor, node).await?;
    let mut typist = Typist::new(actor, format!("set {}", node.label()), Purpose::Main);
    // In an empty field, BackSpace may remove the tag or the recipient before it.
    let has_to_clear = text.is_empty()
        && node.value.as_deref() != Some("")
        && node.own_text.as_ref().is_none_or(|it| !it.text.is_empty());
    typist.press(&parse_keys(if has_to_clear { "ctrl+a BackSpace" } else { "ctrl+a" })?).await?;
    let needs_pasting = node.is_in_page() && typist.would_garble(text).await?;
    if !text.contains(['\n', '\t']) && !needs_pasting {
        typist.type_text(text).await?;
    } else if !typist.insert(text).await? {
        if !node.is_in_page() {
            let message =
                format!("{} takes a newline or a tab only as a key, which could send it or leave it", node.label());
            return Err(Error::new(Code::ActionNotSupported, message, PASTE_IT));
        }
        typist.press(&parse_keys("BackSpace")?).await?;
        typist.finish().await;
        clipboard::paste_at(actor, &node, None, text).await?;
    }
    typist.finish().await;
    Ok(node)
}

/// In a document, keys would be corrected as they came, and ctrl+a would select far more than the paragraph.
pub(super) async fn set_paragraph(actor: &Actor<'_>, paragraph: Found, text: &str) -> Result<(Found, Delivered)> {
    request::set(actor, &paragraph, Request::SetText(text.into())).await?;
    read_back(actor, &paragraph, async |now| actor.elements().holds(now, Asked::Text(text)).await).await
}

/// Hands text to the focused field whole, so that no key sets anything off.
pub async fn type_literally(actor: &Actor<'_>, text: &str, field: Option<&Found>) -> Result<Delivered> {
    let (text, window) = (text.replace("\r\n", "\n"), actor.desktop().allowed_window(None).await?);
    let focused = actor.trees().ready(&window, Reach::InView).await?.and_then(|tree| tree.focused());
    let field = focused.or(field.cloned()).filter(|it| it.is_editable() && it.has_text);
    let takes_lines = |it: &Found| it.is_multi_line() || !it.profile.reading.describes_fields;
    if text.contains(['\n', '\r']) && !field.as_ref().is_some_and(takes_lines) {
        let message = "what has the focus could take a newline for Enter";
        return Err(Error::new(Code::ActionNotSupported, message, "Type into a text area, or leave literal out."));
    }
    let description = field.as_ref().map_or("type".into(), |field| format!("type into {}", field.label()));
    let takes_requests = |it: &&Found| it.has_editable_text && !it.is_of_browser() && !it.is(State::Password);
    if let Some(field) = field.as_ref().filter(takes_requests) {
        let before = actor.elements().whole_text(field).await?.text;
        request::send(actor, field, Request::Insert(text.clone()), description, Purpose::Main).await?;
        // A document may have made several paragraphs of the text, and only the first is read back.
        let wanted = if field.role == Role::Paragraph { text.lines().next().unwrap_or_default().trim() } else { &text };
        let asked = Asked::Insertion { text: wanted, before: &before };
        let (_, delivered) = read_back(actor, field, async |now| actor.elements().holds(now, asked).await).await?;
        return Ok(if wanted == text { delivered } else { Delivered::of(Verdict::Unknown) });
    }
    let mut typist = Typist::new(actor, description, Purpose::Main);
    if !typist.insert(&text).await? {
        return Err(Error::new(Code::ActionNotSupported, "what has the focus takes text only as keys", PASTE_IT));
    }
    Ok(typist.finish().await)
}
