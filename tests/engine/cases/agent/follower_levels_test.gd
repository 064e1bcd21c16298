extends "res://test_case.gd"
## Followers of each body type and strategy cross levels, while physics watches for contacts.

const NO_PHYSICS_THREAD := "slow, and follower_test flies there"
const World := preload("res://support/world.gd")
const Levels := preload("res://support/levels.gd")
const Flyer := preload("res://support/flyer.gd")
## On each of the five real levels, for each body type and strategy.
const CROSSINGS := 20


# Frames that wait for nothing are so short that their share would starve the searches.
func _enter_tree():
	NavigatorManager.get_singleton().dynamic_load_balancing = false


func _exit_tree():
	NavigatorManager.get_singleton().dynamic_load_balancing = true
	Engine.physics_ticks_per_second = 60


func test_dungeon():
	await _cross_level("dungeon")


func test_nav_test():
	await _cross_level("nav_test")


func test_undulating():
	await _cross_level("undulating")


func test_zdm2():
	await _cross_level("zdm2")


func test_dutility():
	await _cross_level("dutility")


func test_a_hall_of_beams():
	await _cross_hall(5.0)


func test_a_hall_of_beams_at_speed_with_ten_ticks_a_second():
	Engine.physics_ticks_per_second = 10
	await _cross_hall(20.0)


func _cross_level(level):
	var faces = Levels.faces(self, level)
	if faces.is_empty():
		return
	var mapper = await Levels.baked(self, faces)
	var random = RandomNumberGenerator.new()
	random.seed = level.hash()
	await _cross(mapper, func(): return Levels.point_near(faces, random), CROSSINGS, 10.0)


## Half of the beams lie on the voxels' faces, where the bake leaves no slack.
func _cross_hall(speed):
	var random = RandomNumberGenerator.new()
	random.seed = 4
	var point = func():
		return Vector3(random.randf(), random.randf(), random.randf()) * 2 - Vector3.ONE
	var inside = func(): return point.call() * Vector3(12, 4, 12)
	for beam in 120:
		var size = Vector3.ONE
		size[beam % 3] = 9
		var turn = Basis.from_euler(point.call() * PI * (beam % 2))
		World.box(self, size, inside.call().round(), turn)
	var mapper = await World.baked(self, Vector3(36, 20, 36))
	await _cross(mapper, inside, 8, speed)


func _cross(mapper, random_point, crossings, speed):
	var flyers = []
	while flyers.size() < crossings * 9:
		var from = mapper.get_closest_point(random_point.call())
		var result = mapper.find_path(from, random_point.call())
		var is_bent = result.code == NavPathResult.FOUND and result.path.size() > 3
		if is_bent and result.length > 15 and result.length < 50:
			var index = flyers.size()
			var flyer = Flyer.new(self, Flyer.KINDS[index % 3], from, index / 3 % 3)
			flyer.follower.speed = speed
			flyer.navigator.target_position = result.path[-1]
			flyers.append(flyer)
	# Those that have landed make room, which halves the time that this takes.
	for _round in 40:
		await Flyer.fly(self, flyers, 0.5)
		for flyer in flyers.filter(func(each): return each.has_landed()):
			check_eq(flyer.contacts, 0, flyer.describe())
			flyers.erase(flyer)
			flyer.body.free()
	check_eq(flyers.map(func(flyer): return flyer.describe()), [], "these never arrived")
