// Contacts from Jolt's own narrow phase.
//
// Each is given the world's sub-shape ids. Those with scenery may be ghosts at a seam that Jolt knows nothing of. Most
// are plainly not: they are on a face that the moving shape is straight above.

#include "layers.h"

#include <Jolt/Physics/Collision/CollisionDispatch.h>

namespace hullpack {
namespace {

// The cosine of 1°: a contact's normal that is this near to that of a face is the face's, but for rounding.
constexpr float SAME_DIRECTION = 0.99985f;
// The cosine of 45°. A face that is this near to a floor is more of that floor, and not the side of a tile.
constexpr float SAME_FLOOR = 0.707f;
// In metres: an edge that is this near to the plane of a floor is in it.
constexpr float FLUSH = 2e-4f;

template <class Sink> class HitCollector final : public CollideShapeCollector {
  public:
    explicit HitCollector(Sink sink) : sink(sink) {}
    void AddHit(const CollideShapeResult &hit) override { sink(hit); }

  private:
    Sink sink;
};

enum class Standing : uint8_t { UnderCenter, OnFace, OnEdge };

struct Hit {
    explicit Hit(const CollideShapeResult &result) : result(result) {}
    CollideShapeResult result;
    Standing standing = Standing::OnEdge;
};

// What of the scenery a hit is on. If that is a face, the hit takes its normal, which is more exact than GJK's.
Standing classify(CollideShapeResult &hit) {
    const auto &face = hit.mShape2Face;
    hit.mPenetrationAxis = hit.mPenetrationAxis.NormalizedOr(Vec3::sAxisY());
    if (face.size() < 3) {
        return Standing::OnEdge;
    }
    const Vec3 normal = (face[1] - face[0]).Cross(face[2] - face[0]).NormalizedOr(Vec3::sZero());
    const float alignment = normal.Dot(hit.mPenetrationAxis);
    if (std::abs(alignment) < SAME_DIRECTION) {
        return Standing::OnEdge;
    }
    hit.mPenetrationAxis = alignment > 0 ? normal : -normal;
    // Jolt prunes a manifold in favour of the points that are farthest apart, in whatever direction.
    hit.mContactPointOn2 =
        hit.mContactPointOn1 +
        hit.mPenetrationAxis * (hit.mContactPointOn2 - hit.mContactPointOn1).Dot(hit.mPenetrationAxis);

    Vec3 center = hit.mShape1Face.empty() ? hit.mContactPointOn1 : Vec3::sZero();
    for (const Vec3 corner : hit.mShape1Face) {
        center += corner / static_cast<float>(hit.mShape1Face.size());
    }
    Vec3 from = face.back();
    for (const Vec3 to : face) {
        if ((to - from).Cross(center - from).Dot(normal) < 0) {
            return Standing::OnFace;
        }
        from = to;
    }
    return Standing::UnderCenter;
}

// Whether a hit is surely no ghost, since it is on a floor that is under the centre, or on more of that floor.
bool is_harmless(const Hit &hit, const std::vector<Hit> &all) {
    const CollideShapeResult &own = hit.result;
    const auto continues = [&](const Hit &other) {
        const CollideShapeResult &floor = other.result;
        const float alignment = floor.mPenetrationAxis.Dot(own.mPenetrationAxis);
        const bool is_level =
            alignment >= SAME_DIRECTION &&
            std::abs((own.mContactPointOn2 - floor.mContactPointOn2).Dot(floor.mPenetrationAxis)) <= FLUSH;
        return other.standing == Standing::UnderCenter && floor.mSubShapeID1 == own.mSubShapeID1 &&
               (hit.standing == Standing::OnFace ? alignment >= SAME_FLOOR : is_level);
    };
    // What rolls would trip over a contact ahead of it, even if that pushes straight up.
    return hit.standing == Standing::UnderCenter ||
           (own.mShape1Face.size() >= 3 && std::any_of(all.begin(), all.end(), continues));
}

} // namespace

// Says whether it was sure of all contacts. If not, it has reported none.
bool System::collide_in_jolt(const Body &first, const Body &second, Mat44Arg at_first, Mat44Arg at_second,
                             const CollideShapeSettings &settings, CollideShapeCollector &collector) const {
    const Geometry &own = *slot_of(first).geometry, &other = *slot_of(second).geometry;
    const auto find_hits = [&](CollideShapeCollector &into) {
        CollisionDispatch::sCollideShapeVsShape(first.GetShape(), second.GetShape(), Vec3::sOne(), Vec3::sOne(),
                                                at_first, at_second, {}, {}, settings, into);
    };
    if (second.IsDynamic() && own.is_simple() && other.is_simple()) {
        find_hits(collector);
        return true;
    }

    thread_local std::vector<Hit> hits;
    hits.clear();
    HitCollector gatherer([&](const CollideShapeResult &hit) {
        const auto [own_leaf, own_id] = own.resolve(hit.mSubShapeID1);
        const auto [other_leaf, other_id] = other.resolve(hit.mSubShapeID2);
        if (accept_each_other(filter_at(first, *own_leaf), filter_at(second, *other_leaf))) {
            Hit &kept = hits.emplace_back(hit);
            kept.result.mSubShapeID1 = id_from(own_id);
            kept.result.mSubShapeID2 = id_from(other_id);
            kept.standing = second.IsDynamic() ? Standing::UnderCenter : classify(kept.result);
        }
    });
    find_hits(gatherer);
    if (!std::all_of(hits.begin(), hits.end(), [](const Hit &hit) { return is_harmless(hit, hits); })) {
        return false;
    }
    // A merged manifold is named after its first hit, which should be where a ray from the centre would land. An edge
    // that is flush with the floor adds nothing to it.
    for (const Standing standing : {Standing::UnderCenter, Standing::OnFace}) {
        for (const Hit &hit : hits) {
            if (hit.standing == standing) {
                collector.AddHit(hit.result);
            }
        }
    }
    return true;
}

} // namespace hullpack
