#![no_main]

use wherewhen_shared::kubernetes::quantity::Quantity;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(amount) = Quantity::parse(text) else { return };
    let zero = Quantity::parse("0").unwrap();
    assert!(if text.starts_with('-') { amount <= zero } else { amount >= zero });
    if let Ok(whole) = text.parse::<u32>() {
        assert_eq!(amount, Quantity::parse(&format!("{whole}000m")).unwrap());
    }
});
