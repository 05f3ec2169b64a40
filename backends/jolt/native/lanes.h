// Four vectors at once.

#pragma once

#include "values.h"

namespace hullpack {

struct Lanes {
    Vec4 x, y, z;

    static Lanes of(Vec3Arg a, Vec3Arg b, Vec3Arg c, Vec3Arg d) {
        const Mat44 rows = Mat44(Vec4(a), Vec4(b), Vec4(c), Vec4(d)).Transposed();
        return {rows.GetColumn4(0), rows.GetColumn4(1), rows.GetColumn4(2)};
    }
    static Lanes splat(Vec3Arg v) { return {v.SplatX(), v.SplatY(), v.SplatZ()}; }

    // Packs the four from `first` on. The last one fills what is left, where it changes no maximum.
    static Lanes of(const std::vector<Vec3> &all, size_t first) {
        const auto at = [&](size_t lane) { return all[std::min(first + lane, all.size() - 1)]; };
        return of(at(0), at(1), at(2), at(3));
    }

    Vec3 operator[](uint lane) const { return {x[lane], y[lane], z[lane]}; }
    Lanes operator+(const Lanes &other) const { return {x + other.x, y + other.y, z + other.z}; }
    Lanes operator-(const Lanes &other) const { return {x - other.x, y - other.y, z - other.z}; }
    Lanes operator*(Vec4Arg factors) const { return {x * factors, y * factors, z * factors}; }
    Lanes abs() const { return {x.Abs(), y.Abs(), z.Abs()}; }
    Vec4 dot(const Lanes &other) const { return x * other.x + y * other.y + z * other.z; }
    Vec4 dot(Vec3Arg other) const { return dot(splat(other)); }
    Vec4 length() const { return dot(*this).Sqrt(); }
    Lanes cross(const Lanes &other) const {
        return {y * other.z - z * other.y, z * other.x - x * other.z, x * other.y - y * other.x};
    }
};

struct Greatest {
    float value;
    uint block, lane;
    uint index() const { return 4 * block + lane; }
};

// The greatest of the four values that `measure` gives for each block. A tie goes to the lower lane, so never to
// filling.
template <class Block, class Measure> Greatest greatest(const std::vector<Block> &blocks, Measure measure) {
    Vec4 values = Vec4::sReplicate(-FLT_MAX);
    UVec4 places = UVec4::sZero();
    for (uint at = 0; at < blocks.size(); ++at) {
        const Vec4 measured = measure(blocks[at]);
        const UVec4 is_greater = Vec4::sGreater(measured, values);
        values = Vec4::sSelect(values, measured, is_greater);
        places = UVec4::sSelect(places, UVec4::sReplicate(at), is_greater);
    }
    const float value = values.ReduceMax();
    const uint lane = CountTrailingZeros(Vec4::sEquals(values, Vec4::sReplicate(value)).GetTrues());
    return {value, places[lane], lane};
}

} // namespace hullpack
