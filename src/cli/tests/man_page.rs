//! `man/hdf.1`: one page, with a section for each command. `clap_mangen` would make a page of each.

use std::io;

use clap::Command;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};

use super::commands;
use crate::testing::assert_generated;

type Section = fn(&Man, &mut dyn io::Write) -> io::Result<()>;

#[test]
fn the_manual_page_covers_every_command() {
    let commands = commands();
    let (_, top) = &commands[0];
    let man = Man::new(top.clone());
    let mut page = ".\\\" Generated: UPDATE_DOCS=1 cargo test the_manual\n".to_owned();
    // This is the preamble alone, which defines the apostrophe.
    page += &Roff::new().render();
    page += ".TH HDF 1 \"\" hdf-mcp \"User Commands\"\n.nh\n.ad l\n";
    page += &rendered(&man, Man::render_name_section);
    page += &rendered(&man, Man::render_synopsis_section);
    page += ".SH DESCRIPTION\n";
    page += &after_help(top);
    page += &rendered(&man, Man::render_options_section);

    for (name, command) in &commands[1..] {
        let man = Man::new(command.clone().bin_name(name).disable_help_flag(true));
        page += &Roff::new().control("SH", [name.to_uppercase().as_str()]).to_roff();
        let sections: [Section; 3] = [
            Man::render_synopsis_section,
            Man::render_description_section,
            Man::render_options_section,
        ];
        let texts = sections.map(|section| without_headings(&rendered(&man, section)));
        page += &texts[..2].join(".PP\n");
        page += &texts[2];
        page += ".PP\n";
        page += &after_help(command);
    }
    assert_generated("man/hdf.1", &page);
}

/// A section, without the preamble that each would repeat.
fn rendered(man: &Man, section: Section) -> String {
    let mut bytes = Vec::new();
    section(man, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap().replacen(&Roff::new().render(), "", 1)
}

fn without_headings(roff: &str) -> String {
    roff.split_inclusive('\n').filter(|line| !line.starts_with(".SH")).collect()
}

/// The lists and examples that end a command's help.
fn after_help(command: &Command) -> String {
    let text = command.get_after_help().unwrap().to_string();
    let (mut roff, mut is_in_list) = (Roff::new(), false);
    for line in text.lines() {
        // Two spaces part a term from its meaning.
        let item = line.trim_start().split_once("  ");
        if let Some((term, meaning)) = item {
            roff.control("TP", []).text([bold(term)]).text([roman(meaning.trim_start())]);
        } else if line.is_empty() {
            roff.control("PP", []);
        } else {
            if is_in_list {
                roff.control("PP", []);
            }
            roff.text([roman(line)]).control("br", []);
        }
        is_in_list = item.is_some();
    }
    let text = roff.render().replacen(&Roff::new().render(), "", 1);
    text.replace(".br\n.PP\n", ".PP\n").trim_end_matches(".br\n").to_owned()
}
