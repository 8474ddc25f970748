//! Counts distinct hashes in 64 KiB, with a standard error of 0.4%.
//!
//! The estimate is the improved one of Ertl's "New cardinality estimation algorithms for HyperLogLog sketches" (2017),
//! which needs no table of corrections.

use serde::{Deserialize, Serialize};

const INDEX_BITS: u32 = 16;
const REGISTERS: usize = 1 << INDEX_BITS;
const HIGHEST_RANK: usize = 65 - INDEX_BITS as usize;

/// Each register has one more than the most leading zeros of the hashes that end in its number.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct HyperLogLog(Box<[u8]>);

impl Default for HyperLogLog {
    fn default() -> HyperLogLog {
        HyperLogLog(vec![0; REGISTERS].into())
    }
}

impl HyperLogLog {
    #[inline]
    pub fn insert(&mut self, hash: u64) {
        let rank = (hash | (REGISTERS as u64 - 1)).leading_zeros() as u8 + 1;
        let register = &mut self.0[hash as usize % REGISTERS];
        *register = rank.max(*register);
    }

    pub fn merge(&mut self, other: &HyperLogLog) {
        self.0.iter_mut().zip(&other.0).for_each(|(own, &theirs)| *own = theirs.max(*own));
    }

    pub fn estimate(&self) -> u64 {
        let mut with_rank = [0.0; HIGHEST_RANK + 1];
        self.0.iter().for_each(|&rank| with_rank[usize::from(rank)] += 1.0);
        let registers = REGISTERS as f64;
        let sum = with_rank[1..].iter().rev().fold(0.0, |sum, count| (sum + count) / 2.0);
        // The paper's sigma, which stands in for the empty registers. Its terms vanish long before the last.
        let mut empty = with_rank[0] / registers;
        let mut sigma = empty;
        for doubling in 0..64 {
            empty *= empty;
            sigma += empty * 2f64.powi(doubling);
        }
        (registers * registers / (2.0 * std::f64::consts::LN_2 * (sum + registers * sigma))).round()
            as u64
    }
}

impl From<HyperLogLog> for String {
    fn from(counter: HyperLogLog) -> String {
        counter.0.iter().map(|rank| char::from(b'0' + rank)).collect()
    }
}

impl TryFrom<String> for HyperLogLog {
    type Error = &'static str;

    fn try_from(text: String) -> Result<HyperLogLog, Self::Error> {
        let ranks = text
            .bytes()
            .map(|byte| byte.checked_sub(b'0').filter(|&rank| usize::from(rank) <= HIGHEST_RANK));
        let ranks = ranks.collect::<Option<Box<[u8]>>>().filter(|ranks| ranks.len() == REGISTERS);
        ranks.map(HyperLogLog).ok_or("this is no count of distinct URLs")
    }
}

#[test]
fn estimates_are_within_two_percent_at_every_size() {
    let mut counter = HyperLogLog::default();
    assert_eq!(counter.estimate(), 0);
    for count in 1..=2_000_000u64 {
        counter.insert(xxhash_rust::xxh3::xxh3_64(&count.to_le_bytes()));
        if count > 1000 && (count.is_power_of_two() || count % 50_000 == 0) {
            assert!(counter.estimate().abs_diff(count) < count / 50, "{count}");
        }
    }
}
