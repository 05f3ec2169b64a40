//! Compiles the shims through which the benchmark calls Jolt and Embree.

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    println!("cargo:rustc-check-cfg=cfg(jolt_lto)");
    #[cfg(feature = "jolt")]
    compile_jolt_shim();
    #[cfg(feature = "embree")]
    compile_embree_shim();
}

/// Jolt's headers change layout with its defines, so the shim takes the very flags that CMake gave the library.
#[cfg(feature = "jolt")]
fn compile_jolt_shim() {
    const SHIM: &str = "src/engine/jolt/shim.cpp";
    println!("cargo:rerun-if-changed=src/engine/jolt");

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
    let mut build = cc::Build::new();
    build.cpp(true).warnings(false).flags(&flags);
    if !flags.iter().any(|flag| flag.starts_with("-flto")) {
        return build.file(SHIM).compile("jolt_shim");
    }

    // Rust's linker cannot optimise GCC's objects, so GCC links the shim and Jolt into a plain one first.
    let object = format!("{}/jolt.o", std::env::var("OUT_DIR").expect("Cargo sets it"));
    let mut link = build.get_compiler().to_command();
    // GCC 12 crashes if it splits this into partitions.
    link.args([
        "-flto-partition=one",
        "-fvisibility=hidden",
        "-fno-gnu-unique",
        "-r",
        "-Wl,--force-group-allocation",
        "-flinker-output=nolto-rel",
        SHIM,
        &format!("{root}/lib/libJolt.a"),
    ]);
    assert!(link.args(["-o", &object]).status().is_ok_and(|status| status.success()), "{link:?} failed");
    // That copy of Jolt is the peer's own. hullpack-jolt links the library itself.
    let mut hide = std::process::Command::new("objcopy");
    hide.args(["--wildcard", "--keep-global-symbol=jolt_*", &object]);
    assert!(hide.status().is_ok_and(|status| status.success()), "{hide:?} failed");
    build.object(object).compile("jolt_shim");
    println!("cargo:rustc-cfg=jolt_lto");
}

/// Uses the Embree that is installed under `EMBREE_DIR`, or else under /usr.
#[cfg(feature = "embree")]
fn compile_embree_shim() {
    const SHIM: &str = "src/engine/embree/shim.cpp";
    println!("cargo:rerun-if-changed={SHIM}");
    println!("cargo:rerun-if-env-changed=EMBREE_DIR");

    let prefix = std::env::var("EMBREE_DIR").unwrap_or_else(|_| "/usr".to_owned());
    let include = format!("{prefix}/include");
    let is_installed = std::fs::exists(format!("{include}/embree4")).unwrap_or(false);
    assert!(is_installed, "{prefix} has no Embree 4; install it, or set EMBREE_DIR");
    let mut build = cc::Build::new();
    build.cpp(true).warnings(false).include(include).file(SHIM).compile("embree_shim");
    println!("cargo:rustc-link-search=native={prefix}/lib");
    println!("cargo:rustc-link-arg=-Wl,-rpath,{prefix}/lib");
    println!("cargo:rustc-link-lib=embree4");
}
