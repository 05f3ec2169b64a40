// The C++ side of src/native.rs, which documents what Rust calls.

#pragma once

// Jolt wants this one first.
#include <Jolt/Jolt.h>

#include <Jolt/Core/JobSystemThreadPool.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyActivationListener.h>
#include <Jolt/Physics/Collision/CollideShape.h>
#include <Jolt/Physics/Collision/Shape/Shape.h>
#include <Jolt/Physics/PhysicsSystem.h>

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <vector>

#include "rust/cxx.h"

namespace hullpack {
class Cooked;
class Geometry;
class GeometryBuilder;
class Manifolds;
class Polytope;
class System;
} // namespace hullpack

#include "hullpack-jolt/src/native.rs.h"

namespace hullpack {

using Triple = std::array<float, 3>;
using IdPair = std::array<uint64_t, 2>;
using SubShapePair = std::array<uint32_t, 2>;

uint64_t version_id();

rust::Vec<uint8_t> cook_hull(rust::Slice<const Triple> points, float convex_radius, rust::String &error);
rust::Vec<uint8_t> cook_mesh(rust::Slice<const Triple> corners, rust::Slice<const uint32_t> sources,
                             rust::String &error);
rust::Vec<uint8_t> cook_height_field(rust::Slice<const float> heights, uint32_t columns,
                                     const std::array<float, 2> &size, rust::String &error);

class Cooked {
  public:
    JPH::RefConst<JPH::Shape> shape;
    // Of a height field: its cells along X, before it was padded to a square.
    uint32_t cells_in_row = 0;
};

std::unique_ptr<Cooked> restore_cooked(rust::Slice<const uint8_t> bytes, uint64_t artifact);

// A body's shape: one leaf, or one compound of leaves.
class Geometry {
  public:
    struct Entry {
        Label label;
        // Without its scale and its pose.
        const JPH::Shape *shape;
        uint32_t cells_in_row;
        // Of a box or a hull in a dynamic body.
        std::shared_ptr<const Polytope> polytope;
        // From the polytope's coordinates, or else from the shape's, to the body's, and back.
        JPH::Mat44 frame, inverse_frame;
    };

    // The entry that one of Jolt's ids leads to, and the world's id of the same place.
    std::pair<const Entry *, uint32_t> resolve(JPH::SubShapeID id) const;
    // Whether both ids are always the root's.
    bool is_simple() const { return entries.size() == 1 && entries[0].label.first_id == UINT32_MAX; }

    JPH::RefConst<JPH::Shape> shape;
    std::vector<Entry> entries;
    bool is_all_polytopes = true, is_all_meshes = true;
};

class GeometryBuilder {
  public:
    explicit GeometryBuilder(bool is_dynamic) : is_dynamic(is_dynamic) {}
    void add_primitive(const Leaf &leaf, const Label &label);
    void add_cooked(const Cooked &cooked, const Leaf &leaf, const Label &label);
    std::shared_ptr<Geometry> finish(rust::String &error);

  private:
    void add(const JPH::Shape *shape, const Leaf &leaf, const Label &label, uint32_t cells_in_row);

    bool is_dynamic;
    JPH::String fault;
    std::vector<JPH::RefConst<JPH::Shape>> leaves;
    std::vector<Geometry::Entry> entries;
};

std::unique_ptr<GeometryBuilder> new_geometry_builder(bool is_dynamic);

// Points on a moving body, each with its gap as a fourth number.
using Patch = JPH::StaticArray<JPH::Vec4, 32>;

// The contacts between a moving body and some scenery, on their way to Jolt.
class Manifolds {
  public:
    void reset(const JPH::Body &mover, const JPH::Body &scenery);
    void add(const SubShapePair &sub_shapes, const Triple &normal, rust::Slice<const Point> points);
    // The normal is the scenery's, in the world. `frame` leads from the points' coordinates to the mover's `frame_of`.
    void add_patch(const SubShapePair &sub_shapes, JPH::Vec3Arg normal, JPH::Mat44Arg frame, const Patch &points);
    void hand_to(JPH::CollideShapeCollector &collector);

  private:
    struct Manifold {
        Manifold(const SubShapePair &sub_shapes, JPH::Vec3Arg normal) : sub_shapes(sub_shapes), normal(normal) {}
        SubShapePair sub_shapes;
        JPH::Vec3 normal;
        Patch points;
    };

    const JPH::Body *mover = nullptr, *scenery = nullptr;
    // Whether those with one normal may become one, since their materials act alike.
    bool may_merge = false;
    std::vector<Manifold> manifolds;
};

class Joint;

class System final : JPH::ContactListener, JPH::BodyActivationListener {
  public:
    System(Capacity capacity, uint32_t threads);
    ~System() override;

    // bodies.cpp
    void put(rust::Slice<const NewBody> bodies, Waking waking);
    void remove(rust::Slice<const uint64_t> bodies, Waking waking);
    bool has(uint64_t id) const { return find(id) != nullptr; }
    void read_settings(uint64_t id, BodySettings &settings) const;
    Pose pose(uint64_t id) const;
    Velocity velocity(uint64_t id) const;
    bool is_awake(uint64_t id) const;
    bool are_touching(SlotPair pair) const;
    void find_bodies(const Triple &min, const Triple &max, bool with_dynamic, rust::Vec<Placed> &found) const;
    float cast_ray(const Triple &origin, const Triple &direction, float reach) const;
    void set_pose(uint64_t id, const Pose &pose, Waking waking);
    void set_velocity(uint64_t id, const Velocity &velocity);
    void set_awake(uint64_t id, bool is_awake);
    void add_force(uint64_t id, const Triple &force, const Triple &torque);
    void add_impulse(uint64_t id, const Triple &impulse, const Triple &point, const Triple &angular);
    Triple gravity() const;
    void set_gravity(const Triple &gravity);

    // geometry.cpp
    void read_shape(uint64_t id, rust::Vec<Leaf> &leaves, rust::Vec<Filter> &filters) const;

    // joints.cpp
    void put_joint(uint64_t id, const IdPair &bodies, rust::Box<JointSolver> solver, Waking waking);
    void remove_joint(uint64_t id, Waking waking);
    const JointSolver *joint(uint64_t id) const;

    // step.cpp
    bool step(float seconds, const Hooks &hooks, Outcome &outcome);
    rust::Vec<uint8_t> save() const;
    bool restore(rust::Slice<const uint8_t> state);

  private:
    struct Before;

    // A body has the same index here, in Jolt and in the world, so that the order in which Jolt solves is the same
    // after a rewind.
    struct Slot {
        JPH::Body *body = nullptr;
        std::shared_ptr<const Geometry> geometry;
        // Only if it has several slices. The body's collision group has their union.
        std::vector<Filter> filters;
        // These outlast the body.
        std::vector<Joint *> joints;
        // Only while the travels of a step are listed.
        const Before *before = nullptr;
        bool is_plain = true;
    };

    // What a step may change of a body that is awake.
    struct Before {
        JPH::Vec3 position() const { return center - rotation * body->GetShape()->GetCenterOfMass(); }

        JPH::Body *body;
        JPH::AABox box;
        JPH::Vec3 center, linear, angular, force, torque;
        JPH::Quat rotation;
        float linear_damping, angular_damping;
        // No point of it was faster.
        float top_speed;
    };

    JPH::Body *find(uint64_t id) const;
    const Slot &slot_of(const JPH::Body &body) const { return slots[body.GetID().GetIndex()]; }
    JPH::BodyInterface &bodies() { return physics.GetBodyInterfaceNoLock(); }
    JPH::Body *create(const NewBody &body);
    void destroy(JPH::Body &body, Waking waking);
    void disturb(JPH::Body &body);
    void disturb_those_touching(const JPH::Body &body);
    // Visits the bodies of the motion types from `first` to `last` that are no triggers.
    template <class Visit>
    void visit_bodies(const JPH::AABox &box, JPH::EMotionType first, JPH::EMotionType last, Visit visit) const;
    void attach(Joint &joint);

    // collide.cpp
    void collide(const JPH::Body &first, const JPH::Body &second, JPH::Mat44Arg at_first, JPH::Mat44Arg at_second,
                 JPH::CollideShapeSettings &settings, JPH::CollideShapeCollector &collector);
    bool collide_polytopes(const JPH::Body &mover, const JPH::Body &scenery, Manifolds &manifolds);
    void collide_in_hullpack(const JPH::Body &mover, const JPH::Body &scenery, Manifolds &manifolds);
    void find_neighbours(const JPH::Body &mover, const JPH::Body &scenery, std::vector<const JPH::Body *> &found);
    bool are_joined(const JPH::Body &a, const JPH::Body &b) const;
    Filter filter_at(const JPH::Body &body, const Geometry::Entry &leaf) const;

    // hits.cpp
    bool collide_in_jolt(const JPH::Body &first, const JPH::Body &second, JPH::Mat44Arg at_first,
                         JPH::Mat44Arg at_second, const JPH::CollideShapeSettings &settings,
                         JPH::CollideShapeCollector &collector) const;

    // listen.cpp
    void OnContactAdded(const JPH::Body &first, const JPH::Body &second, const JPH::ContactManifold &manifold,
                        JPH::ContactSettings &settings) override;
    void OnContactPersisted(const JPH::Body &first, const JPH::Body &second, const JPH::ContactManifold &manifold,
                            JPH::ContactSettings &settings) override;
    void OnContactRemoved(const JPH::SubShapeIDPair &pair) override;
    void report(const JPH::Body &first, const JPH::Body &second, const JPH::ContactManifold &manifold,
                const JPH::ContactSettings &settings);

    // step.cpp
    static Before before_of(JPH::Body &body);
    void OnBodyActivated(const JPH::BodyID &id, JPH::uint64 user_data) override;
    void OnBodyDeactivated(const JPH::BodyID &, JPH::uint64) override {}
    // While contacts are found. It is null for a body that was not awake when the step began.
    const Before *before_step(const JPH::Body &body) const;
    void straighten_flights();
    void list_travels(rust::Vec<Travel> &travels);
    void take_back_step();

    JPH::PhysicsSystem physics;
    JPH::TempAllocatorImplWithMallocFallback scratch;
    JPH::JobSystemThreadPool jobs;
    std::vector<Slot> slots;
    // The slots of the bodies that are not static.
    std::set<uint32_t> movers;
    std::map<uint64_t, JPH::Ref<JPH::Constraint>> joints;
    // The bodies whose contacts the next step must find anew. Jolt's own flag for that is not in its saved state.
    std::vector<JPH::BodyID> stale;
    // Since the broad phase was last rebuilt.
    uint32_t added_bodies = 0, added_batches = 0;

    // These hold during a step. The mutex guards what Jolt's threads append to.
    const Hooks *hooks = nullptr;
    Outcome *outcome = nullptr;
    float seconds = 0;
    // Those that a step woke join the others when it ends.
    std::vector<Before> awake, woken;
    // One for each that was awake when the step began.
    std::vector<std::atomic<bool>> has_contact;
    std::vector<JPH::BodyID> flying;
    // A bit for each slot.
    std::vector<uint32_t> has_travelled;
    std::mutex mutex;
};

std::unique_ptr<System> new_system(Capacity capacity, uint32_t threads);

} // namespace hullpack
