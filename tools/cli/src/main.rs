fn main() -> std::process::ExitCode {
    wherewhen::main()
}
