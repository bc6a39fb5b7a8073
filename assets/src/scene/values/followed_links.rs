//! Remembers which asset each link means, since following a link asks the disk.

use std::cell::RefCell;
use std::rc::Rc;

use filbert_scene::AssetId;
use rustc_hash::FxHashMap;

use crate::data::AssetLink;
use crate::database::Assets;

/// The links that one load or save has followed. Clones share them.
#[derive(Clone, Default)]
pub struct FollowedLinks(Rc<RefCell<FxHashMap<AssetLink, AssetId>>>);

impl FollowedLinks {
    pub fn follow(&self, assets: &Assets, link: &AssetLink) -> AssetId {
        let mut ids = self.0.borrow_mut();
        let known = ids.get(link).copied();
        known.unwrap_or_else(|| *ids.entry(link.clone()).or_insert(assets.follow(link)))
    }
}
