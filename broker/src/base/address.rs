//! Web addresses: their origin, and whether one leads to the open internet.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use aquarium_protocols::{Error, Result, text::quote_short};
use url::Url;

/// An http or https address, read as a browser reads it.
pub struct WebAddress {
    /// In lower case; an IPv6 address keeps its brackets.
    pub host: String,
    pub port: u16,
    origin: String,
}

impl WebAddress {
    pub fn parse(text: &str) -> Result<Self> {
        let read = || {
            let url = Url::parse(text).ok()?;
            // The parser drops control characters. A program that is handed the same text may not.
            if !matches!(url.scheme(), "http" | "https") || text.contains(char::is_control) {
                return None;
            }
            let origin = url.origin().ascii_serialization();
            Some(Self { host: url.host_str()?.into(), port: url.port_or_known_default()?, origin })
        };
        read().ok_or_else(|| {
            let message = format!("{} is not a web address", quote_short(text, 60));
            Error::invalid(message, "Write it as in https://example.com/page.")
        })
    }

    pub fn origin(&self) -> String {
        self.origin.clone()
    }
}

/// By IANA's registries of special-purpose addresses.
pub fn is_public(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(v4) => is_public_v4(v4),
        IpAddr::V6(v6) => is_public_v6(v6),
    }
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    let is_special =
        matches!(address.octets(), [0 | 224.., ..] | [100, 64..=127, ..] | [192, 0, 0, _] | [198, 18 | 19, ..]);
    !(is_special
        || address.is_private()
        || address.is_loopback()
        || address.is_link_local()
        || address.is_documentation())
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    let v4 = |high: u16, low: u16| is_public_v4((u32::from(high) << 16 | u32::from(low)).into());
    match address.segments() {
        // Mapped, NAT64 and 6to4 addresses lead to the IPv4 address within them.
        [0, 0, 0, 0, 0, 0xffff, high, low] | [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
            v4(high, low)
        }
        [0x2001, 0..=0x1ff | 0xdb8, ..] => false,
        [first, ..] => (0x2000..0x3fff).contains(&first),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_open_internet_is_public() {
        let private = "0.0.0.0 127.9.9.9 10.1.2.3 172.31.0.1 192.168.1.1 169.254.169.254 100.100.100.200 198.18.0.1 224.0.0.1 \
            255.255.255.255 :: ::1 ::127.0.0.1 ::ffff:10.0.0.1 64:ff9b::7f00:1 2002:c0a8:101:: 2001::1 fd00::1 fe80::1 ff02::1";
        let public = "1.1.1.1 172.32.0.1 100.128.0.1 ::ffff:8.8.8.8 64:ff9b::808:808 2606:4700::1111";
        for (addresses, expected) in [(private, false), (public, true)] {
            for it in addresses.split(' ') {
                assert_eq!(is_public(it.parse().unwrap()), expected, "{it}");
            }
        }
    }

    #[test]
    fn an_origin_is_where_a_browser_would_go() {
        for (url, origin) in [
            ("HTTPS://Bank.example:443/a b?c#d", Some("https://bank.example")),
            ("http://[::1]:8080", Some("http://[::1]:8080")),
            ("https://bank.example@evil.example/", Some("https://evil.example")),
            ("https://evil.example\\@bank.example/", Some("https://evil.example")),
            ("https://b\u{430}nk.example/", Some("https://xn--bnk-6cd.example")),
            ("https://bank.example:99999/", None),
            ("file:///etc/passwd", None),
            ("data:text/html,https://bank.example", None),
            ("https://", None),
        ] {
            assert_eq!(WebAddress::parse(url).ok().map(|it| it.origin()).as_deref(), origin, "{url}");
        }
    }
}
