//! Long random sequences of operations, against a world that is a list of boxes.

use std::collections::BTreeMap;

use hullpack::glam::{DVec3, Vec3};
use hullpack::*;

use crate::support::*;

/// A body of upright unit cubes.
#[derive(Clone)]
struct Naive {
    cubes: BTreeMap<String, DVec3>,
    position: Vec3,
    scale: Vec3,
    trigger: bool,
    generation: u64,
}

impl Naive {
    /// Where a ray enters each cube, by the slab method.
    fn entries(&self, ray: &Ray) -> impl Iterator<Item = (f64, &str)> {
        self.cubes.iter().filter_map(|(name, &center)| {
            let side = |half: f64| (center + half) * self.scale.as_dvec3() + self.position.as_dvec3();
            let [a, b] = [-0.5, 0.5].map(|half| (side(half) - ray.origin().as_dvec3()) / ray.direction().as_dvec3());
            let entry = a.min(b).max_element().max(0.0);
            (entry <= a.max(b).min_element()).then_some((entry, name.as_str()))
        })
    }
}

struct Run {
    random: Random,
    world: World,
    naive: BTreeMap<BodyId, Naive>,
    /// Every id that was ever given out, so many are stale.
    ids: Vec<BodyId>,
    /// Candidates that wait, each with the body that it would make, or `None` if it is invalid.
    waiting: Vec<(Candidate, Option<Naive>)>,
    names: usize,
}

impl Run {
    fn cube(&mut self) -> (String, DVec3, Part) {
        self.names += 1;
        let (name, center) = (self.names.to_string(), self.random.point(3.0).as_dvec3());
        let part = Part::new(&name, cuboid([0.5; 3]), Transform::from_translation(center));
        (name, center, part)
    }

    fn spawn(&mut self) {
        let ((name, center, part), position) = (self.cube(), self.random.point(15.0));
        let id = self.world.spawn(NewBody::new(Shape::compound([part]).unwrap()).at(position)).unwrap();
        self.born(
            id,
            Naive { cubes: [(name, center)].into(), position, scale: Vec3::ONE, trigger: false, generation: 0 },
        );
    }

    fn born(&mut self, id: BodyId, naive: Naive) {
        assert!(!self.ids.contains(&id), "an id was given out twice");
        self.ids.push(id);
        self.naive.insert(id, naive);
    }

    fn prepare(&mut self, id: BodyId, mut naive: Naive) {
        let mut candidate = self.world.candidate(id).unwrap();
        let (first, (name, center, part)) = (naive.cubes.keys().next().cloned(), self.cube());
        match (self.random.below(5), first) {
            (0, _) => {
                naive.scale =
                    Vec3::from_array([(); 3].map(|()| self.random.pick(&[1.0, -1.0, 2.0, -0.5, 1.0, 2.0, 1e-7])));
                candidate.set_scale(naive.scale);
            }
            (1, _) => {
                naive.trigger = !naive.trigger;
                candidate.set_trigger(naive.trigger);
            }
            (2, Some(first)) => {
                naive.cubes.remove(&first);
                candidate.remove_part(&first).unwrap();
            }
            (3, Some(first)) => {
                candidate.move_part(&first, *part.transform()).unwrap();
                naive.cubes.insert(first, center);
            }
            _ => {
                naive.cubes.insert(name, center);
                candidate.add_part(part).unwrap();
            }
        }
        let is_flat = naive.scale.abs().min_element() < 1e-6;
        if !(is_flat && naive.cubes.is_empty()) {
            self.waiting.push((candidate, Some(naive).filter(|_| !is_flat)));
        }
    }

    fn commit_some(&mut self) {
        let count = self.waiting.len().min(1 + self.random.below(3));
        let chosen: Vec<_> =
            (0..count).map(|_| self.waiting.swap_remove(self.random.below(self.waiting.len()))).collect();
        let (mut batch, mut after, mut is_valid) = (Batch::new(), self.naive.clone(), true);
        for (candidate, next) in chosen {
            match (after.get_mut(&candidate.body()), next) {
                (Some(body), Some(next)) if body.generation == next.generation => {
                    *body = Naive { position: body.position, generation: body.generation + 1, ..next };
                }
                _ => is_valid = false,
            }
            is_valid &= self.naive.get(&candidate.body()).is_some_and(|body| body.generation == candidate.generation());
            batch.change(candidate);
        }
        assert_eq!(self.world.commit_batch(batch).is_ok(), is_valid);
        if is_valid {
            self.naive = after;
        }
    }

    fn merge(&mut self, into: BodyId, other: BodyId) {
        let is_valid = into != other && self.naive.contains_key(&other);
        assert_eq!(self.world.merge(into, other).is_ok(), is_valid);
        if is_valid {
            let (source, target) = (self.naive.remove(&other).unwrap(), self.naive.get_mut(&into).unwrap());
            let shift = (source.position.as_dvec3() - target.position.as_dvec3()) / target.scale.as_dvec3();
            target.cubes.extend(source.cubes.into_iter().map(|(name, center)| (name, center + shift)));
            target.generation += 1;
        }
    }

    fn split(&mut self, id: BodyId) {
        let whole = self.naive.get_mut(&id).unwrap();
        let Some((name, center)) = whole.cubes.pop_last() else { return };
        whole.generation += 1;
        let piece = self.world.split(id, &[&name], "").unwrap();
        let naive = Naive { cubes: [(name, center)].into(), generation: 0, ..whole.clone() };
        self.born(piece, naive);
    }

    fn act(&mut self) {
        let recent = self.ids.len().saturating_sub(60);
        let [id, other] = [(); 2].map(|()| self.random.pick(&self.ids[recent..]));
        let Some(naive) = self.naive.get(&id).cloned() else {
            assert!(matches!(self.world.set_pose(id, Pose::IDENTITY), Err(WorldError::StaleBody(_))));
            assert!(self.world.remove(id).is_err() && self.world.candidate(id).is_err());
            return self.spawn();
        };
        match self.random.below(12) {
            0 => {
                self.world.remove(id).unwrap();
                self.naive.remove(&id);
            }
            1 | 2 => {
                let position = self.random.point(15.0);
                self.world.set_pose(id, Pose::at(position)).unwrap();
                self.naive.insert(id, Naive { position, ..naive });
            }
            3 if self.naive.get(&other).is_none_or(|other| other.scale == naive.scale) => self.merge(id, other),
            4 => self.split(id),
            5..=7 => self.commit_some(),
            _ => self.prepare(id, naive),
        }
    }

    /// Whether a ray hit something, after checking that it hit the right thing.
    fn compare(&mut self) -> bool {
        let ray = Ray::new(self.random.point(15.0), self.random.point(1.0));
        let solid = self.naive.values().filter(|body| !body.trigger);
        let want = solid.flat_map(|body| body.entries(&ray)).map(|(entry, _)| entry).reduce(f64::min);
        let got = self.world.cast_ray(&ray, ALL);
        assert_eq!(got.is_some(), want.is_some(), "{ray:?}");
        let (Some(hit), Some(want)) = (got, want) else { return false };
        let part = self.world.resolve(&hit).unwrap().part_name().unwrap();
        let is_it = |(entry, name): (f64, &str)| name == part && (entry - want).abs() < 1e-3;
        assert!((f64::from(hit.distance) - want).abs() < 1e-3 && self.naive[&hit.body].entries(&ray).any(is_it));
        true
    }
}

#[test]
fn a_world_behaves_like_a_list_of_boxes() {
    for seed in 0..4 {
        let (naive, ids, waiting) = Default::default();
        let mut run = Run { random: Random::new(seed), world: World::new(), naive, ids, waiting, names: 0 };
        (0..60).for_each(|_| run.spawn());
        let mut hits = 0;
        for _ in 0..2500 {
            run.act();
            hits += usize::from(run.compare()) + usize::from(run.compare());
        }
        let generations = run.world.bodies().map(|body| (body.id(), body.generation()));
        assert!(generations.eq(run.naive.iter().map(|(&id, naive)| (id, naive.generation))));
        assert!(run.world.audit().is_empty() && hits > 300, "{hits} hits");
    }
}
