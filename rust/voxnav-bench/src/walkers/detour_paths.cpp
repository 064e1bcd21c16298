// Bakes a level with Recast, and times Detour on random pairs of its points.
//
// Input: the cell size, radius, height, step and slope, the numbers of pairs and passes, and then
// nine coordinates for each triangle. Output: the seconds of the bake, and then for each pair its
// two points, the seconds of a query, and the path's length, or -1 if it falls short.

#include "../recast_bake.h"

#include <DetourCommon.h>
#include <DetourNavMeshQuery.h>

#include <chrono>
#include <random>

namespace {

constexpr int MOST_POLYGONS = 2048;

template <typename Work> double median_seconds(int passes, Work work) {
  std::vector<double> times;
  for (int pass = 0; pass < passes; pass++) {
    auto began = std::chrono::steady_clock::now();
    work();
    times.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count());
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

float random_share() {
  static std::mt19937 random(5);
  return (random() >> 8) / float(1 << 24);
}

void print_pair(dtNavMeshQuery &query, int passes) {
  static dtPolyRef corridor[MOST_POLYGONS];
  static float points[3 * MOST_POLYGONS];
  const float reach[3] = {2, 4, 2};
  dtQueryFilter filter;
  dtPolyRef polygons[2];
  float ends[2][3], snapped[2][3];
  int crossed = 0, count = 0;
  for (int end : {0, 1}) {
    // It fails for a polygon that has no area.
    for (int tries = 0; dtStatusFailed(query.findRandomPoint(&filter, random_share, &polygons[end], ends[end]));) {
      require(++tries < 100, "finding a point");
    }
  }
  double seconds = median_seconds(passes, [&] {
    for (int end : {0, 1}) {
      query.findNearestPoly(ends[end], reach, &filter, &polygons[end], snapped[end]);
    }
    query.findPath(polygons[0], polygons[1], snapped[0], snapped[1], &filter, corridor, &crossed, MOST_POLYGONS);
    query.findStraightPath(snapped[0], snapped[1], corridor, crossed, points, nullptr, nullptr, &count, MOST_POLYGONS);
  });
  float length = 0;
  for (int index = 1; index < count; index++) {
    length += dtVdist2D(&points[3 * index - 3], &points[3 * index]);
  }
  for (float *end : ends) {
    std::printf("%f %f %f ", end[0], end[1], end[2]);
  }
  std::printf("%g %f\n", seconds, crossed > 0 && corridor[crossed - 1] == polygons[1] ? length : -1);
}

}  // namespace

int main() {
  Agent agent;
  int pairs, passes;
  require(std::scanf("%f %f %f %f %f %d %d", &agent.cell, &agent.radius, &agent.height, &agent.step, &agent.slope,
                     &pairs, &passes) == 7, "reading the settings");
  std::vector<float> corners;
  for (float value; std::scanf("%f", &value) == 1;) {
    corners.push_back(value);
  }
  dtNavMesh *mesh = nullptr;
  std::printf("%g\n", median_seconds(passes, [&] { mesh = bake(agent, corners); }));
  dtNavMeshQuery query;
  require(dtStatusSucceed(query.init(mesh, 8192)), "the query");
  for (int pair = 0; pair < pairs; pair++) {
    print_pair(query, passes);
  }
}
