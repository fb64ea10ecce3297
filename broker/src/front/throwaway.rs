//! A session with a name and a `HOME` of its own, which leaves nothing behind.

use std::{path::PathBuf, sync::Arc};

use aquarium_protocols::{Result, answer::Answer};
use serde_json::Value;

use super::{Front, Role};
use crate::base::{random, settings::Settings};

pub struct Throwaway {
    pub front: Arc<Front>,
    pub name: String,
}

impl Throwaway {
    /// Nothing runs until `start` is called.
    pub fn new(purpose: &str, settings: Settings) -> Result<Self> {
        let name = format!("{purpose}-{}", random::tag(6));
        Ok(Self { front: Front::new(Role::Throwaway, settings, Some(name.clone()))?, name })
    }

    pub fn temp_dir(&self) -> PathBuf {
        self.front.runtime.temp_dir(&self.name)
    }

    pub async fn call(&self, tool: &str, args: Value) -> Result<Answer> {
        self.front.call_unasked(tool, args).await
    }

    pub async fn end(self) {
        self.front.finish().await;
        self.front.runtime.remove_side_files(&self.name);
    }
}
