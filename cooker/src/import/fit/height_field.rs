//! Recognises a mesh that is a regular grid seen from above.

use std::f64::consts::FRAC_1_SQRT_2;

use glam::{DMat3, DQuat, DVec3, Vec3};
use hullpack_schema::{Bounds, Transform};

use super::Fitted;
use crate::import::Fallible;
use crate::{Code, Diagnostic, HeightField, TriangleMesh};

/// How far a vertex may lie from its grid point, in cells. Compression moves vertices a little.
const OFF_GRID: f64 = 0.02;
/// A grid may have this many samples for each triangle. One with more is nearly all holes.
const MAX_SAMPLES_PER_TRIANGLE: usize = 64;
/// Smaller differences in height, in metres, are not worth a word.
const NEGLIGIBLE: f32 = 1e-3;

/// Turns a grid mesh into a height field. Its node has this `rotation` in the world, and at most this `scale`.
pub(in crate::import) fn height_field(mesh: &TriangleMesh, rotation: DQuat, scale: DVec3) -> Fallible<Fitted> {
    // A tool whose Z is up leaves its grids as they are, and turns their nodes.
    let (mut frame, mut grid) = match Grid::sample(mesh, DMat3::IDENTITY) {
        Ok(grid) => (DMat3::IDENTITY, grid),
        Err(fault) => {
            let mut turned = other_frames(mesh, rotation).map(|frame| Ok((frame, Grid::sample(mesh, frame)?)));
            let likeliest: Fallible<_> = turned.next().expect("there are several");
            let is_upright = (rotation * DVec3::Y).y.abs() > FRAC_1_SQRT_2;
            likeliest
                .or_else(|other| turned.find(Result::is_ok).unwrap_or(Err(if is_upright { fault } else { other })))?
        }
    };
    // A height field splits its cells one way. A quarter turn gives the other.
    if 2 * grid.crossed_cells().count() > grid.cells.iter().filter(|cell| cell.is_covered()).count() {
        frame *= DMat3::from_cols(DVec3::NEG_Z, DVec3::Y, DVec3::X);
        grid = Grid::sample(mesh, frame)?;
    }
    let warnings = grid.differences((frame.y_axis * scale).length() as f32);
    let pose = Transform::IDENTITY.with_rotation(DQuat::from_mat3(&frame));
    let translation = frame * grid.bounds.center().with_y(0.0).as_dvec3();

    let size = grid.bounds.size();
    let mut field = HeightField::new([size.x, size.z], grid.columns, grid.heights);
    if !mesh.slots.is_empty() {
        field.slots = grid.cells.iter().flat_map(|cell| cell.slots).collect();
    }
    Ok(Fitted { warnings, ..Fitted::new(field, Transform { translation, ..pose }) })
}

/// The frames that a grid may lie in if its own Y is not up, with Y on the side that it faces. The likeliest is first.
fn other_frames(mesh: &TriangleMesh, rotation: DQuat) -> impl Iterator<Item = DMat3> {
    let corners = |triangle: &[u32; 3]| triangle.map(|index| mesh.vertices[index as usize].as_dvec3());
    let facing: DVec3 = mesh.triangles.iter().map(corners).map(|[a, b, c]| (b - a).cross(c - a)).sum();
    let with_up = |up: DVec3, across: DVec3| {
        let up = if facing.dot(up) < 0.0 { -up } else { up };
        DMat3::from_cols(across, up, across.cross(up))
    };
    let world = DMat3::from_quat(rotation).transpose();
    let mut square = [with_up(DVec3::Z, DVec3::X), with_up(DVec3::X, DVec3::Z)];
    if world.y_axis.x.abs() > world.y_axis.z.abs() {
        square.reverse();
    }
    square.into_iter().chain([with_up(world.y_axis, world.x_axis)])
}

/// The corners of a cell are numbered with 1 for +X and 2 for +Z, and a triangle by the corner that it lacks.
#[derive(Clone, Copy, Default)]
struct Cell {
    triangles: u8,
    slots: [u8; 2],
}

impl Cell {
    /// The triangles of a cell that is split from (+X, -Z) to (-X, +Z), as a height field's is not.
    const CROSSED: u8 = 0b1001;

    fn is_covered(self) -> bool {
        self.triangles != 0
    }
}

struct Grid {
    bounds: Bounds,
    columns: usize,
    heights: Vec<f32>,
    cells: Vec<Cell>,
}

impl Grid {
    /// Reads the grid whose axes are those of `frame`.
    fn sample(mesh: &TriangleMesh, frame: DMat3) -> Fallible<Self> {
        let into_frame = frame.transpose();
        let turn = |vertex: Vec3| (into_frame * vertex.as_dvec3()).as_vec3();
        let corners = |triangle: &[u32; 3]| triangle.map(|index| turn(mesh.vertices[index as usize]));
        let has_area = |[a, b, c]: &[Vec3; 3]| (b - a).cross(c - a) != Vec3::ZERO;
        let spans = mesh.triangles.iter().map(corners).filter(has_area).map(|corners| Bounds::around(corners).size());
        let cell = spans.reduce(Vec3::min).filter(|cell| cell.x > 0.0 && cell.z > 0.0);
        let cell = cell.ok_or_else(|| refusal("it has upright faces, or none with an area"))?;

        let bounds = Bounds::around(mesh.vertices.iter().copied().map(turn));
        let lines = |axis: usize| count_lines(mesh.vertices.iter().map(|&vertex| turn(vertex)[axis]), cell[axis]);
        let (columns, rows) = (lines(0), lines(2));
        if columns.saturating_mul(rows) / MAX_SAMPLES_PER_TRIANGLE > mesh.triangles.len() {
            return Err(refusal("its vertices do not line up in rows and columns"));
        }
        let locate = |vertex: Vec3, axis: usize, lines: usize| {
            let share = (f64::from(vertex[axis]) - f64::from(bounds.min[axis])) / f64::from(bounds.size()[axis]);
            let steps = share * (lines - 1) as f64;
            ((steps - steps.round()).abs() <= OFF_GRID).then_some(steps.round() as usize)
        };

        let cells = vec![Cell::default(); (columns - 1) * (rows - 1)];
        let mut grid = Self { bounds, columns, heights: vec![f32::NAN; columns * rows], cells };
        for (index, corners) in mesh.triangles.iter().map(corners).enumerate().filter(|(_, corners)| has_area(corners))
        {
            let mut samples = [(0, 0); 3];
            for (sample, vertex) in samples.iter_mut().zip(corners) {
                let found = locate(vertex, 0, columns).zip(locate(vertex, 2, rows));
                *sample = found.ok_or_else(|| refusal(&format!("a vertex of triangle {index} is off the grid")))?;
                let height = &mut grid.heights[sample.1 * columns + sample.0];
                if (*height - vertex.y).abs() > NEGLIGIBLE {
                    return Err(refusal(&format!("triangle {index} lies above or below another")));
                }
                *height = vertex.y;
            }
            let slot = u8::try_from(mesh.slots.get(index).copied().unwrap_or(0));
            let slot = slot.map_err(|_| refusal("it has more than 256 materials"))?;
            grid.cover(samples, slot).ok_or_else(|| refusal(&format!("triangle {index} is not half of a cell")))?;
        }
        Ok(grid)
    }

    fn cover(&mut self, samples: [(usize, usize); 3], slot: u8) -> Option<()> {
        let (column, row) = samples.into_iter().reduce(|a, b| (a.0.min(b.0), a.1.min(b.1)))?;
        let corners = samples.into_iter().try_fold(0_u8, |corners, (x, z)| {
            (x - column < 2 && z - row < 2).then(|| corners | 1 << (x - column + 2 * (z - row)))
        });
        let lacking = corners.filter(|corners| corners.count_ones() == 3)? ^ 0b1111;
        let cell = &mut self.cells[row * (self.columns - 1) + column];
        cell.triangles |= lacking;
        // A triangle that lacks a corner on the -X side lies on the +X side.
        cell.slots[usize::from(lacking & 0b0101 != 0)] = slot;
        Some(())
    }

    fn corner_heights(&self, cell: usize) -> [f32; 4] {
        let first = cell + cell / (self.columns - 1);
        [0, 1, self.columns, self.columns + 1].map(|offset| self.heights[first + offset])
    }

    fn crossed_cells(&self) -> impl Iterator<Item = usize> {
        (0..self.cells.len()).filter(|&cell| self.cells[cell].triangles & Cell::CROSSED != 0)
    }

    fn differences(&self, height_scale: f32) -> Vec<Diagnostic> {
        let help = "Set `collision` to `mesh` to keep the triangles as they are.";
        let mut warnings = Vec::new();
        let twist = |[a, b, c, d]: [f32; 4]| (a + d - b - c).abs() / 2.0 * height_scale;
        let error = self.crossed_cells().map(|cell| twist(self.corner_heights(cell))).fold(0.0, f32::max);
        if error > NEGLIGIBLE {
            let millimetres = error * 1000.0;
            let message = format!("cells are split both ways, so the height field is up to {millimetres:.1} mm off");
            warnings.push(Diagnostic::warning(Code::NotAHeightField, message, help));
        }
        let differs = |&cell: &usize| {
            let [a, b, c, d] = self.corner_heights(cell).map(|height| !height.is_nan());
            u32::from(a && d) * (u32::from(b) + u32::from(c)) != self.cells[cell].triangles.count_ones()
        };
        let count = (0..self.cells.len()).filter(differs).count();
        if count > 0 {
            let message =
                format!("holes differ from the mesh in {count} cells: a height field only lacks whole vertices");
            warnings.push(Diagnostic::warning(Code::NotAHeightField, message, help));
        }
        warnings
    }
}

/// The number of grid lines along an axis. Each gap is rounded by itself, so that errors in `cell` do not add up.
fn count_lines(coordinates: impl Iterator<Item = f32>, cell: f32) -> usize {
    let mut coordinates: Vec<f32> = coordinates.collect();
    coordinates.sort_unstable_by(f32::total_cmp);
    coordinates.windows(2).map(|pair| ((pair[1] - pair[0]) / cell).round() as usize).fold(1, usize::saturating_add)
}

fn refusal(why: &str) -> Box<Diagnostic> {
    let help = "Use an evenly spaced grid whose vertices move only up and down, or set `collision` to `mesh`.";
    Diagnostic::error(Code::NotAHeightField, format!("the mesh is no height field: {why}"), help).into()
}
