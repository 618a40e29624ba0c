//! Nodes as sysfs lists them, and binding by affinity.

use std::path::Path;

use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

use super::Node;

pub fn nodes() -> Vec<Node> {
    let set = sched_getaffinity(None).unwrap_or_default();
    let allowed: Vec<_> = (0..CpuSet::MAX_CPU).filter(|&it| set.is_set(it)).collect();
    nodes_in(Path::new("/sys/devices/system/node"), &allowed)
}

/// Nodes with no allowed processor are left out. If none is left, the machine is one node.
fn nodes_in(folder: &Path, allowed: &[usize]) -> Vec<Node> {
    let read = |entry: std::fs::DirEntry| {
        let list = std::fs::read_to_string(entry.path().join("cpulist")).ok()?;
        let own = allowed
            .iter()
            .filter(|&&processor| is_listed(&list, processor));
        Some(Node(own.copied().collect())).filter(|node| !node.0.is_empty())
    };
    let mut nodes: Vec<_> = folder
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(read)
        .collect();
    nodes.sort_by_key(|node| node.0[0]);
    if nodes.is_empty() {
        nodes.push(Node(allowed.to_vec()));
    }
    nodes
}

/// `list` is like `0-3,8,12-15`.
fn is_listed(list: &str, processor: usize) -> bool {
    list.trim().split(',').any(|range| {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let ends = first.parse().ok().zip(last.parse().ok());
        ends.is_some_and(|(first, last)| (first..=last).contains(&processor))
    })
}

pub fn bind(processors: &[usize]) {
    let mut set = CpuSet::new();
    for &processor in processors.iter().filter(|&&it| it < CpuSet::MAX_CPU) {
        set.set(processor);
    }
    let _ = sched_setaffinity(None, &set);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bound_thread_sees_only_its_processors() {
        let one = Node(vec![*nodes()[0].0.last().unwrap()]);
        let bound = std::thread::spawn(move || {
            one.bind_this_thread();
            assert_eq!(nodes(), [one]);
        });
        bound.join().unwrap();
    }

    #[test]
    fn a_made_up_machine_is_read_within_the_affinity() {
        let folder = tempfile::tempdir().unwrap();
        let found = |allowed: &[usize]| -> Vec<_> {
            nodes_in(folder.path(), allowed)
                .into_iter()
                .map(|node| node.0)
                .collect()
        };
        assert_eq!(found(&[0, 1]), [[0, 1]]);
        for (name, list) in [("node0", "0-1,4\n"), ("node10", "2-3,5\n"), ("node2", "\n")] {
            std::fs::create_dir(folder.path().join(name)).unwrap();
            std::fs::write(folder.path().join(name).join("cpulist"), list).unwrap();
        }
        std::fs::write(folder.path().join("online"), "0,2,10\n").unwrap();
        assert_eq!(found(&[0, 1, 2, 3, 4, 5]), [[0, 1, 4], [2, 3, 5]]);
        assert_eq!(found(&[1, 5]), [[1], [5]]);
        assert_eq!(found(&[2, 3]), [[2, 3]]);
    }
}
