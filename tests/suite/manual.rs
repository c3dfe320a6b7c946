//! What the manual shows is what the programs do.

use serde_json::Value;
use wherewhen_tests::policy::{Outage, decode, linked, module, payload, settings_faults};
use wherewhen_tests::process::{command, run};
use wherewhen_tests::{assert_mentions, objects_in, root, target_dir};

use crate::cli::read;

/// Runs each `$` line of the page's console blocks in one folder, and holds its output to the lines after it.
fn replay(page: &str) -> usize {
    let folder = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(root().join("examples"), folder.path().join("examples")).unwrap();
    let path = format!("{}:{}", target_dir().join("debug").display(), std::env::var("PATH").unwrap());
    let text = read(page);
    let blocks =
        text.split("```console\n").skip(1).map(|rest| format!("\n{}", rest.split("```").next().unwrap()));
    let mut commands = 0;
    for block in blocks {
        for step in block.replace("\\\n", "").split("\n$ ").skip(1) {
            let (line, shown) = step.split_once('\n').unwrap_or((step, ""));
            let script = format!("{{ {line}; }} 2>&1");
            let mut shell = command("sh");
            shell
                .args(["-c", &script])
                .current_dir(folder.path())
                .env("PATH", &path)
                .env_remove("CLICOLOR_FORCE");
            // The pages' dates will lie in the past one day.
            let output = run(&mut shell, "").out;
            let lines: Vec<_> = output.lines().filter(|line| !line.contains("through the past")).collect();
            assert_eq!(lines.join("\n").trim_end(), shown.trim_end(), "{page}: {line}");
            commands += 1;
        }
    }
    commands
}

#[test]
fn the_readme_the_tutorial_and_the_cli_page_show_real_output() {
    for (page, least) in [("README.md", 3), ("docs/guides/tutorial.md", 8), ("docs/reference/cli.md", 1)] {
        assert!(replay(page) >= least, "{page}");
    }
}

#[test]
fn each_policys_readme_stands_alone_and_its_scaffold_has_valid_settings() {
    for known in wherewhen_linked::ALL {
        let name = known.linked.name;
        let readme = read(&format!("policies/{name}/README.md"));
        assert!(!readme.contains("docs/") && !readme.contains("](."), "{name}");
        let listing = read(&format!("artifacthub/{name}/0.1.0/artifacthub-pkg.yml"));
        let install = wherewhen_tests::yaml(&listing)["install"].take();
        let settings = install
            .as_str()
            .unwrap()
            .split("--settings-json '")
            .nth(1)
            .unwrap()
            .split("' registry://")
            .next()
            .unwrap();
        let settings: Value = serde_json::from_str(settings).unwrap();
        assert_eq!(settings_faults(&module(name), &settings), None, "{name}");
    }
}

#[test]
fn the_install_pages_request_is_changed_by_its_example() {
    let settings = objects_in(&read("examples/node-pools/policy.yaml"))[0]["spec"]["settings"].take();
    let request: Value = serde_json::from_str(&read("examples/request.json")).unwrap();
    let answer = decode(&(linked("affinity-merger").validate)(&payload(&settings, &request), &Outage, 0));
    assert_mentions(&answer.mutated_object.unwrap()["spec"].to_string(), &[r#""pool":"a""#]);
}
