//! The `[guard]` table.
