// Reads a level as an engine with its own physics would, and then walks a player through it: tour PACK SIGNER

#include <hullpack.h>

#include <cstdio>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

void check(HpStatus status) {
    if (status != HP_STATUS_OK)
        throw std::runtime_error(hp_last_error());
}

// Releases a handle at the end of its scope.
template <class Handle> auto owning(Handle &handle, HpStatus (*release)(Handle)) {
    auto end = [release](Handle *owned) { release(*owned); };
    return std::unique_ptr<Handle, decltype(end)>(&handle, end);
}

// Asks once for the count, and once for the elements.
template <class Element, class Call, class... Arguments> std::vector<Element> list(Call call, Arguments... arguments) {
    size_t count = 0;
    check(call(arguments..., nullptr, 0, &count));
    std::vector<Element> elements(count, HP_INIT(Element));
    check(call(arguments..., elements.data(), count, &count));
    return elements;
}

std::string text(HpText text) { return {text.data, text.length}; }

// Takes over the handle. An engine would make a shape of its own in each branch, and keep it under `info.id`.
std::string describe(HpShape shape) {
    auto owner = owning(shape, hp_shape_release);
    HpShapeInfo info = HP_INIT(HpShapeInfo);
    HpTriangles surface = HP_INIT(HpTriangles);
    check(hp_shape_describe(shape, &info));

    switch (info.primitive.kind) {
    case HP_SHAPE_COMPOUND: {
        std::string parts;
        for (const HpPart &part : list<HpPart>(hp_shape_parts, shape))
            parts += (parts.empty() ? "" : ", ") + describe(part.shape);
        return "a compound of (" + parts + ")";
    }
    case HP_SHAPE_HULL:
        check(hp_shape_triangles(shape, &surface));
        return "a hull of " + std::to_string(surface.vertex_count) + " points";
    case HP_SHAPE_MESH:
    case HP_SHAPE_HEIGHT_FIELD:
        check(hp_shape_triangles(shape, &surface));
        return std::to_string(surface.triangle_count) + " triangles";
    default:
        return "a primitive";
    }
}

void walk(HpPack pack) {
    HpWorldOptions options = HP_INIT(HpWorldOptions);
    options.backend = HP_BACKEND_RAPIER;
    HpWorld world{};
    check(hp_world_create(&options, &world));
    auto owner = owning(world, hp_world_release);
    HpLevel level{};
    check(hp_world_instantiate(world, pack, nullptr, &level));

    HpVec3 start{};
    for (const HpMarker &marker : list<HpMarker>(hp_level_markers, world, level)) {
        if (const HpDVec3 at = marker.transform.translation; text(marker.kind) == "spawn")
            start = {float(at.x), float(at.y), float(at.z)};
    }
    const uint64_t player = 1;
    check(hp_character_add(world, player, nullptr, start));

    HpWalk input = HP_INIT(HpWalk);
    input.wish = {6, 0, 0};
    HpCharacterInfo info = HP_INIT(HpCharacterInfo);
    for (int tick = 0; tick < 120; ++tick) {
        check(hp_world_step(world, 1.0F / 60));
        for (const HpEvent &event : list<HpEvent>(hp_world_events, world)) {
            if (event.kind == HP_EVENT_TRIGGER_ENTERED && event.character == player)
                std::puts("the player enters a trigger");
        }
        check(hp_character_walk(world, player, &input, nullptr, 1.0F / 60, &info));
    }
    std::printf("the player ends at x = %.2f\n", info.position.x);
}

} // namespace

int main(int count, const char **arguments) try {
    if (count != 3)
        throw std::runtime_error("usage: tour PACK SIGNER");
    HpOpenOptions options = HP_INIT(HpOpenOptions);
    options.keys = &arguments[2];
    options.key_count = 1;
    HpPack pack{};
    check(hp_pack_open(arguments[1], &options, &pack));
    auto owner = owning(pack, hp_pack_release);

    for (const HpPlacement &body : list<HpPlacement>(hp_pack_placements, pack, nullptr))
        std::printf("%s is %s\n", text(body.name).c_str(), describe(body.shape).c_str());
    walk(pack);
} catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
