#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| hdf_mcp_protocol::http::fuzzing::requests(bytes));
