//! Rebuilds labrun when a file that is built into it is added, changed or removed.

fn main() {
    for folder in ["labs", "checks", "templates", "web/src"] {
        println!("cargo::rerun-if-changed={folder}");
    }
    // A folder with the web page already built. See src/page.rs.
    println!("cargo::rerun-if-env-changed=LABRUN_BUILT_PAGE");
    println!("cargo::rustc-check-cfg=cfg(built_page)");
    if std::env::var_os("LABRUN_BUILT_PAGE").is_some() {
        println!("cargo::rustc-cfg=built_page");
    }
}
