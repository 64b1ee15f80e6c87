//! Rebuilds the binary when a bundled skill or role is added or removed, and links it to start fast.

fn main() {
    println!("cargo::rerun-if-changed=skills");
    println!("cargo::rerun-if-changed=prompts");
    // A hook runs at every tool call, and would spend much of its time on 60,000 relocations.
    if std::env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) {
        println!("cargo::rustc-link-arg-bin=omghc=-no-pie");
    }
}
