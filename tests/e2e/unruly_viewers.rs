//! Viewers that repeat keys, stop reading, leave abruptly, or send too much.

use std::{
    io::{Read, Write},
    net::TcpStream,
};

use des::cipher::{BlockEncrypt, KeyInit};
use serde_json::{Value, json};

use crate::support::{
    Agent, Helper, PROGRAM, TEST_TIMEOUT, World,
    form::{Form, Kit},
    server::Server,
};

const CONTROL: u32 = 0xffe3;
const ALT: u32 = 0xffe9;
const O: u32 = b'o' as u32;

struct Vnc(TcpStream);

impl Vnc {
    fn connect(address: &str) -> Self {
        let mut vnc = Self(TcpStream::connect(address).unwrap());
        vnc.0.set_read_timeout(Some(TEST_TIMEOUT)).unwrap();
        vnc.exchange(b"RFB 003.008\n\x02", 14);
        let mut challenge = vnc.exchange(b"", 16);
        let cipher = des::Des::new(&b"password".map(u8::reverse_bits).into());
        challenge.chunks_mut(8).for_each(|block| cipher.encrypt_block(block.into()));
        assert_eq!(vnc.exchange(&challenge, 4), [0; 4]);
        vnc.exchange(&[1], 24 + "Aquarium: default".len());
        vnc
    }

    fn exchange(&mut self, said: &[u8], length: usize) -> Vec<u8> {
        let mut heard = vec![0; length];
        self.0.write_all(said).and_then(|()| self.0.read_exact(&mut heard)).unwrap();
        heard
    }

    fn keys(&mut self, keys: &[u32], down: bool) {
        for key in keys {
            self.exchange(&[[4, down.into(), 0, 0], key.to_be_bytes()].concat(), 0);
        }
    }

    /// Asks for an area off the screen. The empty answer shows that all before it was handled.
    fn catch_up(&mut self) {
        assert_eq!(self.exchange(&[3, 0, 99, 0, 99, 0, 0, 1, 0, 1], 4), [0; 4]);
    }
}

#[test]
fn control_over_vnc_changes_hands_only_when_the_person_means_it_to() {
    let world = World::new().with("AQUARIUM_VNC_PASSWORD", "password");
    let mut agent = Agent::start(&world, &[]);
    let mut form = Form::open(&world, &mut agent, Kit::Gtk3, &[]);
    let view = Helper::start(world.command(PROGRAM).args(["view", "--vnc", "--output", "json"]));
    let address = view.line_with("vnc").parse::<Value>().unwrap()["data"]["vnc"]["address"].clone();
    let connect = || Vnc::connect(address.as_str().unwrap());
    let mut person = connect();
    for (strokes, is_paused_first) in [(&[CONTROL, ALT, O, O][..], false), (&[CONTROL, ALT, O], true)] {
        if is_paused_first {
            world.ok(&["ceiling", "--pause"]);
        }
        person.keys(strokes, true);
        person.keys(&[O, ALT, CONTROL], false);
        person.catch_up();
        assert_eq!(agent.status()["mode"], "person_in_control");
    }

    // One who only looked leaves, and the person stops reading frames.
    connect().catch_up();
    person.exchange(&[3, 0, 0, 0, 0, 0, 5, 0, 3, 32].repeat(10), 4);
    person.keys(&b"still".map(u32::from), true);
    agent.ok("wait", json!({"text": "still"}));
    form.got("name", "still");

    let log = Helper::start(world.command(PROGRAM).args(["audit", "--follow"]));
    let mut hasty = connect();
    hasty.keys(&[CONTROL, ALT, O], true);
    drop(hasty);
    log.line_with("mode ok: paused");
}

#[test]
fn no_input_from_a_viewer_is_too_much_for_the_session() {
    let world = World::new();
    let server = Server::start(&world, &[]);
    let mut agent = Agent::start(&world, &[]);
    let mut form = Form::open(&world, &mut agent, Kit::Gtk3, &[]);
    agent.click("Notes");
    let key = format!("Bearer {}", server.viewer_token);
    let (_, mut socket) = server.websocket("/api/sessions/default/control", &[("Authorization", &key)]);
    let wheel = json!({"input": {"wheel": {"x": i32::MAX, "y": i32::MIN}}});
    for message in [
        json!({"set_mode": "person_in_control"}),
        wheel.clone(),
        wheel,
        json!({"input": {"text": "many words ".repeat(200_000)}}),
        json!({"set_mode": "working"}),
    ] {
        let text = message.to_string();
        let length = match text.len() {
            short @ ..126 => vec![0x80 | short as u8],
            long => [&[0xff][..], &(long as u64).to_be_bytes()].concat(),
        };
        socket.write_all(&[&[0x81][..], &length, &[0; 4], text.as_bytes()].concat()).unwrap();
    }
    Helper::start(world.command(PROGRAM).args(["audit", "--follow"])).line_with("mode ok: working");
    agent.click("Greet");
    form.got("click", "Greet");
    form.got("notes", &"many words ".repeat(1000)[..10_000]);
}
