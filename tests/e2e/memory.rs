//! Memory in real hosts.
