//! A small glTF level to edit: a row of hills, each a mesh of its own.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

#[derive(Clone)]
pub(crate) struct Level {
    /// The height of each hill. Changing one changes the buffer and nothing else.
    pub(crate) heights: Vec<f32>,
    /// The cells along each side of a hill.
    pub(crate) cells: usize,
    /// How far apart the hills stand. Changing it changes the JSON and nothing else.
    pub(crate) spacing: f32,
    pub(crate) texture: &'static str,
}

impl Level {
    pub(crate) fn new(hills: usize, cells: usize) -> Self {
        Self { heights: (1..=hills).map(|hill| hill as f32).collect(), cells, spacing: 2.0, texture: "grass.png" }
    }

    pub(crate) fn buffer(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        for height in &self.heights {
            for cell in 0..self.cells * self.cells {
                for [dx, dz] in [[0, 0], [0, 1], [1, 1], [1, 1], [1, 0], [0, 0]] {
                    let [x, z] =
                        [cell % self.cells + dx, cell / self.cells + dz].map(|at| at as f32 / self.cells as f32);
                    bytes.extend([x, height * x * (1.0 - z * z), z].map(f32::to_le_bytes).as_flattened());
                }
            }
        }
        bytes
    }

    pub(crate) fn json(&self, buffer_uri: Option<&str>) -> String {
        let (count, hills) = (6 * self.cells * self.cells, self.heights.len());
        let each = |make: &dyn Fn(usize) -> Value| (0..hills).map(make).collect::<Value>();
        let mut buffer = json!({"byteLength": 12 * count * hills});
        if let Some(uri) = buffer_uri {
            buffer["uri"] = uri.into();
        }
        let document = json!({
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": each(&|hill| json!(hill))}],
            "nodes": each(&|hill| json!({
                "name": format!("Hill{hill}"), "mesh": hill, "translation": [hill as f32 * self.spacing, 0, 0],
            })),
            "meshes": each(&|hill| json!({"primitives": [{"attributes": {"POSITION": hill}, "material": 0}]})),
            "materials": [{"name": "grass", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
            "textures": [{"source": 0}],
            "images": [{"uri": self.texture}],
            "accessors": each(&|hill| json!({
                "bufferView": 0, "byteOffset": 12 * count * hill, "componentType": 5126, "count": count, "type": "VEC3",
            })),
            "bufferViews": [{"buffer": 0, "byteLength": 12 * count * hills}],
            "buffers": [buffer],
        });
        document.to_string()
    }

    pub(crate) fn glb(&self) -> Vec<u8> {
        let json = self.json(None);
        let padded = format!("{json:width$}", width = json.len().next_multiple_of(4));
        let chunk = |kind: &[u8], bytes: &[u8]| [&(bytes.len() as u32).to_le_bytes(), kind, bytes].concat();
        let chunks = [chunk(b"JSON", padded.as_bytes()), chunk(b"BIN\0", &self.buffer())].concat();
        [&b"glTF"[..], &2_u32.to_le_bytes(), &(12 + chunks.len() as u32).to_le_bytes(), &chunks].concat()
    }

    /// Writes `level.gltf` and then `level.bin` into a folder, as Blender does.
    pub(crate) fn save(&self, sandbox: &Sandbox, folder: &str) {
        sandbox.write(&format!("{folder}/level.gltf"), self.json(Some("level.bin")));
        sandbox.write(&format!("{folder}/level.bin"), self.buffer());
    }
}

/// A `.shapes.json` file with one ball, placed at a scale.
pub(crate) fn ball(radius: f32, scale: [f32; 3]) -> String {
    let bodies = json!([{"name": "Ball", "shape": "ball", "scale": scale}]);
    json!({"shapes": {"ball": {"sphere": {"radius": radius}}}, "bodies": bodies}).to_string()
}
