//! Systems that neither tell of nodes nor bind threads.

use super::Node;

pub fn nodes() -> Vec<Node> {
    Vec::new()
}

pub fn bind(_processors: &[usize]) {}
