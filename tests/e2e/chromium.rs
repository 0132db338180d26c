//! The report in a real browser. Its screenshots are left in `target/screenshots`.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tenter_tests::{Sandbox, journal, rig, workspace_root};

/// Only ever data.
const HOSTILE: &str = "git stash pop; git reset --hard # </code><img src=x onerror=\"document.title='ran'\"><script>document.title='ran'</script> \u{1b}[2J";

/// Chromium, driven over the pipes of its debugging protocol.
struct Browser {
    process: Child,
    replies: BufReader<ChildStdout>,
    page: Option<Value>,
    events: Vec<Value>,
}

impl Browser {
    fn start(sandbox: &Sandbox) -> Self {
        rig::isolate();
        // SAFETY: the call takes nothing and cannot fail.
        let is_root = unsafe { libc::geteuid() } == 0;
        let mut process = Command::new("sh")
            .args([
                "-c",
                r#"exec timeout 120 "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#,
                "sh",
            ])
            .arg(std::env::var("CHROMIUM").unwrap_or("chromium".into()))
            .args([
                "--headless",
                "--remote-debugging-pipe",
                "--disable-gpu",
                "--no-first-run",
                "--hide-scrollbars",
            ])
            .args([
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--disable-quic",
            ])
            .args(is_root.then_some("--no-sandbox"))
            .arg(format!(
                "--user-data-dir={}",
                sandbox.path("~/browser").display()
            ))
            .env("HOME", &sandbox.home)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let mut browser = Self {
            process,
            replies,
            page: None,
            events: Vec::new(),
        };
        let target = browser.call("Target.createTarget", &json!({ "url": "about:blank" }));
        let attached = browser.call(
            "Target.attachToTarget",
            &json!({ "targetId": target["targetId"], "flatten": true }),
        );
        browser.page = Some(attached["sessionId"].clone());
        browser
    }

    fn receive(&mut self) -> Value {
        let mut bytes = Vec::new();
        self.replies.read_until(0, &mut bytes).unwrap();
        assert_eq!(bytes.pop(), Some(0), "Chromium did not start, or has ended");
        serde_json::from_slice(&bytes).unwrap()
    }

    fn call(&mut self, method: &str, params: &Value) -> Value {
        let mut request = json!({ "id": 1, "method": method, "params": params });
        if let Some(page) = &self.page {
            request["sessionId"] = page.clone();
        }
        write!(self.process.stdin.as_ref().unwrap(), "{request}\0").unwrap();
        loop {
            let mut message = self.receive();
            if message["id"] == 1 {
                assert!(message["error"].is_null(), "{method}: {message}");
                return message["result"].take();
            }
            self.events.push(message);
        }
    }

    fn open(&mut self, url: &str) {
        self.call("Page.enable", &json!({}));
        self.call("Network.enable", &json!({}));
        self.call("Page.navigate", &json!({ "url": url }));
        while self.value("location.protocol == 'file:' && document.readyState == 'complete'")
            != true
        {
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
    }

    fn value(&mut self, expression: &str) -> Value {
        let mut reply = self.call(
            "Runtime.evaluate",
            &json!({ "expression": expression, "returnByValue": true }),
        );
        assert!(reply["exceptionDetails"].is_null(), "{expression}: {reply}");
        reply["result"]["value"].take()
    }

    fn show(&mut self, width: u32, scheme: &str) {
        self.call(
            "Emulation.setDeviceMetricsOverride",
            &json!({ "width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false }),
        );
        self.call(
            "Emulation.setEmulatedMedia",
            &json!({ "features": [{ "name": "prefers-color-scheme", "value": scheme }] }),
        );
    }

    fn save_screenshot(&mut self, name: &str) {
        let shot = self.call(
            "Page.captureScreenshot",
            &json!({ "captureBeyondViewport": true }),
        );
        let folder = workspace_root().join("target/screenshots");
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(
            folder.join(name),
            BASE64_STANDARD
                .decode(shot["data"].as_str().unwrap())
                .unwrap(),
        )
        .unwrap();
    }
}

impl Drop for Browser {
    /// It ends when its pipe closes.
    fn drop(&mut self) {
        drop(self.process.stdin.take());
        let _ = self.process.wait();
    }
}

#[test]
fn the_report_shows_its_figures_and_keeps_commands_as_text() {
    let sandbox = Sandbox::new();
    journal::fill(&sandbox, 20_000);
    sandbox.before_shell("claude", "git status");
    sandbox.before_shell("claude", HOSTILE);
    sandbox.tenter(&["report", "--sessions", "6"]).succeeded();
    let figures = sandbox.tenter(&["report", "--json"]).json();
    let url = format!("file://{}", sandbox.path("~/.tenter/report.html").display());
    let mut browser = Browser::start(&sandbox);
    browser.open(&url);

    assert_eq!(
        browser.value("document.querySelector('#events').innerText"),
        "20,002"
    );
    for (rows, listed) in [
        ("#stops tbody tr", &figures["stops"]),
        ("#latency .box", &figures["latency"]["hooks"]),
        ("#failures li", &figures["failures"]),
        ("#skills li", &figures["aborted_skills"]),
    ] {
        let shown = browser.value(&format!("document.querySelectorAll('{rows}').length"));
        assert!(
            shown != 0 && shown == listed.as_array().unwrap().len(),
            "{rows}: {shown}"
        );
    }
    let medians = browser.value(
        "[...document.querySelectorAll('.median')].map(mark => mark.getBoundingClientRect().x)",
    );
    let hooks = figures["latency"]["hooks"].as_array().unwrap().iter();
    let mut places: Vec<_> = hooks
        .map(|hook| hook["p50"].as_u64())
        .zip(medians.as_array().unwrap().iter().map(Value::as_f64))
        .collect();
    places.sort_by_key(|(median, _)| *median);
    assert!(
        places.is_sorted_by_key(|(_, place)| *place) && places[0].1 < places[places.len() - 1].1,
        "{places:?}"
    );

    let timeline = "document.querySelector('#sessions details').innerText";
    assert!(!browser.value(timeline).to_string().contains("onerror"));
    browser.value("document.querySelector('#sessions summary').click()");
    assert!(
        browser
            .value(timeline)
            .as_str()
            .unwrap()
            .contains(&HOSTILE.replace('\u{1b}', r"\u{1b}"))
    );
    assert_eq!(
        browser.value("[document.title, document.querySelectorAll('img, script').length]"),
        json!(["Tenter report", 0])
    );

    let mut backgrounds = Vec::new();
    for (width, scheme) in [(1200, "light"), (1200, "dark"), (375, "light")] {
        browser.show(width, scheme);
        browser.save_screenshot(&format!("report-{width}-{scheme}.png"));
        assert_eq!(browser.value("document.documentElement.scrollWidth"), width);
        backgrounds.push(browser.value("getComputedStyle(document.body).backgroundColor"));
    }
    assert_ne!(backgrounds[0], backgrounds[1]);
    let requests = browser
        .events
        .iter()
        .filter(|event| event["method"] == "Network.requestWillBeSent");
    assert_eq!(requests.count(), 1, "the page fetches something");
}
