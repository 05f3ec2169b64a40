// Payloads: a count of cells for a height field, and then Jolt's binary state of one shape.

#include "values.h"

#include <Jolt/Core/UnorderedMap.h>
#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/Collision/Shape/HeightFieldShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/RegisterTypes.h>

#include <cmath>

namespace hullpack {
namespace {

// In metres. It is less than the distance at which contacts are made, so that a rounded corner hides none.
constexpr float MOST_RECESSION = 0.015f;

rust::Vec<uint8_t> save_shape(const ShapeSettings &settings, uint32_t cells_in_row, rust::String &error) {
    const Shape::ShapeResult result = settings.Create();
    if (result.HasError()) {
        error = rust::String::lossy(result.GetError().c_str());
        return {};
    }
    Bytes bytes;
    bytes.Write(cells_in_row);
    result.Get()->SaveBinaryState(bytes);
    return bytes.finish();
}

} // namespace

uint64_t version_id() { return VerifyJoltVersionID() ? JPH_VERSION_ID : 0; }

rust::Vec<uint8_t> cook_hull(rust::Slice<const Triple> points, float convex_radius, rust::String &error) {
    ConvexHullShapeSettings hull;
    AABox box;
    for (const Triple &point : points) {
        hull.mPoints.push_back(vector_of(point));
        box.Encapsulate(vector_of(point));
    }
    hull.mMaxConvexRadius = convex_radius;
    hull.mMaxErrorConvexRadius = MOST_RECESSION;
    // The points are a hull already, so Jolt should drop none. Its builder needs some slack, and more for some hulls.
    for (const float share : {1e-4f, 1e-3f, 1e-2f}) {
        hull.mHullTolerance = share * box.GetSize().ReduceMax();
        hull.ClearCachedResult();
        if (hull.Create().IsValid()) {
            break;
        }
    }
    return save_shape(hull, 0, error);
}

rust::Vec<uint8_t> cook_mesh(rust::Slice<const Triple> corners, rust::Slice<const uint32_t> sources,
                             rust::String &error) {
    MeshShapeSettings mesh;
    mesh.mPerTriangleUserData = true;
    // Half of Jolt's default, which makes the tree a little larger and contacts quicker.
    mesh.mMaxTrianglesPerLeaf = 4;
    // Jolt finds shared edges by index. Its own welding would also move vertices that are merely close.
    UnorderedMap<Float3, uint32> indices;
    const auto index_of = [&](const Triple &corner) {
        const Float3 vertex(corner[0], corner[1], corner[2]);
        const auto [entry, is_new] = indices.try_emplace(vertex, static_cast<uint32>(mesh.mTriangleVertices.size()));
        if (is_new) {
            mesh.mTriangleVertices.push_back(vertex);
        }
        return entry->second;
    };
    for (size_t at = 0; at < std::min(sources.size(), corners.size() / 3); ++at) {
        const std::array<uint32, 3> own{index_of(corners[3 * at]), index_of(corners[3 * at + 1]),
                                        index_of(corners[3 * at + 2])};
        mesh.mIndexedTriangles.emplace_back(own[0], own[1], own[2], 0, sources[at]);
    }
    mesh.Sanitize();
    return save_shape(mesh, 0, error);
}

rust::Vec<uint8_t> cook_height_field(rust::Slice<const float> heights, uint32_t columns,
                                     const std::array<float, 2> &size, rust::String &error) {
    if (columns < 2 || heights.size() / columns < 2) {
        error = "a height field needs two samples each way";
        return {};
    }
    const size_t rows = heights.size() / columns;
    // Jolt's are square, and at least two blocks wide. The rest is holes.
    const size_t side = std::max({size_t{columns}, rows, size_t{4}});
    HeightFieldShapeSettings field;
    field.mSampleCount = static_cast<uint32>(side);
    field.mBitsPerSample = HeightFieldShapeConstants::cMaxBitsPerSample;
    field.mOffset = Vec3(-size[0] / 2, 0, -size[1] / 2);
    field.mScale = Vec3(size[0] / static_cast<float>(columns - 1), 1, size[1] / static_cast<float>(rows - 1));
    field.mHeightSamples.resize(side * side, HeightFieldShapeConstants::cNoCollisionValue);
    for (size_t at = 0; at < rows * columns; ++at) {
        if (!std::isnan(heights[at])) {
            field.mHeightSamples[at / columns * side + at % columns] = heights[at];
        }
    }
    return save_shape(field, columns - 1, error);
}

std::unique_ptr<Cooked> restore_cooked(rust::Slice<const uint8_t> bytes, uint64_t artifact) {
    Bytes stream(bytes);
    auto cooked = std::make_unique<Cooked>();
    stream.Read(cooked->cells_in_row);
    const Shape::ShapeResult result = Shape::sRestoreFromBinaryState(stream);
    if (!result.IsValid()) {
        return nullptr;
    }
    result.Get()->SetUserData(artifact);
    cooked->shape = result.Get();
    return cooked;
}

} // namespace hullpack
