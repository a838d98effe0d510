//! The `surmise` command.

fn main() -> std::process::ExitCode {
    surmise::main()
}
