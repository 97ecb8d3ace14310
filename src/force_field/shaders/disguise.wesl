// A field that a model dissolves into. It is no shield, and has no row of its own.

import package::mask::rows::mesh as mesh_row;
import package::volumes::distance::rotate;
import super::inputs::field;
import super::varyings::{PosedVertex, Shield};

// As for a skin, a model is this many lengths long.
const LARGEST_UNSCALED: f32 = 4.0;

// Its pattern is fixed to the whole model, so scan lines stay level however the limbs move.
fn as_disguise(vertex: PosedVertex, row: u32) -> PosedVertex {
    var out = vertex;
    let unit = select(max(mesh_row::model_size(row) / LARGEST_UNSCALED, 1e-12), 1.0, field.counts_world_units != 0u);
    let rotation = mesh_row::root_rotation(row);
    out.row = row;
    out.shield = Shield(1.0, vec3(-1.0), 0u, 0u, false, vec3(0.0), unit);
    out.axes = mat3x3(rotate(rotation, vec3(1.0, 0.0, 0.0)), rotate(rotation, vec3(0.0, 1.0, 0.0)), rotate(rotation, vec3(0.0, 0.0, 1.0)));
    out.origin = mesh_row::root_origin(row);
    out.rest = (out.world_position - out.origin) * out.axes / unit;
    out.rest_normal = out.world_normal * out.axes;
    return out;
}
