//! How much memory can be used on Linux, which promises more than it has, and kills the process
//! that then uses it.

use std::path::Path;

use procfs_core::process::MountInfo;
use procfs_core::{FromBufRead, ProcessCGroup, ProcessCGroups};

/// The least that the machine, our cgroup or any of its parents has left.
pub fn spare_bytes() -> u64 {
    let machine = figure(&text("/proc/meminfo"), "MemAvailable:").map(|kilobytes| kilobytes << 10);
    let groups = spare_in_cgroups(&text("/proc/self/cgroup"), &text("/proc/self/mountinfo"));
    machine.into_iter().chain(groups).min().unwrap_or(u64::MAX)
}

/// `sysinfo` is no help here: it finds no limit if our own group lacks the memory controller, and
/// overlooks what a parent's other children use.
fn spare_in_cgroups(memberships: &str, mounts: &str) -> Option<u64> {
    let groups = ProcessCGroups::from_buf_read(memberships.as_bytes()).ok()?;
    let mounts = mounts.lines().flat_map(MountInfo::from_line);
    let spare = |mount: MountInfo| {
        let group = groups.0.iter().find(|group| shows(&mount, group))?;
        let own = Path::new(&group.pathname).strip_prefix(&mount.root).ok()?;
        let folders = own.ancestors().map(|it| mount.mount_point.join(it));
        folders.filter_map(|folder| spare_in(&folder)).min()
    };
    mounts.filter_map(spare).min()
}

fn shows(mount: &MountInfo, group: &ProcessCGroup) -> bool {
    match &*mount.fs_type {
        "cgroup2" => group.hierarchy == 0,
        "cgroup" => group.controllers.iter().any(|it| it == "memory"),
        _ => false,
    }
}

/// None if the group has no limit. Cached files do not count as used, as they would make way.
fn spare_in(group: &Path) -> Option<u64> {
    let statistics = text(group.join("memory.stat"));
    let limits = ["memory.max", "memory.limit_in_bytes"].map(|name| text(group.join(name)));
    let limits = limits.iter().flat_map(|limit| limit.trim().parse::<u64>());
    // Version 1 also tells of parents that a container hides.
    let limit = limits.chain(figure(&statistics, "hierarchical_memory_limit"));
    let either = |old, new| {
        figure(&statistics, old)
            .or(figure(&statistics, new))
            .unwrap_or(0)
    };
    let used = either("total_rss", "anon") + either("total_shmem", "shmem");
    Some(limit.min()?.saturating_sub(used))
}

/// Empty if there is no such file. The paths in it need not be UTF-8.
fn text(path: impl AsRef<Path>) -> String {
    String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).into()
}

/// The number that follows the word `name`.
fn figure(text: &str, name: &str) -> Option<u64> {
    let mut words = text.split_whitespace().skip_while(|&word| word != name);
    words.nth(1)?.parse().ok()
}

#[cfg(test)]
mod tests {
    /// What is left for a process in the group `/job/step/task`, given these files.
    fn spare(membership: &str, file_system: &str, files: &[(&str, &str)]) -> Option<u64> {
        let root = tempfile::tempdir().unwrap();
        std::fs::create_dir_all(root.path().join("job/step/task")).unwrap();
        for (name, contents) in files {
            std::fs::write(root.path().join(name), contents).unwrap();
        }
        super::spare_in_cgroups(
            &format!("5:cpu:/other\n{membership}:/job/step/task\n"),
            &format!("1 0 0:1 / {} rw - {file_system}\n", root.path().display()),
        )
    }

    #[test]
    fn a_parent_limits_a_group_that_has_no_memory_controller() {
        let files = [
            ("job/step/memory.max", "max\n"),
            ("job/memory.max", "900\n"),
            ("job/memory.stat", "anon 200\nfile 600\nshmem 50\n"),
        ];
        assert_eq!(spare("0:", "cgroup2 none rw", &files), Some(650));
        assert_eq!(spare("0:", "cgroup2 none rw", &files[..1]), None);
    }

    #[test]
    fn what_a_parents_other_children_use_is_not_spare() {
        let files = [
            ("job/step/task/memory.limit_in_bytes", "500\n"),
            ("job/step/task/memory.stat", "total_rss 10\n"),
            ("job/memory.limit_in_bytes", "900\n"),
            (
                "job/memory.stat",
                "shmem 1\ntotal_rss 700\ntotal_shmem 50\n",
            ),
        ];
        let spare = |files| spare("4:memory", "cgroup none rw,memory", files);
        assert_eq!((spare(&files), spare(&files[..2])), (Some(150), Some(490)));
        let hidden = [(
            "memory.stat",
            "hierarchical_memory_limit 300\ntotal_rss 20\n",
        )];
        assert_eq!(spare(&hidden), Some(280));
    }
}
