// A WebSocket that notices when it has been cut, and is then opened again.
import { request, socketTo } from "./common.js";

const BEAT_MS = 1000;
const PATIENCE_MS = 3500;
const RECONNECT_MS = 1000;

// `handlers.open` gets a way to send, and a signal that fires when this connection is over. It returns the handler of
// messages. The other side has to answer each `ask`, and `beat` is asked whenever nothing else is.
export function keepLinked(path, signal, { open, lost, beat }) {
  const over = new AbortController();
  let [socket, watchdog, heartbeat] = [];
  const end = (why) => {
    if (over.signal.aborted) return;
    over.abort();
    clearTimeout(watchdog);
    clearInterval(heartbeat);
    socket?.close();
    if (signal.aborted) return;
    lost(why);
    setTimeout(() => signal.aborted || keepLinked(path, signal, { open, lost, beat }), RECONNECT_MS);
  };
  const expectAnswer = () => (watchdog ??= setTimeout(() => end("unreachable"), PATIENCE_MS));
  const noteAnswer = () => (watchdog = void clearTimeout(watchdog));
  const send = (text) => socket.readyState === WebSocket.OPEN && socket.send(text);
  const ask = (text) => {
    expectAnswer();
    send(text);
  };
  const connect = () => {
    if (over.signal.aborted) return;
    noteAnswer();
    expectAnswer();
    socket = new WebSocket(...socketTo(path));
    socket.onclose = () => end("closed");
    socket.onopen = () => {
      const take = open({ send, ask, end: () => end("closed") }, over.signal);
      socket.onmessage = ({ data }) => {
        if (over.signal.aborted) return;
        noteAnswer();
        take(JSON.parse(data));
      };
      if (beat) heartbeat = setInterval(() => ask(beat), BEAT_MS);
    };
  };
  signal.addEventListener("abort", end, { signal: over.signal });
  expectAnswer();
  // A WebSocket that is refused does not say why, and the token may have changed.
  request("api/sessions", over.signal).then(connect, () => end("unreachable"));
}
