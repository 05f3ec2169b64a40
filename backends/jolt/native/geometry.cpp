// A list of leaves as one of Jolt's shapes, and the way back.
//
//     [offset centre of mass] - [compound] - [rotated and translated] - [scaled] - leaf
//
// Each link in brackets is left out where it would change nothing. No scale is ever above a rotation, so Jolt accepts
// every stretch and mirror. A leaf has its rotation to itself, because a compound stores only three numbers of it, and
// near a half turn those are off by a third of a milliradian.

#include "polytope.h"

#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/CylinderShape.h>
#include <Jolt/Physics/Collision/Shape/EmptyShape.h>
#include <Jolt/Physics/Collision/Shape/HeightFieldShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/Shape/OffsetCenterOfMassShape.h>
#include <Jolt/Physics/Collision/Shape/PlaneShape.h>
#include <Jolt/Physics/Collision/Shape/RotatedTranslatedShape.h>
#include <Jolt/Physics/Collision/Shape/ScaledShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Collision/Shape/StaticCompoundShape.h>
#include <Jolt/Physics/Collision/Shape/TaperedCapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/TaperedCylinderShape.h>
#include <Jolt/Physics/Collision/Shape/TriangleShape.h>

namespace hullpack {
namespace {

// In metres. Overlaps within it need no EPA. Faces are still clipped at their full size, so corners act as sharp ones.
constexpr float ROUNDING = 0.02f;
// Stands for the radius of a tip, which Jolt wants above zero.
constexpr float POINTED = 1e-30f;
// As far as any coordinate goes.
constexpr float PLANE_EXTENT = 1e7f;

// `Create` would swap some shapes for simpler ones, which could then not be read back as what they are.
template <class Made, class Settings> Shape::ShapeResult make(const Settings &settings) {
    Shape::ShapeResult result;
    const Ref<Shape> keeper = new Made(settings, result);
    return result;
}

Shape::ShapeResult make_primitive(const Leaf &leaf, bool is_rounded) {
    const auto &n = leaf.numbers;
    const Vec3 first(n[0], n[1], n[2]);
    const auto rounding = [&](float least) { return is_rounded ? std::min(ROUNDING, least / 4) : 0.0f; };
    switch (leaf.kind) {
    case Kind::Sphere:
        return make<SphereShape>(SphereShapeSettings(n[0]));
    case Kind::Box:
        return make<BoxShape>(BoxShapeSettings(first, rounding(first.ReduceMin())));
    case Kind::Capsule:
        return make<CapsuleShape>(CapsuleShapeSettings(n[1], n[0]));
    case Kind::TaperedCapsule:
        return make<TaperedCapsuleShape>(
            TaperedCapsuleShapeSettings(n[2], std::max(n[0], POINTED), std::max(n[1], POINTED)));
    case Kind::Cylinder:
        return make<CylinderShape>(CylinderShapeSettings(n[1], n[0], rounding(std::min(n[0], n[1]))));
    case Kind::TaperedCylinder:
        return make<TaperedCylinderShape>(TaperedCylinderShapeSettings(n[2], n[0], n[1], rounding(first.ReduceMin())));
    case Kind::Triangle:
        return make<TriangleShape>(TriangleShapeSettings(first, Vec3(n[3], n[4], n[5]), Vec3(n[6], n[7], n[8])));
    default:
        return make<PlaneShape>(PlaneShapeSettings(Plane(first, 0), nullptr, PLANE_EXTENT));
    }
}

void read_numbers(const Shape *shape, Leaf &leaf) {
    const auto set = [&](Kind kind, std::initializer_list<Triple> triples) {
        leaf.kind = kind;
        auto *next = leaf.numbers.data();
        for (const Triple &triple : triples) {
            next = std::copy(triple.begin(), triple.end(), next);
        }
    };
    const auto radius = [](float held) { return held == POINTED ? 0.0f : held; };
    switch (shape->GetSubType()) {
    case EShapeSubType::Sphere:
        return set(Kind::Sphere, {{as<SphereShape>(shape).GetRadius()}});
    case EShapeSubType::Box:
        return set(Kind::Box, {plain(as<BoxShape>(shape).GetHalfExtent())});
    case EShapeSubType::Capsule:
        return set(Kind::Capsule,
                   {{as<CapsuleShape>(shape).GetRadius(), as<CapsuleShape>(shape).GetHalfHeightOfCylinder()}});
    case EShapeSubType::TaperedCapsule: {
        const auto &it = as<TaperedCapsuleShape>(shape);
        return set(Kind::TaperedCapsule,
                   {{radius(it.GetTopRadius()), radius(it.GetBottomRadius()), it.GetHalfHeight()}});
    }
    case EShapeSubType::Cylinder:
        return set(Kind::Cylinder, {{as<CylinderShape>(shape).GetRadius(), as<CylinderShape>(shape).GetHalfHeight()}});
    case EShapeSubType::TaperedCylinder: {
        const auto &it = as<TaperedCylinderShape>(shape);
        return set(Kind::TaperedCylinder, {{it.GetTopRadius(), it.GetBottomRadius(), it.GetHalfHeight()}});
    }
    case EShapeSubType::Triangle: {
        const auto &it = as<TriangleShape>(shape);
        return set(Kind::Triangle, {plain(it.GetVertex1()), plain(it.GetVertex2()), plain(it.GetVertex3())});
    }
    case EShapeSubType::Plane:
        return set(Kind::Plane, {plain(as<PlaneShape>(shape).GetPlane().GetNormal())});
    default: {
        AABox box = shape->GetLocalBounds();
        box.Translate(shape->GetCenterOfMass());
        if (shape->GetSubType() == EShapeSubType::HeightField) {
            // It is centred on the origin, and what lies beyond is the holes that make it square.
            box.mMax = Vec3::sMin(box.mMax, Vec3(-box.mMin.GetX(), FLT_MAX, -box.mMin.GetZ()));
        }
        leaf.artifact = shape->GetUserData();
        return set(Kind::Cooked, {plain(box.mMin), plain(box.mMax)});
    }
    }
}

// `shift` is where its compound has it.
Leaf read_leaf(const Shape *shape, Vec3Arg shift) {
    Leaf leaf{Kind::Cooked, {}, {plain(shift), plain(Quat::sIdentity())}, {1, 1, 1}, 0};
    if (shape->GetSubType() == EShapeSubType::RotatedTranslated) {
        const auto &placed = as<RotatedTranslatedShape>(shape);
        leaf.pose = {plain(shift + placed.GetPosition()), plain(placed.GetRotation())};
        shape = placed.GetInnerShape();
    }
    if (shape->GetSubType() == EShapeSubType::Scaled) {
        leaf.scale = plain(as<ScaledShape>(shape).GetScale());
        shape = as<ScaledShape>(shape).GetInnerShape();
    }
    read_numbers(shape, leaf);
    return leaf;
}

} // namespace

std::unique_ptr<GeometryBuilder> new_geometry_builder(bool is_dynamic) {
    return std::make_unique<GeometryBuilder>(is_dynamic);
}

void GeometryBuilder::add_primitive(const Leaf &leaf, const Label &label) {
    const Shape::ShapeResult made = make_primitive(leaf, is_dynamic);
    if (made.IsValid()) {
        add(made.Get(), leaf, label, 0);
    } else {
        fault = made.GetError();
    }
}

void GeometryBuilder::add_cooked(const Cooked &cooked, const Leaf &leaf, const Label &label) {
    add(cooked.shape, leaf, label, cooked.cells_in_row);
}

void GeometryBuilder::add(const Shape *shape, const Leaf &leaf, const Label &label, uint32_t cells_in_row) {
    const Vec3 position = vector_of(leaf.pose.position), scale = vector_of(leaf.scale);
    const Quat rotation = quat_of(leaf.pose.rotation);
    std::shared_ptr<const Polytope> polytope = is_dynamic ? Polytope::of(*shape, scale) : nullptr;
    const Mat44 rigid = Mat44::sRotationTranslation(rotation, position).PreTranslated(scale * shape->GetCenterOfMass());
    const Vec3 stretch = polytope != nullptr ? Vec3::sOne() : scale;
    entries.push_back({label, shape, cells_in_row, std::move(polytope), rigid.PreScaled(stretch),
                       rigid.InversedRotationTranslation().PostScaled(stretch.Reciprocal())});

    RefConst<Shape> whole = shape;
    if (scale != Vec3::sOne()) {
        whole = new ScaledShape(whole, scale);
    }
    if (position != Vec3::sZero() || rotation != Quat::sIdentity()) {
        whole = new RotatedTranslatedShape(position, rotation, whole);
    }
    leaves.push_back(whole);
}

std::shared_ptr<Geometry> GeometryBuilder::finish(rust::String &error) {
    auto geometry = std::make_shared<Geometry>();
    if (leaves.size() < 2) {
        geometry->shape = leaves.empty() ? new EmptyShape : leaves[0].GetPtr();
    } else {
        StaticCompoundShapeSettings compound;
        for (const Shape *leaf : leaves) {
            compound.AddShape(Vec3::sZero(), Quat::sIdentity(), leaf);
        }
        if (const Shape::ShapeResult made = compound.Create(); made.IsValid()) {
            geometry->shape = made.Get();
        } else {
            fault = made.GetError();
        }
    }
    for (const Geometry::Entry &entry : entries) {
        geometry->is_all_polytopes &= entry.polytope != nullptr;
        geometry->is_all_meshes &= entry.shape->GetSubType() == EShapeSubType::Mesh;
    }
    geometry->entries = std::exchange(entries, {});
    leaves.clear();
    error = rust::String::lossy(fault.c_str());
    return fault.empty() ? geometry : nullptr;
}

std::pair<const Geometry::Entry *, uint32_t> Geometry::resolve(SubShapeID id) const {
    SubShapeID rest = id;
    const Entry &entry = entries[entries.size() == 1 ? 0 : as<CompoundShape>(shape).GetSubShapeIndexFromID(id, rest)];
    uint32_t triangle = 0;
    if (entry.shape->GetSubType() == EShapeSubType::Mesh) {
        triangle = as<MeshShape>(entry.shape).GetTriangleUserData(rest);
    } else if (entry.shape->GetSubType() == EShapeSubType::HeightField) {
        uint x = 0, z = 0, half = 0;
        as<HeightFieldShape>(entry.shape).GetSubShapeCoordinates(rest, x, z, half);
        triangle = 2 * (z * entry.cells_in_row + x) + half;
    }
    return {&entry, entry.label.first_id + triangle * entry.label.id_stride};
}

void System::read_shape(uint64_t id, rust::Vec<Leaf> &leaves, rust::Vec<Filter> &filters) const {
    const Body *body = find(id);
    if (body == nullptr) {
        return;
    }
    const Shape *shape = body->GetShape();
    if (shape->GetSubType() == EShapeSubType::OffsetCenterOfMass) {
        shape = as<OffsetCenterOfMassShape>(shape).GetInnerShape();
    }
    if (shape->GetType() == EShapeType::Compound) {
        for (const CompoundShape::SubShape &child : as<CompoundShape>(shape).GetSubShapes()) {
            const Vec3 shift = child.GetPositionCOM() + shape->GetCenterOfMass() - child.mShape->GetCenterOfMass();
            leaves.push_back(read_leaf(child.mShape, shift));
        }
    } else if (shape->GetType() != EShapeType::Empty) {
        leaves.push_back(read_leaf(shape, Vec3::sZero()));
    }

    for (const Filter &filter : slot_of(*body).filters) {
        filters.push_back(filter);
    }
    if (filters.empty()) {
        filters.push_back({body->GetCollisionGroup().GetGroupID(), body->GetCollisionGroup().GetSubGroupID()});
    }
}

} // namespace hullpack
