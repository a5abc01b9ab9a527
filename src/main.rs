fn main() -> std::process::ExitCode {
    harsh_critic::run()
}
