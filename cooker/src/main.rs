//! The `hullpack` command.

fn main() -> std::process::ExitCode {
    hullpack_cooker::cli::main()
}
