use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Server;

/// A temporary root folder.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A folder with copies of these fixtures.
    pub fn with_fixtures(names: &[&str]) -> Self {
        let folder = Self::new();
        for name in names {
            folder.write(name, fs::read(super::fixtures().join(name)).unwrap());
        }
        folder
    }

    pub fn read_json(&self, name: &str) -> Value {
        super::read_json(self.path().join(name))
    }

    /// Everything beneath the folder, with the bytes of each file.
    pub fn snapshot(&self) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
        let paths =
            glob::glob(&format!("{}/**/*", self.path().display())).unwrap().map(Result::unwrap);
        paths.map(|path| (path.clone(), fs::read(path).ok())).collect()
    }

    pub fn serve_writing(&self) -> Server {
        Server::start(self.path(), &[("HDF_MCP_ENABLE_WRITES", "1")])
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> &Self {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
        self
    }

    pub fn write_json(&self, name: &str, document: &Value) -> &Self {
        self.write(name, format!("{document:#}"))
    }

    pub fn serve(&self) -> Server {
        Server::start(self.path(), &[])
    }

    /// A server whose root holds this document as `doc.json`. Keep the folder for as long as the server.
    pub fn serving(document: &Value) -> (Self, Server) {
        let folder = Self::new();
        let server = folder.write_json("doc.json", document).serve();
        (folder, server)
    }
}
