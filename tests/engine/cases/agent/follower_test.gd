extends "res://test_case.gd"
## NavFollower3D: its bodies, its members, and what happens to it on the way.

const World := preload("res://support/world.gd")
const Flyer := preload("res://support/flyer.gd")
const WEST := Vector3(-6, 2, -4)
const EAST := Vector3(6, 2, -4)


# Frames that wait for nothing are so short that their share would starve the searches.
func _enter_tree():
	NavigatorManager.get_singleton().dynamic_load_balancing = false


func _exit_tree():
	NavigatorManager.get_singleton().dynamic_load_balancing = true
	Engine.physics_ticks_per_second = 60


func test_a_rigid_body_flies_the_same_whatever_its_mass_gravity_and_damping():
	await _yard()
	var flyers = []
	for values in [
		{},
		{mass = 500.0, gravity_scale = 3.0},
		{mass = 0.01, gravity_scale = -1.0},
		{linear_damp = 8.0, angular_damp = 8.0},
		{constant_force = Vector3(30, 0, 0), lock_rotation = true},
	]:
		flyers.append(Flyer.new(self, "RigidBody3D", WEST))
		for key in values:
			flyers[-1].body.set(key, values[key])
	await physics_frames(240)
	for flyer in flyers:
		check_near(flyer.body.position, WEST, 0.001, "it hovers")
		flyer.navigator.target_position = EAST
	await _arrive(flyers)
	for flyer in flyers:
		check_near(flyer.body.position, flyers[0].body.position, 0.1)


func test_it_cruises_at_its_speed_facing_ahead_and_rests_at_the_target():
	await World.baked(self, Vector3(40, 10, 10))
	var flyers = _one_of_each(Vector3(-15, 0, 0), Vector3(15, 0, 0))
	flyers[2].body.scale = Vector3(1, 2, 3)
	await Flyer.fly(self, flyers, 2)
	var before = flyers.map(func(flyer): return flyer.body.position)
	await physics_frames(60)
	for index in 3:
		var body = flyers[index].body
		check_near(body.position - before[index], Vector3(5, 0, 0), 0.02, body.get_class())
		check_near(-body.basis.z.normalized(), Vector3.RIGHT, 0.01, body.get_class())
	await _arrive(flyers)
	for flyer in flyers:
		check_near(flyer.body.position.x, 14.15, 0.15, flyer.describe())
	check_near(flyers[2].body.scale, Vector3(1, 2, 3), 0.001)


func test_a_shape_off_the_origin_turns_about_its_own_centre():
	await _yard()
	var flyers = []
	for kind in ["RigidBody3D", "CharacterBody3D"]:
		var flyer = Flyer.new(self, kind, WEST, NavFollower3D.WAYPOINTS, BoxShape3D.new())
		flyer.body.get_child(0).position = Vector3(0, 1, 1.5)
		flyer.follower.wall_distance = 0
		flyer.navigator.target_position = EAST
		flyers.append(flyer)
	await _arrive(flyers)


func test_it_takes_off_from_the_floor():
	await _yard()
	var flyers = _one_of_each(Vector3(-6, 0.502, -4), Vector3(6, 0, -4))
	await Flyer.fly(self, flyers, 20)
	for flyer in flyers:
		check(flyer.has_landed(), flyer.describe())


func test_it_backs_off_from_a_door_that_shuts_beside_it():
	await World.baked(self)
	var flyer = Flyer.new(self, "RigidBody3D", Vector3.ZERO)
	flyer.navigator.target_position = Vector3.ZERO
	await Flyer.fly(self, [flyer], 1)
	World.box(self, Vector3(1, 30, 30), Vector3(1, 0, 0)).add_child(NavObstacle3D.new())
	flyer.navigator.target_position = EAST
	await physics_frames(300)
	check(flyer.body.position.x < -0.02 and flyer.body.get_contact_count() == 0, flyer.describe())


func test_it_recovers_from_knocks_and_from_being_put_elsewhere():
	await _yard()
	for knock in [Vector3(25, 0, -5), Vector3(0, -20, 0), Vector3(-6, 3, -12)]:
		var flyers = _one_of_each(WEST, EAST)
		await Flyer.fly(self, flyers, 1)
		flyers[0].body.apply_impulse(knock, Vector3(0.1, 0.2, 0.3))
		flyers[1].body.velocity += knock
		flyers[2].body.position = Vector3(-1, 1, -9) + Vector3.UP * absf(knock.y) / 10
		await Flyer.fly(self, flyers, 30)
		await physics_frames(60)
		for flyer in flyers:
			check(flyer.has_landed(), flyer.describe())
			check_near(flyer.body.basis.y, Vector3.UP, 0.05, flyer.describe())
			flyer.body.free()


func test_it_never_turns_back_for_a_target_that_is_set_in_every_tick_at_10_hz():
	await World.baked(self, Vector3(200, 10, 10), 0.5)
	Engine.physics_ticks_per_second = 10
	var flyers = _one_of_each(Vector3(-90, 0, 0), Vector3(-60, 0, 0))
	var backward = 0
	for tick in 150:
		await physics_frames(1)
		for flyer in flyers:
			flyer.follower.speed = 25
			flyer.navigator.target_position = Vector3(minf(-60 + tick, 60), sin(tick / 9.0), 0)
			backward += int(flyer.follower.get_velocity().x < -0.01 and tick < 120)
	await _arrive(flyers)
	check_eq(backward, 0)


func test_it_carries_on_when_the_world_is_shifted_10_km():
	await _yard()
	var flyers = _one_of_each(WEST, EAST)
	await Flyer.fly(self, flyers, 1)
	position.x = 10000
	await Flyer.fly(self, flyers, 20)
	for flyer in flyers:
		check(flyer.has_landed(), flyer.describe())
		check_near(flyer.body.position, EAST, 1.0)


func test_it_follows_paths_that_casts_have_shaped():
	World.box(self, Vector3(0.3, 60, 20), Vector3(0, 0, -8), Basis(Vector3.UP, 0.4))
	await World.baked(self, Vector3(20, 10, 20), 0.5)
	var flyers = _one_of_each(WEST, EAST)
	for flyer in flyers:
		flyer.navigator.settings.los_use_physics = true
		flyer.follower.wall_distance = 0
	await Flyer.fly(self, flyers, 30)
	for flyer in flyers:
		check(flyer.has_landed(), flyer.describe())


func test_the_navigator_reports_every_waypoint_and_the_follower_shapes_its_search():
	await _yard()
	for strategy in Flyer.STRATEGIES:
		var flyer = Flyer.new(self, "Node3D", WEST, strategy)
		var reached = World.record(flyer.navigator.waypoint_reached)
		flyer.follower.wall_distance = 1.5
		flyer.navigator.target_position = EAST
		await _arrive([flyer])
		var result = flyer.navigator.get_result()
		check_eq(reached.map(func(details): return details.position), Array(result.path))
		check_eq(result.smoothed_path.is_empty(), strategy != NavFollower3D.SMOOTHED)
		check(result.path[1].distance_to(Vector3(0, result.path[1].y, 5)) > 1.9, str(result.path))


func test_it_leaves_its_parent_alone_while_disabled_paused_or_frozen():
	await _yard()
	var flyers = _one_of_each(WEST, EAST)
	flyers[0].body.freeze = true
	flyers[1].follower.enabled = false
	flyers[2].body.process_mode = PROCESS_MODE_DISABLED
	await physics_frames(30)
	for flyer in flyers:
		check_eq(flyer.body.transform, Transform3D(Basis.IDENTITY, WEST))
		flyer.follower.face_movement = false
	flyers[0].body.freeze = false
	flyers[1].follower.enabled = true
	flyers[2].body.process_mode = PROCESS_MODE_INHERIT
	await _arrive(flyers)
	for flyer in flyers:
		check(flyer.body.basis.is_equal_approx(Basis.IDENTITY), flyer.describe())


func test_a_handler_may_free_the_body_the_navigator_or_the_follower():
	await _yard()
	var flyers = _one_of_each(WEST, EAST)
	var doomed = [flyers[0].body, flyers[1].follower, flyers[2].navigator]
	var trigger = Flyer.new(self, "Node3D", WEST)
	trigger.navigator.target_position = EAST
	await physics_frames(30)
	var free_all = func(_details): doomed.map(func(node): node.free())
	trigger.navigator.waypoint_reached.connect(free_all, CONNECT_ONE_SHOT)
	await _arrive([trigger])
	check(not doomed.any(func(node): return is_instance_valid(node)))


func test_a_wrong_setup_is_named_once_and_can_be_mended():
	await _yard()
	expect_warning("which must be a Node3D")
	var group = Node.new()
	group.add_child(NavFollower3D.new())
	add_child(group)

	expect_warning("Add a Navigator3D as its sibling")
	var lonely = Flyer.new(self, "Node3D", WEST)
	lonely.body.remove_child(lonely.navigator)

	expect_warning("Put the navigator under the node")
	var astray = Flyer.new(self, "Node3D", WEST)
	var elsewhere = Node3D.new()
	add_child(elsewhere)
	astray.navigator.reparent(elsewhere)
	astray.follower.navigator = astray.navigator
	astray.navigator.target_position = EAST

	expect_warning("custom_integrator")
	Flyer.new(self, "RigidBody3D", WEST).body.custom_integrator = true
	await physics_frames(30)
	check_eq(astray.body.position, WEST)

	lonely.body.add_child(lonely.navigator)
	lonely.navigator.target_position = EAST
	astray.navigator.reparent(astray.body)
	await _arrive([lonely, astray])


func test_bad_values_are_refused_by_name():
	var follower = NavFollower3D.new()
	var bad = {
		strategy = [-1, 3],
		speed = [-1.0, NAN],
		acceleration = [0.0, INF],
		wall_distance = [-0.1],
		turn_speed = [-1.0],
		bank_angle = [91.0],
		pitch_angle = [NAN],
	}
	for key in bad:
		var before = follower.get(key)
		for value in bad[key]:
			expect_error("NavFollower3D: " + key)
			follower.set(key, value)
			check_eq(follower.get(key), before)
	follower.free()


func test_extreme_values_do_no_harm():
	await _yard()
	var flyers = _one_of_each(WEST, EAST)
	flyers[0].follower.speed = 0
	flyers[1].follower.turn_speed = 0
	flyers[2].follower.speed = 1e6
	flyers[2].follower.acceleration = 1e6
	await _arrive(flyers.slice(1))
	check_near(flyers[0].body.position, WEST, 0.05)
	check(flyers[1].body.basis.is_equal_approx(Basis.IDENTITY))


func _yard():
	World.walled_yard(self)
	await World.baked(self)


func _one_of_each(from, to):
	var flyers = Flyer.KINDS.map(func(kind): return Flyer.new(self, kind, from))
	for flyer in flyers:
		flyer.navigator.target_position = to
	return flyers


func _arrive(flyers):
	await Flyer.fly(self, flyers, 20)
	for flyer in flyers:
		check(flyer.has_landed(), flyer.describe())
		check_eq(flyer.contacts, 0, flyer.describe())
