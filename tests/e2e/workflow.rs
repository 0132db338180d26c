//! Workflow in real hosts.
