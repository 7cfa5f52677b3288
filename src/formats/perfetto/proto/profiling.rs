//! The messages for call stacks, and for the samples and heap dumps that refer to them.

use prost::Message;

use super::InternedString;

#[derive(Message)]
pub(crate) struct Mapping {
    #[prost(uint64, tag = "1")]
    pub(crate) iid: u64,
    #[prost(uint64, tag = "2")]
    pub(crate) build_id: u64,
    #[prost(uint64, repeated, tag = "7")]
    pub(crate) path_string_ids: Vec<u64>,
}

#[derive(Message)]
pub(crate) struct Frame {
    #[prost(uint64, tag = "1")]
    pub(crate) iid: u64,
    #[prost(uint64, tag = "2")]
    pub(crate) function_name_id: u64,
    #[prost(uint64, tag = "3")]
    pub(crate) mapping_id: u64,
    #[prost(uint64, tag = "4")]
    pub(crate) rel_pc: u64,
    #[prost(uint64, tag = "5")]
    pub(crate) source_path_iid: u64,
    #[prost(uint32, tag = "6")]
    pub(crate) line_number: u32,
}

#[derive(Message)]
pub(crate) struct Callstack {
    #[prost(uint64, tag = "1")]
    pub(crate) iid: u64,
    /// Root first.
    #[prost(uint64, repeated, tag = "2")]
    pub(crate) frame_ids: Vec<u64>,
}

#[derive(Message)]
pub(crate) struct InlineCallstack {
    /// Root first.
    #[prost(message, repeated, tag = "1")]
    pub(crate) frames: Vec<Line>,
}

/// What `traceconv symbolize` appends to a trace.
#[derive(Message)]
pub(crate) struct ModuleSymbols {
    #[prost(bytes, tag = "1")]
    pub(crate) path: Vec<u8>,
    #[prost(bytes, tag = "2")]
    pub(crate) build_id: Vec<u8>,
    #[prost(message, repeated, tag = "3")]
    pub(crate) address_symbols: Vec<AddressSymbols>,
}

#[derive(Message)]
pub(crate) struct AddressSymbols {
    #[prost(uint64, tag = "1")]
    pub(crate) address: u64,
    /// Innermost first, so all but the last are inlined.
    #[prost(message, repeated, tag = "2")]
    pub(crate) lines: Vec<Line>,
}

#[derive(Message)]
pub(crate) struct Line {
    #[prost(bytes, tag = "1")]
    pub(crate) function_name: Vec<u8>,
    #[prost(bytes, tag = "2")]
    pub(crate) source_file: Vec<u8>,
    #[prost(uint32, tag = "3")]
    pub(crate) line_number: u32,
}

#[derive(Message)]
pub(crate) struct PerfSample {
    #[prost(uint32, optional, tag = "2")]
    pub(crate) pid: Option<u32>,
    #[prost(uint32, optional, tag = "3")]
    pub(crate) tid: Option<u32>,
    #[prost(uint64, optional, tag = "4")]
    pub(crate) callstack_iid: Option<u64>,
    #[prost(uint64, optional, tag = "17")]
    pub(crate) kernel_records_lost: Option<u64>,
    #[prost(int32, optional, tag = "18")]
    pub(crate) sample_skipped_reason: Option<i32>,
    #[prost(message, optional, tag = "19")]
    pub(crate) producer_event: Option<ProducerEvent>,
}

#[derive(Message)]
pub(crate) struct ProducerEvent {
    #[prost(int32, optional, tag = "1")]
    pub(crate) source_stop_reason: Option<i32>,
}

#[derive(Message)]
pub(crate) struct PerfSampleDefaults {
    #[prost(message, optional, tag = "1")]
    pub(crate) timebase: Option<Timebase>,
}

#[derive(Message)]
pub(crate) struct Timebase {
    #[prost(uint64, optional, tag = "1")]
    pub(crate) period: Option<u64>,
    #[prost(uint64, optional, tag = "2")]
    pub(crate) frequency: Option<u64>,
    #[prost(message, optional, tag = "3")]
    pub(crate) tracepoint: Option<Tracepoint>,
    #[prost(uint32, optional, tag = "4")]
    pub(crate) counter: Option<u32>,
    #[prost(message, optional, tag = "5")]
    pub(crate) raw_event: Option<RawEvent>,
    #[prost(bytes, tag = "10")]
    pub(crate) name: Vec<u8>,
}

#[derive(Message)]
pub(crate) struct Tracepoint {
    #[prost(bytes, tag = "1")]
    pub(crate) name: Vec<u8>,
}

#[derive(Message)]
pub(crate) struct RawEvent {
    #[prost(uint64, tag = "2")]
    pub(crate) config: u64,
}

/// The samples of Chrome's own profiler, all on the thread of their sequence.
#[derive(Message)]
pub(crate) struct StreamingProfilePacket {
    #[prost(uint64, repeated, tag = "1")]
    pub(crate) callstack_iids: Vec<u64>,
    #[prost(int64, repeated, tag = "2")]
    pub(crate) timestamp_deltas_us: Vec<i64>,
}

#[derive(Message)]
pub(crate) struct StackSample {
    #[prost(message, optional, tag = "1")]
    pub(crate) task_context: Option<TaskContext>,
    #[prost(uint64, optional, tag = "2")]
    pub(crate) task_context_iid: Option<u64>,
    #[prost(message, optional, tag = "5")]
    pub(crate) callstack: Option<InlineCallstack>,
    #[prost(uint64, optional, tag = "6")]
    pub(crate) callstack_iid: Option<u64>,
    #[prost(message, optional, tag = "9")]
    pub(crate) primary_descriptor: Option<CounterDescriptor>,
    #[prost(uint64, optional, tag = "10")]
    pub(crate) primary_descriptor_iid: Option<u64>,
    #[prost(uint64, optional, tag = "11")]
    pub(crate) primary_weight: Option<u64>,
}

#[derive(Message)]
pub(crate) struct StackSampleDefaults {
    #[prost(message, optional, tag = "2")]
    pub(crate) primary_descriptor: Option<CounterDescriptor>,
}

#[derive(Message)]
pub(crate) struct TaskContext {
    #[prost(uint64, tag = "1")]
    pub(crate) iid: u64,
    #[prost(uint32, optional, tag = "2")]
    pub(crate) pid: Option<u32>,
    #[prost(uint32, optional, tag = "3")]
    pub(crate) tid: Option<u32>,
}

#[derive(Message)]
pub(crate) struct CounterDescriptor {
    #[prost(uint64, tag = "1")]
    pub(crate) iid: u64,
    #[prost(bytes, tag = "2")]
    pub(crate) name: Vec<u8>,
    #[prost(int32, tag = "3")]
    pub(crate) unit: i32,
    #[prost(uint64, optional, tag = "5")]
    pub(crate) unit_multiplier: Option<u64>,
}

/// A part of one of heapprofd's dumps. Only Android 10 has the tables here.
#[derive(Message)]
pub(crate) struct ProfilePacket {
    #[prost(message, repeated, tag = "1")]
    pub(crate) strings: Vec<InternedString>,
    #[prost(message, repeated, tag = "2")]
    pub(crate) frames: Vec<Frame>,
    #[prost(message, repeated, tag = "3")]
    pub(crate) callstacks: Vec<Callstack>,
    #[prost(message, repeated, tag = "4")]
    pub(crate) mappings: Vec<Mapping>,
    #[prost(message, repeated, tag = "5")]
    pub(crate) process_dumps: Vec<ProcessHeapSamples>,
    #[prost(bool, tag = "6")]
    pub(crate) continued: bool,
}

#[derive(Message)]
pub(crate) struct ProcessHeapSamples {
    #[prost(int64, tag = "1")]
    pub(crate) pid: i64,
    #[prost(message, repeated, tag = "2")]
    pub(crate) samples: Vec<HeapSample>,
    #[prost(bool, tag = "7")]
    pub(crate) buffer_overran: bool,
    #[prost(bool, tag = "8")]
    pub(crate) buffer_corrupted: bool,
    #[prost(bool, tag = "10")]
    pub(crate) hit_guardrail: bool,
    #[prost(bytes, tag = "11")]
    pub(crate) heap_name: Vec<u8>,
    #[prost(int32, tag = "14")]
    pub(crate) client_error: i32,
}

/// Each figure runs from the start of the recording.
#[derive(Message)]
pub(crate) struct HeapSample {
    #[prost(uint64, tag = "1")]
    pub(crate) callstack_id: u64,
    #[prost(int64, tag = "2")]
    pub(crate) self_allocated: i64,
    #[prost(int64, tag = "3")]
    pub(crate) self_freed: i64,
    #[prost(int64, tag = "5")]
    pub(crate) alloc_count: i64,
    #[prost(int64, tag = "6")]
    pub(crate) free_count: i64,
    #[prost(int64, tag = "8")]
    pub(crate) self_max: i64,
}
