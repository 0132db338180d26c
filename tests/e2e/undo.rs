//! Calls that destroy work really run, and `tenter undo` brings back the same bytes.

use tenter_tests::in_hosts;
use tenter_tests::rig::{self, Agent, Host, edit, read, say, shell, write};
use tenter_tests::session::Session;

/// Each on a file of its own. Codex itself refuses `rm -f`.
const ROUTES: [&str; 8] = [
    "git checkout -- index.js",
    "git show HEAD:a.js > a.js",
    "sed -i '/MINE/d' readme.md",
    "echo new > notes.txt",
    "cp template.js b.js",
    "rm new.js",
    "rm models/*.zip",
    "node format.js",
];

in_hosts!(every_route_is_taken_back: all);
fn every_route_is_taken_back(host: Host) {
    let sandbox = rig::sandbox();
    let user = Session::new(&sandbox);
    sandbox.write(
        "format.js",
        "for (const f of ['c.js', '.env']) require('fs').writeFileSync(f, 'formatted');\n",
    );
    user.by_hand(
        r"for f in index.js a.js b.js c.js readme.md template.js; do echo $f > $f; done; git add .; git commit -qm files
          mkdir models; printf 'MINE é\r\n' | tee -a index.js a.js b.js c.js readme.md notes.txt new.js draft.md .env models/1.zip",
    );
    let agent = Agent::wired(host, &sandbox);
    let before = user.tree();
    let overwrite = match host {
        // Its tool for new files refuses one that exists.
        Host::Copilot => edit("draft.md", "MINE é", "rewritten"),
        _ => write("draft.md", "rewritten\n"),
    };
    let by_tool = [read("draft.md"), overwrite, say("Done.")];
    let turn = agent.prompt("Tidy up.", ROUTES.map(shell).into_iter().chain(by_tool));

    turn.last()
        .assert_has("reverted uncommitted work in index.js");
    let points = user.points();
    assert_eq!(points.len(), ROUTES.len() + 1, "{points:#?}\n{turn}");
    for point in &points {
        assert!(
            point["is_late"] == false && point["prompt"].as_str().unwrap().contains("Tidy up."),
            "{point}"
        );
        user.undo(&[point["id"].as_str().unwrap(), "--yes"])
            .succeeded();
    }
    assert_eq!(user.tree(), before);
}
