extends "res://support/scene_case.gd"
## Real bodies fly through openings with 10 cm to spare, at default voxels, and touch nothing.

const Opening := preload("res://support/opening.gd")
const Chaser := preload("res://support/chaser.gd")
const POSES := 2
const SECONDS := 20
## Less than the default, so that a body must leave the opening to arrive.
const ARRIVAL := 0.25

var _rng := RandomNumberGenerator.new()


## One body, its opening, and what it has touched.
class Flight:
	var opening: Opening
	var body: CharacterBody3D
	var navigator := Navigator3D.new()
	var target: Vector3
	var contacts := 0
	var first_contact := ""

	func _init(parent, an_opening, a_body):
		opening = an_opening
		body = a_body
		body.position = opening.from
		body.motion_mode = CharacterBody3D.MOTION_MODE_FLOATING
		body.collision_layer = 0
		World.add_shape(body, World.sphere(opening.radius))
		navigator.name = "Navigator3D"
		navigator.mapper = opening.mapper
		navigator.target_desired_distance = ARRIVAL
		body.add_child(navigator)
		parent.add_child(body)
		send_to(opening.to)

	func send_to(point):
		target = point
		navigator.target_position = point

	func look_for_contact():
		if body.get_slide_collision_count() > 0 and contacts == 0:
			first_contact = "first at %s in its frame" % opening.to_local(body.position)
		contacts += body.get_slide_collision_count()

	func has_arrived() -> bool:
		return navigator.is_target_reached() and body.position.distance_to(target) < ARRIVAL + 0.01

	## A follower brakes after it has arrived, and could still touch something then.
	func is_over() -> bool:
		return has_arrived() and (body is Chaser or body.velocity.length() < 0.001)


func test_a_follower_flies_through_every_shape():
	var openings = await _openings(Opening.SHAPES, 1)
	await _fly(openings.map(_follow))


func test_a_follower_with_avoidance_flies_through_every_shape():
	var openings = await _openings(Opening.SHAPES, 2)
	var flights = openings.map(_follow)
	for flight in flights:
		flight.navigator.avoidance_enabled = true
	await _fly(flights)


func test_the_readme_script_flies_through_every_shape():
	var flights = []
	for opening in await _openings(Opening.SHAPES, 3):
		var chaser = Chaser.new()
		chaser.player = Node3D.new()
		chaser.player.position = opening.to
		add_child(chaser.player)
		flights.append(Flight.new(self, opening, chaser))
	await _fly(flights)


func test_a_follower_turns_back_inside_a_pipe_or_a_duct():
	await _change_target_inside(0)


func test_a_follower_goes_on_to_a_new_target_from_inside_a_pipe_or_a_duct():
	await _change_target_inside(2)


## The gap holds no free voxel at the first height, so the body is among solid voxels only.
func test_a_follower_keeps_off_the_ceiling_of_a_low_gap_between_thick_slabs():
	var level = Node3D.new()
	add_child(level)
	var bodies = []
	for index in 2:
		var base = Vector3(index * 40 - 20, 0.05 + index * 0.1, 0)
		World.box(level, Vector3(40, 1, 40), base + Vector3.DOWN * 0.5)
		World.box(level, Vector3(40, 9, 3), base + Vector3.UP * 4.9)
	level.rotation.y = 0.2
	var mapper = await World.baked(self, Vector3(56, 8, 24))
	mapper.find_path(Vector3.UP, Vector3.ONE, World.settings({agent_radius = 0.15}))
	await frames(1)
	for index in 2:
		var body = CharacterBody3D.new()
		body.motion_mode = CharacterBody3D.MOTION_MODE_FLOATING
		body.position = level.transform * Vector3(index * 20 - 11, 2, -4)
		World.add_shape(body, World.sphere(0.15))
		body.add_child(Navigator3D.new())
		body.add_child(NavFollower3D.new())
		add_child(body)
		body.get_child(1).target_position = level.transform * Vector3(index * 20 - 9, 3, 3)
		bodies.append(body)
	var contacts = 0
	for _tick in 400:
		await physics_frames(1)
		for body in bodies:
			contacts += body.get_slide_collision_count()
	check(bodies.all(func(body): return body.get_child(1).is_target_reached()))
	check_eq(contacts, 0)


## The new target is that point of the opening's axis.
func _change_target_inside(end):
	var openings = await _openings(["pipe", "duct"], 4 + end)
	var flights = openings.map(_follow)
	var waiting = flights.duplicate()
	var redirect = func(flight):
		# Both shapes enclose the body where it crosses the wall.
		if flight in waiting and flight.opening.to_local(flight.body.position).x > 0:
			waiting.erase(flight)
			flight.send_to(flight.opening.axis[end])
			flight.navigator.repath()
	await _fly(flights, redirect)
	check_eq(waiting.size(), 0, "flights that never got inside")


func _openings(shapes, a_seed):
	_rng.seed = a_seed
	var openings = []
	for shape in shapes:
		for _pose in POSES:
			var radius = _rng.randf_range(0.15, 0.6)
			openings.append(Opening.new(self, openings.size(), _rng, shape, radius, Opening.FITS))
	await Opening.bake_all(self, openings)
	for opening in openings:
		# Prepares the map for this size, so that no search waits for a thread.
		var settings = World.settings({agent_radius = opening.radius})
		opening.mapper.find_path(opening.from, opening.to, settings)
	# With physics on its own thread, a body can't move in the tick in which it is added.
	await frames(1)
	return openings


func _follow(opening):
	var flight = Flight.new(self, opening, CharacterBody3D.new())
	flight.body.add_child(NavFollower3D.new())
	return flight


## Calls `watch` with each flight in each tick.
func _fly(flights, watch := func(_flight): pass):
	for _tick in SECONDS * Engine.physics_ticks_per_second:
		await physics_frames(1)
		for flight in flights:
			flight.look_for_contact()
			watch.call(flight)
		if flights.all(func(flight): return flight.is_over()):
			break
	for flight in flights:
		var label = flight.opening.describe()
		var navigator = flight.navigator
		var at = flight.opening.to_local(flight.body.position)
		var values = [label, at, navigator.stats_state, navigator.stats_result]
		check(flight.has_arrived(), "%s: it ended at %s in its frame. %s. %s" % values)
		check_eq(flight.contacts, 0, "%s: contacts, %s" % [label, flight.first_contact])
