#![no_main]

libfuzzer_sys::fuzz_target!(|bytes| profconv_fuzz::convert(bytes, Some("callgrind")));
