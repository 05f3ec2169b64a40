// Handing Jolt contacts that it did not find itself.

#include "values.h"

#include <numeric>

namespace hullpack {
namespace {

// In metres: a point that is this much farther from touching than the deepest counts half as much.
constexpr float HALVING_GAP = 0.002f;
// A slope that rounding can account for, and a distance in metres.
constexpr float LEVEL = 1e-3f, SAME_PLACE = 1e-5f;
// Jolt keeps no more than this for a pair, so older ones are not worth a search.
constexpr size_t MOST_MERGED = 32;

// Keeps the deepest point, and three that span the most with it. Jolt's own choice takes a gap for a depth, so it would
// drop the ends of a ridge for the slopes beside it.
void prune(Patch &points, Vec3Arg normal) {
    Patch kept;
    const auto keep_greatest = [&](float least, auto measure) {
        const Vec4 *best = nullptr;
        for (const Vec4 &point : points) {
            if (const float score = measure(point); score > least) {
                std::tie(least, best) = std::pair{score, &point};
            }
        }
        if (best != nullptr) {
            kept.push_back(*best);
        }
    };
    // Of points that are as deep but for rounding, a corner is better than one at a seam.
    const Vec4 middle =
        std::accumulate(points.begin(), points.end(), Vec4::sZero()) / static_cast<float>(points.size());
    keep_greatest(-FLT_MAX, [&](Vec4Arg point) { return LEVEL * Vec3(point - middle).Length() - point.GetW(); });
    const auto keep_widest = [&](auto width) {
        keep_greatest(0, [&](Vec4Arg point) {
            return width(point) / (HALVING_GAP + std::max(point.GetW() - kept[0].GetW(), 0.0f));
        });
    };
    // Twice the area that a point adds to the left of a line. What is nearly in that line adds none.
    const auto area = [&](Vec4Arg from, Vec4Arg to, Vec4Arg point) {
        return Vec3(to - from).Cross(Vec3(point - from)).Dot(normal) - LEVEL * Vec3(to - from).LengthSq();
    };

    if (kept.size() == 1) {
        keep_widest([&](Vec4Arg point) { return Vec3(point - kept[0]).Cross(normal).Length() - SAME_PLACE; });
    }
    if (kept.size() == 2) {
        keep_widest(
            [&](Vec4Arg point) { return std::max(area(kept[0], kept[1], point), area(kept[1], kept[0], point)); });
    }
    if (kept.size() == 3) {
        const bool is_left = area(kept[0], kept[1], kept[2]) > 0;
        const Vec4 a = kept[0], b = kept[is_left ? 2 : 1], c = kept[is_left ? 1 : 2];
        keep_widest([&](Vec4Arg point) { return std::max({area(a, b, point), area(b, c, point), area(c, a, point)}); });
    }
    // Jolt solves them in turn. With the ends of the longest span first and last, a plate that lands flat rocks least.
    if (kept.size() == 4) {
        std::rotate(kept.begin() + 1, kept.begin() + 2, kept.end());
    }
    points = kept;
}

} // namespace

void Manifolds::reset(const Body &mover, const Body &scenery) {
    this->mover = &mover;
    this->scenery = &scenery;
    may_merge = mover.GetUseManifoldReductionWithBody(scenery);
    manifolds.clear();
}

void Manifolds::add(const SubShapePair &sub_shapes, const Triple &normal, rust::Slice<const Point> points) {
    Patch patch;
    for (size_t at = 0; at < std::min(points.size(), size_t{patch.capacity()}); ++at) {
        patch.push_back(Vec4(vector_of(points[at].position), points[at].gap));
    }
    add_patch(sub_shapes, scenery->GetRotation() * vector_of(normal), frame_of(*mover, *mover), patch);
}

void Manifolds::add_patch(const SubShapePair &sub_shapes, Vec3Arg normal, Mat44Arg frame, const Patch &points) {
    if (points.empty()) {
        return;
    }
    const auto first =
        manifolds.end() - static_cast<ptrdiff_t>(may_merge ? std::min(manifolds.size(), MOST_MERGED) : 0);
    const auto alike =
        std::find_if(first, manifolds.end(), [&](const Manifold &it) { return it.normal.Dot(normal) >= SAME_NORMAL; });
    Manifold &manifold = alike != manifolds.end() ? *alike : manifolds.emplace_back(sub_shapes, normal);
    for (const Vec4 point : points) {
        if (manifold.points.size() == manifold.points.capacity()) {
            prune(manifold.points, manifold.normal);
        }
        manifold.points.push_back(Vec4(frame * Vec3(point), point.GetW()));
    }
}

void Manifolds::hand_to(CollideShapeCollector &collector) {
    for (auto &[sub_shapes, normal, points] : manifolds) {
        if (points.size() > 1) {
            prune(points, normal);
        }
        const auto on_scenery = [normal = normal](Vec4Arg point) { return Vec3(point) - normal * point.GetW(); };
        const auto hit_at = [&, normal = normal, ids = sub_shapes](Vec4Arg point) {
            return CollideShapeResult(Vec3(point), on_scenery(point), -normal, -point.GetW(), id_from(ids[0]),
                                      id_from(ids[1]), BodyID());
        };
        if (may_merge || points.size() == 1) {
            for (const Vec4 point : points) {
                collector.AddHit(hit_at(point));
            }
            continue;
        }

        // Each hit is a manifold here, which Jolt makes by clipping the second face to the first and measuring from the
        // first one's plane. So the first is a triangle around all the points, and the second is the points themselves.
        CollideShapeResult hit = hit_at(points[0]);
        const Vec3 origin = hit.mContactPointOn1;
        float reach = 0;
        for (const Vec4 point : points) {
            hit.mShape2Face.push_back(on_scenery(point) - normal * normal.Dot(Vec3(point) - origin));
            reach = std::max(reach, 3 * (Vec3(point) - origin).Length());
        }
        if (points.size() == 2) {
            hit.mShape2Face.push_back((hit.mShape2Face[0] + hit.mShape2Face[1]) / 2);
        }
        const Vec3 u = normal.GetNormalizedPerpendicular() * reach, v = u.Cross(normal);
        hit.mShape1Face = CollideShapeResult::Face{origin + u, origin + v - u / 2, origin - v - u / 2};
        collector.AddHit(hit);
    }
}

} // namespace hullpack
