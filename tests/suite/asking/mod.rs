//! `__`, its sessions, skills and settings.

mod sessions;
