//! Many texts in one allocation.

/// Texts by their number. The limits on rule sets keep them below 4 GiB together.
#[derive(Default)]
pub(crate) struct Texts {
    joined: String,
    ends: Vec<u32>,
}

impl Texts {
    /// Adds a text, and returns its number.
    pub fn push(&mut self, text: &str) -> usize {
        self.joined.push_str(text);
        self.ends.push(self.joined.len().try_into().expect("the texts are below 4 GiB"));
        self.ends.len() - 1
    }

    #[inline]
    pub fn get(&self, index: usize) -> &str {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.joined[start as usize..self.ends[index] as usize]
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn bytes(&self) -> usize {
        self.joined.len()
    }
}
