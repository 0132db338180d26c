//! The user's word that something stopped may go ahead: for one call, or for a while.

pub mod allow;
pub mod pause;
