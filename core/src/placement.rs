/// A rank's place among the ranks on its node, which decides its device and its share of the cores.
///
/// The default is a rank that has the node to itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Placement {
    local_rank: usize,
    local_size: usize,
}

impl Placement {
    /// Rank `local_rank` of the `local_size` on a node.
    ///
    /// # Panics
    /// Unless `local_rank < local_size`.
    #[track_caller]
    pub fn new(local_rank: usize, local_size: usize) -> Self {
        assert!(local_rank < local_size, "a node with {local_size} ranks has no rank {local_rank}");
        Self { local_rank, local_size }
    }

    /// The rank's number among those on its node.
    pub fn local_rank(self) -> usize {
        self.local_rank
    }

    /// How many ranks share the node.
    pub fn local_size(self) -> usize {
        self.local_size
    }
}

impl Default for Placement {
    fn default() -> Self {
        Self::new(0, 1)
    }
}
