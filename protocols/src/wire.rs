//! What fronts and viewers say to a session daemon over its unix socket.
//!
//! A frame is two little-endian `u32` lengths, then that much JSON, then that much binary data.
//! A connection carries one request; closing it cancels the request.

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{
    Code, Error, Level, Refusal, Result,
    answer::Answer,
    feed::{Choice, Parts, Question},
    tools::{Toolset, cred::Credential},
};

/// Raised when a message changes meaning. A front and a daemon must agree on it.
pub const VERSION: u32 = 1;
pub const HEADER_BYTES: usize = 8;

/// Limits that the person put on a front or a session.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Guards {
    pub require_viewer: bool,
    #[serde(default)]
    pub require_intent: bool,
    pub sandbox: bool,
    pub offline: bool,
    /// Empty allows every app.
    pub allow_app: Vec<String>,
}

/// Who is calling, and under which limits.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Caller {
    /// Names the front, so that a pause follows it to other sessions.
    pub front: String,
    pub ceiling: Option<Level>,
    /// The front applies this itself; the session only reports it.
    pub host_ceiling: Level,
    pub guards: Guards,
    /// Those that are on beside the default one.
    pub toolsets: Vec<Toolset>,
    /// It can put a question to the person, by MCP elicitation.
    pub can_ask: bool,
    /// Pictures go to a model, so they must be small enough for its client.
    pub fit_pictures: bool,
    /// Where the session is to keep a trace, from this call on.
    pub trace: Option<std::path::PathBuf>,
    /// What its relative paths start from.
    #[serde(default)]
    pub directory: Option<std::path::PathBuf>,
    /// For a call that uses one. The front has passed the host's gate to get it.
    pub credential: Option<Credential>,
    /// Texts to keep out of answers and traces from now on.
    pub secrets: Vec<String>,
    /// How much of the call's time it has already spent waiting behind its connection's earlier calls.
    #[serde(default)]
    pub queued_ms: u64,
    /// The session is to log why it drops elements, and what it waits for, during this call.
    #[serde(default)]
    pub debug: bool,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// Answered by any number of [`Reply::Ask`], then one [`Reply::Done`].
    Call {
        tool: String,
        args: Value,
        caller: Box<Caller>,
    },
    /// Held open while a front lives. When it closes, the front's held keys are released, and the
    /// session stops if `stop_after` is set. If it stays for the sake of unsaved work, it sends one byte.
    Lease {
        front: String,
        #[serde(default)]
        ceiling: Option<Level>,
        stop_after: bool,
        #[serde(default)]
        spares_unsaved_work: bool,
    },
    /// Answered by [`Reply::Done`]; if that is no refusal, the connection is then a viewer's feed.
    Watch(Parts),
    /// Puts a front's own question in a viewer. The answer's data is a `Result<Choice, Refusal>`.
    Ask(Question),
    /// How the session is, without counting as a call or as a viewer.
    Glance {
        thumbnail_width: Option<u32>,
        /// The person would notice a question in the answer, so one is kept open for them.
        #[serde(default)]
        is_attended: bool,
    },
    /// Gives the person control, and is answered with the steps that they took once they have finished.
    Record,
    FinishRecording,
    /// The person's own command. It can loosen a limit only if it was typed at a terminal.
    Restrain {
        ceiling: Option<Level>,
        paused: Option<bool>,
        at_terminal: bool,
    },
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Opening {
    pub version: u32,
    /// Read only once the versions are known to agree.
    pub request: Value,
}

impl Opening {
    pub fn new(request: &Request) -> Self {
        Self { version: VERSION, request: serde_json::to_value(request).unwrap_or_default() }
    }

    pub fn into_request(self) -> Result<Request> {
        if self.version != VERSION {
            return Err(Error::new(
                Code::ActionNotSupported,
                format!("the session speaks wire version {VERSION}, and this program {}", self.version),
                "Use the aquarium that started the session, or stop the session with it and start it again.",
            ));
        }
        serde_json::from_value(self.request).map_err(Error::internal)
    }
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reply {
    /// The front answers with a [`Response`].
    Ask(Question),
    Done(Result<Answer>),
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Response {
    /// Absent when the person could not be reached.
    pub choice: Option<Choice>,
    /// They were shown the question, and closed it with no answer.
    #[serde(default)]
    pub is_dismissed: bool,
}

impl From<Response> for Result<Choice, Refusal> {
    fn from(response: Response) -> Self {
        response.choice.ok_or(if response.is_dismissed { Refusal::NoAnswer } else { Refusal::NobodyToAsk })
    }
}

/// The header and the JSON of a frame. The blob is written after it.
pub fn frame_head(message: &impl Serialize, blob_len: usize) -> std::io::Result<Vec<u8>> {
    let mut head = vec![0; HEADER_BYTES];
    serde_json::to_writer(&mut head, message)?;
    let length = |len: usize| u32::try_from(len).map(u32::to_le_bytes).map_err(std::io::Error::other);
    let json_len = length(head.len() - HEADER_BYTES)?;
    head[..4].copy_from_slice(&json_len);
    head[4..HEADER_BYTES].copy_from_slice(&length(blob_len)?);
    Ok(head)
}

/// The lengths of a frame's JSON and of its blob.
pub fn frame_lengths([a, b, c, d, e, f, g, h]: [u8; HEADER_BYTES]) -> (usize, usize) {
    (u32::from_le_bytes([a, b, c, d]) as usize, u32::from_le_bytes([e, f, g, h]) as usize)
}

pub fn decode<T: DeserializeOwned>(json: &[u8]) -> std::io::Result<T> {
    Ok(serde_json::from_slice(json)?)
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};
    use serde_json::json;

    use super::*;
    use crate::{
        feed::FromViewer,
        keys::parse_keys,
        tools::{Invocation, TOOLS},
    };

    fn any_json() -> impl Strategy<Value = Value> {
        let leaf = prop_oneof![
            any::<i64>().prop_map(Value::from),
            any::<f64>().prop_map(Value::from),
            any::<String>().prop_map(Value::from)
        ];
        leaf.prop_recursive(2, 8, 4, |inner| prop::collection::vec(inner, 0..5).prop_map(Value::from))
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_frame_reads_back_and_a_cut_one_is_refused(text: String, at: usize) {
            let sent = FromViewer::PasteIn(text);
            let frame = frame_head(&sent, 7).unwrap();
            let json = &frame[HEADER_BYTES..];
            prop_assert_eq!(frame_lengths(*frame.first_chunk().unwrap()), (json.len(), 7));
            prop_assert_eq!(decode::<FromViewer>(json).unwrap(), sent);
            prop_assert!(decode::<FromViewer>(&json[..at % json.len()]).is_err());
        }

        #[test]
        fn a_damaged_frame_is_never_read_as_the_one_that_was_sent(text in "[a-z]{0,20}", at: usize, byte: u8) {
            let sent = FromViewer::PasteIn(text);
            let mut json = frame_head(&sent, 0).unwrap().split_off(HEADER_BYTES);
            let at = at % json.len();
            prop_assume!(json[at] != byte);
            json[at] = byte;
            prop_assert_ne!(decode::<FromViewer>(&json).ok(), Some(sent));
        }

        #[test]
        fn any_keys_parse_or_are_refused(keys in r"(ctrl|shift|\+| |-|F1|U\+|0x|.){0,8}") {
            prop_assert!(parse_keys(&keys).err().is_none_or(|error| error.code == Code::InvalidArgs));
        }

        #[test]
        fn any_argument_of_any_tool_parses_or_is_refused(value in any_json()) {
            for tool in TOOLS {
                for (name, _) in tool.properties() {
                    let refusal = Invocation::parse(tool.name, &json!({name: value})).err();
                    prop_assert!(refusal.is_none_or(|error| error.code == Code::InvalidArgs));
                }
            }
        }
    }
}
