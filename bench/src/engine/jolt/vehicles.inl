// The car, the tank and the motorcycle of ../vehicles.rs. Each number that is not set here has one default on both
// sides.

#include <Jolt/Physics/Collision/Shape/OffsetCenterOfMassShape.h>
#include <Jolt/Physics/Vehicle/MotorcycleController.h>
#include <Jolt/Physics/Vehicle/TrackedVehicleController.h>

enum class Model : uint32 { Car, Tank, Motorcycle };

struct Pedals {
    float throttle, steer, brake;
    bool is_manual;
    int8_t gear;
};

struct Place {
    Float3 position;
    Float4 rotation;
    Float3 velocity;
};

namespace {

void add_differential(WheeledVehicleControllerSettings &controller, int left, int right, float share, float ratio) {
    VehicleDifferentialSettings differential;
    differential.mLeftWheel = left;
    differential.mRightWheel = right;
    differential.mEngineTorqueRatio = share;
    differential.mDifferentialRatio = ratio;
    controller.mDifferentials.push_back(differential);
}

void design_car(VehicleConstraintSettings &vehicle) {
    for (float z : {1.4f, -1.4f})
        for (float x : {0.9f, -0.9f}) {
            auto *wheel = new WheelSettingsWV;
            wheel->mPosition = Vec3(x, -0.18f, z);
            wheel->mMaxSteerAngle = z > 0 ? DegreesToRadians(30) : 0;
            vehicle.mWheels.push_back(wheel);
        }
    auto *controller = new WheeledVehicleControllerSettings;
    for (int left : {0, 2})
        add_differential(*controller, left, left + 1, 0.5f, 3.42f);
    vehicle.mController = controller;
}

// Jolt gives each track all of its engine's 500 N·m, which is the 1,000 that hullpack shares between them.
void design_tank(VehicleConstraintSettings &vehicle) {
    auto *controller = new TrackedVehicleControllerSettings;
    for (int row = -3; row <= 3; ++row)
        for (uint side : {0, 1}) {
            auto *wheel = new WheelSettingsTV;
            wheel->mPosition = Vec3(side == 0 ? 1.7f : -1.7f, -0.3f, 0.8f * row);
            controller->mTracks[side].mDrivenWheel = side;
            controller->mTracks[side].mWheels.push_back(vehicle.mWheels.size());
            vehicle.mWheels.push_back(wheel);
        }
    vehicle.mController = controller;
}

void design_motorcycle(VehicleConstraintSettings &vehicle) {
    const Vec3 fork(0, -0.8660254f, 0.5f);
    for (bool is_front : {true, false}) {
        auto *wheel = new WheelSettingsWV;
        wheel->mRadius = 0.31f;
        wheel->mWidth = 0.05f;
        wheel->mPosition = is_front ? Vec3(0, -0.67f, 0.75f) - 0.4f * fork : Vec3(0, -0.27f, -0.75f);
        wheel->mMaxSteerAngle = is_front ? DegreesToRadians(30) : 0;
        wheel->mMaxBrakeTorque = is_front ? 400 : 250;
        if (is_front)
            wheel->mSuspensionDirection = fork, wheel->mSteeringAxis = -fork;
        vehicle.mWheels.push_back(wheel);
    }
    auto *controller = new MotorcycleControllerSettings;
    controller->mEngine.mMaxTorque = 150;
    controller->mEngine.mMaxRPM = 10000;
    controller->mTransmission.mGearRatios = {2.27f, 1.63f, 1.3f, 1.09f, 0.96f, 0.88f};
    controller->mTransmission.mShiftUpRPM = 8000;
    controller->mTransmission.mClutchStrength = 2;
    add_differential(*controller, -1, 1, 1, 4.825f);
    vehicle.mController = controller;
}

Quat rotation_of(const Place &place) { return Quat(Vec4::sLoadFloat4(&place.rotation)).Normalized(); }

} // namespace

#pragma GCC visibility push(default)
extern "C" {

void jolt_arena_add_vehicle(Arena *arena, Model model, const Place *place) {
    const struct {
        Float3 half_extents;
        float mass;
        void (*design)(VehicleConstraintSettings &);
    } designs[] = {{{0.9f, 0.2f, 2}, 1500, design_car},
                   {{1.7f, 0.5f, 3.2f}, 4000, design_tank},
                   {{0.2f, 0.3f, 0.9f}, 240, design_motorcycle}};
    const auto &[half_extents, mass, design] = designs[uint32(model)];

    const Shape *shape = new OffsetCenterOfMassShape(new BoxShape(Vec3(half_extents)), Vec3(0, -half_extents.y, 0));
    BodyCreationSettings chassis(shape, RVec3(place->position), rotation_of(*place), EMotionType::Dynamic, 1);
    chassis.mOverrideMassProperties = EOverrideMassProperties::CalculateInertia;
    chassis.mMassPropertiesOverride.mMass = mass;
    chassis.mLinearDamping = chassis.mAngularDamping = 0;
    chassis.mFriction = FRICTION;
    PhysicsSystem &system = arena->world.system;
    Body &body = *system.GetBodyInterfaceNoLock().CreateBody(chassis);
    system.GetBodyInterfaceNoLock().AddBody(body.GetID(), EActivation::Activate);

    VehicleConstraintSettings settings;
    design(settings);
    auto *vehicle = new VehicleConstraint(body, settings);
    vehicle->SetVehicleCollisionTester(new VehicleCollisionTesterCastCylinder(1));
    system.AddConstraint(vehicle);
    system.AddStepListener(vehicle);
    arena->vehicles.push_back(vehicle);
}

void jolt_arena_drive(Arena *arena, size_t index, Model model, Pedals pedals) {
    VehicleConstraint &vehicle = *arena->vehicles[index];
    VehicleTransmission *gearbox;
    if (model == Model::Tank) {
        auto *controller = static_cast<TrackedVehicleController *>(vehicle.GetController());
        controller->SetDriverInput(pedals.throttle, 1, 1 - pedals.steer, pedals.brake);
        gearbox = &controller->GetTransmission();
    } else {
        auto *controller = static_cast<WheeledVehicleController *>(vehicle.GetController());
        controller->SetDriverInput(pedals.throttle, pedals.steer, pedals.brake, 0);
        gearbox = &controller->GetTransmission();
    }
    gearbox->mMode = pedals.is_manual ? ETransmissionMode::Manual : ETransmissionMode::Auto;
    if (pedals.is_manual)
        gearbox->Set(pedals.gear, 1);
    arena->world.system.GetBodyInterfaceNoLock().ActivateBody(vehicle.GetVehicleBody()->GetID());
}

void jolt_arena_tow(Arena *arena, size_t index, const Place *place) {
    arena->world.system.GetBodyInterfaceNoLock().SetPositionRotationAndVelocity(
        arena->vehicles[index]->GetVehicleBody()->GetID(), RVec3(place->position), rotation_of(*place), Vec3::sZero(),
        Vec3::sZero());
}

void jolt_arena_locate(const Arena *arena, size_t index, Place *place) {
    const Body &body = *arena->vehicles[index]->GetVehicleBody();
    body.GetPosition().StoreFloat3(&place->position);
    body.GetRotation().GetXYZW().StoreFloat4(&place->rotation);
    body.GetLinearVelocity().StoreFloat3(&place->velocity);
}

} // extern "C"
#pragma GCC visibility pop
