//! Exclusive systems declare nothing, so they subscribe to events by reading them.

use std::any::TypeId;
use std::sync::{Mutex, PoisonError};

use super::Channels;
use crate::component::{Component, ComponentId, Components};
use crate::system::SystemId;

type OpenChannel = fn(&mut Channels, &mut Components) -> (usize, ComponentId);

/// Subscriptions that are deferred to the end of a system's run, because reading events has only
/// `&World`.
#[derive(Default)]
pub(crate) struct NewReaders(Mutex<Vec<(SystemId, TypeId, OpenChannel)>>);

impl NewReaders {
    pub fn add<E: Component>(&self, reader: SystemId) {
        let mut list = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if !list.iter().any(|&(other, event, _)| other == reader && event == TypeId::of::<E>()) {
            list.push((reader, TypeId::of::<E>(), Channels::open_events::<E>));
        }
    }

    pub fn subscribe(&mut self, channels: &mut Channels, components: &mut Components) {
        let list = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        for (reader, _, open) in list.drain(..) {
            let (channel, _) = open(channels, components);
            channels.subscribe(channel, reader);
        }
    }
}
