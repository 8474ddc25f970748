//! A list with a row for each rule, which makes its rows only when they are asked for.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Cells;

/// A row for each rule, in the order of their ids.
///
/// A list can have millions of rules, of which few are ever looked at. So a row is made when it is
/// asked for. Indexing and [`iter`](Self::iter) keep the rows that they make, and [`rows`](Self::rows) does not.
pub struct PerRule<T>(Arc<Rows<T>>);

struct Rows<T> {
    len: usize,
    make: Box<dyn Fn(usize) -> T + Send + Sync>,
    kept: Cells<T>,
}

impl<T> PerRule<T> {
    pub(crate) fn new(len: usize, make: impl Fn(usize) -> T + Send + Sync + 'static) -> PerRule<T> {
        PerRule(Arc::new(Rows { len, make: Box::new(make), kept: Cells::new(len) }))
    }

    /// The number of rules.
    pub fn len(&self) -> usize {
        self.0.len
    }

    /// Whether there is no rule.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The row at a place, which is one less than its rule's id.
    pub fn get(&self, index: usize) -> Option<&T> {
        (index < self.len()).then(|| self.0.kept.get_or_init(index, || self.row(index)))
    }

    /// Each row.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> + ExactSizeIterator + Clone {
        (0..self.len()).map(|index| &self[index])
    }

    /// Each row as a value of its own, which takes no lasting memory.
    pub fn rows(&self) -> impl DoubleEndedIterator<Item = T> + ExactSizeIterator + Clone + use<T> {
        let list = self.clone();
        (0..self.len()).map(move |index| list.row(index))
    }

    pub(crate) fn row(&self, index: usize) -> T {
        (self.0.make)(index)
    }
}

impl<T> std::ops::Index<usize> for PerRule<T> {
    type Output = T;

    fn index(&self, index: usize) -> &T {
        self.get(index).expect("there is a rule at this place")
    }
}

impl<'l, T> IntoIterator for &'l PerRule<T> {
    type Item = &'l T;
    type IntoIter = Box<dyn ExactSizeIterator<Item = &'l T> + 'l>;

    fn into_iter(self) -> Self::IntoIter {
        Box::new(self.iter())
    }
}

impl<T: 'static> IntoIterator for PerRule<T> {
    type Item = T;
    type IntoIter = Box<dyn ExactSizeIterator<Item = T>>;

    fn into_iter(self) -> Self::IntoIter {
        Box::new(self.rows())
    }
}

impl<T: Clone + Send + Sync + 'static> FromIterator<T> for PerRule<T> {
    fn from_iter<I: IntoIterator<Item = T>>(rows: I) -> PerRule<T> {
        let rows = Vec::from_iter(rows);
        PerRule::new(rows.len(), move |index| rows[index].clone())
    }
}

impl<T> Clone for PerRule<T> {
    fn clone(&self) -> PerRule<T> {
        PerRule(self.0.clone())
    }
}

impl<T: PartialEq> PartialEq for PerRule<T> {
    fn eq(&self, other: &PerRule<T>) -> bool {
        self.rows().eq(other.rows())
    }
}

impl<T: fmt::Debug> fmt::Debug for PerRule<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.rows()).finish()
    }
}

impl<T: Serialize> Serialize for PerRule<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.rows())
    }
}

impl<'de, T: Deserialize<'de> + Clone + Send + Sync + 'static> Deserialize<'de> for PerRule<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<PerRule<T>, D::Error> {
        Vec::deserialize(deserializer).map(PerRule::from_iter)
    }
}
