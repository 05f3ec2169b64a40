//! The steps from points to a hull: measure, thicken, grow, drop what is no corner, keep to the limit.

use glam::{DVec3, Vec3};
use hullpack_schema::Bounds;
use hullpack_schema::limits::MAX_HULL_POINTS;

use super::cloud::{Cloud, Plane};
use super::faces::Faces;
use super::shell::Shell;
use super::simplex::Simplex;
use super::{ConvexHull, HullError};

/// An extent below this, in world metres, counts as none.
const NEGLIGIBLE: f64 = 1e-4;
/// What a missing extent is thickened to, in world metres.
pub(crate) const THICKNESS: f64 = 0.01;
/// About as many points as a processor's cache holds.
const CACHED_POINTS: usize = 20_000;

/// What becomes of points that form a line or a speck.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Slivers {
    Refuse,
    Thicken,
}

/// The hull of finite points, with at most `max_points` vertices.
pub(crate) fn build(
    points: &[Vec3],
    max_points: usize,
    world_scale: DVec3,
    slivers: Slivers,
) -> Result<ConvexHull, HullError> {
    if points.is_empty() {
        return Err(HullError::Speck);
    }
    let limit = max_points.clamp(4, MAX_HULL_POINTS);
    let gathered = (points.len() > CACHED_POINTS).then(|| gathered(points));
    let points = gathered.as_deref().unwrap_or(points);
    let (cloud, simplex) = measure(points, world_scale);
    let Simplex { length, width, thickness, axis, normal, .. } = simplex;
    // Far from the origin, rounding alone gives a plane some thickness.
    let negligible = |spacing: f64| (2.0 * spacing).min(1e-3 * length).clamp(NEGLIGIBLE, THICKNESS / 2.0);
    let side = normal.cross(axis);
    let (missing, refusal): (&[DVec3], _) = if length < NEGLIGIBLE {
        (&[normal, side, axis], Some(HullError::Speck))
    } else if width < negligible(cloud.spacing.dot(side.abs())) {
        (&[normal, side], Some(HullError::Line))
    } else if thickness < negligible(cloud.spacing.dot(normal.abs())) {
        (&[normal], None)
    } else {
        return solid(&cloud, &simplex, limit);
    };
    if let (Some(error), Slivers::Refuse) = (refusal, slivers) {
        return Err(error);
    }
    let mut thick: Vec<_> = points.iter().map(|point| point.as_dvec3() * world_scale).collect();
    for &direction in missing {
        thick = thicken(&thick, direction, THICKNESS.max(4.0 * cloud.spacing.dot(direction.abs())));
    }
    let thick: Vec<_> = thick.into_iter().map(|point| (point / world_scale).as_vec3()).collect();
    if !thick.iter().all(|point| point.is_finite()) {
        return Err(HullError::NotFinite);
    }
    let (cloud, simplex) = measure(&thick, world_scale);
    Ok(ConvexHull { thickened: true, ..solid(&cloud, &simplex, limit)? })
}

/// The volume of the hull of some points, plus that of a thin `skin` over it so that flat hulls have a size too.
/// It makes no faces, which is most of the work on small hulls.
pub(crate) fn bulk(points: &[Vec3], skin: f64) -> f64 {
    if points.is_empty() {
        return 0.0;
    }
    let (cloud, simplex) = measure(points, DVec3::ONE);
    let Some(start) = simplex.corners else {
        let lifted = points[0] + (simplex.normal * simplex.length * 1e-4).as_vec3();
        let points = [points, &[lifted]].concat();
        let (cloud, simplex) = measure(&points, DVec3::ONE);
        return simplex.corners.map_or(0.0, |start| bulk_from(&cloud, start, skin));
    };
    bulk_from(&cloud, start, skin)
}

fn bulk_from(cloud: &Cloud, start: [u32; 4], skin: f64) -> f64 {
    let mut shell = Shell::new(cloud, start);
    shell.grow(usize::MAX);
    let cell_volume = cloud.metres.element_product();
    let share =
        |plane: &Plane| skin * cloud.world_normal(plane).length() / 2.0 - plane.height(cloud.cell(start[0])) / 6.0;
    shell.surface().map(|(_, triangle)| share(&triangle.plane)).sum::<f64>() * cell_volume
}

/// The points reordered so that neighbours in space are near in memory, which makes large hulls several times faster.
fn gathered(points: &[Vec3]) -> Vec<Vec3> {
    let bounds = Bounds::around(points.iter().copied());
    let per_cell = 63.0 / bounds.size();
    let mut points = points.to_vec();
    points.sort_by_cached_key(|point| ((point - bounds.min) * per_cell).as_u8vec3().to_array());
    points
}

fn measure(points: &[Vec3], world_scale: DVec3) -> (Cloud<'_>, Simplex) {
    let cloud = Cloud::new(points, world_scale);
    let simplex = Simplex::find(&cloud, &(0..points.len() as u32).collect::<Vec<_>>());
    (cloud, simplex)
}

/// Two copies of the points, pressed into planes that are `thickness` apart on either side of them.
fn thicken(points: &[DVec3], direction: DVec3, thickness: f64) -> Vec<DVec3> {
    let heights = points.iter().map(|point| point.dot(direction));
    let middle = (heights.clone().fold(f64::INFINITY, f64::min) + heights.fold(f64::NEG_INFINITY, f64::max)) / 2.0;
    let levels = [middle - thickness / 2.0, middle + thickness / 2.0];
    points.iter().flat_map(|&point| levels.map(|level| point + direction * (level - point.dot(direction)))).collect()
}

fn solid(cloud: &Cloud, simplex: &Simplex, limit: usize) -> Result<ConvexHull, HullError> {
    let start = simplex.corners.ok_or(HullError::Line)?;
    // One rounding where a point stands, and a few in the transform that put it there. The cap keeps a thin hull's
    // sides apart.
    let noise = 2.0 * (cloud.spacing + simplex.length * f64::from(f32::EPSILON));
    let noise = noise.min(DVec3::splat(simplex.thickness / 100.0));

    // Some vertices will turn out to be no corners, and must not use up the limit.
    let generous = 2 * limit + 16;
    let mut shell = Shell::new(cloud, start);
    let is_complete = shell.grow(generous);
    if !is_complete {
        shell = Shell::new(cloud, start);
        shell.grow_farthest_first(generous, |_| true);
    }
    let faces = Faces::new(&shell, noise);
    let mut corners = faces.corners();
    if is_complete && corners.len() == shell.vertex_count() && corners.len() <= limit {
        return Ok(ConvexHull { polyhedron: faces.polyhedron(), error: 0.0, reduced: false, thickened: false });
    }

    // At a very sharp edge, a point can be level with the faces on both sides and still stand out. Those are put back.
    let (hull, missed) = on_corners(cloud, start, &corners, limit, noise);
    if missed.is_empty() {
        return Ok(hull);
    }
    corners.extend(missed);
    Ok(on_corners(cloud, start, &corners, limit, noise).0)
}

/// The hull of up to `limit` of the corners. If it has room for more, also the points that it misses.
fn on_corners(cloud: &Cloud, start: [u32; 4], corners: &[u32], limit: usize, noise: DVec3) -> (ConvexHull, Vec<u32>) {
    let mut eligible = vec![false; cloud.cells.len()];
    corners.iter().for_each(|&corner| eligible[corner as usize] = true);
    let start = corners.first().and_then(|_| Simplex::find(cloud, corners).corners).unwrap_or(start);
    let mut shell = Shell::new(cloud, start);
    shell.grow_farthest_first(limit, |point| eligible[point as usize]);

    let (mut error, mut missed) = (0.0, Vec::new());
    shell.visit_outliers(0.0, |_, distance| {
        error = distance;
        distance
    });
    let slack = noise.length();
    let is_full = shell.vertex_count() >= limit;
    if error > slack && !is_full {
        shell.visit_outliers(slack, |point, _| {
            missed.push(point);
            slack
        });
    }
    let polyhedron = Faces::new(&shell, noise).polyhedron();
    (ConvexHull { polyhedron, error, reduced: error > slack && is_full, thickened: false }, missed)
}
