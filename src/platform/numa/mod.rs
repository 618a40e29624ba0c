//! Machines whose memory is nearer to some processors than to others.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(windows, path = "windows.rs")]
#[cfg_attr(not(any(target_os = "linux", windows)), path = "other.rs")]
mod system;

use std::sync::Arc;

use parking_lot::Mutex;

/// The processors of one NUMA node that this process may use. On Windows, they are in one group.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Node(pub Vec<usize>);

impl Node {
    /// If the system refuses, the thread runs where it would have.
    pub fn bind_this_thread(&self) {
        system::bind(&self.0);
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Topology(pub Vec<Node>);

impl Topology {
    /// The nodes within the affinity of the calling thread.
    pub fn detect() -> Self {
        Self(system::nodes())
    }

    pub fn processor_count(&self) -> usize {
        self.0.iter().map(|node| node.0.len()).sum()
    }

    /// A few threads fit on one node. The system places them better than we could, since it knows
    /// of the other engines in a tournament.
    pub fn is_worth_binding(&self, threads: usize) -> bool {
        self.0.len() > 1 && threads > 1 && self.0.iter().all(|node| 2 * threads > node.0.len())
    }

    /// The node of the `thread`th thread: each in turn goes where it leaves the load lowest.
    pub fn node_of(&self, thread: usize) -> usize {
        let (mut loads, mut last) = (vec![0; self.0.len()], 0);
        for _ in 0..=thread {
            let load = |&node: &usize| ((loads[node] + 1) << 16) / self.0[node].0.len();
            last = (0..self.0.len()).min_by_key(load).unwrap_or(0);
            loads[last] += 1;
        }
        last
    }
}

/// One node's copy of something that all threads read. The first thread to ask makes it, and so
/// puts it in that node's memory.
pub struct Replica<T>(Mutex<Option<[Arc<T>; 2]>>);

impl<T> Default for Replica<T> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

impl<T: Clone> Replica<T> {
    pub fn of(&self, original: &Arc<T>) -> Arc<T> {
        let mut held = self.0.lock();
        held.take_if(|[source, _]| !Arc::ptr_eq(source, original));
        let [_, copy] =
            held.get_or_insert_with(|| [original.clone(), Arc::new(T::clone(original))]);
        copy.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn machine(sizes: &[usize]) -> Topology {
        Topology(
            sizes
                .iter()
                .map(|&size| Node((0..size).collect()))
                .collect(),
        )
    }

    #[test]
    fn the_processors_of_every_group_are_counted() {
        assert_eq!(machine(&[64, 64, 32]).processor_count(), 160);
    }

    #[test]
    fn threads_are_bound_only_if_they_would_crowd_a_node() {
        assert!(!machine(&[]).is_worth_binding(8) && !machine(&[64]).is_worth_binding(128));
        assert!(!machine(&[1, 1]).is_worth_binding(1) && !machine(&[32, 8]).is_worth_binding(16));
        assert!(machine(&[32, 8]).is_worth_binding(17));
    }

    #[test]
    fn nodes_get_threads_in_proportion_to_their_processors() {
        for (sizes, threads, expected) in [
            (&[16, 16][..], 20, &[10, 10][..]),
            (&[64, 32], 96, &[64, 32]),
            (&[24, 4, 12], 20, &[12, 2, 6]),
            (&[2, 1], 30, &[20, 10]),
        ] {
            let mut loads = vec![0; sizes.len()];
            (0..threads).for_each(|thread| loads[machine(sizes).node_of(thread)] += 1);
            assert_eq!(loads, expected);
        }
    }

    #[test]
    fn a_replica_follows_its_original() {
        let (replica, first) = (Replica::default(), Arc::new(1));
        assert!(Arc::ptr_eq(&replica.of(&first), &replica.of(&first)));
        assert_eq!(*replica.of(&Arc::new(2)), 2);
    }
}
