//! Recovery in real hosts.
