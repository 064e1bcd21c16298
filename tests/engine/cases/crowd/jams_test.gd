extends "res://support/scene_case.gd"
## Solid bodies with avoidance get through doors, corridors, crossings, stairs and jumps. Every
## other body has a follower, and the rest have a script that takes `velocity_computed`.

const NO_PHYSICS_THREAD := "slow, and follower_crowd_test avoids there"
const SPEED := 5.0

var _random := RandomNumberGenerator.new()
var _level := Node3D.new()
var _bodies := []
var _stuck := 0


func _ready():
	_random.seed = hash(OS.get_environment("VOXNAV_SEED"))
	_level.rotation.y = _random.randf_range(0, TAU)
	add_child(_level)


func test_a_door_lets_them_through_as_fast_as_people():
	await _wall(1.9, 0.3)
	_ranks(32, Vector3(-3, 0, 0))
	# The last of them have 3 s to walk.
	await _all_arrive(32 / (1.3 * 1.9) + 3)
	check_eq(_stuck, 0, "a queue that moves is not stuck")


func test_two_crowds_pass_in_a_corridor():
	await _wall(2.8, 6)
	_ranks(12, Vector3(-6, 0, 0))
	_ranks(12, Vector3(6, 0, 0.3))
	await _all_arrive(40)


func test_three_and_three_take_turns_in_a_passage():
	await _wall(1.1, 6)
	_ranks(3, Vector3(-5, 0, 0))
	_ranks(3, Vector3(5, 0, 0.3))
	await _all_arrive(30)


func test_flyers_take_turns_in_a_duct():
	World.box(_level, Vector3(5, 10, 40), Vector3(0, 6.2, 0))
	await _wall(1.2, 5)
	_ranks(4, Vector3(-5, 1, 0), false)
	_ranks(4, Vector3(5, 1, 0.3), false)
	await _all_arrive(30)


func test_four_crowds_pass_a_crossing():
	ground(40, _level)
	for corner in [Vector3(1, 0, 1), Vector3(1, 0, -1), Vector3(-1, 0, 1), Vector3(-1, 0, -1)]:
		World.box(_level, Vector3(3, 8, 3), corner * 3)
	await World.baked(self, Vector3(26, 8, 26))
	for side in [-1, 1]:
		for index in 6:
			var at = Vector3(side * (6 + index / 2 * 1.4), 0, index % 2 * 1.4 - 0.7)
			_add(at, at * Vector3(-1, 1, 1))
			_add(Vector3(at.z, 0, at.x), Vector3(at.z, 0, -at.x))
	await _all_arrive(40)


func test_two_crowds_pass_on_open_stairs():
	ground(40, _level)
	for step in 12:
		World.slab(_level, Vector3(0.3, 3, 2.4), Vector3(0.3 * step - 1.65, 0.18 * (step + 1), 0))
	World.slab(_level, Vector3(20, 3, 40), Vector3(11.8, 2.16, 0))
	await World.baked(self, Vector3(26, 10, 26))
	for index in 8:
		var low = Vector3(-5 - index / 4 * 1.5, 0, index % 4 * 1.5 - 2.25)
		var high = Vector3(-low.x, 2.16, low.z)
		_add(low, high)
		_add(high, low)
	await _all_arrive(40)


func test_two_crowds_jump_one_gap_and_nobody_falls():
	for side in [-1, 1]:
		World.slab(_level, Vector3(10, 1, 7), Vector3(side * 5.8, 0, 0))
	await World.baked_with(self, {jump_distance = 3.0}, Vector3(26, 8, 26))
	for index in 16:
		var at = Vector3((index % 2 * 2 - 1) * (4 + index / 8 * 1.5), 0, index / 2 % 4 * 1.4 - 2.1)
		# A script would need code of its own for a jump.
		_add(at, at * Vector3(-1, 1, 1), true, true)
	await _all_arrive(45)


func test_a_body_that_the_map_lacks_makes_a_follower_stuck_once():
	await _wall(1.1, 2)
	var navigator = _add(Vector3(-3, 0, 0), Vector3(4, 0, 0), true, true).get_child(1)
	var guard = _add(Vector3.ZERO, Vector3.ZERO)
	guard.get_child(1).avoidance_enabled = false
	navigator.stuck_time = 1.0
	await physics_frames(60)
	check(not navigator.is_stuck())
	await physics_frames(150)
	check_eq([navigator.is_stuck(), navigator.stats_state, _stuck], [true, "Stuck", 1])
	_bodies.erase(guard)
	guard.free()
	await _all_arrive(4)
	check_eq([navigator.is_stuck(), _stuck], [false, 1])


func _wall(width, depth):
	ground(40, _level)
	for side in [-1, 1]:
		World.box(_level, Vector3(depth, 10, 20), Vector3(0, 0, side * (width + 20) / 2))
	await World.baked(self, Vector3(26, 6, 26))


## They go to their mirror images.
func _ranks(count, front, walks := true):
	var abreast = mini(count, 8)
	for index in count:
		var place = Vector3(
			index / abreast * signf(front.x), 0, index % abreast - (abreast - 1) / 2.0
		)
		var at = front + 1.5 * place
		_add(at, at * Vector3(-1, 1, 1), walks)


func _add(from, to, walks := true, follows := _bodies.size() % 2 == 0):
	var body = CharacterBody3D.new()
	var shape = CapsuleShape3D.new() if walks else SphereShape3D.new()
	shape.radius = 0.4
	if walks:
		shape.height = 1.8
	else:
		body.motion_mode = CharacterBody3D.MOTION_MODE_FLOATING
	World.add_shape(body, shape, Vector3.UP * (0.9 if walks else 0.0))
	body.position = _level.transform * from + Vector3(_random.randf() * 0.1, 0.02, 0)
	var navigator = Navigator3D.new()
	navigator.settings = World.walker() if walks else World.settings()
	navigator.avoidance_enabled = true
	navigator.stuck.connect(func(): _stuck += 1)
	body.add_child(navigator)
	if follows:
		body.add_child(NavFollower3D.new())
	else:
		navigator.velocity_computed.connect(_move.bind(body, walks))
	add_child(body)
	navigator.target_position = _level.transform * to
	_bodies.append(body)
	return body


func _move(velocity, body, walks):
	if walks:
		body.velocity = Vector3(velocity.x, body.velocity.y - 9.8 / 60, velocity.z)
		body.get_child(1).move_and_climb()
	else:
		body.velocity = velocity
		body.move_and_slide()


func _physics_process(_delta):
	for body in _bodies:
		var navigator = body.get_child(1)
		if body.get_child_count() == 2 and not navigator.is_navigation_finished():
			navigator.velocity = (
				body.position.direction_to(navigator.get_next_path_position()) * SPEED
			)


func _all_arrive(seconds):
	var is_late = func(body): return not body.get_child(1).is_target_reached()
	for _round in int(seconds * 10):
		await physics_frames(6)
		if not _bodies.any(is_late):
			break
	var late = _bodies.filter(is_late).map(func(body): return _level.to_local(body.position))
	check_eq(late, [], "these are late")
