// A system's table of joints.

#include "joint.h"

namespace hullpack {

void System::attach(Joint &joint) {
    const auto body_of = [&](uint64_t id) { return id == FIXED_WORLD ? &Body::sFixedToWorld : find(id); };
    joint.attach(body_of(joint.ids[0]), body_of(joint.ids[1]));
}

void System::put_joint(uint64_t id, const IdPair &ends, rust::Box<JointSolver> solver, Waking waking) {
    remove_joint(id, waking);
    const auto fits = [&](uint64_t end) {
        return end == FIXED_WORLD || static_cast<uint32_t>(end) < physics.GetMaxBodies();
    };
    if (!fits(ends[0]) || !fits(ends[1])) {
        return;
    }
    auto *joint = new Joint(ends, std::move(solver));
    joints[id] = joint;
    // Jolt would otherwise solve them in an order that depends on what was removed before.
    joint->SetConstraintPriority(static_cast<uint32_t>(id));
    physics.AddConstraint(joint);
    attach(*joint);
    for (const uint64_t end : ends) {
        if (const auto index = static_cast<uint32_t>(end); end != FIXED_WORLD) {
            slots.resize(std::max(slots.size(), size_t{index} + 1));
            slots[index].joints.push_back(joint);
        }
        if (Body *body = find(end); body != nullptr && body->IsDynamic() && waking == Waking::Touched) {
            disturb(*body);
        }
    }
}

void System::remove_joint(uint64_t id, Waking waking) {
    const auto found = joints.find(id);
    if (found == joints.end()) {
        return;
    }
    auto *joint = static_cast<Joint *>(found->second.GetPtr());
    for (const uint64_t end : joint->ids) {
        if (end != FIXED_WORLD) {
            auto &own = slots[static_cast<uint32_t>(end)].joints;
            own.erase(std::remove(own.begin(), own.end(), joint), own.end());
        }
        if (Body *body = find(end); body != nullptr && body->IsDynamic() && waking == Waking::Touched) {
            disturb(*body);
        }
    }
    physics.RemoveConstraint(joint);
    joints.erase(found);
}

const JointSolver *System::joint(uint64_t id) const {
    const auto found = joints.find(id);
    return found == joints.end() ? nullptr : &*static_cast<const Joint *>(found->second.GetPtr())->solver;
}

} // namespace hullpack
