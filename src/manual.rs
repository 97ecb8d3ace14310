//! The manual. These are the pages of the `docs` folder, whose snippets are thereby tested.

/// Rustdoc takes the first definition of a link, so these replace those at the foot of a page.
macro_rules! pages {
    ($($(#[$condition:meta])* $name:ident: $file:literal, $summary:literal;)*) => {$(
        $(#[$condition])*
        #[doc = $summary]
        ///
        /// [caps]: crate::manual::cutters#caps
        /// [cast-light]: crate::manual::dissolve#cast-light
        /// [custom-materials]: crate::manual::custom_materials
        /// [depth]: crate::manual::cameras_and_platforms#depth
        /// [embers]: crate::manual::dissolve#embers
        /// [reading-meshtag]: crate::manual::custom_materials#reading-meshtag
        /// [the-first-dissolve]: crate::manual::dissolve#the-first-dissolve
        ///
        // The pictures are not in the package, so they and their captions are hidden.
        /// <style>p:has(> img[src^="images/"]), p:has(> img[src^="images/"]) + p { display: none }</style>
        ///
        #[doc = include_str!(concat!("../docs/", $file, ".md"))]
        pub mod $name {}
    )*};
}

pages! {
    force_field: "force-field", "Hits, health, shells, rays, groups and every setting.";
    dissolve: "dissolve", "Playback, shapes, embers, warming up and every setting.";
    cutters: "cutters", "See-through walls, cutaways, caps and picking.";
    custom_materials: "custom-materials", "Making a game's own shader dissolve.";
    #[cfg(feature = "inspector")]
    inspector_and_presets: "inspector-and-presets", "The panel, preset files and scenes.";
    cameras_and_platforms: "cameras-and-platforms", "What is tested, limits, and the browser.";
    troubleshooting: "troubleshooting", "Symptoms and remedies.";
    performance: "performance", "Figures and their method.";
    architecture: "architecture", "How it works, for contributors.";
}

#[cfg(all(doctest, feature = "inspector"))]
#[doc = include_str!("../README.md")]
mod readme {}
