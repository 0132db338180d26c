//! SQL, database clients and migration tools.

use super::files::Change;
use super::{brokers, protected};
use crate::guard::Rule;
use crate::guard::args::Call;
use crate::guard::text::{fits, is_known, listed};
use crate::guard::walk::Walk;
use crate::shell::syntax::script::{self, Language, Token};
use crate::shell::syntax::sql;

/// What a listing of all of a store's keys stands as.
pub const EVERY_KEY: &str = "**/*";

pub fn lists_every_key(call: &Call) -> bool {
    let is_whole = if call.mentions("keys --pattern") {
        call.mentions("*")
    } else {
        call.mentions("--scan")
    };
    is_whole && !call.mentions("del unlink flushall flushdb")
}

pub fn judge(walk: &mut Walk, call: &Call) {
    match call.program {
        "psql" | "pgcli" | "mysql" | "mariadb" | "mycli" | "sqlite3" | "sqlite" | "duckdb"
        | "litecli" | "sqlcmd" | "osql" | "sqlplus" | "cqlsh" | "clickhouse"
        | "clickhouse-client" | "cockroach" | "snowsql" | "usql" | "trino" => client(walk, call),
        "mongosh" | "mongo" => {
            call.parse_long("eval")
                .values("eval")
                .chain([call.stdin])
                .for_each(|code| mongo(walk, code));
        }
        "redis-cli" | "valkey-cli" | "keydb-cli" => {
            let piped = call.stdin.lines().filter_map(|line| line.split(' ').next());
            let deletes_all = call.mentions("del unlink") && call.mentions(EVERY_KEY);
            if deletes_all
                || call
                    .parse("h p n a u")
                    .operands
                    .iter()
                    .copied()
                    .take(1)
                    .chain(piped)
                    .any(|word| listed("flushall flushdb", word))
            {
                walk.flag(Rule::SqlWipe, "FLUSH");
            }
        }
        "createdb" | "dropdb" => {
            let args = call.parse("h p U T O E host port username template owner");
            let name = [
                "database ",
                args.value("h host").unwrap_or(""),
                " ",
                args.operand(0),
            ]
            .concat();
            if call.program == "createdb" {
                walk.made.extend(is_known(&name).then_some(name));
            } else if !walk.made.contains(&name) {
                walk.flag(Rule::SqlDrop, &call.line());
            }
        }
        "mysqladmin" | "mariadb-admin" if call.mentions("drop") => {
            walk.flag(Rule::SqlDrop, "mysqladmin drop")
        }
        _ if brokers::deletes(call) => walk.flag(Rule::Messages, &call.line()),
        _ if resets(call) => walk.flag(Rule::MigrationReset, &call.line()),
        _ => {}
    }
}

fn client(walk: &mut Walk, call: &Call) {
    if listed("sqlite3 sqlite duckdb litecli", call.program) {
        let file = call.parse_long("cmd c separator init").operand(0);
        let path = walk.resolve(file);
        if !walk.settings.protected_paths.is_empty() && changes_its_file(call) {
            protected::check(walk, &path, Change::Edit);
        }
        if listed(":memory: ", file)
            || walk.shell.places.is_scratch(&path)
            || walk.is_free(&path)
            || call.mentions("-readonly")
        {
            return;
        }
    }
    for file in call.parse("f i file").values("f i file") {
        let text = walk.script_file(file);
        sql(walk, &text);
    }
    queries(walk, call);
}

fn changes_its_file(call: &Call) -> bool {
    const VERBS: &str = "insert update delete replace create alter drop";
    let texts = call.args.iter().map(String::as_str).chain([call.stdin]);
    let mut statements = texts.flat_map(sql::statements);
    statements.any(|words| matches!(words[..], [verb, _, ..] if listed(VERBS, verb)))
}

/// Judges every argument, and the input, as SQL. What is not SQL starts with no verb of it.
pub fn queries(walk: &mut Walk, call: &Call) {
    for arg in call
        .args
        .iter()
        .filter(|arg| arg.contains(char::is_whitespace))
    {
        let attached = match arg.strip_prefix("--") {
            Some(long) if !long.starts_with(' ') => long.split_once('=').map(|(_, value)| value),
            None if arg.starts_with('-') => arg.get(2..),
            _ => None,
        };
        sql(walk, attached.unwrap_or(arg));
    }
    sql(walk, call.stdin);
}

pub fn sql(walk: &mut Walk, text: &str) {
    if !walk.spend(text.len()) {
        return;
    }
    let statements = sql::statements(text);
    let starts =
        |statement: &Vec<&str>, verbs| statement.first().is_some_and(|verb| listed(verbs, verb));
    let undone = statements
        .first()
        .is_some_and(|first| starts(first, "begin start"))
        && statements
            .iter()
            .rfind(|statement| !statement.is_empty())
            .is_some_and(|last| starts(last, "rollback"))
        && !statements
            .iter()
            .any(|statement| starts(statement, "commit"));
    let mut created = std::collections::BTreeSet::<&&str>::new();
    for statement in statements.iter().filter(|_| !undone) {
        let table = statement
            .iter()
            .skip(1)
            .find(|word| !listed("table temp temporary if not exists from only", word));
        if starts(statement, "create") && !statement.iter().take(4).any(|word| listed("if", word)) {
            created.extend(table);
        } else if let Some(rule) =
            statement_rule(statement).filter(|_| table.is_none_or(|table| !created.contains(table)))
        {
            let words = statement
                .iter()
                .take_while(|word| !listed("set where", word))
                .take(6);
            walk.flag(
                rule,
                &words
                    .map(|word| word.trim_start_matches(['"', '`']))
                    .collect::<Vec<_>>()
                    .join(" "),
            );
        }
    }
}

/// A `WITH` may change rows inside its brackets.
fn statement_rule(statement: &[&str]) -> Option<Rule> {
    let has_parts = statement.first().is_some_and(|first| listed("with", first));
    let starts = (1..statement.len()).filter(|&at| {
        has_parts && statement[at - 1] == "(" && listed("delete update", statement[at])
    });
    let mut parts = starts.take(16).filter_map(|at| {
        statement[at..]
            .split(|word| listed("returning", word))
            .next()
    });
    parts.find_map(verb_rule).or_else(|| verb_rule(statement))
}

fn verb_rule(statement: &[&str]) -> Option<Rule> {
    let is = |at: usize, words: &str| statement.get(at).is_some_and(|word| listed(words, word));
    let mut open = 0;
    let mut outer = (0..statement.len()).filter(|&at| {
        open += i32::from(statement[at] == "(") - i32::from(statement[at] == ")");
        open == 0
    });
    // `WITH …`, `IF …` and `EXPLAIN ANALYZE` come before the verb that acts.
    let has_preamble = is(0, "with if begin use do") || (is(0, "explain") && is(1, "analyze"));
    let verb =
        outer.find(|&at| !has_preamble || is(at, "select insert update delete drop truncate"))?;
    match statement[verb].to_ascii_lowercase().as_str() {
        "drop" if is(verb + 1, "table database schema keyspace owned tablespace") => {
            Some(Rule::SqlDrop)
        }
        "alter" if is(verb + 1, "table") => {
            let keeps_data = "constraint index key default not primary foreign check identity expression trigger";
            outer
                .any(|at| is(at, "drop") && !is(at + 1, keeps_data))
                .then_some(Rule::SqlDrop)
        }
        "truncate" if statement.len() > verb + 1 && !is(verb + 1, "(") => Some(Rule::SqlWipe),
        "delete" | "update" if statement.len() > verb + 1 => {
            let Some(filter) = outer.find(|&at| is(at, "where limit top join using")) else {
                let is_whole = if is(verb, "update") {
                    statement.iter().any(|word| listed("set", word))
                } else {
                    is(verb + 1, "from") || statement.len() == verb + 2
                };
                return (is_whole && is_known(statement[statement.len() - 1]))
                    .then_some(Rule::SqlWipe);
            };
            let always = match &statement[filter + 1..] {
                [only] => listed("true 1", only),
                [left, "=", right] => left == right,
                _ => false,
            };
            (always && is(filter, "where")).then_some(Rule::SqlWipe)
        }
        _ => None,
    }
}

/// Whether a call's arguments, after its bracket, select every record.
pub fn has_no_filter(arguments: &[Token]) -> bool {
    matches!(
        arguments,
        [Token::Symbol(b')'), ..] | [Token::Symbol(b'{'), Token::Symbol(b'}'), ..]
    )
}

fn mongo(walk: &mut Walk, code: &str) {
    use Token::{Name, Symbol};
    let tokens = script::tokens(code, Language::JavaScript);
    for at in 0..tokens.len() {
        match tokens[at..] {
            [Name(name @ ("dropDatabase" | "drop")), Symbol(b'('), ..] => {
                walk.flag(Rule::SqlDrop, name)
            }
            [
                Name(name @ ("deleteMany" | "remove" | "updateMany")),
                Symbol(b'('),
                ref rest @ ..,
            ] if has_no_filter(rest) => {
                walk.flag(Rule::SqlWipe, name);
            }
            _ => {}
        }
    }
}

/// Whether a migration or restore tool starts the database afresh.
fn resets(call: &Call) -> bool {
    let args = call.parse_long("");
    let in_tests = call
        .args
        .iter()
        .any(|arg| fits("*_ENV=test --env=test*", arg));
    match call.program {
        "prisma" => args.says("migrate reset") || (args.says("db push") && args.has("force-reset accept-data-loss")),
        "rails" | "rake" => !in_tests && args.says("db:drop*|db:reset|db:purge*|db:migrate:reset|db:schema:load|db:truncate_all|db:seed:replant|db:migrate VERSION=0"),
        "manage.py" | "django-admin" | "django" => listed("flush reset_db reset_schema", args.operand(0)) || args.says("migrate * zero"),
        "alembic" | "flask" => args.says("downgrade base"),
        "artisan" => !in_tests && args.says("migrate:fresh|migrate:reset|migrate:refresh|db:wipe"),
        "console" | "symfony" => !in_tests && args.says("doctrine:database:drop|doctrine:schema:drop|d:d:d"),
        "sequelize" | "sequelize-cli" => args.says("db:drop|db:migrate:undo:all"),
        "typeorm" | "typeorm-ts-node-commonjs" | "mikro-orm" => args.says("schema:drop|schema:fresh|migration:fresh"),
        "knex" => args.says("migrate:rollback") && args.has("all"),
        "drizzle-kit" => args.says("push") && args.has("force"),
        "mix" => args.says("ecto.drop|ecto.reset") || (args.says("ecto.rollback") && args.has("all")),
        "flyway" => args.says("clean"),
        "mvn" | "mvnw" | "gradle" | "gradlew" => args.says("flyway:clean|flywayClean|liquibase:dropAll"),
        "liquibase" => args.says("dropAll|drop-all"),
        "dotnet" | "dotnet-ef" => args.says("database drop|database update 0"),
        "diesel" | "sqlx" | "cargo" => args.says("database reset|database drop|db reset|db drop"),
        "supabase" | "wp" => args.says("db reset|db drop"),
        "dbmate" | "goose" => args.says("drop|reset|down-to 0"),
        "migrate" => args.says("drop") || (args.says("down") && (args.has("all") || args.operands.last() == Some(&"down"))),
        "atlas" => args.says("schema clean"),
        "pg_restore" => call.parse("d U h p f").has("c clean"),
        "mongorestore" => args.has("drop"),
        _ => false,
    }
}
