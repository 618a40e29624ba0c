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
