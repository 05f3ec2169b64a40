//! Convex decomposition by exact plane cuts. `docs/convex.md` says what it promises.
//!
//! All work is done in world metres; only the hulls are built in the shape's own frame.

mod bulge;
mod cut;
mod mass;
mod parts;
mod piece;
mod polytope;
mod search;
mod skin;
mod solid;
mod surface;
#[cfg(test)]
mod tests;
mod two_sided;

use std::rc::Rc;

use glam::{DVec3, Vec3};
use hullpack_schema::Transform;

use self::piece::Piece;
use self::skin::Skin;
use self::solid::Solid;
use self::surface::{Surface, span};
use super::Cooked;
use super::hull::{self, HullError, Slivers, millimetres};
use crate::{Code, DecompositionSettings, Diagnostic, TriangleMesh};

/// Part of the cook key. It changes whenever the same input would give other bytes.
pub(crate) const VERSION: u32 = 2;

/// What every step of one decomposition needs to know. Lengths are in world metres.
struct Job {
    /// The whole mesh, which errors are measured against.
    solid: Rc<Solid>,
    world_scale: DVec3,
    max_hulls: usize,
    max_points: usize,
    /// The error allowed.
    budget: f64,
    /// A point this near to a plane is in it.
    tolerance: f64,
    /// How uneven a face may be after quantisation.
    unevenness: f64,
}

impl Job {
    fn to_shape_frame<'a>(&self, points: impl Iterator<Item = &'a DVec3>) -> Vec<Vec3> {
        points.map(|point| (point / self.world_scale).as_vec3()).collect()
    }

    /// The size of the hull of some points, by which cuts and merges are compared.
    fn bulk(&self, points: &[DVec3]) -> f64 {
        let points: Vec<_> = points.iter().map(|point| (point - points[0]).as_vec3()).collect();
        hull::bulk(&points, self.budget / 10.0)
    }
}

/// Cooks one hull for each piece of a mesh. `world_scale` is the largest magnitude at which each axis is placed.
pub(crate) fn cook(mesh: &TriangleMesh, settings: &DecompositionSettings, world_scale: DVec3) -> Cooked {
    let mut surface = Surface::welded(mesh, world_scale);
    let (min, max) = span(surface.points.iter().copied());
    let size = min.distance(max);
    let tolerance = 1e-5 * size + 2.0 * f64::from(f32::EPSILON) * min.abs().max(max.abs()).length();
    let points: Vec<_> = surface.points.iter().map(|point| (point / world_scale).as_vec3()).collect();
    let single = match hull::build(&points, settings.hull.max_points, world_scale, Slivers::Refuse) {
        Ok(hull) => hull,
        Err(error) => return hull::refused(error),
    };

    two_sided::remove_backs(&mut surface, tolerance);
    let groups = parts::orient_and_group(&mut surface, tolerance);
    let budget = f64::from(settings.max_error).max(tolerance);
    let job = Job {
        solid: Rc::new(Solid::new(&surface)),
        world_scale,
        max_hulls: settings.max_hulls.max(1),
        max_points: settings.hull.max_points.max(4),
        budget,
        tolerance,
        unevenness: (1e-3 * size).min(budget / 10.0).max(tolerance),
    };
    let Some(mut whole) = Piece::new(&job, job.solid.clone(), surface.clone(), Vec::new()) else {
        return hull::refused(HullError::Line);
    };
    let is_flat = single.is_thickened();
    let pieces = if whole.error() <= budget {
        vec![whole]
    } else if whole.is_convex(&job) {
        whole.replace_hull(&job, single);
        vec![whole]
    } else {
        decompose(&job, whole, &groups)
    };

    let mut findings = Vec::from_iter(is_flat.then(hull::flat));
    // Worst first, so that the others need only be shown to be no worse.
    let mut missed: Vec<_> = pieces.iter().filter(|piece| piece.error() > budget).collect();
    missed.sort_by(|a, b| b.error().total_cmp(&a.error()));
    let error = missed.iter().fold(budget, |error, piece| piece.error_beyond(&job, error));
    findings.extend((error > budget).then(|| missed_budget(&job, pieces.len(), error)));

    let skins: Vec<_> = pieces.iter().map(|piece| Skin::of(&job, piece)).collect();
    let to_shape_frame = Transform::IDENTITY.with_scale(world_scale.recip());
    let artifacts = pieces.iter().zip(mass::shares(&job, &surface, &pieces, &skins)).map(|(piece, share)| {
        piece.hull.artifact_of_piece(&share.transformed(&to_shape_frame), &settings.hull, world_scale)
    });
    Cooked { artifacts: artifacts.collect(), slots: skin::slots(&skins), findings }
}

/// The better of two attempts: cutting the mesh as a whole, and starting from the parts that it was modelled in.
fn decompose(job: &Job, whole: Piece, groups: &[Vec<u32>]) -> Vec<Piece> {
    let by_parts = (2..=job.max_hulls.saturating_mul(4)).contains(&groups.len()).then(|| {
        let parts = groups.iter().map(|group| whole.surface.subset(group));
        let pieces = parts.filter_map(|part| Piece::new(job, Rc::new(Solid::new(&part)), part, Vec::new()));
        search::refine(job, pieces.collect())
    });
    let by_parts = by_parts.filter(|pieces| pieces.len() <= job.max_hulls);
    let rank = |pieces: &Vec<Piece>| (pieces.iter().map(Piece::error).fold(job.budget, f64::max), pieces.len());
    let by_cuts = search::refine(job, vec![whole]);
    by_parts.filter(|by_parts| rank(by_parts) <= rank(&by_cuts)).unwrap_or(by_cuts)
}

fn missed_budget(job: &Job, hulls: usize, error: f64) -> Diagnostic {
    let hulls = if hulls == 1 { "1 hull".to_owned() } else { format!("{hulls} hulls") };
    let message = format!(
        "the decomposition into {hulls} of up to {} points strays {} from the mesh; the budget is {:.1} mm",
        job.max_points,
        millimetres(error),
        job.budget * 1e3,
    );
    let help = "allow more hulls, more points or a larger error, split the mesh, or model its hulls yourself";
    Diagnostic::warning(Code::DecompositionBudget, message, help)
}
