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
