//! Small ids for the sets that a scan meets, so that a line's set is one number and a union is one look-up.
//!
//! Adding the member 7 to the empty set, which has id 1, makes the set {7} with id 2. The next line that
//! adds 7 to set 1 finds the answer 2 in a cache, and touches no list.

use std::hash::BuildHasher;
use std::marker::PhantomData;

use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;
use foldhash::fast::FixedState;
use hashbrown::HashTable;

use super::atom::Found;
use super::simd::GOLDEN_RATIO;
use crate::store::{PREFETCH_DISTANCE, prefetch};

/// Names a set of `M` within the [`Sets`] that gave it out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct SetId<M>(pub(super) u32, PhantomData<M>);

impl<M> SetId<M> {
    /// No set at all, which absorbs every set that it is joined with.
    ///
    /// As a set of atoms it means that the DFA has still to read the line. As a match set it means that
    /// the line is no URL.
    pub const VOID: SetId<M> = SetId::new(0);
    pub const EMPTY: SetId<M> = SetId::new(1);

    pub const fn new(index: u32) -> SetId<M> {
        SetId(index, PhantomData)
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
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

    /// Roughly the memory that it takes.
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

/// The most slots in the cache of recent answers: 4 MiB, beyond which it misses the CPU's caches itself.
const MOST_RECENT: usize = 1 << 18;
/// With more slots than this it outgrows the first-level cache, and look-ups are worth prefetching.
const FEW_RECENT: usize = 1 << 12;

/// Sorted sets of members that are 32 bits each, with remembered unions.
pub(super) struct Sets<M> {
    lists: Interner,
    /// Every answer so far, by a key that is made of the two things that were joined.
    answers: HashMap<u64, SetId<M>>,
    /// Some of those by their hash alone, which is several times quicker to look up.
    recent: Vec<(u64, SetId<M>)>,
}

impl<M: Pod + Ord> Sets<M> {
    pub fn new() -> Sets<M> {
        let mut lists = Interner::default();
        // A list that no set can equal keeps the place of the void.
        let void = lists.intern(&[u32::MAX]);
        let empty = lists.intern(&[]);
        debug_assert!(
            SetId::<M>::new(void) == SetId::VOID && SetId::<M>::new(empty) == SetId::EMPTY
        );
        // Key 0 is that of the void joined with itself, so these slots are right as they are.
        Sets { lists, answers: HashMap::default(), recent: vec![(0, SetId::VOID); 64] }
    }

    pub fn len(&self) -> usize {
        self.lists.len()
    }

    /// Roughly the memory that it takes.
    pub fn bytes(&self) -> usize {
        self.lists.bytes() + 24 * self.answers.len()
    }

    pub fn get(&self, set: SetId<M>) -> &[M] {
        bytemuck::cast_slice(self.lists.get(set.0))
    }

    pub fn intern(&mut self, members: &mut Vec<M>) -> SetId<M> {
        members.sort_unstable();
        members.dedup();
        SetId::new(self.lists.intern(bytemuck::cast_slice(members)))
    }

    #[inline]
    pub fn union(&mut self, a: SetId<M>, b: SetId<M>) -> SetId<M> {
        self.remembered(u64::from(a.0) << 32 | u64::from(b.0), |sets| {
            if a == SetId::VOID || b == SetId::VOID {
                return SetId::VOID;
            }
            sets.intern(&mut [sets.get(a), sets.get(b)].concat())
        })
    }

    /// The set with one more member.
    #[inline]
    pub fn with(&mut self, set: SetId<M>, member: M) -> SetId<M> {
        self.with_some(set, bytemuck::cast(member), |_| Some(vec![member]))
    }

    /// The set with the members that `more` gives for those it has, or the void if that gives `None`.
    ///
    /// The answer is remembered under `name`, which must therefore always stand for the same.
    #[inline]
    pub fn with_some(
        &mut self,
        set: SetId<M>,
        name: u32,
        more: impl FnOnce(&[M]) -> Option<Vec<M>>,
    ) -> SetId<M> {
        self.remembered(addition_key(set.0, name), |sets| {
            if set == SetId::VOID {
                return SetId::VOID;
            }
            match more(sets.get(set)) {
                None => SetId::VOID,
                Some(members) if members.is_empty() => set,
                Some(mut members) => {
                    members.extend(sets.get(set));
                    sets.intern(&mut members)
                }
            }
        })
    }

    /// Adds to the set of each line what was found in it.
    #[inline]
    pub fn add_each<T: Copy>(
        &mut self,
        found: &[Found<T>],
        sets: &mut [SetId<M>],
        member: impl Fn(T) -> M,
    ) {
        for (index, &Found { line, what }) in found.iter().enumerate() {
            self.prefetch_ahead(&found[index..], sets, |what| bytemuck::cast(member(what)));
            let set = &mut sets[line as usize];
            *set = self.with(*set, member(what));
        }
    }

    /// Warms the CPU's cache for [`Sets::with_some`] on a later one of the `coming` finds, if that pays.
    #[inline(always)]
    pub fn prefetch_ahead<T: Copy>(
        &self,
        coming: &[Found<T>],
        sets: &[SetId<M>],
        name: impl Fn(T) -> u32,
    ) {
        if let Some(later) = coming.get(PREFETCH_DISTANCE)
            && self.recent.len() > FEW_RECENT
        {
            let slot = self.slot(addition_key(sets[later.line as usize].0, name(later.what)));
            prefetch(self.recent.as_ptr().wrapping_add(slot).cast());
        }
    }

    #[inline]
    fn remembered(
        &mut self,
        key: u64,
        work_out: impl FnOnce(&mut Sets<M>) -> SetId<M>,
    ) -> SetId<M> {
        match self.recent[self.slot(key)] {
            (known, set) if known == key => set,
            _ => self.recall(key, work_out),
        }
    }

    #[inline]
    fn slot(&self, key: u64) -> usize {
        debug_assert!(self.recent.len().is_power_of_two());
        (key.wrapping_mul(GOLDEN_RATIO) >> 40) as usize & (self.recent.len() - 1)
    }

    #[cold]
    #[inline(never)]
    fn recall(&mut self, key: u64, work_out: impl FnOnce(&mut Sets<M>) -> SetId<M>) -> SetId<M> {
        let set = match self.answers.get(&key) {
            Some(&known) => known,
            None => {
                let set = work_out(self);
                self.answers.insert(key, set);
                set
            }
        };
        if self.recent.len() < MOST_RECENT.min(4 * self.answers.len()) {
            self.recent = vec![(0, SetId::VOID); 4 * self.recent.len()];
        }
        let slot = self.slot(key);
        self.recent[slot] = (key, set);
        set
    }
}

/// No set has an id with the top bit, so these keys are apart from those of unions.
fn addition_key(set: u32, name: u32) -> u64 {
    debug_assert!(set < 1 << 31);
    1 << 63 | u64::from(set) << 32 | u64::from(name)
}
