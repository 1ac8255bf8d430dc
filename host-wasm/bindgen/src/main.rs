//! `scenekeep-bindgen MODULE FOLDER` writes an ES module, for browsers and Node alike, and its TypeScript types.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args_os().skip(1);
    let (module, folder) =
        arguments.next().zip(arguments.next()).ok_or("usage: scenekeep-bindgen MODULE FOLDER")?;
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.input_path(module).out_name("scenekeep").web(true)?.typescript(true).remove_name_section(true);
    Ok(bindgen.generate(folder)?)
}
