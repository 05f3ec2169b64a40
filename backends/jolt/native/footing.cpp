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

} // namespace

void Footing::reset(const Polytope &next, float next_margin) {
    polytope = &next;
    margin = next_margin;
    noise = UNEVENNESS * std::min(next.reach, 1.0f);
    shallow = std::min(SHALLOW * next.reach, next.inner_radius);
    facets.clear();
    central.clear();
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
        if (facet.is_under(Vec3::sZero(), noise / 16)) {
            central.push_back(static_cast<uint32_t>(facets.size() - 1));
        }
    });
    if (facets.size() > count) {
        const Vec3 stretch = frame.GetAxisX().Abs() + frame.GetAxisY().Abs() + frame.GetAxisZ().Abs();
        noise = std::max(noise, quantum_of(mesh) * stretch.ReduceMax());
    }
}

bool Footing::are_level(const Facet &a, const Facet &b) const {
    return a.normal.Dot(b.normal) >= SAME_NORMAL && std::abs(a.gap - b.gap) <= noise;
}

// Whether the polytope is as far from a facet as from its plane.
bool Footing::bears(const Facet &facet) const {
    const float depth = std::max(-facet.gap, 0.0f);
    const Vec4 insets = facet.insets(facet.lowest);
    // A corner that is nearer to a real edge than it is deep may leave past that edge.
    if (insets.ReduceMin() < 0 || (Vec4::sLess(insets, Vec4::sReplicate(depth)).GetTrues() & facet.active_edges) != 0) {
        return false;
    }
    if (depth <= shallow) {
        return true;
    }
    // The end of a slanted plank can be under a table that the plank does not touch.
    const Vec3 in_plane = facet.lowest * (1 + depth / facet.normal.Dot(facet.lowest));
    return std::any_of(facets.begin(), facets.end(), [&](const Facet &other) {
        return are_level(facet, other) && other.is_under(in_plane, noise / 16);
    });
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

bool Footing::is_buried(Vec3Arg corner, const Touch &support) const {
    return support.axis.normal.Dot(corner) <= support.level + noise + TILT * corner.Length();
}

bool Footing::is_buried(const Facet &facet, const Touch &support) const {
    return std::all_of(facet.corners.begin(), facet.corners.end(),
                       [&](Vec3Arg corner) { return is_buried(corner, support); });
}

bool Footing::is_buried(const Touch &touch, const Touch &support) const {
    const Axis &axis = touch.axis;
    const Vec3 up = support.axis.normal;
    const bool is_face = axis.of == Axis::Of::Triangle;
    if (up.Dot(axis.normal) >= (is_face ? GENTLE : SAME_NORMAL) || (is_face && support.axis.of != Axis::Of::Triangle)) {
        return false;
    }
    float deepest = FLT_MAX;
    for (const Vec4 point : touch.points) {
        deepest = std::min(deepest, point.GetW());
    }
    for (const Vec4 point : touch.points) {
        const Vec3 on_facet = Vec3(point) - axis.normal * point.GetW();
        if (point.GetW() <= deepest + noise && up.Dot(on_facet) > support.level + noise) {
            return false;
        }
    }
    // A ramp is first met at its foot, so the face or the edge that gives the normal must be under the plane too.
    const Facet &facet = facets[touch.facet];
    switch (axis.of) {
    case Axis::Of::Triangle:
        return is_buried(facet, support);
    case Axis::Of::Edges:
        return is_buried(facet.corners[axis.edge], support) && is_buried(facet.end_of(axis.edge), support);
    default:
        return true;
    }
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
    const auto is_ghost = [&](const Touch &touch) { return facets[touch.facet].cover != NONE; };
    const auto bearers_end = touches.begin() + static_cast<ptrdiff_t>(bearers);
    if (const auto ghost = std::find_if(touches.begin(), bearers_end, is_ghost); ghost != bearers_end) {
        facets[ghost->facet].may_bear = false;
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
        if (cover_of(facets[at], touches.size()) == NONE) {
            add_touch(at, {Axis::Of::Triangle, facets[at].normal, facets[at].gap});
        }
    }
    return touches.size();
}

// Says whether the way out of each is plain.
bool Footing::find_other_touches() {
    const size_t bearers = touches.size();
    bool is_doubtful = false;
    for (uint32_t at = 0; at < facets.size(); ++at) {
        Facet &facet = facets[at];
        if (facet.touch != NONE) {
            continue;
        }
        facet.cover = cover_of(facet, bearers);
        if (facet.cover != NONE) {
            // The side of a tile can bear a corner that has sunk into the floor, and would then hide that floor.
            is_doubtful |= !touches[facet.cover].is_floor && may_be_pierced(facet);
        } else if (const Axis axis = polytope->separate(facet, facet.gap, margin, noise / 2); axis.gap <= margin) {
            is_doubtful |=
                axis.of != Axis::Of::Triangle && (axis.gap < -shallow || (axis.gap < 0 && may_be_pierced(facet)));
            if (add_touch(at, axis).points.empty()) {
                is_doubtful |= axis.gap < -noise / 2;
                touches.pop_back();
                facet.touch = NONE;
            }
        }
    }
    return !is_doubtful;
}

const Footing::Touch &Footing::add_touch(uint32_t index, const Axis &axis) {
    Facet &facet = facets[index];
    const bool is_floor =
        axis.of == Axis::Of::Triangle &&
        std::any_of(central.begin(), central.end(), [&](uint32_t at) { return are_level(facet, facets[at]); });
    facet.touch = static_cast<uint32_t>(touches.size());
    Touch &touch = touches.emplace_back(index, axis, is_floor);
    touch.level = std::max(
        {axis.normal.Dot(facet.corners[0]), axis.normal.Dot(facet.corners[1]), axis.normal.Dot(facet.corners[2])});

    Patch &points = touch.points;
    switch (axis.of) {
    case Axis::Of::Triangle:
        polytope->touch_triangle(facet, {-FLT_MAX, margin}, points);
        // A hull's lowest corner need not be on the face that looks most nearly down.
        if (std::none_of(points.begin(), points.end(), [&](Vec4Arg point) { return Vec3(point) == facet.lowest; }) &&
            facet.is_under(facet.lowest, 0)) {
            points.push_back(Vec4(facet.lowest, facet.gap));
        }
        break;
    case Axis::Of::Face:
        polytope->touch_face(facet, axis.normal, {-FLT_MAX, margin}, points);
        break;
    case Axis::Of::Edges:
        polytope->touch_edges(facet, axis, std::max(margin, noise - axis.gap), points);
    }
    return touch;
}

// Finds the ghosts among the touches, from the deepest up.
void Footing::sift() {
    const auto rank = [&](uint32_t at) {
        const Touch &touch = touches[at];
        const float standing = touch.is_floor ? 0 : touch.axis.of == Axis::Of::Triangle ? 1 : 2;
        return std::tuple(touch.axis.gap + standing * noise, facets[touch.facet].slot, facets[touch.facet].sub_shape);
    };
    order.resize(touches.size());
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(), [&](uint32_t a, uint32_t b) { return rank(a) < rank(b); });

    // The supports gather at the front of the order, one for each plane.
    auto supports_end = order.begin();
    for (const uint32_t at : order) {
        const Touch &touch = touches[at];
        const auto buries = [&](uint32_t support) { return !touch.is_floor && is_buried(touch, touches[support]); };
        const auto is_alike = [&](uint32_t support) {
            return touches[support].axis.of == touch.axis.of &&
                   touches[support].axis.normal.Dot(touch.axis.normal) >= SAME_NORMAL;
        };
        if (const auto cover = std::find_if(order.begin(), supports_end, buries); cover != supports_end) {
            facets[touch.facet].cover = *cover;
        } else if (std::none_of(order.begin(), supports_end, is_alike)) {
            *supports_end++ = at;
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
            if (facet.cover != NONE) {
                Patch points;
                add(touch_hidden(facet, points), points);
            } else if (facet.touch != NONE) {
                add(touches[facet.touch].axis.normal, touches[facet.touch].points);
            }
        }
    }
}

// A hidden facet may still be what the polytope comes onto next. Returns the normal of its points.
Vec3 Footing::touch_hidden(const Facet &facet, Patch &points) const {
    const Touch &cover = touches[facet.cover];
    const Polytope::Gaps gaps{cover.axis.gap - noise, margin};
    // More of the same floor, or the foot of a ramp.
    if (facet.normal.Dot(cover.axis.normal) >= SAME_NORMAL || !is_buried(facet, cover)) {
        polytope->touch_triangle(facet, gaps, points);
        return facet.normal;
    }
    // A slope that falls away, or a flush ridge. With its own normal, it would trip what slides over its top.
    polytope->touch_face(facet, cover.axis.normal, gaps, points);
    return cover.axis.normal;
}

} // namespace hullpack
