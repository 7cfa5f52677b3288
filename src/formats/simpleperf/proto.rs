//! The fields of simpleperf's `cmd_report_sample.proto` that are read. Text need not be UTF-8.

use prost::Message;

/// One of these fields is present.
#[derive(Message)]
pub(super) struct Record {
    #[prost(message, optional, tag = "1")]
    pub(super) sample: Option<Sample>,
    #[prost(message, optional, tag = "2")]
    pub(super) lost: Option<Lost>,
    #[prost(message, optional, tag = "3")]
    pub(super) file: Option<File>,
    #[prost(message, optional, tag = "4")]
    pub(super) thread: Option<Thread>,
    #[prost(message, optional, tag = "5")]
    pub(super) meta_info: Option<MetaInfo>,
    #[prost(message, optional, tag = "6")]
    pub(super) context_switch: Option<ContextSwitch>,
}

#[derive(Message)]
pub(super) struct Sample {
    /// In nanoseconds.
    #[prost(int64, tag = "1")]
    pub(super) time: i64,
    #[prost(uint32, tag = "2")]
    pub(super) thread_id: u32,
    /// Leaf first.
    #[prost(message, repeated, tag = "3")]
    pub(super) callchain: Vec<CallChainEntry>,
    #[prost(uint64, tag = "4")]
    pub(super) event_count: u64,
    /// An index into [`MetaInfo::event_types`].
    #[prost(uint32, tag = "5")]
    pub(super) event_type_id: u32,
}

#[derive(Message)]
pub(super) struct CallChainEntry {
    #[prost(uint32, tag = "2")]
    pub(super) file_id: u32,
    /// An index into its file's symbols, or -1.
    #[prost(int32, tag = "3")]
    pub(super) symbol_id: i32,
}

#[derive(Message)]
pub(super) struct Lost {
    #[prost(uint64, tag = "2")]
    pub(super) lost_count: u64,
}

#[derive(Message)]
pub(super) struct File {
    #[prost(uint32, tag = "1")]
    pub(super) id: u32,
    #[prost(bytes, tag = "2")]
    pub(super) path: Vec<u8>,
    /// Demangled, and with the names from a ProGuard mapping if simpleperf had one.
    #[prost(bytes, repeated, tag = "3")]
    pub(super) symbols: Vec<Vec<u8>>,
}

#[derive(Message)]
pub(super) struct Thread {
    #[prost(uint32, tag = "1")]
    pub(super) thread_id: u32,
    #[prost(uint32, tag = "2")]
    pub(super) process_id: u32,
    #[prost(bytes, tag = "3")]
    pub(super) name: Vec<u8>,
}

#[derive(Message)]
pub(super) struct MetaInfo {
    #[prost(bytes, repeated, tag = "1")]
    pub(super) event_types: Vec<Vec<u8>>,
    #[prost(bool, tag = "6")]
    pub(super) trace_offcpu: bool,
}

#[derive(Message)]
pub(super) struct ContextSwitch {
    #[prost(bool, tag = "1")]
    pub(super) switch_on: bool,
    #[prost(int64, tag = "2")]
    pub(super) time: i64,
    #[prost(uint32, tag = "3")]
    pub(super) thread_id: u32,
}
