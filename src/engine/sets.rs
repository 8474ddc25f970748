//! Small ids for the sets that a scan meets.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;
use hashbrown::HashTable;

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

/// Sorted sets with remembered unions. Set 0 means "no answer", and absorbs every other.
pub(super) struct Sets {
    lists: Interner,
    unions: HashMap<u64, u32>,
}

impl Sets {
    pub const VOID: u32 = 0;
    pub const EMPTY: u32 = 1;

    pub fn new() -> Sets {
        let mut lists = Interner::default();
        lists.intern(&[u32::MAX]);
        lists.intern(&[]);
        Sets { lists, unions: HashMap::default() }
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
        let key = u64::from(a) << 32 | u64::from(b);
        self.unions.get(&key).copied().unwrap_or_else(|| self.new_union(key, a, b))
    }

    /// The set with one more member; `VOID` if that is `u32::MAX`.
    #[inline]
    pub fn with(&mut self, set: u32, member: u32) -> u32 {
        // No set has an id this high, so these keys are apart from those of unions.
        let key = 1 << 63 | u64::from(set) << 32 | u64::from(member);
        self.unions.get(&key).copied().unwrap_or_else(|| {
            let single = self.lists.intern(&[member]);
            self.new_union(key, set, single)
        })
    }

    #[cold]
    fn new_union(&mut self, key: u64, a: u32, b: u32) -> u32 {
        let union = if a == Sets::VOID || b == Sets::VOID {
            Sets::VOID
        } else {
            self.intern(&mut [self.get(a), self.get(b)].concat())
        };
        self.unions.insert(key, union);
        union
    }
}
