//! Having an app search its own tree, and reading only the way to what it finds.

use std::collections::HashMap;

use aquarium_elements::{
    NodeId,
    build::content::MAX_VALUE_CHARS,
    raw::{Flags, RawRole},
    search::Query,
};
use aquarium_engine::ports::Reply;
use futures_util::{
    StreamExt, TryStreamExt,
    future::{join_all, ready},
    stream,
};

use super::{object::Object, optional};

const COLLECTION: &str = "org.a11y.atspi.Collection";
const NAMES_AT_ONCE: usize = 256;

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

    /// An app cannot search by name, so each object that has the role is asked for its own.
    pub async fn search(&self, query: &Query) -> Reply<Vec<NodeId>> {
        let id_if_it_may_match = async |object: Self| {
            let may_match = optional(object.may_match(query).await)?;
            Ok((may_match == Some(true)).then_some(object.id))
        };
        let candidates = stream::iter(self.matches(Rule { roles: &query.roles, ..Rule::default() }).await?);
        let asked = candidates.map(id_if_it_may_match).buffered(NAMES_AT_ONCE);
        asked.try_filter_map(|id| ready(Ok(id))).try_collect().await
    }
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
