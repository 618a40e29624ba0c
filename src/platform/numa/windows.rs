//! Nodes and processor groups. Before Windows 11, a thread leaves its process's group of 64
//! processors only if it is bound to another.

use std::collections::BTreeMap;
use std::ptr::null_mut;

use windows_sys::Win32::System::Kernel::PROCESSOR_NUMBER;
use windows_sys::Win32::System::SystemInformation::GROUP_AFFINITY;
use windows_sys::Win32::System::Threading::{
    GetActiveProcessorCount, GetActiveProcessorGroupCount, GetCurrentProcess, GetCurrentThread,
    GetNumaProcessorNodeEx, GetProcessAffinityMask, GetThreadGroupAffinity, SetThreadGroupAffinity,
};

use super::Node;

const GROUP_SIZE: usize = usize::BITS as usize;

pub fn nodes() -> Vec<Node> {
    let (mut nodes, mut own) = (BTreeMap::<_, Vec<_>>::new(), GROUP_AFFINITY::default());
    let (mut allowed, mut present) = (0, 0);
    // SAFETY: each pointer is to a live local of the type asked for.
    unsafe {
        GetProcessAffinityMask(GetCurrentProcess(), &mut allowed, &mut present);
        GetThreadGroupAffinity(GetCurrentThread(), &mut own);
        for group in 0..GetActiveProcessorGroupCount() {
            for number in 0..GetActiveProcessorCount(group) as usize {
                let processor = PROCESSOR_NUMBER {
                    Group: group,
                    Number: number as u8,
                    Reserved: 0,
                };
                // A process that was given an affinity keeps within it, and so within one group.
                let is_allowed =
                    allowed == present || group == own.Group && allowed >> number & 1 != 0;
                let mut node = 0;
                if is_allowed && GetNumaProcessorNodeEx(&processor, &mut node) != 0 {
                    let index = usize::from(group) * GROUP_SIZE + number;
                    nodes.entry((group, node)).or_default().push(index);
                }
            }
        }
    }
    nodes.into_values().map(Node).collect()
}

pub fn bind(processors: &[usize]) {
    let mut affinity = GROUP_AFFINITY::default();
    for processor in processors {
        affinity.Group = (processor / GROUP_SIZE) as u16;
        affinity.Mask |= 1 << (processor % GROUP_SIZE);
    }
    // SAFETY: the pointer is to a live local, and the old affinity may be left unasked for.
    unsafe { SetThreadGroupAffinity(GetCurrentThread(), &affinity, null_mut()) };
}
