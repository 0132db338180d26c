//! Programs that delete, change, copy or find files.

mod archives;
mod changes;
pub mod copy;
mod find;
mod scaffolds;

use super::table::{Program, program};

pub const PROGRAMS: &[Program] = &[
    program("rm grm unlink srm rimraf del-cli premove").function(changes::remove),
    program("rmdir").function(changes::remove_empty),
    program("shred wipe sdelete").function(changes::shred),
    program("truncate touch sponge").function(changes::rewrite),
    program("mkdir").function(changes::make_folders),
    program("dd").function(changes::dd),
    program("chmod chown chgrp chattr").function(changes::chmod),
    program("icacls cacls takeown").function(changes::icacls),
    program("patch").function(changes::patch),
    program("cmake").function(changes::cmake),
    program("venv virtualenv").function(changes::venv),
    program("ssh-keygen").function(changes::ssh_keygen),
    program("cp mv install").function(copy::posix),
    program("ln").function(copy::link),
    program("rsync scp").function(copy::sync),
    program("robocopy xcopy").function(copy::windows),
    program("find gfind").function(find::find),
    program("fd fdfind").function(find::fd),
    program("forfiles").function(find::forfiles),
    program("gzip gunzip bzip2 xz unxz").function(archives::compress),
    program("tar gtar bsdtar").function(archives::tar),
    program("zip 7z").function(archives::zip),
    program("unzip").function(archives::unzip),
    program("degit tiged giget nuxi create-*").function(scaffolds::scaffold),
];
