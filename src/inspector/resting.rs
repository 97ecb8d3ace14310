//! Shows the panel's last picture again in most of the frames in which nobody touches it.
//!
//! Laying a panel out costs far more than drawing it. egui never learns of the frames that it
//! misses, as in any program that repaints only on demand.

use core::time::Duration;

use bevy::prelude::*;
use bevy_egui::{
    EguiContext, EguiInput, EguiPostUpdateSet, EguiPrimaryContextPass, EguiRenderOutput,
    egui::ClippedPrimitive,
};

use super::{host::Host, state::MaterialFxInspector};

/// What it shows of the game is at most this old, by both measures.
const MAX_FRAMES: u8 = 5;
const MAX_AGE: Duration = Duration::from_millis(100);

#[derive(Resource, Default)]
struct LastPicture {
    primitives: Vec<ClippedPrimitive>,
    drawn_at: Duration,
    /// 0 in a frame that lays the panel out.
    frames_rested: u8,
}

/// Only for an `EguiPlugin` that the inspector has added.
pub(super) fn plugin(app: &mut App) {
    use EguiPostUpdateSet::{EndPass, ProcessOutput};

    let is_awake = |last: Res<LastPicture>| last.frames_rested == 0;
    app.init_resource::<LastPicture>()
        .configure_sets(PostUpdate, (EndPass.run_if(is_awake), ProcessOutput.run_if(is_awake)))
        .add_systems(PostUpdate, (decide.before(EndPass), keep_picture.after(ProcessOutput)));
}

fn decide(
    mut last: ResMut<LastPicture>,
    mut contexts: Query<(&mut EguiContext, &EguiInput, Option<Ref<Host>>)>,
    inspector: Res<MaterialFxInspector>,
    schedules: Res<Schedules>,
    time: Res<Time<Real>>,
) {
    let is_untouched = contexts.single_mut().is_ok_and(|(mut context, input, host)| {
        host.is_some_and(|host| !host.is_added())
            && input.events.is_empty()
            && !context.get_mut().has_requested_repaint()
    });
    // The game's own windows are drawn in every frame.
    let is_alone =
        schedules.get(EguiPrimaryContextPass).is_some_and(|pass| pass.systems_len() == 1);
    let is_fresh = last.frames_rested < MAX_FRAMES && time.elapsed() < last.drawn_at + MAX_AGE;
    if is_untouched && is_alone && is_fresh && !inspector.is_changed() {
        last.frames_rested += 1;
    } else {
        (last.frames_rested, last.drawn_at) = (0, time.elapsed());
    }
}

/// The renderer takes the output in every frame.
fn keep_picture(mut last: ResMut<LastPicture>, mut output: Single<&mut EguiRenderOutput>) {
    if last.frames_rested == 0 {
        last.primitives.clone_from(&output.paint_jobs);
    } else {
        output.paint_jobs.clone_from(&last.primitives);
    }
}
