//! The waker, with the sample policy linked in.

use wherewhen_linked::Known;

const FURTHER: &[Known] = &[Known::of::<sizer::Sizer>()];

fn main() -> std::process::ExitCode {
    wherewhen_linked::link(FURTHER);
    wherewhen_waker::main()
}
