// The points at which a polytope touches a triangle.

#include "polytope.h"

namespace hullpack {
namespace {

// Keeps the part of a polygon where a linear function is not negative.
template <class Inset> void clip(Polygon &polygon, Inset inset_of) {
    if (std::all_of(polygon.begin(), polygon.end(), [&](Vec3Arg corner) { return inset_of(corner) >= 0; })) {
        return;
    }
    const Polygon whole = polygon;
    polygon.clear();
    Vec3 from = whole.back();
    float from_inset = inset_of(from);
    for (uint at = 0; at < whole.size() && polygon.size() + 2 < polygon.capacity(); ++at) {
        const float inset = inset_of(whole[at]);
        if ((inset < 0) != (from_inset < 0)) {
            polygon.push_back(from + (whole[at] - from) * (from_inset / (from_inset - inset)));
        }
        if (inset >= 0) {
            polygon.push_back(whole[at]);
        }
        from = whole[at];
        from_inset = inset;
    }
}

Vec3 nearest_on(const std::array<Vec3, 2> &segment, Vec3Arg point) {
    const Vec3 along = segment[1] - segment[0];
    return segment[0] + along * Clamp(along.Dot(point - segment[0]) / along.LengthSq(), 0.0f, 1.0f);
}

} // namespace

Polygon Polytope::outline(uint face) const {
    Polygon polygon;
    for (uint at = outline_starts[face]; at < outline_starts[face + 1]; ++at) {
        polygon.push_back(outlines[at]);
    }
    return polygon;
}

void Polytope::touch_triangle(const FacingTriangle &triangle, Gaps gaps, Patch &points) const {
    Polygon polygon = outline(facing(-triangle.normal));
    UVec4 is_crossed = UVec4::sZero();
    for (const Vec3 corner : polygon) {
        is_crossed = UVec4::sOr(is_crossed, Vec4::sLess(triangle.insets(corner), Vec4::sZero()));
    }
    for (uint edge = 0; edge < 3; ++edge) {
        if (is_crossed[edge] != 0) {
            clip(polygon, [inward = triangle.inward[edge], offset = triangle.inward_offsets[edge]](Vec3Arg corner) {
                return inward.Dot(corner) - offset;
            });
        }
    }
    for (const Vec3 corner : polygon) {
        if (const float gap = triangle.height_of(corner); gaps.least <= gap && gap <= gaps.most) {
            points.push_back(Vec4(corner, gap));
        }
    }
}

void Polytope::touch_face(const FacingTriangle &triangle, Vec3Arg normal, Gaps gaps, Patch &points) const {
    const uint face = facing(-normal);
    const Polygon sides = outline(face);
    Polygon polygon{triangle.corners[0], triangle.corners[1], triangle.corners[2]};
    Vec3 from = sides.back();
    for (const Vec3 to : sides) {
        clip(polygon, [&, inward = (to - from).Cross(normal)](Vec3Arg corner) { return inward.Dot(corner - from); });
        from = to;
    }
    const Vec3 outward = faces[face / 4].normals[face % 4];
    for (const Vec3 corner : polygon) {
        const float gap = (faces[face / 4].offsets[face % 4] - outward.Dot(corner)) / outward.Dot(normal);
        if (gaps.least <= gap && gap <= gaps.most) {
            points.push_back(Vec4(corner + normal * gap, gap));
        }
    }
}

void Polytope::touch_edges(const FacingTriangle &triangle, const Axis &axis, float miss, Patch &points) const {
    const std::array<Vec3, 2> own{edges[axis.own_edge / 4].start[axis.own_edge % 4], edge_ends[axis.own_edge]},
        other{triangle.corners[axis.edge], triangle.end_of(axis.edge)};
    // Where the triangle's edge passes through the plane that holds the polytope's edge and the axis.
    const Vec3 across = (own[1] - own[0]).Cross(axis.normal), along = other[1] - other[0];
    const float share = across.Dot(own[0] - other[0]) / across.Dot(along);
    const Vec3 point = nearest_on(own, other[0] + along * (share > 0 ? std::min(share, 1.0f) : 0));
    if (const Vec3 nearest = nearest_on(other, point); nearest.IsClose(point, Square(miss))) {
        points.push_back(Vec4(nearest + axis.normal * axis.gap, axis.gap));
    }
}

} // namespace hullpack
