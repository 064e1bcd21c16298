extends "res://support/scene_case.gd"
## At default voxels, an opening 10 cm wider than a flyer lets it through, and one 2 cm narrower
## doesn't, at any turn and offset. The physics engine judges the openings and the paths.

const Opening := preload("res://support/opening.gd")
## Of each shape and width. The first LEVEL_POSES turn only about the vertical.
const POSES := 10
const LEVEL_POSES := 2
const GAP := r"A gap at \[(\S+), (\S+), (\S+)\] is about (\S+) m wide, and the agent needs (\S+) m"

var _rng := RandomNumberGenerator.new()
var _slots := 0


func test_a_door_lets_through_only_what_fits():
	await _check_shape("door")


func test_a_window_lets_through_only_what_fits():
	await _check_shape("window")


func test_a_hatch_in_a_floor_lets_through_only_what_fits():
	await _check_shape("hatch")


func test_a_round_pipe_lets_through_only_what_fits():
	await _check_shape("pipe")


func test_a_bent_duct_lets_through_only_what_fits():
	await _check_shape("duct")


func test_a_gap_between_pillars_lets_through_only_what_fits():
	await _check_shape("pillars")


func test_a_gap_between_obstacles_lets_through_only_what_fits():
	await _check_shape("two_obstacles")


func test_a_gap_beside_an_obstacle_lets_through_only_what_fits():
	await _check_shape("crate")


func test_a_carved_hole_lets_through_only_what_fits():
	await _check_shape("carved")


func test_a_door_that_is_too_narrow_is_described():
	await _check_descriptions("door")


func test_a_window_that_is_too_narrow_is_described():
	await _check_descriptions("window")


func _check_shape(shape):
	_rng.seed = shape.hash()
	var wide = _poses(shape, Opening.FITS)
	var narrow = _poses(shape, Opening.TOO_NARROW)
	await Opening.bake_all(self, wide + narrow)
	wide.map(_check_open)
	narrow.map(_check_shut)


func _check_descriptions(shape):
	_rng.seed = shape.hash() + 1
	var openings = _poses(shape, Opening.TOO_NARROW, 0.3) + _poses(shape, -0.6, 0.6)
	await Opening.bake_all(self, openings)
	for opening in openings:
		var result = opening.mapper.find_path(opening.from, opening.to, _settings(opening))
		var label = "%s: %s" % [opening.describe(), result.description]
		var found = RegEx.create_from_string(GAP).search(result.description)
		if not check(found, label):
			continue
		var numbers = Array(found.strings.slice(1)).map(func(text): return text.to_float())
		var at = Vector3(numbers[0], numbers[1], numbers[2])
		check_near(opening.distance_to_hole(at), 0, 0.3, "the place, " + label)
		check_near(numbers[3], opening.width, 0.05, "the width, " + label)
		var need = numbers[4] - 2 * opening.radius
		check(need >= -0.005 and need <= Opening.FITS, "the need, " + label)


## The radii cover the range from `least` to 0.6 m, both ends included, in a random order.
func _poses(shape, spare, least := 0.15):
	var radii = range(POSES).map(func(index): return lerpf(least, 0.6, index / (POSES - 1.0)))
	var openings = []
	for pose in POSES:
		var radius = radii.pop_at(_rng.randi() % radii.size())
		openings.append(Opening.new(self, _slots, _rng, shape, radius, spare, pose < LEVEL_POSES))
		_slots += 1
	return openings


func _check_open(opening):
	var mapper = opening.mapper
	var settings = _settings(opening)
	var label = opening.describe()
	check(_is_clear(opening, opening.axis), "physics lets the body through, " + label)
	var result = mapper.find_path(opening.from, opening.to, settings)
	if check_eq(result.code, NavPathResult.FOUND, "%s: %s" % [label, result.description]):
		check(not result.start_adjusted and not result.target_adjusted, "no end moves, " + label)
		for path in [result.path, result.smoothed_path]:
			check_near(path[0], opening.from, 0.001, label)
			check_near(path[-1], opening.to, 0.001, label)
		_check_paths(opening, result)
	check(mapper.is_reachable(opening.from, opening.to, settings), "reachable, " + label)
	if opening.is_straight():
		var sees = mapper.has_line_of_sight(opening.axis[0], opening.axis[2], settings)
		check(sees, "in sight, " + label)
	var middle = opening.axis[1]
	check_near(mapper.get_closest_point(middle, settings), middle, 0.001, "closest, " + label)


func _check_shut(opening):
	var mapper = opening.mapper
	var settings = _settings(opening)
	var label = opening.describe()
	check(not _is_clear(opening, opening.axis), "physics stops the body, " + label)
	var result = mapper.find_path(opening.from, opening.to, settings)
	if check_eq(result.code, NavPathResult.INCOMPLETE, "%s: %s" % [label, result.description]):
		_check_paths(opening, result)
	check(not mapper.is_reachable(opening.from, opening.to, settings), "unreachable, " + label)
	var end = opening.axis[2 if opening.is_straight() else 1]
	check(not mapper.has_line_of_sight(opening.axis[0], end, settings), "out of sight, " + label)


func _check_paths(opening, result):
	for key in ["path", "smoothed_path"]:
		var path = result.get(key)
		var label = "%s touches nothing, %s: %s" % [key, opening.describe(), path]
		check(not path.is_empty() and _is_clear(opening, path), label)


func _is_clear(opening, path) -> bool:
	return World.first_contact(self, path, World.sphere(opening.radius)) == -1


func _settings(opening):
	return World.settings({agent_radius = opening.radius, include_smoothed_path = true})
