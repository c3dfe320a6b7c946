fn main() -> std::process::ExitCode {
    wherewhen_waker::main()
}
