// Where a particle is, from its age alone.

import package::particles::rows::block::Particle;
import package::particles::rows::layer;
import package::textures::textures::random;

const TAU: f32 = 6.2831853;
// Eddies to a length.
const EDDY_FREQUENCY: f32 = 2.2;
// The eddies change in a cycle of this many ticks. It is a power of two, so the clock wraps with it.
const EDDY_TICKS: u32 = 65536u;
const EDDY_SECONDS: f32 = 16.0;

// A flow with no sources or sinks, so particles stream and fold without bunching.
fn eddies(point: vec3<f32>, phase: f32) -> vec3<f32> {
    let large = point + vec3(phase, -2.0 * phase, phase);
    let small = 2.3 * point.zxy + vec3(3.0 * phase, 1.7, -2.0 * phase);
    return 0.7 * (sin(large.zxy) + cos(large.yzx)) + 0.3 * (sin(small.zxy) + cos(small.yzx)).yzx;
}

// From its birthplace, in world units.
fn flight(row: u32, particle: Particle, birthplace: vec3<f32>, seconds: f32) -> vec3<f32> {
    let dice = random(particle.seed);
    let more_dice = random(particle.seed + 0x51ed27u);
    let swirl = sin(dice * TAU + seconds * (2.0 + 4.0 * more_dice)) - sin(dice * TAU);
    let wander = (more_dice.yzx * 2.0 - 1.0) * seconds + 0.3 * swirl;
    // They start slowly, as air takes hold of them.
    let carried = seconds * seconds / (seconds + 0.15 * layer::lifetime(row));
    let blown = layer::drift(row) * (carried * (0.5 + more_dice.x));

    // Motion under linear drag. With little drag, the exact form loses its digits.
    let drag = layer::drag(row);
    let slowing = drag * seconds;
    var coasted = seconds * (1.0 - 0.5 * slowing);
    var fallen = 0.5 * seconds * seconds * (1.0 - slowing / 3.0);
    if slowing > 0.05 {
        coasted = (1.0 - exp(-slowing)) / drag;
        fallen = (seconds - coasted) / drag;
    }
    let steady = blown + layer::gravity(row) * fallen + particle.velocity * (coasted / particle.unit);

    var curled = vec3(0.0);
    if layer::curl(row) > 0.0 {
        let born = f32(particle.ticks % EDDY_TICKS) / f32(EDDY_TICKS);
        for (var step = 0.125; step < 1.0; step += 0.25) {
            let point = birthplace / particle.unit + steady * step + curled;
            let flow = eddies(point * (TAU * EDDY_FREQUENCY), TAU * (born + step * seconds / EDDY_SECONDS));
            curled += flow * (0.25 * carried * layer::curl(row));
        }
    }
    return (steady + curled + wander * layer::turbulence(row)) * particle.unit;
}
