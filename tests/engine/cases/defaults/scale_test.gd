extends "res://support/listening_case.gd"
## Jolt evens out a scale that a shape can't take, and the map follows it.

const NO_PHYSICS_THREAD := "Jolt's complaints would come from that thread, at no set time"
const World := preload("res://support/world.gd")


func test_the_map_covers_unevenly_scaled_shapes_as_the_engine_collides_them():
	if not can_listen():
		return
	var mapper = await World.baked(self, Vector3.ONE * 12)
	var shapes = [
		SphereShape3D.new(), CapsuleShape3D.new(), CylinderShape3D.new(), BoxShape3D.new()
	]
	for shape in shapes:
		for kind in ["body", "shape", "turned shape", "two shapes", "obstacle"]:
			var body = _scaled(shape, kind)
			mapper.bake(false)
			await mapper.bake_finished
			await physics_frames(2)
			check_eq(_misses(mapper), [], "%s, %s" % [shape.get_class(), kind])
			body.free()
	for message in messages():
		check("Failed to correctly scale" in message, message)


func _scaled(shape, kind):
	var body = StaticBody3D.new()
	var holder = World.add_shape(body, shape, Vector3(0.3, 0, 0))
	(holder if kind == "shape" else body).scale = Vector3(4, 1.5, 0.6)
	body.rotation.y = 0.4
	match kind:
		"turned shape":
			holder.rotation.z = 0.6
		"two shapes":
			World.add_shape(body, BoxShape3D.new(), Vector3(-0.6, 1, 0))
		"obstacle":
			body.add_child(NavObstacle3D.new())
	add_child(body)
	return body


## The rays on which the engine's surface is not just inside the map's.
func _misses(mapper):
	var misses = []
	var hits = 0
	var random = RandomNumberGenerator.new()
	random.seed = 1
	for _ray in 100:
		var from = Vector3(random.randfn(), random.randfn(), random.randfn()).normalized() * 5.5
		var ray = PhysicsRayQueryParameters3D.create(from, Vector3.ZERO)
		var hit = get_world_3d().direct_space_state.intersect_ray(ray)
		if hit:
			hits += 1
			var inside = mapper.world_to_voxel(hit.position - hit.normal * 0.02)
			var outside = mapper.world_to_voxel(hit.position + hit.normal * 0.5)
			var is_far_out = is_jolt() and mapper.get_blocking(outside) == 1
			if mapper.get_blocking(inside) == 0 or is_far_out and _is_lone(hit):
				misses.append(hit.position)
	check(hits > 30)
	return misses.slice(0, 3)


## Whether nothing is near the point half a metre out from a hit.
func _is_lone(hit):
	var query = PhysicsShapeQueryParameters3D.new()
	query.shape = World.sphere(0.45)
	query.transform.origin = hit.position + hit.normal * 0.5
	return get_world_3d().direct_space_state.intersect_shape(query).is_empty()
