//! One tray icon: a StatusNotifierItem, and its menu, which speaks dbusmenu.

use std::{collections::HashMap, time::Duration};

use aquarium_protocols::{
    text::prefix,
    tools::tray::{TrayCommand, TrayItem},
};
use serde::Serialize;
use zbus::{
    Connection, Message,
    zvariant::{DynamicType, OwnedObjectPath, OwnedValue, Value},
};

use super::Address;

const ITEM: &str = "org.kde.StatusNotifierItem";
const MENU: &str = "com.canonical.dbusmenu";
const PROPERTIES: &str = "org.freedesktop.DBus.Properties";
/// One frozen app must not hide the others' icons.
const PATIENCE: Duration = Duration::from_millis(1500);
const MAX_COMMANDS: usize = 200;
const MAX_DEPTH: usize = 8;
const MAX_TEXT_BYTES: usize = 200;

type Properties = HashMap<String, OwnedValue>;
/// A menu item's number, its properties, and its children, each of which is again a `Layout`.
type Layout = (i32, Properties, Vec<OwnedValue>);

pub struct Icon {
    pub item: TrayItem,
    connection: Connection,
    address: Address,
    menu_path: Option<OwnedObjectPath>,
}

fn text(properties: &Properties, name: &str) -> String {
    prefix(properties.get(name).and_then(|value| value.downcast_ref().ok()).unwrap_or_default(), MAX_TEXT_BYTES).into()
}

/// An underscore marks the access key, and two stand for one.
fn without_access_key(label: &str) -> String {
    label.split("__").map(|part| part.replace('_', "")).collect::<Vec<_>>().join("_")
}

impl Icon {
    pub const UNRESPONSIVE: &str = "Unresponsive";

    /// `None` if the app has taken it away.
    pub(super) async fn read(connection: &Connection, address: Address) -> Option<Self> {
        let item = TrayItem { id: address.peer.to_string(), pid: address.pid, ..TrayItem::default() };
        let mut icon = Self { item, connection: connection.clone(), address, menu_path: None };
        match tokio::time::timeout(PATIENCE, icon.describe()).await {
            Ok(described) => described.ok()?,
            Err(_) => icon.item.status = Self::UNRESPONSIVE.into(),
        }
        Some(icon)
    }

    async fn call(
        &self,
        path: &str,
        interface: &str,
        name: &str,
        body: &(impl Serialize + DynamicType),
    ) -> zbus::Result<Message> {
        self.connection.call_method(Some(self.address.peer.as_str()), path, Some(interface), name, body).await
    }

    async fn call_menu(&self, name: &str, body: &(impl Serialize + DynamicType)) -> zbus::Result<Message> {
        self.call(self.menu_path.as_ref().ok_or(zbus::Error::InterfaceNotFound)?, MENU, name, body).await
    }

    async fn describe(&mut self) -> zbus::Result<()> {
        let mut all: Properties =
            self.call(&self.address.path, PROPERTIES, "GetAll", &ITEM).await?.body().deserialize()?;
        [self.item.id, self.item.title, self.item.status] = ["Id", "Title", "Status"].map(|name| text(&all, name));
        if let Some(Value::Structure(tooltip)) = all.get("ToolTip").map(|value| &**value)
            && let [_icon_name, _icon, Value::Str(title), ..] = tooltip.fields()
        {
            self.item.tooltip = prefix(title, MAX_TEXT_BYTES).into();
        }
        self.menu_path = all.remove("Menu").and_then(|path| path.try_into().ok());
        let mut commands = Vec::new();
        self.list_menu(0, &[], true, &mut commands).await;
        self.item.menu = commands;
        Ok(())
    }

    async fn children_of(&self, number: i32) -> zbus::Result<Vec<Layout>> {
        // An app may fill a menu only when it is about to show.
        let _ = self.call_menu("AboutToShow", &number).await;
        let (depth, all_properties): (i32, &[&str]) = (1, &[]);
        let reply = self.call_menu("GetLayout", &(number, depth, all_properties)).await?;
        let (_revision, (_, _, children)): (u32, Layout) = reply.body().deserialize()?;
        Ok(children.into_iter().flat_map(Layout::try_from).collect())
    }

    async fn list_menu(&self, number: i32, above: &[String], is_enabled: bool, commands: &mut Vec<TrayCommand>) {
        for (number, properties, _) in self.children_of(number).await.unwrap_or_default() {
            let is_on = |name: &str| properties.get(name).and_then(|it| it.downcast_ref().ok()).unwrap_or(true);
            let label = without_access_key(&text(&properties, "label"));
            if !is_on("visible") || label.is_empty() || commands.len() == MAX_COMMANDS {
                continue;
            }
            let (path, enabled) = ([above, &[label]].concat(), is_enabled && is_on("enabled"));
            if text(&properties, "children-display") != "submenu" {
                let is_checked = properties.get("toggle-state").and_then(|it| it.downcast_ref().ok()) == Some(1_i32);
                let checked = (!text(&properties, "toggle-type").is_empty()).then_some(is_checked);
                commands.push(TrayCommand { path: path.join(" > "), enabled, checked, number });
            } else if path.len() < MAX_DEPTH {
                Box::pin(self.list_menu(number, &path, enabled, commands)).await;
            }
        }
    }

    /// A left click.
    pub async fn activate(&self) -> zbus::Result<()> {
        self.call(&self.address.path, ITEM, "Activate", &(0, 0)).await.map(drop)
    }

    pub async fn choose(&self, command: &TrayCommand) -> zbus::Result<()> {
        self.call_menu("Event", &(command.number, "clicked", Value::from(0), 0_u32)).await?;
        // An app answers first, and acts on the next turn of its event loop. It may then have quit.
        let _ = self.call(&self.address.path, PROPERTIES, "Get", &(ITEM, "Id")).await;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_label_loses_its_access_key_and_keeps_its_underscores() {
        assert_eq!(super::without_access_key("_Open my__file"), "Open my_file");
    }
}
