//! What the formats of V8 and Chrome share.
