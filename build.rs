//! Rebuilds labrun when a file that is built into it is added, changed or removed.

fn main() {
    for folder in ["labs", "checks", "templates", "web/src"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
