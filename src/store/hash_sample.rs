//! Values by a hash: all of them up to a limit, and a fair sample above it.
//!
//! The sample is the hashes that start with `level` zero bits, at the lowest level that fits the limit.
//! So it is the same in whatever order they come, and two samples can be compared.

use foldhash::HashMap;

pub(crate) struct HashSample<V = ()> {
    limit: usize,
    level: u32,
    values: HashMap<u64, V>,
}

impl<V: Copy + Ord> HashSample<V> {
    pub fn new(limit: usize) -> HashSample<V> {
        HashSample { limit: limit.max(1), level: 0, values: HashMap::default() }
    }

    /// Of several values for one hash, the greatest stays.
    #[inline]
    pub fn insert(&mut self, hash: u64, value: V) {
        if hash.leading_zeros() >= self.level {
            self.values.entry(hash).and_modify(|known| *known = value.max(*known)).or_insert(value);
            while self.values.len() > self.limit {
                self.raise_level(self.level + 1);
            }
        }
    }

    fn raise_level(&mut self, level: u32) {
        if level > self.level {
            self.level = level;
            self.values.retain(|hash, _| hash.leading_zeros() >= level);
        }
    }

    pub fn merge(&mut self, other: &HashSample<V>) {
        self.raise_level(other.level);
        other.values.iter().for_each(|(&hash, &value)| self.insert(hash, value));
    }

    pub fn is_exact(&self) -> bool {
        self.level == 0
    }

    pub fn values(&self) -> impl Iterator<Item = V> {
        self.values.values().copied()
    }

    /// How many distinct hashes it has been given.
    pub fn count(&self) -> u64 {
        (self.values.len() as u64) << self.level
    }

    /// The sum of some measure over all that it has been given.
    pub fn total(&self, measure: impl Fn(V) -> u64) -> u64 {
        self.values().map(measure).fold(0, u64::saturating_add).saturating_mul(1 << self.level)
    }

    /// The share of its hashes that `other` has been given too. It is 0 if none can be compared.
    pub fn share_in<W>(&self, other: &HashSample<W>) -> f64 {
        let comparable = self.values.keys().filter(|hash| hash.leading_zeros() >= other.level);
        let (shared, all) = comparable.fold((0, 0), |(shared, all), hash| {
            (shared + u32::from(other.values.contains_key(hash)), all + 1)
        });
        f64::from(shared) / f64::from(all).max(1.0)
    }
}
