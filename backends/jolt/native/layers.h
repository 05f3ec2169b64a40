// Which bodies meet. Jolt's layers say how a body moves, and its collision group holds the world's layers.

#pragma once

#include "values.h"

#include <Jolt/Physics/Collision/GroupFilter.h>

namespace hullpack {

// A solid body is on the layer of its motion type. The world finds what enters a trigger, so those meet nothing here.
constexpr ObjectLayer layer_of(EMotionType motion) { return static_cast<ObjectLayer>(motion); }
constexpr ObjectLayer TRIGGERS = layer_of(EMotionType::Dynamic) + 1;

inline bool accept_each_other(Filter a, Filter b) { return (a.layers & b.accepts) != 0 && (b.layers & a.accepts) != 0; }
inline Filter filter_of(const CollisionGroup &group) { return {group.GetGroupID(), group.GetSubGroupID()}; }

class Layers final : public BroadPhaseLayerInterface,
                     public ObjectVsBroadPhaseLayerFilter,
                     public ObjectLayerPairFilter,
                     public GroupFilter {
  public:
    static const Layers &get() {
        // It is never destroyed, since a system may outlive static objects.
        static const Layers *const layers = ::new Layers;
        return *layers;
    }

    uint GetNumBroadPhaseLayers() const override { return TRIGGERS + 1; }
    BroadPhaseLayer GetBroadPhaseLayer(ObjectLayer layer) const override {
        return BroadPhaseLayer(static_cast<uint8>(layer));
    }
    bool ShouldCollide(ObjectLayer a, BroadPhaseLayer b) const override {
        return ShouldCollide(a, ObjectLayer{b.GetValue()});
    }
    bool ShouldCollide(ObjectLayer a, ObjectLayer b) const override {
        return std::max(a, b) == layer_of(EMotionType::Dynamic);
    }
    bool CanCollide(const CollisionGroup &a, const CollisionGroup &b) const override {
        return accept_each_other(filter_of(a), filter_of(b));
    }

  private:
    Layers() { SetEmbedded(); }
};

class LayerRange final : public BroadPhaseLayerFilter {
  public:
    LayerRange(EMotionType first, EMotionType last) : first(layer_of(first)), last(layer_of(last)) {}
    bool ShouldCollide(BroadPhaseLayer layer) const override {
        return first <= layer.GetValue() && layer.GetValue() <= last;
    }

  private:
    ObjectLayer first, last;
};

// The boxes in Jolt's tree are loose, by an amount that depends on when it was rebuilt. So each body's own is tested
// too.
template <class Visit>
void System::visit_bodies(const AABox &box, EMotionType first, EMotionType last, Visit visit) const {
    struct Collector final : CollideShapeBodyCollector {
        Collector(const System &system, const AABox &box, Visit &visit) : system(system), box(box), visit(visit) {}
        void AddHit(const BodyID &id) override {
            Body &body = *system.slots[id.GetIndex()].body;
            if (body.GetWorldSpaceBounds().Overlaps(box)) {
                visit(body);
            }
        }
        const System &system;
        const AABox &box;
        Visit &visit;
    } collector(*this, box, visit);
    physics.GetBroadPhaseQuery().CollideAABox(box, collector, LayerRange(first, last));
}

} // namespace hullpack
