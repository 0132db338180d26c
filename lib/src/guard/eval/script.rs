//! Finds the calls that delete, write, read secrets or start commands in a program given to an
//! interpreter. Arguments are followed through literals, variables and the usual path helpers.

use std::collections::BTreeMap;

use crate::guard::families::files::{Change, Reach};
use crate::guard::families::{database, download};
use crate::guard::syntax::script::{Language, Token, tokens};
use crate::guard::text::{SECRET, UNKNOWN, UNSET, is_known, listed, unescape, unknown};
use crate::guard::walk::Walk;
use crate::guard::{Rule, path};
use crate::tool::Dialect;

/// The most tokens that one call's arguments are followed for, which keeps the time linear.
const REACH: usize = 96;
const FILE_MODULES: &str = "os fs fsp promises shutil Deno File FileUtils fs/promises fs-extra";

/// Judges `code` and gives what it may print.
pub fn run(walk: &mut Walk, language: Language, code: &str, argv: &[String]) -> String {
    download::check_code(walk, "the interpreter", code);
    if !walk.spend(code.len() * 4) {
        return unknown();
    }
    let tokens = tokens(code, language);
    let mut program = Program {
        walk,
        language,
        code,
        argv,
        variables: BTreeMap::new(),
        output: unknown(),
        in_memory: None,
    };
    for at in 0..tokens.len() {
        program.step(&tokens, at);
    }
    let prints = |token: &Token| matches!(token, Token::Name(name) if listed("print pprint log puts echo stdout say", name));
    if program.output.contains(SECRET) && tokens.len() > REACH && !tokens.iter().any(prints) {
        unknown()
    } else {
        program.output
    }
}

struct Program<'a, 'w> {
    walk: &'a mut Walk<'w>,
    language: Language,
    code: &'a str,
    argv: &'a [String],
    variables: BTreeMap<&'a str, String>,
    output: String,
    /// Whether the program's database is a throwaway one.
    in_memory: Option<bool>,
}

/// The tokens up to the end of the expression list that starts here.
fn extent<'t, 'a>(tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    let mut open = 0;
    let ends = |token: &Token| {
        open += nesting(token);
        open < 0 || (open == 0 && *token == Token::Symbol(b';'))
    };
    let tokens = &tokens[..tokens.len().min(REACH)];
    &tokens[..tokens.iter().position(ends).unwrap_or(tokens.len())]
}

fn nesting(token: &Token) -> i32 {
    match token {
        Token::Symbol(b'(' | b'[' | b'{') => 1,
        Token::Symbol(b')' | b']' | b'}') => -1,
        _ => 0,
    }
}

fn arguments<'t, 'a>(tokens: &'t [Token<'a>]) -> Vec<&'t [Token<'a>]> {
    let mut open = 0;
    let separates = |token: &Token| {
        open += nesting(token);
        open == 0 && *token == Token::Symbol(b',')
    };
    extent(tokens)
        .split(separates)
        .filter(|argument| !argument.is_empty())
        .collect()
}

/// The expression that a method at the end of `before` is called on.
fn receiver<'t, 'a>(before: &'t [Token<'a>]) -> &'t [Token<'a>] {
    let Some((Token::Symbol(b'.'), before)) = before.split_last() else {
        return &[];
    };
    let (mut open, mut start) = (0, before.len());
    for token in before.iter().rev().take(REACH) {
        open -= nesting(token);
        if open < 0
            || (open == 0 && matches!(token, Token::Symbol(symbol) if !b".([".contains(symbol)))
        {
            break;
        }
        start -= 1;
    }
    &before[start..]
}

impl<'a> Program<'a, '_> {
    fn step(&mut self, tokens: &[Token<'a>], at: usize) {
        let before = &tokens[..at];
        match &tokens[at..] {
            [Token::Command(text), ..] => self.shell(text),
            [
                Token::Name(_),
                Token::Symbol(b'='),
                Token::Symbol(b'=' | b'>'),
                ..,
            ] => {}
            [
                Token::Name(name),
                Token::Symbol(b'=') | Token::Name("in" | "of"),
                rest @ ..,
            ] if !matches!(before.last(), Some(Token::Symbol(b','))) => {
                let end = extent(rest)
                    .iter()
                    .position(|token| *token == Token::Symbol(b':'));
                let value = self.value(&extent(rest)[..end.unwrap_or(extent(rest).len())]);
                self.variables.insert(name, value);
            }
            // A name that is tested stands for only some of a folder's files.
            [Token::Name("if"), Token::Name(name), ..]
            | [
                Token::Name("if"),
                Token::Symbol(b'('),
                Token::Name(name),
                ..,
            ] => {
                if let Some(value) = self
                    .variables
                    .get_mut(name)
                    .filter(|value| path::name(value) == "*")
                {
                    *value = value.replace('*', &unknown());
                }
            }
            [Token::Name(name), Token::Symbol(b'('), rest @ ..] => {
                self.call(name, receiver(before), rest)
            }
            [Token::Name(name), rest @ ..] if self.language == Language::Other => {
                self.call(name, receiver(before), rest)
            }
            _ => {}
        }
    }

    fn shell(&mut self, command: &str) {
        let dialect = if self.walk.shell.places.windows {
            Dialect::Cmd
        } else {
            Dialect::Bash
        };
        self.output += &self.walk.run_shell(dialect, command, "");
    }

    fn call(&mut self, name: &str, receiver: &[Token<'a>], rest: &[Token<'a>]) {
        let module = receiver.iter().rev().find_map(|token| match token {
            Token::Name(name) | Token::Text(name, _) => Some(*name),
            _ => None,
        });
        let module = module.unwrap_or_default().trim_start_matches("node:");
        let in_files = listed(FILE_MODULES, module);
        let has = |word| extent(rest).contains(&Token::Name(word));
        match name {
            "rmtree" | "rm_rf" | "rm_r" | "remove_tree" | "remove_dir" | "remove_entry"
            | "rimraf" | "rimrafSync" | "removeSync" | "emptyDirSync" => {
                self.delete(rest, Reach::Tree);
            }
            "rmSync" | "rmdirSync" => self.delete(
                rest,
                if has("recursive") {
                    Reach::Tree
                } else {
                    Reach::File
                },
            ),
            "rm" | "rmdir" | "remove" | "delete" | "rm_f" if in_files => self.delete(
                rest,
                if has("recursive") {
                    Reach::Tree
                } else {
                    Reach::File
                },
            ),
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
            _ => self.file_call(name, module, receiver, rest),
        }
    }

    fn file_call(&mut self, name: &str, module: &str, receiver: &[Token<'a>], rest: &[Token<'a>]) {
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

    fn query(&mut self, rest: &[Token<'a>]) {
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

    fn delete(&mut self, tokens: &[Token<'a>], reach: Reach) {
        if let Some(target) = self.values(tokens).first() {
            target
                .lines()
                .for_each(|target| self.walk.delete(target, reach));
        }
    }

    fn access_first(&mut self, tokens: &[Token<'a>], mode: &str) {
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
    fn start(&mut self, rest: &[Token<'a>]) {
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

    fn start_here(&mut self, rest: &[Token<'a>]) {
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

    fn values(&mut self, tokens: &[Token<'a>]) -> Vec<String> {
        arguments(tokens)
            .into_iter()
            .map(|argument| self.value(argument))
            .collect()
    }

    /// The path or text that an expression gives. Helpers such as `join` and `Path` only put their
    /// arguments together, so the pieces are joined in the order written.
    fn value(&mut self, tokens: &[Token<'a>]) -> String {
        const TRANSPARENT: &str = "os path posix pathlib Path join joinpath resolve expanduser expandvars abspath \
            realpath absolute normpath str require File Dir expand_path process environ env ENV $ENV getenv get \
            tempfile fs sys glob await mode";
        let (mut value, mut rest, mut in_environment) = (String::new(), tokens, false);
        while let Some((token, after)) = rest.split_first() {
            rest = after;
            let piece = match *token {
                Token::Name("require") => {
                    rest = rest.get(3..).unwrap_or_default();
                    continue;
                }
                Token::Text(name, _) | Token::Name(name) if in_environment && name != "get" => {
                    in_environment = false;
                    self.walk.variable(name).concat().replace(UNSET, &unknown())
                }
                Token::Text(text, formats) => self.literal(text, formats),
                Token::Name(name)
                    if self.variables.contains_key(name)
                        && !(name == "path"
                            && rest.first() == Some(&Token::Symbol(b'.'))
                            && value.is_empty()
                            && self.language == Language::JavaScript) =>
                {
                    self.variables[name].clone()
                }
                Token::Name("home" | "homedir") => self.walk.shell.places.home.clone(),
                Token::Name("cwd" | "getcwd" | "pwd" | "__dirname") => {
                    self.walk.shell.cwd.to_string()
                }
                Token::Name("tmpdir" | "gettempdir") => self.walk.shell.places.temps[0].clone(),
                Token::Name("mkdtemp" | "mkdtempSync") => return self.walk.temp_file(),
                Token::Name("parent") => {
                    path::parent(&self.walk.resolve(&std::mem::take(&mut value))).into()
                }
                Token::Name("argv") => return self.argv.first().cloned().unwrap_or_else(unknown),
                Token::Name("rglob") => "/**/".into(),
                Token::Name("iterdir") => "/*".into(),
                Token::Name("glob" | "joinpath") if !value.is_empty() => "/".into(),
                Token::Name(name) if listed(TRANSPARENT, name) => {
                    in_environment |= listed("environ env $ENV getenv", name);
                    continue;
                }
                Token::Symbol(b',') if matches!(tokens, [Token::Symbol(b'[' | b'('), ..]) => {
                    "\n".into()
                }
                Token::Symbol(b',' | b'/') => "/".into(),
                Token::Name(_) | Token::Command(_) => return value + &unknown(),
                Token::Symbol(_) => continue,
            };
            if !self.walk.spend(piece.len()) {
                break;
            }
            value += &piece;
        }
        value
    }

    fn literal(&self, text: &str, formats: bool) -> String {
        let mut plain = if path::is_windows(text) {
            text.replace("\\\\", "\\")
        } else {
            unescape(text)
        };
        if formats && plain.len() < 512 {
            let mut pieces = plain.split(['{', '}']);
            let mut filled = String::new();
            while let Some(text) = pieces.next() {
                let name = pieces.next();
                filled += if name.is_some() {
                    text.trim_end_matches(['$', '#'])
                } else {
                    text
                };
                match name.map(|name| self.variables.get(name).filter(|value| value.len() < 512)) {
                    Some(Some(value)) => filled += value,
                    Some(None)
                        if name
                            .is_some_and(|name| name.contains("home") || name.contains("HOME")) =>
                    {
                        filled = filled.trim_end_matches("$ENV").to_owned()
                            + &self.walk.shell.places.home;
                    }
                    Some(None) => filled.push(UNKNOWN),
                    None => {}
                }
            }
            plain = filled;
        }
        match plain
            .strip_prefix('~')
            .or_else(|| plain.strip_prefix("$HOME"))
        {
            Some(rest) if is_known(rest) || rest.starts_with('/') => {
                [&self.walk.shell.places.home, rest].concat()
            }
            _ => plain,
        }
    }
}
