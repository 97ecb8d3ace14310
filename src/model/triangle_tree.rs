//! A bounding volume hierarchy that holds in every pose, so that it is never refitted.
//!
//! A node has one box at rest for each joint that moves any of its vertices. A skinned vertex is a
//! weighted mean of where its joints would take it, so it stays within the box round them all.

use core::ops::Range;

use bevy::{
    prelude::*,
    shape::{Aabb3d, BoundingVolume},
};

use super::{attributes::Skin, vertices::Triangles};

/// A leaf is a run of the mesh's own order, in which neighbours mostly follow each other.
const TRIANGLES_PER_LEAF: usize = 8;

/// A joint, and the box at rest of what it moves.
pub(super) type JointBox = (usize, Aabb3d);

struct Node {
    boxes: Range<u32>,
    content: Content,
}

#[derive(Clone, Copy)]
enum Content {
    Leaf { first_triangle: u32 },
    Split([u32; 2]),
}

/// The root is the last node.
#[derive(Default)]
pub(super) struct TriangleTree {
    nodes: Vec<Node>,
    boxes: Vec<JointBox>,
}

impl TriangleTree {
    pub fn new(mesh: &Mesh) -> Self {
        let mut tree = Self::default();
        let Some(triangles) = Triangles::of(mesh) else {
            return tree;
        };
        let (skin, mut leaves) = (Skin::of(mesh), Vec::new());
        for first in (0..triangles.count).step_by(TRIANGLES_PER_LEAF) {
            let start = tree.boxes.len();
            let run =
                (first..first + TRIANGLES_PER_LEAF).filter_map(|number| triangles.get(number));
            for (corner, at) in
                run.flat_map(|(corners, triangle)| corners.into_iter().zip(triangle.vertices))
            {
                let own = skin.and_then(|skin| skin.get(corner as usize));
                let (joints, weights) = own.unwrap_or(([0; 4], [1.0, 0.0, 0.0, 0.0]));
                for (joint, weight) in joints.into_iter().zip(weights) {
                    if weight > 0.0 && at.is_finite() {
                        tree.include(
                            start,
                            (joint.into(), Aabb3d { min: at.into(), max: at.into() }),
                        );
                    }
                }
            }
            if let Some((_, bounds)) = tree.boxes.get(start) {
                let center = bounds.center();
                leaves.push((
                    center,
                    tree.close(start, Content::Leaf { first_triangle: first as u32 }),
                ));
            }
        }
        if !leaves.is_empty() {
            tree.join(&mut leaves);
        }
        tree
    }

    /// Adds to the node whose boxes begin at `start`.
    fn include(&mut self, start: usize, (joint, bounds): JointBox) {
        match self.boxes[start..].iter_mut().find(|(known, _)| *known == joint) {
            Some((_, known)) => *known = known.merge(&bounds),
            None => self.boxes.push((joint, bounds)),
        }
    }

    fn close(&mut self, start: usize, content: Content) -> u32 {
        self.nodes.push(Node { boxes: start as u32..self.boxes.len() as u32, content });
        self.nodes.len() as u32 - 1
    }

    /// Halves the leaves along their longest side.
    fn join(&mut self, leaves: &mut [(Vec3A, u32)]) -> u32 {
        if let [(_, leaf)] = leaves {
            return *leaf;
        }
        let (min, max) = (leaves.iter())
            .fold((Vec3A::MAX, Vec3A::MIN), |(min, max), (at, _)| (min.min(*at), max.max(*at)));
        let (axis, middle) = ((max - min).max_position(), leaves.len() / 2);
        leaves.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]));
        let halves = <[_; 2]>::from(leaves.split_at_mut(middle)).map(|half| self.join(half));
        let start = self.boxes.len();
        for half in halves {
            for index in self.nodes[half as usize].boxes.clone() {
                self.include(start, self.boxes[index as usize]);
            }
        }
        self.close(start, Content::Split(halves))
    }

    /// The triangle for which `measure` is least, and below `limit`. `at_least` says how low it
    /// can be within some boxes.
    pub fn least(
        &self,
        mut limit: f32,
        at_least: impl Fn(&[JointBox]) -> Option<f32>,
        mut measure: impl FnMut(usize) -> Option<f32>,
    ) -> Option<(usize, f32)> {
        let reach = |node: u32| {
            let Node { boxes, content } = &self.nodes[node as usize];
            Some((at_least(&self.boxes[boxes.start as usize..boxes.end as usize])?, *content))
        };
        let mut stack = Vec::with_capacity(32);
        stack.push(reach(self.nodes.len().checked_sub(1)? as u32)?);
        let mut best = None;
        while let Some((least, content)) = stack.pop() {
            match content {
                _ if least >= limit => {}
                Content::Leaf { first_triangle } => {
                    for number in (first_triangle as usize..).take(TRIANGLES_PER_LEAF) {
                        if let Some(value) = measure(number).filter(|value| *value < limit) {
                            (best, limit) = (Some((number, value)), value);
                        }
                    }
                }
                Content::Split(halves) => {
                    let start = stack.len();
                    stack.extend(halves.into_iter().filter_map(reach));
                    stack[start..].sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
                }
            }
        }
        best
    }
}
