// A step, and saving what steps change.

#include "joint.h"

#include <Jolt/Physics/Collision/BroadPhase/BroadPhase.h>

namespace hullpack {
namespace {

// Each batch of bodies deepens the broad phase's tree, and a step rebuilds only the tree of one layer.
constexpr uint32_t MOST_BATCHES = 64;
// Jolt moves a body by the velocity that it has after a step, and Rapier by the mean of those after four substeps. That
// mean is behind by this share of what the step adds.
constexpr float LAG = 3.0f / 8;

} // namespace

System::Before System::before_of(Body &body) {
    const MotionProperties &motion = *body.GetMotionProperties();
    const AABox &box = body.GetWorldSpaceBounds();
    const float reach =
        Vec3::sMax(box.mMax - body.GetCenterOfMassPosition(), body.GetCenterOfMassPosition() - box.mMin).Length();
    const float top_speed = motion.GetLinearVelocity().Length() + motion.GetAngularVelocity().Length() * reach;
    return {&body,
            box,
            body.GetCenterOfMassPosition(),
            motion.GetLinearVelocity(),
            motion.GetAngularVelocity(),
            motion.GetAccumulatedForce(),
            motion.GetAccumulatedTorque(),
            body.GetRotation(),
            motion.GetLinearDamping(),
            motion.GetAngularDamping(),
            top_speed};
}

void System::OnBodyActivated(const BodyID &id, uint64 /*user_data*/) {
    if (hooks != nullptr) {
        const std::lock_guard lock(mutex);
        woken.push_back(before_of(*slots[id.GetIndex()].body));
    }
}

const System::Before *System::before_step(const Body &body) const {
    return !body.IsStatic() && body.GetIndexInActiveBodiesInternal() < awake.size()
               ? &awake[body.GetIndexInActiveBodiesInternal()]
               : nullptr;
}

bool System::step(float step_seconds, const Hooks &step_hooks, Outcome &step_outcome) {
    if (added_batches > MOST_BATCHES) {
        physics.OptimizeBroadPhase();
        added_bodies = added_batches = 0;
    }
    for (const BodyID id : stale) {
        bodies().InvalidateContactCache(id);
    }
    stale.clear();

    awake.clear();
    woken.clear();
    const BodyID *active = physics.GetActiveBodiesUnsafe(EBodyType::RigidBody);
    for (uint at = 0; at < physics.GetNumActiveBodies(EBodyType::RigidBody); ++at) {
        const Before &before = awake.emplace_back(before_of(*slots[active[at].GetIndex()].body));
        // Jolt multiplies a velocity by 1 - rate * time, which stops a body dead at a high rate. This makes it divide
        // by 1 + rate * time, as Rapier does.
        MotionProperties &motion = *before.body->GetMotionProperties();
        motion.SetLinearDamping(before.linear_damping / (1 + before.linear_damping * step_seconds));
        motion.SetAngularDamping(before.angular_damping / (1 + before.angular_damping * step_seconds));
        // Jolt alone would put to sleep what rocks quickly by a centimetre or two.
        if (before.top_speed >= SLEEP_SPEED) {
            motion.ResetSleepTestTimer();
        }
    }

    if (has_contact.size() < awake.size()) {
        has_contact = std::vector<std::atomic<bool>>(2 * awake.size());
    }
    std::for_each_n(has_contact.begin(), awake.size(),
                    [](auto &flag) { flag.store(false, std::memory_order_relaxed); });

    hooks = &step_hooks;
    outcome = &step_outcome;
    seconds = step_seconds;
    const bool had_room = physics.Update(seconds, 1, &scratch, &jobs) == EPhysicsUpdateError::None;
    hooks = nullptr;
    outcome = nullptr;
    straighten_flights();

    awake.insert(awake.end(), woken.begin(), woken.end());
    for (const Before &before : awake) {
        before.body->GetMotionProperties()->SetLinearDamping(before.linear_damping);
        before.body->GetMotionProperties()->SetAngularDamping(before.angular_damping);
    }
    list_travels(step_outcome.travels);
    if (!had_room) {
        take_back_step();
    }
    return had_room;
}

// In the order of their slots, since Jolt's own depends on its threads. A bit for each slot does that without a sort.
void System::list_travels(rust::Vec<Travel> &travels) {
    has_travelled.assign(slots.size() / 32 + 1, 0);
    for (const Before &before : awake) {
        const uint32_t index = before.body->GetID().GetIndex();
        has_travelled[index / 32] |= 1U << index % 32;
        slots[index].before = &before;
    }
    travels.reserve(awake.size());
    for (size_t word = 0; word < has_travelled.size(); ++word) {
        for (uint32_t bits = has_travelled[word]; bits != 0; bits &= bits - 1) {
            const Before &before = *slots[32 * word + CountTrailingZeros(bits)].before;
            const Body &body = *before.body;
            const Pose from{plain(before.position()), plain(before.rotation)};
            travels.push_back({body.GetUserData(), from, pose_of(body), velocity_of(body)});
        }
    }
}

// Gives a body that nothing holds the path that it has on Rapier. A thrown one would be 6 cm lower after each second,
// and a vehicle's path would depend on the tick rate.
void System::straighten_flights() {
    flying.clear();
    for (size_t at = 0; at < awake.size(); ++at) {
        Body &body = *awake[at].body;
        if (body.IsDynamic() && body.IsActive() && !has_contact[at] && slot_of(body).joints.empty()) {
            // The broad phase holds it by a box around where it was and where Jolt has put it.
            AABox held = body.GetWorldSpaceBounds();
            held.Encapsulate(awake[at].box);
            body.SubPositionStep((body.GetLinearVelocity() - awake[at].linear) * (LAG * seconds));
            // Precession alone would turn it by next to nothing, and yet out of that box.
            if (awake[at].torque != Vec3::sZero() || awake[at].angular_damping > 0) {
                body.SubRotationStep((body.GetAngularVelocity() - awake[at].angular) * (LAG * seconds));
            }
            body.CalculateWorldSpaceBoundsInternal();
            if (!held.Contains(body.GetWorldSpaceBounds())) {
                flying.push_back(body.GetID());
            }
        }
    }
    // Jolt's own way to move a body would also restart its wait for sleep.
    auto &broad_phase = const_cast<BroadPhase &>(static_cast<const BroadPhase &>(physics.GetBroadPhaseQuery()));
    broad_phase.NotifyBodiesAABBChanged(flying.data(), static_cast<int>(flying.size()));
}

void System::take_back_step() {
    for (const Before &before : awake) {
        Body &body = *before.body;
        bodies().SetPositionAndRotation(body.GetID(), before.position(), before.rotation, EActivation::Activate);
        body.SetLinearVelocity(before.linear);
        body.SetAngularVelocity(before.angular);
        if (body.IsDynamic()) {
            body.AddForce(before.force);
            body.AddTorque(before.torque);
        }
        stale.push_back(body.GetID());
    }
}

// Jolt's own way to save bodies visits the static ones too.
rust::Vec<uint8_t> System::save() const {
    Bytes bytes;
    physics.SaveState(bytes, EStateRecorderState::Global | EStateRecorderState::Contacts);
    bytes.Write(movers.size());
    for (const uint32_t index : movers) {
        physics.SaveBodyState(*slots[index].body, bytes);
    }
    for (const auto &[id, joint] : joints) {
        const rust::Slice<const double> memory = static_cast<const Joint &>(*joint).solver->memory();
        bytes.WriteBytes(memory.data(), memory.size() * sizeof(double));
    }
    bytes.Write(stale.size());
    for (const BodyID id : stale) {
        bytes.Write(id);
    }
    return bytes.finish();
}

bool System::restore(rust::Slice<const uint8_t> state) {
    Bytes bytes(state);
    size_t count = 0;
    if (!physics.RestoreState(bytes)) {
        return false;
    }
    bytes.Read(count);
    if (count != movers.size()) {
        return false;
    }
    for (const uint32_t index : movers) {
        physics.RestoreBodyState(*slots[index].body, bytes);
    }
    for (const auto &[id, joint] : joints) {
        const rust::Slice<double> memory = static_cast<Joint &>(*joint).solver->recall();
        bytes.ReadBytes(memory.data(), memory.size() * sizeof(double));
    }
    bytes.Read(count);
    stale.clear();
    for (BodyID id; stale.size() < count && !bytes.IsFailed(); stale.push_back(id)) {
        bytes.Read(id);
    }
    return !bytes.IsFailed();
}

} // namespace hullpack
