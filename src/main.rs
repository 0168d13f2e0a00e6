//! The `hdf` binary.

mod allocator;
mod commit;

fn main() -> std::process::ExitCode {
    allocator::release_large_blocks();
    hdf_mcp::run_built_from(commit::commit())
}
