//! Drives the real executables as hosts and users do.
