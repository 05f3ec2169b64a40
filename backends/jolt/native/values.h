// Between Rust's plain values and Jolt's.

#pragma once

#include "hullpack-jolt/native/bridge.h"

#include <Jolt/Physics/StateRecorder.h>

#include <cstring>

namespace hullpack {

using namespace JPH;

// In m/s: a body sleeps once no point of it has been this fast for half a second.
constexpr float SLEEP_SPEED = 0.1f;
// Normals whose cosine is above this are one. At Jolt's own 5°, a plank would sink through a gentle ridge.
constexpr float SAME_NORMAL = 0.9999f;

template <class Real> const Real &as(const Shape *shape) { return *static_cast<const Real *>(shape); }

inline SubShapeID id_from(uint32_t bits) {
    SubShapeID id;
    id.SetValue(bits);
    return id;
}

// From a body's coordinates to those in which Jolt wants contacts: the world's, but from a mover's centre of mass.
inline Mat44 frame_of(const Body &body, const Body &mover) {
    const Vec3 center = body.GetCenterOfMassPosition() - mover.GetCenterOfMassPosition();
    return Mat44::sRotationTranslation(body.GetRotation(), center).PreTranslated(-body.GetShape()->GetCenterOfMass());
}

inline Vec3 vector_of(const Triple &v) { return {v[0], v[1], v[2]}; }
inline Quat quat_of(const std::array<float, 4> &q) { return {q[0], q[1], q[2], q[3]}; }
inline Triple plain(Vec3Arg v) { return {v.GetX(), v.GetY(), v.GetZ()}; }
inline std::array<float, 4> plain(QuatArg q) { return {q.GetX(), q.GetY(), q.GetZ(), q.GetW()}; }
inline Pose pose_of(const Body &body) { return {plain(body.GetPosition()), plain(body.GetRotation())}; }
inline Placed placed(const Body &body) { return {body.GetUserData(), pose_of(body)}; }
inline Velocity velocity_of(const Body &body) {
    return {plain(body.GetLinearVelocity()), plain(body.GetAngularVelocity())};
}

// Writes bytes, or reads those that it was given.
class Bytes final : public StateRecorder {
  public:
    Bytes() = default;
    explicit Bytes(rust::Slice<const uint8_t> bytes) : unread(bytes) {}

    void WriteBytes(const void *data, size_t size) override { written.append(static_cast<const char *>(data), size); }

    void ReadBytes(void *data, size_t size) override {
        has_overrun |= size > unread.size();
        if (has_overrun) {
            std::memset(data, 0, size);
            return;
        }
        std::memcpy(data, unread.data(), size);
        unread = {unread.data() + size, unread.size() - size};
    }

    bool IsEOF() const override { return has_overrun; }
    bool IsFailed() const override { return has_overrun; }

    rust::Vec<uint8_t> finish() const {
        return copy_bytes({reinterpret_cast<const uint8_t *>(written.data()), written.size()});
    }

  private:
    std::string written;
    rust::Slice<const uint8_t> unread;
    bool has_overrun = false;
};

} // namespace hullpack
