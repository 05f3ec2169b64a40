// Opens a pack, and says what is below a point: ray PACK SIGNER X Z

#include <hullpack.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void check(HpStatus status) {
    if (status != HP_STATUS_OK) {
        fprintf(stderr, "%s\n", hp_last_error());
        exit(1);
    }
}

int main(int count, const char **arguments) {
    if (count != 5) {
        fputs("usage: ray PACK SIGNER X Z\n", stderr);
        return 2;
    }
    HpOpenOptions options = HP_INIT(HpOpenOptions);
    options.keys = &arguments[2]; // A game has its key compiled in.
    options.key_count = 1;

    HpPack pack;
    HpWorld world;
    check(hp_pack_open(arguments[1], &options, &pack));
    check(hp_world_create(NULL, &world));
    check(hp_world_instantiate(world, pack, NULL, NULL));
    check(hp_pack_release(pack));

    HpRay ray = HP_INIT(HpRay);
    ray.origin = (HpVec3){strtof(arguments[3], NULL), 10, strtof(arguments[4], NULL)};
    ray.direction = (HpVec3){0, -1, 0};
    ray.max_distance = INFINITY;

    HpHit hit = HP_INIT(HpHit);
    check(hp_world_cast_ray(world, &ray, NULL, &hit));
    if (hit.body.id != 0) {
        HpBodyInfo body = HP_INIT(HpBodyInfo);
        check(hp_body_describe(world, hit.body, &body));
        printf("%.*s is %g m below\n", (int)body.name.length, body.name.data, hit.distance);
    }
    check(hp_world_release(world));
    return 0;
}
