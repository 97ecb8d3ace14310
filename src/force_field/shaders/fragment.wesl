// A field's two draws: its glow under FIELD_GLOW, and otherwise its distortion.

import bevy_pbr::render::mesh_view_bindings::view;
import bevy_pbr::render::pbr_functions::visibility_range_dither;
import bevy_pbr::render::view_transformations::{position_ndc_to_view, position_view_to_ndc, position_view_to_world};
import package::engine::glow::{glow_output, is_orthographic, opacity_of, pixel_size};
import package::engine::scene_copy::scene::{pixel_to_ndc, scene_color, scene_depth, within_view};
import package::force_field::rows::shield as field_row;
import package::textures::cells::crack_at;
import package::textures::textures::{equalised, has_image, tiling_sampler};
import super::contact::contact_at;
import super::cut::cut_at;
import super::inputs;
import super::inputs::{FieldState, FieldVaryings, brightness_of, falloff, field, finish_of, noise_at, posed_point, safe_normalize};
import super::merging::join_at;
import super::palette::palette_of;
import super::pattern::{Pattern, Surface, band, cell_pulse, currents, pattern_at};
import super::refraction::{DepthRange, is_in_range, nearest_of_plane, scene_color_or};
import super::ripple::{Impacts, front_at, impacts_at};

@group(constants::EFFECT_BIND_GROUP) @binding(constants::FIELD_MAP_BINDING) var field_map: texture_2d<f32>;

// The largest distortion, as a share of the view's height.
const MAX_SHIFT: f32 = 0.04;
// On a large field, a length spans at most this share of the view's height, where that is more than
// a world unit. Or a hit would white out the view of anyone who stands by the wall.
const MAX_LENGTH_IN_VIEW: f32 = 0.66;

// The share of its length of 1 that a field keeps at this pixel.
fn close_up_share(unit: f32, pixel: f32) -> f32 {
    return min(max(MAX_LENGTH_IN_VIEW * pixel * view.main_pass_viewport.w, 1.0) / unit, 1.0);
}

fn map_level(uv: vec2<f32>) -> f32 {
    return equalised(field.map, textureSampleLevel(field_map, tiling_sampler, uv, 0.0));
}

// 1 where no dissolve has cut the field away, and the glow along that cut.
fn uncut(in: FieldVaryings, view_position: vec3<f32>) -> vec2<f32> {
    @if(FIELD_CUT) return cut_at(in, position_view_to_world(view_position));
    @else return vec2(1.0, 0.0);
}

fn field_noise(in: FieldVaryings) -> vec2<f32> {
    @if(FIELD_MAP && VERTEX_UVS_A) {
        if has_image(field.map) {
            let uv = in.uv * field.map.tiling_offset.xy + field.map.tiling_offset.zw + finish_of(in).scroll.xy * vec2(-1.0, 1.0);
            return vec2(map_level(uv), map_level(uv + vec2(0.37, 0.61)));
        }
    }
    return noise_at(in.rest * field.noise_frequency - finish_of(in).scroll);
}

// The point in view space that has this pixel and depth.
fn view_position_at(pixel: vec2<f32>, depth: f32) -> vec3<f32> {
    return position_ndc_to_view(vec3(pixel_to_ndc(pixel), depth));
}

// The vertex normal, or the triangle's if the mesh has none.
fn normal_or_face(normal: vec3<f32>, across: vec3<f32>, down: vec3<f32>) -> vec3<f32> {
    return safe_normalize(select(cross(safe_normalize(down), safe_normalize(across)), normal, dot(normal, normal) > 1e-8));
}

// The cosine between the normal and the line of sight.
fn facing_ratio(view_position: vec3<f32>, normal: vec3<f32>) -> f32 {
    return abs(select(dot(normal, safe_normalize(view_position)), normal.z, is_orthographic()));
}

// How much of the field is here, from 0 to 1, the glow of its front, and how much would be here
// but for wear.
fn presence(in: FieldVaryings, state: FieldState, view_z: f32, point: vec3<f32>, impacts: Impacts) -> vec3<f32> {
    // A mirror's near plane is at a slant.
    let past_near_plane = view_position_at(in.position.xy, 1.0).z - view_z;
    var present = smoothstep(0.0, 1.0, past_near_plane / (field.near_fade * min(inputs::unit_of(in), 1.0)));
    var front_glow = 0.0;
    var unworn = 1.0;
    let wear = finish_of(in).wear;
    if state.has_front || wear > 0.0 {
        let noise = field_noise(in);
        let worn = 1.0 - smoothstep(wear - 0.15, wear + 0.15, noise.y);
        unworn = 1.0 - 0.9 * worn * saturate(wear * 8.0);
        if state.has_front {
            let front = front_at(in.state.x, point, noise.x);
            present *= front.x;
            front_glow = front.y * front.x;
        }
    }
    @if(FIELD_ONLY_NEAR_HITS) present *= impacts.nearness;
    return vec3(present * unworn, front_glow, present);
}

fn border_distance(in: FieldVaryings, form: u32, rest_normal: vec3<f32>) -> f32 {
    let half_size = field_row::half_size(in.state.x);
    let is_across = abs(rest_normal) > vec3(0.9);
    if form == inputs::FORM_DISC {
        let share = length(select(in.rest / max(half_size, vec3(1e-20)), vec3(0.0), is_across));
        return (1.0 - share) * length(in.rest) / max(share, 1e-6) + step(share, 1e-6) * 1e9;
    }
    let apart = select(half_size - abs(in.rest), vec3(1e9), is_across);
    return min(apart.x, min(apart.y, apart.z));
}

// From inside, a wall faces the camera everywhere and has no rim. So the rim's light is spread over
// it in drifting wisps.
fn veil(in: FieldVaryings) -> f32 {
    let noise = noise_at(in.rest * field.noise_frequency - finish_of(in).scroll);
    let wisp = pow(max(1.0 - abs(2.0 * noise.x - 1.0), 1e-6), 7.0);
    let mean_of_rim = 0.1 * field.rim.y * field.rim.x * field.rim.x * (1.0 - 0.6 * field.rim_breakup);
    return mean_of_rim * (0.1 + 18.0 * wisp * noise.y);
}

// They start where the noise is low, and spread as damage grows. Near their tips they are fine.
fn cracks(in: FieldVaryings, damage: f32, pixel: f32) -> f32 {
    let opened = saturate((0.85 * damage - noise_at(in.rest * (0.6 * field.noise_frequency)).x) * 5.0) * saturate(damage * 8.0);
    if opened <= 0.0 {
        return 0.0;
    }
    return opened * crack_at(in.rest * field.crack_frequency, 0.008 + 0.016 * opened, pixel * field.crack_frequency);
}

@if(FIELD_GLOW)
@fragment
fn fragment(in: FieldVaryings, @builtin(front_facing) is_front: bool) -> @location(0) vec4<f32> {
    let state = inputs::unpack_state(in);
    let view_position = view_position_at(in.position.xy, in.position.z);
    let normal = normal_or_face(in.view_normal, dpdx(view_position), dpdy(view_position));
    let facing = facing_ratio(view_position, normal);
    let cut = uncut(in, view_position);
    let unit = inputs::unit_of(in);
    let pixel = pixel_size(1.0 / in.position.w);
    let close_up = close_up_share(unit, pixel);
    let across = dpdx(in.rest);
    let down = dpdy(in.rest);
    @if(FIELD_PROJECTED) let rest_normal = normal_or_face(in.rest_normal, across, down);
    @else let rest_normal = normal_or_face(vec3(0.0), across, down);
    @if(FIELD_SKIN) {
        let face = normal_or_face(vec3(0.0), dpdx(view_position), dpdy(view_position));
        let is_far_side = false;
    } @else {
        let is_far_side = is_front == state.is_mirrored && state.form < inputs::FORM_RECTANGLE;
    }
    @if(VISIBILITY_RANGE_DITHER) visibility_range_dither(in.position, in.visibility_range_dither);

    let inside = select(0.0, state.inside, is_far_side);
    var outline = 0.0;
    // From 0 to 1: how near this is to the brightest line of any glow.
    var heat = 0.0;
    @if(FIELD_RIM) {
        heat = falloff(facing, field.rim.x);
        @if(FIELD_RIM_BREAKUP) {
            let noise = noise_at(in.rest * (0.8 * field.noise_frequency) - finish_of(in).scroll);
            heat = falloff(facing, field.rim.x * mix(1.0, 0.4 + 0.75 * noise.x, field.rim_breakup));
            heat *= mix(1.0, 0.25 + 0.85 * noise.y, field.rim_breakup);
        }
        outline = field.rim.y * heat;
        if inside > 0.0 {
            outline = max(outline, inside * veil(in));
        }
    }
    @if(FIELD_BORDER) {
        // A skin's normals are smoothed across the model's hard edges, so there they leave its faces.
        @if(FIELD_SKIN) outline = max(outline, 0.3 * field.border.y * falloff(abs(dot(normal, face)) - 0.55, 0.45));
        if state.form >= inputs::FORM_BOX && state.form <= inputs::FORM_DISC {
            let apart = max(border_distance(in, state.form, rest_normal), 0.0);
            outline = max(outline, field.border.y * falloff(apart, field.border.x));
            heat = max(heat, falloff(apart, field.border.x));
        }
    }
    var uncovered = cut.x;
    @if(!FIELD_HUGS) {
        if state.neighbours > 0u {
            let join = join_at(in.state.x, state.form, state.neighbours, in.rest, pixel / unit);
            uncovered *= join.uncovered;
            // Lightning takes derivatives, for which it needs the pixels beside it.
            @if(!FIELD_LIGHTNING) {
                if uncovered == 0.0 {
                    discard;
                }
            }
            let seam = falloff(join.to_seam, field.seam.x * close_up);
            outline = max(outline, field.seam.y * seam);
            heat = max(heat, seam * sign(field.seam.y));
        }
    }
    let side = select(1.0, mix(field.back_intensity, 1.0, inside), is_far_side);
    outline *= side;
    let palette = palette_of(in, f32(is_far_side) - inside);
    var outline_color = palette.rim;
    heat *= sqrt(side);
    @if(FIELD_CONTACT) {
        let contact = contact_at(in.position.xyz, view_position, normal, field.contact.x * unit * close_up, pixel);
        outline_color = mix(palette.rim, palette.contact, field.contact.y * contact / (field.contact.y * contact + outline + 1e-9));
        outline = max(outline, field.contact.y * contact);
        heat = max(heat, contact);
    }

    var pattern = Pattern(vec3(0.0), in.rest, 0.0);
    var surface = Surface(in.rest, rest_normal, across, down, 0.0, finish_of(in).scroll, finish_of(in).phase);
    @if(FIELD_PATTERN) {
        surface.radius = select(0.0, dot(field_row::half_size(in.state.x), vec3(1.0 / 3.0)), state.form == inputs::FORM_ROUND);
        pattern = pattern_at(surface);
    }
    let cell = posed_point(in) + pattern.cell - in.rest;

    var impacts: Impacts;
    @if(FIELD_RIPPLES) impacts = impacts_at(in.state.x, state, posed_point(in), cell, close_up);
    var pulse = impacts.wave;
    var shimmer = 1.0;
    var fill = vec3(0.0);
    @if(FIELD_HEXAGONS) {
        // Cells answer a ripple each in their own way, and breathe at rest.
        let character = noise_at(pattern.cell * field.noise_frequency - finish_of(in).scroll).x;
        pulse = 0.15 * impacts.wave + impacts.cell_wave * pattern.fill * (0.5 + character);
        shimmer = 0.35 + 1.5 * character * character;
        @if(FIELD_PULSE) fill += field.pulse * pattern.fill * cell_pulse(pattern.cell, surface.phase, character);
    }
    @if(FIELD_CURRENT) shimmer *= currents(surface);
    @if(FIELD_BAND) fill += field.band * band(surface) * (0.25 + pattern.light);
    let flash = 4.0 * impacts.flash;
    let hit_light = field.ripple_intensity * (pulse + flash + 3.0 * pattern.light * (impacts.wave + flash));
    let lines = fill + pattern.light * field.pattern_intensity * shimmer * (1.0 + 3.0 * max(min(outline, 1.0), inside / 3.0));

    let present = presence(in, state, view_position.z, mix(posed_point(in), cell, 0.8), impacts) * uncovered;
    var body = (cut.y + field.base_glow) * side * present.x + present.y;
    // The heart of a flash runs to white.
    var white = 0.25 * field.ripple_intensity * flash * impacts.flash * present.x * side;
    @if(FIELD_WHITE_HEAT) {
        let front = present.y / max(field.front.y, 1e-6);
        white += field.white_heat * (heat * heat * heat * heat * present.x + front * front * front);
    }
    var crack = 0.0;
    @if(FIELD_CRACKS) {
        crack = field.cracks * cracks(in, in.condition.z, max(length(across), length(down))) * side * present.z;
        white += 0.12 * crack;
    }
    @if(FIELD_OVERLOAD) {
        let surge = in.condition.w * (0.12 + outline + pattern.light.g) * side * present.z;
        body += surge;
        white += 0.3 * surge;
    }
    let strength = brightness_of((outline + (lines + hit_light) * side) * present.x + body + crack);
    if strength < 1e-4 {
        discard;
    }
    var light = (outline_color * outline + (palette.pattern * lines + palette.ripple * hit_light) * side) * present.x
        + palette.body * body + white * dot(finish_of(in).color, vec3(1.0 / 3.0));
    @if(FIELD_CRACKS) light += field.damage_color * (crack * in.condition.y);
    return glow_output(vec4(light, field.shade * opacity_of(strength)), position_view_to_world(view_position), in.position);
}

// How far the line of sight runs on inside the field, taken as a box or else as an ellipsoid.
fn distance_to_far_side(in: FieldVaryings, form: u32) -> f32 {
    let half_size = max(field_row::half_size(in.state.x), vec3(1e-6));
    let start = posed_point(in) / half_size;
    let step = safe_normalize(in.sight) / half_size;
    if form == inputs::FORM_BOX {
        let to_faces = (1.0 - start * sign(step)) / max(abs(step), vec3(1e-9));
        return min(to_faces.x, min(to_faces.y, to_faces.z));
    }
    let to_middle = -dot(start, step) / dot(step, step);
    let middle = start + step * to_middle;
    return to_middle + sqrt(max(1.0 - dot(middle, middle), 0.0) / dot(step, step));
}

// Nothing in front of the field is bent. Its far side's glow is hidden by the scene as it was before
// bending. So where that glow shows, what stands inside keeps its outline, and only floors and other
// planes there are bent.
fn source_depths(in: FieldVaryings, form: u32, view_position: vec3<f32>, facing: f32, shift: vec2<f32>) -> DepthRange {
    @if(FIELD_HUGS) {
        return DepthRange(in.position.z, 0.0);
    } @else {
        let far_glow = field.contact.y
            + field.back_intensity * (field.base_glow + field.pattern_intensity + field.rim.y * falloff(facing, field.rim.x));
        if form >= inputs::FORM_RECTANGLE || far_glow * brightness_of(field.color) < 0.005 {
            return DepthRange(in.position.z, 0.0);
        }
        let sight = select(safe_normalize(view_position), vec3(0.0, 0.0, -1.0), is_orthographic());
        let far_side = position_view_to_ndc(view_position + sight * max(distance_to_far_side(in, form) * inputs::unit_of(in), 0.0)).z;
        let depth = scene_depth(in.position.xy);
        if depth <= far_side {
            return DepthRange(far_side, 0.0);
        }
        let tolerance = in.position.z - position_view_to_ndc(view_position + sight * (0.1 * pixel_size(1.0 / in.position.w))).z;
        let plane = nearest_of_plane(in.position.xy, depth, ceil(max(abs(shift.x), abs(shift.y))) + 3.0, tolerance);
        return DepthRange(min(plane, in.position.z), far_side);
    }
}

@if(!FIELD_GLOW)
@fragment
fn fragment(in: FieldVaryings) -> @location(0) vec4<f32> {
    let state = inputs::unpack_state(in);
    let view_position = view_position_at(in.position.xy, in.position.z);
    let normal = normal_or_face(in.view_normal, dpdx(view_position), dpdy(view_position));
    let pixel = pixel_size(1.0 / in.position.w);
    let close_up = close_up_share(inputs::unit_of(in), pixel);
    // The look's length of 1 here, in pixels.
    let length_in_pixels = inputs::unit_of(in) * close_up / pixel;
    var uncovered = uncut(in, view_position).x;
    @if(!FIELD_HUGS) {
        if state.neighbours > 0u {
            uncovered *= join_at(in.state.x, state.form, state.neighbours, in.rest, pixel / inputs::unit_of(in)).uncovered;
        }
    }

    var bend = field_noise(in) * 2.0 - 1.0;
    @if(FIELD_SKIN) bend *= field.skin_shimmer;
    var impacts: Impacts;
    @if(FIELD_RIPPLES) {
        impacts = impacts_at(in.state.x, state, posed_point(in), posed_point(in), close_up);
        // A ring is a lens: it bends by its slope, here per ring width.
        let slope = vec2(dpdx(impacts.wave), dpdy(impacts.wave)) * (0.3 * field.ripple_width * length_in_pixels);
        bend += field.ripple_distortion * slope / (1.0 + length(slope));
    }
    @if(VISIBILITY_RANGE_DITHER) visibility_range_dither(in.position, in.visibility_range_dither);
    // Fading at the outline keeps the background unbroken there.
    let facing = facing_ratio(view_position, normal);
    let fade = uncovered * smoothstep(0.0, 0.35, facing) * presence(in, state, view_position.z, posed_point(in), impacts).x;
    let max_shift = MAX_SHIFT * view.main_pass_viewport.w;
    var shift = bend * (fade * min(field.distortion * length_in_pixels, max_shift * 0.7071));
    shift *= min(1.0, max_shift / max(length(shift), 1e-6));

    let source = within_view(in.position.xy + shift);
    let depths = source_depths(in, state.form, view_position, facing, shift);
    if fade < 1e-3 || !is_in_range(source, depths) {
        discard;
    }
    var color = scene_color(source);
    @if(FIELD_FRINGE) {
        color.r = scene_color_or(in.position.xy + shift * (1.0 - field.fringe), depths, color).r;
        color.b = scene_color_or(in.position.xy + shift * (1.0 + field.fringe), depths, color).b;
    }
    return color;
}
