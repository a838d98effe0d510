//! The `surmise` command.

/// Learning makes many small allocations, and walks trees that are quicker on huge pages.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    surmise::main()
}
