//! Within a crate, the top-level modules depend on each other one way, and little is hidden.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use crate::support::repository;

/// The ECS is left out: a world, its queries and its systems are defined in terms of each other.
const CYCLES_ALLOWED: [&str; 1] = ["ecs"];
const MAX_HIDDEN_ITEMS: usize = 60;

/// For each module, the modules that it uses, each with one file that does so.
type Graph = BTreeMap<String, BTreeMap<String, PathBuf>>;

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()).collect();
    paths.sort();
    paths
}

/// The folders of the engine's libraries, which lie at most two deep.
fn crates() -> Vec<PathBuf> {
    let is_crate = |folder: &PathBuf| folder.join("src/lib.rs").is_file();
    let top: Vec<_> = entries(repository()).into_iter().filter(is_crate).collect();
    let nested = top.iter().flat_map(|folder| entries(folder)).filter(is_crate);
    nested.chain(top.iter().cloned()).collect()
}

fn rust_files(path: &Path) -> Vec<PathBuf> {
    match path.is_dir() {
        true => entries(path).iter().flat_map(|entry| rust_files(entry)).collect(),
        false => Vec::from_iter(path.extension().filter(|it| *it == "rs").map(|_| path.into())),
    }
}

/// Every path in some code, with the braces of `use a::{b, c}` multiplied out.
fn paths(tokens: TokenStream, prefix: &[String], found: &mut Vec<Vec<String>>) {
    let (mut path, mut continues) = (Vec::new(), false);
    let mut follows_colon = false;
    for token in tokens {
        let is_colon = matches!(&token, TokenTree::Punct(it) if it.as_char() == ':');
        if is_colon {
            continues = std::mem::replace(&mut follows_colon, true);
            continue;
        }
        if !continues {
            found.push(std::mem::replace(&mut path, prefix.to_vec()));
        }
        match token {
            TokenTree::Ident(name) => path.push(name.to_string()),
            TokenTree::Group(group) => {
                let is_list = continues && group.delimiter() == Delimiter::Brace;
                paths(group.stream(), if is_list { &path } else { &[] }, found);
            }
            _ => {}
        }
        (continues, follows_colon) = (false, false);
    }
    found.push(path);
}

/// The paths in a file, less those of its unit tests.
fn paths_in(file: &Path) -> Vec<Vec<String>> {
    let (text, mut found) = (fs::read_to_string(file).unwrap(), Vec::new());
    let code = text.split("\n#[cfg(test)]\nmod tests {").next().unwrap();
    paths(code.parse().unwrap(), &[], &mut found);
    found
}

fn module_graph(src: &Path) -> Graph {
    let stem = |path: &Path| path.file_stem().unwrap().to_str().unwrap().to_owned();
    let modules: BTreeMap<_, _> = entries(src).into_iter().map(|it| (stem(&it), it)).collect();
    // The module that each name at the crate's root comes from.
    let mut homes: BTreeMap<_, _> = modules.keys().map(|it| (it.clone(), it.clone())).collect();
    for path in paths_in(&src.join("lib.rs")) {
        let mut parts = path.iter().skip_while(|part| ["crate", "self"].contains(&part.as_str()));
        if let (Some(module), Some(name)) = (parts.next(), parts.last())
            && modules.contains_key(module)
        {
            homes.entry(name.clone()).or_insert(module.clone());
        }
    }

    let mut graph = Graph::new();
    for file in rust_files(src) {
        let inner = file.strip_prefix(src).unwrap();
        let user = stem(inner.iter().next().unwrap().as_ref());
        if ["lib", "main"].contains(&user.as_str()) || stem(&file) == "tests" {
            continue;
        }
        let depth = inner.iter().count() - usize::from(stem(&file) == "mod");
        for path in paths_in(&file) {
            let supers = path.iter().take_while(|part| *part == "super").count();
            let name = match path.first().map(String::as_str) {
                Some("crate") => path.get(1),
                _ => path.get(supers).filter(|_| supers == depth),
            };
            if let Some(used) = name.and_then(|name| homes.get(name)).filter(|it| **it != user) {
                graph.entry(user.clone()).or_default().insert(used.clone(), inner.into());
            }
        }
    }
    graph
}

fn reaches(graph: &Graph, from: &str, to: &str, seen: &mut BTreeSet<String>) -> bool {
    let mut next = graph.get(from).into_iter().flat_map(BTreeMap::keys);
    from == to || seen.insert(from.into()) && next.any(|next| reaches(graph, next, to, seen))
}

/// Describes each use of a module that leads back to its user.
fn cycles(src: &Path) -> Vec<String> {
    let graph = module_graph(src);
    let arrows = graph.iter().flat_map(|(user, all)| all.iter().map(move |used| (user, used)));
    let back = arrows.filter(|(user, (used, _))| reaches(&graph, used, user, &mut BTreeSet::new()));
    back.map(|(_, (used, file))| format!("{} uses {used}", file.display())).collect()
}

#[test]
fn no_modules_depend_on_each_other() {
    let mut crates = crates();
    assert!(crates.len() >= 19, "{crates:?}");
    crates.retain(|folder| !CYCLES_ALLOWED.iter().any(|name| *folder == repository().join(name)));
    let found = crates.into_iter().map(|folder| (cycles(&folder.join("src")), folder));
    let found: Vec<_> = found.filter(|(cycles, _)| !cycles.is_empty()).collect();
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn a_cycle_is_found_however_its_paths_are_written() {
    let folder = tempfile::tempdir().unwrap();
    let src = folder.path();
    fs::create_dir(src.join("b")).unwrap();
    for (file, code) in [
        ("lib.rs", "mod a; mod b; mod c; mod d; pub use c::{Other, Thing};"),
        ("a.rs", "use crate::{b::{self, Item}, d};"),
        ("b/mod.rs", "use super::Thing;"),
        ("c.rs", "fn f(x: u8) { let y: crate::a::A = g(); }"),
        ("d.rs", "/// See [`crate::a`].\nstruct D;"),
    ] {
        fs::write(src.join(file), code).unwrap();
    }
    assert_eq!(cycles(src), ["a.rs uses b", "b/mod.rs uses c", "c.rs uses a"]);
}

#[test]
fn few_items_are_hidden_from_the_documentation() {
    let files = crates().into_iter().flat_map(|folder| rust_files(&folder.join("src")));
    let count = |file: &Path| fs::read_to_string(file).unwrap().matches("#[doc(hidden)]").count();
    let hidden: Vec<_> = files.map(|file| (count(&file), file)).filter(|it| it.0 > 0).collect();
    let total: usize = hidden.iter().map(|it| it.0).sum();
    assert!(total <= MAX_HIDDEN_ITEMS, "{total} are hidden: {hidden:#?}");
}
