// Commits, prefabs, stepping, characters and reloads, on each backend.

#include "check.h"

#include <threads.h>

static void commits(HpWorld world) {
    HpBody wall = named(world, "Wall");
    HpHit before = top(world, 10, 0);
    HpCandidate both[2], late;
    OK(hp_candidate_create(world, wall, &both[0]));
    OK(hp_candidate_create(world, named(world, "Ball"), &both[1]));
    OK(hp_candidate_create(world, wall, &late));
    OK(hp_candidate_remove_part(both[0], "high"));
    FAILS(hp_candidate_remove_part(both[0], "high"), NOT_FOUND, "high");
    OK(hp_candidate_set_scale(both[0], VEC(-1, 3, 1)));
    OK(hp_candidate_set_scale(both[1], VEC(1, 2, 1)));
    FAILS(hp_world_commit(world, both, 2), ILLEGAL_SCALE, "Ball");
    CHECK(describe(world, wall).generation == 0);

    OK(hp_candidate_set_scale(both[1], VEC(1, 1, 1)));
    OK(hp_candidate_set_mass(both[1], 5));
    OK(hp_world_commit(world, both, 2));
    NEAR(top(world, 10, 0).point.y, 2);
    CHECK(describe(world, named(world, "Ball")).mass == 5);
    FAILS(hp_world_resolve(world, &before, NULL, NULL), STALE, "query again");
    FAILS(hp_world_commit(world, &late, 1), CONFLICT, "generation");
    HpWorld twin = yard(HP_BACKEND_BUILT_IN);
    FAILS(hp_world_commit(twin, &late, 1), INVALID_HANDLE, "another world");
    OK(hp_world_release(twin));
    OK(hp_candidate_release(both[0]));
    OK(hp_candidate_release(both[1]));
    OK(hp_candidate_release(late));
}

static void other_edits(HpWorld world) {
    uint32_t debris;
    HpShape shape;
    HpCandidate edit;
    HpBody wall = named(world, "Wall");
    OK(hp_world_define_layer(world, "debris", HP_LAYER_ONLY, (const char *[]){"default"}, 1, &debris));
    OK(hp_body_shape(world, wall, &shape));
    OK(hp_candidate_create(world, named(world, "Zone"), &edit));
    OK(hp_candidate_set_shape(edit, shape));
    HpPart knob = {.size = sizeof knob, .name = {"knobs", 4}, .shape = ball(0.25F)};
    OK(hp_candidate_add_part(edit, &knob));
    OK(hp_candidate_move_part(edit, "knob", &(HpTransform){.translation = {0, 5, 0}}));
    OK(hp_candidate_remove_part_at(edit, 0));
    OK(hp_candidate_set_layer(edit, debris));
    OK(hp_candidate_set_flags(edit, HP_BODY_UNWALKABLE));
    OK(hp_candidate_set_motion(edit, HP_MOTION_KINEMATIC));
    OK(hp_candidate_set_material(edit, &(HpMaterial){.size = sizeof(HpMaterial), .name = {"tar", 3}, .friction = 2}));
    OK(hp_world_commit(world, &edit, 1));

    HpHit hit = top(world, 4, 0);
    HpBodyInfo info = describe(world, hit.body);
    HpMaterial material = HP_INIT(HpMaterial);
    OK(hp_world_resolve(world, &hit, NULL, &material));
    CHECK(hit.point.y == 6.25F && material.friction == 2 && info.layer == debris);
    CHECK(info.flags == HP_BODY_UNWALKABLE && info.motion == HP_MOTION_KINEMATIC);
    OK(hp_candidate_release(edit));
    OK(hp_shape_release(shape));
    OK(hp_shape_release(knob.shape));
}

static void characters(HpWorld world) {
    HpCharacterSettings settings = HP_INIT(HpCharacterSettings);
    HpCharacterInfo info = HP_INIT(HpCharacterInfo);
    OK(hp_character_default_settings(&settings));
    OK(hp_character_add(world, 9, &settings, VEC(8, 0, 0)));
    FAILS(hp_character_add(world, 9, NULL, VEC(0, 0, 0)), CONFLICT, "9");
    HpWalk walk = {.size = sizeof walk, .wish = {6, 0, 0}};
    for (int tick = 0; tick < 20; ++tick)
        OK(hp_character_walk(world, 9, &walk, NULL, TICK, &info));
    NEAR(info.position.x, 9.5 - settings.shape.radius - settings.padding);
    CHECK(info.stance == HP_STANCE_GROUNDED && info.ground.id == named(world, "Floor").id);

    uint8_t saved[HP_CHARACTER_STATE_SIZE], fits;
    OK(hp_character_save(world, 9, saved));
    OK(hp_character_set_position(world, 9, VEC(0, 5, 0)));
    OK(hp_character_move(world, 9, VEC(0, 2, 0), 0.5F, &info));
    NEAR(info.position.y, 6);
    FAILS(hp_character_restore(world, 9, saved, 5), INVALID_VALUE, "");
    OK(hp_character_restore(world, 9, saved, sizeof saved));
    settings.shape.radius = 0.6F;
    OK(hp_character_set_settings(world, 9, &settings, &fits));
    OK(hp_character_describe(world, 9, &info));
    CHECK(!fits && info.position.x > 9);
    OK(hp_character_remove(world, 9));
    FAILS(hp_character_remove(world, 9), NOT_FOUND, "9");
}

static void prefabs_and_reloads(HpWorld world) {
    HpWatcher watcher;
    HpPack pack, news;
    HpLevel turret;
    OK(hp_watcher_open("live.hpk", &trusted, &watcher, &pack));
    OK(hp_world_spawn_prefab(world, pack, "Turret", &(HpTransform){.scale = {-2, 2, 2}}, &turret));
    size_t count;
    HpBody base;
    HpMarker muzzle = HP_INIT(HpMarker);
    OK(hp_level_bodies(world, turret, &base, 1, &count));
    OK(hp_level_markers(world, turret, &muzzle, 1, &count));
    CHECK(top(world, -2, 0).body.id == base.id && muzzle.transform.translation.x == -2);
    OK(hp_level_marker_properties(world, turret, 0, NULL, 0, &count));
    CHECK(count == 0);
    OK(hp_body_properties(world, named(world, "Wall"), NULL, 0, &count));
    CHECK(count == 2);

    CHECK(!rename("edited.hpk", "live.hpk"));
    for (int tries = 0; hp_watcher_poll(watcher, &news) == HP_STATUS_OK && !news.id && tries < 6000; ++tries)
        thrd_sleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
    HpReloadReport report = HP_INIT(HpReloadReport);
    OK(hp_world_reload(world, pack, news, &report));
    CHECK(report.changed == 1 && top(world, -2, 0).point.y == 6 && describe(world, base).level.id == turret.id);

    OK(hp_level_remove(world, turret));
    FAILS(hp_body_remove(world, base), STALE, "no longer");
    OK(hp_world_bodies(world, NULL, 0, &count));
    CHECK(count == 6);
    OK(hp_pack_release(pack));
    OK(hp_pack_release(news));
    OK(hp_watcher_release(watcher));
}

static void dynamics(HpWorld world) {
    HpBody shot, lift = named(world, "Lift");
    HpNewBody new = {.size = sizeof new, .shape = ball(0.5F), .motion = HP_MOTION_DYNAMIC, .mass = 4};
    new.pose.position = VEC(5, 1.5F, 5);
    OK(hp_world_spawn(world, &new, &shot));
    OK(hp_shape_release(new.shape));
    OK(hp_world_set_gravity(world, VEC(0, 0, 0)));
    OK(hp_body_set_velocity(world, shot, (HpVelocity){.linear = {0, -1, 0}}));
    OK(hp_body_apply_impulse(world, shot, VEC(0, -8, 0), new.pose.position));
    OK(hp_body_apply_force(world, shot, VEC(0, -4 / TICK, 0), new.pose.position));
    OK(hp_body_move_kinematic(world, lift, (HpPose){.position = {0, 0.75F, -10}}));
    FAILS(hp_world_step(world, NAN), INVALID_VALUE, "NaN");
    OK(hp_world_step(world, TICK));
    size_t count;
    OK(hp_world_moved_bodies(world, NULL, 0, &count));
    CHECK(count >= 2 && describe(world, lift).pose.position.y == 0.75F);

    HpEvent event = HP_INIT(HpEvent);
    for (int tick = 0; tick < 30 && event.second.id != shot.id; ++tick) {
        OK(hp_world_step(world, TICK));
        OK(hp_world_events(world, &event, 1, &count));
    }
    CHECK(event.kind == HP_EVENT_CONTACT_BEGAN && event.first.id == named(world, "Floor").id);
    NEAR(event.speed, 4);

    HpBody lost;
    OK(hp_body_set_velocity(world, lift, (HpVelocity){.linear = {0, 1e8F, 0}}));
    OK(hp_world_step(world, 1));
    OK(hp_world_lost_bodies(world, &lost, 1, &count));
    CHECK(count == 1 && lost.id == lift.id);
}

void test_worlds(void) {
    for (uint32_t backend = HP_BACKEND_BUILT_IN; backend <= HP_BACKEND_RAPIER; ++backend) {
        HpWorld world = yard(backend);
        characters(world);
        commits(world);
        other_edits(world);
        if (backend == HP_BACKEND_RAPIER) {
            prefabs_and_reloads(world);
            dynamics(world);
        } else {
            FAILS(hp_world_set_gravity(world, VEC(0, -1, 0)), UNSUPPORTED, "");
        }
        OK(hp_world_release(world));
    }
}
