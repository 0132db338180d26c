//! Asks the server to turn captured prompts into memories, and tells whether it processed them all.

use serde::Deserialize;
use serde_json::json;

use super::client::Client;
use super::fault::Fault;
use super::pending::Pending;

#[derive(Deserialize)]
struct Progress {
    current_cursor: u64,
    #[serde(default)]
    high_watermark: u64,
    #[serde(default)]
    processed_source_count: u64,
    #[serde(default)]
    held_count: u64,
}

/// Succeeds only once the server's cursor has passed all that was captured before the call.
/// Gives the number of sources that it worked through.
pub fn flush(
    client: &Client,
    pending: &Pending,
    scope: &str,
    most_calls: usize,
) -> Result<u64, Fault> {
    let (mut goal, mut processed, mut held) = (None, 0_u64, false);
    for _ in 0..most_calls {
        let progress: Progress = client.post("/v1/memory/flush", &json!({ "scope_id": scope }))?;
        let goal = *goal.get_or_insert(progress.high_watermark);
        processed = processed.saturating_add(progress.processed_source_count);
        let remains = pending.remains_after(scope, progress.current_cursor)?;
        // The cursor moves past a held batch too, and later batches still wait.
        held |= progress.held_count > 0;
        if !remains && progress.current_cursor >= goal {
            return if held {
                Err(Fault::Held)
            } else {
                Ok(processed)
            };
        }
    }
    Err(if held { Fault::Held } else { Fault::Lagging })
}
