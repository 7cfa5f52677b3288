//! The `profconv` command.

mod out_of_memory;

#[global_allocator]
static ALLOCATOR: out_of_memory::OrExit = out_of_memory::OrExit;

fn main() -> std::process::ExitCode {
    profconv::cli::main()
}
