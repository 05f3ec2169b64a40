#include "check.h"

HpOpenOptions trusted = HP_INIT(HpOpenOptions);

void fail(const char *condition, const char *file, int line) {
    fprintf(stderr, "%s:%d: %s\nthe last error: %s\n", file, line, condition, hp_last_error());
    exit(1);
}

HpPack open_pack(const char *path) {
    HpPack pack;
    OK(hp_pack_open(path, &trusted, &pack));
    return pack;
}

HpWorld yard(uint32_t backend) {
    HpWorld world;
    HpPack pack = open_pack("yard.hpk");
    OK(hp_world_create(&(HpWorldOptions){.size = sizeof(HpWorldOptions), .backend = backend}, &world));
    OK(hp_world_instantiate(world, pack, NULL, NULL));
    OK(hp_pack_release(pack));
    return world;
}

HpBody named(HpWorld world, const char *name) {
    HpBody body;
    OK(hp_world_find_body(world, name, &body));
    return body;
}

HpBodyInfo describe(HpWorld world, HpBody body) {
    HpBodyInfo info = HP_INIT(HpBodyInfo);
    OK(hp_body_describe(world, body, &info));
    return info;
}

HpRay down_at(float x, float z) {
    return (HpRay){.size = sizeof(HpRay), .origin = {x, 16, z}, .direction = {0, -2, 0}, .max_distance = INFINITY};
}

HpHit top(HpWorld world, float x, float z) {
    HpRay ray = down_at(x, z);
    HpHit hit = HP_INIT(HpHit);
    OK(hp_world_cast_ray(world, &ray, NULL, &hit));
    return hit;
}

HpShape ball(float radius) {
    HpShape shape;
    OK(hp_shape_create_primitive(&(HpPrimitive){.kind = HP_SHAPE_SPHERE, .radius = radius}, NULL, &shape));
    return shape;
}

int main(int count, const char **signers) {
    trusted.keys = signers + 1;
    trusted.key_count = (size_t)count - 1;
    test_packs();
    test_queries();
    test_worlds();
    printf("hullpack %s passes the tests of its C ABI\n", hp_version());
    return 0;
}
