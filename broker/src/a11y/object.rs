//! One accessible object, and the calls that it answers.

use std::rc::Rc;

use aquarium_protocols::{Point, Rect};
use atspi::{
    CoordType, Interface, MatchType, ObjectMatchRule, RelationType, Role as Raw, ScrollType, SortOrder, State as Flag,
};
use serde::{Serialize, de::DeserializeOwned};
use zbus::zvariant::{DynamicType, OwnedObjectPath, OwnedValue, Type, Value};

use super::{
    app::{App, Toolkit},
    link::{Link, Method},
};

const ACCESSIBLE: &str = "org.a11y.atspi.Accessible";
const ACTION: &str = "org.a11y.atspi.Action";
const APPLICATION: &str = "org.a11y.atspi.Application";
const COLLECTION: &str = "org.a11y.atspi.Collection";
const COMPONENT: &str = "org.a11y.atspi.Component";
const EDITABLE_TEXT: &str = "org.a11y.atspi.EditableText";
const PROPERTIES: &str = "org.freedesktop.DBus.Properties";
const SELECTION: &str = "org.a11y.atspi.Selection";
const TABLE: &str = "org.a11y.atspi.Table";
const TABLE_CELL: &str = "org.a11y.atspi.TableCell";
const TEXT: &str = "org.a11y.atspi.Text";
const VALUE: &str = "org.a11y.atspi.Value";
const NULL_PATH: &str = "/org/a11y/atspi/null";
const MAX_REMEMBERED_FACTS: usize = 50_000;

pub(super) type Reference = (String, OwnedObjectPath);

/// Names an object for as long as its app runs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    peer: Rc<str>,
    path: Rc<str>,
}

#[derive(Clone)]
pub struct Object {
    pub(super) app: Rc<App>,
    pub key: Key,
    /// Where calls go. It differs from `key` only for a spreadsheet's cell.
    path: Rc<str>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Flags(u64);

impl Flags {
    pub fn has(self, flag: Flag) -> bool {
        self.0 & flag as u64 != 0
    }
}

#[derive(Clone, Copy)]
pub enum Edge {
    Nearest,
    Top,
    Bottom,
}

/// What does not change about an object.
pub(super) struct Facts {
    pub role: Raw,
    pub has_text: bool,
    pub has_value: bool,
    pub has_table: bool,
    pub has_selection: bool,
    pub actions: Vec<String>,
}

impl Object {
    pub(super) fn new(app: &Rc<App>, peer: Rc<str>, path: &str) -> Self {
        let path: Rc<str> = path.into();
        Self { app: app.clone(), key: Key { peer, path: path.clone() }, path }
    }

    fn follow(&self, (peer, path): Reference) -> Option<Self> {
        let peer = if peer.is_empty() || *peer == *self.key.peer { self.key.peer.clone() } else { peer.into() };
        (path.as_str() != NULL_PATH).then(|| Self::new(&self.app, peer, &path))
    }

    pub fn toolkit(&self) -> Toolkit {
        self.app.details.get().map_or(Toolkit::Other, |details| details.toolkit)
    }

    async fn call<R: DeserializeOwned + Type>(
        &self,
        interface: &str,
        name: &str,
        body: &(impl Serialize + DynamicType),
    ) -> Option<R> {
        let direct = self.app.details.get().and_then(|details| details.direct.as_ref());
        let direct = direct.filter(|link| link.is_open() && self.key.peer == self.app.name);
        let method = Method { peer: direct.is_none().then_some(&self.key.peer), path: &self.path, interface, name };
        direct.unwrap_or(&self.app.bus).call(method, body).await
    }

    async fn property<R: TryFrom<OwnedValue>>(&self, interface: &str, name: &str) -> Option<R> {
        self.call::<OwnedValue>(PROPERTIES, "Get", &(interface, name)).await?.try_into().ok()
    }

    /// The toolkit's name and version, and the address for a direct connection.
    pub(super) async fn about_app(&self) -> (String, String, String) {
        let (name, version, address) = tokio::join!(
            self.property(APPLICATION, "ToolkitName"),
            self.property(APPLICATION, "Version"),
            self.call(APPLICATION, "GetApplicationBusAddress", &())
        );
        (name.unwrap_or_default(), version.unwrap_or_default(), address.unwrap_or_default())
    }

    pub(super) async fn flags(&self) -> Option<Flags> {
        let halves: Vec<u32> = self.call(ACCESSIBLE, "GetState", &()).await?;
        Some(Flags(u64::from(*halves.first()?) | u64::from(*halves.get(1)?) << 32)).filter(|it| !it.has(Flag::Defunct))
    }

    pub(super) async fn role(&self) -> Option<Raw> {
        Some(Raw::try_from(self.call::<u32>(ACCESSIBLE, "GetRole", &()).await?).unwrap_or(Raw::Unknown))
    }

    pub(super) async fn facts(&self) -> Option<Rc<Facts>> {
        if let Some(known) = self.app.facts.borrow().get(&self.key) {
            return Some(known.clone());
        }
        let (role, interfaces) = tokio::join!(self.role(), self.call::<Vec<String>>(ACCESSIBLE, "GetInterfaces", &()));
        let interfaces = interfaces.unwrap_or_default();
        let has = |name: &str| interfaces.iter().any(|interface| interface == name);
        let role = role?;
        let acts = has(ACTION) && super::vocabulary::plain_role(role).is_control();
        let mut actions = if acts { self.actions().await } else { Vec::new() };
        // GTK 4 lists every command that a widget knows, as "clipboard.copy" and the like.
        actions.retain(|action| !action.contains('.') && !action.is_empty());
        let facts = Rc::new(Facts {
            role,
            has_text: has(TEXT),
            has_value: has(VALUE),
            has_table: has(TABLE),
            has_selection: has(SELECTION),
            actions,
        });
        let mut known = self.app.facts.borrow_mut();
        if known.len() >= MAX_REMEMBERED_FACTS {
            known.clear();
        }
        known.insert(self.key.clone(), facts.clone());
        Some(facts)
    }

    pub(super) async fn name(&self) -> String {
        self.property(ACCESSIBLE, "Name").await.unwrap_or_default()
    }

    pub(super) async fn description(&self) -> String {
        self.property(ACCESSIBLE, "Description").await.unwrap_or_default()
    }

    pub(super) async fn attribute(&self, name: &str) -> Option<String> {
        self.call::<std::collections::HashMap<String, String>>(ACCESSIBLE, "GetAttributes", &()).await?.remove(name)
    }

    pub(super) async fn label(&self) -> Option<Self> {
        let relations: Vec<(u32, Vec<Reference>)> = self.call(ACCESSIBLE, "GetRelationSet", &()).await?;
        let (_, labels) = relations.into_iter().find(|(kind, _)| *kind == RelationType::LabelledBy as u32)?;
        labels.into_iter().filter_map(|label| self.follow(label)).find(|label| label.key != self.key)
    }

    pub(super) async fn child_count(&self) -> usize {
        self.property::<i32>(ACCESSIBLE, "ChildCount").await.map_or(0, |count| count.max(0) as usize)
    }

    pub(super) async fn child(&self, index: usize) -> Option<Self> {
        self.follow(self.call(ACCESSIBLE, "GetChildAtIndex", &(index as i32)).await?)
    }

    pub(super) async fn children(&self) -> Option<Vec<Self>> {
        let children: Vec<Reference> = self.call(ACCESSIBLE, "GetChildren", &()).await?;
        Some(children.into_iter().filter_map(|child| self.follow(child)).collect())
    }

    /// `None` where the toolkit says "nowhere", which each does in its own way.
    pub(super) async fn extents(&self, coordinates: CoordType) -> Option<Rect> {
        let ((x, y, width, height),): ((i32, i32, i32, i32),) =
            self.call(COMPONENT, "GetExtents", &(coordinates as u32)).await?;
        Some(Rect::new(x, y, width, height)).filter(|it| x.min(y) > i32::MIN / 2 && it.width >= 0 && it.height >= 0)
    }

    pub(super) async fn table_size(&self) -> Option<(i32, i32)> {
        let (rows, columns) = tokio::join!(self.property(TABLE, "NRows"), self.property(TABLE, "NColumns"));
        rows.zip(columns)
    }

    pub(super) async fn cell(&self, row: i32, column: i32) -> Option<Self> {
        let mut cell = self.follow(self.call(TABLE, "GetAccessibleAt", &(row, column)).await?)?;
        if self.toolkit() == Toolkit::LibreOffice {
            // It makes a new object each time that it is asked.
            cell.key.path = format!("{} {row} {column}", self.key.path).into();
        }
        Some(cell)
    }

    pub(super) async fn parent(&self) -> Option<Self> {
        self.follow(self.property(ACCESSIBLE, "Parent").await?).filter(|parent| &*parent.key.path != super::app::ROOT)
    }

    pub(super) async fn child_at(&self, point: Point, coordinates: CoordType) -> Option<Self> {
        self.follow(self.call(COMPONENT, "GetAccessibleAtPoint", &(point.x, point.y, coordinates as u32)).await?)
    }

    /// Its row and column.
    pub(super) async fn position_of_cell_at(&self, point: Point, coordinates: CoordType) -> Option<(i32, i32)> {
        let cell = self.child_at(point, coordinates).await?;
        let position = match cell.property::<(i32, i32)>(TABLE_CELL, "Position").await {
            Some(position) => position,
            None => {
                let index: i32 = cell.call(ACCESSIBLE, "GetIndexInParent", &()).await?;
                (self.call(TABLE, "GetRowAtIndex", &index).await?, self.call(TABLE, "GetColumnAtIndex", &index).await?)
            }
        };
        Some(position).filter(|(row, column)| *row >= 0 && *column >= 0)
    }

    pub(super) async fn column_header(&self, column: i32) -> Option<Self> {
        self.follow(self.call(TABLE, "GetColumnHeader", &column).await?)
    }

    pub(super) async fn selected_child(&self) -> Option<Self> {
        // Firefox crashes on this call if the page has just dropped the list.
        if self.toolkit() == Toolkit::Firefox {
            return self.first_inside_with(Flag::Selected).await;
        }
        self.follow(self.call(SELECTION, "GetSelectedChild", &0).await?)
    }

    async fn first_inside_with(&self, flag: Flag) -> Option<Self> {
        let rule = ObjectMatchRule::builder()
            .states([flag], MatchType::All)
            .attributes(Default::default(), MatchType::All)
            .roles(&[], MatchType::All)
            .interfaces::<[Interface; 0]>([], MatchType::All)
            .build();
        let (count, is_deep) = (1_i32, true);
        let found: Vec<Reference> =
            self.call(COLLECTION, "GetMatches", &(rule, SortOrder::Canonical, count, is_deep)).await?;
        self.follow(found.into_iter().next()?)
    }

    /// Firefox has one name for it, and Chromium another.
    pub async fn document_url(&self) -> Option<String> {
        let mut attributes: std::collections::HashMap<String, String> =
            self.call("org.a11y.atspi.Document", "GetAttributes", &()).await?;
        attributes.remove("DocURL").or_else(|| attributes.remove("URI"))
    }

    pub fn keep_secret(&self) {
        self.app.secrets.borrow_mut().insert(self.key.clone());
    }

    pub(super) fn is_secret(&self) -> bool {
        self.app.secrets.borrow().contains(&self.key)
    }

    pub async fn is_focused(&self) -> bool {
        self.flags().await.is_some_and(|flags| flags.has(Flag::Focused))
    }

    pub async fn text_length(&self) -> Option<usize> {
        self.property::<i32>(TEXT, "CharacterCount").await.map(|count| count.max(0) as usize)
    }

    /// The first `limit` characters.
    pub async fn text(&self, limit: usize) -> Option<String> {
        let end = self.text_length().await?.min(limit) as i32;
        let text: String = if end == 0 { String::new() } else { self.call(TEXT, "GetText", &(0, end)).await? };
        // Firefox pads each character beyond the BMP with one.
        Some(text.replace('\u{feff}', ""))
    }

    pub async fn number(&self) -> Option<f64> {
        self.property(VALUE, "CurrentValue").await
    }

    pub async fn range(&self) -> Option<(f64, f64)> {
        let (low, high) = tokio::join!(self.property(VALUE, "MinimumValue"), self.property(VALUE, "MaximumValue"));
        low.zip(high)
    }

    /// In lower case, in the order that [`Self::do_action`] counts them.
    pub async fn actions(&self) -> Vec<String> {
        let count = self.property::<i32>(ACTION, "NActions").await.unwrap_or(0).min(64);
        let names =
            (0..count).map(async |index| self.call::<String>(ACTION, "GetName", &index).await.unwrap_or_default());
        futures_util::future::join_all(names).await.iter().map(|name| name.to_lowercase()).collect()
    }

    /// Like the other setters, it says only what the app claims. The caller reads the effect back.
    pub async fn do_action(&self, index: usize) -> bool {
        // A dialog that the action opens blocks the connection that asked, so it gets one to itself.
        let address = self.app.details.get().map(|details| details.direct_address.as_str());
        let claimed = match Link::direct(address.unwrap_or_default()).await {
            Some(link) => {
                link.call(Method { peer: None, path: &self.path, interface: ACTION, name: "DoAction" }, &(index as i32))
                    .await
            }
            None => self.call(ACTION, "DoAction", &(index as i32)).await,
        };
        claimed.unwrap_or(false)
    }

    pub async fn set_number(&self, number: f64) {
        self.call::<()>(PROPERTIES, "Set", &(VALUE, "CurrentValue", Value::from(number))).await;
    }

    pub async fn set_text(&self, text: &str) -> bool {
        self.call(EDITABLE_TEXT, "SetTextContents", &text).await.unwrap_or(false)
    }

    pub async fn grab_focus(&self) -> bool {
        self.call(COMPONENT, "GrabFocus", &()).await.unwrap_or(false)
    }

    pub async fn scroll_to(&self, edge: Edge) -> bool {
        let kind = match edge {
            Edge::Nearest => ScrollType::Anywhere,
            Edge::Top => ScrollType::TopEdge,
            Edge::Bottom => ScrollType::BottomEdge,
        };
        self.call(COMPONENT, "ScrollTo", &(kind as u32)).await.unwrap_or(false)
    }
}
