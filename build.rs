//! Rebuilds the binary when a bundled skill or role is added or removed.

fn main() {
    println!("cargo::rerun-if-changed=skills");
    println!("cargo::rerun-if-changed=prompts");
}
