//! Numbers sorted into numbered groups.

/// The members of all groups lie side by side, and each group knows where its own end.
pub(crate) struct Grouped {
    members: Vec<u32>,
    ends: Vec<u32>,
}

impl Grouped {
    /// Takes pairs of a group and a member. Each group keeps its members in their order.
    pub fn new(pairs: impl Iterator<Item = (usize, usize)> + Clone) -> Grouped {
        let mut places = Vec::<u32>::new();
        for (group, _) in pairs.clone() {
            places.resize(places.len().max(group + 1), 0);
            places[group] += 1;
        }
        let mut total = 0;
        for place in &mut places {
            total += std::mem::replace(place, total);
        }
        // Filling a group moves its place from its start to its end.
        let mut members = vec![0; total as usize];
        for (group, member) in pairs {
            members[places[group] as usize] = member as u32;
            places[group] += 1;
        }
        Grouped { members, ends: places }
    }

    #[inline]
    pub fn get(
        &self,
        group: usize,
    ) -> impl DoubleEndedIterator<Item = usize> + ExactSizeIterator + Clone {
        let members = self.ends.get(group).map_or(&[][..], |&end| {
            let start = group.checked_sub(1).map_or(0, |before| self.ends[before]);
            &self.members[start as usize..end as usize]
        });
        members.iter().map(|&member| member as usize)
    }
}
