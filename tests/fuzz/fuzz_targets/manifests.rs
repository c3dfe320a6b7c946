#![no_main]

use wherewhen::documents::{parse, to_yaml};

// What the CLI prints must read back as the same object.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for document in parse("input", bytes).unwrap_or_default() {
        let printed = to_yaml(&document.object).unwrap();
        let again =
            parse("output", printed.as_bytes()).unwrap_or_else(|error| panic!("{error:#}\n{printed}"));
        assert_eq!(
            again.iter().map(|again| &again.object).collect::<Vec<_>>(),
            [&document.object],
            "{printed}"
        );
    }
});
