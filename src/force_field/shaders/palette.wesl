// The colour of each of a field's glows.

import super::inputs::{FieldVaryings, brightness_of, field, finish_of};

struct Palette {
    body: vec3<f32>,
    rim: vec3<f32>,
    contact: vec3<f32>,
    pattern: vec3<f32>,
    ripple: vec3<f32>,
}

// A tint or damage turns it to the body's hue, and it keeps its brightness against the body's.
@if(FIELD_ACCENTS)
fn accent(in: FieldVaryings, own: vec4<f32>) -> vec3<f32> {
    let body = finish_of(in).color;
    let turned = body * (brightness_of(own.rgb) / max(brightness_of(field.color), 1e-3));
    return mix(body, mix(turned, own.rgb * in.condition.y, in.condition.x), own.w);
}

// `back` is 1 on the far side, seen from outside.
fn palette_of(in: FieldVaryings, back: f32) -> Palette {
    let body = finish_of(in).color;
    @if(FIELD_ACCENTS) {
        let far = accent(in, field.back_color);
        let share = back * field.back_color.w;
        return Palette(
            mix(body, far, share),
            mix(accent(in, field.rim_color), far, share),
            accent(in, field.contact_color),
            mix(accent(in, field.pattern_color), far, share),
            mix(accent(in, field.ripple_color), far, share),
        );
    } @else {
        return Palette(body, body, body, body, body);
    }
}
