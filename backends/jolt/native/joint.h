// One of the world's joints as a constraint in Jolt's solver. src/joint/ has the mathematics.

#pragma once

#include "values.h"

#include <Jolt/Physics/Constraints/TwoBodyConstraint.h>

namespace hullpack {

constexpr uint64_t FIXED_WORLD = UINT64_MAX;

class Joint final : public TwoBodyConstraint {
  public:
    Joint(const IdPair &ids, rust::Box<JointSolver> solver)
        : TwoBodyConstraint(Body::sFixedToWorld, Body::sFixedToWorld, Settings()), ids(ids), solver(std::move(solver)) {
    }

    // It rests while either body is null.
    void attach(Body *first, Body *second) {
        SetEnabled(first != nullptr && second != nullptr);
        mBody1 = GetEnabled() ? first : &Body::sFixedToWorld;
        mBody2 = GetEnabled() ? second : &Body::sFixedToWorld;
    }

    void SetupVelocityConstraint(float seconds) override { solver->set_up(ends(), seconds); }

    void WarmStartVelocityConstraint(float ratio) override {
        auto velocities = read_velocities();
        solver->warm_start(velocities, ratio);
        write_velocities(velocities);
    }

    bool SolveVelocityConstraint(float /*seconds*/) override {
        auto velocities = read_velocities();
        const bool has_pushed = solver->solve(velocities);
        write_velocities(velocities);
        return has_pushed;
    }

    bool SolvePositionConstraint(float /*seconds*/, float /*baumgarte*/) override {
        std::array<Velocity, 2> steps{};
        const bool has_moved = solver->correct(ends(), steps);
        for (const auto &[body, step] : {std::pair(mBody1, steps[0]), std::pair(mBody2, steps[1])}) {
            if (has_moved && body->IsDynamic()) {
                body->AddPositionStep(vector_of(step.linear));
                body->AddRotationStep(vector_of(step.angular));
            }
        }
        return has_moved;
    }

    // The rest serves Jolt's tools and its serialisation, which see no joint of ours.
    EConstraintSubType GetSubType() const override { return EConstraintSubType::User1; }
    void NotifyShapeChanged(const BodyID & /*body*/, Vec3Arg /*shift*/) override {}
    void ResetWarmStart() override {}
    Ref<ConstraintSettings> GetConstraintSettings() const override { return new Settings; }
    Mat44 GetConstraintToBody1Matrix() const override { return Mat44::sIdentity(); }
    Mat44 GetConstraintToBody2Matrix() const override { return Mat44::sIdentity(); }
#ifdef JPH_DEBUG_RENDERER
    void DrawConstraint(DebugRenderer * /*renderer*/) const override {}
#endif

    const IdPair ids;
    rust::Box<JointSolver> solver;

  private:
    struct Settings final : TwoBodyConstraintSettings {
        TwoBodyConstraint *Create(Body & /*first*/, Body & /*second*/) const override { return nullptr; }
    };

    static End end_of(const Body &body) {
        End end{{plain(body.GetCenterOfMassPosition()), plain(body.GetRotation())},
                plain(body.GetShape()->GetCenterOfMass()),
                {},
                {}};
        if (body.IsDynamic()) {
            const MotionProperties &motion = *body.GetMotionProperties();
            end.inverse_mass = plain(motion.LockTranslation(Vec3::sReplicate(motion.GetInverseMass())));
            const Mat44 inertia = body.GetInverseInertia();
            for (uint at = 0; at < end.inverse_inertia.size(); ++at) {
                end.inverse_inertia[at] = inertia(at % 3, at / 3);
            }
        }
        return end;
    }

    std::array<End, 2> ends() const { return {end_of(*mBody1), end_of(*mBody2)}; }
    std::array<Velocity, 2> read_velocities() const { return {velocity_of(*mBody1), velocity_of(*mBody2)}; }

    void write_velocities(const std::array<Velocity, 2> &velocities) {
        for (const auto &[body, velocity] : {std::pair(mBody1, velocities[0]), std::pair(mBody2, velocities[1])}) {
            if (body->IsDynamic()) {
                body->SetLinearVelocity(vector_of(velocity.linear));
                body->SetAngularVelocity(vector_of(velocity.angular));
            }
        }
    }
};

} // namespace hullpack
