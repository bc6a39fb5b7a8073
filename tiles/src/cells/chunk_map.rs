//! Chunks by position, in a radix tree whose copies share every branch that neither has written to.
//! So a write after a copy, and a comparison with that copy, cost only the chunks that changed.

use std::sync::Arc;

use glam::IVec2;

use crate::Chunk;

/// Each level of the tree takes this many bits of a key.
const BITS: u32 = 4;
const CHILDREN: usize = 1 << BITS;

#[derive(Clone, Debug, PartialEq, Eq)]
enum Node {
    /// A branch always has at least one child, so equal maps have equal trees.
    Branch(Arc<[Option<Node>; CHILDREN]>),
    Leaf(Arc<Chunk>),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct ChunkMap {
    root: Option<Node>,
    len: usize,
}

/// A chunk's key: its row and then its column, in 16 bits each, so that keys sort in reading order.
fn key(at: IVec2) -> Option<u32> {
    let biased = |it| i16::try_from(it).ok().map(|it| u32::from(it.cast_unsigned() ^ 0x8000));
    Some(biased(at.y)? << 16 | biased(at.x)?)
}

/// The inverse of [`key`].
fn position(key: u32) -> IVec2 {
    IVec2::new((key & 0xffff) as i32, (key >> 16) as i32) - 0x8000
}

/// The index of the child that leads to `key`, in a branch where the key's lowest `bits` bits
/// remain to be used.
fn child_index(key: u32, bits: u32) -> usize {
    (key >> (bits - BITS)) as usize % CHILDREN
}

impl ChunkMap {
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn get(&self, at: IVec2) -> Option<&Chunk> {
        let (key, mut bits, mut node) = (key(at)?, u32::BITS, self.root.as_ref()?);
        loop {
            match node {
                Node::Leaf(chunk) => return Some(chunk),
                Node::Branch(children) => node = children[child_index(key, bits)].as_ref()?,
            }
            bits -= BITS;
        }
    }

    /// Edits a chunk. A missing chunk is created empty, and one that is left empty is removed.
    pub fn edit(&mut self, at: IVec2, edit: impl FnOnce(&mut Chunk)) {
        let key = key(at).expect("cells are checked to be within reach");
        self.len -= usize::from(self.get(at).is_some());
        edit_below(&mut self.root, key, u32::BITS, edit);
        self.len += usize::from(self.get(at).is_some());
    }

    /// The chunks and their positions, in reading order.
    pub fn iter(&self) -> impl Iterator<Item = (IVec2, &Chunk)> {
        let next = |&(key, _): &(u32, &Chunk)| self.first_from(key.checked_add(1)?);
        std::iter::successors(self.first_from(0), next).map(|(key, chunk)| (position(key), chunk))
    }

    /// The positions of the chunks from `low` to `high`, both included.
    pub fn within(&self, low: IVec2, high: IVec2) -> Vec<IVec2> {
        let (mut found, mut from) = (Vec::new(), key(low));
        while let Some((next, _)) = from.and_then(|from| self.first_from(from)) {
            let at = position(next);
            from = if at.y > high.y {
                None
            } else if at.x < low.x {
                key(low.with_y(at.y))
            } else if at.x > high.x {
                key(low.with_y(at.y + 1))
            } else {
                found.push(at);
                next.checked_add(1)
            };
        }
        found
    }

    /// The positions at which the two maps differ, in reading order.
    pub fn differences(&self, other: &Self) -> Vec<IVec2> {
        let mut found = Vec::new();
        compare([self.root.as_ref(), other.root.as_ref()], 0, &mut found);
        found
    }

    fn first_from(&self, key: u32) -> Option<(u32, &Chunk)> {
        first_below(self.root.as_ref()?, key, u32::BITS)
    }
}

fn edit_below(slot: &mut Option<Node>, key: u32, bits: u32, edit: impl FnOnce(&mut Chunk)) {
    let node = slot.get_or_insert_with(|| match bits {
        0 => Node::Leaf(Arc::new(Chunk::EMPTY)),
        _ => Node::Branch(Arc::default()),
    });
    let is_empty = match node {
        Node::Leaf(chunk) => {
            edit(Arc::make_mut(chunk));
            chunk.is_empty()
        }
        Node::Branch(children) => {
            let child = &mut Arc::make_mut(children)[child_index(key, bits)];
            edit_below(child, key, bits - BITS, edit);
            child.is_none() && children.iter().all(Option::is_none)
        }
    };
    if is_empty {
        *slot = None;
    }
}

/// The first chunk whose key is at least `from`, under a node on the path from the root to `from`.
fn first_below(node: &Node, from: u32, bits: u32) -> Option<(u32, &Chunk)> {
    let children = match node {
        Node::Leaf(chunk) => return Some((from, chunk)),
        Node::Branch(children) => children,
    };
    let (first, below) = (child_index(from, bits), bits - BITS);
    (first..CHILDREN).find_map(|index| {
        let later = (index - first) as u32;
        let from = if later == 0 { from } else { ((from >> below) + later) << below };
        first_below(children[index].as_ref()?, from, below)
    })
}

/// Appends the positions at which two subtrees differ. `prefix` is the part of the key that leads
/// to these nodes.
fn compare(nodes: [Option<&Node>; 2], prefix: u32, found: &mut Vec<IVec2>) {
    match nodes {
        [None, None] => {}
        [Some(Node::Branch(a)), Some(Node::Branch(b))] if Arc::ptr_eq(a, b) => {}
        // `Arc` compares addresses first, so shared chunks are never read.
        [Some(Node::Leaf(_)), _] | [_, Some(Node::Leaf(_))] => {
            found.extend((nodes[0] != nodes[1]).then(|| position(prefix)));
        }
        _ => (0..CHILDREN).for_each(|index| {
            let children = nodes.map(|node| match node? {
                Node::Branch(children) => children[index].as_ref(),
                Node::Leaf(_) => None,
            });
            compare(children, prefix << BITS | index as u32, found);
        }),
    }
}
