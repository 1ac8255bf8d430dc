//! `scenekeep-bindgen MODULE FOLDER NAME` writes an ES module, for browsers and Node alike, and its TypeScript types.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [module, folder, name] = &std::env::args().skip(1).collect::<Vec<_>>()[..] else {
        return Err("usage: scenekeep-bindgen MODULE FOLDER NAME".into());
    };
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.input_path(module).out_name(name).web(true)?.typescript(true).remove_name_section(true);
    // The package says where each module is, so that this code can be bundled with it.
    bindgen.omit_default_module_path(true);
    Ok(bindgen.generate(folder)?)
}
