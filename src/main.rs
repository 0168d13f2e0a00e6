//! The `hdf` binary.

mod allocator;

fn main() -> std::process::ExitCode {
    allocator::release_large_blocks();
    hdf_mcp::run()
}
