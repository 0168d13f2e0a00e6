//! Source code, infrastructure as code, secrets and tests.

pub mod checkov;
pub mod gosec;
pub mod junit;
pub mod sarif;
pub mod semgrep;
pub mod trufflehog;
