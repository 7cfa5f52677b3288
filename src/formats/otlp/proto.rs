//! The messages of `opentelemetry.proto.profiles.v1development`, as far as they are used, for both
//! protobuf and JSON. The schema's indices are signed; a negative one is out of range either way.

use prost::Message;
use serde::{Deserialize, Deserializer, de};

/// The number of the dictionary's field in [`ProfilesData`].
pub(super) const DICTIONARY_FIELD: u8 = 2;
/// The number of the stacks' field in [`Dictionary`].
pub(super) const STACKS_FIELD: u8 = 7;

/// A whole file, or the body of an export request.
#[derive(Clone, PartialEq, Eq, Hash, Message, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct ProfilesData {
    #[prost(message, repeated, tag = "1")]
    pub(super) resource_profiles: Vec<ResourceProfiles>,
    #[prost(message, optional, tag = "2")]
    pub(super) dictionary: Option<Dictionary>,
}

/// The profiles of one process, container or host.
#[derive(Clone, PartialEq, Eq, Hash, Message, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct ResourceProfiles {
    #[prost(message, optional, tag = "1")]
    pub(super) resource: Option<Resource>,
    #[prost(message, repeated, tag = "2")]
    pub(super) scope_profiles: Vec<ScopeProfiles>,
}

#[derive(Clone, PartialEq, Eq, Hash, Message, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Resource {
    #[prost(message, repeated, tag = "1")]
    pub(super) attributes: Vec<KeyValue>,
}

/// The profiles that one profiler made.
#[derive(Clone, PartialEq, Eq, Hash, Message, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct ScopeProfiles {
    #[prost(message, optional, tag = "1")]
    pub(super) scope: Option<Scope>,
    #[prost(message, repeated, tag = "2")]
    pub(super) profiles: Vec<Profile>,
}

#[derive(Clone, PartialEq, Eq, Hash, Message, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Scope {
    #[prost(string, tag = "1")]
    pub(super) name: String,
    #[prost(string, tag = "2")]
    pub(super) version: String,
}

/// The samples of one metric.
#[derive(Clone, PartialEq, Eq, Hash, Message, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Profile {
    #[prost(message, optional, tag = "1")]
    pub(super) sample_type: Option<ValueType>,
    #[prost(message, repeated, tag = "2")]
    pub(super) samples: Vec<Sample>,
    #[prost(fixed64, tag = "3")]
    #[serde(deserialize_with = "integer")]
    pub(super) time_unix_nano: u64,
    #[prost(uint64, tag = "4")]
    #[serde(deserialize_with = "integer")]
    pub(super) duration_nano: u64,
    #[prost(message, optional, tag = "5")]
    pub(super) period_type: Option<ValueType>,
    #[prost(int64, tag = "6")]
    #[serde(deserialize_with = "integer")]
    pub(super) period: i64,
    #[prost(uint32, repeated, tag = "11")]
    pub(super) attribute_indices: Vec<u32>,
}

#[derive(Clone, PartialEq, Eq, Hash, Message, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct ValueType {
    #[prost(uint32, tag = "1")]
    pub(super) type_strindex: u32,
    #[prost(uint32, tag = "2")]
    pub(super) unit_strindex: u32,
}

/// Observations of one stack. Each has a value, a timestamp or both; a missing value is 1.
#[derive(Clone, PartialEq, Eq, Hash, Message, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Sample {
    #[prost(uint32, tag = "1")]
    pub(super) stack_index: u32,
    #[prost(uint32, repeated, tag = "2")]
    pub(super) attribute_indices: Vec<u32>,
    #[prost(uint32, tag = "3")]
    pub(super) link_index: u32,
    #[prost(int64, repeated, tag = "4")]
    #[serde(deserialize_with = "integers")]
    pub(super) values: Vec<i64>,
    #[prost(fixed64, repeated, tag = "5")]
    #[serde(deserialize_with = "integers")]
    pub(super) timestamps_unix_nano: Vec<u64>,
}

/// The first entry of each table is empty, so that index 0 means none.
#[derive(Clone, PartialEq, Eq, Hash, Message, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Dictionary {
    #[prost(message, repeated, tag = "1")]
    pub(super) mapping_table: Vec<Mapping>,
    #[prost(message, repeated, tag = "2")]
    pub(super) location_table: Vec<Location>,
    #[prost(message, repeated, tag = "3")]
    pub(super) function_table: Vec<Function>,
    #[prost(message, repeated, tag = "4")]
    pub(super) link_table: Vec<Link>,
    #[prost(string, repeated, tag = "5")]
    pub(super) string_table: Vec<String>,
    #[prost(message, repeated, tag = "6")]
    pub(super) attribute_table: Vec<Attribute>,
    #[prost(message, repeated, tag = "7")]
    pub(super) stack_table: Vec<Stack>,
}

#[derive(Clone, PartialEq, Eq, Hash, Message, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Mapping {
    #[prost(uint64, tag = "1")]
    #[serde(deserialize_with = "integer")]
    pub(super) memory_start: u64,
    #[prost(uint64, tag = "2")]
    #[serde(deserialize_with = "integer")]
    pub(super) memory_limit: u64,
    #[prost(uint64, tag = "3")]
    #[serde(deserialize_with = "integer")]
    pub(super) file_offset: u64,
    #[prost(uint32, tag = "4")]
    pub(super) filename_strindex: u32,
    #[prost(uint32, repeated, tag = "5")]
    pub(super) attribute_indices: Vec<u32>,
}

/// Its lines are innermost first: each is inlined into the next.
#[derive(Clone, PartialEq, Eq, Hash, Message, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Location {
    #[prost(uint32, tag = "1")]
    pub(super) mapping_index: u32,
    #[prost(uint64, tag = "2")]
    #[serde(deserialize_with = "integer")]
    pub(super) address: u64,
    #[prost(message, repeated, tag = "3")]
    pub(super) lines: Vec<Line>,
    #[prost(uint32, repeated, tag = "4")]
    pub(super) attribute_indices: Vec<u32>,
}

#[derive(Clone, PartialEq, Eq, Hash, Message, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Line {
    #[prost(uint32, tag = "1")]
    pub(super) function_index: u32,
    #[prost(int64, tag = "2")]
    #[serde(deserialize_with = "integer")]
    pub(super) line: i64,
    #[prost(int64, tag = "3")]
    #[serde(deserialize_with = "integer")]
    pub(super) column: i64,
}

#[derive(Clone, PartialEq, Eq, Hash, Message, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Function {
    #[prost(uint32, tag = "1")]
    pub(super) name_strindex: u32,
    #[prost(uint32, tag = "2")]
    pub(super) system_name_strindex: u32,
    #[prost(uint32, tag = "3")]
    pub(super) filename_strindex: u32,
    #[prost(int64, tag = "4")]
    #[serde(deserialize_with = "integer")]
    pub(super) start_line: i64,
}

/// A span of a trace, which the model has no place for.
#[derive(Clone, PartialEq, Eq, Hash, Message, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Link {}

/// Its locations are leaf first.
#[derive(Clone, PartialEq, Eq, Hash, Message, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Stack {
    #[prost(uint32, repeated, tag = "1")]
    pub(super) location_indices: Vec<u32>,
}

#[derive(Clone, PartialEq, Eq, Hash, Message, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Attribute {
    #[prost(uint32, tag = "1")]
    pub(super) key_strindex: u32,
    #[prost(message, optional, tag = "2")]
    pub(super) value: Option<Value>,
    #[prost(uint32, tag = "3")]
    pub(super) unit_strindex: u32,
}

/// An attribute of a resource, whose key is given in one way or the other.
#[derive(Clone, PartialEq, Eq, Hash, Message, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct KeyValue {
    #[prost(string, tag = "1")]
    pub(super) key: String,
    #[prost(message, optional, tag = "2")]
    pub(super) value: Option<Value>,
    #[prost(uint32, tag = "3")]
    pub(super) key_strindex: u32,
}

/// Any one of these.
#[derive(Clone, PartialEq, Eq, Hash, Message, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Value {
    #[prost(string, optional, tag = "1")]
    pub(super) string_value: Option<String>,
    #[prost(bool, optional, tag = "2")]
    pub(super) bool_value: Option<bool>,
    #[prost(int64, optional, tag = "3")]
    #[serde(deserialize_with = "some_integer")]
    pub(super) int_value: Option<i64>,
    #[prost(message, optional, tag = "5")]
    pub(super) array_value: Option<Array>,
    #[prost(uint32, optional, tag = "8")]
    pub(super) string_value_strindex: Option<u32>,
}

#[derive(Clone, PartialEq, Eq, Hash, Message, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Array {
    #[prost(message, repeated, tag = "1")]
    pub(super) values: Vec<Value>,
}

/// A 64-bit integer in JSON, which may be written as a string.
struct Integer<T>(T);

impl<'de, T: std::str::FromStr> Deserialize<'de> for Integer<T> {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        let text = <&serde_json::value::RawValue>::deserialize(json)?.get().trim_matches('"');
        text.parse().map(Self).map_err(|_| de::Error::custom("expected an integer"))
    }
}

fn integer<'de, D: Deserializer<'de>, T: std::str::FromStr>(json: D) -> Result<T, D::Error> {
    Integer::deserialize(json).map(|integer| integer.0)
}

fn some_integer<'de, D: Deserializer<'de>>(json: D) -> Result<Option<i64>, D::Error> {
    integer(json).map(Some)
}

fn integers<'de, D: Deserializer<'de>, T: std::str::FromStr>(json: D) -> Result<Vec<T>, D::Error> {
    Ok(Vec::<Integer<T>>::deserialize(json)?.into_iter().map(|integer| integer.0).collect())
}
