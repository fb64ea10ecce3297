//! Standard input, with a bound on the length of a message. rmcp's reader has none.

use aquarium_protocols::limits::MAX_REQUEST_BYTES;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream};

const BUFFER_BYTES: usize = 256 << 10;
/// How much of each end of an overlong message is searched for its id.
const END_BYTES: usize = 256;
/// Stands in for the tool of an overlong call, so that the refusal goes out in turn.
pub const OVERLONG: &str = "aquarium/overlong";

/// The stream for rmcp, and the work that feeds it.
pub fn bounded_stdin() -> (DuplexStream, impl Future<Output = std::io::Result<()>>) {
    let (stream, mut feed) = tokio::io::duplex(BUFFER_BYTES);
    let feeding = async move {
        let mut stdin = BufReader::with_capacity(BUFFER_BYTES, tokio::io::stdin());
        let (mut line, mut is_overlong) = (Vec::new(), false);
        loop {
            let buffered = stdin.fill_buf().await?;
            if buffered.is_empty() {
                return feed.write_all(&line).await;
            }
            let length = buffered.iter().position(|byte| *byte == b'\n').map_or(buffered.len(), |at| at + 1);
            line.extend_from_slice(&buffered[..length]);
            stdin.consume(length);
            if line.len() > MAX_REQUEST_BYTES {
                line.drain(END_BYTES..line.len() - END_BYTES);
                is_overlong = true;
            }
            if line.ends_with(b"\n") {
                let line = std::mem::take(&mut line);
                feed.write_all(&if std::mem::take(&mut is_overlong) { stand_in(&line) } else { line }).await?;
            }
        }
    };
    (stream, feeding)
}

/// Clients put the id first or last.
fn stand_in(line: &[u8]) -> Vec<u8> {
    let id_in = |end: &[u8]| {
        let text = String::from_utf8_lossy(end);
        let after = text.split_once(r#""id""#)?.1.trim_start().strip_prefix(':')?;
        serde_json::Deserializer::from_str(after).into_iter::<Value>().next()?.ok()
    };
    let id = id_in(&line[..END_BYTES]).or_else(|| id_in(&line[line.len() - END_BYTES..]));
    let call = |id| json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": {"name": OVERLONG}});
    id.map(|id| format!("{}\n", call(id)).into_bytes()).unwrap_or_default()
}
