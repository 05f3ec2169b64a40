//! Shapes as plain values, and answers about them by brute force in `f64`, with plain matrices for transforms.

use glam::{DAffine3, DMat3, DVec3, Vec3, Vec3Swizzles};
use hullpack_cooker::{Child, Description, Geometry, HeightField, ShapeDescription, ShapeId};
use hullpack_schema::tessellate;

use super::cook;
use crate::{Material, Part, Primitive, Shape, Transform};

/// A leaf with its details, or a compound's details and its parts.
#[derive(Clone)]
pub(super) struct Source {
    pub(super) own: ShapeDescription,
    pub(super) parts: Vec<(&'static str, Source, Transform)>,
}

impl Source {
    pub(super) fn leaf(geometry: impl Into<Geometry>) -> Self {
        Self { own: ShapeDescription::new("", geometry), parts: Vec::new() }
    }

    pub(super) fn compound(parts: Vec<(&'static str, Self, Transform)>) -> Self {
        Self { parts, ..Self::leaf(Vec::new()) }
    }

    fn describe(&self, name: String, description: &mut Description) -> ShapeId {
        let mut own = self.own.clone();
        if let Geometry::Compound(children) = &mut own.geometry {
            for (index, (part, source, transform)) in self.parts.iter().enumerate() {
                children.push(Child::new(*part, source.describe(format!("{name}.{index}"), description), *transform));
            }
        }
        own.name = name;
        description.add_shape(own)
    }

    pub(super) fn cooked(&self) -> Shape {
        let mut description = Description::new();
        self.describe("root".into(), &mut description);
        cook(&description).shape("root").unwrap()
    }

    /// With only the leaves cooked.
    pub(super) fn made(&self) -> Shape {
        if self.parts.is_empty() {
            return self.cooked();
        }
        let parts = self.parts.iter().map(|(name, source, transform)| Part::new(name, source.made(), *transform));
        let compound = Shape::compound(parts).unwrap();
        let materials = self.own.materials.iter().flatten();
        materials.fold(compound, |compound, name| compound.with_material(Material::new(name)).unwrap())
    }

    pub(super) fn placed_leaves(&self) -> Vec<Placed<'_>> {
        if self.parts.is_empty() {
            let (own, triangles) = (&self.own, triangles_of(&self.own.geometry));
            return vec![Placed { own, triangles, matrix: DAffine3::IDENTITY, names: Vec::new(), inherited: None }];
        }
        let mut leaves = Vec::new();
        for (name, source, Transform { translation, rotation, scale }) in &self.parts {
            for mut leaf in source.placed_leaves() {
                leaf.matrix = DAffine3::from_scale_rotation_translation(*scale, *rotation, *translation) * leaf.matrix;
                leaf.names.splice(..0, Some(*name).filter(|name| !name.is_empty()));
                leaf.inherited = leaf.inherited.or(self.own.materials.first().and_then(Option::as_deref));
                leaves.push(leaf);
            }
        }
        leaves
    }
}

pub(super) struct Placed<'a> {
    pub(super) own: &'a ShapeDescription,
    pub(super) matrix: DAffine3,
    pub(super) names: Vec<&'static str>,
    inherited: Option<&'a str>,
    /// In its own coordinates and by source index. A round shape's only come close to it.
    triangles: Vec<(u32, [DVec3; 3])>,
}

/// The triangles of a height field as its documentation gives them, with NaN in those that touch a hole.
pub(super) fn field_triangles(field: &HeightField) -> Vec<[Vec3; 3]> {
    let (columns, rows) = (field.columns, field.heights.len() / field.columns);
    let sample = |x: usize, z: usize| {
        let along = |index: usize, count: usize| index as f32 / (count - 1) as f32 - 0.5;
        Vec3::new(along(x, columns) * field.size.x, field.heights[z * columns + x], along(z, rows) * field.size.y)
    };
    let cells = (0..rows - 1).flat_map(|z| (0..columns - 1).map(move |x| (x, z)));
    let halves = |(x, z)| {
        let (near, far) = (sample(x, z), sample(x + 1, z + 1));
        [[near, sample(x, z + 1), far], [far, sample(x + 1, z), near]]
    };
    cells.flat_map(halves).collect()
}

fn triangles_of(geometry: &Geometry) -> Vec<(u32, [DVec3; 3])> {
    let indexed = |vertices: &[Vec3], triangles: &[[u32; 3]]| -> Vec<_> {
        triangles.iter().map(|corners| corners.map(|corner| vertices[corner as usize])).collect()
    };
    let triangles = match geometry {
        Geometry::Primitive(primitive) => {
            let surface = tessellate(primitive, 96);
            indexed(&surface.vertices, &surface.triangles)
        }
        Geometry::Mesh(mesh) => indexed(&mesh.vertices, &mesh.triangles),
        Geometry::HeightField(field) => field_triangles(field),
        // Every three points that have all others behind them. No four may be on one plane.
        Geometry::Hull(points, _) => {
            let count = points.len();
            let all = (0..count.pow(3)).map(|code| [code % count, code / count % count, code / count / count]);
            let distinct = all.filter(|&[a, b, c]| a < b && a < c && b != c).map(|three| three.map(|at| points[at]));
            distinct
                .filter(|&[a, b, c]| points.iter().all(|&point| (b - a).cross(c - a).dot(point - a) < 1e-5))
                .collect()
        }
        _ => unreachable!("no test has such a leaf"),
    };
    let numbered = (0..).zip(triangles.into_iter().map(|corners| corners.map(Vec3::as_dvec3)));
    numbered.filter(|(_, corners)| corners.iter().all(|corner| corner.is_finite())).collect()
}

pub(super) fn normal_of([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a).normalize()
}

/// Where a ray meets a leaf.
pub(super) struct Meeting {
    pub(super) distance: f64,
    pub(super) normal: DVec3,
    pub(super) triangle: Option<u32>,
    /// Whether rounding could decide if, or where, it meets.
    pub(super) is_marginal: bool,
}

impl Placed<'_> {
    pub(super) fn is_sheet(&self) -> bool {
        use Geometry::{HeightField, Mesh};
        matches!(self.own.geometry, Mesh(_) | HeightField(_) | Geometry::Primitive(Primitive::Triangle { .. }))
    }

    /// Its triangles where it stands, rewound under a mirror.
    pub(super) fn surface(&self) -> impl Iterator<Item = (u32, [DVec3; 3])> {
        let is_mirrored = self.matrix.matrix3.determinant() < 0.0;
        self.triangles.iter().map(move |&(index, [a, b, c])| {
            (index, if is_mirrored { [a, c, b] } else { [a, b, c] }.map(|corner| self.matrix.transform_point3(corner)))
        })
    }

    pub(super) fn material(&self, triangle: Option<u32>) -> Option<&str> {
        let slot = match (&self.own.geometry, triangle) {
            (Geometry::Mesh(mesh), Some(index)) => mesh.slots[index as usize] as usize,
            (Geometry::HeightField(field), Some(index)) => field.slots[index as usize].into(),
            _ => 0,
        };
        self.own.materials.get(slot).and_then(Option::as_deref).or(self.inherited)
    }

    /// A convex function of its own coordinates that is negative just inside it.
    fn level(&self, point: DVec3) -> f64 {
        let Geometry::Primitive(primitive) = self.own.geometry else {
            let above = self.triangles.iter().map(|&(_, corners)| normal_of(corners).dot(point - corners[0]));
            return above.fold(f64::MIN, f64::max);
        };
        let out = point.xz().length();
        let radius_at = |y: f64, (top, bottom, half): (f64, f64, f64)| {
            if half == 0.0 { top } else { bottom + (top - bottom) * (y + half) / (2.0 * half) }
        };
        if let Some(ends @ (_, _, half)) = primitive.as_balls() {
            // The nearest of the balls that fill it.
            let slope = (radius_at(1.0, ends) - radius_at(0.0, ends)).clamp(-0.999_999_999, 0.999_999_999);
            let y = (point.y + out * slope / (1.0 - slope * slope).sqrt()).clamp(-half, half);
            return point.distance(DVec3::Y * y) - radius_at(y, ends);
        }
        match (primitive, primitive.as_discs()) {
            (_, Some(ends)) => (point.y.abs() - ends.2).max(out - radius_at(point.y, ends)),
            (Primitive::Box { half_extents }, _) => (point.abs() - half_extents.as_dvec3()).max_element(),
            (Primitive::Plane { normal }, _) => normal.as_dvec3().dot(point),
            _ => 1.0,
        }
    }

    pub(super) fn meetings(&self, origin: DVec3, direction: DVec3, range: f64) -> Vec<Meeting> {
        if !self.is_sheet() {
            return Vec::from_iter(self.enter(origin, direction, range));
        }
        let meet = |(index, [a, b, c]): (u32, [DVec3; 3])| {
            let [u, v, distance] = (DMat3::from_cols(b - a, c - a, -direction).inverse() * (origin - a)).to_array();
            let (inset, normal) = (u.min(v).min(1.0 - u - v), normal_of([a, b, c]));
            let triangle = (!matches!(self.own.geometry, Geometry::Primitive(_))).then_some(index);
            let is_marginal = inset < 1e-3 || normal.dot(direction).abs() < 0.02;
            (inset > -1e-3 && (0.0..range).contains(&distance)).then_some(Meeting {
                distance,
                normal,
                triangle,
                is_marginal,
            })
        };
        self.surface().filter_map(meet).collect()
    }

    /// Finds the deepest point along the ray, and then the surface before it.
    fn enter(&self, origin: DVec3, direction: DVec3, range: f64) -> Option<Meeting> {
        let inverse = self.matrix.inverse();
        let level = |point: DVec3| self.level(inverse.transform_point3(point));
        let along = |distance: f64| level(origin + direction * distance);
        let bisect = |end: f64, is_past: &dyn Fn(f64) -> bool| {
            let halve = |(low, high): (f64, f64), _| {
                let middle = f64::midpoint(low, high);
                if is_past(middle) { (low, middle) } else { (middle, high) }
            };
            (0..32).fold((0.0, end), halve).1
        };
        let deepest = bisect(range, &|distance| along(distance + 1e-7) > along(distance));
        if along(deepest) > 1e-3 {
            return None;
        }
        let distance = bisect(deepest, &|distance| along(distance) <= 0.0);
        let point = origin + direction * distance;
        let gradient = |step: f64| {
            DVec3::from_array(DVec3::AXES.map(|axis| level(point + axis * step) - level(point - axis * step)))
                .normalize()
        };
        let (normal, is_on_edge) = (gradient(1e-6), gradient(1e-6).distance(gradient(1e-4)) > 1e-3);
        let is_marginal = along(deepest) > -1e-3 || along(0.0) < 1e-3 || is_on_edge || normal.dot(direction) > -0.02;
        Some(Meeting { distance, normal, triangle: None, is_marginal })
    }

    /// Point masses with the same volume, and the same first and second moments: four in each tetrahedron of a fan.
    pub(super) fn samples(&self) -> impl Iterator<Item = (f64, DVec3)> {
        let (apex, spread) = (self.matrix.translation, 1.0 / 5.0_f64.sqrt());
        self.surface().filter(|_| !self.is_sheet()).flat_map(move |(_, [a, b, c])| {
            let (volume, middle) = ((a - apex).dot((b - apex).cross(c - apex)) / 6.0, (apex + a + b + c) / 4.0);
            [apex, a, b, c].map(|corner| (volume / 4.0, middle.lerp(corner, spread)))
        })
    }
}
