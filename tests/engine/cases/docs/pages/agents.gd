extends "res://cases/docs/page.gd"


func sample_1():
	await yard()
	var body = character(Vector3(-6, 2, -4), World.sphere(0.5))
	body.add_child(NavFollower3D.new())
	add_child(body)
	var points = [Vector3(-3, 2, -4), Vector3(-3, 2, -3.9), Vector3(-6, 2, 0)]
	await run({navigator = body.get_node("Navigator3D"), points = points})
	check_near(body.position, points[-1], 1.0)


func sample_2():
	var made = await run({mapper = await yard(), from = FROM, to = TO})
	check_detour(made.result)
