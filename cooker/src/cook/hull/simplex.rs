//! The tetrahedron that a hull grows from, and what it tells about the cloud's dimensions.

use glam::DVec3;

use super::cloud::{Cloud, Plane};

/// Four points that are far apart. All lengths are in world metres.
pub(super) struct Simplex {
    /// The last lies behind the first three. `None` if all points are in one plane.
    pub(super) corners: Option<[u32; 4]>,
    /// Between the first two corners.
    pub(super) length: f64,
    /// From their line to the farthest point.
    pub(super) width: f64,
    /// Of the whole cloud, along `normal`.
    pub(super) thickness: f64,
    /// The unit direction of `length`.
    pub(super) axis: DVec3,
    /// The unit normal of the first three corners, at right angles to `axis` even if the cloud is a line.
    pub(super) normal: DVec3,
}

impl Simplex {
    /// `among` is not empty.
    pub(super) fn find(cloud: &Cloud, among: &[u32]) -> Self {
        let longest = DVec3::AXES[cloud.size.max_position()];
        let (a, _) = cloud.best(among, |point| -cloud.cell(point).dot(longest));
        let from_a = |point| cloud.world(point) - cloud.world(a);
        let (b, length_squared) = cloud.best(among, |point| from_a(point).length_squared());
        let axis = from_a(b).normalize_or(DVec3::X);
        let (c, width_squared) = cloud.best(among, |point| from_a(point).cross(axis).length_squared());

        let base = Plane::through([a, b, c].map(|point| cloud.cell(point)));
        let (front, above) = cloud.best(among, |point| base.height(cloud.cell(point)));
        let (back, below) = cloud.best(among, |point| -base.height(cloud.cell(point)));
        let normal = cloud.world_normal(&base).try_normalize().unwrap_or_else(|| axis.any_orthonormal_vector());
        Self {
            corners: (above + below > 0.0).then_some(if above > below { [a, c, b, front] } else { [a, b, c, back] }),
            length: length_squared.sqrt(),
            width: width_squared.sqrt(),
            thickness: normal.dot(cloud.world(front) - cloud.world(back)).abs(),
            axis,
            normal,
        }
    }
}
