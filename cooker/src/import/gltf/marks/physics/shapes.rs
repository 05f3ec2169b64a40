//! The geometry that colliders refer to: listed shapes, meshes, and whole subtrees.

use glam::{Vec3, vec3};
use hullpack_schema::limits::MAX_INSTANCES;
use hullpack_schema::{Primitive, Transform, tessellate};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::value::RawValue;

use super::records::{self, Dimensions};
use super::{Dialect, invalid, root_list};
use crate::import::Fallible;
use crate::import::gltf::file::affine::Affine;
use crate::import::gltf::file::extensions::{KHR_SHAPES, OMI_COLLIDER, OMI_SHAPE};
use crate::import::gltf::file::instancing;
use crate::import::gltf::file::json::{self, List, Object};
use crate::import::gltf::file::mesh::Posed;
use crate::import::gltf::marks::Context;
use crate::import::gltf::scene;
use crate::import::settings::Kind;
use crate::{Code, Diagnostic, Geometry, TriangleMesh};

/// The length at which a plane that is endless along one axis alone is cut off, in metres.
const STRIP_LENGTH: f32 = 20_000.0;

/// Where a collider's geometry comes from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Source {
    Mesh(Posed),
    /// An index into [`Shapes::subtrees`].
    Subtree(usize),
    /// An index into [`Shapes::implicit`].
    Implicit(usize),
}

pub(crate) struct Implicit {
    pub(crate) name: Option<String>,
    pub(crate) geometry: Geometry,
    /// Where it stands in its node.
    pub(crate) pose: Transform,
    /// KHR shapes take the magnitude of their scale, so a mirror does not turn a cone over.
    pub(crate) ignores_mirrors: bool,
}

#[derive(Clone)]
pub(super) struct Listed {
    /// `None` for a type that belongs to some other extension.
    pub(super) source: Option<Source>,
    pub(super) kind: Kind,
    pub(super) is_trigger: bool,
}

pub(crate) struct Shapes<'a> {
    context: &'a Context<'a>,
    /// By dialect.
    lists: [List<'a>; 3],
    listed: FxHashMap<(Dialect, usize), Fallible<Listed>>,
    subtree_sources: FxHashMap<(usize, bool), Fallible<Source>>,
    /// Subtrees may hold one another, so their sizes are limited together.
    subtree_nodes: usize,
    pub(crate) implicit: Vec<Implicit>,
    pub(crate) subtrees: Vec<Vec<(Posed, Affine)>>,
}

impl<'a> Shapes<'a> {
    pub(super) fn new(context: &'a Context<'a>) -> Self {
        let lists = [(KHR_SHAPES, "shapes"), (OMI_SHAPE, "shapes"), (OMI_COLLIDER, "colliders")];
        Self {
            context,
            lists: lists.map(|(extension, key)| root_list(&context.document.root.extensions, extension, key)),
            listed: FxHashMap::default(),
            subtree_sources: FxHashMap::default(),
            subtree_nodes: 0,
            implicit: Vec::new(),
            subtrees: Vec::new(),
        }
    }

    pub(super) fn listed(
        &mut self,
        dialect: Dialect,
        index: usize,
        findings: &mut Vec<Diagnostic>,
    ) -> Fallible<Listed> {
        if let Some(known) = self.listed.get(&(dialect, index)) {
            return known.clone();
        }
        let listed = self.read_listed(dialect, index, findings);
        self.listed.entry((dialect, index)).or_insert(listed).clone()
    }

    fn read_listed(&mut self, dialect: Dialect, index: usize, findings: &mut Vec<Diagnostic>) -> Fallible<Listed> {
        let list = &self.lists[dialect as usize];
        let records::Shape { kind, name, is_trigger } = list.get(index, "shape", Code::InvalidCollider)?;
        let fields: Object = list.get(index, "shape", Code::InvalidCollider)?;
        let is_khr = dialect == Dialect::Khr;
        let is_other_type = |other: &&str| is_khr && *other != kind && fields.contains_key(*other);
        if let Some(other) = ["box", "sphere", "capsule", "cylinder", "plane"].into_iter().find(is_other_type) {
            return Err(invalid(format!("shape {index} is a {kind}, but has the fields of a {other}")));
        }
        let raw: &RawValue = fields.get(&kind).unwrap_or(&list.items()[index]);
        let size: Dimensions = json::parse(raw, format_args!("shape {index}"), Code::InvalidCollider)?;
        let of_mesh = |kind| {
            let mesh = size.mesh.0.ok_or_else(|| invalid(format!("shape {index} names no mesh")))?;
            Ok(Listed { source: Some(Source::Mesh(Posed::at_rest(mesh))), kind, is_trigger })
        };
        let geometry: Geometry = match kind.as_str() {
            "convex" | "hull" if !is_khr => return of_mesh(Kind::Hull),
            "trimesh" if !is_khr => return of_mesh(Kind::Mesh),
            "box" => flat_or_solid(Primitive::Box { half_extents: size.size.map_or(Vec3::ONE, Vec3::from) / 2.0 }),
            "sphere" => Primitive::Sphere { radius: size.radius.unwrap_or(0.5) }.into(),
            "capsule" => capsule(&size, is_khr, findings).into(),
            "cylinder" => flat_or_solid(cylinder(&size, is_khr)),
            "plane" => plane(&size, findings)?,
            _ => {
                let message = format!("shape {index} has the unknown type {kind:?}, and was not cooked");
                findings.push(Diagnostic::warning(Code::NotCooked, message, "Use a built-in shape, or a mesh."));
                return Ok(Listed { source: None, kind: Kind::None, is_trigger });
            }
        };
        if let Geometry::Primitive(primitive) = geometry {
            primitive.validate().map_err(|error| invalid(format!("shape {index} is invalid: {error}")))?;
        }
        let source = self.add_implicit(Implicit { name, geometry, pose: Transform::IDENTITY, ignores_mirrors: is_khr });
        Ok(Listed { source: Some(source), kind: Kind::Mesh, is_trigger })
    }

    pub(crate) fn add_implicit(&mut self, shape: Implicit) -> Source {
        self.implicit.push(shape);
        Source::Implicit(self.implicit.len() - 1)
    }

    /// The meshes of a node and its descendants. A collider that refers to itself has applied its transform already.
    pub(super) fn subtree(
        &mut self,
        root: usize,
        with_own_transform: bool,
        findings: &mut Vec<Diagnostic>,
    ) -> Fallible<Source> {
        if let Some(known) = self.subtree_sources.get(&(root, with_own_transform)) {
            return known.clone();
        }
        let source = self.gather(root, with_own_transform, findings).map(|meshes| match &meshes[..] {
            [(mesh, placement)] if *placement == Affine::default() => Source::Mesh(mesh.clone()),
            _ => {
                self.subtrees.push(meshes);
                Source::Subtree(self.subtrees.len() - 1)
            }
        });
        self.subtree_sources.entry((root, with_own_transform)).or_insert(source).clone()
    }

    fn gather(
        &mut self,
        root: usize,
        with_own_transform: bool,
        findings: &mut Vec<Diagnostic>,
    ) -> Fallible<Vec<(Posed, Affine)>> {
        let Context { document, buffers, .. } = self.context;
        let (mut meshes, mut visited) = (Vec::new(), FxHashSet::default());
        let mut pending = vec![(root, Affine::default())];
        while let Some((index, above)) = pending.pop() {
            let node = document.node(index)?;
            if !visited.insert(index) {
                return Err(scene::not_a_tree(index));
            }
            self.subtree_nodes = self.subtree_nodes.saturating_add(instancing::count(buffers, node).max(1));
            if self.subtree_nodes > MAX_INSTANCES {
                let message = format!("colliders refer to more nodes than the limit of {MAX_INSTANCES}");
                return Err(Diagnostic::error(Code::OverLimit, message, "Give each collider a mesh of its own.").into());
            }
            // The collider's own instances place it as a whole.
            let is_collider = index == root && !with_own_transform;
            let placement = if is_collider { above } else { above.nest(&Affine::of(node)?) };
            if placement.is_flat() {
                continue;
            }
            if node.skin.is_some() && node.mesh.is_some() {
                findings.push(crate::import::gltf::marks::plan::skinned());
            } else if let Some(mesh) = Posed::of(node) {
                let instances = if is_collider { None } else { instancing::read(buffers, node)? };
                let instances = instances.unwrap_or_else(|| vec![Affine::default()]);
                meshes.extend(instances.iter().map(|instance| (mesh.clone(), placement.nest(instance))));
            }
            pending.extend(node.children.iter().rev().map(|child| (child.0, placement.clone())));
        }
        Ok(meshes)
    }
}

/// Editors fit a box of no thickness to a flat floor. As a hull it is thickened in world metres, with a warning.
fn flat_or_solid(primitive: Primitive) -> Geometry {
    const DISC_SEGMENTS: u32 = 64;
    let is_flat = match primitive {
        Primitive::Box { half_extents } => half_extents.min_element() == 0.0,
        Primitive::Cylinder { radius, half_height } => half_height == 0.0 && radius > 0.0,
        _ => false,
    };
    if is_flat { Geometry::hull(tessellate(&primitive, DISC_SEGMENTS).vertices) } else { primitive.into() }
}

fn radii(size: &Dimensions, is_khr: bool) -> (f32, f32) {
    let both = size.radius.unwrap_or(if is_khr { 0.25 } else { 0.5 });
    (size.radius_top.unwrap_or(both), size.radius_bottom.unwrap_or(both))
}

fn capsule(size: &Dimensions, is_khr: bool, findings: &mut Vec<Diagnostic>) -> Primitive {
    let (top_radius, bottom_radius) = radii(size, is_khr);
    // OMI changed the meaning of `height` together with the names of the radii, and has no other sign of the change.
    let between_centers = if is_khr || size.radius_top.or(size.radius_bottom).is_some() {
        size.height.unwrap_or(if is_khr { 0.5 } else { 1.0 })
    } else {
        if size.radius.is_none() && size.height.is_some() {
            let message = "a capsule gives a height and no radius, so the height was read as from tip to tip";
            let help = "Give `radiusTop` and `radiusBottom` if it is the distance between the centres of the ends.";
            findings.push(Diagnostic::note(Code::InvalidCollider, message, help));
        }
        let tip_to_tip = size.height.unwrap_or(2.0);
        if tip_to_tip < 0.0 { tip_to_tip } else { (tip_to_tip - 2.0 * top_radius).max(0.0) }
    };
    let half_height = between_centers / 2.0;
    if top_radius == bottom_radius {
        return Primitive::Capsule { radius: top_radius, half_height };
    }
    Primitive::TaperedCapsule { top_radius, bottom_radius, half_height }
}

fn cylinder(size: &Dimensions, is_khr: bool) -> Primitive {
    let (top_radius, bottom_radius) = radii(size, is_khr);
    let half_height = size.height.unwrap_or(if is_khr { 0.5 } else { 2.0 }) / 2.0;
    if top_radius == bottom_radius {
        return Primitive::Cylinder { radius: top_radius, half_height };
    }
    Primitive::TaperedCylinder { top_radius, bottom_radius, half_height }
}

fn plane(size: &Dimensions, findings: &mut Vec<Diagnostic>) -> Fallible<Geometry> {
    let mut warn = |message: String| {
        findings.push(Diagnostic::warning(Code::NotCooked, message, "Give the plane both `sizeX` and `sizeZ`."));
    };
    match (size.size_x, size.size_z) {
        (None, None) => {
            if size.double_sided {
                warn("`doubleSided` was not cooked: an endless plane is solid below".into());
            }
            return Ok(Primitive::Plane { normal: Vec3::Y }.into());
        }
        (Some(_), Some(_)) => {}
        _ => warn(format!("a plane that is endless along one axis was cut to {STRIP_LENGTH} m")),
    }
    let [x, z] = [size.size_x, size.size_z].map(|length| length.unwrap_or(STRIP_LENGTH) / 2.0);
    if x.min(z) <= 0.0 {
        return Err(invalid("the sizes of a plane must be above 0"));
    }
    let corners = [vec3(-x, 0.0, -z), vec3(-x, 0.0, z), vec3(x, 0.0, z), vec3(x, 0.0, -z)];
    Ok(TriangleMesh::new(corners, [[0, 1, 2], [0, 2, 3]]).into())
}
