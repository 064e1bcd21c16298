extends "res://support/tactics_case.gd"
## Every place that a query gives is checked by physics rays and by a path.

const NO_PHYSICS_THREAD := "the checks cast rays from any frame"
const VISIBILITIES := [NavPlaceQuery.ANY, NavPlaceQuery.VISIBLE, NavPlaceQuery.HIDDEN]
const PREFERENCES := [
	NavPlaceQuery.PREFER_NEAREST,
	NavPlaceQuery.PREFER_FARTHEST,
	NavPlaceQuery.PREFER_HIGHEST,
	NavPlaceQuery.PREFER_RANDOM
]
## Of a path's cost, which a search for places only estimates.
const COST_ERROR := 1.1


func test_every_place_suits_its_query_and_can_be_reached():
	await _town()
	seed(3)
	var subject = eyes(at(3, 1), true)
	for walks in [true, false]:
		for visibility in VISIBILITIES:
			for prefer in PREFERENCES:
				var query = _query({visibility = visibility, prefer = prefer, count = 6})
				assign(query, {min_distance = 3, max_distance = 11, max_travel = 18})
				check_eq(_checked_places(query, at(-1, -2, walks), subject, walks).size(), 6)


func test_the_best_place_comes_first():
	await _town()
	var subject = eyes(at(3, 1), true)
	for walks in [true, false]:
		var from = at(-1, -2, walks)
		var query = _query({visibility = NavPlaceQuery.HIDDEN, count = 5})
		var places = _checked_places(query, from, subject, walks)
		var costs = places.map(
			func(it): return mapper.find_path(from, it, settings_for(walks)).cost
		)
		for index in 4:
			check(costs[index] < costs[index + 1] * COST_ERROR, str(costs))
		var known = mapper.find_path(from, at(-4.9, -1, walks), settings_for(walks)).cost
		check(costs[0] < known + 0.5, "behind the wall costs %s: %s" % [known, costs])

		query = _query({prefer = NavPlaceQuery.PREFER_FARTHEST, max_distance = 9, count = 3})
		for place in _checked_places(query, from, subject, walks):
			check(place.distance_to(subject) > 8, kind(walks))
		query = _query({prefer = NavPlaceQuery.PREFER_HIGHEST, max_height = 3})
		var height = local(_checked_places(query, from, subject, walks)[0]).y
		check_near(height, 2.0 if walks else 4.1, 0.05 if walks else 0.5, kind(walks))
		query = _query({min_height = 0.2, max_height = 1.5, count = 4})
		check_eq(_checked_places(query, from, subject, walks).size(), 4)


func test_random_places_follow_the_seed():
	await _town()
	var query = _query({prefer = NavPlaceQuery.PREFER_RANDOM, count = 3})
	var draws = []
	for number in [1, 2, 1]:
		seed(number)
		draws.append(mapper.find_places(query, at(0, 0, false), at(0, 0, false)))
	check(draws[0] == draws[2] and draws[0] != draws[1])


func test_a_low_wall_hides_only_one_who_crouches():
	World.slab(level, Vector3(0.4, 1.2, 6), Vector3(0, 1.2, 0))
	await bake()
	var query = _query({visibility = NavPlaceQuery.HIDDEN, count = 2})
	check_eq(_checked_places(query, at(3, 0), eyes(at(8, 0), true), true), [])
	query.eye_height = 0.8
	check_eq(_checked_places(query, at(3, 0), eyes(at(8, 0), true), true).size(), 2)


func test_an_obstacle_gives_cover_and_a_closed_area_has_no_places():
	await bake()
	var truck = AnimatableBody3D.new()
	World.add_shape(truck, assign(BoxShape3D.new(), {size = Vector3(1, 8, 4)}))
	var obstacle = NavObstacle3D.new()
	truck.add_child(obstacle)
	level.add_child(truck)
	var lava = area("lava", Vector3(20, 20, 20), Vector3(-10, 0, 0), {travel_cost = INF})
	var query = _query({visibility = NavPlaceQuery.HIDDEN, count = 3})
	for row in [[true, false, 3], [true, true, 0], [false, false, 0]]:
		obstacle.enabled = row[0]
		lava.enabled = row[1]
		await physics_frames(3)
		for walks in [true, false]:
			var places = _checked_places(query, at(3, 3, walks), eyes(at(6, 0), true), walks)
			check_eq(places.size(), row[2], str(row))


func test_mud_counts_against_max_travel():
	area("mud", Vector3(60, 20, 30), Vector3(0, 0, 16), {travel_cost = 4})
	await bake()
	var query = _query({prefer = NavPlaceQuery.PREFER_FARTHEST, max_travel = 7, count = 40})
	for walks in [true, false]:
		var places = _checked_places(query, at(0, 0, walks), at(0, -6, walks), walks)
		check(places.size() > 10)
		check(places.all(func(it): return local(it).z < 2.7), kind(walks))


func test_a_solver_and_a_task_give_the_same_places():
	await _town()
	var solver = NavPathSolver.new()
	var manager = NavigatorManager.get_singleton()
	for walks in [true, false]:
		for prefer in PREFERENCES.slice(0, 3):
			var query = _query({visibility = NavPlaceQuery.HIDDEN, prefer = prefer, count = 4})
			var settings = settings_for(walks, {batch_size = 2000})
			var arguments = [query, at(-1, -2, walks), eyes(at(3, 1), true), settings]
			var expected = mapper.find_places.callv(arguments)
			check_eq(expected.size(), 4)
			for use_threads in [true, false]:
				manager.use_threads = use_threads
				check_eq(solver.solve_places.callv([mapper] + arguments), OK)
				check_eq(solver.solve_places.callv([mapper] + arguments), ERR_BUSY)
				check_eq(await solver.places_ready, expected)
			var answers = [[], [], []]
			var ask = func(index): answers[index].append(mapper.find_places.callv(arguments))
			WorkerThreadPool.wait_for_group_task_completion(WorkerThreadPool.add_group_task(ask, 3))
			check_eq(answers, [[expected], [expected], [expected]])


func test_a_solver_answers_once_with_no_places_if_there_are_none_or_it_is_cancelled():
	await bake()
	var solver = NavPathSolver.new()
	var answers = World.record(solver.places_ready)
	var paths = World.record(solver.path_ready)
	var from = at(0, 0, false)
	solver.solve_places(mapper, _query({visibility = NavPlaceQuery.HIDDEN}), from, from)
	await solver.places_ready
	solver.solve_places(mapper, _query({}), from, from)
	solver.cancel()
	check_eq(answers.size(), 1, "never inside a call")
	await frames(5)
	check_eq([answers, paths], [[PackedVector3Array(), PackedVector3Array()], []])
	expect_error("min_distance is above max_distance")
	check(mapper.find_places(_query({min_distance = 30}), from, from).is_empty())


## A wall, pillars, a shut room, and a platform that is 2 m high with stairs.
func _town():
	World.slab(level, Vector3(0.4, 4, 6), Vector3(-4, 4, 0))
	for place in [Vector3(2, 5, -6), Vector3(8, 5, -3), Vector3(-7, 5, -7)]:
		World.slab(level, Vector3(2, 5, 2), place)
	World.room(level, 3, Vector3(8, 1.5, 5))
	var top = World.stairs(level, Vector3(-5, 0, 7), 10, 0.2)
	World.slab(level, Vector3(4, 2, 4), top + Vector3.RIGHT * 2)
	await bake()


func _query(values) -> NavPlaceQuery:
	return assign(NavPlaceQuery.new(), values)


func _checked_places(query, from, subject, walks) -> Array:
	var settings = settings_for(walks)
	var places = Array(mapper.find_places(query, from, subject, settings))
	for place in places:
		var values = [kind(walks), query.visibility, query.prefer, local(place)]
		var title = "%s, visibility %d, prefer %d, at %s" % values
		var distance = place.distance_to(subject)
		check(distance > query.min_distance - 0.01 and distance < query.max_distance + 0.01, title)
		var height = place.y - subject.y
		check(height > query.min_height - 0.01 and height < query.max_height + 0.01, title)
		var is_near = func(other): return other.distance_to(place) < query.spacing - 0.01
		check_eq(places.filter(is_near), [place], title)
		var result = mapper.find_path(from, place, settings)
		check_eq(result.code, NavPathResult.FOUND, title)
		check_near(result.path[-1], place, 0.02, title)
		check(result.cost < query.max_travel * COST_ERROR, "%s costs %s" % [title, result.cost])
		_check_room(place, walks, title)
		if query.visibility != NavPlaceQuery.ANY:
			var head = place + Vector3.UP * (query.eye_height if walks else 0.0)
			var is_hidden = query.visibility == NavPlaceQuery.HIDDEN
			var side = (subject - head).cross(Vector3.UP).normalized()
			for offset in [0, -0.95, 0.95]:
				var point = head + side * offset * (RADIUS if is_hidden else 0.3)
				check_eq(not ray(subject, point).is_empty(), is_hidden, title)
	return places


## A walker stands on something, and the part of any body that is over a step touches nothing.
func _check_room(place, walks, title):
	var centres = [place + Vector3.UP * 0.95, place + Vector3.UP * 1.3] if walks else [place, place]
	check_eq(World.first_contact(self, centres, World.sphere(RADIUS - 0.01)), -1, title)
	if walks:
		check(ray(place + Vector3.UP * 0.3, place + Vector3.DOWN * 0.3), title)
