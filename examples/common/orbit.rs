//! A camera that the mouse turns around a point.

use bevy::{
    input::mouse::{AccumulatedMouseScroll, MouseScrollUnit},
    prelude::*,
};

use super::input::Pointer;

/// The point that the camera circles.
#[derive(Component)]
pub struct Orbit(pub Vec3);

pub fn orbit(
    mut cameras: Query<(&mut Transform, &Orbit)>,
    pointer: Pointer,
    mut moves: MessageReader<CursorMoved>,
    scroll: Res<AccumulatedMouseScroll>,
    mut is_dragging: Local<bool>,
) {
    // egui reports a frame late, so a drag starts only after a press that it did not claim. It then
    // goes on over the panel.
    let is_held = pointer.buttons.pressed(MouseButton::Left)
        && !pointer.buttons.just_pressed(MouseButton::Left);
    *is_dragging = is_held && (*is_dragging || !pointer.is_on_panel());
    let motion: Vec2 = moves.read().filter_map(|moved| moved.delta).sum();
    let turn = if *is_dragging { motion * 0.005 } else { Vec2::ZERO };
    let lines = scroll.delta.y * if scroll.unit == MouseScrollUnit::Line { 1.0 } else { 0.01 };
    let zoom = if pointer.is_on_panel() { 1.0 } else { 0.9_f32.powf(lines) };
    if turn == Vec2::ZERO && zoom == 1.0 {
        return;
    }
    for (mut transform, &Orbit(focus)) in &mut cameras {
        let (yaw, pitch, _) = transform.rotation.to_euler(EulerRot::YXZ);
        let distance = transform.translation.distance(focus) * zoom;
        transform.rotation =
            Quat::from_euler(EulerRot::YXZ, yaw - turn.x, (pitch - turn.y).clamp(-1.5, 0.1), 0.0);
        transform.translation = focus + transform.back() * distance;
    }
}
