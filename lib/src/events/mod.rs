//! One file per event: which features run, in what order, and what one hands to the next.

pub mod derived;
pub mod guarding;
mod judging;
pub mod notification;
pub mod own_hooks;
pub mod permission_denied;
pub mod permission_request;
pub mod plans;
pub mod post_tool_use;
pub mod post_tool_use_failure;
pub mod pre_compact;
pub mod pre_tool_use;
pub mod prompt_submit;
pub mod session_end;
pub mod session_start;
pub mod stop;
pub mod stop_failure;
mod stop_texts;
pub mod subagent_start;
pub mod subagent_stop;
