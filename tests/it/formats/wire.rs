//! Protobuf's encoding, for inputs that are put together field by field.

pub fn varint(value: i64) -> Vec<u8> {
    integer_encoding::VarInt::encode_var_vec(value as u64)
}

pub fn number(field: i64, value: i64) -> Vec<u8> {
    [varint(field << 3), varint(value)].concat()
}

pub fn nested(field: i64, content: &[u8]) -> Vec<u8> {
    [&varint(field << 3 | 2), &varint(content.len() as i64), content].concat()
}

/// A field that holds a message of these fields.
pub fn message(field: i64, fields: &[Vec<u8>]) -> Vec<u8> {
    nested(field, &fields.concat())
}
