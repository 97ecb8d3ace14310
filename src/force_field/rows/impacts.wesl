// Reads a shield's hits and touches. `impacts.rs` says what each field means, and tests these.

import package::table::table::row_words;

fn impacts(row: u32, index: u32) -> vec4<u32> { return row_words(row, 0u + index); }
