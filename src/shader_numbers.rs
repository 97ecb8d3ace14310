//! Keeps the numbers that Rust and WGSL both need equal.

/// Tests that a shader declares each constant, with the value of the Rust one of that name or the
/// value given.
macro_rules! same_in_shader {
    ($file:literal: $($name:ident $(= $value:expr)?),+ $(,)?) => {
        #[test]
        fn its_shader_has_the_same_numbers() {$(
            let declared = $crate::shader_numbers::declared(include_str!($file), stringify!($name));
            let value = $crate::shader_numbers::same_in_shader!(@value $name $($value)?);
            assert_eq!(declared, Some(value as f32), stringify!($name));
        )+}
    };
    (@value $name:ident) => { $name };
    (@value $name:ident $value:expr) => { $value };
}
pub(crate) use same_in_shader;

#[cfg(test)]
pub(crate) fn declared(shader: &str, name: &str) -> Option<f32> {
    let (_, rest) = shader.split_once(&format!("const {name}:"))?;
    let (_, value) = rest.split_once(';')?.0.split_once("= ")?;
    value.trim_end_matches('u').parse().ok()
}
