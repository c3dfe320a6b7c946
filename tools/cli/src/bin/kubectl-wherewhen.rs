//! The same program, under the name by which kubectl finds its plugins.

fn main() -> std::process::ExitCode {
    wherewhen::main()
}
