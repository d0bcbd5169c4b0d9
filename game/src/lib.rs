//! The `lampwick` command.
