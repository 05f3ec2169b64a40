//! Containers, accessors, compression and hierarchies.

use glam::{DMat4, DQuat, DVec3, dvec3};
use meshoptimizer_rs::{Workspace, codec};

use super::*;

fn quad(triangles: [[usize; 3]; 2]) -> Vec<[[f32; 3]; 3]> {
    triangles.iter().map(|triangle| triangle.map(|corner| QUAD[corner])).collect()
}

#[test]
fn every_index_type_mode_and_accessor_form_gives_the_same_quad() {
    let mut file = File::new();
    let plain = file.accessor(5126, "VEC3", &QUAD);
    let bytes = file.accessor(5121, "SCALAR", &[0_u8, 1, 2, 1, 3, 2]);
    let shorts = file.accessor(5123, "SCALAR", &[0_u16, 1, 2, 1, 3, 2]);
    let fan = file.accessor(5125, "SCALAR", &[2_u32, 0, 1, 3]);
    let interleaved = file.accessor(5126, "VEC3", &QUAD.map(|[x, y, z]| [x, y, z, f32::NAN]));
    file.json["bufferViews"][interleaved]["byteStride"] = json!(16.0);
    let quantised = file.accessor(5122, "VEC3", &QUAD.map(|corner| corner.map(|x| x as i16)));
    let (indices, values) = (file.view(&[1, 2, 3]), file.view(bytemuck::cast_slice(&QUAD[1..])));
    let sparse = json!({
        "count": 3, "indices": {"bufferView": indices, "componentType": 5121}, "values": {"bufferView": values},
    });
    let sparse = file.push("accessors", json!({"componentType": 5126, "type": "VEC3", "count": 4, "sparse": sparse}));

    file.show("bytes", json!({"attributes": {"POSITION": plain}, "indices": bytes}));
    file.show("strip", json!({"attributes": {"POSITION": plain}, "mode": 5}));
    file.show("fan", json!({"attributes": {"POSITION": plain}, "indices": fan, "mode": 6}));
    for (name, positions) in [("interleaved", interleaved), ("quantised", quantised), ("sparse", sparse)] {
        file.show(name, json!({"attributes": {"POSITION": positions}, "indices": shorts}));
    }
    let imported = file.import();
    for name in ["bytes", "strip", "fan", "interleaved", "quantised", "sparse"] {
        assert_eq!(imported.corners(name), quad([[0, 1, 2], [1, 3, 2]]), "{name}");
    }
}

#[test]
fn a_node_overrides_the_morph_weights_of_its_mesh_and_skins_are_left_out() {
    let mut file = File::new();
    let (positions, up) = (file.accessor(5126, "VEC3", &QUAD), file.accessor(5120, "VEC3", &[[0_i8, 127, 0]; 4]));
    file.json["accessors"][up]["normalized"] = json!(true);
    file.show("Rest", json!({"attributes": {"POSITION": positions}, "mode": 5, "targets": [{"POSITION": up}]}));
    file.json["meshes"][0]["weights"] = json!([0.5]);
    file.push("nodes", json!({"name": "Raised", "mesh": 0, "weights": [3]}));
    file.push("nodes", json!({"name": "Skinned", "mesh": 0, "skin": 0}));
    let imported = file.import();
    assert_eq!(imported.names(), ["Rest", "Raised"]);
    assert_eq!(["Rest", "Raised"].map(|body| imported.corners(body)[0][0][1]), [0.5, 3.0]);
}

#[test]
fn both_meshopt_extensions_are_decoded() {
    for extension in ["EXT_meshopt_compression", "KHR_meshopt_compression"] {
        let workspace = &mut Workspace::default();
        let packed =
            codec::encode_vertex_buffer(bytemuck::cast_slice(&QUAD), 4, 12, Default::default(), workspace).unwrap();
        let mut file = File::new();
        let positions = file.accessor(5126, "VEC3", &[[0.0_f32; 3]; 4]);
        let compression = json!({
            "buffer": 0, "byteOffset": 48, "byteLength": packed.len(),
            "byteStride": 12, "count": 4, "mode": "ATTRIBUTES",
        });
        file.bytes.extend(packed);
        file.json["bufferViews"][0]["extensions"][extension] = compression;
        file.json["extensionsRequired"] = json!([extension]);
        file.show("Floor", json!({"attributes": {"POSITION": positions}, "mode": 5}));
        assert_eq!(file.import().corners("Floor"), quad([[0, 1, 2], [1, 3, 2]]));
    }
}

#[test]
fn draco_is_decoded_even_if_its_accessor_overstates_the_indices() {
    use draco_core::*;
    let mut position = PointAttribute::new();
    position.init(GeometryAttributeType::Position, 3, DataType::Float32, false, 4);
    position.buffer_mut().write(0, bytemuck::cast_slice(&QUAD));
    let mut mesh = Mesh::new();
    mesh.set_num_points(4);
    mesh.add_attribute(position);
    mesh.add_face([0, 1, 2].map(PointIndex));
    mesh.add_face([1, 3, 2].map(PointIndex));
    let (mut encoder, mut packed) = (MeshEncoder::new(), EncoderBuffer::new());
    encoder.set_mesh(mesh);
    encoder.encode(&EncoderOptions::new(), &mut packed).unwrap();

    let mut file = File::new();
    let compression = json!({"bufferView": file.view(packed.data()), "attributes": {"POSITION": 0}});
    file.push("accessors", json!({"componentType": 5126, "type": "VEC3", "count": 4}));
    file.push("accessors", json!({"componentType": 5123, "type": "SCALAR", "count": 9}));
    file.show(
        "Floor",
        json!({"attributes": {"POSITION": 0}, "indices": 1, "extensions": {"KHR_draco_mesh_compression": compression}}),
    );
    let normal = |corners: &[[f32; 3]; 3]| {
        let [a, b, c] = corners.map(Vec3::from);
        (b - a).cross(c - a)
    };
    assert_eq!(file.import().corners("Floor").iter().map(normal).collect::<Vec<_>>(), [Vec3::Y * 4.0; 2]);
}

#[test]
fn instances_and_equal_siblings_are_numbered_together_and_share_one_shape() {
    let mut file = File::with_box(json!([{"name": "a/b#", "mesh": 0}, {"name": "a/b#", "mesh": 0}, {"mesh": 0}]));
    let translations = file.accessor(5126, "VEC3", &QUAD[..2]);
    file.json["nodes"][0]["extensions"] =
        json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": translations}}});
    file.json["nodes"][0]["scale"] = json!([1, 1, -3]);
    let imported = file.import();
    assert_eq!(imported.names(), [r"a\/b\#", r"a\/b\##1", r"a\/b\##2", "node"]);
    assert_eq!(imported.body(r"a\/b\##1").transform.translation, dvec3(0.0, 0.0, -6.0));
    assert_eq!(imported.description.shapes.len(), 1);
}

#[test]
fn each_instance_of_a_mesh_takes_its_unreal_pieces() {
    let instanced = |nodes: &[usize]| {
        let mut file = File::with_box(json!([
            {"name": "Crate", "mesh": 0, "scale": [1, 1, -3], "extras": {"collision_motion": "dynamic"}},
            {"name": "UCX_Crate", "mesh": 0, "scale": [1, 1, -3], "translation": [0, 7, 0]},
        ]));
        let translations = file.accessor(5126, "VEC3", &QUAD[..2]);
        for &node in nodes {
            file.json["nodes"][node]["extensions"] =
                json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": translations}}});
        }
        let imported = file.import();
        assert_eq!((imported.names(), imported.complaints()), (vec!["Crate", "Crate#1"], vec![]));
        imported
    };
    let imported = instanced(&[0]);
    let piece = imported.body("Crate#1").transform.nest(&imported.parts("Crate#1")[0].transform);
    assert!(piece.to_affine().abs_diff_eq(instanced(&[0, 1]).body("Crate#1").transform.to_affine(), 1e-12));
    assert!(piece.translation.abs_diff_eq(dvec3(0.0, 7.0, -6.0), 1e-12));
}

#[test]
fn mirrors_matrices_and_shear_compose_as_their_matrices_do() {
    let (stretch, turn) = (dvec3(-2.0, 1.0, 3.0), DQuat::from_rotation_z(0.6));
    let inner = DMat4::from_scale_rotation_translation(dvec3(1.0, -4.0, 2.0), DQuat::from_rotation_x(1.0), DVec3::ONE);
    let imported = File::with_box(json!([
        {"name": "A", "scale": stretch.to_array(), "children": [1, 3]},
        {"name": "B", "rotation": turn.to_array(), "children": [2]},
        {"name": "C", "matrix": inner.to_cols_array(), "mesh": 0},
        {"name": "D", "rotation": DQuat::from_rotation_y(std::f64::consts::FRAC_PI_2).to_array(), "mesh": 0},
    ]))
    .import();
    let product = DMat4::from_scale(stretch) * DMat4::from_quat(turn) * inner;
    assert!(DMat4::from(imported.world("A/B/C")).abs_diff_eq(product, 1e-12));
    assert_eq!((imported.body("A/D").shear, imported.body("A/D").transform.scale), (None, dvec3(-3.0, 1.0, 2.0)));
}

#[test]
fn nesting_is_allowed_up_to_its_limit() {
    let chain = |levels: usize| {
        let nodes = (1..levels).map(|next| json!({"children": [next]})).chain([json!({"mesh": 0})]);
        File::with_box(nodes.collect()).import()
    };
    assert_eq!(chain(4096).names().len(), 1);
    assert_eq!(chain(4097).complaints(), [Code::OverLimit]);
}

#[test]
fn one_run_reports_every_fault_and_spares_what_only_rendering_needs() {
    let mut file = File::with_box(json!([
        {"name": "Good", "mesh": 0},
        {"name": "Hidden", "mesh": 0, "scale": [1, 0, 1]},
        {"name": "Bent", "mesh": 0, "rotation": [0, 0, 0, 2]},
    ]));
    file.json["materials"] = json!([7]);
    file.json["meshes"][0]["primitives"][0]["material"] = json!(-1);
    let nan = file.accessor(5126, "VEC3", &[[f32::NAN; 3]; 3]);
    let far = file.accessor(5125, "SCALAR", &[0_u32, 1, u32::MAX]);
    let zeros = file.push("accessors", json!({"componentType": 5126, "type": "VEC3", "count": 90_000_000}));
    file.show("Nan", json!({"attributes": {"POSITION": nan}}));
    file.show("Far", json!({"attributes": {"POSITION": 0}, "indices": far}));
    file.show("Zeros", json!({"attributes": {"POSITION": zeros}}));
    let imported = file.import();
    let nodes: Vec<_> = imported.diagnostics.iter().map(|found| found.node.as_deref().unwrap()).collect();
    assert_eq!(nodes, ["Hidden", "Bent", "Nan", "Far", "Zeros"]);
    assert_eq!(
        imported.complaints(),
        [Code::ZeroScale, Code::InvalidTransform, Code::NotFinite, Code::InvalidMesh, Code::OverLimit]
    );
    assert_eq!(imported.names(), ["Good"]);
    assert_eq!(
        File::with_box(json!([{"children": [1]}, {"children": [0]}])).import().complaints(),
        [Code::InvalidHierarchy]
    );
}

#[test]
fn buffers_are_found_by_odd_uris_and_are_dependencies_even_when_missing() {
    let mut file = File::with_box(json!([{"mesh": 0}]));
    let mut with_uri = |uri: &str, name: &str| {
        file.json["buffers"] = json!([{"uri": uri, "byteLength": file.bytes.len()}]);
        import_files(&[("a/level.gltf", format!("\u{feff}{}", file.json).as_bytes()), (name, &file.bytes)])
    };
    assert_eq!(with_uri(r"..\b\my%20mesh.bin", "b/my mesh.bin").names(), ["node"]);
    assert_eq!(with_uri("100%25.bin", "a/100%25.bin").names(), ["node"]);
    assert_eq!(with_uri("C:/mesh.bin", "a/mesh.bin").complaints(), [Code::InvalidBuffer]);
    let gone = with_uri("gone.bin", "a/mesh.bin");
    assert_eq!(gone.complaints(), [Code::InvalidBuffer]);
    assert!(gone.dependencies.iter().any(|path| path.ends_with("gone.bin")));
}

#[test]
fn gltf_in_memory_reads_no_file() {
    let mut file = File::with_box(json!([{"mesh": 0}]));
    // The current folder has such a file.
    file.json["buffers"] = json!([{"uri": "Cargo.toml", "byteLength": file.bytes.len()}]);
    let imported = import(Input::Gltf(file.json.to_string().as_bytes()), &ImportOptions::default());
    assert_eq!((imported.complaints(), imported.dependencies), (vec![Code::InvalidBuffer], vec![]));
}

#[test]
fn a_glb_is_read_and_every_truncation_of_it_is_refused() {
    let mut file = File::with_box(json!([{"mesh": 0}]));
    file.json["buffers"] = json!([{"byteLength": file.bytes.len()}]);
    let text = file.json.to_string();
    let word = |length: usize| (length as u32).to_le_bytes();
    let header = [*b"glTF", word(2), word(28 + text.len() + file.bytes.len()), word(text.len()), *b"JSON"];
    let glb = [header.as_flattened(), text.as_bytes(), &word(file.bytes.len()), b"BIN\0", &file.bytes].concat();
    assert_eq!(import_files(&[("level.glb", &glb)]).corners("node").len(), 12);
    for length in 0..glb.len() {
        assert_eq!(import_files(&[("level.glb", &glb[..length])]).complaints(), [Code::InvalidGltf]);
    }
}

#[test]
fn gltf_1_is_called_that_in_both_containers() {
    let text = json!({"asset": {"version": "1.0"}, "nodes": {"room": {}}}).to_string();
    for bytes in [text.as_bytes(), b"glTF\x01\0\0\0\x20\0\0\0"] {
        let imported = import_files(&[("old.glb", bytes)]);
        assert_eq!(imported.complaints(), [Code::UnsupportedGltf]);
        assert!(imported.diagnostics[0].message.contains("glTF 1.0"));
    }
}

#[test]
fn an_empty_list_of_instances_places_nothing() {
    let instancing = json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": null, "SCALE": null}}});
    let imported =
        File::with_box(json!([{"name": "Floor", "mesh": 0}, {"mesh": 0, "extensions": instancing}])).import();
    assert_eq!((imported.names(), imported.complaints()), (vec!["Floor"], vec![]));
}

#[test]
fn views_that_repeat_a_stream_are_refused_from_their_counts() {
    let mut file = File::with_box(json!([{"mesh": 0}]));
    let compression = json!({"buffer": 0, "byteLength": 4, "byteStride": 12, "count": 1 << 20, "mode": "ATTRIBUTES"});
    file.json["bufferViews"][0]["extensions"]["EXT_meshopt_compression"] = compression;
    file.json["bufferViews"] = vec![file.json["bufferViews"][0].clone(); 100].into();
    assert!(file.import().diagnostics[0].message.contains("expand to 1200 MiB"));
}
