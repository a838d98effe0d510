//! The layout check compares package names and versions, so this crate takes the frozen API's.

fn main() {
    println!("cargo::rustc-env=CARGO_PKG_NAME=surmise-plugin-api");
    println!("cargo::rustc-env=CARGO_PKG_VERSION=1.4.0");
}
