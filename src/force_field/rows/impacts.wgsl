// Reads a shield's hits and touches. `impacts.rs` says what each field means, and tests these.
#define_import_path bevy_material_fx::field_impacts_row

#import bevy_material_fx::table::row_words

fn impacts(row: u32, index: u32) -> vec4<u32> { return row_words(row, 0u + index); }
