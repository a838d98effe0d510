//! The `surmise` command, built with the tests so that they never run a stale one.

fn main() -> std::process::ExitCode {
    surmise::main()
}
