//! Having an app search its own tree, and reading only the way to what it finds.

use std::collections::{HashMap, HashSet};

use aquarium_elements::{
    NodeId,
    build::content::MAX_VALUE_CHARS,
    raw::{Coordinates, Flags, RawRole},
    search::Query,
};
use aquarium_engine::ports::{Fault, Reply};
use aquarium_protocols::Rect;
use futures_util::{StreamExt, TryStreamExt, future::join_all, stream};

use super::{object::Object, optional};

const COLLECTION: &str = "org.a11y.atspi.Collection";
const OBJECTS_AT_ONCE: usize = 256;
/// From this many children or matches on, a request for each child is quicker than one for all.
const LONG_LIST: usize = 4000;
/// No long list is looked for among more children than this.
const MAX_BOXES: usize = 100;
/// In pixels.
const VERY_TALL: i32 = 20_000;

/// A part of `AtspiCollectionMatchType`.
const ALL: i32 = 1;
const ANY: i32 = 2;
const IN_DOCUMENT_ORDER: u32 = 1;

/// Which objects an app is to list.
#[derive(Default)]
pub(super) struct Rule<'a> {
    pub flags: Flags,
    /// Any, if there are none.
    pub roles: &'a [RawRole],
    pub only_children: bool,
    /// No limit, if it is 0.
    pub most: i32,
}

impl Object {
    pub async fn matches(&self, rule: Rule<'_>) -> Reply<Vec<Self>> {
        let states = [0, 32].map(|shift| (rule.flags.bits() >> shift) as i32).to_vec();
        let mut roles = vec![0_i32; 5];
        for role in rule.roles {
            roles[*role as usize / 32] |= 1 << (*role as u32 % 32);
        }
        let (attributes, interfaces) = (HashMap::<&str, &str>::new(), Vec::<&str>::new());
        let of_roles = if rule.roles.is_empty() { ALL } else { ANY };
        let wanted = (states, ALL, attributes, ALL, roles, of_roles, interfaces, ALL, false);
        self.list(COLLECTION, "GetMatches", &(wanted, IN_DOCUMENT_ORDER, rule.most, !rule.only_children)).await
    }

    async fn may_match(&self, query: &Query) -> Reply<bool> {
        let name = self.name().await?;
        // A browser may name no item of any list, and they would be too many to read.
        if name.is_empty() && self.role().await? == RawRole::ListItem {
            return Ok(optional(self.text(MAX_VALUE_CHARS).await)?.is_none_or(|text| query.may_be_in(&text)));
        }
        Ok(query.may_match(&name, self.app.profile()))
    }

    async fn if_it_may_match(&self, query: &Query) -> Reply<Vec<NodeId>> {
        Ok(self.may_match(query).await?.then(|| self.id.clone()).into_iter().collect())
    }

    /// A browser cannot search a page by name, so each object that has the role is asked for its own.
    pub async fn search(&self, query: &Query) -> Reply<Vec<NodeId>> {
        let profile = self.app.profile();
        if !profile.reading.lists_children_slowly
            && let Some(found) = self.search_at_once(query).await?
        {
            return Ok(found);
        }
        let coordinates = profile.placement.coordinates;
        let view = self.extents(coordinates).await?.unwrap_or_default();
        let long_lists = Ways::to(&self.long_lists(view, coordinates).await, self).await;
        Search { query, long_lists }.inside(self).await
    }

    /// `None` if too many objects have the role.
    async fn search_at_once(&self, query: &Query) -> Reply<Option<Vec<NodeId>>> {
        let candidates = self.matches(Rule { roles: &query.roles, most: LONG_LIST as i32, ..Rule::default() }).await?;
        if candidates.len() >= LONG_LIST {
            return Ok(None);
        }
        gather(candidates.iter().map(|it| it.if_it_may_match(query))).await.map(Some)
    }

    /// The children of a long list, without its runs of text. `None` for a short one, and for one that has changed
    /// meanwhile, of which a child may have been passed over.
    async fn children_as_links(&self) -> Reply<Option<Vec<Self>>> {
        let count = optional(self.embedded_count().await)?.unwrap_or(0);
        if (count as usize) < LONG_LIST {
            return Ok(None);
        }
        let listing = stream::iter(0..count).map(|at| self.embedded(at)).buffered(OBJECTS_AT_ONCE);
        let Some(children) = optional(listing.try_collect::<Vec<_>>().await)? else { return Ok(None) };
        let again = optional(tokio::try_join!(self.embedded_count(), self.embedded(0), self.embedded(count - 1)))?;
        let is_as_it_was = again.is_some_and(|(now, first, last)| {
            now == count && first.id == children[0].id && last.id == children[children.len() - 1].id
        });
        let has_no_repeat = children.iter().map(|it| &it.id).collect::<HashSet<_>>().len() == children.len();
        Ok((is_as_it_was && has_no_repeat).then_some(children))
    }

    /// A long list is very tall, or is in a box that takes room. One that is missed here is searched more slowly.
    async fn long_lists(&self, view: Rect, coordinates: Coordinates) -> Vec<NodeId> {
        let children = match self.child_count().await.unwrap_or_default() {
            LONG_LIST.. => return vec![self.id.clone()],
            ..=MAX_BOXES => self.children().await.unwrap_or_default(),
            _ => return Vec::new(),
        };
        let inside = async |child: &Self| {
            let area = child.extents(coordinates).await.ok().flatten()?;
            let takes_room = area.intersection(view).is_some_and(|shown| shown.height > view.height / 8);
            (takes_room || area.height > VERY_TALL).then_some(())?;
            Some(Box::pin(child.long_lists(view, coordinates)).await)
        };
        join_all(children.iter().map(inside)).await.into_iter().flatten().flatten().collect()
    }
}

/// One request for all of a page's matches takes time that grows with a square: at-spi2-core 2.46 goes through its list
/// of matches to add each, and Chromium 156 goes through a list of children to get each. So what is long is split.
struct Search<'a> {
    query: &'a Query,
    long_lists: Ways,
}

impl Search<'_> {
    async fn inside(&self, holder: &Object) -> Reply<Vec<NodeId>> {
        let is_long = self.long_lists.onwards(&holder.id).is_some() || self.long_lists.ends.contains(&holder.id);
        if !is_long && let Some(found) = holder.search_at_once(self.query).await? {
            return Ok(found);
        }
        let children = match holder.app.profile().reading.lists_children_slowly {
            true => holder.children_as_links().await?,
            false => None,
        };
        let children = match children {
            Some(children) => children,
            None => holder.children().await?,
        };
        Box::pin(gather(children.iter().map(|child| self.at_or_inside(child)))).await
    }

    async fn at_or_inside(&self, object: &Object) -> Reply<Vec<NodeId>> {
        let Some((role, inside)) = optional(tokio::try_join!(object.role(), self.inside(object)))? else {
            object.flags().await?;
            return Err(Fault::Failed("a part of the page cannot be searched".into()));
        };
        let own = if self.query.roles.contains(&role) { object.if_it_may_match(self.query).await? } else { Vec::new() };
        Ok([own, inside].concat())
    }
}

/// In order. An object that has gone adds nothing.
async fn gather(searches: impl Iterator<Item = impl Future<Output = Reply<Vec<NodeId>>>>) -> Reply<Vec<NodeId>> {
    let found = stream::iter(searches).buffered(OBJECTS_AT_ONCE).map(|it| optional(it).map(Option::unwrap_or_default));
    found.try_concat().await
}

/// The ways from a window's own object to the ones that are sought.
pub(super) struct Ways {
    onwards: HashMap<NodeId, Vec<NodeId>>,
    pub ends: Vec<NodeId>,
}

impl Ways {
    /// An object that has gone has no way.
    pub async fn to(sought: &[NodeId], frame: &Object) -> Self {
        let lineage = async |id: &NodeId| Object::with_id(&frame.app, id).await?.lineage_up_to(&frame.id).await;
        let mut ways = Self { onwards: HashMap::new(), ends: sought.into() };
        for lineage in join_all(sought.iter().map(lineage)).await.into_iter().flatten() {
            for pair in lineage.windows(2) {
                let children = ways.onwards.entry(pair[1].clone()).or_default();
                if !children.contains(&pair[0]) {
                    children.push(pair[0].clone());
                }
            }
        }
        ways
    }

    /// The children by which the ways go on from an object. `None` if it is on none.
    pub fn onwards(&self, id: &NodeId) -> Option<&[NodeId]> {
        self.onwards.get(id).map(Vec::as_slice)
    }
}
