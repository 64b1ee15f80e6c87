//! Projects written for these tests.
