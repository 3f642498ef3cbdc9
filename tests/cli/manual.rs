//! Man pages, completions and the manual.

use crate::support::{Scratch, assert_mentions};

#[test]
fn each_command_has_a_man_page_and_completions() {
    let scratch = Scratch::new();
    scratch.run("man pages");
    let pages = scratch.names("pages").join(" ");
    assert_mentions(&pages, &["backplate.1", "backplate-batch.1", "backplate-pca.1"]);
    let page = String::from_utf8(scratch.read("pages/backplate-subtract.1")).unwrap();
    assert_mentions(&page, &[r"\-\-masks", r"\-\-absorb\-after"]);
    for shell in ["bash", "zsh", "fish"] {
        let script = scratch.tool(crate::support::BACKPLATE, &format!("completions {shell}"));
        assert_mentions(&String::from_utf8(script).unwrap(), &["subtract", "absorb-after"]);
    }
}

#[test]
fn the_manual_names_every_option_of_subtract() {
    let help = Scratch::new().tool(crate::support::BACKPLATE, "subtract --help");
    let help = String::from_utf8(help).unwrap();
    let words = help.split(|letter: char| !letter.is_ascii_lowercase() && letter != '-');
    let flags = Vec::from_iter(words.filter(|word| word.starts_with("--")));
    assert!(flags.len() > 40);
    let manual = include_str!("../../docs/command-line.md");
    assert_eq!(flags.iter().find(|&flag| !manual.contains(flag)), None);
}
