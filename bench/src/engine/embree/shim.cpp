// Embree 4 in robust mode, a batch at a time.

#include <embree4/rtcore.h>

#include <cmath>
#include <cstring>

struct Query {
    float origin[3], direction[3], length;

    RTCRay ray() const {
        return {origin[0], origin[1], origin[2], 0.0f, direction[0], direction[1], direction[2], 0.0f, length, ~0u};
    }
};

extern "C" {

// Null if it fails.
RTCScene embree_build(const float (*vertices)[3], size_t vertex_count, const unsigned (*triangles)[3],
                      size_t triangle_count) {
    static RTCDevice device = rtcNewDevice("threads=1");
    if (!device)
        return nullptr;
    RTCGeometry mesh = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    auto fill = [&](RTCBufferType type, RTCFormat format, auto *items, size_t count) {
        if (void *buffer = rtcSetNewGeometryBuffer(mesh, type, 0, format, sizeof *items, count))
            std::memcpy(buffer, items, count * sizeof *items);
    };
    fill(RTC_BUFFER_TYPE_VERTEX, RTC_FORMAT_FLOAT3, vertices, vertex_count);
    fill(RTC_BUFFER_TYPE_INDEX, RTC_FORMAT_UINT3, triangles, triangle_count);
    rtcCommitGeometry(mesh);

    RTCScene scene = rtcNewScene(device);
    rtcSetSceneFlags(scene, RTC_SCENE_FLAG_ROBUST);
    rtcSetSceneBuildQuality(scene, RTC_BUILD_QUALITY_HIGH);
    rtcAttachGeometry(scene, mesh);
    rtcReleaseGeometry(mesh);
    rtcCommitScene(scene);
    if (rtcGetDeviceError(device) == RTC_ERROR_NONE)
        return scene;
    rtcReleaseScene(scene);
    return nullptr;
}

void embree_release(RTCScene scene) { rtcReleaseScene(scene); }

void embree_closest_hits(RTCScene scene, const Query *queries, size_t count, float *answers) {
    for (size_t i = 0; i < count; ++i) {
        RTCRayHit cast{queries[i].ray()};
        cast.hit.geomID = RTC_INVALID_GEOMETRY_ID;
        rtcIntersect1(scene, &cast);
        answers[i] = cast.hit.geomID == RTC_INVALID_GEOMETRY_ID ? INFINITY : cast.ray.tfar;
    }
}

void embree_any_hits(RTCScene scene, const Query *queries, size_t count, float *answers) {
    for (size_t i = 0; i < count; ++i) {
        RTCRay ray = queries[i].ray();
        rtcOccluded1(scene, &ray);
        answers[i] = ray.tfar < 0.0f ? 0.0f : INFINITY;
    }
}

} // extern "C"
