//! Making compounds at run time, and making one from another.

use std::sync::Arc;

use hullpack_schema::Transform;

use super::editable::{Editable, Names};
use super::{Compound, Details, Form, Part, Shape, ShapeError};

impl Shape {
    /// A compound of any shapes, made without cooking or copying them. Parts that have names need different ones.
    ///
    /// ```
    /// use hullpack::{Part, Primitive, Shape, Transform};
    ///
    /// let ball = Shape::primitive(Primitive::Sphere { radius: 0.5 })?;
    /// let at = |name, x| Part::new(name, ball.clone(), Transform::from_translation([x, 0.0, 0.0]));
    /// let pair = Shape::compound([at("left", -1.0), at("right", 1.0)])?;
    ///
    /// let single = pair.with_part_removed(0)?;
    /// assert_eq!((pair.find_part("right"), single.find_part("right")), (Some(1), Some(0)));
    /// # Ok::<(), hullpack::ShapeError>(())
    /// ```
    pub fn compound(parts: impl IntoIterator<Item = Part>) -> Result<Self, ShapeError> {
        let parts = parts.into_iter().map(Part::checked).collect::<Result<Vec<_>, _>>()?;
        let names = Names::new(&parts);
        parts.iter().enumerate().try_for_each(|(index, part)| check_name(part, index, names.find(part.name())))?;
        Self::made(Editable::new(parts, names), Details::default())
    }

    /// A compound whose parts were in one before. They keep every bit, and any names that a pack has repeated.
    pub(crate) fn remade(parts: Vec<Part>, details: Details) -> Result<Self, ShapeError> {
        parts.iter().try_for_each(|part| part.clone().checked().map(drop))?;
        let names = Names::new(&parts);
        Self::made(Editable::new(parts, names), details)
    }

    /// This shape moved, turned, scaled or mirrored: a compound whose only part it is.
    pub fn transformed(&self, transform: Transform) -> Result<Self, ShapeError> {
        Self::compound([Part::new("", self.clone(), transform)])
    }

    /// The index of the part with a name. Parts of parts are not searched.
    pub fn find_part(&self, name: &str) -> Option<usize> {
        match self.as_compound()? {
            Compound::Cooked { .. } => self.cooked_names().find(name),
            Compound::Made(editable) => editable.names.find(name),
        }
    }

    /// This compound with one more part, at the end.
    ///
    /// Like every edit it takes logarithmic time, and shares all else with the original. Only the first edit of a
    /// compound from a pack has to index all its parts.
    pub fn with_part_added(&self, part: Part) -> Result<Self, ShapeError> {
        let mut editable = self.editable()?;
        check_name(&part, editable.parts.len(), editable.names.find(part.name()))?;
        editable.push(part.checked()?);
        self.edited(editable)
    }

    /// This compound with another part at an index, or the same part moved.
    pub fn with_part_replaced(&self, index: usize, part: Part) -> Result<Self, ShapeError> {
        let mut editable = self.editable()?;
        if self.existing_part(index)?.name() != part.name() {
            check_name(&part, index, editable.names.find(part.name()))?;
        }
        editable.replace(index, part.checked()?);
        self.edited(editable)
    }

    /// This compound without the part at an index. The last part takes that index, and the others keep theirs.
    pub fn with_part_removed(&self, index: usize) -> Result<Self, ShapeError> {
        let mut editable = self.editable()?;
        self.existing_part(index)?;
        editable.swap_remove(index);
        self.edited(editable)
    }

    /// This compound with `count` parts, of which some are given, by ascending index. The others stay as they are.
    ///
    /// As for [`remade`](Self::remade), the given ones were in a compound before.
    pub(crate) fn spliced(&self, count: usize, given: Vec<(usize, Part)>) -> Result<Self, ShapeError> {
        let (mut editable, old_count) = (self.editable()?, self.parts().len());
        let added = given.iter().filter(|&&(index, _)| index >= old_count).count();
        let is_in_order = given.is_sorted_by(|a, b| a.0 < b.0) && given.last().is_none_or(|&(index, _)| index < count);
        if !is_in_order || added != count.saturating_sub(old_count) {
            return Err(ShapeError::InvalidValue("an edit must give each new part once, in order"));
        }
        given.iter().try_for_each(|(_, part)| part.clone().checked().map(drop))?;
        editable.splice(count, given);
        self.edited(editable)
    }

    pub(crate) fn existing_part(&self, index: usize) -> Result<&Part, ShapeError> {
        self.part(index).ok_or(ShapeError::NoSuchPart { index, count: self.parts().len() })
    }

    fn cooked_names(&self) -> &Names {
        self.0.names.get_or_init(|| Box::new(Names::new(self.parts())))
    }

    pub(super) fn editable(&self) -> Result<Editable, ShapeError> {
        let twin = || Box::new(Editable::new(self.parts().cloned().collect(), self.cooked_names().clone()));
        match self.as_compound().ok_or(ShapeError::NotCompound(self.kind()))? {
            Compound::Cooked { .. } => Ok(Editable::clone(self.0.twin.get_or_init(twin))),
            Compound::Made(editable) => Ok(Editable::clone(editable)),
        }
    }

    fn edited(&self, editable: Editable) -> Result<Self, ShapeError> {
        // What stood in for the whole would hide the edit.
        Self::made(editable, Details { name: None, fallback: None, ..self.details().clone() })
    }

    fn made(editable: Editable, details: Details) -> Result<Self, ShapeError> {
        let shape = Self::new(Form::Compound(Compound::Made(Arc::new(editable))), details);
        ShapeError::check_depth(&shape.totals().rules)?;
        Ok(shape)
    }
}

/// `holder` is the index that already has the name of the part that is to be at `index`.
fn check_name(part: &Part, index: usize, holder: Option<usize>) -> Result<(), ShapeError> {
    if holder.is_some_and(|holder| holder != index) {
        Err(ShapeError::DuplicatePart(part.name().into()))
    } else {
        Ok(())
    }
}
