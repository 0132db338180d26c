//! Refs, revisions and config, in each way that git stores them.

use tenter_lib::repo::global_config;

use crate::Scratch;

const FORMATS: [&str; 3] = ["", "--object-format=sha256", "--ref-format=reftable"];

#[test]
fn a_revision_names_the_commit_that_git_names() {
    for format in FORMATS {
        let scratch = Scratch::new(format);
        scratch.sh(
            "for n in 1 2 3; do mkdir d$n; echo $n > d$n/f; git add .; git commit -qm $n; done
             git tag -am v1 v1 HEAD~2; git checkout -qb side HEAD~; touch s; git add s; git commit -qm s
             git checkout -q main; git merge -q --no-edit side; git remote add origin none
             git update-ref refs/remotes/origin/main HEAD~; git branch -qu origin/main
             seq 400 | sed 's|.*|create refs/heads/many/& HEAD~2|' | git update-ref --stdin
             git branch gone; git gc -q; git branch -qD gone; echo wip > s; git stash -q",
        );
        let short = scratch.sh("git rev-parse --short HEAD~");
        let repo = scratch.repo();
        let revisions = "HEAD @ main side v1 v1^{} HEAD~2 HEAD^2 HEAD^^ main^2~ HEAD^0 origin/main @{u} stash@{0} \
            refs/heads/side many/399 gone HEAD~9 HEAD^3 d1 ../x config abcdef";
        for revision in revisions.split_whitespace().chain([short.trim()]) {
            let gits = scratch.sh(&format!(
                "git rev-parse -q --verify '{revision}^{{commit}}' || true"
            ));
            let ours = repo.resolve(revision).map(|id| id.to_string());
            assert_eq!(ours.unwrap_or_default(), gits.trim(), "{format} {revision}");
        }
        assert_eq!(
            repo.paths_differing_from_head("v1").unwrap(),
            ["d2/f", "d3/f", "s"]
        );
        assert_eq!(repo.head().branch.as_deref(), Some("main"));
        assert!(repo.has_branch_or_tag("v1") && !repo.has_branch_or_tag("many"));
        assert_eq!((repo.branches().len(), repo.stashes().len()), (402, 1));
    }
}

#[test]
fn commits_are_pushed_once_a_remote_ref_holds_them() {
    for format in FORMATS {
        let scratch = Scratch::new(format);
        let after = |script| {
            scratch.sh(script);
            scratch.repo().has_unpushed_commits()
        };
        assert!(!after("true"));
        assert!(after(
            "for n in 1 2 3; do git commit -qm $n --allow-empty; done"
        ));
        assert!(!after(
            "git update-ref refs/remotes/origin/main HEAD; git branch old HEAD~2"
        ));
        assert!(after(
            "git checkout -q --detach; git commit -qm 4 --allow-empty"
        ));
    }
}

#[test]
fn config_comes_from_every_file_in_gits_order() {
    let scratch = Scratch::new("");
    scratch.sh(
        r#"mkdir -p ~/.config/git; git config -f ~/.config/git/config alias.x xdg
           git config -f ~/.gitconfig alias.co global; git config -f ~/.gitconfig include.path '~/more'
           git config -f ~/more alias.nuke '!git reset --hard; echo "done"'
           git config -f ~/.gitconfig 'includeIf.gitdir:repo/.path' work; git config -f ~/work alias.w work
           git config alias.co local"#,
    );
    let repo = scratch.repo();
    for key in ["alias.x", "alias.co", "alias.NUKE", "alias.w", "alias.none"] {
        let gits = scratch.sh(&format!("git config {key} || true"));
        assert_eq!(repo.config(key).unwrap_or_default(), gits.trim(), "{key}");
    }
    assert_eq!(repo.config("no section"), None);
    assert_eq!(global_config(&scratch.env(), "alias.co").unwrap(), "global");
}

#[test]
fn a_linked_worktree_has_its_own_head() {
    for format in FORMATS {
        let scratch = Scratch::new(format);
        scratch.sh("git commit -qm 1 --allow-empty; git worktree add -q trees/fix");
        let linked = scratch.repo_at("trees/fix/not/there");
        assert!(linked.is_linked_worktree() && linked.has_branch_or_tag("main"));
        assert_eq!(linked.head().branch.as_deref(), Some("fix"));
        assert_eq!(scratch.repo().linked_worktrees(), [linked.root()]);
    }
}
