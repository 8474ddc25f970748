//! Small ids for the sets that a scan meets.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;
use hashbrown::HashTable;

use crate::engine::simd::prefetch;

/// Names a set of matching patterns within one searcher, until that is reset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SetId(pub u32);

impl SetId {
    /// The line holds no URL.
    pub const MALFORMED: SetId = SetId(0);
}

/// Numbers lists of integers in the order of their first appearance.
#[derive(Default)]
pub(super) struct Interner {
    items: Vec<u32>,
    ends: Vec<u32>,
    ids: HashTable<u32>,
}

impl Interner {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn bytes(&self) -> usize {
        4 * self.items.len() + 12 * self.ends.len()
    }

    pub fn get(&self, id: u32) -> &[u32] {
        list(&self.items, &self.ends, id)
    }

    pub fn intern(&mut self, wanted: &[u32]) -> u32 {
        let Interner { items, ends, ids } = self;
        let hash = |list: &[u32]| FixedState::default().hash_one(list);
        if let Some(&id) = ids.find(hash(wanted), |&id| list(items, ends, id) == wanted) {
            return id;
        }
        let id = ends.len() as u32;
        items.extend_from_slice(wanted);
        ends.push(items.len() as u32);
        ids.insert_unique(hash(wanted), id, |&id| hash(list(items, ends, id)));
        id
    }
}

fn list<'a>(items: &'a [u32], ends: &[u32], id: u32) -> &'a [u32] {
    let start = id.checked_sub(1).map_or(0, |before| ends[before as usize]);
    &items[start as usize..ends[id as usize] as usize]
}

const MOST_RECENT: usize = 1 << 18;

/// Sorted sets with remembered unions. Set 0 means "no answer", and absorbs every other.
pub(super) struct Sets {
    lists: Interner,
    unions: HashMap<u64, u32>,
    /// Some of those by their hash alone, which is several times quicker to look up.
    recent: Vec<(u64, u32)>,
}

impl Sets {
    pub const VOID: u32 = 0;
    pub const EMPTY: u32 = 1;

    pub fn new() -> Sets {
        let mut lists = Interner::default();
        lists.intern(&[u32::MAX]);
        lists.intern(&[]);
        Sets { lists, unions: HashMap::default(), recent: vec![(0, Sets::VOID); 64] }
    }

    pub fn len(&self) -> usize {
        self.lists.len()
    }

    pub fn bytes(&self) -> usize {
        self.lists.bytes() + 24 * self.unions.len()
    }

    pub fn get(&self, id: u32) -> &[u32] {
        self.lists.get(id)
    }

    pub fn intern(&mut self, members: &mut Vec<u32>) -> u32 {
        members.sort_unstable();
        members.dedup();
        self.lists.intern(members)
    }

    #[inline]
    pub fn union(&mut self, a: u32, b: u32) -> u32 {
        self.remembered(u64::from(a) << 32 | u64::from(b), |sets| {
            if a == Sets::VOID || b == Sets::VOID {
                return Sets::VOID;
            }
            sets.intern(&mut [sets.get(a), sets.get(b)].concat())
        })
    }

    /// The set with one more member.
    #[inline]
    pub fn with(&mut self, set: u32, member: u32) -> u32 {
        self.with_some(set, member, |_| vec![member])
    }

    /// The set with the members that `more` gives for those it has; `VOID` if `name` is `u32::MAX`.
    ///
    /// The answer is remembered under `name`, which must therefore always stand for the same.
    #[inline]
    pub fn with_some(&mut self, set: u32, name: u32, more: impl FnOnce(&[u32]) -> Vec<u32>) -> u32 {
        self.remembered(Sets::key(set, name), |sets| {
            if set == Sets::VOID || name == u32::MAX {
                return Sets::VOID;
            }
            match more(sets.get(set)) {
                members if members.is_empty() => set,
                mut members => {
                    members.extend(sets.get(set));
                    sets.intern(&mut members)
                }
            }
        })
    }

    /// Warms the cache for [`Sets::with_some`].
    #[inline]
    pub fn expect(&self, set: u32, name: u32) {
        prefetch(self.recent.as_ptr().wrapping_add(self.slot(Sets::key(set, name))).cast());
    }

    /// Whether the look-ups miss the cache often enough for that.
    #[inline]
    pub fn is_large(&self) -> bool {
        self.recent.len() > 1 << 12
    }

    /// No set has an id this high, so these keys are apart from those of unions.
    fn key(set: u32, name: u32) -> u64 {
        1 << 63 | u64::from(set) << 32 | u64::from(name)
    }

    #[inline]
    fn remembered(&mut self, key: u64, work_out: impl FnOnce(&mut Sets) -> u32) -> u32 {
        match self.recent[self.slot(key)] {
            (known, set) if known == key => set,
            _ => self.recall(key, work_out),
        }
    }

    #[inline]
    fn slot(&self, key: u64) -> usize {
        (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as usize & (self.recent.len() - 1)
    }

    #[cold]
    #[inline(never)]
    fn recall(&mut self, key: u64, work_out: impl FnOnce(&mut Sets) -> u32) -> u32 {
        let set = self.unions.get(&key).copied().unwrap_or_else(|| {
            let set = work_out(self);
            *self.unions.entry(key).or_insert(set)
        });
        if self.recent.len() < MOST_RECENT.min(4 * self.unions.len()) {
            self.recent = vec![(0, Sets::VOID); 4 * self.recent.len()];
        }
        let slot = self.slot(key);
        self.recent[slot] = (key, set);
        set
    }
}
