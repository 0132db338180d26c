//! What every host must carry.
