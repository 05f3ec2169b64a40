#include "polytope.h"

#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/Collision/Shape/ScaleHelpers.h>

namespace hullpack {
namespace {

// A rounder face is thinned out, so that it still fits a polygon after clipping.
constexpr size_t MOST_FACE_CORNERS = 16;

} // namespace

std::unique_ptr<const Polytope> Polytope::of(const Shape &shape, Vec3Arg scale) {
    auto polytope = std::make_unique<Polytope>();
    std::vector<Vec3> points, normals;
    Loops loops;
    if (shape.GetSubType() == EShapeSubType::Box) {
        polytope->is_box = true;
        for (uint bits = 0; bits < 8; ++bits) {
            const Vec3 signs(bits & 1 ? 1 : -1, bits & 2 ? 1 : -1, bits & 4 ? 1 : -1);
            points.push_back(signs * as<BoxShape>(&shape).GetHalfExtent());
        }
        loops = {{1, 3, 7, 5}, {0, 4, 6, 2}, {2, 6, 7, 3}, {0, 1, 5, 4}, {4, 5, 7, 6}, {0, 2, 3, 1}};
        normals = {Vec3::sAxisX(), -Vec3::sAxisX(), Vec3::sAxisY(), -Vec3::sAxisY(), Vec3::sAxisZ(), -Vec3::sAxisZ()};
    } else if (shape.GetSubType() == EShapeSubType::ConvexHull) {
        const auto &hull = as<ConvexHullShape>(&shape);
        for (uint point = 0; point < hull.GetNumPoints(); ++point) {
            points.push_back(hull.GetPoint(point));
        }
        for (uint face = 0; face < hull.GetNumFaces(); ++face) {
            std::vector<uint> &loop = loops.emplace_back(hull.GetNumVerticesInFace(face));
            hull.GetFaceVertices(face, static_cast<uint>(loop.size()), loop.data());
            normals.push_back(hull.GetPlanes()[face].GetNormal());
        }
    }
    for (Vec3 &point : points) {
        point *= scale;
    }
    for (size_t face = 0; face < loops.size(); ++face) {
        normals[face] = (normals[face] / scale).Normalized();
        if (ScaleHelpers::IsInsideOut(scale)) {
            std::reverse(loops[face].begin(), loops[face].end());
        }
    }
    return loops.size() >= 4 && polytope->build(points, loops, normals) ? std::move(polytope) : nullptr;
}

// Says whether the faces close up.
bool Polytope::build(const std::vector<Vec3> &points, const Loops &loops, const std::vector<Vec3> &normals) {
    for (const Vec3 point : points) {
        bounds.Encapsulate(point);
        reach = std::max(reach, point.Length());
    }
    for (size_t first = 0; first < points.size(); first += 4) {
        corners.push_back(Lanes::of(points, first));
    }
    for (size_t first = 0; first < normals.size(); first += 4) {
        Faces &four = faces.emplace_back(Faces{Lanes::of(normals, first), Vec4::sReplicate(-FLT_MAX)});
        for (const Vec3 point : points) {
            four.offsets = Vec4::sMax(four.offsets, four.normals.dot(point));
        }
        inner_radius = std::min(inner_radius, four.offsets.ReduceMin());
    }

    std::map<std::pair<uint, uint>, uint> faces_on_left;
    for (uint face = 0; face < loops.size(); ++face) {
        const std::vector<uint> &loop = loops[face];
        outline_starts.push_back(static_cast<uint>(outlines.size()));
        for (size_t at = 0, kept = std::min(loop.size(), MOST_FACE_CORNERS); at < kept; ++at) {
            outlines.push_back(points[loop[at * loop.size() / kept]]);
        }
        for (size_t at = 0; at < loop.size(); ++at) {
            faces_on_left[{loop[at], loop[(at + 1) % loop.size()]}] = face;
        }
    }
    outline_starts.push_back(static_cast<uint>(outlines.size()));

    std::vector<Vec3> lefts, rights, starts;
    for (const auto &[ends, left] : faces_on_left) {
        const auto right = faces_on_left.find({ends.second, ends.first});
        if (right == faces_on_left.end()) {
            return false;
        }
        if (ends.first < ends.second) {
            lefts.push_back(normals[left]);
            rights.push_back(normals[right->second]);
            starts.push_back(points[ends.first]);
            edge_ends.push_back(points[ends.second]);
        }
    }
    for (size_t first = 0; first < starts.size(); first += 4) {
        edges.push_back({Lanes::of(lefts, first), Lanes::of(rights, first), Lanes::of(starts, first)});
    }
    return true;
}

AABox Polytope::bounds_in(Mat44Arg frame, float margin) const {
    AABox box = bounds.Transformed(frame).Intersect(AABox(frame.GetTranslation(), reach));
    box.ExpandBy(Vec3::sReplicate(margin));
    return box;
}

Vec3 Polytope::support(Vec3Arg direction) const {
    if (is_box) {
        return Vec3::sSelect(bounds.mMin, bounds.mMax, Vec3::sGreater(direction, Vec3::sZero()));
    }
    const Greatest farthest = greatest(corners, [&](const Lanes &four) { return four.dot(direction); });
    return corners[farthest.block][farthest.lane];
}

uint Polytope::facing(Vec3Arg direction) const {
    return greatest(faces, [&](const Faces &four) { return four.normals.dot(direction); }).index();
}

std::array<Vec4, 2> Polytope::inset_range(const FacingTriangle &triangle) const {
    const Vec4 middle = triangle.insets(bounds.GetCenter()), spread = triangle.inward.abs().dot(bounds.GetExtent());
    return {middle - spread, middle + spread};
}

Axis Polytope::separate(const FacingTriangle &triangle, float plane_gap, float margin, float tolerance) const {
    Axis best{Axis::Of::Triangle, triangle.normal, plane_gap};
    const Lanes a = Lanes::splat(triangle.corners[0]), b = Lanes::splat(triangle.corners[1]),
                c = Lanes::splat(triangle.corners[2]);
    const Greatest face = greatest(faces, [&](const Faces &four) {
        return Vec4::sMin(Vec4::sMin(four.normals.dot(a), four.normals.dot(b)), four.normals.dot(c)) - four.offsets;
    });
    if (face.value > std::min(best.gap + tolerance, margin)) {
        best = {Axis::Of::Face, -faces[face.block].normals[face.lane], face.value};
    }

    float to_beat = best.gap + tolerance;
    const Vec4 least_insets = inset_range(triangle)[0];
    for (uint edge = 0; edge < 3 && best.gap <= margin; ++edge) {
        if (least_insets[edge] > margin) {
            continue;
        }
        const Lanes from = Lanes::splat(triangle.corners[edge]), inward = Lanes::splat(triangle.inward[edge]),
                    along = Lanes::splat(triangle.end_of(edge) - triangle.corners[edge]);
        // Only an edge on the silhouette, as seen along the triangle's, has a normal that is square to both. That is a
        // mix of its faces' normals, which unlike a cross product stays sound when the edges are parallel.
        const auto outward = [&](const Edges &four) {
            return four.left * four.right.dot(along).Abs() + four.right * four.left.dot(along).Abs();
        };
        const Greatest crossing = greatest(edges, [&](const Edges &four) {
            const Lanes axis = outward(four);
            const UVec4 is_axis = UVec4::sAnd(Vec4::sLess(four.left.dot(along) * four.right.dot(along), Vec4::sZero()),
                                              Vec4::sGreater(axis.dot(inward), Vec4::sZero()));
            return Vec4::sSelect(Vec4::sReplicate(-FLT_MAX), axis.dot(from - four.start) / axis.length(), is_axis);
        });
        if (crossing.value > std::min(to_beat, margin)) {
            const Vec3 normal = -outward(edges[crossing.block])[crossing.lane].Normalized();
            best = {Axis::Of::Edges, normal, crossing.value, crossing.index(), edge};
            to_beat = crossing.value;
        }
    }
    return best;
}

} // namespace hullpack
