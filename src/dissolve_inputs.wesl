// What a game's shaders pass from stage to stage. The manual's page on custom materials describes each.

public import package::mask::shaders::inputs::{DissolveInput, dissolve_input, mesh_tag};
