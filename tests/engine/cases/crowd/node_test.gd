extends "res://support/scene_case.gd"
## NavCrowd3D: its agents, its signals and its MultiMesh.

const NO_PHYSICS_THREAD := "a crowd has no bodies"
const TARGET := Vector3(8, 0, 0)


func test_walkers_and_flyers_pass_a_door_touch_nothing_and_arrive_once():
	await _yard()
	for walks in [true, false]:
		var lift = Vector3.UP * (0.0 if walks else 1.5)
		var crowd = _crowd(walks)
		var ids = Array(crowd.add_agents(_block(30, Vector3(-8, 0, -3) + lift)))
		var signals = World.record(crowd.agents_arrived)
		crowd.target_position = TARGET + lift
		var query = PhysicsShapeQueryParameters3D.new()
		query.shape = World.sphere(0.4)
		var contacts = 0
		for _round in 150:
			await physics_frames(6)
			for at in crowd.get_positions():
				query.transform.origin = at + Vector3.UP * (1.0 if walks else 0.0)
				contacts += get_world_3d().direct_space_state.intersect_shape(query, 1).size()
		var arrived = signals.reduce(func(all, some): return all + Array(some), [])
		arrived.sort()
		check_eq([arrived, contacts], [ids, 0])
		check(Array(crowd.get_positions()).all(func(at): return at.distance_to(TARGET) < 5))
		check(Array(crowd.get_velocities()).all(func(it): return it == Vector3.ZERO))
		crowd.free()


func test_it_chases_a_node_heeds_an_obstacle_and_stops_when_the_node_is_freed():
	await _yard()
	var door = NavObstacle3D.new()
	door.size = Vector3(0.5, 8, 3)
	add_child(door)
	var crowd = _crowd()
	var player = Node3D.new()
	add_child(player)
	player.position = TARGET
	crowd.target_node = player
	var id = crowd.add_agent(Vector3(-8, 0, 0))
	check_eq(await crowd.agents_failed, PackedInt64Array([id]))
	await physics_frames(180)
	check(crowd.get_agent_position(id).x < -0.6)
	door.enabled = false
	await eventually(func(): return crowd.get_agent_position(id).distance_to(TARGET) < 1.05)
	player.position = Vector3(-8, 0, 8)
	await until(func(): return crowd.get_agent_position(id).x < -2)
	player.free()
	await physics_frames(40)
	check_eq([crowd.target_node, crowd.get_velocities()[0]], [null, Vector3.ZERO])


func test_it_takes_drops_and_jumps():
	World.slab(self, Vector3(6, 1, 8), Vector3(-9, 2, 0))
	World.slab(self, Vector3(8, 1, 8), Vector3(-2, 0, 0))
	World.slab(self, Vector3(8, 1, 8), Vector3(7.5, 0, 0))
	await World.baked_with(self, {jump_distance = 3.0, drop_height = 3.0})
	var crowd = _crowd()
	crowd.add_agents(_block(8, Vector3(-10, 2, -2)))
	crowd.target_position = TARGET
	await until(func(): return Array(crowd.get_positions()).all(func(at): return at.x > 4), 30)


func test_orders_for_single_agents():
	await _yard()
	var crowd = _crowd()
	var ids = crowd.add_agents(_block(4, Vector3(-10, 0, -6), 3.0))
	crowd.target_position = Vector3(-3, 0, -6)
	crowd.set_agent_speed(ids[0], 1.0)
	crowd.set_agents_target([ids[1], ids[2]], Vector3(-10, 0, 10))
	crowd.teleport_agent(ids[3], Vector3(-3, 5, -6))
	await physics_frames(60)
	check_near(crowd.get_velocities()[0], Vector3.RIGHT, 0.01)
	check(crowd.get_velocities()[1].z > 4 and crowd.get_velocities()[2].z > 4)
	check_near(crowd.get_agent_position(ids[3]), Vector3(-3, 0, -6), 0.01, "it is on the floor")
	crowd.clear_agent_target(ids[2])
	await until(func(): return crowd.get_agent_position(ids[2]).z < -3)
	crowd.stop()
	await physics_frames(60)
	var before = crowd.get_agent_position(ids[1])
	crowd.push_agent(ids[1], Vector3(6, 0, 0))
	await physics_frames(15)
	check(crowd.get_agent_position(ids[1]).x > before.x + 0.7)


func test_rays_and_spheres_meet_the_bodies():
	await _yard()
	var crowd = _crowd()
	var ids = crowd.add_agents([Vector3(4, 0, 5), Vector3(8, 0, 5)])
	var hit = crowd.intersect_ray(Vector3(1000, 1, 5), Vector3(0, 1, 5))
	check_eq(hit.id, ids[1])
	check_near(hit.position, Vector3(8.4, 1, 5), 0.001)
	hit = crowd.intersect_ray(Vector3(4, 9, 5), Vector3(4, 0, 5))
	check_near(hit.position, Vector3(4, 1.8, 5), 0.001)
	check_eq(crowd.intersect_ray(Vector3(12, 1.9, 5), Vector3(0, 1.9, 5)), {})
	check_eq(crowd.intersect_ray(Vector3(12, 1, 5), Vector3(8.5, 1, 5)), {})
	check_eq(crowd.get_agents_in_sphere(Vector3(5, 1, 5), 0.7), PackedInt64Array([ids[0]]))
	check_eq(crowd.get_agents_in_sphere(Vector3(5, 1, 5), 0.5), PackedInt64Array())


func test_the_multimesh_shows_each_agent_and_colours_stay_with_theirs():
	await _yard()
	var crowd = _crowd()
	var instance = MultiMeshInstance3D.new()
	instance.multimesh = MultiMesh.new()
	instance.multimesh.use_colors = true
	instance.transform = Transform3D(Basis(Vector3.UP, 1.0), Vector3(1, 2, 3))
	add_child(instance)
	crowd.multimesh_instance = instance
	var ids = crowd.add_agents(_block(3, Vector3(3, 0, -6), 3.0))
	crowd.target_position = Vector3(14, 0, 0)
	await physics_frames(60)
	var buffer = instance.multimesh.buffer
	check_eq([instance.multimesh.instance_count, buffer.size()], [3, 48])
	for row in 3:
		var numbers = buffer.slice(16 * row)
		var origin = instance.transform * Vector3(numbers[3], numbers[7], numbers[11])
		var back = instance.basis * Vector3(numbers[2], numbers[6], numbers[10])
		check_near(origin, crowd.get_positions()[row], 0.001)
		check_near(-back, crowd.get_velocities()[row].normalized(), 0.1)
	crowd.set_agent_color(ids[2], Color(0.25, 0, 0))
	await physics_frames(1)
	crowd.remove_agent(ids[0])
	await physics_frames(2)
	check_eq(crowd.get_ids(), PackedInt64Array([ids[2], ids[1]]))
	check_eq([instance.multimesh.buffer[12], instance.multimesh.buffer[28]], [0.25, 1.0])
	crowd.clear()
	await physics_frames(2)
	check_eq(instance.multimesh.instance_count, 0)


func test_a_scene_needs_no_script_and_a_paused_crowd_stands():
	var crowd = NavCrowd3D.new()
	crowd.settings.agent_type = NavPathSettings.AGENT_WALKER
	crowd.initial_count = 12
	crowd.position = Vector3(-8, 0, 0)
	crowd.target_position = TARGET
	var scene = PackedScene.new()
	scene.pack(crowd)
	crowd.free()
	crowd = scene.instantiate()
	add_child(crowd)
	ground()
	await default_mapper()
	await eventually(func(): return crowd.get_positions()[0].x > -6)
	crowd.process_mode = Node.PROCESS_MODE_DISABLED
	var before = crowd.get_positions()
	await physics_frames(10)
	check_eq([crowd.get_positions(), crowd.get_agent_count()], [before, 12])


func test_bad_input_gets_one_message_and_the_others_carry_on():
	await _yard()
	var crowd = _crowd()
	expect_error("must be finite")
	var ids = crowd.add_agents(
		[Vector3(3, 0, 0), Vector3(NAN, 0, 0), Vector3.INF, Vector3(3, 0, 3)]
	)
	check_eq(ids, PackedInt64Array([1, -1, -1, 2]))
	crowd.remove_agent(1)
	expect_error("agent 1 has been removed")
	crowd.set_agents_target([1, 2, 77], TARGET)
	expect_error("no agent has the id 77")
	crowd.push_agent(77, Vector3.ONE)
	var many = PackedVector3Array()
	many.resize(1000000)
	expect_error("at most 1000000 agents")
	check_eq(crowd.add_agents(many), PackedInt64Array())
	check_eq([crowd.has_agent(1), crowd.has_agent(2), crowd.get_agent_count()], [false, true, 1])
	check_eq(await crowd.agents_arrived, PackedInt64Array([2]))


func test_with_no_mapper_it_says_so_once_and_goes_on_when_there_is_one():
	var crowd = _crowd()
	var id = crowd.add_agent(Vector3(3, 0, 0))
	crowd.target_position = TARGET
	expect_error("there is no mapper")
	check_eq(await crowd.agents_failed, PackedInt64Array([id]))
	ground()
	add_child(NavigationMapper3D.new())
	check_eq(await crowd.agents_arrived, PackedInt64Array([id]))


func _yard():
	ground()
	for side in [-1, 1]:
		World.box(self, Vector3(0.4, 10, 20), Vector3(0, 0, side * 11))
	var mapper = await World.baked(self, Vector3(30, 8, 30))
	# Prepared now, so that no search waits for a thread.
	for settings in [World.walker({agent_radius = 0.4}), World.settings({agent_radius = 0.4})]:
		mapper.find_path(Vector3.ONE, Vector3.ONE, settings)


func _crowd(walks := true):
	var crowd = NavCrowd3D.new()
	crowd.settings = World.walker() if walks else World.settings()
	crowd.settings.agent_radius = 0.4
	add_child(crowd)
	return crowd


func _block(count, corner, spacing := 1.2):
	return range(count).map(func(it): return corner + Vector3(it / 5, 0, it % 5) * spacing)
