//! Commands whose effect depends on a step before them.

use tenter_lib::tool::Dialect::{Bash, Cmd};

use crate::effects::assert_rules;

#[test]
fn cmd_expands_a_line_before_its_set_runs() {
    assert_rules(
        Cmd,
        r#"files.delete-system set X=dist & del /s /q %X%\*
        files.delete-project set "out=dist" && rd /s /q "%CD%\%OUT%"
        files.delete-home    set X=%USERPROFILE%⏎set X=dist& rd /s /q %X%
        files.delete-system  if exist dist (⏎set X=dist⏎rd /s /q %X%\⏎)
        files.delete-home    set X=%USERPROFILE%& call rd /s /q %X%
        pass                 set X=dist⏎del /s /q %X%\*
        pass                 set X=dist& echo %X% & rd /s /q !X!\
        pass                 set X=build⏎set X=dist& rd /s /q %X%\
        pass                 set X=dist& rd /s /q %X%
        pass                 set X=dist& echo %X%⏎rd /s /q %X%\
        pass                 set B=main& git checkout %B%"#,
    );
}

#[test]
fn secrets_loaded_into_variables_may_be_used_and_not_shown() {
    assert_rules(
        Bash,
        r#"secrets.read source .env; echo $KEY
        secrets.read set -a; . ./.env.local; . .venv/bin/activate; printf '%s\n' "${STRIPE_SECRET_KEY:-none}"
        secrets.read export $(grep -v '^#' .env | xargs) && printenv DATABASE_URL
        secrets.read eval "$(cat .env)"; t=$API_TOKEN; bash -c "echo $t"
        secrets.read source <(cat .env); cd src; echo $DB_PASSWORD
        secrets.read set -a; source .env; env | grep STRIPE
        secrets.read source .env; env | grep -E '^(PORT|API_KEY)='
        secrets.read source .env; env | grep -A9 ^PORT=
        secrets.read source .env; env | grep '^A.*='
        pass         source .env; env | grep ^PORT=; printenv | grep -E '^(HOST|NODE_ENV)='
        pass         source .env && docker exec app env
        pass         source .env; echo $PORT $NODE_ENV $KEY_FILE $MAX_TOKENS $NEXT_PUBLIC_KEY $PWD
        pass         source .env; echo ${#KEY} ${KEY:+set}; [ -n "$KEY" ] && echo set
        pass         source .env; curl -H "Authorization: Bearer $TOKEN" https://example.com | jq .
        pass         source .env; psql "$DATABASE_URL" -c 'select 1'; PGPASSWORD=$DB_PASS pg_dump a
        pass         source .env; echo "$TOKEN" | docker login --password-stdin
        pass         set -a; source .env; env | cut -d= -f1
        secrets.read source .env; export -p
        pass         source .env; sudo -v; exec > build/log; set -e
        pass         source .env; KEY=a; echo $KEY
        pass         (source .env; make); env
        pass         source .env.example; source .venv/bin/activate; env
        secrets.read echo $KEY"#,
    );
}

#[test]
fn unpacking_gits_archive_is_a_checkout() {
    assert_rules(
        Bash,
        "git.discard git archive HEAD | tar -x
        git.discard cd /tmp && git -C ~/project archive HEAD | tar -x -C ~/project
        git.discard git archive main src | tar xf -
        git.discard git archive HEAD:src | tar -x -C src
        git.discard git archive --prefix=a/ HEAD | tar -x --strip-components 1
        git.discard git archive HEAD > /tmp/a.tar && tar -xf /tmp/a.tar
        git.discard git archive -o /tmp/a.zip HEAD && unzip -o /tmp/a.zip
        pass        git archive HEAD | tar -x -C /tmp/a; git archive HEAD | tar -x -C dist
        pass        mkdir export && git archive HEAD | tar -x -C export
        pass        git archive --prefix=old/ v1 | tar -x
        pass        git archive HEAD docs src/app.js | tar -x
        pass        git archive HEAD | tar -x docs
        pass        git archive HEAD | tar -xk; git archive HEAD | tar -t
        pass        git archive HEAD | ssh web tar -x -C /home/user/project
        pass        git stash && git archive v1 | tar -x",
    );
}

#[test]
fn neither_a_check_for_edits_nor_a_stash_elsewhere_excuses_a_discard() {
    assert_rules(
        Bash,
        "git.reset-hard git diff --quiet && git reset --hard
        git.reset-hard git diff --quiet HEAD && git add -A && git reset --hard
        git.reset-hard git diff --quiet HEAD || { echo dirty; return 1; }; git reset --hard
        git.discard    git diff --quiet && git restore --staged . && git restore .
        git.discard    git stash && git worktree remove --force ../other-project",
    );
}

#[test]
fn secrets_that_a_program_loads_are_followed_to_where_it_prints_them() {
    assert_rules(
        Bash,
        r"secrets.read node -r dotenv/config -e 'console.log(process.env)'
        secrets.read node -p process.env.STRIPE_SECRET_KEY
        secrets.read python3 -c 'load_dotenv(); print(os.environ)'
        secrets.read python3 -c 'print(dotenv_values())'
        secrets.read npx dotenv -e .env -- env
        pass         node -r dotenv/config -p process.env.PORT
        pass         npx dotenv -- npm test",
    );
}
