//! Credentials, kept in the Secret Service with the terms of their use.

use std::collections::HashMap;

use aquarium_protocols::{
    Code, Error, Result,
    text::quote_short,
    tools::cred::{Credential, Terms},
};
use secret_service::{EncryptionType, Item, SecretService};

use super::bus;

const VERSION: &str = "1";
const OURS: (&str, &str) = ("application", "aquarium");
const MEND: &str = "Install and start gnome-keyring, KWallet or KeePassXC.";

pub struct Keyring(SecretService<'static>);

fn fault(cause: secret_service::Error) -> Error {
    Error::new(
        Code::ActionFailed,
        format!("the keyring says: {cause}"),
        "The person has to have a keyring, and to unlock it.",
    )
}

async fn terms_of(item: &Item<'_>) -> Result<Terms> {
    let attributes = item.get_attributes().await.map_err(fault)?;
    let is_known_version = attributes.get("version").is_some_and(|version| version == VERSION);
    let terms = if is_known_version { attributes.get("terms") } else { None };
    terms.and_then(|json| serde_json::from_str(json).ok()).ok_or_else(|| {
        let name = attributes.get("name").map_or("", String::as_str);
        Error::new(
            Code::ActionNotSupported,
            format!("the credential {name} is not of version {VERSION}"),
            "Upgrade aquarium, or remove it.",
        )
    })
}

impl Keyring {
    pub async fn open() -> Result<Self> {
        let connection = bus::connect("keyring", MEND).await?;
        SecretService::connect_with_existing(EncryptionType::Dh, connection).await.map(Self).map_err(|cause| {
            Error::new(Code::MissingDependency, format!("no keyring answers: {cause}"), MEND)
                .with("package", "gnome-keyring")
        })
    }

    async fn items(&self, name: Option<&str>) -> Result<Vec<Item<'_>>> {
        let found = self
            .0
            .search_items([OURS].into_iter().chain(name.map(|name| ("name", name))).collect())
            .await
            .map_err(fault)?;
        if !found.locked.is_empty() {
            self.0.unlock_all(&found.locked.iter().collect::<Vec<_>>()).await.map_err(fault)?;
        }
        Ok(found.unlocked.into_iter().chain(found.locked).collect())
    }

    async fn named(&self, name: &str) -> Result<Item<'_>> {
        let item = if name.contains('\0') { None } else { self.items(Some(name)).await?.pop() };
        let Some(item) = item else {
            let names: Vec<String> = self.list().await?.into_iter().map(|terms| terms.name).collect();
            let hint = format!(
                "There are: {}. The person adds one with `aquarium cred add`.",
                if names.is_empty() { "none".into() } else { names.join(", ") }
            );
            return Err(Error::invalid(format!("there is no credential {}", quote_short(name, 60)), hint));
        };
        Ok(item)
    }

    pub async fn list(&self) -> Result<Vec<Terms>> {
        let mut all = Vec::new();
        for item in self.items(None).await? {
            all.push(terms_of(&item).await?);
        }
        all.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(all)
    }

    pub async fn get(&self, name: &str) -> Result<Credential> {
        let item = self.named(name).await?;
        let secret = String::from_utf8_lossy(&item.get_secret().await.map_err(fault)?).into();
        Ok(Credential { terms: terms_of(&item).await?, secret })
    }

    /// One of the same name goes, once the new one is stored.
    pub async fn add(&self, Credential { terms, secret }: &Credential) -> Result<()> {
        let (earlier, json) = (self.items(Some(&terms.name)).await?, serde_json::json!(terms).to_string());
        let collection = self.0.get_default_collection().await.map_err(fault)?;
        collection.unlock().await.map_err(fault)?;
        let attributes = HashMap::from([OURS, ("name", &terms.name), ("version", VERSION), ("terms", &json)]);
        let label = format!("Aquarium: {}", terms.name);
        let added =
            collection.create_item(&label, attributes, secret.as_bytes(), true, "text/plain").await.map_err(fault)?;
        for item in earlier.iter().filter(|item| item.item_path != added.item_path) {
            item.delete().await.map_err(fault)?;
        }
        Ok(())
    }

    pub async fn remove(&self, name: &str) -> Result<()> {
        self.named(name).await?.delete().await.map_err(fault)
    }
}
