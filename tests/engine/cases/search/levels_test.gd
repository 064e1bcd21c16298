extends "res://test_case.gd"
## Random paths through real levels, swept by the physics engine.

const NO_PHYSICS_THREAD := "slow, and sight_test casts there"
const World := preload("res://support/world.gd")
const Levels := preload("res://support/levels.gd")
const PATHS := 1000
const RADII := [0.2, 0.5, 1.1]
## The exact search is far slower, so it is compared on one pair in this many.
const NORMAL_EVERY := 200


func test_dungeon():
	await _fly("dungeon")


func test_nav_test():
	await _fly("nav_test")


func test_undulating():
	await _fly("undulating")


func test_zdm2():
	await _fly("zdm2")


func test_dutility():
	await _fly("dutility")


func test_the_simplest_script_arrives_by_paths_that_casts_have_shaped():
	var faces = Levels.faces(self, "dungeon")
	if faces.is_empty():
		return
	var mapper = await Levels.baked(self, faces)
	var random = RandomNumberGenerator.new()
	random.seed = 3
	var navigators = []
	while navigators.size() < 12:
		var from = mapper.get_closest_point(Levels.point_near(faces, random))
		var result = mapper.find_path(from, Levels.point_near(faces, random))
		if result.code == NavPathResult.FOUND and result.path.size() > 3 and result.length < 50:
			navigators.append(World.agent(self, from))
			navigators[-1].get_parent().collision_layer = 0
			navigators[-1].settings.los_use_physics = true
			navigators[-1].target_position = result.path[-1]
			await navigators[-1].path_ready
	var contacts = 0
	for _tick in 700:
		await physics_frames(1)
		for navigator in navigators.filter(func(each): return not each.is_navigation_finished()):
			var drone = navigator.get_parent()
			drone.velocity = drone.position.direction_to(navigator.get_next_path_position()) * 6
			contacts += int(drone.move_and_slide())
	check(navigators.all(func(navigator): return navigator.is_target_reached()))
	check_eq(contacts, 0)


func _fly(level):
	var faces = Levels.faces(self, level)
	if faces.is_empty():
		return
	var mapper = await Levels.baked(self, faces)
	var random = RandomNumberGenerator.new()
	random.seed = level.hash()
	for radius in RADII:
		var settings = World.settings({agent_radius = radius})
		var normal = World.settings({agent_radius = radius, heuristic_weight = 2.0})
		normal.grid_type = NavPathSettings.GRID_NORMAL
		var shape = World.sphere(radius)
		var flown = 0
		var bent = 0
		for attempt in PATHS * 3:
			var from = Levels.point_near(faces, random)
			var to = Levels.point_near(faces, random)
			var results = [mapper.find_path(from, to, settings)]
			var label = "radius %s from %s to %s" % [radius, from, to]
			if attempt % NORMAL_EVERY == 0:
				results.append(mapper.find_path(from, to, normal))
				check_eq(results[1].code, results[0].code, label)
			for result in results:
				check_eq(World.first_contact(self, result.path, shape), -1, label)
			flown += int(results[0].path_found)
			bent += int(results[0].path.size() > 2)
			if flown == PATHS:
				break
		check_eq(flown, PATHS)
		check(bent > PATHS / 4, "only %d paths had to go round anything" % bent)
