use std::cmp::Ordering::{Equal, Greater, Less};

use wherewhen_shared::kubernetes::quantity::Quantity;

#[test]
fn quantities_compare_by_their_exact_amount() {
    let table = [
        ("1.5Gi", Equal, "1536Mi"),
        ("0.5", Equal, "500m"),
        ("+.5", Equal, "5e-1"),
        ("1E3", Equal, "1k"),
        ("1E", Equal, "1e18"),
        ("0.1Ki", Equal, "102400m"),
        ("0.1n", Equal, "1n"),
        ("1G", Less, "1Gi"),
        ("-1", Less, "0"),
        ("9007199254740993", Greater, "9007199254740992"),
        ("1e2000000000", Greater, "8Ei"),
    ];
    for (a, order, b) in table {
        assert_eq!(Quantity::parse(a).unwrap().cmp(&Quantity::parse(b).unwrap()), order, "{a} and {b}");
    }
}

#[test]
fn other_spellings_are_no_quantities() {
    for text in ["", ".", "Gi", "1GB", "1gi", "1K", "1 Gi", "1.2.3", "1e", "1e1.5", "--1", "0x10"] {
        assert!(Quantity::parse(text).is_err(), "{text}");
    }
}
