// Trust, memory of the caller's, and what a pack holds.

#include "check.h"

static void only_trusted_packs_open(void) {
    HpPack pack = {0};
    HpOpenOptions options = HP_INIT(HpOpenOptions);
    FAILS(hp_pack_open("yard.hpk", &options, &pack), INVALID_ARGUMENT, "HP_OPEN_ANY_SIGNER");
    FAILS(hp_pack_open("foreign.hpk", &trusted, &pack), UNTRUSTED, "foreign.hpk");
    FAILS(hp_pack_open("missing.hpk", &trusted, &pack), IO, "missing.hpk");
    FAILS(hp_pack_open("studio.key.pub", &trusted, &pack), BAD_PACK, "studio.key.pub");
    FAILS(hp_pack_open("\xff.hpk", &trusted, &pack), INVALID_ARGUMENT, "UTF-8");
    CHECK(pack.id == 0);

    options.flags = HP_OPEN_ANY_SIGNER | HP_OPEN_COPY;
    OK(hp_pack_open("foreign.hpk", &options, &pack));
    HpPackInfo info = HP_INIT(HpPackInfo);
    OK(hp_pack_describe(pack, &info));
    OK(hp_pack_release(pack));
    char id[65];
    for (size_t at = 0; at < 32; ++at)
        snprintf(id + 2 * at, 3, "%02x", info.id[at]);
    options.expected_id = id;
    FAILS(hp_pack_open("edited.hpk", &options, &pack), UNTRUSTED, id);
    OK(hp_pack_open("yard.hpk", &options, &pack));
    OK(hp_pack_release(pack));
}

static void count_release(void *releases) { ++*(int *)releases; }

static void lent_memory_is_given_back_once_by_its_last_user(void) {
    enum { ROOM = 1 << 16 };
    char *memory = aligned_alloc(HP_PACK_ALIGNMENT, ROOM);
    FILE *file = fopen("yard.hpk", "rb");
    size_t length = fread(memory, 1, ROOM, file);
    fclose(file);

    int releases = 0;
    HpPack pack;
    HpShape shape;
    FAILS(hp_pack_open_memory(memory + 4, length, count_release, &releases, &trusted, &pack), INVALID_ARGUMENT, "64");
    FAILS(hp_pack_open_memory(memory, 100, count_release, &releases, &trusted, &pack), BAD_PACK, "");
    OK(hp_pack_open_memory(memory, length, count_release, &releases, &trusted, &pack));
    OK(hp_pack_shape(pack, "floor", &shape));
    OK(hp_pack_release(pack));
    CHECK(releases == 2);
    OK(hp_shape_release(shape));
    CHECK(releases == 3);

    HpOpenOptions copying = trusted;
    copying.flags = HP_OPEN_COPY;
    OK(hp_pack_open_memory(memory, length, free, memory, &copying, &pack));
    OK(hp_pack_verify(pack));
    OK(hp_pack_release(pack));
}

static void handles_and_sizes_are_checked(void) {
    HpPack pack = open_pack("yard.hpk");
    HpPackInfo unsized = {0};
    FAILS(hp_pack_describe(pack, &unsized), INVALID_ARGUMENT, "HP_INIT(HpPackInfo)");
    FAILS(hp_pack_describe(pack, NULL), INVALID_ARGUMENT, "null");
    FAILS(hp_world_release((HpWorld){pack.id}), INVALID_HANDLE, "something else");
    FAILS(hp_pack_verify((HpPack){0}), INVALID_HANDLE, "null");
    OK(hp_pack_release(pack));
    FAILS(hp_pack_release(pack), INVALID_HANDLE, "released");
    OK(hp_pack_release((HpPack){0}));
}

static void placements_markers_and_properties_are_as_authored(void) {
    HpPack pack = open_pack("yard.hpk");
    size_t count;
    HpPlacement bodies[6] = {HP_INIT(HpPlacement)};
    HpPackLayer layers[2] = {HP_INIT(HpPackLayer)};
    OK(hp_pack_layers(pack, layers, 2, &count));
    OK(hp_pack_placements(pack, NULL, bodies, 6, &count));
    CHECK(count == 6 && bodies[2].transform.scale.x == -1 && layers[0].collides_with == 3);
    SAYS(layers[bodies[2].layer].name, "props");
    CHECK(bodies[3].motion == HP_MOTION_DYNAMIC && bodies[3].mass == 2 && bodies[5].flags == HP_BODY_TRIGGER);
    for (size_t at = 0; at < count; ++at)
        OK(hp_shape_release(bodies[at].shape));
    HpPartLayer part = HP_INIT(HpPartLayer);
    OK(hp_pack_part_layers(pack, NULL, &part, 1, &count));
    CHECK(count == 1 && part.placement == 1 && part.layer == bodies[2].layer);
    SAYS(part.part, "low");
    FAILS(hp_pack_placements(pack, "Tower", NULL, 0, &count), NOT_FOUND, "Tower");

    HpText prefab;
    HpMarker marker = HP_INIT(HpMarker);
    HpProperty properties[2] = {HP_INIT(HpProperty)};
    OK(hp_pack_prefabs(pack, &prefab, 1, &count));
    SAYS(prefab, "Turret");
    OK(hp_pack_markers(pack, "Turret", &marker, 1, &count));
    SAYS(marker.kind, "muzzle");
    OK(hp_pack_marker_properties(pack, NULL, 0, properties, 2, &count));
    SAYS(properties[0].text, "red");
    FAILS(hp_pack_marker_properties(pack, NULL, 1, properties, 2, &count), NOT_FOUND, "marker 1");
    OK(hp_pack_body_properties(pack, NULL, "Wall", properties, 2, &count));
    CHECK(count == 2 && properties[0].kind == HP_PROPERTY_INTEGER && properties[0].integer == 40);
    OK(hp_pack_release(pack));
}

// By the divergence theorem, so it is right only if all triangles are there and face outward.
static double volume(HpTriangles surface) {
    double sum = 0;
    for (const uint32_t *corner = surface.indices; corner < surface.indices + 3 * surface.triangle_count; corner += 3) {
        HpVec3 a = surface.vertices[corner[0]], b = surface.vertices[corner[1]], c = surface.vertices[corner[2]];
        sum += a.x * (b.y * c.z - b.z * c.y) + a.y * (b.z * c.x - b.x * c.z) + a.z * (b.x * c.y - b.y * c.x);
    }
    return sum / 6;
}

static void geometry_is_plain(void) {
    enum { WEDGE, FLOOR, DUNES, WALL, COUNT };
    const char *names[COUNT] = {"wedge", "floor", "dunes", "wall"};
    HpShape shapes[COUNT];
    HpPack pack = open_pack("yard.hpk");
    for (int at = 0; at < COUNT; ++at)
        OK(hp_pack_shape(pack, names[at], &shapes[at]));
    OK(hp_pack_release(pack));

    size_t count;
    HpTriangles surface = HP_INIT(HpTriangles);
    OK(hp_shape_triangles(shapes[WEDGE], &surface));
    CHECK(surface.vertex_count == 6 && volume(surface) == 1 && surface.materials[0] == HP_NONE);
    HpMaterial materials[2] = {HP_INIT(HpMaterial)};
    OK(hp_shape_triangles(shapes[FLOOR], &surface));
    OK(hp_shape_materials(shapes[FLOOR], materials, 2, &count));
    CHECK(surface.vertex_count == 4 && surface.triangle_count == 2);
    SAYS(materials[surface.materials[1]].name, "ice");

    HpHeights field = HP_INIT(HpHeights);
    OK(hp_shape_heights(shapes[DUNES], &field));
    CHECK(field.samples_x == 3 && field.size_x == 4 && field.heights[3] == 3 && isnan(field.heights[5]));
    FAILS(hp_shape_heights(shapes[FLOOR], &field), INVALID_ARGUMENT, "mesh");
    FAILS(hp_shape_triangles(shapes[WALL], &surface), INVALID_ARGUMENT, "hp_shape_parts");

    HpPart parts[2] = {HP_INIT(HpPart)};
    HpShapeInfo info = HP_INIT(HpShapeInfo);
    OK(hp_shape_parts(shapes[WALL], parts, 2, &count));
    OK(hp_shape_describe(parts[1].shape, &info));
    CHECK(info.primitive.kind == HP_SHAPE_BOX && info.primitive.half_extents.y == 0.5F && info.user_data == 7);
    HpShape remade;
    parts[1].transform.translation.y = 3;
    OK(hp_shape_create_compound(parts, 2, &remade));
    OK(hp_shape_describe(remade, &info));
    CHECK(info.mass == 2000 && info.center_of_mass.y == 1.5F);

    HpShape all[] = {shapes[0], shapes[1], shapes[2], shapes[3], parts[0].shape, parts[1].shape, remade};
    for (size_t at = 0; at < sizeof all / sizeof *all; ++at)
        OK(hp_shape_release(all[at]));
}

void test_packs(void) {
    only_trusted_packs_open();
    lent_memory_is_given_back_once_by_its_last_user();
    handles_and_sizes_are_checked();
    placements_markers_and_properties_are_as_authored();
    geometry_is_plain();
}
