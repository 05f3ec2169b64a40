// Jolt's C++ API, a batch at a time. Its C wrapper copies every result through a callback and has no build quality.

#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/StreamWrapper.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Geometry/ConvexHullBuilder.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Character/CharacterVirtual.h>
#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>
#include <Jolt/Physics/Collision/CollisionDispatch.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/Shape/ScaledShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/RegisterTypes.h>

#include <fstream>

using namespace JPH;

struct Query {
    Float3 origin, direction;
    float length;

    Vec3 start() const { return Vec3(origin); }
    Vec3 travel() const { return Vec3(direction) * length; }
};

struct MeshSettings {
    uint32 triangles_per_leaf;
    bool favor_build_speed;
    bool source_indices;
};

struct Placed {
    Quat rotation;
    Float3 position;
    uint32 piece;
    Float3 scale;
};

struct Walker {
    Float3 position;
    bool is_grounded;
};

// Static bodies are on layer 0, and moving ones on layer 1. Queries and changes go through the interfaces without
// locks.
struct World final : BroadPhaseLayerInterface {
    ObjectVsBroadPhaseLayerFilter all_broad_phase_layers;
    ObjectLayerPairFilter all_layers;
    PhysicsSystem system;
    Array<BodyID> bodies;
    Array<Ref<CharacterVirtual>> characters;

    // `movers` is how many moving bodies it has room for.
    World(const Shape *const *shapes, const Placed *placements, size_t count, uint movers) {
        const uint contacts = max(64u, 16 * movers);
        system.Init(count + movers, 0, contacts, contacts, *this, all_broad_phase_layers, all_layers);
        BodyInterface &all = system.GetBodyInterfaceNoLock();
        for (size_t i = 0; i < count; ++i) {
            const Placed &placed = placements[i];
            const Shape *shape = shapes[placed.piece];
            if (Vec3(placed.scale) != Vec3::sOne())
                shape = new ScaledShape(shape, Vec3(placed.scale));
            BodyCreationSettings settings(shape, RVec3(placed.position), placed.rotation, EMotionType::Static, 0);
            bodies.push_back(all.CreateBody(settings)->GetID());
        }
        Array<BodyID> batch = bodies; // Jolt reorders it.
        all.AddBodiesFinalize(batch.data(), count, all.AddBodiesPrepare(batch.data(), count),
                              EActivation::DontActivate);
    }

    uint GetNumBroadPhaseLayers() const override { return 2; }
    BroadPhaseLayer GetBroadPhaseLayer(ObjectLayer layer) const override { return BroadPhaseLayer(layer); }
};

namespace {

constexpr float MISS = INFINITY;

// Hands one reference to the caller, or null.
const Shape *keep(const Shape::ShapeResult &result) {
    if (!result.IsValid())
        return nullptr;
    result.Get()->AddRef();
    return result.Get();
}

// Sees every contact, and stores none.
struct Deepest final : CollideShapeCollector {
    float depth = -MISS;
    void AddHit(const CollideShapeResult &hit) override { depth = max(depth, hit.mPenetrationDepth); }
};

ShapeCastSettings sweep_settings() {
    ShapeCastSettings settings;
    settings.mBackFaceModeTriangles = EBackFaceMode::CollideWithBackFaces;
    // Treats the capsule as a segment with a radius, which is exact and quicker.
    settings.mUseShrunkenShapeAndConvexRadius = true;
    return settings;
}

} // namespace

#pragma GCC visibility push(default)
extern "C" {

void jolt_start() {
    RegisterDefaultAllocator();
    Factory::sInstance = new Factory;
    RegisterTypes();
}

void jolt_release(const Shape *shape) { shape->Release(); }

// Copies the input, which is not timed.
MeshShapeSettings *jolt_mesh_input(const Float3 *vertices, size_t vertex_count, const uint32 (*triangles)[3],
                                   size_t triangle_count, MeshSettings settings) {
    auto *input = new MeshShapeSettings;
    input->mTriangleVertices.assign(vertices, vertices + vertex_count);
    input->mIndexedTriangles.reserve(triangle_count);
    for (uint32 i = 0; i < triangle_count; ++i)
        input->mIndexedTriangles.emplace_back(triangles[i][0], triangles[i][1], triangles[i][2], 0, i);
    input->mMaxTrianglesPerLeaf = settings.triangles_per_leaf;
    input->mPerTriangleUserData = settings.source_indices;
    if (settings.favor_build_speed)
        input->mBuildQuality = MeshShapeSettings::EBuildQuality::FavorBuildSpeed;
    return input;
}

// Consumes the input. Sanitize is what Jolt's constructors run: without it, one degenerate triangle fails the build.
const Shape *jolt_mesh(MeshShapeSettings *input) {
    Ref<MeshShapeSettings> owned = input;
    owned->Sanitize();
    return keep(owned->Create());
}

const Shape *jolt_hull(const Float3 *points, size_t count) {
    ConvexHullShapeSettings settings;
    settings.mMaxConvexRadius = cDefaultConvexRadius;
    settings.mPoints.reserve(count);
    for (size_t i = 0; i < count; ++i)
        settings.mPoints.emplace_back(points[i]);
    return keep(settings.Create());
}

const Shape *jolt_box(const Float3 *half_extents) { return keep(BoxShapeSettings(Vec3(*half_extents)).Create()); }

const Shape *jolt_sphere(float radius) { return keep(SphereShapeSettings(radius).Create()); }

const Shape *jolt_capsule(float half_height, float radius) {
    return keep(CapsuleShapeSettings(half_height, radius).Create());
}

// Builds only a hull's faces and their planes, which are no shape yet. NaN if it fails.
float jolt_hull_volume(const Float3 *points, size_t count) {
    ConvexHullBuilder::Positions positions;
    positions.reserve(count);
    for (size_t i = 0; i < count; ++i)
        positions.emplace_back(points[i]);
    ConvexHullBuilder builder(positions);
    const char *error;
    const float tolerance = ConvexHullShapeSettings().mHullTolerance;
    if (builder.Initialize(ConvexHullShape::cMaxPointsInHull, tolerance, error) != ConvexHullBuilder::EResult::Success)
        return NAN;
    Vec3 center;
    float volume;
    builder.GetCenterOfMassAndVolume(center, volume);
    return volume;
}

bool jolt_save(const Shape *shape, const char *path) {
    std::ofstream file(path, std::ios::binary);
    StreamOutWrapper stream(file);
    shape->SaveBinaryState(stream);
    return file.flush().good();
}

const Shape *jolt_load(const char *path) {
    std::ifstream file(path, std::ios::binary);
    StreamInWrapper stream(file);
    return keep(Shape::sRestoreFromBinaryState(stream));
}

void jolt_closest_hits(const Shape *mesh, const Query *queries, size_t count, float *answers) {
    for (size_t i = 0; i < count; ++i) {
        RayCastResult hit;
        bool found = mesh->CastRay(RayCast(queries[i].start(), queries[i].travel()), {}, hit);
        answers[i] = found ? hit.mFraction * queries[i].length : MISS;
    }
}

void jolt_any_hits(const Shape *mesh, const Query *queries, size_t count, float *answers) {
    RayCastSettings settings;
    settings.mBackFaceModeTriangles = EBackFaceMode::CollideWithBackFaces;
    for (size_t i = 0; i < count; ++i) {
        AnyHitCollisionCollector<CastRayCollector> any;
        mesh->CastRay(RayCast(queries[i].start(), queries[i].travel()), settings, {}, any);
        answers[i] = any.HadHit() ? 0.0f : MISS;
    }
}

void jolt_sweeps(const Shape *mesh, const Shape *capsule, const Query *queries, size_t count, float *answers) {
    const ShapeCastSettings settings = sweep_settings();
    for (size_t i = 0; i < count; ++i) {
        ClosestHitCollisionCollector<CastShapeCollector> closest;
        ShapeCast cast(capsule, Vec3::sOne(), Mat44::sTranslation(queries[i].start()), queries[i].travel());
        CollisionDispatch::sCastShapeVsShapeLocalSpace(cast, settings, mesh, Vec3::sOne(), {}, Mat44::sIdentity(), {},
                                                       {}, closest);
        answers[i] = closest.HadHit() ? closest.mHit.mFraction * queries[i].length : MISS;
    }
}

void jolt_overlaps(const Shape *mesh, const Shape *sphere, const Query *queries, size_t count, float *answers) {
    CollideShapeSettings settings;
    settings.mBackFaceMode = EBackFaceMode::CollideWithBackFaces;
    for (size_t i = 0; i < count; ++i) {
        Deepest deepest;
        CollisionDispatch::sCollideShapeVsShape(sphere, mesh, Vec3::sOne(), Vec3::sOne(),
                                                Mat44::sTranslation(queries[i].start()), Mat44::sIdentity(), {}, {},
                                                settings, deepest);
        answers[i] = abs(deepest.depth);
    }
}

World *jolt_world(const Shape *const *shapes, const Placed *placements, size_t count) {
    return new World(shapes, placements, count, 0);
}

// The shapes and then the bare placements, which load sooner than a PhysicsScene with its full settings of each body.
bool jolt_save_level(const Shape *const *shapes, size_t shape_count, const Placed *placements, size_t count,
                     const char *path) {
    std::ofstream file(path, std::ios::binary);
    StreamOutWrapper stream(file);
    stream.Write(shape_count);
    stream.Write(count);
    for (size_t i = 0; i < shape_count; ++i)
        shapes[i]->SaveBinaryState(stream);
    stream.WriteBytes(placements, count * sizeof *placements);
    return file.flush().good();
}

World *jolt_load_level(const char *path) {
    std::ifstream file(path, std::ios::binary);
    StreamInWrapper stream(file);
    size_t shape_count = 0, count = 0;
    stream.Read(shape_count);
    stream.Read(count);
    Array<const Shape *> shapes(shape_count);
    for (const Shape *&shape : shapes)
        if (!(shape = keep(Shape::sRestoreFromBinaryState(stream))))
            return nullptr;
    Array<Placed> placements(count);
    stream.ReadBytes(placements.data(), count * sizeof(Placed));
    World *world = stream.IsFailed() ? nullptr : jolt_world(shapes.data(), placements.data(), count);
    for (const Shape *shape : shapes)
        shape->Release();
    return world;
}

void jolt_world_free(World *world) { delete world; }

void jolt_world_optimize(World *world) { world->system.OptimizeBroadPhase(); }

void jolt_world_swap_shapes(World *world, const Shape *const *shapes, const uint32 (*swaps)[2], size_t count) {
    BodyInterface &bodies = world->system.GetBodyInterfaceNoLock();
    for (size_t i = 0; i < count; ++i)
        bodies.SetShape(world->bodies[swaps[i][0]], shapes[swaps[i][1]], false, EActivation::DontActivate);
}

// They have no inner bodies and do not see one another, which spares Jolt work that hullpack does.
void jolt_world_add_characters(World *world, const Shape *capsule, const Float3 *spots, size_t count) {
    CharacterVirtualSettings settings;
    settings.mShape = capsule;
    settings.mShapeOffset = Vec3(0, capsule->GetLocalBounds().mMax.GetY(), 0);
    settings.mSupportingVolume = Plane(Vec3::sAxisY(), -capsule->GetInnerRadius());
    for (size_t i = 0; i < count; ++i)
        world->characters.push_back(
            new CharacterVirtual(&settings, RVec3(spots[i]), Quat::sIdentity(), &world->system));
}

void jolt_world_walk(World *world, const Float3 *wishes, size_t ticks, float tick, Walker *walkers) {
    static TempAllocatorImpl scratch(1 << 20);
    const Vec3 gravity(0, -9.81f, 0);
    const CharacterVirtual::ExtendedUpdateSettings settings;
    auto is_grounded = [](const CharacterVirtual &it) {
        return it.GetGroundState() == CharacterBase::EGroundState::OnGround;
    };
    for (size_t turn = 0; turn < ticks; ++turn)
        for (size_t i = 0; i < world->characters.size(); ++i) {
            CharacterVirtual &character = *world->characters[i];
            float rise = is_grounded(character) ? 0.0f : character.GetLinearVelocity().GetY();
            character.SetLinearVelocity(Vec3(wishes[i]) + Vec3(0, rise, 0) + gravity * tick);
            character.ExtendedUpdate(tick, gravity, settings, {}, {}, {}, {}, scratch);
        }
    for (size_t i = 0; i < world->characters.size(); ++i) {
        world->characters[i]->GetPosition().StoreFloat3(&walkers[i].position);
        walkers[i].is_grounded = is_grounded(*world->characters[i]);
    }
}

void jolt_world_closest_hits(const World *world, const Query *queries, size_t count, float *answers) {
    const NarrowPhaseQuery &scene = world->system.GetNarrowPhaseQueryNoLock();
    for (size_t i = 0; i < count; ++i) {
        RayCastResult hit;
        bool found = scene.CastRay(RRayCast(queries[i].start(), queries[i].travel()), hit);
        answers[i] = found ? hit.mFraction * queries[i].length : MISS;
    }
}

void jolt_world_sweeps(const World *world, const Shape *capsule, const Query *queries, size_t count, float *answers) {
    const NarrowPhaseQuery &scene = world->system.GetNarrowPhaseQueryNoLock();
    const ShapeCastSettings settings = sweep_settings();
    for (size_t i = 0; i < count; ++i) {
        ClosestHitCollisionCollector<CastShapeCollector> closest;
        RShapeCast cast(capsule, Vec3::sOne(), RMat44::sTranslation(queries[i].start()), queries[i].travel());
        scene.CastShape(cast, settings, queries[i].start(), closest);
        answers[i] = closest.HadHit() ? closest.mHit.mFraction * queries[i].length : MISS;
    }
}

} // extern "C"
#pragma GCC visibility pop

#include "arena.inl"
#include "vehicles.inl"
