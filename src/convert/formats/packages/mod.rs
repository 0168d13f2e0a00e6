//! Vulnerable packages in projects and images.

pub mod cyclonedx;
pub mod grype;
pub mod snyk;
pub mod trivy;
