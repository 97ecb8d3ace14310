//! Writes one shader stage as wgpu would for DX12, Metal and OpenGL, and counts what it uses.

use bevy::{
    prelude::default,
    render::render_resource::{BindGroupLayoutEntry, BindingType, ShaderStages},
};
use naga::{
    Binding, BuiltIn, EntryPoint, Expression, Module, ShaderStage, Statement, TypeInner,
    back::{glsl, hlsl, msl},
    valid::{Capabilities, ModuleInfo, ValidationFlags, Validator},
};

use crate::studio::has_webgl2_limits;

pub fn check(
    module: &Module,
    stage: ShaderStage,
    bindings: &[BindGroupLayoutEntry],
) -> Result<(), String> {
    let mut module = module.clone();
    module.entry_points.retain(|entry| entry.stage == stage);
    naga::compact::compact(&mut module, naga::compact::KeepUnused::No);
    let validated = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module);
    let info = validated.map_err(|error| format!("{error:?}"))?;
    let entry = &module.entry_points[0];

    check_limits(&module, entry, bindings)?;
    let hlsl = to_hlsl(&module, &info).map_err(|error| format!("HLSL: {error}"))?;
    check_offsets(&module, entry, &hlsl)?;
    to_msl(&module, &info).map_err(|error| format!("MSL: {error}"))?;
    if opengl_can_have(&module, bindings) {
        to_glsl(&module, &info, entry).map_err(|error| format!("GLSL: {error}"))?;
    }
    Ok(())
}

fn to_hlsl(module: &Module, info: &ModuleInfo) -> Result<String, hlsl::Error> {
    // Without these constants, naga adds no offset at all.
    let special_constants_binding = Some(default());
    let mut options = hlsl::Options { special_constants_binding, ..default() };
    for group in 0..8 {
        options.sampler_buffer_binding_map.insert(hlsl::SamplerIndexBufferKey { group }, default());
    }
    // wgpu takes the length of an array of bindings from the layout. Any will do here.
    for (_, global) in module.global_variables.iter() {
        if let TypeInner::BindingArray { .. } = module.types[global.ty].inner {
            let target = hlsl::BindTarget { binding_array_size: Some(2048), ..default() };
            options.binding_map.insert(global.binding.unwrap(), target);
        }
    }
    let mut text = String::new();
    hlsl::Writer::new(&mut text, &options, &default()).write(module, info, None)?;
    Ok(text)
}

fn to_msl(module: &Module, info: &ModuleInfo) -> Result<(), msl::Error> {
    let options = msl::Options { lang_version: (3, 0), ..default() };
    let (_, written) = msl::write_string(module, info, &options, &default())?;
    written.entry_point_names[0]
        .as_ref()
        .map(drop)
        .map_err(|error| msl::Error::GenericValidation(error.to_string()))
}

/// OpenGL has no arrays of bindings, so Bevy builds no such pipeline there. Bevy's own code for
/// order-independent transparency loads from the prepass's depth, which GLSL cannot.
fn opengl_can_have(module: &Module, bindings: &[BindGroupLayoutEntry]) -> bool {
    let uses = |name| {
        module
            .global_variables
            .iter()
            .any(|(_, global)| global.name.as_ref().is_some_and(|own| own.contains(name)))
    };
    bindings.iter().all(|entry| entry.count.is_none())
        && !(uses("oit_nodes") && uses("depth_prepass_texture"))
}

fn to_glsl(module: &Module, info: &ModuleInfo, entry: &EntryPoint) -> Result<(), glsl::Error> {
    let is_webgl = has_webgl2_limits();
    let version = glsl::Version::Embedded { version: if is_webgl { 300 } else { 320 }, is_webgl };
    let options = glsl::Options { version, ..default() };
    let pipeline = glsl::PipelineOptions {
        shader_stage: entry.stage,
        entry_point: entry.name.clone(),
        multiview: None,
    };
    glsl::Writer::new(String::new(), module, info, &options, &pipeline, default())?
        .write()
        .map(drop)
}

/// What the entry point is given, with the members of structs taken singly.
fn inputs<'a>(module: &'a Module, entry: &'a EntryPoint) -> impl Iterator<Item = &'a Binding> {
    entry.function.arguments.iter().flat_map(|argument| match &module.types[argument.ty].inner {
        TypeInner::Struct { members, .. } => {
            members.iter().flat_map(|member| &member.binding).collect()
        }
        _ => Vec::from_iter(&argument.binding),
    })
}

/// DX12 counts instances and vertices from 0 in each draw. naga adds the draw's first only where
/// the entry point reads the index, and adds it twice if that read is given a name.
fn check_offsets(module: &Module, entry: &EntryPoint, hlsl: &str) -> Result<(), String> {
    let function = &entry.function;
    for (index, offset) in
        [(BuiltIn::InstanceIndex, "first_instance + "), (BuiltIn::VertexIndex, "first_vertex + ")]
    {
        if !inputs(module, entry).any(|input| *input == Binding::BuiltIn(index)) {
            continue;
        }
        let holds_index = |argument: u32, member: Option<u32>| {
            matches!(&module.types[function.arguments[argument as usize].ty].inner, TypeInner::Struct { members, .. }
                if (0..).zip(members).any(|(at, each)| each.binding == Some(Binding::BuiltIn(index)) && member.is_none_or(|member| member == at)))
        };
        let reads = |expression, member| matches!(function.expressions[expression], Expression::FunctionArgument(argument) if holds_index(argument, member));
        let is_passed_whole = function.body.iter().any(|statement| {
            matches!(statement, Statement::Call { arguments, .. } if arguments.iter().any(|&argument| reads(argument, None)))
        });
        let is_named = function.named_expressions.keys().any(|&named| {
            matches!(function.expressions[named], Expression::AccessIndex { base, index } if reads(base, Some(index)))
        });
        if !hlsl.contains(offset) || is_passed_whole || is_named {
            return Err(format!("on DX12, {index:?} would not get its offset exactly once"));
        }
    }
    Ok(())
}

/// Those of WebGL2, which are no higher than any other back end's.
fn check_limits(
    module: &Module,
    entry: &EntryPoint,
    bindings: &[BindGroupLayoutEntry],
) -> Result<(), String> {
    let limits = wgpu::Limits::downlevel_webgl2_defaults();
    let is_fragment = entry.stage == ShaderStage::Fragment;
    let stage = if is_fragment { ShaderStages::FRAGMENT } else { ShaderStages::VERTEX };
    let count = |is: fn(&BindingType) -> bool| {
        let bound = bindings
            .iter()
            .filter(|entry| entry.visibility.contains(stage) && entry.count.is_none());
        bound.filter(|entry| is(&entry.ty)).count() as u32
    };
    let varyings = inputs(module, entry).filter(|input| {
        matches!(input, Binding::Location { .. } | Binding::BuiltIn(BuiltIn::FrontFacing))
    });
    let locations = inputs(module, entry).filter_map(|input| match input {
        Binding::Location { location, .. } => Some(location),
        Binding::BuiltIn(_) => None,
    });
    let most = if is_fragment {
        limits.max_inter_stage_shader_variables
    } else {
        limits.max_vertex_attributes
    };
    for (what, used, limit) in [
        (
            "textures",
            count(|ty| matches!(ty, BindingType::Texture { .. })),
            limits.max_sampled_textures_per_shader_stage,
        ),
        (
            "samplers",
            count(|ty| matches!(ty, BindingType::Sampler(_))),
            limits.max_samplers_per_shader_stage,
        ),
        ("inputs", varyings.count() as u32, most),
        ("locations", locations.max().map_or(0, |last| last + 1), most),
    ] {
        if used > limit {
            return Err(format!("{used} {what}, where the limit is {limit}"));
        }
    }
    Ok(())
}
