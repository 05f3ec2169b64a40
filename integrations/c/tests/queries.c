// Each query against a closed form, singly, in batches and from several threads.

#include "check.h"

#include <pthread.h>

static void rays(HpWorld world) {
    HpRay rays[] = {down_at(10, 0), down_at(-11, 0.5F), down_at(50, 0), down_at(NAN, 0)};
    HpHit hits[4] = {HP_INIT(HpHit)};
    uint8_t blocked[4];
    OK(hp_world_cast_rays(world, rays, 4, NULL, hits));
    OK(hp_world_test_rays(world, rays, 4, NULL, blocked));
    CHECK(hits[0].distance == 14 && hits[1].point.y == 1 && !hits[2].body.id && !memcmp(blocked, "\1\1\0", 4));
    NEAR(hits[1].normal.x, -sqrt(0.5));

    HpLeaf leaf = HP_INIT(HpLeaf);
    HpMaterial material = HP_INIT(HpMaterial);
    OK(hp_world_resolve(world, &hits[0], &leaf, &material));
    SAYS(leaf.part, "high");
    SAYS(material.name, "wood");
    FAILS(hp_world_resolve(world, &hits[2], &leaf, NULL), STALE, "");

    size_t count;
    OK(hp_world_cast_ray_all(world, &rays[0], NULL, hits, 1, &count));
    CHECK(count == 3 && hits[1].point.y == 1);
    rays[0].flags = 2;
    FAILS(hp_world_cast_rays(world, rays, 4, NULL, hits), INVALID_ARGUMENT, "0x2");
}

static void a_long_batch(HpWorld world) {
    enum { COUNT = 77 };
    HpRay rays[COUNT];
    HpHit hits[COUNT] = {HP_INIT(HpHit)};
    for (int at = 0; at < COUNT; ++at)
        rays[at] = down_at(-10.01F - at / 40.0F, 0.5F);
    OK(hp_world_cast_rays(world, rays, COUNT, NULL, hits));
    for (int at = 0; at < COUNT; ++at)
        NEAR(hits[at].point.y, 12 + rays[at].origin.x);
}

static void structs_of_a_newer_header(HpWorld world) {
    struct {
        HpRay known;
        uint32_t added;
    } rays[2] = {{down_at(0, 0), 0}, {down_at(10, 0), 0}};
    struct {
        HpHit known;
        uint64_t added;
    } hits[2] = {{.added = 9}, {.added = 9}};
    rays[0].known.size = sizeof *rays;
    hits[0].known.size = sizeof *hits;
    OK(hp_world_cast_rays(world, &rays[0].known, 2, NULL, &hits[0].known));
    CHECK(hits[1].known.distance == 14 && hits[1].added == 0);
    rays[1].added = 1;
    FAILS(hp_world_cast_rays(world, &rays[0].known, 2, NULL, &hits[0].known), UNSUPPORTED, "newer");
}

static void shapes_and_filters(HpWorld world) {
    HpShape probe = ball(0.5F);
    HpHit hit = HP_INIT(HpHit);
    HpFilter filter = HP_INIT(HpFilter);
    HpSweep sweep = {.size = sizeof sweep, .start.position = {0, 1, 0}, .direction = {1, 0, 0}, .max_distance = 99};
    OK(hp_world_cast_shape(world, probe, &sweep, &filter, &hit));
    CHECK(hit.distance == 9);
    filter.flags = HP_FILTER_WITH_TRIGGERS;
    OK(hp_world_cast_shapes(world, probe, &sweep, 1, &filter, &hit));
    CHECK(hit.distance == 3);
    HpBody zone = hit.body;
    filter.excluded = &zone;
    filter.excluded_count = 1;
    OK(hp_world_cast_shape(world, probe, &sweep, &filter, &hit));
    CHECK(hit.distance == 9);

    uint32_t props;
    OK(hp_world_find_layer(world, "props", &props));
    filter.skipped_layers = 1U << props;
    OK(hp_world_distance(world, VEC(-10.5F, 3, 0.5F), 5, &filter, &hit));
    CHECK(hit.distance == 3);

    size_t count;
    uint8_t blocked[2];
    HpOverlap places[] = {{.size = sizeof *places, .pose.position = {3, 0.25F, 8}}, {.pose.position = {3, 1, 8}}};
    OK(hp_world_overlap(world, probe, places, NULL, &hit, 1, &count));
    OK(hp_world_test_overlaps(world, probe, places, 2, NULL, blocked));
    CHECK(count == 1 && hit.depth == 0.25F && blocked[0] && !blocked[1]);
    OK(hp_shape_release(probe));
}

// The lift is only ever at two heights, and every thread has an error of its own.
static void *watch_lift(void *world) {
    CHECK(*hp_last_error() == 0);
    for (int round = 0; round < 100; ++round) {
        float height = top(*(HpWorld *)world, 0, -10).point.y;
        CHECK(height == 1 || height == 2);
    }
    return NULL;
}

static void threads(HpWorld world) {
    pthread_t readers[3];
    for (int at = 0; at < 3; ++at)
        CHECK(!pthread_create(&readers[at], NULL, watch_lift, &world));
    for (int round = 0; round < 100; ++round)
        OK(hp_body_set_pose(world, named(world, "Lift"), (HpPose){.position = {0, 0.5F + round % 2, -10}}));
    for (int at = 0; at < 3; ++at)
        CHECK(!pthread_join(readers[at], NULL));
}

void test_queries(void) {
    HpWorld world = yard(HP_BACKEND_BUILT_IN);
    rays(world);
    a_long_batch(world);
    structs_of_a_newer_header(world);
    shapes_and_filters(world);
    threads(world);
    OK(hp_world_release(world));
}
