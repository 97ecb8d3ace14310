//! What the other tests built, translated for the back ends that cannot be run here.

mod translate;

use std::{collections::HashMap, sync::Mutex};

use bevy::{
    core_pipeline::prepass::{DepthPrepass, MotionVectorPrepass, NormalPrepass},
    mesh::morph::{MeshMorphWeights, MorphAttributes},
    prelude::*,
    render::{render_resource::*, renderer::RenderDevice},
    shader::{ShaderCache, ShaderCacheError, ShaderCacheSource, ShaderDefVal},
};
use bevy_material_fx::prelude::*;
use naga::ShaderStage;

use crate::{
    props::*,
    studio::{self, Studio},
};

crate::tests![every_pipeline_translates_and_keeps_to_the_baseline_limits];

/// One stage of a pipeline, with its shader named by path so that it is equal across apps.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Stage {
    kind: ShaderStage,
    shader: String,
    defs: Vec<ShaderDefVal>,
}

#[derive(Default)]
struct Built {
    shaders: HashMap<String, Shader>,
    /// With the bindings of a pipeline that has it.
    stages: HashMap<Stage, Vec<BindGroupLayoutEntry>>,
}

static BUILT: Mutex<Option<Built>> = Mutex::new(None);

/// Notes the pipelines of ours that this app has built.
pub fn collect(studio: &mut Studio) {
    let mut built = BUILT.lock().unwrap();
    let built = built.get_or_insert_default();
    let mut paths = HashMap::new();
    for (id, shader) in studio.world().resource::<Assets<Shader>>().iter() {
        paths.insert(id, shader.path.clone());
        built.shaders.entry(shader.path.clone()).or_insert_with(|| shader.clone());
    }
    for pipeline in studio.render_world().resource::<PipelineCache>().pipelines() {
        let (PipelineDescriptor::RenderPipelineDescriptor(descriptor), CachedPipelineState::Ok(_)) =
            (&pipeline.descriptor, &pipeline.state)
        else {
            continue;
        };
        let is_effect = |def: &ShaderDefVal| matches!(def, ShaderDefVal::UInt(name, _) if name == "EFFECT_BIND_GROUP");
        if !(descriptor.vertex.shader_defs.iter().any(is_effect)
            || descriptor.label.as_ref().is_some_and(|label| label.starts_with("material_fx")))
        {
            continue;
        }
        let vertex =
            (ShaderStage::Vertex, &descriptor.vertex.shader, &descriptor.vertex.shader_defs);
        let fragment = (descriptor.fragment.iter())
            .map(|stage| (ShaderStage::Fragment, &stage.shader, &stage.shader_defs));
        for (kind, shader, defs) in fragment.chain([vertex]) {
            let stage = Stage { kind, shader: paths[&shader.id()].clone(), defs: defs.clone() };
            let bindings =
                || descriptor.layout.iter().flat_map(|group| group.entries.clone()).collect();
            built.stages.entry(stage).or_insert_with(bindings);
        }
    }
}

/// The pipelines with the most indices and varyings, so that this test means something alone.
fn build_the_fullest(studio: &mut Studio) {
    if !studio::has_webgl2_limits() {
        studio.set_camera((DepthPrepass, NormalPrepass, MotionVectorPrepass));
    }
    studio.sun(Vec3::NEG_Z);
    let morphing = Mesh::from(square(1.0))
        .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, vec![[1.0_f32; 4]; 4])
        .with_inserted_attribute(Mesh::ATTRIBUTE_UV_1, vec![[0.0_f32; 2]; 4])
        .with_generated_tangents()
        .unwrap()
        .with_morph_targets(vec![MorphAttributes::default(); 4]);
    let field = studio.mesh(morphing.clone(), ForceFieldMaterial::hex(), ORIGIN);
    let model = studio.mesh(morphing, flat(GREEN), ORIGIN);
    for entity in [field, model] {
        studio.insert(entity, MeshMorphWeights::Value { weights: vec![0.0] });
    }
    for entity in [model, studio.figure(ORIGIN)] {
        let burn = Dissolve::vanish(1.0).with_style(DissolveStyle::burn()).with_origin(Vec3::ZERO);
        studio.insert(entity, (burn, Cuttable::default()));
    }
    studio.settle();
    collect(studio);
}

pub fn every_pipeline_translates_and_keeps_to_the_baseline_limits(studio: &mut Studio) {
    build_the_fullest(studio);
    let Built { shaders, stages } = BUILT.lock().unwrap().take().unwrap();
    let limits = studio.world().resource::<RenderDevice>().limits();
    let buffers = limits.max_storage_buffers_per_shader_stage;
    let at_least = |least| {
        ShaderDefVal::Bool(
            format!("AVAILABLE_STORAGE_BUFFER_BINDINGS__GE_{least}").into(),
            buffers >= least,
        )
    };
    let mut defs = vec![
        ShaderDefVal::UInt("AVAILABLE_STORAGE_BUFFER_BINDINGS".into(), buffers),
        at_least(3),
        at_least(6),
    ];
    if studio::has_webgl2_limits() {
        // Bevy adds these when it is built for a browser.
        let web = [
            "WEBGL2",
            "NO_ARRAY_TEXTURES_SUPPORT",
            "NO_CUBE_ARRAY_TEXTURES_SUPPORT",
            "SIXTEEN_BYTE_ALIGNMENT",
        ];
        defs.extend(web.map(ShaderDefVal::from));
    }

    let stages: Vec<_> = stages.into_iter().collect();
    let threads = std::thread::available_parallelism().unwrap().get();
    let faults: Vec<String> = std::thread::scope(|scope| {
        let shares = stages.chunks(stages.len().div_ceil(threads));
        let workers: Vec<_> =
            shares.map(|share| scope.spawn(|| check(share, &shaders, &defs))).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    println!("{} shader stages", stages.len());
    let first = faults[..faults.len().min(5)].join("\n");
    assert!(stages.len() > 12 && faults.is_empty(), "{} faults, such as\n{first}", faults.len());
}

fn check(
    stages: &[(Stage, Vec<BindGroupLayoutEntry>)],
    shaders: &HashMap<String, Shader>,
    global_defs: &[ShaderDefVal],
) -> Vec<String> {
    let mut cache = ShaderCache::new((), |_, source, _| {
        let ShaderCacheSource::Wgsl(text) = source else { panic!("not WGSL") };
        let module = naga::front::wgsl::parse_str(&text);
        module.map_err(|error| ShaderCacheError::CreateShaderModule(error.emit_to_string(&text)))
    });
    let mut ids = HashMap::new();
    for (number, (path, shader)) in (1..).zip(shaders) {
        let id = AssetId::Uuid { uuid: bevy::asset::uuid::Uuid::from_u128(number) };
        let mut shader = shader.clone();
        shader.shader_defs.extend_from_slice(global_defs);
        cache.set_shader(id, shader);
        ids.insert(path, id);
    }
    let faults = stages.iter().filter_map(|(Stage { kind, shader, defs }, bindings)| {
        let module = cache.get(0, ids[shader], defs).map_err(|error| error.to_string());
        let fault = module.and_then(|module| translate::check(&module, *kind, bindings)).err()?;
        Some(format!("{shader} ({kind:?}): {fault}; with {defs:?}"))
    });
    faults.collect()
}
