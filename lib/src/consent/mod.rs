//! The user's permission for something stopped to go ahead: for one call, or for a while.

pub mod allow;
pub mod pause;
