// Reads a block of particles. `block.rs` says what each field means, and packs them.

import package::table::table::row_words;

fn births(row: u32, index: u32) -> vec4<u32> { return row_words(row, 0u + index); }
fn traits(row: u32, index: u32) -> vec4<u32> { return row_words(row, 16u + index); }

struct Particle {
    place: vec3<f32>,
    ticks: u32,
    velocity: vec3<f32>,
    unit: f32,
    color: vec3<f32>,
    normal: vec3<f32>,
    joint: u32,
    seed: u32,
}

fn particle_at(row: u32, index: u32) -> Particle {
    let birth = births(row, index);
    let words = traits(row, index);
    let motion = bitcast<vec4<f32>>((words.xxyy << vec4(0u, 16u, 0u, 16u)) & vec4(0xffff0000u));
    let roots = vec3<f32>((words.zzz >> vec3(0u, 8u, 16u)) & vec3(255u)) / 255.0;
    let normal = vec3<f32>((words.www >> vec3(0u, 5u, 10u)) & vec3(31u)) / 15.0 - 1.0;
    return Particle(bitcast<vec3<f32>>(birth.xyz), birth.w, motion.xyz, motion.w, roots * roots, normal, words.z >> 24u, words.w >> 15u);
}
