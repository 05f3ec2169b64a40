// The contacts of a box or a hull with meshes, which are most of a game's.

#pragma once

#include "mesh.h"
#include "polytope.h"

namespace hullpack {

class Footing {
  public:
    enum class Verdict : uint8_t {
        // No other body could show one of these contacts to be a ghost.
        Sure,
        // A neighbour could.
        Provisional,
        // It has sunk in where its way out is not plain.
        Doubtful,
    };

    // Where a mesh's triangles are from.
    struct Source {
        Label label;
        // Orders the triangles in the same way, whichever body's contacts are wanted.
        uint32_t slot;
        bool is_wanted;
    };

    void reset(const Polytope &polytope, float margin);
    // `frame` leads from the mesh's coordinates to the polytope's, and `box` is around the polytope in the mesh's.
    void add(const MeshShape &mesh, Mat44Arg frame, const AABox &box, const Source &source);
    size_t size() const { return facets.size(); }

    Verdict judge();
    // `frame` leads from the polytope's coordinates to those of the manifolds.
    void report(uint32_t sub_shape, Mat44Arg frame, Manifolds &manifolds) const;

  private:
    static constexpr uint32_t NONE = UINT32_MAX;

    // A triangle whose plane is near.
    struct Facet : FacingTriangle {
        using FacingTriangle::FacingTriangle;
        // The polytope's corner that is nearest to that plane, and its height.
        Vec3 lowest;
        float gap;
        uint32_t slot, sub_shape;
        uint8_t active_edges;
        bool is_wanted, is_under_center;
        // False once it has borne the polytope and then turned out to be a ghost.
        bool may_bear = true;
        // Indices of its own touch and of one that hides it, or `NONE`.
        uint32_t touch, cover;
    };

    struct Touch {
        Touch(uint32_t facet, const Axis &axis, bool is_floor) : facet(facet), axis(axis), is_floor(is_floor) {}
        uint32_t facet;
        Axis axis;
        // Whether it is with a face that the centre is above, or with more of that face's plane.
        bool is_floor;
        // Of the plane that the triangle lies behind, along the axis.
        float level = 0;
        Patch points;
    };

    bool are_level(const Facet &a, const Facet &b) const;
    bool bears(const Facet &facet) const;
    bool may_be_pierced(const Facet &facet) const;
    uint32_t cover_of(const Facet &facet, size_t bearers) const;
    bool is_buried(Vec3Arg corner, const Touch &support) const;
    bool is_buried(const Facet &facet, const Touch &support) const;
    bool is_buried(const Touch &touch, const Touch &support) const;

    size_t find_bearers();
    bool find_other_touches();
    void sift();
    const Touch &add_touch(uint32_t facet, const Axis &axis);
    Vec3 touch_hidden(const Facet &facet, Patch &points) const;

    const Polytope *polytope = nullptr;
    float margin = 0;
    // The height below which two triangles are flush.
    float noise = 0;
    // The depth to which the polytope has merely settled.
    float shallow = 0;
    std::vector<Facet> facets;
    std::vector<Touch> touches;
    // The facets that the centre is above.
    std::vector<uint32_t> central;
    std::vector<uint32_t> order;
};

} // namespace hullpack
