//! `aquarium view --web` and `--vnc`: one local session, for as long as it or the command lives.

use std::{
    net::{Ipv4Addr, SocketAddr},
    sync::Arc,
};

use aquarium_protocols::{Result, answer::Answer, feed::Parts};
use axum::middleware::from_fn_with_state;
use serde_json::json;

use super::{
    Hosted,
    access::{self, Names},
    connections, feed,
    keys::Key,
    vnc, web,
};
use crate::front::Front;

/// Open a window to watch a session in, or serve it to a browser or a VNC client
#[derive(clap::Args)]
pub struct Options {
    /// Print a link for a browser, and serve it until interrupted
    #[arg(long)]
    web: bool,
    /// Also serve VNC clients on loopback, with a password that it prints [default port: any that is free]
    #[arg(long, value_name = "PORT", num_args = 0..=1, default_missing_value = "0")]
    vnc: Option<u16>,
    /// Where the web viewer listens
    #[arg(long, default_value = "127.0.0.1:0", value_name = "ADDRESS", value_parser = connections::address)]
    listen: SocketAddr,
}

impl Options {
    pub fn is_remote(&self) -> bool {
        self.web || self.vnc.is_some()
    }

    /// `announce` gets the addresses, once they answer.
    pub async fn serve(self, front: Arc<Front>, session: String, announce: impl FnOnce(Answer)) -> Result<()> {
        if self.vnc.is_none() {
            web::find_novnc()?;
        }
        let (asked_to_end, socket) = (crate::base::runtime::asked_to_end()?, front.runtime.control_socket(&session));
        // It asks for no frame, so all that it ever hears is the session's end.
        let mut lifeline = feed::open(&socket, Parts::Pixels).await?;
        let ((listener, address), key) = (connections::listen(self.listen).await?, Key::random()?);
        let link = web::link(address, &key, Some(&session));
        let mut answer = Answer::new(json!({"session": session, "url": link}), link);
        if let Some(port) = self.vnc {
            let (listener, address) = connections::listen((Ipv4Addr::LOCALHOST, port).into()).await?;
            let password = vnc::password()?;
            answer.add_line(format!("VNC: {address}, password {password}"));
            answer.set("vnc", json!({"address": address.to_string(), "password": password}));
            tokio::spawn(vnc::serve(listener, socket, password));
        }
        announce(answer);
        let names = Arc::new(Names { listening_on: address.ip(), allowed: Vec::new() });
        let routes = web::routes(Hosted::new(front, Some(session))?, key);
        tokio::select! {
            never = connections::serve_http(listener, routes.layer(from_fn_with_state(names, access::check_names))) => match never {},
            _ = lifeline.updates.recv() => Ok(()),
            () = asked_to_end => Ok(()),
        }
    }
}
