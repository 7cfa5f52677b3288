//! The messages of `profile.proto`, as far as they are used. Text is an index into the strings.
//!
//! Fields from 1000 up are profconv's own. Other readers skip them, as protobuf requires.

use prost::{Enumeration, Message};

/// Everything but the samples, which are encoded and decoded one at a time.
#[derive(Clone, PartialEq, Message)]
pub(super) struct Tables {
    #[prost(message, repeated, tag = "1")]
    pub(super) sample_types: Vec<ValueType>,
    #[prost(message, repeated, tag = "3")]
    pub(super) mappings: Vec<Mapping>,
    #[prost(message, repeated, tag = "4")]
    pub(super) locations: Vec<Location>,
    #[prost(message, repeated, tag = "5")]
    pub(super) functions: Vec<Function>,
    /// Bytes, since producers do not keep to UTF-8.
    #[prost(bytes = "vec", repeated, tag = "6")]
    pub(super) strings: Vec<Vec<u8>>,
    #[prost(uint64, tag = "7")]
    pub(super) drop_frames: u64,
    #[prost(uint64, tag = "8")]
    pub(super) keep_frames: u64,
    #[prost(int64, tag = "9")]
    pub(super) time_nanos: i64,
    #[prost(int64, tag = "10")]
    pub(super) duration_nanos: i64,
    #[prost(message, optional, tag = "11")]
    pub(super) period_type: Option<ValueType>,
    #[prost(int64, tag = "12")]
    pub(super) period: i64,
    #[prost(uint64, repeated, tag = "13")]
    pub(super) comments: Vec<u64>,
    #[prost(uint64, tag = "14")]
    pub(super) default_sample_type: u64,
    #[prost(uint64, tag = "15")]
    pub(super) doc_url: u64,
}

/// The field of a profile that holds a [`Sample`].
pub(super) const SAMPLE_FIELD: u8 = 2;
pub(super) const LOCATION_FIELD: u8 = 4;
pub(super) const FUNCTION_FIELD: u8 = 5;
pub(super) const STRING_FIELD: u8 = 6;
/// The fields of a [`Sample`] that hold its packed lists.
pub(super) const SAMPLE_LOCATIONS_FIELD: u8 = 1;
pub(super) const SAMPLE_VALUES_FIELD: u8 = 2;

#[derive(Clone, PartialEq, Message)]
pub(super) struct ValueType {
    #[prost(uint64, tag = "1")]
    pub(super) name: u64,
    #[prost(uint64, tag = "2")]
    pub(super) unit: u64,
    #[prost(enumeration = "Measure", optional, tag = "1000")]
    pub(super) measure: Option<i32>,
    /// For a count of samples, the event that was sampled.
    #[prost(uint64, tag = "1001")]
    pub(super) event: u64,
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct Sample {
    /// Leaf first.
    #[prost(uint64, repeated, tag = "1")]
    pub(super) locations: Vec<u64>,
    #[prost(int64, repeated, tag = "2")]
    pub(super) values: Vec<i64>,
    #[prost(message, repeated, tag = "3")]
    pub(super) labels: Vec<Label>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Message)]
pub(super) struct Label {
    #[prost(uint64, tag = "1")]
    pub(super) key: u64,
    #[prost(uint64, tag = "2")]
    pub(super) text: u64,
    #[prost(int64, tag = "3")]
    pub(super) number: i64,
    #[prost(uint64, tag = "4")]
    pub(super) unit: u64,
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct Mapping {
    #[prost(uint64, tag = "1")]
    pub(super) id: u64,
    #[prost(uint64, tag = "2")]
    pub(super) start: u64,
    #[prost(uint64, tag = "3")]
    pub(super) limit: u64,
    #[prost(uint64, tag = "4")]
    pub(super) offset: u64,
    #[prost(uint64, tag = "5")]
    pub(super) file: u64,
    #[prost(uint64, tag = "6")]
    pub(super) build_id: u64,
    #[prost(bool, tag = "7")]
    pub(super) has_functions: bool,
    #[prost(bool, tag = "8")]
    pub(super) has_filenames: bool,
    #[prost(bool, tag = "9")]
    pub(super) has_line_numbers: bool,
    #[prost(bool, tag = "10")]
    pub(super) has_inline_frames: bool,
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct Location {
    #[prost(uint64, tag = "1")]
    pub(super) id: u64,
    #[prost(uint64, tag = "2")]
    pub(super) mapping: u64,
    #[prost(uint64, tag = "3")]
    pub(super) address: u64,
    /// Innermost first: each is inlined into the next.
    #[prost(message, repeated, tag = "4")]
    pub(super) lines: Vec<Line>,
    #[prost(bool, tag = "5")]
    pub(super) is_folded: bool,
    /// The last line too is inlined, into the location that calls it.
    #[prost(bool, tag = "1000")]
    pub(super) inlined: bool,
    #[prost(enumeration = "Kind", optional, tag = "1001")]
    pub(super) kind: Option<i32>,
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct Line {
    #[prost(uint64, tag = "1")]
    pub(super) function: u64,
    #[prost(int64, tag = "2")]
    pub(super) line: i64,
    #[prost(int64, tag = "3")]
    pub(super) column: i64,
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct Function {
    #[prost(uint64, tag = "1")]
    pub(super) id: u64,
    #[prost(uint64, tag = "2")]
    pub(super) name: u64,
    #[prost(uint64, tag = "3")]
    pub(super) system_name: u64,
    /// The file that its lines are in.
    #[prost(uint64, tag = "4")]
    pub(super) file: u64,
    #[prost(int64, tag = "5")]
    pub(super) start_line: i64,
    #[prost(message, optional, tag = "1000")]
    pub(super) definition: Option<Definition>,
}

/// What identifies a function in the model, and would otherwise have to be guessed.
#[derive(Clone, PartialEq, Message)]
pub(super) struct Definition {
    #[prost(enumeration = "Origin", tag = "1")]
    pub(super) origin: i32,
    #[prost(uint64, tag = "2")]
    pub(super) file: u64,
    #[prost(uint32, tag = "3")]
    pub(super) line: u32,
    #[prost(uint32, tag = "4")]
    pub(super) column: u32,
}

/// Gives an enum of the model numbers that files can rely on.
macro_rules! numbered {
    ($name:ident for $model:ty { $($variant:ident = $number:literal),* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Enumeration)]
        pub(super) enum $name {
            $($variant = $number),*
        }

        impl From<$model> for $name {
            fn from(value: $model) -> Self {
                match value {
                    $(<$model>::$variant => Self::$variant),*
                }
            }
        }

        impl From<$name> for $model {
            fn from(value: $name) -> Self {
                match value {
                    $($name::$variant => Self::$variant),*
                }
            }
        }
    };
}

numbered!(Origin for crate::model::Origin { Native = 0, Script = 1, AsWritten = 2 });
numbered!(Kind for crate::model::FrameKind { Ordinary = 0, Kernel = 1, Jit = 2, Gc = 3, Idle = 4 });
numbered!(Measure for crate::model::Measure {
    Unstated = 0, CpuTime = 1, WallTime = 2, Waiting = 3, Allocation = 4, Event = 5, Samples = 6,
    Calls = 7
});
