//! Typed rows. Each kind of row is one `row_layout!`, beside a shader module that reads it.

use core::marker::PhantomData;

use bytemuck::Pod;

/// The content of one kind of row. It fills whole lines of four words.
pub(crate) trait RowLayout: Pod {
    const LINES: usize = size_of::<Self>() / 16;
}

/// A row of the table that holds an `L`.
#[derive(Clone, Copy)]
pub(crate) struct Row<L> {
    address: u32,
    layout: PhantomData<fn() -> L>,
}

impl<L> Row<L> {
    pub const fn at(address: u32) -> Self {
        Self { address, layout: PhantomData }
    }

    /// What a shader finds it by.
    pub fn address(self) -> u32 {
        self.address
    }
}

/// Where an `L` keeps one of its fields, which is a `T`.
#[derive(Clone, Copy)]
pub(crate) struct Cell<L, T> {
    pub(super) word: usize,
    types: PhantomData<fn(L) -> T>,
}

impl<L, T> Cell<L, T> {
    pub const fn at_byte(offset: usize) -> Self {
        Self { word: offset / 4, types: PhantomData }
    }
}

impl<L, T, const LENGTH: usize> Cell<L, [T; LENGTH]> {
    pub fn element(self, index: usize) -> Cell<L, T> {
        debug_assert!(index < LENGTH);
        Cell::at_byte(self.word * 4 + index * size_of::<T>())
    }
}

/// Declares a row's struct, with a [`Cell`] named after each field. It also tests that the shader
/// has a function that reads each field from the right place, and prints any that is missing.
macro_rules! row_layout {
    (
        $(#[doc = $doc:literal])*
        $visibility:vis struct $name:ident in $shader:literal {
            $($(#[doc = $field_doc:literal])* $field:ident: $type:ty,)*
        }
    ) => {
        $(#[doc = $doc])*
        #[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C)]
        $visibility struct $name {
            $($(#[doc = $field_doc])* pub $field: $type,)*
        }

        // Long arrays have no `Default` to derive from.
        impl Default for $name {
            fn default() -> Self {
                bytemuck::Zeroable::zeroed()
            }
        }

        impl $crate::table::RowLayout for $name {}
        const _: () = assert!(size_of::<$name>() % 16 == 0, "a row is whole lines");

        #[allow(dead_code, non_upper_case_globals, reason = "some rows are only written whole")]
        impl $name {$(
            pub const $field: $crate::table::Cell<Self, $type> =
                $crate::table::Cell::at_byte(core::mem::offset_of!(Self, $field));
        )*}

        #[cfg(test)]
        impl $crate::shader_checks::InShader for $name {}

        #[test]
        fn its_shader_reads_each_field_where_rust_writes_it() {
            let readers = [$($crate::shader_checks::row_reader::<$type>(
                stringify!($field),
                core::mem::offset_of!($name, $field),
            )),*];
            $crate::shader_checks::assert_has_lines(include_str!($shader), readers);
        }
    };
}
pub(crate) use row_layout;
