// Jolt's headers take longer to compile than these files do, so they are one translation unit.

// NOLINTBEGIN(bugprone-suspicious-include)
#include "bodies.cpp"
#include "clip.cpp"
#include "collide.cpp"
#include "cook.cpp"
#include "footing.cpp"
#include "geometry.cpp"
#include "hits.cpp"
#include "joints.cpp"
#include "listen.cpp"
#include "manifolds.cpp"
#include "polytope.cpp"
#include "step.cpp"
// NOLINTEND(bugprone-suspicious-include)
