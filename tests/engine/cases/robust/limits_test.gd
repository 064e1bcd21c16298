extends "res://test_case.gd"
## What games bring is served, and what is past a limit is refused by name.

const NO_PHYSICS_THREAD := "slow, and sources_test refuses bakes there"
const World := preload("res://support/world.gd")
const FROM := Vector3(-6, 1.5, 0)
const TO := Vector3(6, 1.5, 0)


func test_four_billion_voxels_are_baked_saved_and_crossed_and_nine_are_refused():
	World.box(self, Vector3(1100, 1, 1100))
	World.box(self, Vector3(1, 100, 900))
	var mapper = await World.baked(self, Vector3(1024, 64, 1024))
	check_eq(mapper.data.get_stats().voxels, 1 << 32)
	mapper.data = mapper.data.duplicate()
	var result = mapper.find_path(Vector3(-500, 5, 400), Vector3(500, 5, 400))
	check_eq([result.code, result.path.size() > 2], [NavPathResult.FOUND, true])
	mapper.data.size = Vector3(1024, 140, 1024)
	expect_error("8589934592")
	check_eq([mapper.bake(), mapper.is_baked()], [ERR_INVALID_PARAMETER, true])


func test_ten_million_triangles_are_baked_and_over_fifty_are_refused():
	var tile = _tile()
	var add_tiles = func(count):
		for index in count:
			World.body(self, tile, Vector3(index % 20 * 2 - 20, 0, index / 20 % 25 * 2 - 25))
	add_tiles.call(500)
	var mapper = await World.baked(self, Vector3(60, 4, 60))
	check_eq(mapper.get_blocking(mapper.world_to_voxel(Vector3(15, 0.1, 20))), 1.0)
	add_tiles.call(2001)
	expect_error("the geometry has 50020000 triangles, and the limit is 50000000")
	mapper.bake()
	check_eq([await mapper.bake_finished, mapper.is_baked()], [ERR_INVALID_PARAMETER, true])


func test_ten_thousand_agents_all_get_their_paths_and_fly_them():
	World.walled_yard(self)
	await World.baked(self)
	var found = []
	var finished = []
	for index in 10000:
		var body = Node3D.new()
		body.position = FROM + Vector3(0, index % 100, index / 100) / 100
		var navigator = Navigator3D.new()
		navigator.target_position = TO
		navigator.path_ready.connect(func(result): found.append(result.code), CONNECT_ONE_SHOT)
		navigator.navigation_finished.connect(func(): finished.append(body.position))
		body.add_child(navigator)
		var follower = NavFollower3D.new()
		follower.speed = 20.0
		follower.acceleration = 200.0
		body.add_child(follower)
		add_child(body)
	await _unhurried(func(): return finished.size() == 10000)
	check_eq(found.count(NavPathResult.FOUND), 10000)
	check_eq(finished.filter(func(end): return end.distance_to(TO) > 1.5), [])


func test_a_request_past_the_limit_is_refused_and_navigators_wait_for_room():
	var mapper = await World.baked(self)
	NavigatorManager.get_singleton().halt_solvers = true
	var results = []
	for _index in 32769:
		var solver = NavPathSolver.new()
		solver.path_ready.connect(results.append)
		solver.solve(mapper, FROM, TO)
	var navigator = World.agent(self, FROM)
	navigator.target_position = TO
	await frames(3)
	NavigatorManager.get_singleton().halt_solvers = false
	await _unhurried(func(): return results.size() == 32769 and navigator.get_result())
	var refused = results.filter(func(result): return result.code != NavPathResult.FOUND)
	check_eq(refused.map(func(result): return result.code), [NavPathResult.SEARCH_LIMIT])
	check("32768 searches" in refused[0].description)
	check_eq(navigator.get_result().code, NavPathResult.FOUND)


## Frames that wait for nothing are so short that their share would starve the searches.
func _unhurried(is_done):
	NavigatorManager.get_singleton().dynamic_load_balancing = false
	while not is_done.call():
		await frames(1)
	NavigatorManager.get_singleton().dynamic_load_balancing = true


## 2 m square, in 20,000 triangles.
func _tile():
	var faces = PackedVector3Array()
	for index in 10000:
		var corner = Vector3(index % 100 * 0.02, 0.1, index / 100 * 0.02)
		for offset in [0, 1, 2, 1, 3, 2]:
			faces.append(corner + Vector3(offset & 1, 0, offset >> 1) * 0.02)
	var shape = ConcavePolygonShape3D.new()
	shape.set_faces(faces)
	return shape
