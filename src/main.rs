fn main() -> std::process::ExitCode {
    cavalcade::run(std::env::args_os())
}
