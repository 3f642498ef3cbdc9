fn main() -> std::process::ExitCode {
    backplate::run_command_line()
}
