extends "res://test_case.gd"
## Random paths through real levels, swept by the physics engine.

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
