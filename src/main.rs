//! The `omghc` command.

fn main() -> std::process::ExitCode {
    omghc::main()
}
