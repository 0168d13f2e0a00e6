//! The `hdf` binary.

fn main() -> std::process::ExitCode {
    hdf_mcp::run()
}
