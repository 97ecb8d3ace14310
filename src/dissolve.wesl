// What a game's fragment shader calls. The manual's page on custom materials describes each.

public import package::dissolve::shaders::dissolve::{
    DissolveCut, dissolve_albedo, dissolve_cut, dissolve_discard, dissolve_glow, dissolve_intact, dissolve_measure, dissolve_normal,
};
