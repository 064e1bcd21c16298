// Times DetourCrowd while its agents cross a level to one target.
//
// Input: the cell size, radius, height, step and slope; the speed, acceleration and tick; the numbers
// of ticks before and during the measurement; the target; the number of agents and their positions;
// and then nine coordinates for each triangle. Output: the CPU seconds of the measured ticks, and the
// agents' mean speed toward the target during them.

#include "../recast_bake.h"

#include <DetourCommon.h>
#include <DetourCrowd.h>

#include <ctime>

namespace {

// Those of Recast's sample, at its lowest quality of avoidance.
dtCrowdAgentParams params_for(const Agent &agent, float speed, float acceleration, dtCrowd &crowd) {
  dtObstacleAvoidanceParams avoidance = *crowd.getObstacleAvoidanceParams(0);
  avoidance.velBias = 0.5f, avoidance.adaptiveDivs = 5, avoidance.adaptiveRings = 2, avoidance.adaptiveDepth = 1;
  crowd.setObstacleAvoidanceParams(0, &avoidance);
  dtCrowdAgentParams params{};
  params.radius = agent.radius, params.height = agent.height;
  params.maxSpeed = speed, params.maxAcceleration = acceleration;
  params.collisionQueryRange = 12 * agent.radius, params.pathOptimizationRange = 30 * agent.radius;
  params.updateFlags = DT_CROWD_ANTICIPATE_TURNS | DT_CROWD_OBSTACLE_AVOIDANCE | DT_CROWD_OPTIMIZE_VIS | DT_CROWD_OPTIMIZE_TOPO;
  return params;
}

// DetourCrowd's own queue searches 100 nodes in a tick for all agents, so most would wait for minutes.
// Each is given its whole corridor here, outside the measurement.
void lead(dtCrowdAgent *agent, dtNavMeshQuery &query, const dtQueryFilter *filter, dtPolyRef goal, const float *target) {
  dtPolyRef corridor[255];
  int count = 0;
  query.findPath(agent->corridor.getFirstPoly(), goal, agent->npos, target, filter, corridor, &count, 255);
  require(count > 0 && corridor[count - 1] == goal, "a path");
  agent->corridor.setCorridor(target, corridor, count);
  agent->targetRef = goal, agent->targetState = DT_CROWDAGENT_TARGET_VALID;
  dtVcopy(agent->targetPos, target);
}

double mean_distance(dtCrowd &crowd, int count, const float *target) {
  double sum = 0;
  for (int index = 0; index < count; index++) {
    sum += dtVdist(crowd.getAgent(index)->npos, target);
  }
  return sum / count;
}

}  // namespace

int main() {
  Agent agent;
  float speed, acceleration, tick, target[3];
  int warm_ticks, ticks, count;
  require(std::scanf("%f %f %f %f %f %f %f %f %d %d %f %f %f %d", &agent.cell, &agent.radius, &agent.height, &agent.step,
                     &agent.slope, &speed, &acceleration, &tick, &warm_ticks, &ticks, target, target + 1, target + 2,
                     &count) == 14, "reading the settings");
  std::vector<float> numbers;
  for (float value; std::scanf("%f", &value) == 1;) {
    numbers.push_back(value);
  }
  dtNavMesh *mesh = bake(agent, std::vector<float>(numbers.begin() + 3 * count, numbers.end()));
  dtCrowd &crowd = *dtAllocCrowd();
  dtNavMeshQuery query;
  require(crowd.init(count, agent.radius, mesh) && dtStatusSucceed(query.init(mesh, 16384)), "the crowd");
  dtCrowdAgentParams params = params_for(agent, speed, acceleration, crowd);
  dtPolyRef goal;
  float end[3];
  query.findNearestPoly(target, crowd.getQueryExtents(), crowd.getFilter(0), &goal, end);
  for (int index = 0; index < count; index++) {
    require(crowd.addAgent(&numbers[3 * index], &params) == index, "adding an agent");
    lead(crowd.getEditableAgent(index), query, crowd.getFilter(0), goal, end);
  }
  for (int index = 0; index < warm_ticks; index++) {
    crowd.update(tick, nullptr);
  }
  double before = mean_distance(crowd, count, end);
  std::clock_t began = std::clock();
  for (int index = 0; index < ticks; index++) {
    crowd.update(tick, nullptr);
  }
  double seconds = double(std::clock() - began) / CLOCKS_PER_SEC;
  std::printf("%g %g\n", seconds, (before - mean_distance(crowd, count, end)) / (ticks * tick));
}
