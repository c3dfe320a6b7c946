//! Each case in `tests/cases` as a test of its own. Those that need `kwctl` are ignored without it.

mod case;
mod kwctl;

use libtest_mimic::{Arguments, Trial};
use serde_json::json;
use wherewhen_tests::process::is_on_path;
use wherewhen_tests::{POLICIES, chart};

fn trial(name: String, test: impl FnOnce() + Send + 'static) -> Trial {
    Trial::test(name, || {
        test();
        Ok(())
    })
}

fn main() -> std::process::ExitCode {
    let mut trials = Vec::new();
    let mut with_kwctl = vec![
        trial("kwctl::reads each module's metadata".to_owned(), kwctl::reads_each_modules_metadata),
        trial(
            "kwctl::runs the examples as they are".to_owned(),
            kwctl::runs_the_example_policies_as_they_are,
        ),
    ];
    for policy in POLICIES {
        for case in case::load(policy) {
            let name = format!("{policy}::{}", case.case);
            let settings = case.valid_settings();
            if !settings.is_empty() {
                let again = case.clone();
                with_kwctl.push(trial(format!("kwctl::{name}"), move || {
                    kwctl::gives_the_same_answers(policy, &again)
                }));
                // The values schema is generated, and must take whatever the policy takes.
                trials.push(trial(format!("helm::{name}"), move || {
                    for settings in settings {
                        chart::template(&json!({ "policies": { policy: { "settings": settings } } })).ok();
                    }
                }));
            }
            trials.push(trial(name, move || case.run_on_module(policy)));
        }
    }
    let lacks_kwctl = !is_on_path("kwctl");
    trials.extend(with_kwctl.into_iter().map(|trial| trial.with_ignored_flag(lacks_kwctl)));
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
