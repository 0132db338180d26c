//! What the model was sent, read the same way whichever API carried it.

use serde_json::Value;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Lane {
    Main,
    Marked(String),
    Compaction,
    /// Titles and the like.
    Housekeeping,
}

pub struct Request {
    pub(in crate::rig) lane: Lane,
    pub body: Value,
}

impl Request {
    /// Every string that the model reads: system text and the conversation, but no tool definitions.
    pub fn text(&self) -> String {
        let system = ["system", "instructions", "systemInstruction"].map(|key| &self.body[key]);
        strings(system.into_iter().chain(self.messages()))
    }

    /// What came after the model's own last reply: a tool's result, a prompt, a hook's text.
    pub fn news(&self) -> String {
        let messages = self.messages();
        let start = messages
            .iter()
            .rposition(is_the_models)
            .map_or(0, |index| index + 1);
        strings(&messages[start..])
    }

    /// Asserts that [`Self::text`] holds `wanted`.
    #[track_caller]
    pub fn assert_has(&self, wanted: &str) -> &Self {
        assert!(
            self.text().contains(wanted),
            "no {wanted:?} in the request, which ends\n{}",
            self.tail(4000)
        );
        self
    }

    #[track_caller]
    pub fn assert_lacks(&self, unwanted: &str) -> &Self {
        assert!(
            !self.text().contains(unwanted),
            "{unwanted:?} is in the request, which ends\n{}",
            self.tail(4000)
        );
        self
    }

    /// Asserts that [`Self::news`] holds `wanted`.
    #[track_caller]
    pub fn assert_told(&self, wanted: &str) -> &Self {
        assert!(
            self.news().contains(wanted),
            "no {wanted:?} since the last reply; the request ends\n{}",
            self.tail(4000)
        );
        self
    }

    /// The word after the last `lead`, such as the code in `tenter allow CODE`.
    #[track_caller]
    pub fn word_after(&self, lead: &str) -> String {
        let text = self.assert_has(lead).text();
        let rest = text.rsplit(lead).next().unwrap_or_default().trim_start();
        rest.chars()
            .take_while(|c| c.is_alphanumeric() || "-_".contains(*c))
            .collect()
    }

    pub(in crate::rig) fn tail(&self, bytes: usize) -> String {
        let text = self.text();
        text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..].into()
    }

    /// What users and parent agents said, without tool results.
    pub(super) fn user_text(&self) -> String {
        let said = self
            .messages()
            .iter()
            .filter(|message| message["role"] == "user" || message["type"] == "agent_message")
            .map(|message| message.get("parts").unwrap_or(&message["content"]))
            .flat_map(|content| {
                content
                    .as_array()
                    .map_or(std::slice::from_ref(content), Vec::as_slice)
            })
            .filter(|part| part["type"] != "tool_result" && part.get("functionResponse").is_none());
        strings(said)
    }

    pub(super) fn offers_tools(&self) -> bool {
        let lists_tools = |holder: &Value| {
            holder["tools"]
                .as_array()
                .is_some_and(|tools| !tools.is_empty())
        };
        // Codex lists its tools as an input item, also when it wants a title in a fixed format.
        self.body.pointer("/text/format").is_none()
            && (lists_tools(&self.body) || self.messages().iter().any(lists_tools))
    }

    fn messages(&self) -> &[Value] {
        ["messages", "input", "contents"]
            .iter()
            .find_map(|key| self.body[key].as_array())
            .map_or(&[], Vec::as_slice)
    }
}

fn is_the_models(message: &Value) -> bool {
    matches!(message["role"].as_str(), Some("assistant" | "model"))
        || matches!(
            message["type"].as_str(),
            Some("function_call" | "custom_tool_call")
        )
}

fn strings<'a>(values: impl IntoIterator<Item = &'a Value>) -> String {
    fn collect<'a>(value: &'a Value, found: &mut Vec<&'a str>) {
        const NOT_PROSE: [&str; 5] = ["tools", "type", "role", "id", "cache_control"];
        match value {
            Value::String(text) => found.push(text),
            Value::Array(items) => items.iter().for_each(|item| collect(item, found)),
            Value::Object(fields) => fields
                .iter()
                .filter(|(key, _)| !NOT_PROSE.contains(&key.as_str()))
                .for_each(|(_, field)| collect(field, found)),
            _ => {}
        }
    }
    let mut found = Vec::new();
    for value in values {
        collect(value, &mut found);
    }
    found.join("\n")
}
