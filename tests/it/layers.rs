//! The shape of the code: imports point down the list of layers, and no files import each other in a circle.
//!
//! What counts as an import:
//!
//! - Every path in a `use`, and every path elsewhere that starts with `crate::`, `super::`, `self::` or
//!   the name of a child module.
//! - It leads to the file that defines the item, through any re-exports. So a child that uses what its
//!   parent merely re-exports depends on a sibling, and not on the parent.
//! - A re-export (`pub use`), a `mod` line and a `pub(in …)` make no circle, since they use nothing. A
//!   re-export still must not point up the layers.
//!
//! Comments, strings and test code do not count. Nor does a method call, which names no file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use regex::Regex;

use crate::support::repository;

/// From the top down. Layers that share a line do not import each other.
const LAYERS: &[&[&str]] = &[
    &["cli"],
    &["replay"],
    &["tools"],
    &["server"],
    &["ops"],
    &["workspace", "knowledge"],
    &["import"],
    &["export"],
    &["engine"],
    &["model"],
    &["input"],
    &["base"],
];

#[test]
fn imports_point_down_the_layers() {
    let modules = Crate::read(&repository().join("src"));
    let depth = |layer: &str| {
        let depth = LAYERS.iter().position(|names| names.contains(&layer));
        depth.unwrap_or_else(|| panic!("{layer} is not in the list of layers"))
    };
    let mut upward = BTreeSet::new();
    for (name, module) in &modules.0 {
        let Some(from) = name.first() else { continue };
        for path in module.imports.iter().chain(module.reexports.values()) {
            let Some(to) = path.first() else { continue };
            if to != from && depth(to) <= depth(from) {
                upward.insert(format!("{} imports {}", name.join("::"), path.join("::")));
            }
        }
    }
    assert!(upward.is_empty(), "{upward:#?}");
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let circles =
        ["src", "protocol/src"].map(|root| Crate::read(&repository().join(root)).circles());
    assert!(circles.iter().all(BTreeSet::is_empty), "{circles:#?}");
}

#[test]
fn a_circle_is_found_through_re_exports_and_only_in_real_code() {
    let circles = |second: &str| {
        let folder = tempfile::tempdir().unwrap();
        let parent = "mod a;\nmod b;\npub use a::A;\npub use b::{Inner as B};\n";
        for (name, text) in [("lib.rs", parent), ("a.rs", "use super::B;"), ("b.rs", second)] {
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        Vec::from_iter(Crate::read(folder.path()).circles())
    };
    assert_eq!(circles("use crate::{a::{self}};"), ["a (B) → b (a) → a"]);
    assert_eq!(circles("fn f() { super::A::new(); }"), ["a (B) → b (new) → a"]);
    let innocent =
        "// crate::A\nconst S: &str = \"crate::A\";\n#[cfg(test)]\nmod tests {\nuse crate::A;\n}";
    assert!(circles(innocent).is_empty());
    assert!(circles("pub(in crate::a) struct Inner;").is_empty());
}

/// A path from the crate's root, such as `["engine", "scope", "Scope"]`.
type ItemPath = Vec<String>;

#[derive(Default)]
struct Module {
    imports: BTreeSet<ItemPath>,
    reexports: BTreeMap<String, ItemPath>,
    /// Every name that a `use` brings in. Children can reach the private ones too.
    names: BTreeMap<String, ItemPath>,
}

struct Crate(BTreeMap<ItemPath, Module>);

impl Crate {
    fn read(root: &Path) -> Self {
        let mut files = BTreeMap::new();
        find_sources(root, &[], &mut files);
        let reader = Reader::new(files.keys().cloned().collect());
        let read = |(name, file): (ItemPath, PathBuf)| {
            let module = reader.module(&name, &std::fs::read_to_string(file).unwrap());
            (name, module)
        };
        Self(files.into_iter().map(read).collect())
    }

    /// The module that defines what a path names.
    fn home(&self, path: &[String]) -> &ItemPath {
        let (name, module) =
            (0..=path.len()).rev().find_map(|len| self.0.get_key_value(&path[..len])).unwrap();
        let rest = &path[name.len()..];
        let Some(item) = rest.first() else { return name };
        if let Some(source) = module.names.get(item) {
            return self.home(&[source, &rest[1..]].concat());
        }
        let glob = module.names.get("*");
        match glob
            .filter(|source| self.0.get(*source).is_some_and(|it| it.names.contains_key(item)))
        {
            Some(source) => self.home(&[source, rest].concat()),
            None => name,
        }
    }

    /// The shortest circle through each module that is in one.
    fn circles(&self) -> BTreeSet<String> {
        let mut edges = BTreeMap::new();
        for (name, module) in &self.0 {
            let homes = module.imports.iter().map(|path| (self.home(path), path.last()));
            edges.insert(name, homes.filter(|(home, _)| *home != name).collect::<BTreeMap<_, _>>());
        }
        let shortest = |start| {
            let mut seen = BTreeSet::new();
            let mut routes = std::collections::VecDeque::from([vec![start]]);
            while let Some(route) = routes.pop_front() {
                for &next in edges[route[route.len() - 1]].keys() {
                    if next == start {
                        return Some(route);
                    }
                    if seen.insert(next) {
                        routes.push_back([&route[..], &[next]].concat());
                    }
                }
            }
            None
        };
        let describe = |mut route: Vec<&ItemPath>| {
            let first = (0..route.len()).min_by_key(|&index| route[index]).unwrap();
            route.rotate_left(first);
            route.push(route[0]);
            let steps = route.windows(2).map(|pair| {
                let item = edges[pair[0]][pair[1]].map_or("", String::as_str);
                format!("{} ({item})", pair[0].join("::"))
            });
            steps.chain([route[0].join("::")]).collect::<Vec<_>>().join(" → ")
        };
        self.0.keys().filter_map(shortest).map(describe).collect()
    }
}

fn find_sources(folder: &Path, module: &[String], files: &mut BTreeMap<ItemPath, PathBuf>) {
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let stem = path.file_stem().unwrap().to_str().unwrap();
        let child = [module, &[stem.to_owned()]].concat();
        match stem {
            // These are test code, and the binary, which is a crate of its own.
            "tests" | "testing" | "fuzzing" | "main" | "allocator" => {}
            "commit" if module.is_empty() => {}
            _ if path.is_dir() => find_sources(&path, &child, files),
            _ if path.extension().is_none_or(|extension| extension != "rs") => {}
            "mod" | "lib" => drop(files.insert(module.to_vec(), path)),
            _ => drop(files.insert(child, path)),
        }
    }
}

struct Reader {
    modules: BTreeSet<ItemPath>,
    comment_or_literal: Regex,
    test_code: Regex,
    use_item: Regex,
    /// A `mod` line or a visibility, which names a module and uses nothing of it.
    declaration: Regex,
    path: Regex,
}

impl Reader {
    fn new(modules: BTreeSet<ItemPath>) -> Self {
        let regex = |text| Regex::new(text).unwrap();
        Self {
            modules,
            comment_or_literal: regex(
                r##"(?s)//[^\n]*|r#".*?"#|(?-u:\b)r"[^"]*"|"(\\.|[^"\\])*"|'(\\.|[^'\\])'"##,
            ),
            test_code: regex(r"(?s)#\[cfg\(test\)\]\n(use [^;]*;|mod [a-z_]+ \{.*?\n\})"),
            use_item: regex(r"(?-u:\b)(pub(?:\([a-z: ]+\))? )?use ([^;]+);"),
            declaration: regex(r"(?-u:\b)mod [a-z0-9_]+;|pub\(in [a-z_:]+\)"),
            path: regex(r"[A-Za-z0-9_]+(::[A-Za-z0-9_]+)+"),
        }
    }

    fn module(&self, name: &[String], source: &str) -> Module {
        let code = self.comment_or_literal.replace_all(source, "");
        let code = self.test_code.replace_all(&code, "");
        let mut module = Module::default();
        for item in self.use_item.captures_iter(&code) {
            for (written, alias) in flatten(&item[2]) {
                let Some(path) = self.absolute(name, &written) else { continue };
                // `pub(crate) use some_macro;` names an item of this very file.
                if path == [name, std::slice::from_ref(&alias)].concat() {
                    continue;
                }
                module.names.insert(alias.clone(), path.clone());
                if item.get(1).is_some() {
                    module.reexports.insert(alias, path);
                } else {
                    module.imports.insert(path);
                }
            }
        }
        let body = self.use_item.replace_all(&code, "");
        let body = self.declaration.replace_all(&body, "");
        for written in self.path.find_iter(&body) {
            module.imports.extend(self.absolute(name, written.as_str()));
        }
        // A file may use what it re-exports.
        let words: BTreeSet<_> = body.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
        let used = module.reexports.iter().filter(|(alias, _)| words.contains(alias.as_str()));
        module.imports.extend(used.map(|(_, path)| path.clone()));
        module
    }

    /// `None` for a path into another crate, or one that starts at a name that is already imported.
    fn absolute(&self, module: &[String], written: &str) -> Option<ItemPath> {
        let mut path = module.to_vec();
        for (index, segment) in written.split("::").enumerate() {
            match segment {
                "crate" => path.clear(),
                "super" => drop(path.pop()),
                "self" | "*" => {}
                _ => {
                    path.push(segment.to_owned());
                    if index == 0 && !self.modules.contains(&path) {
                        return None;
                    }
                }
            }
        }
        Some(path)
    }
}

/// Each path of a tree such as `a::{b, c::{d as e}}`, with the name that it is given.
fn flatten(tree: &str) -> Vec<(String, String)> {
    let (mut paths, mut prefixes) = (Vec::new(), Vec::new());
    for piece in tree.split_inclusive(['{', '}', ',']) {
        let text = piece.trim_end_matches(['{', '}', ',']).trim();
        if piece.ends_with('{') {
            prefixes.push(text);
        } else if !text.is_empty() {
            let (leaf, alias) = text.split_once(" as ").map_or((text, None), |(a, b)| (a, Some(b)));
            let path = prefixes.concat() + leaf;
            let last = path.rsplit("::").find(|&segment| segment != "self").unwrap();
            paths.push((path.clone(), alias.unwrap_or(last).to_owned()));
        }
        if piece.ends_with('}') {
            prefixes.pop();
        }
    }
    paths
}
