// Bakes a level with Recast, and times Detour on random pairs of its points.
//
// Input: the cell size, radius, height, step and slope, the numbers of pairs and passes, and then
// nine coordinates for each triangle. Output: the seconds of the bake, and then for each pair its
// two points, the seconds of a query, and the path's length, or -1 if it falls short.

#include <DetourCommon.h>
#include <DetourNavMeshBuilder.h>
#include <DetourNavMeshQuery.h>
#include <Recast.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <random>
#include <vector>

namespace {

constexpr float CELL_HEIGHT = 0.05f;
constexpr int MOST_POLYGONS = 2048;

struct Agent {
  float cell, radius, height, step, slope;
};

void require(bool is_done, const char *stage) {
  if (!is_done) {
    std::fprintf(stderr, "%s failed\n", stage);
    std::exit(1);
  }
}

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

rcCompactHeightfield *walkable_spans(rcContext *context, const Agent &agent, const std::vector<float> &corners) {
  int count = corners.size() / 9, width, depth;
  int height = std::ceil(agent.height / CELL_HEIGHT - 1e-3), step = agent.step / CELL_HEIGHT + 1e-3;
  float low[3], high[3];
  rcCalcBounds(corners.data(), 3 * count, low, high);
  rcCalcGridSize(low, high, agent.cell, &width, &depth);
  std::vector<int> indices(3 * count);
  std::iota(indices.begin(), indices.end(), 0);
  std::vector<unsigned char> areas(count);
  rcHeightfield *solid = rcAllocHeightfield();
  require(rcCreateHeightfield(context, *solid, width, depth, low, high, agent.cell, CELL_HEIGHT), "the heightfield");
  rcMarkWalkableTriangles(context, agent.slope, corners.data(), 3 * count, indices.data(), count, areas.data());
  rcRasterizeTriangles(context, corners.data(), areas.data(), count, *solid, step);
  rcFilterLowHangingWalkableObstacles(context, step, *solid);
  rcFilterLedgeSpans(context, height, step, *solid);
  rcFilterWalkableLowHeightSpans(context, height, *solid);
  rcCompactHeightfield *spans = rcAllocCompactHeightfield();
  require(rcBuildCompactHeightfield(context, height, step, *solid, *spans), "compacting");
  rcFreeHeightField(solid);
  require(rcErodeWalkableArea(context, std::ceil(agent.radius / agent.cell - 1e-3), *spans), "eroding");
  return spans;
}

// One mesh for the whole level, with the settings that Recast's sample starts with.
dtNavMesh *bake(const Agent &agent, const std::vector<float> &corners) {
  rcContext context(false);
  rcCompactHeightfield *spans = walkable_spans(&context, agent, corners);
  require(rcBuildDistanceField(&context, *spans) && rcBuildRegions(&context, *spans, 0, 64, 400), "the regions");
  rcContourSet *contours = rcAllocContourSet();
  require(rcBuildContours(&context, *spans, 1.3f, 12 / agent.cell, *contours), "the contours");
  rcPolyMesh *mesh = rcAllocPolyMesh();
  require(rcBuildPolyMesh(&context, *contours, DT_VERTS_PER_POLYGON, *mesh), "the polygons");
  rcPolyMeshDetail *detail = rcAllocPolyMeshDetail();
  require(rcBuildPolyMeshDetail(&context, *mesh, *spans, 6 * agent.cell, 0.2f, *detail), "the detail");
  std::fill_n(mesh->flags, mesh->npolys, 1);

  dtNavMeshCreateParams from{};
  from.verts = mesh->verts, from.vertCount = mesh->nverts;
  from.polys = mesh->polys, from.polyCount = mesh->npolys, from.nvp = mesh->nvp;
  from.polyAreas = mesh->areas, from.polyFlags = mesh->flags;
  from.detailMeshes = detail->meshes;
  from.detailVerts = detail->verts, from.detailVertsCount = detail->nverts;
  from.detailTris = detail->tris, from.detailTriCount = detail->ntris;
  from.walkableHeight = agent.height, from.walkableRadius = agent.radius, from.walkableClimb = agent.step;
  from.cs = agent.cell, from.ch = CELL_HEIGHT, from.buildBvTree = true;
  rcVcopy(from.bmin, mesh->bmin), rcVcopy(from.bmax, mesh->bmax);
  unsigned char *data;
  int size;
  dtNavMesh *navigation = dtAllocNavMesh();
  require(dtCreateNavMeshData(&from, &data, &size), "Detour's data");
  require(dtStatusSucceed(navigation->init(data, size, DT_TILE_FREE_DATA)), "Detour's mesh");
  rcFreeCompactHeightfield(spans), rcFreeContourSet(contours), rcFreePolyMesh(mesh), rcFreePolyMeshDetail(detail);
  return navigation;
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
