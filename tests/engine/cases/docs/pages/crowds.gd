extends "res://cases/docs/page.gd"


## Two agents swap places head-on.
func sample_1():
	await yard()
	var ends = [Vector3(-6, 2, -6), Vector3(-6, 2, 6)]
	var bodies = []
	for index in 2:
		var body = character(ends[index])
		# Only avoidance keeps them apart.
		body.collision_layer = 0
		var navigator = body.get_node("Navigator3D")
		navigator.avoidance_enabled = true
		attach(body, {navigator = navigator})
		navigator.target_position = ends[1 - index]
		bodies.append(body)
	var gaps = []
	var measure = func(_velocity): gaps.append(bodies[0].position.distance_to(bodies[1].position))
	bodies[1].get_node("Navigator3D").velocity_computed.connect(measure)
	await check_arrival(bodies[0], ends[1])
	await check_arrival(bodies[1], ends[0])
	check(gaps.min() > 0.99, "they came within %s m" % gaps.min())


## Walkers that are put in the air go round the wall to the player.
func sample_2():
	await yard()
	var crowd = NavCrowd3D.new()
	add_child(crowd)
	var player = marker(Vector3(TO.x, 0, TO.z))
	var spawn_points = PackedVector3Array([FROM, FROM + Vector3.BACK * 2])
	var variables = await run({crowd = crowd, player = player, spawn_points = spawn_points})
	check_eq(variables.ids, crowd.get_ids())
	check(Array(crowd.get_positions()).any(func(at): return at.distance_to(player.position) < 1.1))


## A shot takes the first of three, and throws its neighbour back.
func sample_3():
	await yard()
	var crowd = NavCrowd3D.new()
	add_child(crowd)
	var ids = crowd.add_agents([FROM, FROM + Vector3.BACK * 2, FROM + Vector3.BACK * 9])
	await physics_frames(2)
	await run({crowd = crowd, muzzle = FROM + Vector3.FORWARD * 3, aim = Vector3.BACK})
	check(not crowd.has_agent(ids[0]) and crowd.get_agent_count() == 2)
	check(await until(func(): return crowd.get_agent_position(ids[1]).z > FROM.z + 3))
	check_near(crowd.get_agent_position(ids[2]), FROM + Vector3.BACK * 9, 0.01)
