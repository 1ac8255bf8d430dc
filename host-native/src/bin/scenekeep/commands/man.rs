//! `man`.

use clap::CommandFactory;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};

use crate::arguments::Arguments;
use crate::outcome::Outcome;

/// Returns the manual as one page, with the help of every command.
pub fn run() -> Outcome {
    let program = Arguments::command().disable_help_subcommand(true);
    let mut page = Vec::new();
    // Writing to memory can't fail.
    _ = render(&program, &mut page);
    Outcome { piped: vec![page.into()], ..Outcome::default() }
}

fn render(program: &clap::Command, page: &mut Vec<u8>) -> std::io::Result<()> {
    let man = Man::new(program.clone());
    man.render_title(page)?;
    man.render_name_section(page)?;
    Roff::new().control("SH", ["SYNOPSIS"]).to_writer(page)?;
    render_usage(program, page)?;
    man.render_options_section(page)?;
    Roff::new().control("SH", ["COMMANDS"]).to_writer(page)?;
    // The options that all commands share have just been listed.
    let mut commands = program.clone().disable_help_flag(true).mut_args(|option| option.hide(true));
    commands.build();
    render_commands(&commands, page)?;
    let status = program.get_after_help().map(ToString::to_string).unwrap_or_default();
    let status = status.trim_start_matches("Exit status: ");
    Roff::new().control("SH", ["EXIT STATUS"]).text([roman(status)]).to_writer(page)
}

/// The usage as `--help` gives it. `Man`'s own synopsis shows no option's value, and no argument as repeated.
fn render_usage(command: &clap::Command, page: &mut Vec<u8>) -> std::io::Result<()> {
    let (usage, mut roff) = (command.clone().render_usage().to_string(), Roff::new());
    for line in usage.trim_start_matches("Usage:").lines() {
        roff.control("PP", []).text([bold(line.trim())]);
    }
    roff.to_writer(page)
}

fn render_commands(parent: &clap::Command, page: &mut Vec<u8>) -> std::io::Result<()> {
    for command in parent.get_subcommands().filter(|command| !command.is_hide_set()) {
        let man = Man::new(command.clone());
        Roff::new().control("SS", command.get_bin_name()).to_writer(page)?;
        render_usage(command, page)?;
        for render in [Man::render_description_section, Man::render_options_section] {
            let mut section = Vec::new();
            render(&man, &mut section)?;
            // Each section's heading gives way to a paragraph.
            for line in section.split_inclusive(|byte| *byte == b'\n') {
                page.extend_from_slice(if line.starts_with(b".SH") { b".PP\n" } else { line });
            }
        }
        render_commands(command, page)?;
    }
    Ok(())
}
