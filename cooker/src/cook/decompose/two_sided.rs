//! Closed meshes in which every face is there twice, once for each side, as SketchUp exports them.
//!
//! The two copies cancel in the winding number, so such a mesh would enclose nothing. Which copy is the outer one
//! cannot be told from the pair. But every triangle looks into some region of air, and the triangles that look into the
//! same region form a closed *shell*. The shell that looks into the open has a positive volume, and is the solid's
//! surface. A shell that looks into a room has a negative volume, and consists of the backs.
//!
//! Shells are traced across edges. Seen along an edge, each two-sided face sticks out as a fin, and the triangles that
//! look at each other across the wedge between two fins belong to one shell:
//!
//! ```text
//!            a | b
//!              |             three fins round an edge `o`,
//!     a        |       b     and the shells a, b and c
//!   -----------o-----------
//!     c                c
//! ```

use glam::DVec3;

use super::solid::Solid;
use super::surface::{Surface, area_vector, mean};

/// In radians. The two sides of a warped quad may be split along different diagonals, and then are not quite parallel.
const FIN_SPREAD: f64 = 0.1;

/// Fins that are closer than this lie in one plane, as the faces of two parts that touch do.
const COINCIDENT: f64 = 1e-4;

/// One triangle at one of its edges.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct EdgeUse {
    /// The edge's ends, the lower first.
    edge: [u32; 2],
    /// Whether the triangle runs from the lower end to the higher. It then looks counter-clockwise round the edge.
    ascends: bool,
    /// Its third corner.
    apex: u32,
    triangle: u32,
}

/// The two triangles of a two-sided face at an edge.
#[derive(Clone, Copy)]
struct Fin {
    /// The one that looks at the next fin, counter-clockwise.
    forward: u32,
    backward: u32,
}

/// Removes the inward copies of the faces of closed two-sided parts. Open two-sided sheets stay as they are.
pub(super) fn remove_backs(surface: &mut Surface, tolerance: f64) {
    let Shells { closed, open_backs } = two_sided_shells(surface);
    if closed.is_empty() {
        return;
    }
    // Between two parts that touch lies a shell with no room in it.
    let area = |shell: &[u32]| {
        shell.iter().map(|&at| area_vector(surface.corners(surface.triangles[at as usize])).length()).sum::<f64>()
    };
    let (rooms, skins): (Vec<_>, Vec<_>) =
        closed.into_iter().partition(|shell| surface.volume(shell) < area(shell) * tolerance);
    let mut is_back = vec![false; surface.triangles.len()];
    for &triangle in rooms.iter().flatten().chain(&open_backs) {
        is_back[triangle as usize] = true;
    }
    let fronts: Vec<u32> = (0..surface.triangles.len() as u32).filter(|&index| !is_back[index as usize]).collect();
    if skins.len() > 1 {
        let solid = Solid::new(&surface.subset(&fronts));
        for skin in skins {
            if is_cavity(surface, &skin, &solid, tolerance) {
                surface.flip(&skin);
            }
        }
    }
    *surface = surface.subset(&fronts);
}

/// Whether a skin lies wholly within an odd number of others. With no facing to go by, that is the inside of a hollow part.
fn is_cavity(surface: &Surface, skin: &[u32], solid: &Solid, tolerance: f64) -> bool {
    skin.iter().all(|&index| {
        let corners = surface.corners(surface.triangles[index as usize]);
        let Some(normal) = area_vector(corners).try_normalize() else { return true };
        solid.winding(mean(&corners) + normal * tolerance).round() % 2.0 == 1.0
    })
}

/// The shells that have another shell on their backs. A sheet is its own back, and a plain part has none.
struct Shells {
    closed: Vec<Vec<u32>>,
    /// The triangles on the backs of a solid of which only some faces are doubled.
    open_backs: Vec<u32>,
}

fn two_sided_shells(surface: &Surface) -> Shells {
    let uses = edge_uses(surface);
    let (mut shells, mut all_fins, mut crowded) = (DisjointSets::new(surface.triangles.len()), Vec::new(), Vec::new());
    let mut join = |shells: &mut DisjointSets, fins: Vec<Fin>| {
        fins.iter().zip(fins.iter().cycle().skip(1)).for_each(|(fin, next)| shells.join(fin.forward, next.backward));
        all_fins.extend(fins);
    };
    let mut rims = Vec::new();
    for uses in uses.chunk_by(|a, b| a.edge == b.edge) {
        match uses {
            [a, b] => shells.join(a.triangle, b.triangle),
            [_, _, _] => {
                if let Some((fin, [single, front])) = rim(uses) {
                    shells.join(single, front);
                    rims.push(fin);
                }
            }
            [_, _, _, _] => join(&mut shells, fins(surface, uses, |triangle| triangle).unwrap_or_default()),
            _ => crowded.push(uses),
        }
    }

    // Parts that merely share an edge are whole by now, and must not be joined there.
    let patches: Vec<_> = (0..surface.triangles.len() as u32).map(|triangle| shells.find(triangle)).collect();
    let mut is_whole = vec![false; patches.len()];
    for patch in members(&patches).into_iter().filter(|patch| surface.is_closed(patch)) {
        is_whole[patch[0] as usize] = true;
    }
    for uses in crowded {
        let open =
            Vec::from_iter(uses.iter().copied().filter(|used| !is_whole[patches[used.triangle as usize] as usize]));
        if !open.is_empty() {
            join(&mut shells, fins(surface, &open, |triangle| patches[triangle as usize]).unwrap_or_default());
        }
    }

    let shell_of: Vec<_> = (0..patches.len() as u32).map(|triangle| shells.find(triangle)).collect();
    let mut back_of = vec![None; shell_of.len()];
    for fin in all_fins.into_iter().chain(rims) {
        let [one, other] = [fin.forward, fin.backward].map(|triangle| shell_of[triangle as usize]);
        if one != other {
            (back_of[one as usize], back_of[other as usize]) = (Some(other), Some(one));
        }
    }
    let backed = members(&shell_of).into_iter().filter(|shell| back_of[shell[0] as usize].is_some());
    let (closed, open): (Vec<_>, Vec<_>) = backed.partition(|shell| surface.is_closed(shell));
    let solids: Vec<_> = closed.iter().filter(|shell| surface.volume(shell) > 0.0).map(|shell| shell[0]).collect();
    let backs_a_solid =
        |shell: &Vec<u32>| back_of[shell[0] as usize].is_some_and(|front| solids.binary_search(&front).is_ok());
    Shells { open_backs: open.into_iter().filter(backs_a_solid).flatten().collect(), closed }
}

/// The triangles of each set, which is named by the first of them.
fn members(set_of: &[u32]) -> Vec<Vec<u32>> {
    let mut pairs: Vec<_> = set_of.iter().copied().zip(0..).collect();
    pairs.sort_unstable();
    pairs.chunk_by(|a, b| a.0 == b.0).map(|set| set.iter().map(|member| member.1).collect()).collect()
}

/// At an edge between a doubled face and a single one: the fin, and the single face with the copy that continues it.
fn rim(uses: &[EdgeUse]) -> Option<(Fin, [u32; 2])> {
    (0..3).find_map(|first| {
        let [single, front, back] = [0, 1, 2].map(|step| uses[(first + step) % 3]);
        let [front, back] = if front.ascends == single.ascends { [back, front] } else { [front, back] };
        let fin = Fin { forward: front.triangle, backward: back.triangle };
        (front.apex == back.apex && front.ascends != back.ascends).then_some((fin, [single.triangle, front.triangle]))
    })
}

/// Sorted by edge.
fn edge_uses(surface: &Surface) -> Vec<EdgeUse> {
    let mut uses = Vec::with_capacity(3 * surface.triangles.len());
    for (triangle, &[a, b, c]) in (0..).zip(&surface.triangles) {
        if a != b && b != c && c != a {
            for [from, to, apex] in [[a, b, c], [b, c, a], [c, a, b]] {
                uses.push(EdgeUse { edge: [from.min(to), from.max(to)], ascends: from < to, apex, triangle });
            }
        }
    }
    uses.sort_unstable();
    uses
}

/// The faces at one edge, counter-clockwise round it, if all of them are two-sided.
///
/// Of faces that coincide and look the same way, the one with the lowest `rank` counts as the outermost. That gives them
/// the same order at every edge.
fn fins(surface: &Surface, uses: &[EdgeUse], rank: impl Fn(u32) -> u32) -> Option<Vec<Fin>> {
    /// Angles are measured from a direction that modelled faces are unlikely to follow, so that no fin straddles the jump.
    const SKEW: DVec3 = DVec3::new(0.423_7, 0.751_9, 0.505_1);
    let [low, high] = uses[0].edge.map(|end| surface.points[end as usize]);
    let axis = (high - low).try_normalize()?;
    let (x, y) = (axis.cross(SKEW), axis.cross(axis.cross(SKEW)));
    let by_angle = |uses: &[EdgeUse]| {
        let outward = uses.iter().map(|used| (surface.points[used.apex as usize] - low, used.triangle));
        let mut angles: Vec<_> =
            outward.map(|(out, triangle)| (libm::atan2(out.dot(y), out.dot(x)), triangle)).collect();
        angles.sort_by(|a, b| a.0.total_cmp(&b.0));
        for layers in angles.chunk_by_mut(|a, b| b.0 - a.0 < COINCIDENT) {
            layers.sort_by_key(|&(_, triangle)| if uses[0].ascends { !rank(triangle) } else { rank(triangle) });
        }
        angles
    };
    let (backward, forward) = uses.split_at(uses.partition_point(|used| !used.ascends));
    if forward.len() != backward.len() {
        return None;
    }
    let pairs = by_angle(forward).into_iter().zip(by_angle(backward));
    pairs.map(|(a, b)| ((a.0 - b.0).abs() < FIN_SPREAD).then_some(Fin { forward: a.1, backward: b.1 })).collect()
}

/// Union-find, with path halving.
struct DisjointSets {
    parents: Vec<u32>,
}

impl DisjointSets {
    fn new(count: usize) -> Self {
        Self { parents: (0..count as u32).collect() }
    }

    /// The lowest member of the set that holds `member`.
    fn find(&mut self, mut member: u32) -> u32 {
        while self.parents[member as usize] != member {
            let grandparent = self.parents[self.parents[member as usize] as usize];
            self.parents[member as usize] = grandparent;
            member = grandparent;
        }
        member
    }

    fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.find(a), self.find(b));
        self.parents[a.max(b) as usize] = a.min(b);
    }
}
