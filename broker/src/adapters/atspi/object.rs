//! One accessible object, and the calls that it answers.

use std::{collections::HashMap, rc::Rc};

use aquarium_elements::{
    NodeId,
    build::vocabulary::plain_role,
    raw::{Coordinates, Flags, Interfaces, OWN_PLUG, RawRole, Text},
    toolkit::{self, Profile},
};
use aquarium_engine::ports::{Edge, Fault, Reply};
use aquarium_protocols::{Point, Rect, cells::parse_address, element::Details, role::Role};
use atspi::{CoordType, RelationType, ScrollType};
use futures_util::future::join_all;
use serde::{Serialize, de::DeserializeOwned};
use tokio::time::Instant;
use zbus::zvariant::{DynamicType, OwnedObjectPath, OwnedValue, Type, Value};

use super::{
    apps::{App, ROOT},
    link::{Link, Method},
    optional,
    search::Rule,
};

const ACCESSIBLE: &str = "org.a11y.atspi.Accessible";
const ACTION: &str = "org.a11y.atspi.Action";
const APPLICATION: &str = "org.a11y.atspi.Application";
const COMPONENT: &str = "org.a11y.atspi.Component";
const DOCUMENT: &str = "org.a11y.atspi.Document";
pub(super) const EDITABLE_TEXT: &str = "org.a11y.atspi.EditableText";
const HYPERLINK: &str = "org.a11y.atspi.Hyperlink";
const HYPERTEXT: &str = "org.a11y.atspi.Hypertext";
const PROPERTIES: &str = "org.freedesktop.DBus.Properties";
const SELECTION: &str = "org.a11y.atspi.Selection";
const TABLE: &str = "org.a11y.atspi.Table";
const TABLE_CELL: &str = "org.a11y.atspi.TableCell";
pub(super) const TEXT: &str = "org.a11y.atspi.Text";
const VALUE: &str = "org.a11y.atspi.Value";
const NULL_PATH: &str = "/org/a11y/atspi/null";
const MAX_REMEMBERED_TRAITS: usize = 50_000;
const MAX_ACTIONS: i32 = 64;
const MAX_DEPTH: usize = 150;

pub(super) type Reference = (String, OwnedObjectPath);

#[derive(Clone)]
pub(super) struct Object {
    pub app: Rc<App>,
    /// Its peer and its path. For a spreadsheet's cell, those of its table, and then its row and column.
    pub id: NodeId,
    /// Its own peer and path.
    address: Rc<str>,
    /// See [`aquarium_elements::raw::RawNode::far_row`].
    pub far_row: Option<(i32, i32)>,
    /// It was searched for, or is inside something that was.
    pub is_found: bool,
    /// It is known to have no children.
    pub is_leaf: bool,
}

/// What stays the same about an object for as long as its role does.
pub(super) struct Traits {
    pub role: RawRole,
    pub interfaces: Interfaces,
    pub actions: Vec<String>,
}

fn coord_type(coordinates: Coordinates) -> u32 {
    match coordinates {
        Coordinates::Screen => CoordType::Screen as u32,
        Coordinates::Window => CoordType::Window as u32,
    }
}

/// A peer's name has no slash, and a path starts with one.
fn split(address: &str) -> (&str, &str) {
    address.split_at(address.find('/').unwrap_or(0))
}

impl Object {
    pub fn new(app: &Rc<App>, peer: &str, path: &str) -> Self {
        let address: Rc<str> = format!("{peer}{path}").into();
        Self { app: app.clone(), id: NodeId(address.clone()), address, far_row: None, is_found: false, is_leaf: false }
    }

    pub fn peer_in(id: &NodeId) -> &str {
        split(&id.0).0
    }

    pub fn peer(&self) -> &str {
        split(&self.address).0
    }

    pub fn path(&self) -> &str {
        split(&self.address).1
    }

    /// Its app's, unless another toolkit has embedded it.
    pub fn profile(&self) -> &'static Profile {
        toolkit::embedding(&self.id).unwrap_or_else(|| self.app.profile())
    }

    pub fn in_own_plug(self) -> Self {
        Self { id: NodeId(format!("{}{OWN_PLUG}", self.address).into()), ..self }
    }

    pub async fn with_id(app: &Rc<App>, id: &NodeId) -> Reply<Self> {
        let mut words = id.0.split(' ');
        let (peer, path) = split(words.next().unwrap_or_default());
        let object = Self::new(app, peer, path);
        match words.flat_map(str::parse).collect::<Vec<i32>>()[..] {
            [row, column] => object.cell(row, column).await,
            _ => Ok(Self { id: id.clone(), ..object }),
        }
    }

    fn follow(&self, (peer, path): Reference) -> Reply<Self> {
        if path.as_str() == NULL_PATH {
            return Err(Fault::Missing);
        }
        let object = Self::new(&self.app, if peer.is_empty() { self.peer() } else { &peer }, &path);
        Ok(if self.id.0.ends_with(OWN_PLUG) { object.in_own_plug() } else { object })
    }

    pub async fn call<R: DeserializeOwned + Type>(
        &self,
        interface: &str,
        name: &str,
        body: &(impl Serialize + DynamicType),
    ) -> Reply<R> {
        let (peer, path) = split(&self.address);
        let reply = match self.app.details.get().and_then(|details| details.direct.as_ref()) {
            Some(direct) if direct.is_open() && *peer == *self.app.name => {
                direct.call(Method { peer: None, path, interface, name }, body).await
            }
            _ => self.app.bus.call(Method { peer: Some(peer), path, interface, name }, body).await,
        };
        self.app.last_answer.set(Some(Instant::now()));
        reply
    }

    pub async fn property<R: TryFrom<OwnedValue>>(&self, interface: &str, name: &str) -> Reply<R> {
        self.call::<OwnedValue>(PROPERTIES, "Get", &(interface, name)).await?.try_into().map_err(|_| Fault::Missing)
    }

    /// The toolkit's name and version, and the address for a direct connection.
    pub async fn about_app(&self) -> (String, String, String) {
        let (name, version, address) = tokio::join!(
            self.property(APPLICATION, "ToolkitName"),
            self.property(APPLICATION, "Version"),
            self.call(APPLICATION, "GetApplicationBusAddress", &())
        );
        (name.unwrap_or_default(), version.unwrap_or_default(), address.unwrap_or_default())
    }

    pub async fn flags(&self) -> Reply<Flags> {
        let halves: Vec<u32> = self.call(ACCESSIBLE, "GetState", &()).await?;
        let [low, high, ..] = halves[..] else { return Err(Fault::Missing) };
        let flags = Flags::from_bits_truncate(u64::from(low) | u64::from(high) << 32);
        if flags.contains(Flags::DEFUNCT) {
            Err(Fault::Missing)
        } else {
            Ok((self.profile().reading.true_flags)(flags))
        }
    }

    pub async fn role(&self) -> Reply<RawRole> {
        let role = self.call(ACCESSIBLE, "GetRole", &()).await.map(RawRole::from_number)?;
        // A role that was taken to be stable may have changed all the same.
        let mut known = self.app.traits.borrow_mut();
        if known.get(&self.id).is_some_and(|it| it.role != role) {
            known.remove(&self.id);
        }
        Ok(role)
    }

    pub async fn traits(&self) -> Reply<Rc<Traits>> {
        let known = self.app.traits.borrow().get(&self.id).cloned();
        if let Some(known) = known {
            // "Show password" changes a field's role in every toolkit, and a menu item may become one with a tick.
            let may_change = plain_role(known.role) == Role::Textbox || plain_role(known.role).is_menu_item();
            let is_stable = self.profile().reading.has_stable_roles && *self.peer() == *self.app.name && !may_change;
            if is_stable || self.role().await? == known.role {
                return Ok(known);
            }
        }
        let (role, interfaces) = tokio::try_join!(self.role(), self.interfaces())?;
        let is_operated = plain_role(role).is_control() || role == RawRole::TableRow;
        let mut actions =
            if is_operated && interfaces.contains(Interfaces::ACTION) { self.actions().await } else { Vec::new() };
        // Some toolkits list every command that a widget knows, as "clipboard.copy" and the like.
        actions.retain(|action| !action.contains('.') && !action.is_empty());
        let traits = Rc::new(Traits { role, interfaces, actions });
        if is_operated && traits.actions.is_empty() && self.app.profile().reading.describes_actions_late {
            return Ok(traits);
        }
        let mut known = self.app.traits.borrow_mut();
        if known.len() >= MAX_REMEMBERED_TRAITS {
            known.clear();
        }
        known.insert(self.id.clone(), traits.clone());
        Ok(traits)
    }

    async fn interfaces(&self) -> Reply<Interfaces> {
        let names: Vec<String> = optional(self.call(ACCESSIBLE, "GetInterfaces", &()).await)?.unwrap_or_default();
        let known = |name: &String| match name.as_str() {
            ACTION => Interfaces::ACTION,
            EDITABLE_TEXT => Interfaces::EDITABLE_TEXT,
            SELECTION => Interfaces::SELECTION,
            TABLE => Interfaces::TABLE,
            TEXT => Interfaces::TEXT,
            VALUE => Interfaces::VALUE,
            _ => Interfaces::empty(),
        };
        Ok(names.iter().map(known).collect())
    }

    pub async fn name(&self) -> Reply<String> {
        self.property(ACCESSIBLE, "Name").await
    }

    /// The id that the app gives it.
    pub async fn own_id(&self) -> Reply<String> {
        self.property(ACCESSIBLE, "AccessibleId").await
    }

    pub async fn description(&self) -> Reply<String> {
        self.property(ACCESSIBLE, "Description").await
    }

    /// In a page, the id is among its attributes.
    pub async fn details(&self, is_in_page: bool, has_range: bool) -> Details {
        let id = async { if is_in_page { None } else { self.own_id().await.ok() } };
        let limit = async |name| if has_range { self.value(name).await.ok().filter(|it| it.is_finite()) } else { None };
        let (id, description, min, max) =
            tokio::join!(id, self.description(), limit("MinimumValue"), limit("MaximumValue"));
        Details { id: id.unwrap_or_default(), description: description.unwrap_or_default(), min, max, confidence: None }
    }

    pub async fn attributes(&self) -> Reply<HashMap<String, String>> {
        self.call(ACCESSIBLE, "GetAttributes", &()).await
    }

    pub async fn label(&self) -> Reply<Option<Self>> {
        let relations: Vec<(u32, Vec<Reference>)> =
            optional(self.call(ACCESSIBLE, "GetRelationSet", &()).await)?.unwrap_or_default();
        let labels = relations.into_iter().filter(|(kind, _)| *kind == RelationType::LabelledBy as u32);
        Ok(labels.flat_map(|(_, labels)| labels).flat_map(|label| self.follow(label)).find(|label| label.id != self.id))
    }

    pub async fn child_count(&self) -> Reply<usize> {
        self.property::<i32>(ACCESSIBLE, "ChildCount").await.map(|count| count.max(0) as usize)
    }

    pub async fn child(&self, index: usize) -> Reply<Self> {
        self.follow(self.call(ACCESSIBLE, "GetChildAtIndex", &(index as i32)).await?)
    }

    /// Its place among its parent's children.
    pub async fn index(&self) -> Reply<usize> {
        self.call::<i32>(ACCESSIBLE, "GetIndexInParent", &()).await?.try_into().map_err(|_| Fault::Missing)
    }

    pub async fn children(&self) -> Reply<Vec<Self>> {
        self.list(ACCESSIBLE, "GetChildren", &()).await
    }

    /// How many of its children are no runs of text.
    pub async fn embedded_count(&self) -> Reply<i32> {
        self.call::<i32>(HYPERTEXT, "GetNLinks", &()).await.map(|count| count.max(0))
    }

    /// One of those, by its place among them.
    pub async fn embedded(&self, index: i32) -> Reply<Self> {
        let link = self.follow(self.call(HYPERTEXT, "GetLink", &index).await?)?;
        self.follow(link.call(HYPERLINK, "GetObject", &0).await?)
    }

    /// Makes a call that answers with objects.
    pub async fn list(&self, interface: &str, name: &str, body: &(impl Serialize + DynamicType)) -> Reply<Vec<Self>> {
        let listed: Vec<Reference> = self.call(interface, name, body).await?;
        Ok(listed.into_iter().flat_map(|object| self.follow(object)).collect())
    }

    /// `None` where the toolkit says "nowhere", which each does in its own way.
    pub async fn extents(&self, coordinates: Coordinates) -> Reply<Option<Rect>> {
        let reply = self.call::<((i32, i32, i32, i32),)>(COMPONENT, "GetExtents", &coord_type(coordinates)).await;
        let extents = optional(reply)?.map(|((x, y, width, height),)| Rect::new(x, y, width, height));
        Ok(extents.filter(|it| it.x.min(it.y) > i32::MIN / 2 && it.width >= 0 && it.height >= 0))
    }

    pub async fn table_size(&self) -> Reply<(i32, i32)> {
        tokio::try_join!(self.property(TABLE, "NRows"), self.property(TABLE, "NColumns"))
    }

    pub async fn cell(&self, row: i32, column: i32) -> Reply<Self> {
        let mut cell = self.follow(self.call(TABLE, "GetAccessibleAt", &(row, column)).await?)?;
        if self.app.profile().reading.has_spreadsheets {
            cell.id = NodeId(format!("{} {row} {column}", self.id).into());
        }
        Ok(cell)
    }

    async fn child_at(&self, point: Point, coordinates: Coordinates) -> Reply<Self> {
        self.follow(self.call(COMPONENT, "GetAccessibleAtPoint", &(point.x, point.y, coord_type(coordinates))).await?)
    }

    pub async fn deepest_at(&self, point: Point, coordinates: Coordinates) -> Reply<Self> {
        let mut top = self.clone();
        for _ in 0..MAX_DEPTH {
            match optional(top.child_at(point, coordinates).await)? {
                Some(inner) if inner.id != top.id => top = inner,
                _ => break,
            }
        }
        Ok(top)
    }

    /// Its own id, and those of its ancestors as far as `last`.
    pub async fn lineage_up_to(&self, last: &NodeId) -> Reply<Vec<NodeId>> {
        let (mut lineage, mut current) = (vec![self.id.clone()], self.clone());
        while current.id != *last && lineage.len() < MAX_DEPTH {
            match optional(current.parent().await)? {
                Some(parent) if !parent.address.ends_with(ROOT) => current = parent,
                _ => break,
            }
            lineage.push(current.id.clone());
        }
        Ok(lineage)
    }

    /// The row and column of the cell at a point of this table.
    pub async fn position_at(&self, point: Point, coordinates: Coordinates) -> Reply<(i32, i32)> {
        let cell = self.child_at(point, coordinates).await?;
        // Far down a sheet, a cell's index is too large for its type.
        if let Some(place) =
            if self.app.profile().reading.has_spreadsheets { parse_address(&cell.name().await?) } else { None }
        {
            return Ok(place);
        }
        let (row, column) = match cell.property(TABLE_CELL, "Position").await {
            Ok(position) => position,
            Err(_) => {
                let index = cell.index().await? as i32;
                tokio::try_join!(
                    self.call(TABLE, "GetRowAtIndex", &index),
                    self.call(TABLE, "GetColumnAtIndex", &index)
                )?
            }
        };
        if row >= 0 && column >= 0 { Ok((row, column)) } else { Err(Fault::Missing) }
    }

    pub async fn column_header(&self, column: i32) -> Reply<Self> {
        self.follow(self.call(TABLE, "GetColumnHeader", &column).await?)
    }

    pub async fn selected_count(&self) -> Reply<usize> {
        self.property::<i32>(SELECTION, "NSelectedChildren").await.map(|count| count.max(0) as usize)
    }

    pub async fn selected_child(&self, index: usize) -> Reply<Self> {
        self.follow(self.call(SELECTION, "GetSelectedChild", &(index as i32)).await?)
    }

    pub async fn parent(&self) -> Reply<Self> {
        self.follow(self.property(ACCESSIBLE, "Parent").await?)
    }

    /// False if it is not then the only selected row or child of its parent.
    pub async fn select_alone(&self) -> Reply<bool> {
        let parent = self.parent().await?;
        let index = self.index().await? as i32;
        let row = optional(parent.call::<i32>(TABLE, "GetRowAtIndex", &index).await)?;
        match row.filter(|row| *row >= 0) {
            Some(row) => parent.select_only_row(row).await,
            None => parent.select_only_child(index).await,
        }
    }

    async fn select_only_row(&self, row: i32) -> Reply<bool> {
        let selected = async || self.call::<Vec<i32>>(TABLE, "GetSelectedRows", &()).await;
        // One toolkit adds a row only next to those that are selected.
        for other in selected().await?.into_iter().filter(|other| *other != row) {
            self.call::<bool>(TABLE, "RemoveRowSelection", &other).await?;
        }
        self.call::<bool>(TABLE, "AddRowSelection", &row).await?;
        Ok(selected().await? == [row])
    }

    async fn select_only_child(&self, index: i32) -> Reply<bool> {
        let select = async || self.call::<bool>(SELECTION, "SelectChild", &index).await;
        let is_alone = async || self.selected_count().await.map(|count| count == 1);
        if select().await? && !is_alone().await? {
            self.call::<bool>(SELECTION, "ClearSelection", &()).await?;
            select().await?;
        }
        Ok(is_alone().await? && self.call(SELECTION, "IsChildSelected", &index).await?)
    }

    pub async fn first_selected_inside(&self) -> Reply<Self> {
        let found = self.matches(Rule { flags: Flags::SELECTED, most: 1, ..Rule::default() }).await?;
        found.into_iter().next().ok_or(Fault::Missing)
    }

    /// Browsers use one of two names for it.
    pub async fn document_url(&self) -> Reply<String> {
        let mut attributes: HashMap<String, String> = self.call(DOCUMENT, "GetAttributes", &()).await?;
        attributes.remove("DocURL").or_else(|| attributes.remove("URI")).ok_or(Fault::Missing)
    }

    pub async fn text_length(&self) -> Reply<usize> {
        self.property::<i32>(TEXT, "CharacterCount").await.map(|count| count.max(0) as usize)
    }

    pub async fn text(&self, max_chars: usize) -> Reply<Text> {
        let length = self.text_length().await?;
        let end = length.min(max_chars) as i32;
        let text: String = if end == 0 { String::new() } else { self.call(TEXT, "GetText", &(0, end)).await? };
        // One browser pads each character beyond the BMP with the first, and one toolkit ends its lines with the second.
        Ok(Text { text: text.replace('\u{feff}', "").replace('\u{2029}', "\n"), is_cut: length > max_chars })
    }

    /// Whether its first character is drawn as another, and that is no letter.
    pub async fn shows_dots(&self) -> bool {
        const BY_CHARACTER: u32 = 0;
        let drawn: Reply<(String, i32, i32)> = self.call(TEXT, "GetStringAtOffset", &(0, BY_CHARACTER)).await;
        let Some(drawn) = drawn.ok().and_then(|(text, ..)| text.chars().next()).filter(|c| !c.is_alphanumeric()) else {
            return false;
        };
        self.call::<String>(TEXT, "GetText", &(0, 1))
            .await
            .is_ok_and(|held| !held.is_empty() && !held.starts_with(drawn))
    }

    pub async fn value(&self, property: &str) -> Reply<f64> {
        self.property(VALUE, property).await
    }

    /// In lower case, in the order that [`Self::do_action`] counts them.
    pub async fn actions(&self) -> Vec<String> {
        let count = self.property::<i32>(ACTION, "NActions").await.unwrap_or(0).min(MAX_ACTIONS);
        let name = async |index: i32| self.call::<String>(ACTION, "GetName", &index).await.unwrap_or_default();
        join_all((0..count).map(name)).await.iter().map(|name| name.to_lowercase()).collect()
    }

    pub async fn key_binding(&self) -> String {
        self.call(ACTION, "GetKeyBinding", &0).await.unwrap_or_default()
    }

    /// The action that a click would set off, if the object has one of its own.
    pub async fn own_click(&self) -> Option<String> {
        self.call::<String>(ACTION, "GetName", &0).await.ok().filter(|name| name == "click")
    }

    pub async fn do_action(&self, index: usize) -> Reply<bool> {
        // A dialog that the action opens blocks the connection that asked, so the action gets one to itself.
        let address = self.app.details.get().map(|details| details.direct_address.as_str());
        let (peer, path) = split(&self.address);
        let (address, method) = (
            address.filter(|_| *peer == *self.app.name),
            Method { peer: None, path, interface: ACTION, name: "DoAction" },
        );
        match Link::direct(address.unwrap_or_default()).await {
            Some(link) => link.call(method, &(index as i32)).await,
            None => self.call(ACTION, "DoAction", &(index as i32)).await,
        }
    }

    pub async fn set_number(&self, number: f64) -> Reply<bool> {
        Ok(self.call::<()>(PROPERTIES, "Set", &(VALUE, "CurrentValue", Value::from(number))).await.is_ok())
    }

    pub async fn set_text(&self, text: &str) -> Reply<bool> {
        self.call(EDITABLE_TEXT, "SetTextContents", &text).await
    }

    pub async fn grab_focus(&self) -> Reply<bool> {
        self.call(COMPONENT, "GrabFocus", &()).await
    }

    pub async fn scroll_to(&self, edge: Edge) -> Reply<bool> {
        let kind = match edge {
            Edge::Nearest => ScrollType::Anywhere,
            Edge::TopLeft => ScrollType::TopLeft,
            Edge::BottomRight => ScrollType::BottomRight,
        };
        self.call(COMPONENT, "ScrollTo", &(kind as u32)).await
    }

    pub async fn scroll_to_point(&self, point: Point, coordinates: Coordinates) -> Reply<bool> {
        self.call(COMPONENT, "ScrollToPoint", &(coord_type(coordinates), point.x, point.y)).await
    }
}
