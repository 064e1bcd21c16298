extends "res://test_case.gd"
## Walkers on real levels, beside Godot's navigation mesh.

const NO_PHYSICS_THREAD := "slow, and floors_test walks there"
const World := preload("res://support/world.gd")
const Levels := preload("res://support/levels.gd")
const NavMesh := preload("res://support/nav_mesh.gd")
const Walker := preload("res://support/walker.gd")
const TRIPS := 200
## Under low ceilings each size builds its own tiles, so more sizes make this slow.
const SIZES := 25
## In metres.
const LONGEST_TRIP := 30.0


# Frames that wait for nothing are so short that their share would starve the searches.
func _enter_tree():
	NavigatorManager.get_singleton().dynamic_load_balancing = false


func _exit_tree():
	NavigatorManager.get_singleton().dynamic_load_balancing = true


func test_dungeon():
	await _compare_and_walk("dungeon")


func test_nav_test():
	await _compare_and_walk("nav_test")


func test_undulating():
	await _compare_and_walk("undulating")


func test_dutility():
	await _compare_and_walk("dutility")


func test_zdm2():
	await _compare_and_walk("zdm2")


func _compare_and_walk(level):
	var faces = Levels.faces(self, level)
	if faces.is_empty():
		return
	var fine = await Levels.baked(self, faces, 0.2)
	await _compare(fine, faces, 0.4)
	fine.free()
	var mapper = World.mapper(self)
	mapper.auto_fit = true
	mapper.bake()
	await mapper.bake_finished
	var pairs = await _compare(mapper, faces, 0.5)
	await _send_crowd(mapper, pairs)
	await _walk(_walkers(mapper, pairs))


## Each agent has a trip of its own, and ignores the others.
func _send_crowd(mapper, pairs):
	var crowd = NavCrowd3D.new()
	crowd.settings = World.walker({agent_radius = 0.4})
	crowd.avoidance_enabled = false
	crowd.speed = 8
	add_child(crowd)
	var ends = {}
	for pair in pairs.slice(0, TRIPS):
		var path = mapper.find_path(pair[0], pair[1], crowd.settings).path
		if path.size() > 1:
			var id = crowd.add_agent(path[0])
			ends[id] = _point_along(path, LONGEST_TRIP)
			crowd.set_agent_target(id, ends[id])
	var failures = World.record(crowd.agents_failed)
	crowd.agents_arrived.connect(func(ids): Array(ids).map(func(id): return ends.erase(id)))
	for _tick in 15 * 60:
		await physics_frames(1 if ends else 0)
	var late = ends.keys().map(func(id): return [crowd.get_agent_position(id), ends[id]])
	check_eq([late, failures], [[], []], "the crowd's agents that are late, and that failed")
	crowd.free()


## Compares routes with those of Godot's mesh for the same agent. Returns their ends.
func _compare(mapper, faces, radius):
	var mesh = NavMesh.new(faces, radius, mapper.data.voxel_size)
	await mesh.become_ready(get_tree())
	var pairs = mesh.pairs(1000)
	var figures = mesh.compare(mapper, World.walker({agent_radius = radius}), pairs)
	var routes = figures.compared + figures.only_mesh.size()
	var lost = [radius, figures.only_mesh.size(), figures.only_mesh.slice(0, 5)]
	check(figures.compared >= 0.995 * routes, "radius %s: only the mesh finds %d: %s" % lost)
	check_near(figures.ratio, 1.0, 0.05, "the mean ratio of lengths")
	return pairs


## Bodies of many sizes, each on a trip of its own.
func _walkers(mapper, pairs):
	var random = RandomNumberGenerator.new()
	random.seed = 3
	var sizes = []
	for _index in SIZES:
		sizes.append([random.randf_range(0.2, 0.55), random.randf_range(1.2, 2.1)])
	var walkers = []
	for pair in pairs:
		if walkers.size() == TRIPS:
			break
		var size = sizes[random.randi() % SIZES]
		var settings = World.walker({agent_radius = size[0], agent_height = size[1]})
		var result = mapper.find_path(pair[0], pair[1], settings)
		if result.path.size() > 1 and result.length > 2:
			var end = _point_along(result.path, LONGEST_TRIP)
			var from = result.path[0] + Vector3.UP * 0.25
			walkers.append(Walker.new(self, from, end, "CharacterBody3D", size[0], size[1]))
	check_eq(walkers.size(), TRIPS)
	return walkers


func _point_along(path, distance):
	for index in range(1, path.size()):
		var leg = path[index - 1].distance_to(path[index])
		if leg > distance:
			return path[index - 1].move_toward(path[index], distance)
		distance -= leg
	return path[-1]


func _walk(walkers):
	var touches = []
	for _tick in 30 * 60:
		await physics_frames(1 if walkers else 0)
		for walker in walkers.duplicate():
			walker.watch()
			# Those that have arrived make room, which halves the time that this takes.
			if walker.navigator.is_target_reached():
				touches.append_array(walker.walls.slice(0, 1))
				walkers.erase(walker)
				walker.body.free()
	check_eq(walkers.map(func(walker): return walker.describe()), [], "these never arrived")
	check_eq(touches, [], "walls were touched here")
