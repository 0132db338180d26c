//! Programs that run another command or a piece of code.

mod interpreters;
mod managers;
mod shells;
mod wrappers;
mod xargs;

pub use interpreters::run_file;
pub use managers::run_managed;
pub use wrappers::start;
pub use xargs::run_filled;

use super::table::{Program, program};

pub const PROGRAMS: &[Program] = &[
    program("sh bash zsh dash ksh ash fish csh tcsh").function(shells::posix),
    program("powershell pwsh").function(shells::powershell),
    program("cmd").function(shells::cmd),
    program("wsl").function(shells::wsl),
    program("python python3 py pypy pypy3 node nodejs tsx ts-node ruby perl php python[23].* php[0-9]* perl5*")
        .function(interpreters::interpreter),
    program("deno bun").function(interpreters::javascript_runtime),
    program("manage.py django-admin rails").function(interpreters::framework_console),
    program("sudo doas gsudo pkexec run0 env cross-env command nohup builtin setsid unbuffer busybox chronic \
        caffeinate winpty noglob fakeroot shx torsocks proxychains corepack exec time nice ionice stdbuf strace \
        ltrace xvfb-run sshpass systemd-run timeout gtimeout taskset chrt chroot dotenv dotenv-cli env-cmd npx \
        bunx pnpx uvx arch rtk")
        .function(wrappers::wrapper),
    program("su runuser flock script watch nix-shell npx concurrently tmux screen at hyperfine entr watchexec")
        .function(wrappers::with_shell),
    program("xargs parallel").function(xargs::xargs),
    program("uv poetry pipenv pdm hatch rye pipx conda mamba micromamba pixi railway heroku doppler op dotenvx \
        infisical mise bundle asdf rbenv pyenv direnv aws-vault composer lerna nx")
        .function(managers::manager),
];
