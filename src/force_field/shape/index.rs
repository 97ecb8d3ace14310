//! Every shield's reach, laid out so that a ray is tested against four at a time.

use bevy::{ecs::entity_disabling::Disabled, prelude::*};

use super::placement::Reach;

/// Counts the frames in which some [`Reach`] has changed.
#[derive(Resource, Default)]
pub(crate) struct ReachVersion(u64);

pub(crate) fn note_changes(changed: Query<(), Changed<Reach>>, mut version: ResMut<ReachVersion>) {
    version.0 += u64::from(!changed.is_empty());
}

/// One that is disabled now may be enabled before the next version.
pub(crate) type Reaches<'w, 's> = Query<'w, 's, (Entity, &'static Reach), Allow<Disabled>>;

/// It is made by the first ray that needs it, so a game that casts none pays nothing.
#[derive(Default)]
pub(crate) struct ReachIndex {
    version: u64,
    entities: Vec<Entity>,
    /// The x, y, z and radius of four.
    spheres: Vec<[Vec4; 4]>,
}

impl ReachIndex {
    pub fn update(&mut self, version: &ReachVersion, reaches: &Reaches) {
        if core::mem::replace(&mut self.version, version.0) == version.0 {
            return;
        }
        self.entities.clear();
        self.spheres.clear();
        for (entity, reach) in reaches.iter().filter(|(_, reach)| reach.is_present()) {
            let (group, lane) = (self.entities.len() / 4, self.entities.len() % 4);
            // A spare lane fails every comparison.
            self.spheres.resize(group + 1, [Vec4::NAN; 4]);
            for (row, value) in
                self.spheres[group].iter_mut().zip(reach.center.extend(reach.radius).to_array())
            {
                row[lane] = value;
            }
            self.entities.push(entity);
        }
    }

    /// Adds the shields whose reach the ray enters within about `limit`, each with a distance that it
    /// is no nearer than.
    pub fn along(&self, ray: Ray3d, limit: f32, found: &mut Vec<(f32, Entity)>) {
        let (origin, toward) = (ray.origin, *ray.direction);
        let limit = limit + 1e-5 * origin.length();
        for (group, &[x, y, z, radius]) in self.spheres.iter().enumerate() {
            let (x, y, z) = (x - origin.x, y - origin.y, z - origin.z);
            let along = x * toward.x + y * toward.y + z * toward.z;
            let (x, y, z) = (x - along * toward.x, y - along * toward.y, z - along * toward.z);
            let lanes = (x * x + y * y + z * z).cmple(radius * radius).bitmask();
            if lanes != 0 {
                for lane in (0..4).filter(|lane| lanes >> lane & 1 == 1) {
                    let at_least = along[lane] - 1.001 * radius[lane];
                    if along[lane] > -radius[lane] && at_least < limit {
                        found.push((at_least, self.entities[4 * group + lane]));
                    }
                }
            }
        }
    }
}
