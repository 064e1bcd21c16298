extends "res://test_case.gd"
## Walkers on real levels, beside Godot's navigation mesh.

const NO_PHYSICS_THREAD := "slow, and floors_test walks there"
const World := preload("res://support/world.gd")
const Levels := preload("res://support/levels.gd")
const NavMesh := preload("res://support/nav_mesh.gd")
const Walker := preload("res://support/walker.gd")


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


func _compare_and_walk(level):
	var faces = Levels.faces(self, level)
	if faces.is_empty():
		return
	var mapper = await Levels.baked(self, faces, 0.2)
	var mesh = NavMesh.new(faces, 0.4, 0.2)
	await mesh.become_ready(get_tree())
	var pairs = mesh.pairs(1000)
	var settings = World.walker()
	var figures = mesh.compare(mapper, settings, pairs)
	var disputes = [figures.agreed, figures.only_mesh.slice(0, 5), figures.only_voxels.slice(0, 5)]
	check(figures.agreed >= 980, "%d agree; only the mesh: %s; only voxels: %s" % disputes)
	check_near(figures.ratio, 1.0, 0.05, "the mean ratio of lengths")
	var walkers = []
	for pair in pairs:
		var result = mapper.find_path(pair[0], pair[1], settings)
		if result.code == NavPathResult.FOUND and result.length < 50 and walkers.size() < 100:
			var from = result.path[0] + Vector3.UP * 0.25
			walkers.append(Walker.new(self, from, result.path[-1]))
	check_eq(walkers.size(), 100)
	# Those that have arrived make room, which halves the time that this takes.
	for _round in 30:
		await physics_frames(60 if walkers else 0)
		for walker in walkers.filter(func(each): return each.navigator.is_target_reached()):
			walkers.erase(walker)
			walker.body.free()
	check_eq(walkers.map(func(walker): return walker.describe()), [], "these never arrived")
