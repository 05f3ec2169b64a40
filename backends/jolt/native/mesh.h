// The triangles of one of Jolt's meshes, with their sources and their flags.

#pragma once

#include "values.h"

#include <Jolt/AABBTree/NodeCodec/NodeCodecQuadTreeHalfFloat.h>
#include <Jolt/AABBTree/TriangleCodec/TriangleCodecIndexed8BitPackSOA4Flags.h>
#include <Jolt/Geometry/AABox4.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/SortReverseAndStore.h>

namespace hullpack {

// Jolt publishes the codecs of a mesh's tree, but not the tree. An explicit instantiation may name a private member.
const ByteBuffer &tree_of(const MeshShape &mesh);
template <ByteBuffer MeshShape::*tree> struct TreeReader {
    friend const ByteBuffer &tree_of(const MeshShape &mesh) { return mesh.*tree; }
};
template struct TreeReader<&MeshShape::mTree>;

// In the mesh's units: how far Jolt may have moved a vertex when it stored it.
inline float quantum_of(const MeshShape &mesh) {
    const auto *header = tree_of(mesh).Get<TriangleCodecIndexed8BitPackSOA4Flags::TriangleHeader>(
        NodeCodecQuadTreeHalfFloat::HeaderSize);
    return Vec3(header->mScale).ReduceMax();
}

struct MeshTriangle {
    using Codec = TriangleCodecIndexed8BitPackSOA4Flags;

    uint32_t source() const { return codec.GetUserData(leaf, index); }
    // A bit for each edge that can be bumped into from the front. They follow five bits of material.
    uint8_t active_edges() const { return Codec::DecodingContext::sGetFlags(leaf, static_cast<int>(index)) >> 5; }

    std::array<Vec3, 3> corners;
    const Codec::DecodingContext &codec;
    const void *leaf;
    uint32_t index;
};

// Visits at least the triangles that reach into a box.
template <class Visit> void visit_triangles(const MeshShape &mesh, const AABox &box, Visit visit) {
    using Nodes = NodeCodecQuadTreeHalfFloat;
    using Triangles = MeshTriangle::Codec;

    struct Walker {
        bool ShouldAbort() const { return false; }
        bool ShouldVisitNode(int) const { return true; }
        int VisitNodes(Vec4Arg min_x, Vec4Arg min_y, Vec4Arg min_z, Vec4Arg max_x, Vec4Arg max_y, Vec4Arg max_z,
                       UVec4 &children, int) const {
            const UVec4 are_near = AABox4VsBox(box, min_x, min_y, min_z, max_x, max_y, max_z);
            return CountAndSortTrues(are_near, children);
        }
        void VisitTriangles(const Triangles::DecodingContext &codec, const void *leaf, uint32_t count, uint32_t) {
            // Jolt's way to unpack a whole leaf gathers, which many processors do slowly.
            for (uint32_t index = 0; index < count; ++index) {
                Vec3 a, b, c;
                codec.GetTriangle(leaf, index, a, b, c);
                if (box.Overlaps(AABox(Vec3::sMin(Vec3::sMin(a, b), c), Vec3::sMax(Vec3::sMax(a, b), c)))) {
                    visit(MeshTriangle{{a, b, c}, codec, leaf, index});
                }
            }
        }

        const AABox &box;
        Visit &visit;
    } walker{box, visit};

    const ByteBuffer &tree = tree_of(mesh);
    const Triangles::DecodingContext codec(tree.Get<Triangles::TriangleHeader>(Nodes::HeaderSize));
    Nodes::DecodingContext(tree.Get<Nodes::Header>(0)).WalkTree(tree.data(), codec, walker);
}

} // namespace hullpack
