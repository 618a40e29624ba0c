use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

const LAYERS: [&str; 11] = [
    "platform",
    "chess",
    "notation",
    "perft",
    "eval",
    "tt",
    "tablebase",
    "search",
    "engine",
    "api",
    "front",
];

fn sources(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    entries
        .flat_map(|path| {
            if path.is_dir() {
                sources(&path)
            } else {
                vec![path]
            }
        })
        .filter(|path| path.extension().is_some_and(|end| end == "rs"))
        .collect()
}

#[test]
fn a_layer_imports_only_from_those_before_it() {
    let mut imports = 0;
    for (rank, layer) in LAYERS.iter().enumerate() {
        for path in sources(
            &Path::new(env!("CARGO_MANIFEST_DIR"))
                .join("src")
                .join(layer),
        ) {
            let text = std::fs::read_to_string(&path).unwrap();
            assert!(
                !text.contains("super::super"),
                "{} hides an import",
                path.display()
            );
            assert!(
                *layer == "front" || !text.contains("println!"),
                "{} prints",
                path.display()
            );
            for rest in text.replace("pub(in crate::", "").split("crate::").skip(1) {
                assert!(
                    LAYERS[..=rank]
                        .iter()
                        .any(|allowed| rest.split([':', ';', ' ']).next() == Some(allowed)),
                    "{} imports {}",
                    path.display(),
                    rest.lines().next().unwrap_or_default()
                );
                imports += 1;
            }
        }
    }
    assert!(imports > 50);
}

/// The paths that a `use` tree names, such as `a::b` and `a::c` for `a::{b, c}`.
fn paths_in(tree: &str) -> Vec<String> {
    let (mut prefixes, mut paths) = (vec![String::new()], Vec::new());
    for piece in tree.split_inclusive(['{', '}', ',', ';']) {
        let (name, mark) = piece.split_at(piece.len() - 1);
        let path = prefixes.concat() + name.trim();
        match mark {
            "{" => prefixes.push(name.trim().into()),
            _ if !name.trim().is_empty() => paths.push(path),
            _ => {}
        }
        if mark == "}" {
            prefixes.pop();
        }
    }
    paths
}

/// What a module imports, by paths from the crate's root. Its tests do not count.
fn imports_of(module: &str, text: &str) -> Vec<String> {
    let code = text.split("#[cfg(test)]\nmod ").next().unwrap();
    let parent = module.rsplit_once("::").map_or("", |(parent, _)| parent);
    let trees = ["\nuse ", "\npub use ", ") use "]
        .into_iter()
        .flat_map(|start| code.split(start).skip(1));
    let paths = trees.flat_map(|rest| paths_in(&rest[..=rest.find(';').unwrap()]));
    let absolute = |path: String| match path.split_once("::") {
        Some(("crate", rest)) => rest.into(),
        Some(("super", rest)) => format!("{parent}::{rest}"),
        _ => format!("{module}::{path}"),
    };
    paths.map(absolute).collect()
}

/// The module that defines what `path` names, past any that only pass it on.
fn home<'a>(modules: &'a BTreeMap<String, Vec<String>>, path: &str) -> Option<&'a str> {
    if let Some((module, _)) = modules.get_key_value(path) {
        return Some(module);
    }
    let (outer, name) = path.rsplit_once("::")?;
    let is_source = |it: &&String| *it != path && it.rsplit("::").next() == Some(name);
    let source = modules.get(outer).and_then(|it| it.iter().find(is_source));
    home(modules, source.map_or(outer, String::as_str))
}

/// The imports that lie on circles. A module and its own parts may use each other.
fn circles(modules: &BTreeMap<String, Vec<String>>) -> BTreeSet<(&str, &str)> {
    let is_within = |inner: &str, outer| format!("{inner}::").starts_with(&format!("{outer}::"));
    let mut edges = BTreeSet::new();
    for (from, imports) in modules {
        let homes = imports.iter().filter_map(|path| home(modules, path));
        let others = homes.filter(|&to| !is_within(from, to) && !is_within(to, from.as_str()));
        edges.extend(others.map(|to| (from.as_str(), to)));
    }
    let leads_back = |&(from, to): &(&str, &str)| {
        let (mut seen, mut left) = (BTreeSet::new(), vec![to]);
        while let Some(module) = left.pop() {
            let onward = edges.iter().filter(|edge| edge.0 == module);
            left.extend(onward.map(|edge| edge.1).filter(|&next| seen.insert(next)));
        }
        seen.contains(from)
    };
    edges.iter().copied().filter(leads_back).collect()
}

#[test]
fn a_circle_is_seen_through_a_reexport() {
    let files = [
        ("a", "\npub use b::B;"),
        ("a::b", "\nuse crate::a::{c::{self, C}, d::D};"),
        ("a::c", "\nuse super::B;"),
        ("a::d", "\nuse std::fmt;"),
    ];
    let modules = files.map(|(name, text)| (name.into(), imports_of(name, text)));
    assert_eq!(
        circles(&modules.into()),
        [("a::b", "a::c"), ("a::c", "a::b")].into()
    );
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut modules = BTreeMap::new();
    for path in sources(&root) {
        let stem = path.strip_prefix(&root).unwrap().with_extension("");
        let parts = stem.iter().map(|part| part.to_str().unwrap());
        let module = Vec::from_iter(parts.filter(|&part| part != "mod")).join("::");
        let imports = imports_of(&module, &std::fs::read_to_string(path).unwrap());
        modules.insert(module, imports);
    }
    assert!(modules.len() > 100);
    assert_eq!(circles(&modules), BTreeSet::new());
}
