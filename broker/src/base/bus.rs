//! D-Bus addresses of socket files, and who has sent a call.

use std::{
    ffi::OsString,
    os::unix::ffi::OsStringExt,
    path::{Path, PathBuf},
};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};
use zbus::{Connection, connection::Builder};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn address_of(socket: &Path) -> String {
    format!("unix:path={}", percent_encode(socket.as_os_str().as_encoded_bytes(), ESCAPED))
}

/// `None` for any other kind of address. Some kinds run a program or reach a host.
pub fn socket_at(address: &str) -> Option<PathBuf> {
    let mut options = address.split(';').next()?.strip_prefix("unix:")?.split(',');
    let path = options.find_map(|option| option.strip_prefix("path="))?;
    Some(OsString::from_vec(percent_decode_str(path).collect()).into())
}

/// zbus does not undo an address's escapes, so it is handed the socket itself.
pub fn builder(address: &str) -> zbus::Result<Builder<'static>> {
    use zbus::address::transport::{Transport, Unix, UnixSocket};
    match socket_at(address) {
        Some(socket) => Builder::address(zbus::Address::new(Transport::Unix(Unix::new(UnixSocket::File(socket))))),
        None => Builder::address(address),
    }
}

pub async fn pid_of_sender(connection: &Connection, header: &zbus::message::Header<'_>) -> Option<u32> {
    let bus = zbus::fdo::DBusProxy::new(connection).await.ok()?;
    bus.get_connection_unix_process_id(header.sender()?.clone().into()).await.ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_leads_back_to_its_socket() {
        for socket in ["/run/user/1000/bus", "/tmp/café au lait/a@b,c;d=%41"].map(Path::new) {
            assert_eq!(socket_at(&format!("{},guid=00", address_of(socket))).as_deref(), Some(socket));
        }
        assert_eq!(socket_at("unixexec:path=/bin/sh"), None);
    }
}
