extends "res://support/tactics_case.gd"
## A navigator visits its patrol points while it has no target.

const NO_PHYSICS_THREAD := "a patrol only sets targets"
const CORNERS := [Vector2(-1.5, -1.5), Vector2(1.5, -1.5), Vector2(0, 1.5)]


func test_each_mode_visits_the_points_in_its_order():
	World.slab(level, Vector3(0.3, 4, 0.3), Vector3(0, 4, -1.5))
	await bake()
	var rounds = {}
	for walks in [true, false]:
		for mode in [
			Navigator3D.PATROL_LOOP, Navigator3D.PATROL_PING_PONG, Navigator3D.PATROL_RANDOM
		]:
			var one = _guard(walks)
			one.navigator.patrol_mode = mode
			rounds[[walks, mode]] = _visits(one)
	await until(func(): return rounds.values().all(func(it): return it.size() >= 6), 20)
	for walks in [true, false]:
		check_eq(rounds[[walks, Navigator3D.PATROL_LOOP]].slice(0, 6), [0, 1, 2, 0, 1, 2])
		check_eq(rounds[[walks, Navigator3D.PATROL_PING_PONG]].slice(0, 6), [0, 1, 2, 1, 0, 1])
		var by_chance = rounds[[walks, Navigator3D.PATROL_RANDOM]]
		check(range(5).all(func(it): return by_chance[it] != by_chance[it + 1]), str(by_chance))


func test_it_waits_at_each_point():
	await bake()
	var one = _guard(true)
	one.navigator.patrol_wait = 1.0
	for index in 2:
		await one.navigator.target_reached
		await physics_frames(55)
		check_eq(one.navigator.get_patrol_index(), index)
		check_near(one.body.global_position, _corner(index), 0.5)
		await physics_frames(10)
		check_eq(one.navigator.get_patrol_index(), index + 1)


func test_a_target_comes_first_and_the_round_goes_on_after_stop():
	await bake()
	var one = _guard(true)
	var player = marker(at(-4, 2))
	for property in ["target_position", "target_node"]:
		var index = 1 if property == "target_position" else 2
		await until(func(): return one.navigator.get_patrol_index() == index)
		one.navigator.set(property, player if property == "target_node" else at(-4, 2))
		await trace(one, func(): return one.body.global_position.distance_to(at(-4, 2)) < 0.5)
		await physics_frames(40)
		check_eq(one.navigator.get_patrol_index(), -1, property)
		check_near(one.body.global_position, at(-4, 2), 0.5, "it stays at its target")
		if property == "target_node":
			player.free()
		else:
			one.navigator.stop()
		await one.navigator.target_reached
		check_near(one.body.global_position, _corner(index), 0.55, property)


func test_a_point_that_is_missing_or_out_of_reach_is_passed_over():
	World.room(level, 2, Vector3(0, 1, 3.5))
	await bake()
	var one = _guard(true)
	one.navigator.get_node(one.navigator.patrol_points[2]).global_position = at(0, 3.5)
	expect_warning("patrol point 3 is skipped")
	one.navigator.patrol_points.append(^"Nobody")
	var visits = _visits(one)
	await until(func(): return visits.size() == 3)
	check_eq(visits, [0, 1, 0])


func test_points_may_move_and_the_list_may_change_in_place():
	await bake()
	var one = _guard(true)
	await until(func(): return one.navigator.get_patrol_index() == 1)
	one.navigator.get_node(one.navigator.patrol_points[1]).global_position = at(4, 0)
	await one.navigator.target_reached
	check_near(one.body.global_position, at(4, 0), 0.55)
	await until(func(): return one.navigator.get_patrol_index() == 2)
	one.navigator.patrol_points.resize(1)
	await trace(one, func(): return one.body.global_position.distance_to(_corner(0)) < 0.5, 6)
	var arrivals = World.record(one.navigator.target_reached)
	await physics_frames(60)
	check(arrivals.size() <= 2, "one point is no cause for %d signals" % arrivals.size())
	one.navigator.patrol_points.clear()
	await physics_frames(3)
	check_eq(one.navigator.get_patrol_index(), -1)
	one.navigator.patrol_points.append(marker(at(0, 0)).get_path())
	await trace(one, func(): return one.body.global_position.distance_to(at(0, 0)) < 0.5, 3)


func test_a_duplicate_and_a_saved_scene_patrol_too():
	await bake()
	var one = _guard(true)
	one.navigator.patrol_mode = Navigator3D.PATROL_PING_PONG
	one.navigator.place_query = assign(NavPlaceQuery.new(), {visibility = NavPlaceQuery.HIDDEN})
	await until(func(): return one.navigator.get_patrol_index() == 1)
	for node in one.body.get_children():
		node.owner = one.body
	var scene = PackedScene.new()
	scene.pack(one.body)
	check_eq(ResourceSaver.save(scene, "user://guard.tscn"), OK)
	var copies = [one.body.duplicate(), load("user://guard.tscn").instantiate()]
	copies.map(level.add_child)
	one.navigator.patrol_points.clear()
	var rounds = []
	for body in copies:
		var navigator = body.get_child(one.navigator.get_index())
		check_eq(navigator.place_query.visibility, NavPlaceQuery.HIDDEN)
		rounds.append(_visits({body = body, navigator = navigator}))
	await until(func(): return rounds.all(func(it): return it.size() >= 4))
	check_eq(rounds.map(func(it): return it.slice(0, 4)), [[0, 1, 2, 1], [0, 1, 2, 1]])


func _corner(index, walks := true) -> Vector3:
	return at(CORNERS[index].x, CORNERS[index].y, walks)


func _guard(walks):
	var one = agent(walks, at(-3, 0, walks))
	var paths: Array[NodePath] = []
	for index in CORNERS.size():
		var point = marker(_corner(index, walks))
		point.name = "Point%d" % level.get_child_count()
		paths.append(one.navigator.get_path_to(point))
	one.navigator.patrol_points = paths
	return one


## Collects the corner at which the body is whenever it reaches a target, or -1 if it is at none.
func _visits(one) -> Array:
	var visits = []
	var note = func():
		var place = local(one.body.global_position)
		var is_there = func(corner): return corner.distance_to(Vector2(place.x, place.z)) < 0.55
		visits.append(CORNERS.map(is_there).find(true))
		check_eq(one.navigator.get_patrol_index(), visits[-1])
	one.navigator.target_reached.connect(note)
	return visits
