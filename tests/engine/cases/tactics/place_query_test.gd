extends "res://support/tactics_case.gd"
## A navigator with a place query takes cover, keeps its range or flees, with no script.

const NO_PHYSICS_THREAD := "the checks cast rays from any frame"
const COVER := {visibility = NavPlaceQuery.HIDDEN}

var _player: Node3D


func test_several_take_different_cover_keep_it_and_change_it_when_they_are_seen():
	World.slab(level, Vector3(0.6, 6, 7), Vector3(0, 6, 0))
	await bake()
	_player = marker(eyes(at(7, 0), true))
	var squad = []
	for index in 6:
		squad.append(_soldier(index < 3, 3, index - 2.5, COVER))
	for x in [7, -7]:
		_player.global_position = eyes(at(x, 0), true)
		var is_hidden = func(one): return not _sees(one) and _has_settled(one)
		await until(func(): return squad.all(is_hidden), 10)
		await physics_frames(30)
		var places = squad.map(func(one): return one.body.global_position)
		for place in places:
			var is_near = func(other): return other.distance_to(place) < 1.5 - 2 * 0.2
			check_eq(places.filter(is_near), [place])
		var searches = squad.map(func(one): return World.record(one.navigator.path_changed))
		for tick in 120:
			_player.global_position = eyes(
				at(x + 0.2 * sin(tick / 7.0), 0.2 * sin(tick / 5.0)), true
			)
			await physics_frames(1)
		check_eq(searches, squad.map(func(_one): return []), "none flits")
		for index in squad.size():
			check_near(squad[index].body.global_position, places[index], 0.05)
			check(is_hidden.call(squad[index]))


func test_it_keeps_its_range_and_its_line_of_fire():
	World.slab(level, Vector3(0.6, 6, 5), Vector3(0, 6, 0))
	await bake()
	_player = marker(Vector3.ZERO)
	var values = {visibility = NavPlaceQuery.VISIBLE, min_distance = 4, max_distance = 7}
	var pair = [_soldier(true, -8, 0, values), _soldier(false, -8, 2, values)]
	var is_in_range = func(one):
		return absf(_distance(one) - 5.5) < 1.5 and _sees(one) and _has_settled(one)
	for step in 3:
		var beside = pair[0].body.global_position + Vector3.BACK
		_player.global_position = eyes([at(3, 0), beside, at(5, -7)][step], true)
		await until(func(): return pair.all(is_in_range), 10, "step %d" % step)


func test_it_flees_again_when_the_subject_closes_in_and_does_not_follow_it():
	await bake(36)
	_player = marker(Vector3.ZERO)
	for walks in [true, false]:
		_player.global_position = at(-1, 0, walks)
		var one = _soldier(walks, 0, 0, {prefer = NavPlaceQuery.PREFER_FARTHEST, max_distance = 7})
		var is_safe = func(): return _distance(one) > 5 and _has_settled(one)
		await trace(one, is_safe, 5)
		_player.global_position = one.body.global_position.move_toward(at(0, 0, walks), 2)
		await trace(one, is_safe, 5)
		await physics_frames(30)
		var place = one.body.global_position
		_player.global_position = place.move_toward(at(0, 0, walks), 15)
		_player.global_position += place.direction_to(_player.global_position) * 8
		await physics_frames(60)
		check_near(one.body.global_position, place, 0.05, kind(walks))
		one.body.free()


func test_one_that_is_far_enough_from_the_start_does_not_come_nearer():
	await bake(36)
	_player = marker(at(-9, 0))
	for walks in [true, false]:
		var one = _soldier(walks, 9, 0, {prefer = NavPlaceQuery.PREFER_FARTHEST, max_distance = 7})
		await physics_frames(90)
		check(_has_settled(one), kind(walks))
		check_near(one.body.global_position, at(9, 0, walks), 0.1, kind(walks))
		one.body.free()


func test_with_no_place_it_fails_once_and_takes_one_that_appears():
	await bake()
	_player = marker(eyes(at(5, 0), true))
	var values = COVER.merged({max_travel = 10})
	var pair = [_soldier(true, -3, 3, values), _soldier(false, -3, -3, values)]
	var failures = pair.map(func(one): return World.record(one.navigator.path_failed))
	await physics_frames(150)
	for index in 2:
		var navigator = pair[index].navigator
		check_eq([failures[index].size(), navigator.has_place()], [1, false])
		check(navigator.is_navigation_finished() and not navigator.is_target_reached())
	level.add_child(assign(NavObstacle3D.new(), {size = Vector3(0.5, 8, 3)}))
	await until(func(): return pair.all(_has_settled), 6)
	for index in 2:
		check(not mapper.is_visible(_player.global_position, _eyes_of(pair[index])))
		check_eq(failures[index].size(), 1)


func test_a_place_is_free_again_when_its_holder_stops_goes_or_loses_its_query():
	await bake()
	_player = marker(at(0, 0))
	var values = {max_distance = 2, spacing = 8}
	var query = assign(NavPlaceQuery.new(), values)
	var is_free = func():
		return not mapper.find_places(query, at(3, 0), at(0, 0), settings_for(true)).is_empty()
	var endings = [
		func(one): one.navigator.stop(),
		func(one): one.navigator.place_query = null,
		func(one): level.remove_child(one.body),
		func(_one): _player.free(),
	]
	for ending in endings:
		var one = _soldier(true, 3, 0, values)
		await until(one.navigator.has_place, 2)
		check(not is_free.call())
		ending.call(one)
		await physics_frames(3)
		check(is_free.call() and not one.navigator.has_place(), str(endings.find(ending)))
		one.body.free()


func test_without_its_query_it_goes_to_the_target_itself():
	await bake()
	_player = marker(at(0, 0))
	var one = _soldier(true, 2, 0, {min_distance = 4})
	await trace(one, _has_settled.bind(one), 4)
	check(_distance(one) > 4)
	one.navigator.place_query.min_distance = 6
	await trace(one, func(): return _distance(one) > 6, 4)
	one.navigator.place_query = null
	await trace(one, func(): return _distance(one) < 0.6, 4)


func test_a_subject_may_be_set_in_every_tick_and_a_patrol_goes_on_without_one():
	World.slab(level, Vector3(0.6, 6, 5), Vector3(0, 6, 0))
	await bake()
	var one = agent(true, at(3, 3))
	one.navigator.place_query = assign(NavPlaceQuery.new(), COVER)
	one.navigator.patrol_points = [marker(at(3, 5)).get_path(), marker(at(8, 5)).get_path()]
	await trace(one, func(): return one.navigator.get_patrol_index() == 1, 4)
	_player = marker(eyes(at(7, 0), true))
	var is_hidden = func():
		one.navigator.target_position = _player.global_position
		return _has_settled(one) and not _sees(one)
	await trace(one, is_hidden, 6)
	check_eq(one.navigator.get_patrol_index(), -1)
	one.navigator.stop()
	await trace(one, func(): return one.body.global_position.distance_to(at(8, 5)) < 0.6, 6)


func _soldier(walks, x, z, values):
	var one = agent(walks, at(x, z, walks))
	one.navigator.place_query = assign(NavPlaceQuery.new(), values)
	one.navigator.target_node = _player
	return one


func _has_settled(one) -> bool:
	return one.navigator.has_place() and one.navigator.is_target_reached()


func _eyes_of(one) -> Vector3:
	return eyes(one.body.global_position, one is Walker)


func _sees(one) -> bool:
	return ray(_player.global_position, _eyes_of(one)).is_empty()


func _distance(one) -> float:
	return one.body.global_position.distance_to(_player.global_position)
