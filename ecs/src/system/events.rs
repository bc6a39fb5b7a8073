//! Events, and logs of removed components. Each reader sees each one exactly once.

mod hash;
mod new_readers;
mod serialize;

use std::cell::UnsafeCell;
use std::marker::PhantomData;

pub(crate) use new_readers::NewReaders;
use rustc_hash::FxHashMap;

use super::{Context, ParamError, Setup, SystemId, SystemParam, SystemRecords};
use crate::access::{AccessTarget, Mode};
use crate::component::{Component, ComponentId, Components};
use crate::query::{Lanes, ParallelOutput};
use crate::storage::BlobVec;
use crate::{Entity, Tick, WorldError};

/// How many events from earlier frames are kept for a reader that is not being run.
const MAX_BACKLOG: usize = 1 << 16;

/// One type's events. A reader needs no cursor: it reads what is newer than its last run.
pub(crate) struct Channel {
    values: BlobVec,
    /// Each tick at which events were sent, with the index of the first of those events.
    batches: Vec<(Tick, usize)>,
    readers: Vec<SystemId>,
    /// The newest tick whose events were dropped.
    dropped: Tick,
}

impl Channel {
    #[inline]
    pub fn send<E: 'static>(&mut self, event: E, now: Tick) {
        if self.batches.last().is_none_or(|&(tick, _)| tick != now) {
            self.batches.push((now, self.values.len()));
        }
        self.values.push(event);
    }

    pub fn is_read_by(&self, reader: SystemId) -> bool {
        self.readers.contains(&reader)
    }

    fn start_of(&self, batch: usize) -> usize {
        self.batches.get(batch).map_or(self.values.len(), |&(_, start)| start)
    }

    fn batches_up_to(&self, tick: Tick) -> usize {
        self.batches.partition_point(|&(sent, _)| sent <= tick)
    }

    pub fn since<E: 'static>(&self, tick: Tick) -> &[E] {
        &self.values.as_slice()[self.start_of(self.batches_up_to(tick))..]
    }

    /// Drops the events sent up to `last_frame_end` that every reader has seen, or that exceed the
    /// backlog.
    fn trim(&mut self, last_frame_end: Tick, records: &SystemRecords) {
        let read = self.readers.iter().filter_map(|&id| records.read_up_to(id)).min();
        let old = self.batches_up_to(last_frame_end);
        let excess = self.batches[..old].partition_point(|&(_, start)| {
            start + MAX_BACKLOG < self.start_of(old.saturating_sub(1))
        });
        let count = self.batches_up_to(read.unwrap_or(last_frame_end)).clamp(excess, old);
        let events = self.start_of(count);
        if let Some((newest, _)) = self.batches.drain(..count).next_back() {
            self.dropped = newest;
        }
        self.batches.iter_mut().for_each(|(_, start)| *start -= events);
        self.values.drop_front(events);
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Topic {
    Events(ComponentId),
    Removals(ComponentId),
}

struct Shared(UnsafeCell<Channel>);

// SAFETY: a channel is written through a shared reference only by a system that declared a write of
// it, and the schedule runs no other user of the channel at the same time.
unsafe impl Sync for Shared {}

#[derive(Default)]
pub(crate) struct Channels {
    channels: Vec<(Topic, Shared)>,
    by_topic: FxHashMap<Topic, usize>,
    /// The tick at which the last frame ended.
    last_frame_end: Tick,
}

impl Channels {
    fn open(&mut self, topic: Topic, item: ComponentId, components: &Components) -> usize {
        *self.by_topic.entry(topic).or_insert_with(|| {
            let (values, (batches, readers, dropped)) =
                (BlobVec::new(&components[item]), Default::default());
            self.channels
                .push((topic, Shared(Channel { values, batches, readers, dropped }.into())));
            self.channels.len() - 1
        })
    }

    fn open_events<E: Component>(&mut self, components: &mut Components) -> (usize, ComponentId) {
        let id = components.id_or_add::<E>();
        (self.open(Topic::Events(id), id, components), id)
    }

    /// A system may call this only for a channel that it declared. Every other caller has access to
    /// the whole world.
    fn get(&self, index: usize) -> &Channel {
        // SAFETY: the caller has declared access to this channel or to the whole world, so the
        // schedule runs no writer of it meanwhile.
        unsafe { &*self.channels[index].1.0.get() }
    }

    fn get_mut(&mut self, index: usize) -> &mut Channel {
        self.channels[index].1.0.get_mut()
    }

    pub fn subscribe(&mut self, index: usize, reader: SystemId) {
        let readers = &mut self.get_mut(index).readers;
        if !readers.contains(&reader) {
            readers.push(reader);
        }
    }

    /// Ends the subscriptions under this id, which another system may have had before. Returns the
    /// channels that it was reading.
    pub fn unsubscribe(&mut self, reader: SystemId) -> Vec<usize> {
        let read = (0..self.channels.len()).filter(|&index| self.get(index).is_read_by(reader));
        let read = Vec::from_iter(read);
        read.iter().for_each(|&index| self.get_mut(index).readers.retain(|&it| it != reader));
        read
    }

    pub fn events_mut<E: Component>(&mut self, components: &mut Components) -> &mut Channel {
        let (index, _) = self.open_events::<E>(components);
        self.get_mut(index)
    }

    pub fn events(&self, id: ComponentId) -> Option<&Channel> {
        self.by_topic.get(&Topic::Events(id)).map(|&index| self.get(index))
    }

    pub fn log_removal(&mut self, id: ComponentId, entity: Entity, now: Tick) {
        if let Some(&index) = self.by_topic.get(&Topic::Removals(id)) {
            self.get_mut(index).send(entity, now);
        }
    }

    /// The components whose removals are logged.
    pub fn logged(&self) -> impl Iterator<Item = ComponentId> {
        self.channels.iter().filter_map(|(topic, _)| match *topic {
            Topic::Removals(id) => Some(id),
            Topic::Events(_) => None,
        })
    }

    pub fn begin_frame(&mut self, records: &SystemRecords) {
        let channels = self.channels.iter_mut().map(|(_, shared)| shared.0.get_mut());
        channels
            .filter(|c| !c.batches.is_empty())
            .for_each(|c| c.trim(self.last_frame_end, records));
    }

    pub fn end_frame(&mut self, now: Tick) {
        self.last_frame_end = now;
    }

    /// Copies every channel. The caller must have access to the whole world.
    pub fn copy_with(
        &self,
        copy: impl Fn(&BlobVec) -> Result<BlobVec, WorldError>,
    ) -> Result<Self, WorldError> {
        let channels = self.channels.iter().enumerate().map(|(index, (topic, _))| {
            let Channel { values, batches, readers, dropped } = self.get(index);
            let (batches, readers) = (batches.clone(), readers.clone());
            let channel = Channel { values: copy(values)?, batches, readers, dropped: *dropped };
            Ok((*topic, Shared(channel.into())))
        });
        let channels = channels.collect::<Result<_, _>>()?;
        Ok(Self { channels, by_topic: self.by_topic.clone(), last_frame_end: self.last_frame_end })
    }
}

/// The events sent since this system last ran, whichever stages and frames lie between.
///
/// Events are kept until every reader has seen them. For a reader that is not being run, at least
/// the latest 65,536 are kept.
pub struct EventReader<'w, E> {
    events: &'w [E],
    missed: bool,
}

impl<'w, E> EventReader<'w, E> {
    /// The events, in the order sent.
    pub fn iter(&self) -> std::slice::Iter<'w, E> {
        self.events.iter()
    }

    /// Whether earlier events were dropped because this system had not run for so long.
    pub fn missed_some(&self) -> bool {
        self.missed
    }
}

impl<E> std::ops::Deref for EventReader<'_, E> {
    type Target = [E];

    fn deref(&self) -> &[E] {
        self.events
    }
}

impl<'w, E: 'static> EventReader<'w, E> {
    fn new(channel: usize, cx: &Context<'w>) -> Self {
        let channel = cx.world.state.channels.get(channel);
        Self {
            events: channel.since(cx.since),
            missed: Tick::NEVER < cx.since && cx.since < channel.dropped,
        }
    }
}

// SAFETY: `init` declares a read of this event type's channel, which is all that `get` borrows.
unsafe impl<E: Component> SystemParam for EventReader<'_, E> {
    type State = usize;
    type Item<'w> = EventReader<'w, E>;

    fn init(setup: &mut Setup<'_>) -> Result<usize, ParamError> {
        let channels = &mut setup.world.state.channels;
        let (channel, id) = channels.open_events::<E>(&mut setup.world.components);
        channels.subscribe(channel, setup.system_id);
        setup.add_shared(AccessTarget::Events(id), Mode::Read).map(|()| channel)
    }

    unsafe fn get<'w>(
        channel: &'w mut usize,
        cx: &Context<'w>,
    ) -> Result<Self::Item<'w>, ParamError> {
        Ok(EventReader::new(*channel, cx))
    }
}

/// The entities that lost their `T`, or were despawned with one, since this system last ran.
///
/// They are kept in the same way as events; see [`EventReader`].
pub struct Removed<'w, T>(EventReader<'w, Entity>, PhantomData<T>);

impl<'w, T> Removed<'w, T> {
    /// The entities, in the order of the removals. One may have gained a new `T` since.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Entity> + use<'w, T> {
        self.0.iter().copied()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether earlier removals were dropped because this system had not run for so long.
    pub fn missed_some(&self) -> bool {
        self.0.missed
    }
}

// SAFETY: `get` borrows only a log of removals, which needs no declared access. Logs are written
// only through `&mut World`, and no other system runs meanwhile.
unsafe impl<T: Component> SystemParam for Removed<'_, T> {
    type State = usize;
    type Item<'w> = Removed<'w, T>;

    fn init(setup: &mut Setup<'_>) -> Result<usize, ParamError> {
        crate::misuse::refuse_filter::<T>();
        let world = &mut *setup.world;
        let (id, item) =
            (world.components.id_or_add::<T>(), world.components.register_if_new::<Entity>());
        let channel = world.state.channels.open(Topic::Removals(id), item, &world.components);
        world.state.channels.subscribe(channel, setup.system_id);
        world.hooks.log_removals(id);
        Ok(channel)
    }

    unsafe fn get<'w>(
        channel: &'w mut usize,
        cx: &Context<'w>,
    ) -> Result<Self::Item<'w>, ParamError> {
        Ok(Removed(EventReader::new(*channel, cx), PhantomData))
    }
}

/// Sends events. Register their type as state if the world is to be snapshotted or hashed.
pub struct EventWriter<'w, E> {
    channel: &'w mut Channel,
    lanes: &'w mut Lanes<EventLane<E>>,
    now: Tick,
}

impl<E: Component> EventWriter<'_, E> {
    /// Sends one event.
    #[inline]
    pub fn send(&mut self, event: E) {
        self.channel.send(event, self.now);
    }
}

// SAFETY: `init` declares a write of this event type's channel, which is all that `get` borrows
// from the world.
unsafe impl<E: Component> SystemParam for EventWriter<'_, E> {
    type State = (usize, Lanes<EventLane<E>>);
    type Item<'w> = EventWriter<'w, E>;

    fn init(setup: &mut Setup<'_>) -> Result<Self::State, ParamError> {
        let (channel, id) =
            setup.world.state.channels.open_events::<E>(&mut setup.world.components);
        setup
            .add_shared(AccessTarget::Events(id), Mode::Write)
            .map(|()| (channel, Lanes::default()))
    }

    unsafe fn get<'w>(
        state: &'w mut Self::State,
        cx: &Context<'w>,
    ) -> Result<Self::Item<'w>, ParamError> {
        // SAFETY: the caller holds the write of this channel that `init` declared, so nothing else
        // borrows it.
        let channel = unsafe { &mut *cx.world.state.channels.channels[state.0].1.0.get() };
        Ok(EventWriter { channel, lanes: &mut state.1, now: cx.now })
    }
}

/// The events of one batch of a parallel loop.
pub struct EventLane<E>(Vec<E>);

impl<E> Default for EventLane<E> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<E> EventLane<E> {
    /// Sends one event.
    #[inline]
    pub fn send(&mut self, event: E) {
        self.0.push(event);
    }
}

impl<E: Component> ParallelOutput for EventWriter<'_, E> {
    type Lane = EventLane<E>;

    fn open(&mut self, count: usize) {
        self.lanes.first(count).for_each(|lane| lane.0.clear());
    }

    fn take(&self, index: usize) -> Self::Lane {
        self.lanes.take(index)
    }

    fn put(&self, index: usize, lane: Self::Lane) {
        self.lanes.put(index, lane);
    }

    fn close(&mut self, count: usize) {
        let events = self.lanes.first(count).flat_map(|lane| lane.0.drain(..));
        events.for_each(|event| self.channel.send(event, self.now));
    }
}
