//! The `lampwick` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    env_logger::Builder::from_env(env_logger::Env::default().default_filter_or("lampwick=warn"))
        .format_target(false)
        .init();
    match lampwick_game::run(std::env::args_os()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            let line = format!("error: {error:#}")
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" ");
            lampwick_game::output::console::tell(line);
            ExitCode::FAILURE
        }
    }
}
