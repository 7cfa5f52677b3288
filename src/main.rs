//! The `profconv` command. It uses the library through its public interface alone.

mod cli;

#[global_allocator]
static ALLOCATOR: cli::OrExit = cli::OrExit;

fn main() -> std::process::ExitCode {
    cli::main()
}
