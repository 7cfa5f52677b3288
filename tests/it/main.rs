//! Tests of the real binary and of the public library, linked once.

#![allow(dead_code)]

mod formats;
mod golden;
mod support;
