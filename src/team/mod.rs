//! Parallel workers over a file-locked task list.
