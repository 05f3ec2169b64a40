// Making, finding and moving bodies between steps.

#include "layers.h"

#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>
#include <Jolt/Physics/Collision/CollisionDispatch.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/Collision/Shape/OffsetCenterOfMassShape.h>

#include <optional>

namespace hullpack {
namespace {

// In m/s and rad/s. Jolt squares its caps, so this is as near to none as they get.
constexpr float NO_CAP = 1e18f;
// In metres: what is this near to a body may be resting on it.
constexpr float NEARNESS = 0.03f;
constexpr uint8_t ALL_AXES = 0b111111;
// A step waits at one. The eight that Jolt advises would be a third of the time that a small level takes to load.
constexpr uint BARRIERS = 1;

// Enough for a step at full capacity. Pages that no step reaches are never touched.
size_t scratch_size(Capacity capacity) {
    return (size_t{1} << 20) + size_t{640} * capacity.contacts + size_t{64} * capacity.bodies;
}

RefConst<Shape> with_center_of_mass(const Shape *shape, const BodySettings &settings) {
    const Vec3 offset = vector_of(settings.center_of_mass) - shape->GetCenterOfMass();
    const float noise = 2e-6f * std::min(1.0f, shape->GetLocalBounds().GetSize().Length());
    if (settings.motion == Motion::Static || offset.Length() <= noise) {
        return shape;
    }
    return new OffsetCenterOfMassShape(shape, offset);
}

void set_mass(MotionProperties &motion, const BodySettings &settings) {
    // Jolt's own setter would give a small body the inertia of a ball of 1 m, and forget the mass of one that is
    // locked.
    MassProperties unit;
    unit.SetMassAndInertiaOfSolidBox(Vec3::sOne(), 1);
    motion.SetMassProperties(static_cast<EAllowedDOFs>(ALL_AXES & ~settings.locked_axes), unit);
    motion.SetInverseMass(settings.inverse_mass);
    motion.SetInverseInertia(vector_of(settings.inverse_moments), quat_of(settings.inertia_axes));
}

// A kinematic body is awake exactly while it moves. Jolt would stop a slow one, and let a still one wake its load.
bool should_be_awake(const Body &body) {
    return body.IsDynamic() || body.GetLinearVelocity() != Vec3::sZero() || body.GetAngularVelocity() != Vec3::sZero();
}

} // namespace

std::unique_ptr<System> new_system(Capacity capacity, uint32_t threads) {
    return std::make_unique<System>(capacity, threads);
}

System::System(Capacity capacity, uint32_t threads)
    : scratch(static_cast<uint>(std::min(scratch_size(capacity), size_t{1} << 31))),
      jobs(cMaxPhysicsJobs, BARRIERS, static_cast<int>(std::max(threads, 1U)) - 1) {
    const Layers &layers = Layers::get();
    physics.Init(capacity.bodies, 0, capacity.contacts, capacity.contacts, layers, layers, layers);

    // These give contacts and sleep the meaning that they have on Rapier.
    PhysicsSettings settings;
    // With less, pushing the boxes of a tall stack apart feeds its sway, and it never sleeps.
    settings.mPenetrationSlop = 0.002f;
    settings.mContactNormalCosMaxDeltaRotation = SAME_NORMAL;
    settings.mMinVelocityForRestitution = 0.25f;
    // This bounds the radius of a ball around a path, so it is half of a speed.
    settings.mPointVelocitySleepThreshold = SLEEP_SPEED / 2;
    // Contacts are found 2 cm ahead, so they still serve after this much travel.
    settings.mBodyPairCacheMaxDeltaPositionSq = Square(0.003f);
    physics.SetPhysicsSettings(settings);
    physics.SetCombineFriction([](const Body &a, const SubShapeID &, const Body &b, const SubShapeID &) {
        return (a.GetFriction() + b.GetFriction()) / 2;
    });
    physics.SetCombineRestitution([](const Body &a, const SubShapeID &, const Body &b, const SubShapeID &) {
        return (a.GetRestitution() + b.GetRestitution()) / 2;
    });

    physics.SetContactListener(this);
    physics.SetBodyActivationListener(this);
    physics.SetSimCollideBodyVsBody(
        [this](const Body &first, const Body &second, Mat44Arg at_first, Mat44Arg at_second, CollideShapeSettings &how,
               CollideShapeCollector &collector,
               const ShapeFilter &) { collide(first, second, at_first, at_second, how, collector); });
}

System::~System() = default;

Body *System::find(uint64_t id) const {
    const auto index = static_cast<uint32_t>(id);
    Body *body = index < slots.size() ? slots[index].body : nullptr;
    return body != nullptr && body->GetUserData() == id ? body : nullptr;
}

Body *System::create(const NewBody &wanted) {
    const BodySettings &settings = wanted.settings;
    const auto motion = static_cast<EMotionType>(settings.motion);
    BodyCreationSettings made(with_center_of_mass(wanted.geometry->shape, settings), vector_of(wanted.pose.position),
                              quat_of(wanted.pose.rotation), motion, settings.is_trigger ? TRIGGERS : layer_of(motion));
    Filter all{0, 0};
    for (const Filter &filter : wanted.filters) {
        all = {all.layers | filter.layers, all.accepts | filter.accepts};
    }
    made.mUserData = wanted.id;
    made.mCollisionGroup = CollisionGroup(&Layers::get(), all.layers, all.accepts);
    made.mIsSensor = settings.is_trigger;
    made.mUseManifoldReduction = settings.is_uniform;
    made.mFriction = settings.friction;
    made.mRestitution = settings.restitution;
    made.mApplyGyroscopicForce = settings.is_gyroscopic;
    made.mGravityFactor = settings.gravity_factor;
    made.mLinearDamping = settings.linear_damping;
    made.mAngularDamping = settings.angular_damping;
    made.mMaxLinearVelocity = made.mMaxAngularVelocity = NO_CAP;
    made.mAllowSleeping = motion == EMotionType::Dynamic;
    made.mOverrideMassProperties = EOverrideMassProperties::MassAndInertiaProvided;
    made.mMassPropertiesOverride.SetMassAndInertiaOfSolidBox(Vec3::sOne(), 1);

    const auto index = static_cast<uint32_t>(wanted.id);
    Body *body = bodies().CreateBodyWithID(BodyID(index, static_cast<uint8>(wanted.id >> 32)), made);
    if (body->IsDynamic()) {
        set_mass(*body->GetMotionProperties(), settings);
    }
    if (!body->IsStatic()) {
        body->SetLinearVelocity(vector_of(wanted.velocity.linear));
        body->SetAngularVelocity(vector_of(wanted.velocity.angular));
        movers.insert(index);
    }
    Slot &slot = slots[index];
    slot.body = body;
    slot.geometry = wanted.geometry;
    slot.filters.assign(wanted.filters.size() > 1 ? wanted.filters.begin() : wanted.filters.end(),
                        wanted.filters.end());
    slot.is_plain = settings.is_plain;
    for (Joint *joint : slot.joints) {
        attach(*joint);
    }
    return body;
}

void System::destroy(Body &body, Waking waking) {
    if (waking == Waking::Touched) {
        disturb_those_touching(body);
    }
    const BodyID id = body.GetID();
    if (body.IsInBroadPhase()) {
        bodies().RemoveBody(id);
    }
    bodies().DestroyBody(id);
    movers.erase(id.GetIndex());
    Slot &slot = slots[id.GetIndex()];
    slot.body = nullptr;
    slot.geometry.reset();
    for (Joint *joint : slot.joints) {
        attach(*joint);
    }
}

void System::put(rust::Slice<const NewBody> wanted, Waking waking) {
    std::vector<BodyID> ids, sleepers;
    for (const NewBody &each : wanted) {
        const auto index = static_cast<uint32_t>(each.id);
        if (index >= physics.GetMaxBodies() || each.geometry == nullptr) {
            continue;
        }
        slots.resize(std::max(slots.size(), size_t{index} + 1));
        Body *old = slots[index].body;
        if (old != nullptr && !old->IsInBroadPhase()) {
            continue;
        }
        const bool carries_on = old != nullptr && old->GetUserData() == each.id && !old->IsStatic() &&
                                each.settings.motion != Motion::Static;
        const std::optional<Before> before = carries_on ? std::optional(before_of(*old)) : std::nullopt;
        if (carries_on && !old->IsActive() && waking == Waking::Nothing) {
            sleepers.push_back(old->GetID());
        }
        if (old != nullptr) {
            destroy(*old, waking);
        }
        Body &body = *create(each);
        if (before) {
            body.SetLinearVelocity(before->linear);
            body.SetAngularVelocity(before->angular);
        }
        if (before && body.IsDynamic()) {
            body.AddForce(before->force);
            body.AddTorque(before->torque);
        }
        ids.push_back(body.GetID());
    }
    if (ids.empty()) {
        return;
    }

    // Each batch takes nodes of the tree, which come back only when it is rebuilt.
    if (added_bodies > physics.GetMaxBodies() / 4) {
        physics.OptimizeBroadPhase();
        added_bodies = added_batches = 0;
    }
    const int count = static_cast<int>(ids.size());
    bodies().AddBodiesFinalize(ids.data(), count, bodies().AddBodiesPrepare(ids.data(), count),
                               EActivation::DontActivate);
    added_bodies += count;
    ++added_batches;

    std::sort(sleepers.begin(), sleepers.end());
    for (const BodyID id : ids) {
        Body &body = *slots[id.GetIndex()].body;
        if (should_be_awake(body) && !std::binary_search(sleepers.begin(), sleepers.end(), id)) {
            disturb(body);
        }
        if (waking == Waking::Touched && !body.IsDynamic()) {
            disturb_those_touching(body);
        }
    }
}

void System::remove(rust::Slice<const uint64_t> ids, Waking waking) {
    for (const uint64_t id : ids) {
        if (Body *body = find(id)) {
            destroy(*body, waking);
        }
    }
}

void System::disturb(Body &body) {
    bodies().ActivateBody(body.GetID());
    stale.push_back(body.GetID());
}

// Jolt would leave a sleeper in the air when its floor goes, and inside a wall that appears.
void System::disturb_those_touching(const Body &body) {
    if (body.IsSensor() || movers.empty()) {
        return;
    }
    AABox box = body.GetWorldSpaceBounds();
    box.ExpandBy(Vec3::sReplicate(NEARNESS));
    CollideShapeSettings settings;
    settings.mMaxSeparationDistance = NEARNESS;
    settings.mBackFaceMode = EBackFaceMode::CollideWithBackFaces;
    visit_bodies(box, EMotionType::Dynamic, EMotionType::Dynamic, [&](Body &other) {
        if (&other == &body || !other.GetCollisionGroup().CanCollide(body.GetCollisionGroup())) {
            return;
        }
        AnyHitCollisionCollector<CollideShapeCollector> hit;
        const Mat44 relative = body.GetCenterOfMassTransform().PostTranslated(-other.GetCenterOfMassPosition());
        CollisionDispatch::sCollideShapeVsShape(other.GetShape(), body.GetShape(), Vec3::sOne(), Vec3::sOne(),
                                                Mat44::sRotation(other.GetRotation()), relative, {}, {}, settings, hit);
        if (hit.HadHit()) {
            disturb(other);
        }
    });
}

void System::read_settings(uint64_t id, BodySettings &settings) const {
    const Body *body = find(id);
    if (body == nullptr) {
        return;
    }
    settings.motion = static_cast<Motion>(body->GetMotionType());
    settings.is_trigger = body->IsSensor();
    settings.center_of_mass = plain(body->GetShape()->GetCenterOfMass());
    if (body->IsDynamic()) {
        const MotionProperties &motion = *body->GetMotionProperties();
        settings.inverse_mass = motion.GetInverseMass();
        settings.inverse_moments = plain(motion.GetInverseInertiaDiagonal());
        settings.inertia_axes = plain(motion.GetInertiaRotation());
        settings.gravity_factor = motion.GetGravityFactor();
        settings.linear_damping = motion.GetLinearDamping();
        settings.angular_damping = motion.GetAngularDamping();
        settings.locked_axes = ALL_AXES & ~static_cast<uint8_t>(motion.GetAllowedDOFs());
    }
}

Pose System::pose(uint64_t id) const { return has(id) ? pose_of(*find(id)) : Pose{}; }
Velocity System::velocity(uint64_t id) const { return has(id) ? velocity_of(*find(id)) : Velocity{}; }
bool System::is_awake(uint64_t id) const { return has(id) && find(id)->IsActive(); }

bool System::are_touching(SlotPair pair) const {
    const auto is_there = [&](uint32_t index) { return index < slots.size() && slots[index].body != nullptr; };
    return is_there(pair.low) && is_there(pair.high) &&
           physics.WereBodiesInContact(slots[pair.low].body->GetID(), slots[pair.high].body->GetID());
}

void System::find_bodies(const Triple &min, const Triple &max, bool with_dynamic, rust::Vec<Placed> &found) const {
    visit_bodies(AABox(vector_of(min), vector_of(max)), EMotionType::Static,
                 with_dynamic ? EMotionType::Dynamic : EMotionType::Kinematic,
                 [&](const Body &body) { found.push_back(placed(body)); });
}

float System::cast_ray(const Triple &origin, const Triple &direction, float reach) const {
    RayCastResult hit;
    const RRayCast ray(vector_of(origin), vector_of(direction) * reach);
    const bool is_hit =
        physics.GetNarrowPhaseQueryNoLock().CastRay(ray, hit, LayerRange(EMotionType::Static, EMotionType::Dynamic));
    return is_hit ? hit.mFraction * reach : INFINITY;
}

void System::set_pose(uint64_t id, const Pose &pose, Waking waking) {
    Body *body = find(id);
    if (body == nullptr) {
        return;
    }
    if (waking == Waking::Touched) {
        disturb_those_touching(*body);
    }
    bodies().SetPositionAndRotation(body->GetID(), vector_of(pose.position), quat_of(pose.rotation),
                                    EActivation::DontActivate);
    if (body->IsDynamic()) {
        disturb(*body);
    } else if (waking == Waking::Touched) {
        disturb_those_touching(*body);
    }
}

void System::set_velocity(uint64_t id, const Velocity &velocity) {
    if (Body *body = find(id); body != nullptr && !body->IsStatic()) {
        body->SetLinearVelocity(vector_of(velocity.linear));
        body->SetAngularVelocity(vector_of(velocity.angular));
        set_awake(id, should_be_awake(*body));
    }
}

void System::set_awake(uint64_t id, bool is_awake) {
    Body *body = find(id);
    if (body == nullptr || body->IsStatic()) {
        return;
    }
    if (is_awake) {
        bodies().ActivateBody(body->GetID());
    } else {
        bodies().DeactivateBody(body->GetID());
        body->GetMotionProperties()->ResetMotion();
    }
}

void System::add_force(uint64_t id, const Triple &force, const Triple &torque) {
    if (Body *body = find(id); body != nullptr && body->IsDynamic() && body->IsActive()) {
        body->AddForce(vector_of(force));
        body->AddTorque(vector_of(torque));
    }
}

void System::add_impulse(uint64_t id, const Triple &impulse, const Triple &point, const Triple &angular) {
    if (Body *body = find(id); body != nullptr && body->IsDynamic() && body->IsActive()) {
        body->AddImpulse(vector_of(impulse), vector_of(point));
        body->AddAngularImpulse(vector_of(angular));
    }
}

Triple System::gravity() const { return plain(physics.GetGravity()); }

void System::set_gravity(const Triple &gravity) {
    physics.SetGravity(vector_of(gravity));
    for (const uint32_t index : movers) {
        if (slots[index].body->IsDynamic()) {
            bodies().ActivateBody(slots[index].body->GetID());
        }
    }
}

} // namespace hullpack
