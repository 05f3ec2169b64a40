//! The separate parts of a mesh, with their triangles turned to face outward.

use super::solid::Solid;
use super::surface::{Surface, area_vector, edges, mean};

/// Turns the triangles that face the wrong way, and groups them: each closed part by itself, and all that is open
/// together. A mesh with a cavity stays in one group, since the cavity's walls mean nothing alone.
pub(super) fn orient_and_group(surface: &mut Surface, tolerance: f64) -> Vec<Vec<u32>> {
    let (mut groups, open): (Vec<_>, Vec<_>) = patches(surface).into_iter().partition(|patch| surface.is_closed(patch));
    let inverted: Vec<_> = groups.iter().filter(|part| surface.volume(part) < 0.0).collect();
    let mut has_cavity = false;
    if !inverted.is_empty() {
        let solid = Solid::new(surface);
        for part in inverted {
            // In a cavity, the solid around it cancels the winding number. Otherwise the part is just inside out.
            let is_exposed = |&index: &u32| {
                let corners = surface.corners(surface.triangles[index as usize]);
                solid.winding(mean(&corners) + area_vector(corners).normalize_or_zero() * tolerance) < -0.5
            };
            if part.iter().step_by(part.len().div_ceil(16)).any(is_exposed) {
                surface.flip(part);
            } else {
                has_cavity = true;
            }
        }
    }
    groups.extend((!open.is_empty()).then(|| open.concat()));
    if has_cavity { vec![groups.concat()] } else { groups }
}

/// The sets of triangles that hang together by edges of exactly two. Each is turned to agree with most of its area.
fn patches(surface: &mut Surface) -> Vec<Vec<u32>> {
    let count = surface.triangles.len();
    let mut uses = Vec::with_capacity(3 * count);
    for (index, &triangle) in (0_u32..).zip(&surface.triangles) {
        let proper = triangle[0] != triangle[1] && triangle[1] != triangle[2] && triangle[2] != triangle[0];
        uses.extend(edges(triangle).into_iter().filter(|_| proper).map(|[a, b]| ([a.min(b), a.max(b)], index, a < b)));
    }
    uses.sort_unstable();
    // For each triangle, its neighbours and whether they disagree with it.
    let mut neighbours = vec![arrayvec::ArrayVec::<_, 3>::new(); count];
    for sharers in uses.chunk_by(|a, b| a.0 == b.0) {
        if let [(_, a, a_ascends), (_, b, b_ascends)] = *sharers {
            neighbours[a as usize].push((b, a_ascends == b_ascends));
            neighbours[b as usize].push((a, a_ascends == b_ascends));
        }
    }

    let mut against_seed = vec![None; count];
    let mut patches = Vec::new();
    for seed in 0..count {
        if against_seed[seed].is_some() {
            continue;
        }
        against_seed[seed] = Some(false);
        let (mut patch, mut next, mut areas) = (vec![seed as u32], 0, [0.0; 2]);
        while let Some(index) = patch.get(next).map(|&index| index as usize) {
            let against = against_seed[index] == Some(true);
            areas[usize::from(against)] += area_vector(surface.corners(surface.triangles[index])).length();
            for &(neighbour, disagrees) in &neighbours[index] {
                against_seed[neighbour as usize].get_or_insert_with(|| {
                    patch.push(neighbour);
                    against != disagrees
                });
            }
            next += 1;
        }
        let minority = Some(areas[1] <= areas[0]);
        for &index in patch.iter().filter(|&&index| against_seed[index as usize] == minority) {
            surface.triangles[index as usize].reverse();
        }
        // Triangles without an area bound nothing.
        patches.extend((areas != [0.0; 2]).then_some(patch));
    }
    patches
}
