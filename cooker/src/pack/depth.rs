//! The sub-shape budget. It is checked after cooking, when it is known how many pieces each decomposition has.

use hullpack_schema::limits::SUB_SHAPE_BITS;
use hullpack_schema::{ShapeRules, index_bits};

use crate::cook::CookedShape;
use crate::report::{Code, Diagnostic};
use crate::validate::over_nested;

/// Reports each shape at which the budget runs out. The shapes around those are too deep for the same reason.
pub(crate) fn check_depth(shapes: &[CookedShape<'_>], diagnostics: &mut Vec<Diagnostic>) {
    let mut rules: Vec<ShapeRules> = Vec::with_capacity(shapes.len());
    // For each shape, the next one on its deepest path that takes any bits.
    let mut below: Vec<Option<usize>> = Vec::with_capacity(shapes.len());
    let count = |at: usize| shapes[at].parts.len().max(shapes[at].triangles);

    for (at, shape) in shapes.iter().enumerate() {
        let parts = || shape.parts.iter().map(|&(_, part)| part);
        let deepest = parts().max_by_key(|&part| rules[part].sub_shape_bits);
        below.push(deepest.and_then(|part| if count(part) > 1 { Some(part) } else { below[part] }));
        rules.push(match deepest {
            Some(_) => ShapeRules::of_compound(parts().map(|part| rules[part])),
            None => ShapeRules::of_leaf(shape.artifact.summary().kind, shape.triangles),
        });
        // The pieces of a decomposition are one level more than was authored.
        if rules[at].is_over_nested() {
            diagnostics.push(over_nested().at_node(shape.origin.node()));
        }
        if !rules[at].is_too_deep() || deepest.is_some_and(|part| rules[part].is_too_deep()) {
            continue;
        }
        let describe = |level: usize| {
            let items = if shapes[level].parts.is_empty() { "triangles" } else { "parts" };
            format!("{} for the {} {items} of `{}`", index_bits(count(level)), count(level), shapes[level].name)
        };
        let levels: Vec<_> = std::iter::successors(Some(at), |&level| below[level]).map(describe).collect();
        let (bits, levels) = (rules[at].sub_shape_bits, levels.join(", "));
        let message = format!("naming a leaf takes {bits} bits, and a sub-shape id has {SUB_SHAPE_BITS}: {levels}");
        let help = "Flatten nested compounds, split a large mesh, or make some of the parts bodies of their own.";
        diagnostics.push(Diagnostic::error(Code::CompoundTooDeep, message, help).at_node(shape.origin.node()));
    }
}
