//! The messages for spans, and for the tracks, threads and processes that they are on.

use prost::Message;

#[derive(Message)]
pub(crate) struct TrackEvent {
    #[prost(int64, optional, tag = "1")]
    pub(crate) timestamp_delta_us: Option<i64>,
    #[prost(message, optional, tag = "6")]
    pub(crate) legacy_event: Option<LegacyEvent>,
    /// The schema calls this `type`.
    #[prost(int32, tag = "9")]
    pub(crate) kind: i32,
    #[prost(uint64, optional, tag = "10")]
    pub(crate) name_iid: Option<u64>,
    #[prost(uint64, optional, tag = "11")]
    pub(crate) track_uuid: Option<u64>,
    #[prost(int64, optional, tag = "16")]
    pub(crate) timestamp_absolute_us: Option<i64>,
    #[prost(bytes, tag = "23")]
    pub(crate) name: Vec<u8>,
}

/// An event of the JSON format, as older versions of Chrome write all.
#[derive(Message)]
pub(crate) struct LegacyEvent {
    #[prost(uint64, optional, tag = "1")]
    pub(crate) name_iid: Option<u64>,
    #[prost(int32, tag = "2")]
    pub(crate) phase: i32,
    #[prost(int64, optional, tag = "3")]
    pub(crate) duration_us: Option<i64>,
    #[prost(int32, optional, tag = "18")]
    pub(crate) pid_override: Option<i32>,
    #[prost(int64, optional, tag = "19")]
    pub(crate) tid_override: Option<i64>,
}

#[derive(Message)]
pub(crate) struct TrackEventDefaults {
    #[prost(uint64, tag = "11")]
    pub(crate) track_uuid: u64,
}

#[derive(Message)]
pub(crate) struct TrackDescriptor {
    #[prost(uint64, tag = "1")]
    pub(crate) uuid: u64,
    #[prost(bytes, tag = "2")]
    pub(crate) name: Vec<u8>,
    #[prost(message, optional, tag = "3")]
    pub(crate) process: Option<ProcessDescriptor>,
    #[prost(message, optional, tag = "4")]
    pub(crate) thread: Option<ThreadDescriptor>,
    #[prost(uint64, optional, tag = "5")]
    pub(crate) parent_uuid: Option<u64>,
    #[prost(bytes, tag = "10")]
    pub(crate) static_name: Vec<u8>,
}

#[derive(Message)]
pub(crate) struct ProcessDescriptor {
    #[prost(int32, tag = "1")]
    pub(crate) pid: i32,
    #[prost(bytes, repeated, tag = "2")]
    pub(crate) cmdline: Vec<Vec<u8>>,
    #[prost(bytes, tag = "6")]
    pub(crate) process_name: Vec<u8>,
}

#[derive(Message)]
pub(crate) struct ThreadDescriptor {
    #[prost(int32, tag = "1")]
    pub(crate) pid: i32,
    #[prost(int64, tag = "2")]
    pub(crate) tid: i64,
    #[prost(bytes, tag = "5")]
    pub(crate) thread_name: Vec<u8>,
    #[prost(int64, optional, tag = "6")]
    pub(crate) reference_timestamp_us: Option<i64>,
}

#[derive(Message)]
pub(crate) struct ProcessTree {
    #[prost(message, repeated, tag = "1")]
    pub(crate) processes: Vec<TreeProcess>,
    #[prost(message, repeated, tag = "2")]
    pub(crate) threads: Vec<TreeThread>,
}

#[derive(Message)]
pub(crate) struct TreeProcess {
    #[prost(int32, tag = "1")]
    pub(crate) pid: i32,
    #[prost(bytes, repeated, tag = "3")]
    pub(crate) cmdline: Vec<Vec<u8>>,
}

#[derive(Message)]
pub(crate) struct TreeThread {
    #[prost(int64, tag = "1")]
    pub(crate) tid: i64,
    #[prost(bytes, tag = "2")]
    pub(crate) name: Vec<u8>,
    #[prost(int32, tag = "3")]
    pub(crate) tgid: i32,
}

/// What one processor's buffer in the kernel held.
#[derive(Message)]
pub(crate) struct FtraceEventBundle {
    #[prost(message, repeated, tag = "2")]
    pub(crate) events: Vec<FtraceEvent>,
    #[prost(bool, tag = "3")]
    pub(crate) lost_events: bool,
}

#[derive(Message)]
pub(crate) struct FtraceEvent {
    #[prost(int64, tag = "1")]
    pub(crate) timestamp: i64,
    /// The kernel calls this `pid`.
    #[prost(int64, tag = "2")]
    pub(crate) tid: i64,
    #[prost(message, optional, tag = "3")]
    pub(crate) print: Option<PrintFtraceEvent>,
}

#[derive(Message)]
pub(crate) struct PrintFtraceEvent {
    #[prost(bytes, tag = "2")]
    pub(crate) buf: Vec<u8>,
}
