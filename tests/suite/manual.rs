//! What the manual shows is what the programs do.

use serde_json::Value;
use wherewhen_tests::chart::template;
use wherewhen_tests::control_plane::objects::patched;
use wherewhen_tests::policy::{Outage, decode, linked, module, payload, settings_faults};
use wherewhen_tests::process::{command, run};
use wherewhen_tests::{assert_mentions, objects_in, root, target_dir, yaml, yaml_blocks};

use crate::cli::{read, wherewhen};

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

/// The README and everything in `docs/`.
fn pages() -> Vec<String> {
    let mut pages = vec!["README.md".to_owned()];
    for folder in ["docs", "docs/guides", "docs/reference"] {
        let names = std::fs::read_dir(root().join(folder)).unwrap().map(|entry| entry.unwrap().file_name());
        pages.extend(
            names.map(|name| format!("{folder}/{}", name.display())).filter(|page| page.ends_with(".md")),
        );
    }
    pages
}

fn prose(text: &str) -> impl Iterator<Item = &str> {
    text.split("```").step_by(2)
}

/// As GitHub makes them.
fn anchors(text: &str) -> Vec<String> {
    let headings = prose(text).flat_map(str::lines).filter(|line| line.starts_with('#'));
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.chars().filter(|letter| letter.is_alphanumeric() || ['-', '_'].contains(letter)).collect()
    };
    headings.map(anchor).collect()
}

#[test]
fn every_console_block_shows_real_output() {
    assert!(pages().iter().map(|page| replay(page)).sum::<usize>() >= 12);
}

#[test]
fn every_link_leads_to_a_file_and_a_heading_and_every_page_is_linked() {
    let mut broken = Vec::new();
    let mut linked_to = Vec::new();
    for page in pages() {
        let text = read(&page);
        let links = prose(&text).flat_map(|part| part.split("](").skip(1));
        for link in
            links.map(|rest| rest.split(')').next().unwrap()).filter(|link| !link.starts_with("https://"))
        {
            let (path, anchor) = link.split_once('#').unwrap_or((link, ""));
            let file =
                if path.is_empty() { root().join(&page) } else { root().join(&page).with_file_name(path) };
            let has_heading =
                || anchors(&std::fs::read_to_string(&file).unwrap()).contains(&anchor.to_owned());
            if file.exists() && (anchor.is_empty() || has_heading()) {
                linked_to.push(file.canonicalize().unwrap());
            } else {
                broken.push(format!("{page}: {link}"));
            }
        }
    }
    let is_linked = |page: &String| linked_to.contains(&root().join(page).canonicalize().unwrap());
    broken.extend(pages().into_iter().skip(1).filter(|page| !is_linked(page)));
    assert!(broken.is_empty(), "{broken:#?}");
}

/// The chart renders them, and `check` finds no fault in the policies.
fn assert_installs(values: &Value, place: &str) {
    let rendered = template(values);
    assert_eq!(rendered.status, Some(0), "{place}: {}", rendered.err);
    if rendered.out.contains("kind: ClusterAdmissionPolicy") {
        let checked = wherewhen("check -p -", &rendered.out);
        assert_eq!(checked.status, Some(0), "{place}: {checked:?}");
    }
}

fn assert_objects_work(block: &str, place: &str) {
    let policies = tempfile::NamedTempFile::new().unwrap();
    let values = patched(yaml(&read("examples/chart-values.yaml")), yaml("teamHours: true"));
    std::fs::write(&policies, template(&values).ok()).unwrap();
    let previewed = wherewhen(&format!("preview -p {} -f -", policies.path().display()), block);
    assert_eq!(previewed.status, Some(0), "{place}: {previewed:?}");
    for object in objects_in(block) {
        for values in
            ["/spec/values", "/spec/source/helm/valuesObject"].iter().filter_map(|at| object.pointer(at))
        {
            assert_installs(values, place);
        }
        if object["kind"] == "ClusterAdmissionPolicy" {
            wherewhen("check -p -", object.to_string()).ok();
        }
    }
}

#[test]
fn every_yaml_block_is_values_objects_or_a_schedule_that_work() {
    for page in pages() {
        for block in yaml_blocks(&page) {
            let place = format!("{page}:\n{block}");
            let starts_line = |key: &str| block.lines().any(|line| line.starts_with(key));
            if starts_line("apiVersion:") {
                assert_objects_work(&block, &place);
            } else if starts_line("schedule:") {
                let mut values = yaml(&yaml_blocks("docs/guides/sleep.md")[0]);
                values["policies"]["scheduled-scaler"]["settings"]["rules"][0]["schedule"] =
                    yaml(&block)["schedule"].take();
                assert_installs(&values, &place);
            } else {
                assert_installs(&yaml(&block), &place);
            }
        }
    }
}

#[test]
fn each_guide_to_a_task_starts_with_values_and_ends_with_its_limits() {
    let of_another_form = ["tutorial.md", "troubleshooting.md"];
    for page in pages().iter().filter(|page| page.starts_with("docs/guides/")) {
        if !of_another_form.iter().any(|name| page.ends_with(name)) {
            let text = read(page);
            assert!(text.split("```").nth(1).unwrap().starts_with("yaml\n"), "{page}");
            assert_eq!(anchors(&text).last().unwrap(), "limits", "{page}");
        }
    }
}

#[test]
fn each_policys_readme_stands_alone_and_its_scaffold_has_valid_settings() {
    for known in wherewhen_linked::ALL {
        let name = known.linked.name;
        let readme = read(&format!("policies/{name}/README.md"));
        assert!(!readme.contains("docs/") && !readme.contains("](."), "{name}");
        for block in yaml_blocks(format!("policies/{name}/README.md")) {
            assert_eq!(settings_faults(&module(name), &yaml(&block)), None, "{name}:\n{block}");
        }
        let listing = read(&format!("artifacthub/{name}/0.1.0/artifacthub-pkg.yml"));
        let install = yaml(&listing)["install"].take();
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
