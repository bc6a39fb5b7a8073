//! Messages to and from C#, for calls that are not made every frame. `Wire.cs` is the other half.
//!
//! Both ends are ours and are built from the same sources, so a malformed message is a bug.

use std::path::Path;

use bytemuck::{AnyBitPattern, NoUninit};

use crate::Location;

#[derive(Default)]
pub(crate) struct Writer(pub Vec<u8>);

impl Writer {
    pub fn write(&mut self, value: impl NoUninit) {
        self.0.extend_from_slice(bytemuck::bytes_of(&value));
    }

    pub fn count(&mut self, count: usize) {
        self.write(i32::try_from(count).expect("a message to C# is under 2 GiB"));
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.count(bytes.len());
        self.0.extend_from_slice(bytes);
    }

    pub fn text(&mut self, text: &str) {
        self.bytes(text.as_bytes());
    }

    pub fn list<T>(&mut self, items: &[T], mut write: impl FnMut(&mut Self, &T)) {
        self.count(items.len());
        items.iter().for_each(|item| write(self, item));
    }
}

pub(crate) struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn read<T: AnyBitPattern>(&mut self) -> T {
        bytemuck::pod_read_unaligned(self.take(size_of::<T>()))
    }

    pub fn flag(&mut self) -> bool {
        self.read::<u8>() != 0
    }

    pub fn bytes(&mut self) -> &'a [u8] {
        let length = self.read::<u32>();
        self.take(length as usize)
    }

    pub fn text(&mut self) -> String {
        String::from_utf8_lossy(self.bytes()).into_owned()
    }

    pub fn list<T>(&mut self, mut read: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.read::<u32>()).map(|_| read(self)).collect()
    }

    /// C# knows files by their paths within `root`.
    pub fn location(&mut self, root: &Path) -> Option<Location> {
        self.flag().then(|| Location {
            file: root.join(self.text()),
            line: self.read(),
            column: Some(self.read()).filter(|&column| column != 0),
        })
    }

    fn take(&mut self, length: usize) -> &'a [u8] {
        self.0.split_off(..length).expect("C# sends whole messages")
    }
}
