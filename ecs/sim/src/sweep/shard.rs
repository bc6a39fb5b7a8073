//! One part of a sweep that is spread over processes.

use std::fmt;
use std::str::FromStr;

use crate::Error;

/// Part `I` of `N`, counted from 1, and written `I/N`. It has every `N`th run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    pub(super) number: usize,
    pub(super) count: usize,
}

impl Shard {
    pub(super) const WHOLE: Self = Self { number: 1, count: 1 };

    /// Part `number` of `count`, counted from 1.
    pub fn new(number: usize, count: usize) -> Result<Self, Error> {
        if !(1..=count).contains(&number) {
            let problem = format!("there is no shard {number} of {count}: they count from 1 to N");
            return Err(Error::Invalid(problem));
        }
        Ok(Self { number, count })
    }

    pub(super) fn has(self, run: usize) -> bool {
        run % self.count == self.number - 1
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parts = text.split_once('/');
        match parts.map(|(number, count)| (number.trim().parse(), count.trim().parse())) {
            Some((Ok(number), Ok(count))) => Self::new(number, count),
            _ => Err(Error::Invalid(format!("a shard is written I/N, such as 2/8, not `{text}`"))),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}
