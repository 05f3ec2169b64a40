// A world that is stepped, on one thread. This is part of shim.cpp, so that Jolt is optimised together with all of it.

#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Physics/StateRecorder.h>
#include <Jolt/Physics/Vehicle/VehicleConstraint.h>

// Jolt's own recorder goes through a `stringstream`. A game that rolls back would use a buffer like this.
struct Buffer final : StateRecorder {
    Array<uint8> bytes;
    size_t read = 0;

    void WriteBytes(const void *data, size_t count) override {
        const size_t end = bytes.size();
        if (bytes.capacity() < end + count)
            bytes.reserve(2 * (end + count));
        bytes.resize(end + count);
        memcpy(bytes.data() + end, data, count);
    }
    void ReadBytes(void *data, size_t count) override { memcpy(data, bytes.data() + read, count), read += count; }
    bool IsEOF() const override { return read > bytes.size(); }
    bool IsFailed() const override { return false; }
};

struct OnlyMovers final : StateRecorderFilter {
    bool ShouldSaveBody(const Body &body) const override { return !body.IsStatic(); }
};

// That of hullpack's default material.
constexpr float FRICTION = 0.6f;

struct Arena {
    World world;
    TempAllocatorImpl scratch{32 << 20};
    JobSystemSingleThreaded jobs{cMaxPhysicsJobs};
    Array<BodyID> props;
    Buffer saved;
    Array<Ref<VehicleConstraint>> vehicles;
    bool is_careful = false;
};

#pragma GCC visibility push(default)
extern "C" {

Arena *jolt_arena(const Shape *const *shapes, const Placed *placements, size_t count) {
    auto *arena = new Arena{World(shapes, placements, count, 1024)};
    for (BodyID body : arena->world.bodies)
        arena->world.system.GetBodyInterfaceNoLock().SetFriction(body, FRICTION);
    arena->world.system.OptimizeBroadPhase();
    return arena;
}

void jolt_arena_free(Arena *arena) { delete arena; }

World *jolt_arena_world(Arena *arena) { return &arena->world; }

void jolt_arena_add_props(Arena *arena, const Shape *const *shapes, const Placed *placements, size_t count) {
    for (size_t i = 0; i < count; ++i) {
        const Placed &placed = placements[i];
        BodyCreationSettings settings(shapes[placed.piece], RVec3(placed.position), placed.rotation,
                                      EMotionType::Dynamic, 1);
        arena->props.push_back(
            arena->world.system.GetBodyInterfaceNoLock().CreateAndAddBody(settings, EActivation::Activate));
    }
}

// Turns on what comes nearest to hullpack's promises: two-sided triangles, and for later props, edge fixing and sweeps.
void jolt_arena_take_care(Arena *arena) {
    arena->is_careful = true;
    arena->world.system.SetSimCollideBodyVsBody([](const Body &a, const Body &b, Mat44Arg at_a, Mat44Arg at_b,
                                                   CollideShapeSettings &settings, CollideShapeCollector &collector,
                                                   const ShapeFilter &filter) {
        settings.mBackFaceMode = EBackFaceMode::CollideWithBackFaces;
        PhysicsSystem::sDefaultSimCollideBodyVsBody(a, b, at_a, at_b, settings, collector, filter);
    });
}

// With hullpack's default friction, and like its bodies without damping.
void jolt_arena_throw(Arena *arena, const Shape *const *shapes, const Placed *placed, const Float3 (*velocity)[2]) {
    BodyCreationSettings settings(shapes[placed->piece], RVec3(placed->position), placed->rotation,
                                  EMotionType::Dynamic, 1);
    settings.mFriction = FRICTION;
    settings.mLinearDamping = settings.mAngularDamping = 0;
    settings.mEnhancedInternalEdgeRemoval = settings.mApplyGyroscopicForce = arena->is_careful;
    settings.mMotionQuality = arena->is_careful ? EMotionQuality::LinearCast : EMotionQuality::Discrete;
    settings.mLinearVelocity = Vec3((*velocity)[0]);
    settings.mAngularVelocity = Vec3((*velocity)[1]);
    arena->props.push_back(
        arena->world.system.GetBodyInterfaceNoLock().CreateAndAddBody(settings, EActivation::Activate));
}

void jolt_arena_remove_prop(Arena *arena) {
    arena->world.system.GetBodyInterfaceNoLock().RemoveBody(arena->props.back());
    arena->world.system.GetBodyInterfaceNoLock().DestroyBody(arena->props.back());
    arena->props.pop_back();
}

void jolt_arena_places(const Arena *arena, Float3 *places) {
    for (BodyID prop : arena->props)
        arena->world.system.GetBodyInterfaceNoLock().GetPosition(prop).StoreFloat3(places++);
}

void jolt_arena_kick(Arena *arena, size_t prop, const Float3 *velocity) {
    arena->world.system.GetBodyInterfaceNoLock().SetLinearVelocity(arena->props[prop], Vec3(*velocity));
}

void jolt_arena_step(Arena *arena, float seconds) {
    arena->world.system.Update(seconds, 1, &arena->scratch, &arena->jobs);
}

void jolt_arena_save(Arena *arena) {
    const OnlyMovers filter;
    arena->saved.bytes.clear();
    arena->world.system.SaveState(arena->saved, EStateRecorderState::All, &filter);
    for (const auto &character : arena->world.characters)
        character->SaveState(arena->saved);
}

bool jolt_arena_restore(Arena *arena) {
    arena->saved.read = 0;
    if (!arena->world.system.RestoreState(arena->saved))
        return false;
    for (const auto &character : arena->world.characters)
        character->RestoreState(arena->saved);
    return arena->saved.read == arena->saved.bytes.size();
}

} // extern "C"
#pragma GCC visibility pop
