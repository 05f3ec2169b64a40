// What the tests of the installed library share. They run in a folder with the packs that `.ci/c` cooks.

#pragma once

#include <hullpack.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) ((condition) ? (void)0 : fail(#condition, __FILE__, __LINE__))
#define OK(call) CHECK((call) == HP_STATUS_OK)
#define FAILS(call, status, words) CHECK((call) == HP_STATUS_##status && strstr(hp_last_error(), words))
#define NEAR(a, b) CHECK(fabs((double)(a) - (b)) < 0.01)
#define SAYS(text, words) CHECK((text).length == strlen(words) && !memcmp((text).data, words, (text).length))
#define VEC(x, y, z) ((HpVec3){x, y, z})
#define TICK (1.0F / 60)

extern HpOpenOptions trusted;

_Noreturn void fail(const char *condition, const char *file, int line);
HpPack open_pack(const char *path);
// A world with the level of yard.hpk.
HpWorld yard(uint32_t backend);
HpBody named(HpWorld world, const char *name);
HpBodyInfo describe(HpWorld world, HpBody body);
HpRay down_at(float x, float z);
HpHit top(HpWorld world, float x, float z);
HpShape ball(float radius);

void test_packs(void);
void test_queries(void);
void test_worlds(void);
