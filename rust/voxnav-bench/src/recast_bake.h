// Bakes a level with Recast, for the programs that time Detour.

#pragma once

#include <DetourNavMeshBuilder.h>
#include <DetourNavMesh.h>
#include <Recast.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <vector>

constexpr float CELL_HEIGHT = 0.05f;

struct Agent {
  float cell, radius, height, step, slope;
};

void require(bool is_done, const char *stage) {
  if (!is_done) {
    std::fprintf(stderr, "%s failed\n", stage);
    std::exit(1);
  }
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
