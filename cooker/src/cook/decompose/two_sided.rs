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
    let shells = two_sided_shells(surface);
    if shells.is_empty() {
        return;
    }
    let (rooms, skins): (Vec<_>, Vec<_>) = shells.into_iter().partition(|shell| surface.volume(shell) < 0.0);
    let mut is_back = vec![false; surface.triangles.len()];
    for &triangle in rooms.iter().flatten() {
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

/// The closed shells that have another shell on their backs. A sheet is its own back, and a plain part has none.
fn two_sided_shells(surface: &Surface) -> Vec<Vec<u32>> {
    let mut shells = DisjointSets::new(surface.triangles.len());
    let mut all_fins = Vec::new();
    for uses in edge_uses(surface).chunk_by(|a, b| a.edge == b.edge) {
        if let [a, b] = uses {
            shells.join(a.triangle, b.triangle);
        } else if let Some(fins) = fins(surface, uses) {
            for (fin, next) in fins.iter().zip(fins.iter().cycle().skip(1)) {
                shells.join(fin.forward, next.backward);
            }
            all_fins.extend(fins);
        }
    }

    let mut is_backed = vec![false; surface.triangles.len()];
    for fin in all_fins {
        let (one, other) = (shells.find(fin.forward), shells.find(fin.backward));
        is_backed[one as usize] |= one != other;
        is_backed[other as usize] |= one != other;
    }
    let members = (0..surface.triangles.len() as u32).map(|triangle| (shells.find(triangle), triangle));
    let mut members: Vec<_> = members.filter(|&(shell, _)| is_backed[shell as usize]).collect();
    members.sort_unstable();
    let shells = members.chunk_by(|a, b| a.0 == b.0).map(|shell| Vec::from_iter(shell.iter().map(|member| member.1)));
    shells.filter(|shell| surface.is_closed(shell)).collect()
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
fn fins(surface: &Surface, uses: &[EdgeUse]) -> Option<Vec<Fin>> {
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
