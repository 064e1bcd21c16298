extends "res://cases/docs/page.gd"


## Walkers that are put in the air go round the wall to the player.
func sample_1():
	await yard()
	var crowd = NavCrowd3D.new()
	add_child(crowd)
	var player = marker(Vector3(TO.x, 0, TO.z))
	var spawn_points = PackedVector3Array([FROM, FROM + Vector3.BACK * 2])
	var variables = await run({crowd = crowd, player = player, spawn_points = spawn_points})
	check_eq(variables.ids, crowd.get_ids())
	check(Array(crowd.get_positions()).any(func(at): return at.distance_to(player.position) < 1.1))


## A shot takes the first of three, and throws its neighbour back.
func sample_2():
	await yard()
	var crowd = NavCrowd3D.new()
	add_child(crowd)
	var ids = crowd.add_agents([FROM, FROM + Vector3.BACK * 2, FROM + Vector3.BACK * 9])
	await physics_frames(2)
	await run({crowd = crowd, muzzle = FROM + Vector3.FORWARD * 3, aim = Vector3.BACK})
	check(not crowd.has_agent(ids[0]) and crowd.get_agent_count() == 2)
	check(await until(func(): return crowd.get_agent_position(ids[1]).z > FROM.z + 3))
	check_near(crowd.get_agent_position(ids[2]), FROM + Vector3.BACK * 9, 0.01)
