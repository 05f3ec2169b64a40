use std::cell::Cell;

use glam::{Vec3, Vec3A};
use hullpack_schema::format::payload::tree::MAX_DEPTH;

use super::*;
use crate::kernel::testing::Random;
use crate::math::simd::Floats;
use crate::tree::{Boxes, Corners, Lanes, Moving, STOP};

impl<S: Storage> DynamicBvh<S> {
    /// Panics unless all links, counts and boxes agree, and no node is lost.
    pub(crate) fn check(&self) {
        let reached = self.root.map_or(0, |root| self.check_below(root, None, 1));
        assert_eq!(reached + self.spare_nodes.len(), self.nodes.len());
        let (mut seated, mut endless) = (0, 0);
        for key in 0..self.records.len() {
            let Record { bounds, location, .. } = self.records[key];
            match location {
                Location::Unknown | Location::Nowhere => assert!(bounds.is_empty()),
                Location::Everywhere(index) => {
                    assert_eq!(self.endless[index as usize], key as u32);
                    endless += 1;
                }
                Location::Node(_) => seated += 1,
            }
        }
        assert_eq!((seated, endless), (self.root.map_or(0, |root| self.node(root).keys), self.endless.len()));
    }

    /// Returns the number of nodes.
    fn check_below(&self, at: u32, parent: Option<u32>, depth: usize) -> usize {
        let node = self.node(at);
        assert!(node.parent == parent && depth <= self.height && self.height <= MAX_DEPTH);
        assert!(node.len >= if node.has_keys { 1 } else { 2 });
        let (mut nodes, mut keys) = (1, 0);
        for Entry { aabb, child } in node.entries() {
            if node.has_keys {
                let record = &self.records[child as usize];
                assert_eq!((record.location, Aabb::of_key(record.bounds)), (Location::Node(at), Some(aabb)));
                keys += 1;
            } else {
                assert_eq!(aabb, self.node(child).around());
                nodes += self.check_below(child, Some(at), depth + 1);
                keys += self.node(child).keys;
            }
        }
        assert_eq!(node.keys, keys);
        assert_eq!(node.around(), node.entries().fold(Aabb::EMPTY, |all, entry| all.union(entry.aabb)));
        nodes
    }

    fn found(&self, region: &Region, limit: f32) -> Vec<u32> {
        let mut keys = Vec::new();
        self.search(region, limit, &mut |key, limit| {
            keys.push(key);
            limit
        });
        keys.sort_unstable();
        keys
    }
}

fn cube(center: Vec3, half: f32) -> Bounds {
    Bounds::new(center, center).grown(half)
}

fn moved(bounds: Bounds, by: Vec3) -> Bounds {
    Bounds::new(bounds.min + by, bounds.max + by)
}

/// Boxes on a grid of quarters, so that two either touch or are well apart.
fn on_grid(random: &mut Random) -> Bounds {
    let corner = (random.point(80.0).round() / 4.0).as_vec3();
    let reach = if random.between(0.0, 1.0) < 0.05 { 100.0 } else { 10.0 };
    Bounds::new(corner, corner + (random.point(reach).abs().round() / 4.0).as_vec3())
}

fn assert_agrees<S: Storage>(tree: &DynamicBvh<S>, list: &[Option<Bounds>], random: &mut Random) {
    tree.check();
    let keys_where = |holds: &dyn Fn(&Bounds) -> bool| -> Vec<u32> {
        let solid = (0..).zip(list).filter_map(|(key, bounds)| Some((key, (*bounds)?)));
        solid.filter(|(_, bounds)| !bounds.is_empty() && holds(bounds)).map(|(key, _)| key).collect()
    };
    assert!((0..).zip(list).all(|(key, &bounds)| tree.bounds_of(key) == bounds));
    for _ in 0..4 {
        let query = on_grid(random).grown(2.0);
        assert_eq!(tree.found(&Region::resting(query), 0.0), keys_where(&|bounds| bounds.intersects(&query)));

        let is_near = |bounds: &Bounds| query.min.clamp(bounds.min, bounds.max).distance(query.min) <= 8.0;
        assert_eq!(tree.found(&Region::near(query.min), 8.0), keys_where(&is_near));

        let path = Bounds::new(query.min - Vec3::X * 30.0, query.min);
        let ray = Region::Swept(Moving::point(query.min.into(), Vec3A::NEG_X));
        assert_eq!(tree.found(&ray, 30.0), keys_where(&|bounds| bounds.intersects(&path)));
    }
}

fn follows_a_list<S: Storage + Clone>(seed: u64, keys: usize) {
    let mut random = Random::new(seed);
    let (mut tree, mut list) = (DynamicBvh::<S>::default(), vec![None; keys]);
    let mut earlier = Vec::new();
    for round in 0..60 {
        // Phases of growth and of decay, down to nothing.
        let removals = [0.1, 0.3, 0.8, 1.0][round / 5 % 4];
        for _ in 0..keys {
            let key = random.between(0.0, keys as f64) as usize;
            let nudge = (random.point(1.4).round() / 4.0).as_vec3();
            list[key] = match (random.between(0.0, 1.0), list[key]) {
                _ if random.between(0.0, 1.0) < removals => None,
                (..0.01, _) => Some(Bounds::EMPTY),
                (..0.02, _) => Some(Bounds::EVERYTHING),
                (..0.6, Some(bounds)) => Some(moved(bounds, nudge)),
                _ => Some(on_grid(&mut random)),
            };
            match list[key] {
                Some(bounds) => tree.set(key as u32, bounds),
                None => tree.remove(key as u32),
            }
        }
        if round % 7 == 6 {
            let free = (0..keys as u32).filter(|&key| list[key as usize].is_none());
            let new: Vec<_> = free.step_by(round / 7 * 2 + 1).map(|key| (key, on_grid(&mut random))).collect();
            new.iter().for_each(|&(key, bounds)| list[key as usize] = Some(bounds));
            tree.extend(new.iter().copied());
            earlier.push((tree.clone(), list.clone()));
        }
        assert_agrees(&tree, &list, &mut random);
    }
    earlier.iter().for_each(|(tree, list)| assert_agrees(tree, list, &mut random));
}

#[test]
fn random_changes_agree_with_a_plain_list() {
    for (seed, keys) in (0..).zip([1, 12, 100, 1500]) {
        follows_a_list::<Owned>(seed, keys);
        follows_a_list::<Shared>(seed, keys.min(600));
    }
}

#[test]
fn awkward_orders_leave_the_tree_shallow_and_complete() {
    type Place = fn(u32) -> Bounds;
    let orders: [(u32, Place); 5] = [
        (100_000, |key| cube(Vec3::X * key as f32, 0.4)),
        (20_000, |_| cube(Vec3::ONE, 0.5)),
        (20_000, |_| cube(Vec3::ZERO, 0.0)),
        (20_000, |key| cube(Vec3::ZERO, key as f32)),
        (20_000, |key| cube(Vec3::X * libm::exp2f(key as f32 / 120.0 - 120.0), 0.0)),
    ];
    for (count, place) in orders {
        let items: Vec<_> = (0..count).map(|key| (key, place(key))).collect();
        let [mut one_by_one, mut at_once] = [(); 2].map(|()| <DynamicBvh>::default());
        items.iter().for_each(|&(key, bounds)| one_by_one.set(key, bounds));
        at_once.extend(items.iter().copied());
        for tree in [one_by_one, at_once] {
            tree.check();
            assert!(tree.height <= 32, "{} levels", tree.height);
            assert!(tree.found(&Region::resting(Bounds::EVERYTHING), 0.0).into_iter().eq(0..count));
        }
    }
}

#[test]
fn a_shared_tree_stays_shallow_without_rebuilding() {
    let mut tree = DynamicBvh::<Shared>::default();
    (0..10_000).for_each(|key| tree.set(key, cube(Vec3::X * key as f32, 0.4)));
    tree.check();
    assert!(tree.height <= 10 && tree.root.is_some_and(|root| tree.node(root).built == 1));
}

#[test]
fn a_visitor_can_stop_the_search() {
    for bounds in [Bounds::EVERYTHING, cube(Vec3::ZERO, 1.0)] {
        let (mut tree, mut visits) = (<DynamicBvh>::default(), 0);
        (0..100).for_each(|key| tree.set(key, bounds));
        let limit = tree.search(&Region::near(Vec3::ZERO), 5.0, &mut |_, _| {
            visits += 1;
            STOP
        });
        assert_eq!((limit, visits), (STOP, 1));
    }
}

#[test]
fn a_body_far_away_does_not_fatten_the_others() {
    let mut tree = <DynamicBvh>::default();
    tree.extend([(0, cube(Vec3::ZERO, 1.0)), (1, cube(Vec3::Y * -1e9, 1.0))].into_iter());
    assert!(tree.found(&Region::resting(cube(Vec3::X * 1.001, 0.0)), 0.0).is_empty());
}

/// Props and walls on a square kilometre, and the ground under them.
fn level(count: u32, random: &mut Random) -> Vec<(u32, Bounds)> {
    let mut prop = || {
        let center = random.point(1.0).as_vec3() * Vec3::new(500.0, 10.0, 500.0);
        let half = random.point(1.0).as_vec3().map(|share| 0.3 + 4.0 * share * share * share * share);
        Bounds::new(center - half, center + half)
    };
    let ground = Bounds::new([-500.0, -12.0, -500.0], [500.0, -9.0, 500.0]);
    (0..count).map(|key| (key, if key == 7 { ground } else { prop() })).collect()
}

struct Counting<'a, P>(&'a P, &'a Cell<u32>);

impl<P: Probe> Probe for Counting<'_, P> {
    fn boxes<S: Simd, B: Boxes<S>>(&self, simd: S, boxes: &B, limit: f32) -> Lanes<S, B::Floats> {
        self.1.set(self.1.get() + 1);
        self.0.boxes(simd, boxes, limit)
    }

    fn triangles<S: Simd, F: Floats<S>>(&self, simd: S, corners: &Corners<F>, limit: f32) -> Lanes<S, F> {
        self.0.triangles(simd, corners, limit)
    }
}

/// The mean number of nodes that a level ray of 100 m opens.
fn nodes_per_ray<S: Storage>(tree: &DynamicBvh<S>) -> f64 {
    let (mut random, opened) = (Random::new(9), Cell::new(0));
    for _ in 0..1000 {
        let center = random.point(1.0).as_vec3a() * Vec3A::new(500.0, 8.0, 500.0);
        let direction = (random.direction().as_vec3a() * Vec3A::new(1.0, 0.02, 1.0)).normalize();
        let region = Region::Swept(Moving::point(center, direction));
        let tree = super::Searched::<_, ()> { tree, items: &[] };
        with_probe!(&region, &tree, |simd, probe| walk(
            simd,
            &tree,
            &Counting(probe, &opened),
            super::Order::NearestFirst,
            100.0,
            |_, limit| { limit }
        ));
    }
    f64::from(opened.get()) / 1000.0
}

#[test]
fn a_tree_that_grew_or_churned_is_nearly_as_good_as_one_built_at_once() {
    let compare = |history: &str, tree: &DynamicBvh| {
        let mut fresh = <DynamicBvh>::default();
        fresh.extend(Vec::from_iter((0..).map_while(|key| Some((key, tree.bounds_of(key)?)))).into_iter());
        let (opened, least) = (nodes_per_ray(tree), nodes_per_ray(&fresh));
        println!("{history}: {opened} nodes a ray, against {least}");
        assert!(opened < 1.25 * least, "{history}");
    };
    let mut random = Random::new(1);
    let mut items = level(20_000, &mut random);
    let mut tree = <DynamicBvh>::default();
    for history in ["shuffled", "sorted"] {
        tree = DynamicBvh::default();
        items.iter().for_each(|&(key, bounds)| tree.set(key, bounds));
        compare(history, &tree);
        items.sort_by(|a, b| a.1.min.x.total_cmp(&b.1.min.x));
    }

    let mut unrebuilt = DynamicBvh::<Shared>::default();
    (0..20_000).for_each(|key| unrebuilt.set(key, tree.bounds_of(key).unwrap()));
    println!("never rebuilt: {} nodes a ray", nodes_per_ray(&unrebuilt));

    let steps: Vec<_> = items.iter().map(|_| random.point(1.0).as_vec3() * Vec3::new(2.0, 0.02, 2.0)).collect();
    for frame in 1..=30 {
        for (&(key, bounds), &step) in items.iter().zip(&steps) {
            tree.set(key, moved(bounds, step * frame as f32));
        }
        if frame % 10 == 0 {
            compare("drifting", &tree);
        }
    }
    level(20_000, &mut random).into_iter().for_each(|(key, bounds)| tree.set(key, bounds));
    compare("teleported", &tree);

    tree.rebuild_all(Vec::new());
    let built = tree.clock;
    for _ in 0..500 {
        level(100, &mut random).into_iter().for_each(|(key, bounds)| tree.set(key, bounds));
    }
    compare("a few restless", &tree);
    assert_eq!(tree.root.map(|root| tree.node(root).built), Some(built), "the still ones were rebuilt");
}

#[test]
fn many_keys_that_move_at_once_leave_every_box_tight() {
    let mut random = Random::new(11);
    let mut list = Vec::from_iter((0..700).map(|_| Some(on_grid(&mut random))));
    let mut tree = DynamicBvh::<Owned>::default();
    tree.extend((0..700).zip(list.iter().map(|bounds| bounds.unwrap())));
    for round in 0..20 {
        // Most stay in their nodes, and every seventh jumps.
        let moving = (0..700).step_by(1 + round % 3);
        for key in moving.clone() {
            let nudge = (random.point(if key % 7 == 0 { 80.0 } else { 1.4 }).round() / 4.0).as_vec3();
            list[key] = list[key].map(|bounds| moved(bounds, nudge));
        }
        tree.set_all(moving.map(|key| (key as u32, list[key].unwrap())));
        assert_agrees(&tree, &list, &mut random);
    }
}
