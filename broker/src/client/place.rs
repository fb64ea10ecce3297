//! Where a chain of calls points, as the tools take it.

use aquarium_protocols::{
    Error, Result,
    locator::{Link, compile},
};
use serde_json::{Value, json};

/// The arguments that are chains themselves.
const CHAINS: [&str; 5] = ["has", "has_not", "locator", "selector", "target"];

/// Spells the options as the table does, and leaves out those that were not given.
pub(super) fn normalise(link: &mut Link, has_ids_in_pages: bool) {
    let snake_case = |name: &str| -> String {
        name.chars()
            .flat_map(|c| c.is_ascii_uppercase().then_some('_').into_iter().chain([c.to_ascii_lowercase()]))
            .collect()
    };
    let given = std::mem::take(&mut link.args).into_iter().filter(|(_, value)| !value.is_null());
    link.args = given.map(|(name, value)| (snake_case(&name), value)).collect();
    if has_ids_in_pages && link.call == "get_by_test_id" {
        link.call = "get_by_id".into();
    }
    for name in CHAINS {
        if let Ok(Some(mut inner)) = link.get::<Vec<Link>>(name) {
            inner.iter_mut().for_each(|it| normalise(it, has_ids_in_pages));
            link.args.insert(name.into(), json!(inner));
        }
    }
}

#[derive(Default)]
pub(super) struct Place {
    pub pid: Option<u32>,
    pub window: Option<String>,
    pub is_in_pixels: bool,
    /// What is left of the chain.
    pub locator: Vec<Link>,
}

impl Place {
    pub fn of(chain: &[Link]) -> Result<Self> {
        let mut place = Self::default();
        for link in chain {
            match &*link.call {
                "app" => place.pid = link.get("pid")?,
                "in_window" => place.window = link.get("id")?,
                "pixels" => place.is_in_pixels = true,
                _ => place.add(link.clone())?,
            }
        }
        Ok(place)
    }

    /// A locator looks in one place, and so do those within it.
    fn add(&mut self, mut link: Link) -> Result<()> {
        for name in CHAINS {
            let Ok(Some(chain)) = link.get::<Vec<Link>>(name) else { continue };
            let inner = Self::of(&chain)?;
            let is_same = inner.windows() == self.windows() && inner.is_in_pixels == self.is_in_pixels;
            if !is_same && (link.call == "or_" || !inner.holds(self)) {
                let message = format!("the locators that `{}` joins look in different places", link.call);
                return Err(Error::invalid(message, "Start both from the same desktop, app or window."));
            }
            link.args.insert(name.into(), json!(inner.locator));
        }
        self.locator.push(link);
        Ok(())
    }

    /// Whether it looks wherever `other` does.
    fn holds(&self, other: &Self) -> bool {
        self.pid.is_none_or(|pid| other.pid == Some(pid))
            && (self.window.is_none() || self.window == other.window)
            && self.is_in_pixels <= other.is_in_pixels
    }

    /// Its own windows and no others.
    pub fn windows(&self) -> Option<String> {
        self.window.clone().or(self.pid.map(|pid| format!("app:{pid}")))
    }

    /// A lone selector or ref stays as it is, for the sake of traces.
    pub fn target(&self) -> Result<Option<String>> {
        let lone = match &self.locator[..] {
            [] => return Ok(None),
            [only] if only.call == "locator" && only.args.len() == 1 => {
                only.args.get("selector").and_then(Value::as_str)
            }
            _ => None,
        };
        if !lone.is_some_and(|it| it.starts_with('@')) {
            compile(&self.locator)?;
        }
        Ok(Some(lone.map_or_else(|| json!(self.locator).to_string(), String::from)))
    }
}
