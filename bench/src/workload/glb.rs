//! Writes meshes as a `.glb`, for the measures that start from a file.

use hullpack::glam::Vec3;
use hullpack_cooker::TriangleMesh;
use serde_json::json;

/// A file with these meshes, and a node for each pair of a mesh's index and a translation.
pub fn encode(meshes: &[TriangleMesh], nodes: impl IntoIterator<Item = (usize, Vec3)>) -> Vec<u8> {
    const FLOAT: u32 = 5126;
    const UNSIGNED_INT: u32 = 5125;
    let (mut binary, mut views, mut accessors) = (Vec::<u8>::new(), Vec::new(), Vec::new());
    for TriangleMesh { vertices, triangles, .. } in meshes {
        let [min, max] = [Vec3::min, Vec3::max].map(|pick| vertices.iter().copied().reduce(pick).map(<[f32; 3]>::from));
        let (view, count) = (views.len(), vertices.len());
        accessors.extend([
            json!({"bufferView": view, "componentType": FLOAT, "type": "VEC3", "count": count, "min": min, "max": max}),
            json!({"bufferView": view + 1, "componentType": UNSIGNED_INT, "type": "SCALAR", "count": 3 * triangles.len()}),
        ]);
        let positions: Vec<_> = vertices.iter().flat_map(Vec3::to_array).flat_map(f32::to_le_bytes).collect();
        let indices: Vec<_> = triangles.as_flattened().iter().flat_map(|index| index.to_le_bytes()).collect();
        for bytes in [positions, indices] {
            views.push(json!({"buffer": 0, "byteOffset": binary.len(), "byteLength": bytes.len()}));
            binary.extend(bytes);
        }
    }

    let mesh = |index: usize| {
        let primitive = json!({"attributes": {"POSITION": 2 * index}, "indices": 2 * index + 1});
        json!({"name": format!("Mesh{index}"), "primitives": [primitive]})
    };
    let node = |(index, (mesh, at)): (usize, (usize, Vec3))| json!({"name": format!("Node{index}"), "mesh": mesh, "translation": at.to_array()});
    let nodes: Vec<_> = nodes.into_iter().enumerate().map(node).collect();
    let document = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": (0..nodes.len()).collect::<Vec<_>>()}],
        "nodes": nodes,
        "meshes": (0..meshes.len()).map(mesh).collect::<Vec<_>>(),
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": binary.len()}],
    });
    let mut text = document.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');

    let word = |value: usize| (value as u32).to_le_bytes();
    let header = [*b"glTF", word(2), word(28 + text.len() + binary.len())];
    [header.as_flattened(), &word(text.len()), b"JSON", &text, &word(binary.len()), b"BIN\0", &binary].concat()
}
