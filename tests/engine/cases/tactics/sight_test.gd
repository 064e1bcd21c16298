extends "res://support/tactics_case.gd"
## Rays, casts and the nearest surface agree with the physics engine.

const NO_PHYSICS_THREAD := "the checks query physics from any frame"
const Levels := preload("res://support/levels.gd")
## Nearer than this to a surface, the two may differ.
const GRAZE := 0.1

var _random := RandomNumberGenerator.new()


func test_a_ray_agrees_with_physics():
	await _yard()
	var outcomes = {}
	for _try in 600:
		var from = _open_point(GRAZE)
		outcomes[_compare_ray(from, _open_point(GRAZE))] = true
	check_eq(outcomes.size(), 2)


func test_with_no_points_it_is_the_visibility_of_the_node():
	await bake()
	check(mapper.is_visible() and mapper.visible)
	mapper.hide()
	check(not mapper.is_visible() and not mapper.call("is_visible") and not mapper.visible)


func test_either_end_may_lie_on_a_surface():
	await _yard()
	for _try in 300:
		var from = _open_point(0.3)
		var hit = ray(from, _open_point(0.3) + Vector3.DOWN * 3)
		if hit and hit.normal.dot(hit.position.direction_to(from)) > 0.3:
			var ends = [from, hit.position]
			if _is_clear(from, hit.position.move_toward(from, 0.4), GRAZE):
				check(mapper.is_visible(from, hit.position), str(ends.map(local)))
				check(mapper.is_visible(hit.position, from), str(ends.map(local)))
	check(mapper.is_visible(at(-9, -9), at(9, -9)), "along the floor")
	check(not mapper.is_visible(at(-4.2, 0, false), at(-3.8, 0, false)), "through the wall")


func test_a_ball_stops_where_physics_stops_it():
	await _yard()
	var hits = 0
	for attempt in 200:
		var radius = [0.2, 0.6][attempt % 2]
		var from = _open_point(radius + GRAZE)
		var to = _open_point(GRAZE)
		var hit = mapper.cast(from, to, radius)
		var title = "%s from %s to %s: %s" % [radius, local(from), local(to), hit]
		var end = from.move_toward(to, hit.distance) if hit else to
		check(_is_clear(from, end, radius - GRAZE), title)
		if hit:
			hits += 1
			check(_touches(end, radius + GRAZE) and _touches(hit.position, GRAZE), title)
			check_near(hit.position + hit.normal * radius, end, 0.02, title)
	check(hits > 20 and hits < 180)


func test_the_closest_surface_is_where_a_growing_ball_first_touches():
	await _yard()
	for _try in 200:
		var point = _open_point(0.2)
		var found = mapper.get_closest_surface(point)
		var title = "%s: %s" % [local(point), found]
		check(not _touches(point, found.distance - GRAZE), title)
		check(_touches(found.position, GRAZE), title)
		check_near(found.position + found.normal * found.distance, point, 0.01, title)
		check_eq(mapper.get_closest_surface(point, found.distance - 0.05), {}, title)
	var from_inside = mapper.get_closest_surface(at(2.7, -6, false))
	check_near(from_inside.position, at(3, -6, false), 0.05)
	check_near(from_inside.normal, level.basis.x, 0.05)


func test_solid_obstacles_hide_and_costs_agents_and_unbaked_bodies_do_not():
	await bake()
	var ends = [at(-5, 0, false), at(5, 0, false)]
	var smoke = assign(NavObstacle3D.new(), {size = Vector3(2, 6, 2), blocking_value = 0.9})
	level.add_child(smoke)
	agent(false, at(-3, 0, false))
	var crate = assign(RigidBody3D.new(), {position = LIFT + Vector3.RIGHT * 3, gravity_scale = 0})
	World.add_shape(crate, BoxShape3D.new())
	level.add_child(crate)
	await physics_frames(3)
	check(mapper.is_visible(ends[0], ends[1]))
	check_eq(mapper.cast(ends[0], ends[1], 0.3), {})
	smoke.blocking_value = 1
	await physics_frames(3)
	check(not mapper.is_visible(ends[0], ends[1]))
	check_near(mapper.cast(ends[0], ends[1]).position, at(-1, 0, false), 0.05)
	check_near(mapper.get_closest_surface(at(-2, 0, false)).distance, 1, 0.05)


func test_a_one_sided_mesh_hides_from_both_sides():
	World.quad(level, 6, LIFT).get_child(0).shape.backface_collision = false
	await bake()
	for side in [-1, 1]:
		check(not mapper.is_visible(at(3 * side, 0, false), at(-3 * side, 0, false)))
		var hit = mapper.cast(at(3 * side, 0, false), at(-3 * side, 0, false))
		check_near(hit.normal, level.basis.x * side, 0.02)


func test_a_ray_agrees_with_physics_on_a_real_level():
	var triangles = Levels.faces(self, "dungeon")
	if triangles.is_empty():
		return
	mapper = await Levels.baked(self, triangles)
	_random.seed = 5
	var outcomes = {}
	for _try in 400:
		var from = Levels.point_near(triangles, _random)
		var to = from.move_toward(Levels.point_near(triangles, _random), 12)
		if not _touches(from, GRAZE) and not _touches(to, GRAZE):
			outcomes[_compare_ray(from, to)] = true
	check_eq(outcomes.size(), 2)


## A wall, a pillar, a ramp, a sheet and round things.
func _yard():
	_random.seed = 5
	World.slab(level, Vector3(0.4, 4, 6), Vector3(-4, 4, 0))
	World.slab(level, Vector3(2, 5, 2), Vector3(2, 5, -6))
	World.ramp(level, Vector3(-6, 0, 6), 7, 25)
	World.quad(level, 4, Vector3(6, 2, 4), Basis.from_euler(Vector3(0.3, 1, 0.4)))
	World.body(level, World.sphere(1.5), Vector3(1, 2, 0))
	var tilt = Basis(Vector3.RIGHT, 0.7)
	World.body(level, assign(CylinderShape3D.new(), {height = 5}), Vector3(6, 2, -2), tilt)
	await bake()


## A random point with this much room round it.
func _open_point(room) -> Vector3:
	var point = at(_random.randf_range(-8, 8), _random.randf_range(-8, 8))
	point.y = _random.randf_range(0.2, 4.5)
	return _open_point(room) if _touches(point, room) else point


func _touches(point, radius) -> bool:
	var query = PhysicsShapeQueryParameters3D.new()
	query.shape = World.sphere(radius)
	query.transform.origin = point
	return not get_world_3d().direct_space_state.intersect_shape(query, 1).is_empty()


func _is_clear(from, to, radius) -> bool:
	return World.first_contact(self, [from, to], World.sphere(radius)) < 0


## Returns whether the two points see each other.
func _compare_ray(from, to) -> bool:
	var expected = ray(from, to)
	var hit = mapper.cast(from, to)
	var title = "from %s to %s: %s, and physics has %s" % [from, to, hit, expected]
	check_eq(mapper.is_visible(from, to), hit.is_empty(), title)
	check_eq(mapper.is_visible(to, from), hit.is_empty(), title)
	if hit:
		check(_touches(hit.position, GRAZE), title)
		check_near(from.move_toward(to, hit.distance), hit.position, 0.01, title)
		check(hit.normal.is_normalized() and hit.normal.dot(to - from) < 0, title)
	if expected and expected.normal.dot(to.direction_to(from)) > 0.5:
		if _is_broad(from, to, expected.position):
			check(hit and hit.distance < from.distance_to(expected.position) + GRAZE, title)
	return hit.is_empty()


## Whether the rays beside one that hits something hit that too, so that it doesn't graze an edge.
func _is_broad(from, to, point) -> bool:
	var across = Basis.looking_at(to - from, Vector3.ONE)
	for side in [across.x, -across.x, across.y, -across.y]:
		var hit = ray(from + side * GRAZE, to + side * GRAZE)
		if hit.is_empty() or hit.position.distance_to(point) > 3 * GRAZE:
			return false
	return true
