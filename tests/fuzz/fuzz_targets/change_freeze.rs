#![no_main]

libfuzzer_sys::fuzz_target!(|payload: &[u8]| wherewhen_fuzz::validate("change-freeze", payload));
