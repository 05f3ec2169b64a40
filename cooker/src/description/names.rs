//! The names of copies: those that the cooker derives from authored shapes, and those that Blender makes.

use std::collections::{HashMap, HashSet};

use super::ShapeDescription;

/// Hands out names that no other shape has.
pub(crate) struct Names {
    taken: HashSet<String>,
    last_number: HashMap<String, usize>,
}

impl Names {
    pub(crate) fn beside(shapes: &[ShapeDescription]) -> Self {
        Self { taken: shapes.iter().map(|shape| shape.name.clone()).collect(), last_number: HashMap::new() }
    }

    /// `rock~piece1`, then `rock~piece2`. Numbers count for each origin alone, so edits elsewhere rename nothing.
    pub(crate) fn derive(&mut self, origin: &str, role: &str) -> String {
        let stem = format!("{origin}~{role}");
        let number = self.last_number.entry(stem.clone()).or_default();
        loop {
            *number += 1;
            let name = format!("{stem}{number}");
            if self.taken.insert(name.clone()) {
                return name;
            }
        }
    }
}

/// Splits off the `.001` that Blender gives to a copy.
pub(crate) fn split_copy_number(name: &str) -> (&str, &str) {
    let is_number = |&dot: &usize| dot + 1 < name.len() && name[dot + 1..].bytes().all(|byte| byte.is_ascii_digit());
    name.split_at(name.rfind('.').filter(is_number).unwrap_or(name.len()))
}
