// Jolt's headers take longer to compile than these files do, so they are one translation unit.

// NOLINTBEGIN(bugprone-suspicious-include)
#include "bodies.cpp"
#include "collide.cpp"
#include "cook.cpp"
#include "geometry.cpp"
#include "joints.cpp"
#include "step.cpp"
// NOLINTEND(bugprone-suspicious-include)
