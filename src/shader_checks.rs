//! Tests that Rust and WGSL agree: on constants, on uniforms and on the rows of the table.

/// Tests that a shader declares each constant, with the value of the Rust one of that name or the
/// value given.
macro_rules! same_in_shader {
    ($file:literal: $($name:ident $(= $value:expr)?),+ $(,)?) => {
        #[test]
        fn its_shader_has_the_same_numbers() {$(
            let declared = $crate::shader_checks::declared(include_str!($file), stringify!($name));
            let value = $crate::shader_checks::same_in_shader!(@value $name $($value)?);
            assert_eq!(declared, Some(value as f32), stringify!($name));
        )+}
    };
    (@value $name:ident) => { $name };
    (@value $name:ident $value:expr) => { $value };
}
pub(crate) use same_in_shader;

/// Declares a uniform's struct, and tests that the shader's has the same fields in the same order.
macro_rules! uniform {
    (
        $(#[doc = $doc:literal])*
        $visibility:vis struct $name:ident is $shader_name:literal in $shader:literal {
            $($(#[doc = $field_doc:literal])* $field_visibility:vis $field:ident: $type:ty,)*
        }
    ) => {
        $(#[doc = $doc])*
        #[derive(Default, bevy::render::render_resource::ShaderType)]
        $visibility struct $name {
            $($(#[doc = $field_doc])* $field_visibility $field: $type,)*
        }

        #[cfg(test)]
        impl $crate::shader_checks::InShader for $name {
            const NAME: Option<&str> = Some($shader_name);
        }

        #[test]
        fn its_shader_has_the_same_uniform() {
            use $crate::shader_checks::{struct_field, struct_fields};
            let fields = [$(struct_field::<$type>(stringify!($field))),*];
            assert_eq!(struct_fields(include_str!($shader), $shader_name), fields);
        }
    };
}
pub(crate) use uniform;

#[cfg(test)]
pub(crate) use wgsl::*;

#[cfg(test)]
mod wgsl {
    use bevy::prelude::*;

    pub trait InShader {
        /// Of the type in WGSL, or of an array's elements. `None` for a row within a row.
        const NAME: Option<&str> = None;
        const LENGTH: Option<usize> = None;
    }

    macro_rules! in_shader {
        ($($type:ty => $name:literal),*) => {$(
            impl InShader for $type {
                const NAME: Option<&str> = Some($name);
            }
        )*};
    }

    in_shader!(
        f32 => "f32", u32 => "u32", Vec2 => "vec2<f32>", Vec3 => "vec3<f32>", Vec4 => "vec4<f32>",
        IVec2 => "vec2<i32>", IVec3 => "vec3<i32>", UVec2 => "vec2<u32>", UVec4 => "vec4<u32>"
    );

    impl<T: InShader, const LENGTH: usize> InShader for [T; LENGTH] {
        const NAME: Option<&str> = T::NAME;
        const LENGTH: Option<usize> = Some(LENGTH);
    }

    pub fn declared(shader: &str, name: &str) -> Option<f32> {
        let (_, rest) = shader.split_once(&format!("const {name}:"))?;
        let (_, value) = rest.split_once(';')?.0.split_once("= ")?;
        value.trim_end_matches('u').parse().ok()
    }

    pub fn struct_field<T: InShader>(name: &str) -> String {
        match (T::NAME.unwrap(), T::LENGTH) {
            (kind, None) => format!("{name}: {kind},"),
            (kind, Some(length)) => format!("{name}: array<{kind}, {length}>,"),
        }
    }

    pub fn struct_fields<'a>(shader: &'a str, name: &str) -> Vec<&'a str> {
        let (_, rest) = shader.split_once(&format!("struct {name} {{\n")).unwrap();
        let lines = rest.lines().map(str::trim).take_while(|line| *line != "}");
        lines.filter(|line| !line.starts_with("//")).collect()
    }

    /// The function that reads a `T` at this byte of a row. `None` for padding.
    pub fn row_reader<T: InShader>(name: &str, offset: usize) -> Option<String> {
        let kind = T::NAME.filter(|_| !name.starts_with('_'))?;
        let (line, first) = (offset / 16, offset % 16 / 4);
        let words = size_of::<T>() / 4 / T::LENGTH.unwrap_or(1);
        assert!(first + words <= 4, "{name} runs over the end of a line");
        let (parameter, index) = T::LENGTH.map_or(("", ""), |_| (", index: u32", " + index"));
        let mut value = format!("row_words(row, {line}u{index})");
        if words < 4 {
            value = format!("{value}.{}", &"xyzw"[first..first + words]);
        }
        if !kind.contains("u32") {
            value = format!("bitcast<{kind}>({value})");
        }
        Some(format!("fn {name}(row: u32{parameter}) -> {kind} {{ return {value}; }}"))
    }

    pub fn assert_has_lines(shader: &str, lines: impl IntoIterator<Item = Option<String>>) {
        let missing: Vec<_> =
            lines.into_iter().flatten().filter(|line| !shader.contains(line)).collect();
        assert!(missing.is_empty(), "the shader needs:\n{}", missing.join("\n"));
    }
}
