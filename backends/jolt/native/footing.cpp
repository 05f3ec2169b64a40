// Most polytopes are borne by a triangle: their lowest corner along its normal is over it. That takes one support point
// to find, and then no triangle under that one's plane needs a test of its own. The rest are separated by their axes,
// and those that do not rise above the plane of a deeper contact are the ghosts of seams.
//
// This is the easy half of hullpack's rule for seams. The hard half is a corner that has sunk in beside an edge, whose
// shortest way out may only lead into the next piece. That is left to hullpack's own narrow phase.

#include "footing.h"

#include <numeric>

namespace hullpack {
namespace {

// The cosine of the 5° within which a face is the next one of a gentle slope.
constexpr float GENTLE = 0.9962f;
// The slope by which a normal may be wrong, which counts for more the farther away a point is.
constexpr float TILT = 1e-3f;
// Shares of a polytope's reach: the step that it takes for flush, and the depth to which it has merely settled.
constexpr float UNEVENNESS = 2e-3f, SHALLOW = 0.02f;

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

void Footing::reset(const Polytope &next, float next_margin) {
    polytope = &next;
    margin = next_margin;
    noise = UNEVENNESS * std::min(next.reach, 1.0f);
    facets.clear();
}

void Footing::add(const MeshShape &mesh, Mat44Arg frame, const AABox &box, const Source &source) {
    AABox near = polytope->bounds;
    near.ExpandBy(Vec3::sReplicate(margin));
    const size_t count = facets.size();
    const bool is_mirrored = frame.GetDeterminant3x3() < 0;
    visit_triangles(mesh, box, [&](const MeshTriangle &triangle) {
        Vec3 a = frame * triangle.corners[0], b = frame * triangle.corners[1], c = frame * triangle.corners[2];
        if (!near.Overlaps(AABox(Vec3::sMin(Vec3::sMin(a, b), c), Vec3::sMax(Vec3::sMax(a, b), c)))) {
            return;
        }
        const Vec3 area = (b - a).Cross(c - a);
        const bool is_turned = area.Dot(a) > 0;
        const Vec3 normal = area / (is_turned ? -area.Length() : area.Length()), lowest = polytope->support(-normal);
        const float gap = normal.Dot(lowest - a);
        // This is false for a triangle that has lost its area, too.
        if (!(gap <= margin)) {
            return;
        }
        Facet &facet = facets.emplace_back(a, is_turned ? c : b, is_turned ? b : c, normal);
        if (!(polytope->inset_range(facet)[1].ReduceMin() >= -margin)) {
            return facets.pop_back();
        }
        const uint8_t active = triangle.active_edges();
        // From behind, the creases that Jolt takes for harmless are ridges.
        facet.active_edges = is_turned != is_mirrored ? 0b111
                             : is_turned              ? (active & 0b010) | active >> 2 | (active & 1) << 2
                                                      : active;
        facet.lowest = lowest;
        facet.gap = gap;
        facet.slot = source.slot;
        facet.sub_shape = source.label.first_id + triangle.source() * source.label.id_stride;
        facet.is_wanted = source.is_wanted;
        facet.is_under_center = facet.is_under(Vec3::sZero(), 0);
    });
    if (facets.size() > count) {
        const Vec3 stretch = frame.GetAxisX().Abs() + frame.GetAxisY().Abs() + frame.GetAxisZ().Abs();
        noise = std::max(noise, quantum_of(mesh) * stretch.ReduceMax());
    }
}

// Whether a point is over a facet, or over another in the same plane.
bool Footing::is_in_plane(const Facet &facet, Vec3Arg point) const {
    return std::any_of(facets.begin(), facets.end(), [&](const Facet &other) {
        return other.normal.Dot(facet.normal) >= SAME_NORMAL && std::abs(other.gap - facet.gap) <= noise &&
               other.is_under(point, noise / 16);
    });
}

// Whether the polytope is as far from a facet as from its plane.
bool Footing::bears(const Facet &facet) const {
    const float depth = std::max(-facet.gap, 0.0f);
    const Vec4 insets = facet.insets(facet.lowest);
    // A corner that is nearer to a real edge than it is deep may leave past that edge.
    if (insets.ReduceMin() < 0 || (Vec4::sLess(insets, Vec4::sReplicate(depth)).GetTrues() & facet.active_edges) != 0) {
        return false;
    }
    // The end of a slanted plank can be under a table that the plank does not touch.
    return depth <= SHALLOW * polytope->reach ||
           is_in_plane(facet, facet.lowest * (1 - depth / -facet.normal.Dot(facet.lowest)));
}

bool Footing::may_be_pierced(const Facet &facet) const {
    return facet.gap < -noise / 2 && facet.is_under(facet.lowest, noise);
}

// The first of some touches whose plane a facet does not rise above.
uint32_t Footing::cover_of(const Facet &facet, size_t bearers) const {
    const Lanes corners = Lanes::of(facet.corners[0], facet.corners[1], facet.corners[2], facet.corners[2]);
    for (uint32_t at = 0; at < bearers; ++at) {
        if (corners.dot(touches[at].axis.normal).ReduceMax() <= touches[at].level + noise) {
            return at;
        }
    }
    return NONE;
}

Footing::Touch &Footing::add_touch(Facet &facet, const Axis &axis) {
    const bool is_floor = axis.of == Axis::Of::Triangle && (facet.is_under_center || is_in_plane(facet, Vec3::sZero()));
    facet.touch = static_cast<uint32_t>(touches.size());
    Touch &touch = touches.emplace_back(facet, axis, is_floor);
    touch.level = std::max(
        {axis.normal.Dot(facet.corners[0]), axis.normal.Dot(facet.corners[1]), axis.normal.Dot(facet.corners[2])});
    find_points(touch);
    return touch;
}

Footing::Verdict Footing::judge() {
    const size_t bearers = find_bearers();
    if (!find_other_touches()) {
        return Verdict::Doubtful;
    }
    if (std::all_of(touches.begin(), touches.end(), [](const Touch &touch) { return touch.is_floor; })) {
        return Verdict::Sure;
    }
    sift();

    // The side of a tile may be in the plane of a wall, and must not hide that.
    const auto is_ghost = [](const Touch &touch) { return touch.facet->cover != NONE; };
    const auto bearers_end = touches.begin() + static_cast<ptrdiff_t>(bearers);
    if (const auto ghost = std::find_if(touches.begin(), bearers_end, is_ghost); ghost != bearers_end) {
        ghost->facet->may_bear = false;
        return judge();
    }
    const auto is_open = [&](const Touch &touch) { return !touch.is_floor && !is_ghost(touch); };
    return std::any_of(touches.begin(), touches.end(), is_open) ? Verdict::Provisional : Verdict::Sure;
}

// Makes the first touches, and says how many.
size_t Footing::find_bearers() {
    touches.clear();
    order.clear();
    for (uint32_t at = 0; at < facets.size(); ++at) {
        facets[at].touch = facets[at].cover = NONE;
        if (facets[at].may_bear && bears(facets[at])) {
            order.push_back(at);
        }
    }
    std::sort(order.begin(), order.end(), [&](uint32_t a, uint32_t b) {
        return std::tie(facets[a].gap, facets[a].slot, facets[a].sub_shape) <
               std::tie(facets[b].gap, facets[b].slot, facets[b].sub_shape);
    });
    for (const uint32_t at : order) {
        if (Facet &facet = facets[at]; cover_of(facet, touches.size()) == NONE) {
            Patch &points = add_touch(facet, {Axis::Of::Triangle, facet.normal, facet.gap, 0, 0}).points;
            // A hull's lowest corner need not be on the face that looks most nearly down.
            if (std::none_of(points.begin(), points.end(),
                             [&](Vec4Arg point) { return Vec3(point) == facet.lowest; })) {
                points.push_back(Vec4(facet.lowest, facet.gap));
            }
        }
    }
    return touches.size();
}

// Says whether the way out of each is plain.
bool Footing::find_other_touches() {
    const size_t bearers = touches.size();
    bool is_doubtful = false;
    for (Facet &facet : facets) {
        if (facet.touch != NONE) {
            continue;
        }
        facet.cover = cover_of(facet, bearers);
        if (facet.cover != NONE) {
            // The side of a tile can bear a corner that has sunk into the floor, and would then hide that floor.
            is_doubtful |= !touches[facet.cover].is_floor && may_be_pierced(facet);
        } else if (const Axis axis = polytope->separate(facet, facet.gap, margin, noise / 2); axis.gap <= margin) {
            const Touch &touch = add_touch(facet, axis);
            const bool is_sunk = axis.gap < -noise / 2, is_deep = axis.gap < -SHALLOW * polytope->reach;
            is_doubtful |= is_sunk && touch.points.empty();
            is_doubtful |= axis.of != Axis::Of::Triangle && (is_deep || (axis.gap < 0 && may_be_pierced(facet)));
            if (touch.points.empty()) {
                touches.pop_back();
                facet.touch = NONE;
            }
        }
    }
    return !is_doubtful;
}

// Finds the ghosts among the touches, from the deepest up.
void Footing::sift() {
    const auto rank = [&](uint32_t at) {
        const Touch &touch = touches[at];
        const float standing = touch.is_floor ? 0 : touch.axis.of == Axis::Of::Triangle ? 1 : 2;
        return std::tuple(touch.axis.gap + standing * noise, touch.facet->slot, touch.facet->sub_shape);
    };
    order.resize(touches.size());
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(), [&](uint32_t a, uint32_t b) { return rank(a) < rank(b); });

    // The supports gather at the front of the order.
    auto supports_end = order.begin();
    for (const uint32_t at : order) {
        const auto cover = std::find_if(order.begin(), supports_end,
                                        [&](uint32_t support) { return buries(touches[support], touches[at]); });
        if (cover != supports_end) {
            touches[at].facet->cover = *cover;
        } else {
            *supports_end++ = at;
        }
    }
}

bool Footing::buries(const Touch &support, const Touch &touch) const {
    const Vec3 up = support.axis.normal;
    const bool is_face = touch.axis.of == Axis::Of::Triangle;
    if (touch.is_floor || up.Dot(touch.axis.normal) >= (is_face ? GENTLE : SAME_NORMAL) ||
        (is_face && support.axis.of != Axis::Of::Triangle)) {
        return false;
    }
    float deepest = FLT_MAX;
    for (const Vec4 point : touch.points) {
        deepest = std::min(deepest, point.GetW());
    }
    for (const Vec4 point : touch.points) {
        if (point.GetW() <= deepest + noise &&
            up.Dot(Vec3(point) - touch.axis.normal * point.GetW()) > support.level + noise) {
            return false;
        }
    }
    // A ramp is first met at its foot, so the rest of the face or the edge must be under the plane too.
    const Facet &facet = *touch.facet;
    const auto is_buried = [&](Vec3Arg corner) {
        return up.Dot(corner) <= support.level + noise + TILT * corner.Length();
    };
    switch (touch.axis.of) {
    case Axis::Of::Triangle:
        return std::all_of(facet.corners.begin(), facet.corners.end(), is_buried);
    case Axis::Of::Edges:
        return is_buried(facet.corners[touch.axis.edge]) && is_buried(facet.end_of(touch.axis.edge));
    default:
        return true;
    }
}

void Footing::points_on_face(const Facet &facet, float least_gap, Patch &points) const {
    const uint face = polytope->facing(-facet.normal);
    Polygon polygon;
    UVec4 is_crossed = UVec4::sZero();
    for (const Vec3 *corner = polytope->begin_face(face); corner != polytope->end_face(face); ++corner) {
        polygon.push_back(*corner);
        is_crossed = UVec4::sOr(is_crossed, Vec4::sLess(facet.insets(*corner), Vec4::sZero()));
    }
    for (uint edge = 0; edge < 3; ++edge) {
        if (is_crossed[edge] != 0) {
            clip(polygon, [inward = facet.inward[edge], offset = facet.inward_offsets[edge]](Vec3Arg corner) {
                return inward.Dot(corner) - offset;
            });
        }
    }
    for (const Vec3 corner : polygon) {
        if (const float gap = facet.height_of(corner); least_gap <= gap && gap <= margin) {
            points.push_back(Vec4(corner, gap));
        }
    }
}

// They are on the polytope.
void Footing::find_points(Touch &touch) const {
    const auto &[of, normal, gap, feature, edge] = touch.axis;
    const Facet &facet = *touch.facet;
    if (of == Axis::Of::Triangle) {
        points_on_face(facet, -FLT_MAX, touch.points);
    } else if (of == Axis::Of::Face) {
        Polygon polygon{facet.corners[0], facet.corners[1], facet.corners[2]};
        Vec3 from = polytope->end_face(feature)[-1];
        for (const Vec3 *to = polytope->begin_face(feature); to != polytope->end_face(feature); from = *to++) {
            clip(polygon,
                 [&, inward = (*to - from).Cross(normal)](Vec3Arg corner) { return inward.Dot(corner - from); });
        }
        for (const Vec3 corner : polygon) {
            if (const float height = touch.level + gap - normal.Dot(corner); height <= margin) {
                touch.points.push_back(Vec4(corner + normal * height, height));
            }
        }
    } else {
        // Where the triangle's edge passes through the plane that holds the polytope's edge and the axis.
        const std::array<Vec3, 2> own = polytope->edge(feature), other{facet.corners[edge], facet.end_of(edge)};
        const Vec3 across = (own[1] - own[0]).Cross(normal), along = other[1] - other[0];
        const float share = across.Dot(own[0] - other[0]) / across.Dot(along);
        const Vec3 point = nearest_on(own, other[0] + along * (share > 0 ? std::min(share, 1.0f) : 0));
        if (const Vec3 nearest = nearest_on(other, point);
            nearest.IsClose(point, Square(std::max(margin, noise - gap)))) {
            touch.points.push_back(Vec4(nearest + normal * gap, gap));
        }
    }
}

void Footing::report(uint32_t sub_shape, Mat44Arg frame, Manifolds &manifolds) const {
    // A merged manifold is named after its first patch, which should be where a ray from the centre would land.
    for (const bool is_under_center : {true, false}) {
        for (const Facet &facet : facets) {
            if (!facet.is_wanted || facet.is_under_center != is_under_center) {
                continue;
            }
            const auto add = [&](Vec3Arg normal, const Patch &points) {
                manifolds.add_patch({sub_shape, facet.sub_shape}, frame.Multiply3x3(normal), frame, points);
            };
            if (facet.cover == NONE && facet.touch != NONE) {
                add(touches[facet.touch].axis.normal, touches[facet.touch].points);
            } else if (facet.cover != NONE && touches[facet.cover].axis.normal.Dot(facet.normal) > 0.5f) {
                // More of the same floor, or a slope that the polytope may sink onto next.
                Patch points;
                points_on_face(facet, touches[facet.cover].axis.gap - noise, points);
                add(facet.normal, points);
            }
        }
    }
}

} // namespace hullpack
