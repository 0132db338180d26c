//! Finds a program's tables by its name. The index is built by the compiler.

use super::table::Program;
use super::{files, git, launchers, network, tables, tasks, text};
use crate::text::pieces;
use crate::wordlist::matches_any_glob;

/// Every table. Where two have the same name, the first that knows a call applies.
pub static GROUPS: [&[Program]; 15] = [
    text::PROGRAMS,
    files::PROGRAMS,
    git::PROGRAMS,
    launchers::PROGRAMS,
    tasks::PROGRAMS,
    network::PROGRAMS,
    tables::agents::PROGRAMS,
    tables::cloud::PROGRAMS,
    tables::containers::PROGRAMS,
    tables::credentials::PROGRAMS,
    tables::databases::PROGRAMS,
    tables::forges::PROGRAMS,
    tables::machine::PROGRAMS,
    tables::migrations::PROGRAMS,
    tables::packages::PROGRAMS,
];

const SLOTS: usize = 2048;
const EMPTY: (u8, u8) = (u8::MAX, 0);

/// A hash table with linear probing. Each slot holds a group's index and a row's. Rows with a
/// wildcard in a name are also filed under `*`.
static INDEX: [(u8, u8); SLOTS] = build();

const fn slot(name: &[u8]) -> usize {
    let (mut hash, mut at) = (0x811c_9dc5_u32, 0);
    while at < name.len() {
        hash = (hash ^ name[at] as u32).wrapping_mul(0x0100_0193);
        at += 1;
    }
    hash as usize % SLOTS
}

#[expect(clippy::cast_possible_truncation, reason = "the sizes are asserted")]
const fn build() -> [(u8, u8); SLOTS] {
    let (mut index, mut group) = ([EMPTY; SLOTS], 0);
    while group < GROUPS.len() {
        assert!(GROUPS[group].len() < 256);
        let mut row = 0;
        while row < GROUPS[group].len() {
            let mut names = GROUPS[group][row].names.as_bytes();
            while !names.is_empty() {
                let (mut length, mut is_wild) = (0, false);
                while length < names.len() && names[length] != b' ' {
                    is_wild |= names[length] == b'*';
                    length += 1;
                }
                let (name, rest) = names.split_at(length);
                let mut at = slot(if is_wild { b"*" } else { name });
                while index[at].0 != EMPTY.0 {
                    at = (at + 1) % SLOTS;
                }
                index[at] = (group as u8, row as u8);
                names = rest.trim_ascii_start();
            }
            row += 1;
        }
        group += 1;
    }
    index
}

fn near(name: &str) -> impl Iterator<Item = &'static Program> + use<> {
    let slots = (slot(name.as_bytes())..).map(|at| INDEX[at % SLOTS]);
    slots
        .take_while(|&entry| entry != EMPTY)
        .map(|(group, row)| &GROUPS[usize::from(group)][usize::from(row)])
}

/// The tables of the program that [`super::Call::program`] names.
pub fn find(name: &str) -> Vec<&'static Program> {
    let mut found: Vec<_> = near(name)
        .filter(|program| pieces(program.names, b' ').any(|known| known == name))
        .collect();
    if found.is_empty() {
        found.extend(near("*").find(|program| matches_any_glob(program.names, name)));
    }
    found
}
