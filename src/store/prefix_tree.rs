//! Finds the keys that a text starts with, and those that start with it.
//!
//! In sorted order, `a`, `ab`, `abc`, `b` is a walk through their tree: the keys that start with `ab` stand
//! side by side. Each key also knows its *parent*, the last key before it that it starts with.

use std::ops::Range;

use super::Texts;

/// Keys, each with a number that it stands for. A key can come more than once.
pub(crate) struct PrefixTree {
    keys: Texts,
    /// In the order of their keys.
    nodes: Vec<Node>,
}

struct Node {
    key: u32,
    value: u32,
    parent: Option<u32>,
    /// How many nodes lie above it.
    depth: u32,
}

impl PrefixTree {
    /// `values` has one for each key.
    pub fn new(keys: Texts, values: Vec<u32>) -> PrefixTree {
        let node = |(key, value)| Node { key, value, parent: None, depth: 0 };
        let mut nodes: Vec<_> = (0..).zip(values).map(node).collect();
        nodes.sort_by_key(|node| keys.get(node.key as usize));
        let mut tree = PrefixTree { keys, nodes };
        for at in 0..tree.nodes.len() {
            let parent = tree.last_prefix(at, tree.key(&tree.nodes[at]));
            tree.nodes[at].parent = parent.map(|parent| parent as u32);
            tree.nodes[at].depth = parent.map_or(0, |parent| tree.nodes[parent].depth + 1);
        }
        tree
    }

    fn key(&self, node: &Node) -> &str {
        self.keys.get(node.key as usize)
    }

    fn upwards(&self, from: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(from, |&at| self.nodes[at].parent.map(|parent| parent as usize))
    }

    /// The last node before `end` whose key `text` starts with. No key before `end` may sort after `text`.
    fn last_prefix(&self, end: usize, text: &str) -> Option<usize> {
        self.upwards(end.checked_sub(1)).find(|&at| text.starts_with(self.key(&self.nodes[at])))
    }

    /// The node of the longest shorter key that a text starts with, and the nodes that start with the text.
    fn around(&self, text: &str) -> (Option<usize>, Range<usize>) {
        let start = self.nodes.partition_point(|node| self.key(node) < text);
        let len = self.nodes[start..].partition_point(|node| self.key(node).starts_with(text));
        (self.last_prefix(start, text), start..start + len)
    }

    /// The values of the keys that a text starts with or that start with it, after their number.
    pub fn related(&self, text: &str) -> (usize, impl Iterator<Item = usize> + use<'_>) {
        let (above, below) = self.around(text);
        let count = above.map_or(0, |at| self.nodes[at].depth as usize + 1) + below.len();
        (count, self.upwards(above).chain(below).map(|at| self.nodes[at].value as usize))
    }
}

#[test]
fn related_keys_are_those_that_a_plain_comparison_finds() {
    let rng = &mut fastrand::Rng::with_seed(1);
    let mut word = || String::from_iter((0..rng.usize(..7)).map(|_| rng.char('a'..='c')));
    let words = Vec::from_iter((0..200).map(|_| word()));
    let mut keys = Texts::default();
    let values = words.iter().map(|word| keys.push(word) as u32).collect();
    let tree = PrefixTree::new(keys, values);
    for text in (0..500).map(|_| word()) {
        let is_related =
            |at: &usize| words[*at].starts_with(&text) || text.starts_with(&words[*at]);
        let (count, related) = tree.related(&text);
        let mut related: Vec<_> = related.collect();
        related.sort_unstable();
        assert_eq!(
            (count, related.clone()),
            (related.len(), (0..200).filter(is_related).collect())
        );
    }
}
