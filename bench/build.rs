//! Compiles the shims through which the benchmark calls Jolt and Embree.

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    #[cfg(feature = "jolt")]
    compile_jolt_shim();
    #[cfg(feature = "embree")]
    compile_embree_shim();
}

/// Jolt's headers change layout with its defines, so the shim takes the very flags that CMake gave the library.
#[cfg(feature = "jolt")]
fn compile_jolt_shim() {
    const SHIM: &str = "src/engine/jolt/shim.cpp";
    println!("cargo:rerun-if-changed={SHIM}");

    let root = std::env::var("DEP_JOLTC_ROOT").expect("oxijolt-sys says where it built Jolt");
    let path = format!("{root}/build/_deps/joltphysics-build/CMakeFiles/Jolt.dir/flags.make");
    let makefile = std::fs::read_to_string(&path).unwrap_or_else(|error| {
        panic!("{path}: {error}; Jolt must be built from source, by CMake's Makefile generator")
    });
    let flags: Vec<_> = makefile
        .lines()
        .filter_map(|line| line.strip_prefix("CXX_")?.split_once(" = "))
        .flat_map(|(_, flags)| flags.split_whitespace())
        .collect();
    for required in ["-O3", "-DNDEBUG"] {
        assert!(flags.contains(&required), "Jolt was built without {required}, so a comparison would be unfair");
    }
    cc::Build::new().cpp(true).warnings(false).flags(flags).file(SHIM).compile("jolt_shim");
}

/// Uses the newest Embree that is installed under `EMBREE_DIR`, or else under /usr.
#[cfg(feature = "embree")]
fn compile_embree_shim() {
    const SHIM: &str = "src/engine/embree/shim.cpp";
    println!("cargo:rerun-if-changed={SHIM}");
    println!("cargo:rerun-if-env-changed=EMBREE_DIR");

    let prefix = std::env::var("EMBREE_DIR").unwrap_or_else(|_| "/usr".to_owned());
    let header = |library: &str| format!("{prefix}/include/{library}/rtcore.h");
    let library = ["embree4", "embree3"]
        .into_iter()
        .find(|library| std::fs::exists(header(library)).unwrap_or(false))
        .unwrap_or_else(|| panic!("{prefix} has no Embree; install libembree-dev, or set EMBREE_DIR"));
    let include = format!("{:?}", header(library));
    cc::Build::new().cpp(true).warnings(false).define("EMBREE_HEADER", &*include).file(SHIM).compile("embree_shim");
    println!("cargo:rustc-link-search=native={prefix}/lib");
    println!("cargo:rustc-link-arg=-Wl,-rpath,{prefix}/lib");
    println!("cargo:rustc-link-lib={library}");
}
