use std::fs;
use std::path::Path;

use serde_json::Value;

use super::Server;

/// A temporary root folder.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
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
