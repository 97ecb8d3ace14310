#import "embedded://bevy_pbr/render/mesh.wgsl" as stock
#import bevy_pbr::{
    forward_io::Vertex,
    mesh_functions::{get_tag, get_world_from_local},
    mesh_view_bindings::view,
    view_transformations::{direction_world_to_view, position_world_to_clip},
}
#import bevy_material_fx::{
    field_inputs as inputs,
    field_inputs::{FieldState, FieldVaryings, field, safe_normalize},
    field_ripple::impacts_at,
    field_row,
    table::{TICKS_PER_SECOND, clock_ticks, scrolled},
    textures::random,
}

const MAX_LIFT: f32 = 2.0;

// At most one dip in each half second, however low the health.
fn flicker(row: u32, health: f32) -> f32 {
    let period = TICKS_PER_SECOND / 2u;
    let ticks = clock_ticks() + row * 677u;
    let dice = random(ticks / period + row * 7919u);
    let urgency = saturate(1.0 - 2.0 * health);
    let time = f32(ticks % period) / f32(period);
    let dip = 1.0 - smoothstep(0.03, 0.1 + 0.1 * dice.y, abs(time - 0.5));
    return 1.0 - field.flicker * dip * step(dice.x + 1e-6, sqrt(urgency));
}

fn glow_color(row: u32, health: f32) -> vec3<f32> {
    let brightness = max(field.color.r, max(field.color.g, field.color.b));
    let healthy = select(field.color, field_row::tint(row) * brightness, field_row::has_tint(row) != 0u);
    // Mixing in square-root space keeps the half-way colour from washing out.
    let mixed = mix(sqrt(field.damage_color), sqrt(healthy), smoothstep(0.15, 0.85, health));
    return mixed * mixed * flicker(row, health);
}

@vertex
fn vertex(in: Vertex) -> FieldVaryings {
    // On DX12, an index counts from the start of its draw unless the entry point itself reads it.
    var indexed = in;
    indexed.instance_index = in.instance_index;
#ifdef MORPH_TARGETS
    indexed.index = in.index;
#endif
    let surface = stock::vertex(indexed);
    let row = get_tag(in.instance_index);
    let scale = field_row::scale(row);
    let health = field_row::health(row);
    // Touches, hits, and the hits that can still show on the rest pose.
    let counts = (vec3(field_row::counts(row)) >> vec3(0u, 8u, 16u)) & vec3(255u);
#ifdef FIELD_DEFORMS
    let hits = counts.y;
#else
    let hits = counts.z;
#endif

    let world_from_local = get_world_from_local(in.instance_index);
    let axes = mat3x3(
        safe_normalize(world_from_local[0].xyz),
        safe_normalize(world_from_local[1].xyz),
        safe_normalize(world_from_local[2].xyz),
    );
    let state = FieldState(
        hits,
        counts.x,
        field_row::form(row),
        field_row::front_side(row) != 0.0,
#ifdef FIELD_MIRRORED_VIEW
        determinant(axes) >= 0.0,
#else
        determinant(axes) < 0.0,
#endif
    );

    var out: FieldVaryings;
    var world_position = surface.world_position.xyz;
    // A zero scale leaves NaN here. The fragment stage then uses the triangle's own normal.
    let world_normal = select(vec3(0.0), surface.world_normal, dot(surface.world_normal, surface.world_normal) < 4.0);
    let center = field_row::center(row);
    out.rest = in.position * scale - center;
#ifdef FIELD_DEFORMS
    out.posed = (world_position - world_from_local[3].xyz) * axes - center;
#endif
#ifdef FIELD_DISPLACES
    let wave = impacts_at(row, state, inputs::posed_point(out), inputs::posed_point(out)).wave;
    // The copies of a vertex on a crease must move as one.
    let outward = select(world_normal, axes * safe_normalize(inputs::posed_point(out)), field_row::has_creases(row) != 0u);
    world_position += outward * (field.ripple_displacement * min(wave, MAX_LIFT));
#endif
    out.position = position_world_to_clip(world_position);
    out.view_normal = direction_world_to_view(world_normal);
    out.state = vec2(row, inputs::pack_state(state));
    out.scroll_and_wear = vec4(scrolled(field.noise_velocity), field.thinning * (1.0 - health));
#ifdef FIELD_GLOW
    out.color_and_phase = vec4(glow_color(row, health), scrolled(field.pattern_velocity).y);
#else
    out.sight = select(world_position - view.world_position, -view.world_from_view[2].xyz, inputs::is_orthographic()) * axes;
#endif
#ifdef FIELD_PROJECTED
#ifdef VERTEX_NORMALS
    out.rest_normal = safe_normalize(in.normal / max(scale, vec3(1e-6)));
#endif
#endif
#ifdef FIELD_MAP
#ifdef VERTEX_UVS_A
    out.uv = in.uv;
#endif
#endif
#ifdef VISIBILITY_RANGE_DITHER
    out.visibility_range_dither = surface.visibility_range_dither;
#endif
    return out;
}
