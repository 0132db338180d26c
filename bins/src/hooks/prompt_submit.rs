#![no_main]

tenter_lib::hook!(PromptSubmit, tenter_lib::events::prompt_submit::handle);
