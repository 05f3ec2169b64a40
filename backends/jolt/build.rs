//! Compiles `native/` against the Jolt that `oxijolt-sys` has built.

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    // docs.rs builds no Jolt, and links nothing.
    #[cfg(feature = "jolt")]
    if std::env::var_os("DOCS_RS").is_none() {
        compile();
    }
}

/// Jolt's headers change layout with its defines, and `oxijolt-sys` exports neither. CMake's cache has both, whichever
/// generator was used. Jolt compares the outcome with its own when the backend starts.
#[cfg(feature = "jolt")]
fn compile() {
    println!("cargo:rerun-if-changed=native");
    println!("cargo:rerun-if-changed=src/native.rs");
    let variable = |name| std::env::var(name).unwrap_or_default();
    let path = format!("{}/build/CMakeCache.txt", variable("DEP_JOLTC_ROOT"));
    let cache = std::fs::read_to_string(&path).unwrap_or_else(|error| {
        panic!("{path}: {error}; hullpack-jolt needs a Jolt that was built from source, so set JOLTC_PREBUILT=off")
    });
    let setting = |name: &str| {
        cache.lines().find_map(|line| Some(line.strip_prefix(name)?.strip_prefix(':')?.split_once('=')?.1))
    };
    let is_on = |name: &str| setting(name) == Some("ON");
    assert!(!is_on("DOUBLE_PRECISION"), "hullpack-jolt has f32 positions; turn off oxijolt-sys's `double-precision`");

    let mut build = cxx_build::bridge("src/native.rs");
    let jolt = setting("JOLT_PHYSICS_ROOT").expect("oxijolt-sys tells CMake where Jolt is");
    // Jolt's inline functions would be very slow without optimisation, and the linker may choose our copies of them.
    build.file("native/all.cpp").include(jolt).std("c++17").opt_level(3).debug(false).warnings(false);
    build.define("NDEBUG", None).define("JPH_OBJECT_LAYER_BITS", "32").define("JPH_OBJECT_STREAM", None);
    let is_deterministic = is_on("CROSS_PLATFORM_DETERMINISTIC");
    let options = [
        (is_deterministic, "JPH_CROSS_PLATFORM_DETERMINISTIC"),
        (is_on("USE_ASSERTS"), "JPH_ENABLE_ASSERTS"),
        (is_on("DEBUG_RENDERER_IN_DISTRIBUTION"), "JPH_DEBUG_RENDERER"),
    ];
    options.into_iter().filter(|&(is_on, _)| is_on).for_each(|(_, name)| _ = build.define(name, None));

    let is_msvc = variable("CARGO_CFG_TARGET_ENV") == "msvc";
    if is_msvc {
        build.flag("/GR-");
    } else {
        build.flag("-fno-rtti").flag(if is_deterministic { "-ffp-contract=off" } else { "-ffp-contract=fast" });
    }
    if variable("CARGO_CFG_TARGET_ARCH") == "x86_64" {
        let sets = ["SSE4_1", "SSE4_2", "AVX", "AVX2", "LZCNT", "TZCNT", "F16C", "FMADD"];
        sets[..sets.len() - usize::from(is_deterministic)]
            .iter()
            .for_each(|set| _ = build.define(&format!("JPH_USE_{set}"), None));
        let flags =
            if is_msvc { &["/arch:AVX2"][..] } else { &["-mavx2", "-mbmi", "-mpopcnt", "-mlzcnt", "-mf16c", "-mfma"] };
        build.flags(flags);
    }
    build.compile("hullpack_jolt");
}
