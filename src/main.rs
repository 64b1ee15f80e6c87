//! The `omghc` command.

fn main() -> std::process::ExitCode {
    omghc::main()
}

/// Loading two system libraries for this little would be a tenth of each hook's time.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod linked_in {
    #[link(name = "gcc_eh", kind = "static", modifiers = "+whole-archive,-bundle")]
    unsafe extern "C" {}

    // SAFETY: each has the signature and the meaning of C's function of its name.
    #[unsafe(no_mangle)]
    extern "C" fn log(x: f64) -> f64 {
        libm::log(x)
    }

    #[unsafe(no_mangle)]
    extern "C" fn log1p(x: f64) -> f64 {
        libm::log1p(x)
    }

    #[unsafe(no_mangle)]
    extern "C" fn pow(x: f64, y: f64) -> f64 {
        libm::pow(x, y)
    }
}
