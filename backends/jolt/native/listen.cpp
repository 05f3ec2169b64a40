// What becomes of a manifold: its friction and restitution, and the events that it makes.

#include "values.h"

#include <Jolt/Physics/Collision/EstimateCollisionResponse.h>

#include <numeric>

namespace hullpack {
namespace {

SlotPair pair_of(BodyID first, BodyID second) {
    return {std::min(first.GetIndex(), second.GetIndex()), std::max(first.GetIndex(), second.GetIndex())};
}

} // namespace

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
