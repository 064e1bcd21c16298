extends SceneTree
## The base of the checks that run a demo with no window, for `cargo xtask demo NAME --headless`.


## Adds the scene, and waits for its bake: simulated time races ahead of the bake's thread.
func open(path: String) -> Node:
	# Frames that wait for nothing are so short that their share would starve the searches.
	NavigatorManager.get_singleton().dynamic_load_balancing = false
	var scene := (load(path) as PackedScene).instantiate()
	root.add_child(scene)
	await scene.ready
	var mapper := scene.find_child("Nav*Mapper3D")
	if mapper:
		await Signal(mapper, &"bake_finished")
	return scene


## Calls `watch` in each physics tick of that many simulated seconds.
func fly(seconds: float, watch := func() -> void: pass) -> void:
	for _tick in roundi(seconds * Engine.physics_ticks_per_second):
		await physics_frame
		watch.call()


## Whether a ball overlaps a collider on the first physics layer, which the levels are on.
func touches(centre: Vector3, radius: float) -> bool:
	var ball := SphereShape3D.new()
	ball.radius = radius
	var query := PhysicsShapeQueryParameters3D.new()
	query.shape = ball
	query.transform.origin = centre
	query.collision_mask = 1
	return not root.world_3d.direct_space_state.intersect_shape(query, 1).is_empty()


## The collider on the first physics layer that a ray hits first, or null.
func collider_along(from: Vector3, way: Vector3) -> Node:
	var ray := PhysicsRayQueryParameters3D.create(from, from + way, 1)
	return root.world_3d.direct_space_state.intersect_ray(ray).get("collider")


func conclude(is_success: bool, claim: String) -> void:
	print(("Success: %s." if is_success else "Failure: it is not so that %s.") % claim)
	quit(0 if is_success else 1)
