//! `man`.

use clap::CommandFactory;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

use crate::arguments::Arguments;
use crate::outcome::Outcome;

/// Returns the manual as one page, with the help of every command.
pub fn run() -> Outcome {
    let mut program = Arguments::command().disable_help_subcommand(true);
    let mut page = Vec::new();
    // Writing to memory can't fail.
    _ = render(&mut program, &mut page);
    Outcome { piped: vec![page.into()], ..Outcome::default() }
}

fn render(program: &mut clap::Command, page: &mut Vec<u8>) -> std::io::Result<()> {
    let man = Man::new(program.clone());
    man.render_title(page)?;
    man.render_name_section(page)?;
    man.render_synopsis_section(page)?;
    man.render_options_section(page)?;
    Roff::new().control("SH", ["COMMANDS"]).to_writer(page)?;
    render_commands(program, "scenekeep", page)?;
    let status = program.get_after_help().map(ToString::to_string).unwrap_or_default();
    let status = status.trim_start_matches("Exit status: ");
    Roff::new().control("SH", ["EXIT STATUS"]).text([roman(status)]).to_writer(page)
}

/// The commands are not built, so they have not been given the options that all of them share.
fn render_commands(parent: &clap::Command, prefix: &str, page: &mut Vec<u8>) -> std::io::Result<()> {
    for command in parent.get_subcommands().filter(|command| !command.is_hide_set()) {
        let name = format!("{prefix} {}", command.get_name());
        let man =
            Man::new(command.clone().bin_name(&name).disable_help_flag(true).disable_help_subcommand(true));
        Roff::new().control("SS", [&*name]).to_writer(page)?;
        for render in
            [Man::render_synopsis_section, Man::render_description_section, Man::render_options_section]
        {
            let mut section = Vec::new();
            render(&man, &mut section)?;
            // Each section's heading gives way to a paragraph.
            for line in section.split_inclusive(|byte| *byte == b'\n') {
                page.extend_from_slice(if line.starts_with(b".SH") { b".PP\n" } else { line });
            }
        }
        render_commands(command, &name, page)?;
    }
    Ok(())
}
