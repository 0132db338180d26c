//! The calls that delete, write, read secrets, run SQL or start commands.

use super::Program;
use super::spans::{arguments, extent};
use crate::guard::Rule;
use crate::guard::families::database;
use crate::guard::families::files::{Change, Reach};
use crate::guard::text::{SECRET, listed, unescape, unknown};
use crate::shell::syntax::script::{Language, Token};
use crate::tool::Dialect;

const FILE_MODULES: &str =
    "os fs fsp promises shutil Deno File FileUtils fs/promises fs-extra graceful-fs";

/// Whether a model's deleting method is called with no condition.
fn takes_every_record(name: &str, receiver: &[Token], rest: &[Token]) -> bool {
    use Token::Name;
    match (name, receiver) {
        ("deleteMany", _) => database::has_no_filter(rest),
        ("delete", _) => matches!(receiver, [.., Name("objects"), _, Name("all"), _, _]),
        (_, [Name(model)] | [Name(model), _, Name("all")]) => model.starts_with(char::is_uppercase),
        _ => false,
    }
}

impl Program<'_, '_> {
    pub(super) fn shell(&mut self, command: &str) {
        let dialect = if self.walk.shell.places.windows {
            Dialect::Cmd
        } else {
            Dialect::Bash
        };
        self.output += &self.walk.run_shell(dialect, command, "");
    }

    pub(super) fn call(&mut self, name: &str, receiver: &[Token], rest: &[Token]) {
        let module = receiver.iter().rev().find_map(|token| match token {
            Token::Name(name) | Token::Text(name, _) => Some(*name),
            _ => None,
        });
        let (module, name) = self.imports.resolve(module, name);
        let module = module.trim_start_matches("node:");
        let in_files = listed(FILE_MODULES, module);
        let has = |word| extent(rest).contains(&Token::Name(word));
        let reach = || Reach::of(has("recursive"));
        match name {
            "rmtree" | "rm_rf" | "rm_r" | "remove_tree" | "remove_dir" | "remove_entry"
            | "rimraf" | "rimrafSync" | "removeSync" | "emptyDirSync" => {
                self.delete(rest, Reach::Tree);
            }
            "rmSync" | "rmdirSync" => self.delete(rest, reach()),
            "rm" | "rmdir" | "remove" | "delete" | "rm_f" if in_files => self.delete(rest, reach()),
            "unlink" | "unlinkSync" => self.delete(
                if in_files || receiver.is_empty() {
                    rest
                } else {
                    receiver
                },
                Reach::File,
            ),
            "system" | "popen" | "execSync" | "execFileSync" | "spawnSync" | "shell_exec"
            | "passthru" | "check_output" | "check_call" | "Popen" | "getoutput" => {
                self.start(rest);
            }
            "run" | "call" | "exec" | "spawn" | "execFile"
                if listed("subprocess sp child_process cp", module) =>
            {
                self.start(rest)
            }
            "exec" | "eval" if receiver.is_empty() => {
                if ["urlopen", "requests", "httpx", "fetch"]
                    .into_iter()
                    .any(has)
                {
                    self.walk.flag(Rule::DownloadRun, name);
                } else if self.language != Language::Python {
                    self.start(rest);
                }
            }
            "execute" | "executescript" | "exec" | "query" | "raw" | "$executeRawUnsafe"
            | "exec_driver_sql" => self.query(rest),
            "drop_all" | "dropDatabase" | "drop_database" | "flushall" | "flushdb"
                if !self.is_throwaway() =>
            {
                self.walk.flag(Rule::SqlDrop, name)
            }
            "delete_bucket"
            | "deleteBucket"
            | "DeleteBucketCommand"
            | "remove_bucket"
            | "delete_objects"
            | "deleteObjects"
            | "DeleteObjectsCommand"
            | "delete_blobs"
            | "delete_container"
            | "delete_table"
            | "delete_db_instance"
            | "delete_db_cluster"
                if self.uses_sdk() =>
            {
                self.walk.flag(Rule::CloudDelete, name)
            }
            "delete" | "deleteFiles" | "batch_delete" if self.is_bucket(receiver, rest) => {
                self.walk.flag(Rule::CloudDelete, name)
            }
            "deleteMany" | "delete" | "delete_all" | "destroy_all"
                if takes_every_record(name, receiver, rest) && !self.is_throwaway() =>
            {
                self.walk.flag(Rule::SqlWipe, name)
            }
            _ => self.file_call(name, module, receiver, rest),
        }
    }

    fn file_call(&mut self, name: &str, module: &str, receiver: &[Token], rest: &[Token]) {
        match name {
            "open" => {
                let mut args = self.values(rest).into_iter();
                let file = if receiver.is_empty() || listed("io codecs File", module) {
                    args.next().unwrap_or_default()
                } else {
                    self.value(receiver)
                };
                self.access(&file, &args.next().unwrap_or_default());
            }
            "write_text" | "write_bytes" | "read_text" | "read_bytes" => {
                let file = self.value(receiver);
                self.access(&file, &name[..1]);
            }
            "writeFileSync" | "writeFile" | "writeTextFile" | "file_put_contents"
            | "truncateSync" => self.access_first(rest, "w"),
            "appendFileSync" | "appendFile" => self.access_first(rest, "a"),
            "readFileSync" | "readFile" | "readTextFile" | "file_get_contents"
            | "dotenv_values" => self.access_first(rest, "r"),
            "read" | "write" if module == "File" => self.access_first(rest, &name[..1]),
            "move" | "rename" | "renameSync" | "replace" | "copy" | "copyfile" | "copyFileSync"
                if listed(FILE_MODULES, module) =>
            {
                if let [from, to, ..] = &self.values(rest)[..] {
                    crate::guard::programs::copy::transfer(
                        self.walk,
                        &[from, to],
                        !name.starts_with("copy"),
                        false,
                    );
                }
            }
            "chdir" => {
                let folder = self.values(rest).concat();
                self.walk.change_folder(&folder);
            }
            _ => {}
        }
    }

    fn is_throwaway(&mut self) -> bool {
        *self.in_memory.get_or_insert_with(|| {
            [":memory:", "tempfile", "/tmp/", "test.db", "test.sqlite"]
                .iter()
                .any(|sign| self.code.contains(sign))
        })
    }

    fn query(&mut self, rest: &[Token]) {
        if let Some(Token::Text(text, _)) = extent(rest)
            .iter()
            .find(|token| matches!(token, Token::Text(..)))
            && !extent(rest).contains(&Token::Symbol(b'+'))
            && !self.is_throwaway()
        {
            let texts = extent(rest).iter().map_while(|token| {
                if let Token::Text(text, _) = token {
                    Some(*text)
                } else {
                    None
                }
            });
            let joined: String = texts.collect();
            database::sql(
                self.walk,
                &unescape(if joined.is_empty() { text } else { &joined }),
            );
        }
    }

    fn delete(&mut self, tokens: &[Token], reach: Reach) {
        if let Some(target) = self.values(tokens).first() {
            target
                .lines()
                .for_each(|target| self.walk.delete(target, reach));
        }
    }

    fn access_first(&mut self, tokens: &[Token], mode: &str) {
        if let Some(file) = self.values(tokens).first() {
            self.access(file, mode);
        }
    }

    fn access(&mut self, file: &str, mode: &str) {
        match mode.as_bytes().first() {
            Some(b'w') => self.walk.write(file, Change::Replace(&unknown())),
            Some(b'a' | b'x') => self.walk.write(file, Change::Append(&unknown())),
            _ if mode.contains('+') => self.walk.write(file, Change::Edit),
            _ if self.walk.read(file).contains(SECRET) => self.output.push(SECRET),
            _ => {}
        }
    }

    /// A command as one string, or as a program and a list of arguments.
    fn start(&mut self, rest: &[Token]) {
        let before = self.walk.shell.cwd.clone();
        let options = extent(rest);
        if let Some(at) = options
            .windows(2)
            .position(|pair| matches!(pair, [Token::Name("cwd"), Token::Symbol(b'=' | b':')]))
        {
            let folder = self
                .values(&options[at + 2..])
                .into_iter()
                .next()
                .unwrap_or_else(unknown);
            self.walk.change_folder(&folder);
        }
        self.start_here(rest);
        self.walk.shell.cwd = before;
    }

    fn start_here(&mut self, rest: &[Token]) {
        let mut argv = Vec::new();
        let mut is_list = false;
        for argument in arguments(rest) {
            match argument {
                [Token::Symbol(b'['), items @ ..] => {
                    is_list = true;
                    argv.append(&mut self.values(items));
                }
                [Token::Name(_), Token::Symbol(b'='), ..] | [Token::Symbol(b'{'), ..] => break,
                _ => argv.push(self.value(argument)),
            }
        }
        match &argv[..] {
            [line] if !is_list => self.shell(line),
            _ => self.output += &self.walk.run(&argv, ""),
        }
    }
}
