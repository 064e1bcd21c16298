extends "res://support/scene_case.gd"
## Costs leave solids alone, and the map covers an obstacle wherever it is.


func test_a_cost_changes_nothing_that_is_solid_or_open():
	ground()
	World.box(self, Vector3(0.5, 20, 40))
	var mapper = await World.baked(self)
	var door = AABB(Vector3(-1, 0, -1), Vector3(2, 3, 2))
	var pillar = AABB(Vector3(4, 0, 4), Vector3(1, 3, 1))
	mapper.set_blocking_in_box(door, 0.0)
	mapper.set_blocking_in_box(pillar, 1.0)
	mapper.set_blocking_in_box(mapper.get_bounds(), 0.5)
	for point in [Vector3(3, -0.1, 3), Vector3(0.1, 1, 5), pillar.get_center()]:
		check(is_blocked(mapper, point), str(point))
	check_eq(mapper.get_blocking(mapper.world_to_voxel(door.get_center())), 0.5)
	var result = mapper.find_path(Vector3(-5, 0, 0), Vector3(5, 0, 0), World.walker())
	check_eq(result.code, NavPathResult.FOUND)
	check_near(result.cost, 20, 0.1)
	check(not mapper.is_reachable(Vector3(5, 2, 0), Vector3(5, -3, 0)))
	mapper.set_blocking_in_box(pillar, 0.0)
	check_eq(mapper.get_blocking(mapper.world_to_voxel(pillar.get_center())), 0.0)


func test_the_map_covers_an_obstacle_that_creeps_jerks_or_glides():
	var mapper = await World.baked(self)
	var crate = World.box(self, Vector3.ONE * 2, Vector3(-5.01, 0, 0))
	var obstacle = NavObstacle3D.new()
	crate.add_child(obstacle)
	for move in [[0.1, 0.001, 1], [0.1, 0.09, 6], [0.1, 0.03, 1], [1.0, 0.04, 1]]:
		obstacle.move_threshold = move[0]
		for _step in 30:
			crate.position.x += move[1]
			await physics_frames(move[2])
			check(is_blocked(mapper, crate.position + Vector3.RIGHT * 0.99), str(move))
		await physics_frames(3)
		check(not is_blocked(mapper, crate.position + Vector3.RIGHT * 1.26), "at rest it is exact")


func test_a_gliding_obstacle_changes_the_map_once_per_threshold():
	var mapper = await World.baked(self)
	var crate = World.box(self, Vector3.ONE * 2, Vector3(-5, 0, 0))
	var obstacle = NavObstacle3D.new()
	obstacle.move_threshold = 1.0
	crate.add_child(obstacle)
	await physics_frames(3)
	var changes = World.record(mapper.map_changed)
	for _step in 100:
		crate.position.x += 0.05
		await physics_frames(1)
	check(changes.size() in range(5, 8), str(changes.size()))
