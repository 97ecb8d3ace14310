// Patterns from the rest position alone. Spheres get lattices with no pole and no seam. Other
// shapes are projected along their axes.

import package::textures::textures::tiling_sampler;
import super::inputs::{falloff, field, noise_at, safe_normalize};

@group(constants::EFFECT_BIND_GROUP) @binding(constants::FIELD_PATTERN_BINDING) var pattern_image: texture_2d<f32>;

const QUARTER_TURN: f32 = 1.5707963;
const GOLDEN: f32 = 1.618034;

struct Surface {
    point: vec3<f32>,
    normal: vec3<f32>,
    // The change of `point` from one pixel to the next.
    across: vec3<f32>,
    down: vec3<f32>,
    // 0 unless the mesh is a sphere.
    radius: f32,
    noise_scroll: vec3<f32>,
    phase: f32,
}

struct Pattern {
    light: vec3<f32>,
    // The middle of this point's hexagon, or else the point itself.
    cell: vec3<f32>,
    // How much a lit hexagon glows here.
    fill: f32,
}

// Lines one unit apart, `apart` from the nearest. When a pixel spans many, they fade to their mean.
fn lines(apart: f32, pixel: f32, mean: f32) -> f32 {
    let drawn_width = max(field.line_width, pixel);
    let coverage = saturate((0.5 * drawn_width - apart) / max(pixel, 1e-5) + 0.5);
    let line_light = coverage * field.line_width / max(drawn_width, 1e-5);
    return mix(line_light, saturate(mean * field.line_width), smoothstep(0.25, 0.6, pixel));
}

struct Hexagon {
    // The cell's three lattice coordinates.
    lattice: vec3<f32>,
    // The distance to its outline, in cell widths.
    apart: f32,
}

// The three coordinates of `at` add up to the whole number `total`, and so do the cell's.
fn nearest_hexagon(at: vec3<f32>, total: f32) -> Hexagon {
    let rounded = round(at);
    let error = abs(rounded - at);
    let x_is_worst = error.x > error.y && error.x > error.z;
    let worst = select(select(vec3(0.0, 0.0, 1.0), vec3(0.0, 1.0, 0.0), error.y > error.z), vec3(1.0, 0.0, 0.0), x_is_worst);
    let lattice = rounded + worst * (total - dot(rounded, vec3(1.0)));
    let offset = at - lattice;
    let spread = abs(offset - offset.yzx);
    return Hexagon(lattice, 0.5 - 0.5 * max(spread.x, max(spread.y, spread.z)));
}

fn hexagon_pattern(hexagon: Hexagon, cell: vec3<f32>, pixel: f32) -> Pattern {
    let inner_glow = 1.0 - 2.0 * hexagon.apart;
    let fill = mix(inner_glow * inner_glow * inner_glow, 0.4, smoothstep(0.25, 0.6, pixel));
    return Pattern(vec3(lines(hexagon.apart, pixel, 2.0) + 0.12 * fill), cell, 0.25 + 0.75 * fill);
}

// A hexagonal lattice on each face of an icosahedron. By symmetry, one octant is enough: it holds
// one whole face and halves of three more.
fn hexagons_on_sphere(surface: Surface, pixel: f32) -> Pattern {
    let direction = abs(surface.point);
    var a = vec3(0.0, 1.0, GOLDEN);
    var b = vec3(1.0, GOLDEN, 0.0);
    var c = vec3(GOLDEN, 0.0, 1.0);
    if dot(direction, cross(b, a)) < 0.0 {
        c = vec3(-1.0, GOLDEN, 0.0);
    } else if dot(direction, cross(c, b)) < 0.0 {
        a = vec3(GOLDEN, 0.0, -1.0);
    } else if dot(direction, cross(a, c)) < 0.0 {
        b = vec3(0.0, -1.0, GOLDEN);
    }
    let weights = abs(direction * mat3x3(cross(b, c), cross(c, a), cross(a, b)));
    // An edge of the icosahedron spans this many radii, allowing for the bulge of its faces.
    let cells = max(round(1.2 * surface.radius / field.pattern_size), 1.0);
    let hexagon = nearest_hexagon(weights * (cells / max(dot(weights, vec3(1.0)), 1e-20)), cells);
    let cell = safe_normalize(mat3x3(a, b, c) * hexagon.lattice) * select(vec3(1.0), vec3(-1.0), surface.point < vec3(0.0));
    return hexagon_pattern(hexagon, cell * surface.radius, pixel);
}

// Rings of equal angle around two axes of each face of a cube. They join across its edges.
fn grid_on_sphere(surface: Surface, pixel: f32) -> Pattern {
    var p = abs(surface.point);
    p = select(select(p, p.zxy, p.y > p.z), p.yzx, p.x > max(p.y, p.z));
    let cells = 2.0 * max(round(0.5 * QUARTER_TURN * surface.radius / field.pattern_size), 1.0);
    return Pattern(vec3(grid(atan(p.xy / max(p.z, 1e-20)) * (cells / QUARTER_TURN), pixel)), surface.point, 0.0);
}

fn grid(at: vec2<f32>, pixel: f32) -> f32 {
    let apart = abs(at - round(at));
    return lines(min(apart.x, apart.y), pixel, 2.0);
}

fn scan_lines(height: f32, pixel: f32) -> vec3<f32> {
    let trail = fract(height);
    let afterglow = mix(trail * trail * trail, 0.25, smoothstep(0.25, 0.6, pixel));
    return vec3(lines(min(trail, 1.0 - trail), pixel, 1.0) + 0.25 * afterglow);
}

// Veins where two layers of noise, moving apart, are equal.
fn energy(surface: Surface, pixel: f32) -> Pattern {
    let at = surface.point * field.energy_frequency;
    let first = noise_at(at - surface.noise_scroll);
    let second = noise_at(at.yzx + surface.noise_scroll.zxy);
    let apart = abs(first.x - second.y);
    let width = field.line_width + 2.0 * pixel + 1e-5;
    let vein = saturate(1.0 - apart / width);
    let haze = pow(1.0 - apart, 6.0);
    let light = (vein * vein * field.line_width / width + 0.35 * haze) * (0.2 + 1.6 * first.y * first.y);
    return Pattern(vec3(light), surface.point, 0.0);
}

// One scale of arcs, where two layers of noise are equal: their light, and how near they are.
fn arcs(at: vec3<f32>, scroll: vec3<f32>, width: f32, pixel: f32) -> vec2<f32> {
    let first = noise_at(at - scroll);
    let difference = first.x - noise_at(at.yzx + scroll.zxy).y;
    let apart = abs(difference);
    // Where the layers part slowly, an arc would swell into a blot.
    let steepness = clamp(fwidth(difference) / (2.5 * pixel + 1e-9), 0.15, 1.5);
    let drawn_width = width + 2.0 * pixel + 1e-5;
    let core = saturate(1.0 - apart / (drawn_width * steepness)) * width / drawn_width;
    // They break off where the noise is low.
    let live = smoothstep(0.0, 0.5, first.y);
    return vec2(core + 0.07 * falloff(apart, 7.0 * width * sqrt(steepness) + 1e-5), falloff(apart, 0.9)) * live;
}

// Each finer scale shows only near the one before, so it seems to fork from it.
fn lightning(surface: Surface, pixel: f32) -> Pattern {
    let point = surface.point * field.energy_frequency;
    let scroll = surface.noise_scroll;
    let at = point + 0.035 * noise_at(point * 4.0 + scroll).xyx + 0.014 * noise_at(point * 11.0 - scroll).yxx;
    let trunk = arcs(at, scroll, field.line_width, pixel);
    let branch = arcs(at.zxy * 2.1, 2.0 * scroll, 1.2 * field.line_width, 2.1 * pixel);
    let twig = arcs(at.yzx * 4.7, 3.0 * scroll, 1.6 * field.line_width, 4.7 * pixel);
    return Pattern(vec3(trunk.x + trunk.y * (0.8 * branch.x + 0.8 * sqrt(branch.y) * twig.x)), surface.point, 0.0);
}

// Multiplies a pattern's light, and leaves its mean about the same.
fn currents(surface: Surface) -> f32 {
    // Each scan line has currents of its own, which run along it.
    @if(FIELD_SCAN_LINES) let at = surface.point * vec3(0.08, 0.3, 0.08) / sqrt(field.pattern_size) * vec3(1.0, inverseSqrt(field.pattern_size), 1.0)
        - vec3(2.0 * surface.noise_scroll.y, 0.0, 0.0);
    @else let at = surface.point * (0.15 / field.pattern_size) - 3.0 * surface.noise_scroll.yzx;
    @if(FIELD_SCAN_LINES) return mix(1.0, 0.06 + 10.0 * pow(noise_at(at).y + 1e-6, 10.0), field.current);
    @else return mix(1.0, 0.3 + 5.0 * pow(noise_at(at).y + 1e-6, 6.0), field.current);
}

// From 0 to 1: a band with a sharp head and a tail of flames, once in each tile of noise.
fn band(surface: Surface) -> f32 {
    let along = fract(surface.point.y * field.noise_frequency - surface.noise_scroll.y);
    let flames = noise_at(surface.point * field.noise_frequency * vec3(3.0, 0.5, 3.0) - surface.noise_scroll).x;
    return pow(along + 1e-6, mix(24.0, 4.0, flames)) * smoothstep(0.0, 0.015, 1.0 - along);
}

// From 0 to 1. Each cell swells once in a cycle of the pattern, if the noise there is high.
fn cell_pulse(cell: vec3<f32>, phase: f32, character: f32) -> f32 {
    let time = fract(phase + 3.0 * noise_at(cell * (0.37 / field.pattern_size)).y);
    return smoothstep(0.0, 0.2, time) * falloff(time, 1.0) * 2.0 * smoothstep(0.55, 0.9, character);
}

// The pattern on the plane of two axes, of which `up` is the entity's Y wherever it can be.
fn projected(surface: Surface, right: vec3<f32>, up: vec3<f32>, pixel: f32) -> Pattern {
    let to_plane = mat2x3(right, up) * (1.0 / field.pattern_size);
    let at = surface.point * to_plane;
    var pattern = Pattern(vec3(0.0), surface.point, 0.0);
    @if(FIELD_HEXAGONS) {
        let skewed = vec2(at.x - at.y * 0.57735027, at.y * 1.1547005);
        let hexagon = nearest_hexagon(vec3(skewed, -skewed.x - skewed.y), 0.0);
        let to_middle = vec2(hexagon.lattice.x + 0.5 * hexagon.lattice.y, hexagon.lattice.y * 0.8660254) - at;
        pattern = hexagon_pattern(hexagon, surface.point + mat2x3(right, up) * to_middle * field.pattern_size, pixel);
    }
    @if(FIELD_GRID) pattern.light = vec3(grid(at, pixel));
    @if(FIELD_SCAN_LINES) pattern.light = scan_lines(at.y - surface.phase, pixel);
    @if(FIELD_TEXTURE) {
        let uv = vec2(at.x + 0.5, surface.phase + 0.5 - at.y);
        let across = surface.across * to_plane;
        let down = surface.down * to_plane;
        // Images seldom come with mips, so four taps across the pixel stand in for them.
        var sum = vec3(0.0);
        for (var tap = 0u; tap < 4u; tap++) {
            let offset = vec2(f32(tap), f32((tap * 2u + 1u + tap / 2u * 3u) % 4u)) * 0.25 - 0.375;
            let texel = textureSampleGrad(pattern_image, tiling_sampler, uv + across * offset.x + down * offset.y, 0.5 * across, 0.5 * down);
            sum += texel.rgb * texel.a;
        }
        pattern.light = 0.25 * sum;
    }
    return pattern;
}

// Blends the three projections where the normal is between axes.
fn projected_on_axes(surface: Surface, pixel: f32) -> Pattern {
    let facing = abs(surface.normal);
    let strongest = max(facing.x, max(facing.y, facing.z));
    var weights = saturate((facing - strongest) * 10.0 + 1.0);
    weights /= dot(weights, vec3(1.0));

    var blend = Pattern(vec3(0.0), surface.point, 0.0);
    for (var axis = 0u; axis < 3u; axis++) {
        if weights[axis] > 0.0 {
            let right = select(vec3(1.0, 0.0, 0.0), vec3(0.0, 0.0, -1.0), axis == 0u);
            let up = select(vec3(0.0, 1.0, 0.0), vec3(0.0, 0.0, -1.0), axis == 1u);
            let pattern = projected(surface, right, up, pixel);
            blend.light += pattern.light * weights[axis];
            blend.fill += pattern.fill * weights[axis];
            blend.cell = select(blend.cell, pattern.cell, facing[axis] == strongest);
        }
    }
    return blend;
}

fn pattern_at(surface: Surface) -> Pattern {
    let pixel = max(length(surface.across), length(surface.down)) / field.pattern_size;
    @if(FIELD_ENERGY) {
        return energy(surface, pixel);
    } @elif(FIELD_LIGHTNING) {
        return lightning(surface, pixel);
    } @else {
        @if(FIELD_TEXTURE) {
            if field.has_pattern_image == 0u {
                return energy(surface, pixel);
            }
        }
        if surface.radius > 0.0 {
            @if(FIELD_HEXAGONS) return hexagons_on_sphere(surface, pixel);
            @if(FIELD_GRID) return grid_on_sphere(surface, pixel);
            @if(FIELD_SCAN_LINES) {
                let latitude = asin(clamp(safe_normalize(surface.point).y, -1.0, 1.0));
                return Pattern(scan_lines(latitude * surface.radius / field.pattern_size - surface.phase, pixel), surface.point, 0.0);
            }
        }
        return projected_on_axes(surface, pixel);
    }
}
