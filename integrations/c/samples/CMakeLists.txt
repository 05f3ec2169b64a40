cmake_minimum_required(VERSION 3.20)
project(hullpack_samples LANGUAGES C CXX)
find_package(hullpack 0.1 REQUIRED)

add_executable(ray ray.c)
target_link_libraries(ray PRIVATE hullpack::shared)

add_executable(tour tour.cpp)
target_compile_features(tour PRIVATE cxx_std_17)
target_link_libraries(tour PRIVATE hullpack::static)
