// Contacts, on Jolt's threads.
//
// Jolt's narrow phase finds them, and each is given the world's sub-shape ids. Those with scenery may be ghosts at a
// seam that Jolt knows nothing of. Most are plainly not: they are on a face that the moving shape is straight above. A
// pair that has any other goes to hullpack's narrow phase, which holds the one rule for seams.

#include "layers.h"

#include <Jolt/Physics/Collision/CollisionDispatch.h>
#include <Jolt/Physics/Collision/EstimateCollisionResponse.h>

#include <numeric>

namespace hullpack {
namespace {

// The cosine of 1°: a contact's normal that is this near to that of a face is the face's, but for rounding.
constexpr float SAME_DIRECTION = 0.99985f;
// The cosine of 45°. A face that is this near to a floor is more of that floor, and not the side of a tile.
constexpr float SAME_FLOOR = 0.707f;
// In metres: an edge that is this near to the plane of a floor is in it.
constexpr float FLUSH = 2e-4f;

SubShapeID id_from(uint32_t bits) {
    SubShapeID id;
    id.SetValue(bits);
    return id;
}

SlotPair pair_of(BodyID first, BodyID second) {
    return {std::min(first.GetIndex(), second.GetIndex()), std::max(first.GetIndex(), second.GetIndex())};
}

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

// Jolt makes a manifold by clipping the second face to the first, and measuring from the first one's plane. So the
// first is a triangle around all the points, and the second is the points themselves.
void Manifolds::add(const SubShapePair &sub_shapes, const Triple &normal, rust::Slice<const Point> points) {
    if (points.empty()) {
        return;
    }
    const Point &deepest =
        *std::min_element(points.begin(), points.end(), [](const Point &a, const Point &b) { return a.gap < b.gap; });
    const Vec3 axis = -from_scenery.Multiply3x3(vector_of(normal)), origin = from_mover * vector_of(deepest.position);
    CollideShapeResult hit(origin, origin + axis * deepest.gap, axis, -deepest.gap, id_from(sub_shapes[0]),
                           id_from(sub_shapes[1]), BodyID());
    if (points.size() > 1) {
        float reach = 0;
        for (size_t at = 0; at < std::min(points.size(), size_t{16}); ++at) {
            const Vec3 offset = from_mover * vector_of(points[at].position) - origin;
            hit.mShape2Face.push_back(origin + offset + axis * (points[at].gap - axis.Dot(offset)));
            reach = std::max(reach, 3 * offset.Length());
        }
        if (points.size() == 2) {
            hit.mShape2Face.push_back((hit.mShape2Face[0] + hit.mShape2Face[1]) / 2);
        }
        const Vec3 u = axis.GetNormalizedPerpendicular() * reach, v = axis.Cross(u);
        hit.mShape1Face = CollideShapeResult::Face{origin + u, origin + v - u / 2, origin - v - u / 2};
    }
    collector.AddHit(hit);
}

// The first body is dynamic.
void System::collide(const Body &first, const Body &second, Mat44Arg at_first, Mat44Arg at_second,
                     CollideShapeSettings &settings, CollideShapeCollector &collector) {
    const Slot &own = slot_of(first), &other = slot_of(second);
    if (!own.joints.empty() && !other.joints.empty() &&
        hooks->are_joined({first.GetUserData(), second.GetUserData()})) {
        return;
    }
    settings.mBackFaceMode = EBackFaceMode::CollideWithBackFaces;
    const auto find_hits = [&](CollideShapeCollector &into) {
        CollisionDispatch::sCollideShapeVsShape(first.GetShape(), second.GetShape(), Vec3::sOne(), Vec3::sOne(),
                                                at_first, at_second, {}, {}, settings, into);
    };
    if (second.IsDynamic() && own.geometry->is_simple() && other.geometry->is_simple()) {
        return find_hits(collector);
    }

    thread_local std::vector<Hit> hits;
    hits.clear();
    HitCollector gatherer([&](const CollideShapeResult &hit) {
        const auto [own_leaf, own_id] = own.geometry->resolve(hit.mSubShapeID1);
        const auto [other_leaf, other_id] = other.geometry->resolve(hit.mSubShapeID2);
        const auto filter = [](const Body &body, const Slot &slot, uint32_t slice) {
            return slice < slot.filters.size() ? slot.filters[slice] : filter_of(body.GetCollisionGroup());
        };
        if (accept_each_other(filter(first, own, own_leaf->label.slice),
                              filter(second, other, other_leaf->label.slice))) {
            Hit &kept = hits.emplace_back(hit);
            kept.result.mSubShapeID1 = id_from(own_id);
            kept.result.mSubShapeID2 = id_from(other_id);
            kept.standing = second.IsDynamic() ? Standing::UnderCenter : classify(kept.result);
        }
    });
    find_hits(gatherer);

    if (!std::all_of(hits.begin(), hits.end(), [](const Hit &hit) { return is_harmless(hit, hits); })) {
        Manifolds manifolds{collector, at_first.PreTranslated(-first.GetShape()->GetCenterOfMass()), at_second};
        return judge_seams(first, second, manifolds);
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
}

void System::judge_seams(const Body &mover, const Body &scenery, Manifolds &manifolds) {
    thread_local std::vector<Placed> neighbours;
    neighbours.clear();
    AABox box = mover.GetWorldSpaceBounds();
    box.ExpandBy(Vec3::sReplicate(2 * physics.GetPhysicsSettings().mSpeculativeContactDistance));
    bool may_move = false;
    visit_bodies(box, EMotionType::Static, EMotionType::Kinematic, [&](const Body &body) {
        if (&body != &scenery && mover.GetCollisionGroup().CanCollide(body.GetCollisionGroup())) {
            neighbours.push_back(placed(body));
            may_move |= body.IsKinematic();
        }
    });
    std::sort(neighbours.begin(), neighbours.end(), [](const Placed &a, const Placed &b) { return a.id < b.id; });
    hooks->judge(placed(mover), placed(scenery), {neighbours.data(), neighbours.size()}, manifolds);

    // Jolt would go on using these contacts after the neighbour had left.
    if (may_move) {
        const std::lock_guard lock(mutex);
        stale.push_back(mover.GetID());
    }
}

void System::OnContactAdded(const Body &first, const Body &second, const ContactManifold &manifold,
                            ContactSettings &settings) {
    if (!slot_of(first).is_plain || !slot_of(second).is_plain) {
        const Surface surface = hooks->surface({first.GetUserData(), second.GetUserData()},
                                               {manifold.mSubShapeID1.GetValue(), manifold.mSubShapeID2.GetValue()});
        settings.mCombinedFriction = surface.friction;
        settings.mCombinedRestitution = surface.restitution;
    }
    const auto is_pinned = [](const Body &body) {
        return body.IsDynamic() && (static_cast<uint8_t>(body.GetMotionProperties()->GetAllowedDOFs()) & 0b111) == 0;
    };
    settings.mInvMassScale1 = is_pinned(first) ? 0 : 1;
    settings.mInvMassScale2 = is_pinned(second) ? 0 : 1;
    for (const Body *body : {&first, &second}) {
        if (const Before *before = before_step(*body)) {
            has_contact[before - awake.data()].store(true, std::memory_order_relaxed);
        }
    }
    report(first, second, manifold, settings);
}

void System::OnContactPersisted(const Body &first, const Body &second, const ContactManifold &manifold,
                                ContactSettings &settings) {
    OnContactAdded(first, second, manifold, settings);
}

void System::OnContactRemoved(const SubShapeIDPair &pair) {
    const std::lock_guard lock(mutex);
    outcome->loosened.push_back(pair_of(pair.GetBody1ID(), pair.GetBody2ID()));
}

void System::report(const Body &first, const Body &second, const ContactManifold &manifold,
                    const ContactSettings &settings) {
    // Jolt has added this step's forces by now. They decide whether a gap closes, but are no part of the speed of a
    // hit.
    const auto earlier_velocity = [&](const Body &body, RVec3Arg point) {
        const Before *before = before_step(body);
        return before != nullptr ? before->linear + before->angular.Cross(point - before->center) : Vec3::sZero();
    };
    // Most pairs have long been touching, and move too slowly for a hit.
    const SlotPair pair = pair_of(first.GetID(), second.GetID());
    const auto top_speed = [&](const Body &body) {
        const Before *before = before_step(body);
        return before != nullptr ? before->top_speed : 0.0f;
    };
    if (!hooks->is_news(pair, top_speed(first) + top_speed(second))) {
        return;
    }
    const Vec3 normal = manifold.mWorldSpaceNormal;
    Vec3 sum = Vec3::sZero();
    float count = 0;
    for (uint at = 0; at < manifold.mRelativeContactPointsOn1.size(); ++at) {
        const Vec3 on_first = manifold.mRelativeContactPointsOn1[at],
                   on_second = manifold.mRelativeContactPointsOn2[at];
        const Vec3 middle = (on_first + on_second) / 2, point = manifold.mBaseOffset + middle;
        const float gap = (on_second - on_first).Dot(normal);
        if (gap <= 0 || gap < (first.GetPointVelocity(point) - second.GetPointVelocity(point)).Dot(normal) * seconds) {
            sum += middle;
            ++count;
        }
    }
    if (count == 0) {
        return;
    }
    const Vec3 point = manifold.mBaseOffset + sum / count;
    const float speed = (earlier_velocity(first, point) - earlier_velocity(second, point)).Dot(normal);
    if (!hooks->is_news(pair, speed)) {
        return;
    }

    // Jolt keeps its solver's impulses to itself, and offers this estimate for the two bodies alone.
    CollisionEstimationResult estimate;
    EstimateCollisionResponse(first, second, manifold, estimate, settings.mCombinedFriction,
                              settings.mCombinedRestitution, physics.GetPhysicsSettings().mMinVelocityForRestitution);
    const float impulse = std::accumulate(estimate.mContactImpulse.begin(), estimate.mContactImpulse.end(), 0.0f);
    const SubShapePair sub_shapes{manifold.mSubShapeID1.GetValue(), manifold.mSubShapeID2.GetValue()};
    const std::lock_guard lock(mutex);
    outcome->touches.push_back(
        {{first.GetUserData(), second.GetUserData()}, sub_shapes, plain(point), plain(normal), impulse, speed});
}

} // namespace hullpack
