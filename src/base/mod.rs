//! What every layer needs and none owns: text, time, digests, closed vocabularies and threads.

pub mod busy;
pub mod digest;
pub mod embedded;
pub mod harmless;
pub mod interruption;
pub mod markdown;
pub mod parallel;
pub mod paths;
pub mod setting;
pub mod text;
pub mod time;
pub mod vocabulary;
