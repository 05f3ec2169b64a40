"""Reads what `hullpack export` writes, as triangles in Blender's axes."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from . import glb

Matrix = NDArray[np.float64]
Color = tuple[float, float, float]

# Each instance is drawn as a copy, so a forest could fill the memory.
_MOST_TRIANGLES = 3_000_000
_TRIGGER: Color = (1.0, 0.75, 0.07)
_TO_BLENDER = np.array([[1.0, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])


@dataclass(frozen=True)
class Collision:
    # For each colour, the three corners of each triangle.
    triangles: dict[Color, NDArray[np.float32]]
    is_whole: bool


def read(exported: bytes, prefabs: dict[str, Matrix]) -> Collision:
    """`prefabs` says where each prefab stands in the scene, since the pack does not."""
    document, chunk = glb.split(exported)
    uses: dict[tuple[int, bool], list[Matrix]] = defaultdict(list)
    pending = [(root, _TO_BLENDER, False) for root in document["scenes"][0].get("nodes", ())]
    while pending:
        index, above, is_trigger = pending.pop()
        node = document["nodes"][index]
        prefab, is_trigger = node["extras"].get("collision_prefab"), node["extras"].get("collision_trigger", is_trigger)
        place = prefabs[prefab] @ _TO_BLENDER if prefab in prefabs else above @ _matrix(node)
        if "mesh" in node:
            uses[node["mesh"], is_trigger].append(place)
        pending.extend((child, place, is_trigger) for child in node.get("children", ()))

    def array(accessor: int, dtype: str) -> NDArray[np.generic]:
        view = document["bufferViews"][document["accessors"][accessor]["bufferView"]]
        return np.frombuffer(chunk, dtype, view["byteLength"] // 4, 8 + view["byteOffset"]).reshape(-1, 3)

    pieces, room, is_whole = defaultdict(list), _MOST_TRIANGLES, True
    for (mesh, is_trigger), places in uses.items():
        for primitive in document["meshes"][mesh]["primitives"]:
            corners = array(primitive["attributes"]["POSITION"], "<f4")[array(primitive["indices"], "<u4").astype(int)]
            drawn = np.array(places)[: room // len(corners)]
            room, is_whole = room - len(drawn) * len(corners), is_whole and len(drawn) == len(places)
            placed = corners.reshape(-1, 3).astype(float) @ drawn[:, :3, :3].transpose(0, 2, 1) + drawn[:, None, :3, 3]
            red, green, blue, _ = document["materials"][primitive["material"]]["pbrMetallicRoughness"][
                "baseColorFactor"
            ]
            pieces[_TRIGGER if is_trigger else (red, green, blue)].append(placed.reshape(-1, 3, 3).astype(np.float32))
    return Collision({color: np.concatenate(parts) for color, parts in pieces.items()}, is_whole)


def _matrix(node: glb.Json) -> Matrix:
    x, y, z, w = node["rotation"]
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    matrix = np.eye(4)
    matrix[:3, :3] = (np.eye(3) + 2 * w * cross + 2 * cross @ cross) * node["scale"]
    matrix[:3, 3] = node["translation"]
    return matrix
