#![no_main]

use std::io::sink;
use std::path::Path;

use clap::Parser;
use wherewhen::Cli;

const IMPORTS: [&str; 5] =
    ["kube-green", "keda", "ics", "downscaler --dialect python", "downscaler --dialect go"];
const COMMANDS: [&str; 3] =
    ["kube-green --restore", "downscaler --dialect go --restore", "downscaler --dialect go -o annotations"];

/// `None` for bad input.
fn run(words: &str, file: &Path) -> Option<(bool, String)> {
    let arguments = words.split(' ').chain(file.to_str());
    let mut out = Vec::new();
    let passed = wherewhen::run(&Cli::parse_from(arguments), &mut out, &mut sink()).ok()?;
    Some((passed, String::from_utf8(out).unwrap()))
}

// Whatever is read, a printed policy passes `check`, and a printed script has only kubectl commands.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let [input, policy] = ["input", "policy"]
        .map(|name| std::env::temp_dir().join(format!("wherewhen-fuzz-{}-{name}", std::process::id())));
    // A seed is one line, so `|` stands for a line break.
    let lines: Vec<_> = bytes.iter().map(|byte| if *byte == b'|' { b'\n' } else { *byte }).collect();
    std::fs::write(&input, lines).unwrap();
    let import = |words: &str| run(&format!("wherewhen import {words} --at 2027-01-04T00:00:00Z -f"), &input);

    for (_, printed) in IMPORTS.iter().filter_map(|words| import(&format!("{words} -o policy"))) {
        std::fs::write(&policy, &printed).unwrap();
        let checked = run("wherewhen check -p", &policy);
        assert!(matches!(checked, Some((true, _))), "{checked:?}\n{printed}");
    }
    for (_, script) in COMMANDS.into_iter().filter_map(import) {
        assert!(script.lines().all(|line| line.starts_with("kubectl ")), "{script}");
    }
});
