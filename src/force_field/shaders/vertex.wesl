import bevy_pbr::render::forward_io::{Vertex, decompress_vertex};
import bevy_pbr::render::mesh_functions::{get_tag, get_world_from_local};
import bevy_pbr::render::mesh_library as stock;
import package::force_field::rows::shield as field_row;
import package::mask::shaders::inputs::row_of;
import super::cut::with_mask;
import super::disguise::as_disguise;
import super::inputs::{FieldVaryings, safe_normalize};
import super::shell::{ShellVertex, pose_shell, rest_position};
import super::varyings::{PosedVertex, shield_of, varyings_of};

@if(FIELD_SHELL)
@vertex
fn vertex(in: ShellVertex, @builtin(vertex_index) index: u32) -> FieldVaryings {
    let posed = pose_shell(in, index);
    @if(FIELD_CUT) return with_mask(varyings_of(posed), in.mask_row, rest_position(in), posed.world_position);
    @else return varyings_of(posed);
}

@else
@vertex
fn vertex(in: Vertex) -> FieldVaryings {
    // On DX12, an index counts from the start of its draw unless the entry point itself reads it.
    var indexed = in;
    indexed.instance_index = in.instance_index;
    @if(MORPH_TARGETS) indexed.index = in.index;
    let surface = stock::vertex(indexed);
    let world_from_local = get_world_from_local(in.instance_index);

    var posed: PosedVertex;
    posed.axes = mat3x3(
        safe_normalize(world_from_local[0].xyz),
        safe_normalize(world_from_local[1].xyz),
        safe_normalize(world_from_local[2].xyz),
    );
    posed.is_mirrored = determinant(posed.axes) < 0.0;
    posed.origin = world_from_local[3].xyz;
    posed.world_position = surface.world_position.xyz;
    // A zero scale leaves NaN here. The fragment stage then uses the triangle's own normal.
    posed.world_normal = select(vec3(0.0), surface.world_normal, dot(surface.world_normal, surface.world_normal) < 4.0);
    let at_rest = decompress_vertex(indexed, in.instance_index);
    @if(FIELD_DISGUISE) {
        let mask_row = row_of(in.instance_index);
        posed = as_disguise(posed, mask_row);
    } @else {
        posed.row = get_tag(in.instance_index);
        posed.shield = shield_of(posed.row);
        let mask_row = field_row::mask_row(posed.row);
        let scale = field_row::scale(posed.row);
        posed.rest = at_rest.position * scale;
        @if(VERTEX_NORMALS) posed.rest_normal = safe_normalize(at_rest.normal / max(scale, vec3(1e-6)));
    }
    @if(VERTEX_UVS_A) posed.uv = at_rest.uv;
    posed.brightness = 1.0;

    var out = varyings_of(posed);
    @if(FIELD_CUT) out = with_mask(out, mask_row, at_rest.position, posed.world_position);
    @if(VISIBILITY_RANGE_DITHER) out.visibility_range_dither = surface.visibility_range_dither;
    return out;
}
