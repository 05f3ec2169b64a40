//! Writes `hullpack.h` and `Native.g.cs` below a folder, which is the crate's own unless another is given.

use std::error::Error;
use std::path::{Path, PathBuf};

fn main() -> Result<(), Box<dyn Error>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let out = std::env::args_os().nth(1).map_or(root.clone(), PathBuf::from);

    let config = cbindgen::Config::from_file(root.join("generate/cbindgen.toml"))?;
    let header = cbindgen::Builder::new().with_config(config).with_src(root.join("src/lib.rs")).generate()?;
    header.write_to_file(out.join("include/hullpack.h"));

    let mut sources = root.join("src").read_dir()?.map(|file| Ok(file?.path())).collect::<std::io::Result<Vec<_>>>()?;
    sources.sort();
    // Unity's compiler has neither function pointers nor `nuint` in every version that is still in use.
    sources
        .iter()
        .fold(csbindgen::Builder::default(), csbindgen::Builder::input_extern_file)
        .csharp_namespace("Hullpack")
        .csharp_class_name("Native")
        .csharp_class_accessibility("public")
        .csharp_dll_name("hullpack_c")
        .csharp_dll_name_if("UNITY_IOS && !UNITY_EDITOR", "__Internal")
        .csharp_use_function_pointer(false)
        .csharp_use_nint_types(false)
        .csharp_generate_const_filter(|name| name.starts_with("HP_"))
        .generate_csharp_file(out.join("csharp/Native.g.cs"))
}
