# shellcheck shell=bash
# Installs conda-forge's Rust, with the source of its library and builds of that for other systems, and
# makes `cargo` mean that one. Source it from the repository's top. There is no build for macOS at 1.95.

conda_rust=$PWD/target/cross-rust
if [[ ! -x $conda_rust/bin/cargo ]]; then
    micromamba create --quiet --yes --prefix "$conda_rust" --channel conda-forge \
        {rust,rust-src,rust-std-x86_64-pc-windows-msvc,rust-std-aarch64-apple-darwin}=1.96.0 >&2
fi
export RUSTC=$conda_rust/bin/rustc

cargo() {
    "$conda_rust/bin/cargo" "$@"
}
