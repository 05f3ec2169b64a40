//! What render materials say about the faces that have them.

use std::sync::Arc;

use super::properties::Properties;
use crate::import::gltf::file::document::Document;
use crate::import::gltf::file::json;
use crate::import::gltf::file::mesh::Faces;
use crate::import::settings::Kind;
use crate::{Code, Diagnostic, Severity};

pub(crate) struct RenderMaterials(Vec<RenderMaterial>);

struct RenderMaterial {
    /// Its `collision_material`, else its own name.
    surface: Option<Arc<str>>,
    collides: bool,
}

impl RenderMaterials {
    pub(crate) fn read(document: &Document, ignore_marks: bool, diagnostics: &mut Vec<Diagnostic>) -> Self {
        let read = |material: &json::Named| {
            let mut faults = Vec::new();
            let extras = material.extras.filter(|_| !ignore_marks);
            let properties = extras.map(|extras| Properties::read(extras, &mut faults)).unwrap_or_default();
            let collides = properties.settings.kind != Some(Kind::None);
            let is_read = |key: &str| key == "collision_material" || key == "collision" && !collides;
            faults.extend(properties.keys().filter(|key| !is_read(key)).map(|key| {
                let help =
                    "A material takes only `collision` = `none` and `collision_material`. Put the rest on objects.";
                Diagnostic::warning(Code::UnusedMark, format!("this `{key}` has no effect"), help)
            }));
            // The faces still collide as if they were unmarked, so nothing here stops the cook.
            diagnostics.extend(faults.into_iter().map(|fault| Diagnostic {
                message: format!("on the render material `{}`, {}", material.name, fault.message),
                severity: fault.severity.min(Severity::Warning),
                ..fault
            }));
            let name = (!material.name.is_empty()).then(|| material.name.as_str().into());
            RenderMaterial { surface: properties.settings.material.or(name), collides }
        };
        Self(document.materials.iter().map(read).collect())
    }

    pub(crate) fn faces(&self, primitive: &json::Primitive) -> Faces<'_> {
        match primitive.material().and_then(|index| self.0.get(index)) {
            Some(RenderMaterial { collides: false, .. }) => Faces::Omitted,
            material => Faces::Kept(material.and_then(|material| material.surface.as_deref())),
        }
    }

    /// The material of the first faces of a mesh that collide, for a shape that stands in for it.
    pub(crate) fn of_mesh(&self, mesh: Option<&json::Mesh>) -> Option<&str> {
        let kept = |primitive| if let Faces::Kept(material) = self.faces(primitive) { Some(material) } else { None };
        mesh?.primitives.iter().find_map(kept)?
    }
}
