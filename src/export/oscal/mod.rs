//! OSCAL 1.1.2: assessment results from scans, and a plan of action and milestones from amendments.
//!
//! `import-ap` and `import-ssp` point to the input's `planRef` or `systemRef`. Without one they point to a
//! back-matter resource that says so, so that every reference resolves.

pub mod assessment_results;
mod common;
mod judgement;
pub mod poam;
mod values;
