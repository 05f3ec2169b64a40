// A box or a hull, laid out for the separating axis test against triangles.
//
// Jolt treats every convex shape alike: it rounds a hull anew for each pair, and runs GJK on each triangle. Flat faces
// and straight edges allow a test that has no loop to converge, keeps corners sharp, and says which features meet.

#pragma once

#include "lanes.h"

namespace hullpack {

using Polygon = StaticArray<Vec3, 32>;

// A triangle in a polytope's coordinates, seen from that one's centre.
struct FacingTriangle {
    // Counter-clockwise about the normal.
    std::array<Vec3, 3> corners;
    Vec3 normal;
    // For each edge, the unit vector in the plane that points into the triangle. The fourth lane repeats the third.
    Lanes inward;
    Vec4 inward_offsets;

    FacingTriangle(Vec3Arg a, Vec3Arg b, Vec3Arg c, Vec3Arg normal) : corners{a, b, c}, normal(normal) {
        const Lanes from = Lanes::of(a, b, c, c), across = Lanes::splat(normal).cross(Lanes::of(b, c, a, a) - from);
        inward = across * across.length().Reciprocal();
        inward_offsets = inward.dot(from);
    }

    Vec3 end_of(uint edge) const { return corners[edge == 2 ? 0 : edge + 1]; }
    float height_of(Vec3Arg point) const { return normal.Dot(point - corners[0]); }
    // How far a point is inside of each edge.
    Vec4 insets(Vec3Arg point) const { return inward.dot(point) - inward_offsets; }
    bool is_under(Vec3Arg point, float slack) const { return insets(point).ReduceMin() >= -slack; }
};

// The axis along which a polytope is farthest from a triangle, or least deep in it.
struct Axis {
    enum class Of : uint8_t { Triangle, Face, Edges } of;
    // Towards the polytope.
    Vec3 normal;
    float gap;
    // If it is of edges, the polytope's and the triangle's.
    uint own_edge = 0, edge = 0;
};

// Its origin is its centre of mass.
class Polytope {
  public:
    // Null unless the shape is a box, or a hull with an inside.
    static std::unique_ptr<const Polytope> of(const Shape &shape, Vec3Arg scale);

    // A box around it and a margin, in the coordinates that a rigid frame leads to.
    AABox bounds_in(Mat44Arg frame, float margin) const;
    // Its farthest corner in a direction.
    Vec3 support(Vec3Arg direction) const;

    // Improves on the triangle's own axis, and stops at any gap above `margin`. Where shapes rest on each other the
    // best axis flickers between faces and edges, so one must be better by `tolerance` to take over.
    Axis separate(const FacingTriangle &triangle, float plane_gap, float margin, float tolerance) const;
    // For each edge of a triangle, the least and the most by which the box around this is inside of it.
    std::array<Vec4, 2> inset_range(const FacingTriangle &triangle) const;

    // Each of these adds points of contact with a triangle, unless their gaps are out of range.
    struct Gaps {
        float least, most;
    };
    // Its face that looks at the triangle, cut to that and measured along the triangle's normal.
    void touch_triangle(const FacingTriangle &triangle, Gaps gaps, Patch &points) const;
    // The triangle, cut to its face that looks against a normal and measured along that.
    void touch_face(const FacingTriangle &triangle, Vec3Arg normal, Gaps gaps, Patch &points) const;
    // Where the edges of an axis cross, unless they end more than `miss` apart.
    void touch_edges(const FacingTriangle &triangle, const Axis &axis, float miss, Patch &points) const;

    AABox bounds;
    // From its centre to its farthest corner, and to its nearest face.
    float reach = 0, inner_radius = FLT_MAX;

  private:
    struct Faces {
        Lanes normals;
        Vec4 offsets;
    };
    struct Edges {
        // The normals of the faces on either side.
        Lanes left, right;
        Lanes start;
    };

    // The face that looks most nearly in a direction.
    uint facing(Vec3Arg direction) const;
    // Counter-clockwise from outside.
    Polygon outline(uint face) const;

    using Loops = std::vector<std::vector<uint>>;
    bool build(const std::vector<Vec3> &points, const Loops &loops, const std::vector<Vec3> &normals);

    bool is_box = false;
    std::vector<Lanes> corners;
    std::vector<Faces> faces;
    std::vector<Edges> edges;
    std::vector<Vec3> edge_ends, outlines;
    std::vector<uint> outline_starts;
};

} // namespace hullpack
