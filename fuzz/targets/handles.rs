#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| hdf_mcp::fuzzing::handles(bytes));
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    hdf_mcp_fuzz::mutate(data, size, max_size, seed)
});
