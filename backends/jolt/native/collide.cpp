// Which narrow phase a pair gets, on Jolt's threads.
//
//     boxes and hulls on meshes ---> footing.cpp ---+
//                                                   +--- in doubt about a seam ---> hullpack's own
//     any other pair --------------> hits.cpp ------+

#include "footing.h"
#include "layers.h"

#include <Jolt/Physics/Collision/Shape/CompoundShape.h>

namespace hullpack {
namespace {

// Visits at least the leaves that reach into a box, which is in the body's coordinates.
template <class Visit> void visit_leaves(const Geometry &geometry, AABox box, Visit visit) {
    if (geometry.entries.size() < 2) {
        return void(std::for_each(geometry.entries.begin(), geometry.entries.end(), visit));
    }
    thread_local std::vector<uint> found;
    found.resize(std::max(found.size(), geometry.entries.size()));
    box.Translate(-geometry.shape->GetCenterOfMass());
    const int count =
        as<CompoundShape>(geometry.shape).GetIntersectingSubShapes(box, found.data(), static_cast<int>(found.size()));
    std::for_each_n(found.begin(), count, [&](uint index) { visit(geometry.entries[index]); });
}

} // namespace

// The first body is dynamic.
void System::collide(const Body &first, const Body &second, Mat44Arg at_first, Mat44Arg at_second,
                     CollideShapeSettings &settings, CollideShapeCollector &collector) {
    if (are_joined(first, second)) {
        return;
    }
    const Slot &own = slot_of(first), &other = slot_of(second);
    settings.mBackFaceMode = EBackFaceMode::CollideWithBackFaces;
    const bool is_faceted = own.geometry->is_all_polytopes && other.geometry->is_all_meshes && !second.IsDynamic();
    if (!is_faceted && collide_in_jolt(first, second, at_first, at_second, settings, collector)) {
        return;
    }
    thread_local Manifolds manifolds;
    if (!is_faceted || !collide_polytopes(first, second, manifolds)) {
        collide_in_hullpack(first, second, manifolds);
    }
    manifolds.hand_to(collector);
}

Filter System::filter_at(const Body &body, const Geometry::Entry &leaf) const {
    const std::vector<Filter> &filters = slot_of(body).filters;
    return leaf.label.slice < filters.size() ? filters[leaf.label.slice] : filter_of(body.GetCollisionGroup());
}

// Says whether it was sure of all contacts.
bool System::collide_polytopes(const Body &mover, const Body &scenery, Manifolds &manifolds) {
    thread_local Footing footing;
    thread_local std::vector<const Body *> neighbours;
    bool has_neighbours = false;
    const float margin = physics.GetPhysicsSettings().mSpeculativeContactDistance;
    const Mat44 mover_frame = frame_of(mover, mover);
    manifolds.reset(mover, scenery);

    for (const Geometry::Entry &own : slot_of(mover).geometry->entries) {
        const Mat44 frame = mover_frame * own.frame;
        const Filter filter = filter_at(mover, own);
        bool is_among_meshes = true;
        const auto add_body = [&](const Body &body) {
            const Mat44 into_body = frame_of(body, mover).InversedRotationTranslation() * frame;
            const AABox box = own.polytope->bounds_in(into_body, margin);
            visit_leaves(*slot_of(body).geometry, box, [&](const Geometry::Entry &leaf) {
                if (!accept_each_other(filter, filter_at(body, leaf))) {
                    return;
                }
                if (leaf.shape->GetSubType() != EShapeSubType::Mesh) {
                    is_among_meshes = false;
                    return;
                }
                footing.add(as<MeshShape>(leaf.shape), into_body.InversedRotationTranslation() * leaf.frame,
                            box.Transformed(leaf.inverse_frame),
                            {leaf.label, body.GetID().GetIndex(), &body == &scenery});
            });
        };

        footing.reset(*own.polytope, margin);
        add_body(scenery);
        if (footing.size() == 0) {
            continue;
        }
        Footing::Verdict verdict = footing.judge();
        if (verdict != Footing::Verdict::Sure) {
            if (!std::exchange(has_neighbours, true)) {
                find_neighbours(mover, scenery, neighbours);
            }
            const size_t own_facets = footing.size();
            std::for_each(neighbours.begin(), neighbours.end(), [&](const Body *body) { add_body(*body); });
            verdict = footing.size() > own_facets ? footing.judge() : verdict;
        }
        if (verdict == Footing::Verdict::Doubtful || (verdict == Footing::Verdict::Provisional && !is_among_meshes)) {
            return false;
        }
        footing.report(own.label.first_id, frame, manifolds);
    }
    return true;
}

void System::collide_in_hullpack(const Body &mover, const Body &scenery, Manifolds &manifolds) {
    thread_local std::vector<const Body *> neighbours;
    thread_local std::vector<Placed> places;
    find_neighbours(mover, scenery, neighbours);
    places.resize(neighbours.size());
    std::transform(neighbours.begin(), neighbours.end(), places.begin(), [](const Body *it) { return placed(*it); });
    manifolds.reset(mover, scenery);
    hooks->judge(placed(mover), placed(scenery), {places.data(), places.size()}, manifolds);
}

// Finds the other scenery that a mover may slide onto, in the order of their ids.
void System::find_neighbours(const Body &mover, const Body &scenery, std::vector<const Body *> &found) {
    AABox box = mover.GetWorldSpaceBounds();
    box.ExpandBy(Vec3::sReplicate(2 * physics.GetPhysicsSettings().mSpeculativeContactDistance));
    found.clear();
    visit_bodies(box, EMotionType::Static, EMotionType::Kinematic, [&](const Body &body) {
        if (&body != &scenery && mover.GetCollisionGroup().CanCollide(body.GetCollisionGroup()) &&
            !are_joined(mover, body)) {
            found.push_back(&body);
        }
    });
    std::sort(found.begin(), found.end(), [](auto *a, auto *b) { return a->GetUserData() < b->GetUserData(); });

    // Jolt would go on using the mover's contacts after a kinematic neighbour had left.
    if (std::any_of(found.begin(), found.end(), [](const Body *body) { return body->IsKinematic(); })) {
        const std::lock_guard lock(mutex);
        stale.push_back(mover.GetID());
    }
}

bool System::are_joined(const Body &a, const Body &b) const {
    return !slot_of(a).joints.empty() && !slot_of(b).joints.empty() &&
           hooks->are_joined({a.GetUserData(), b.GetUserData()});
}

} // namespace hullpack
