//! Prints the courtyard's collision as an OBJ file: `cargo run --example draw > courtyard.obj`.

use std::io::{BufWriter, Write, stdout};

use examples::{Outcome, courtyard};
use hullpack_inspect::Tessellation;

fn main() -> Outcome {
    let (pack, mut out, mut first_vertex) = (courtyard()?, BufWriter::new(stdout()), 1);
    let mut pending = Vec::from_iter(pack.placements()?.into_iter().map(|body| (body.shape, body.transform)));
    while let Some((shape, transform)) = pending.pop() {
        pending.extend(shape.parts().map(|part| (part.shape(), transform.nest(part.transform()))));
        let Tessellation { vertices, patches, .. } = Tessellation::of(shape, 100.0);
        for vertex in vertices.iter().map(|&vertex| transform.transform_point(vertex)) {
            writeln!(out, "v {} {} {}", vertex.x, vertex.y, vertex.z)?;
        }
        for &[a, b, c] in patches.iter().flat_map(|patch| &patch.triangles) {
            // A mirror turns a triangle inside out.
            let [a, b, c] =
                if transform.is_mirrored() { [a, c, b] } else { [a, b, c] }.map(|corner| corner + first_vertex);
            writeln!(out, "f {a} {b} {c}")?;
        }
        first_vertex += vertices.len() as u32;
    }
    Ok(out.flush()?)
}
