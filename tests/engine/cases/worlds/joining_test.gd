extends "res://support/scene_case.gd"
## Maps that touch serve as one.

const Flyer := preload("res://support/flyer.gd")
const Land := preload("res://support/land.gd")
const Rooms := preload("res://support/rooms.gd")
const WIDE := Rooms.WIDE
const CROSS := [WIDE, WIDE, WIDE, WIDE]


func row(count):
	var scene = await Rooms.saved(self, CROSS)
	var rooms = range(count).map(func(x): return Rooms.place(self, scene, Vector2i(x, 0)))
	var ends = [rooms[0], rooms[-1]].map(Rooms.corner)
	await eventually(Rooms.mapper_of(rooms[0]).is_reachable.bind(ends[0], ends[1], World.walker()))
	return rooms


func test_seeded_dungeons_are_reached_as_one_bake_and_their_paths_touch_nothing():
	var scenes = [
		await Rooms.saved(self, CROSS),
		await Rooms.saved(self, [WIDE, 0.0, WIDE, Rooms.NARROW], 0.2),
		await Rooms.saved(self, [WIDE, WIDE, 0.0, WIDE], 0.4),
	]
	var outcomes = {}
	for seed_value in 2:
		var random = RandomNumberGenerator.new()
		random.seed = seed_value
		var dungeon = Node3D.new()
		dungeon.rotation.y = random.randf() * TAU
		add_child(dungeon)
		var rooms = []
		for index in 9:
			var cell = Vector2i(index % 3, index / 3)
			rooms.append(Rooms.place(dungeon, scenes[random.randi() % 3], cell, random.randi() % 4))
		var whole = World.mapper(dungeon, Vector3(26, 6, 26))
		whole.join_maps = false
		whole.position = Vector3(8, 1.5, 8)
		whole.bake(false)
		await physics_frames(2)
		for from in rooms:
			for to in rooms.slice(0, from.get_index()):
				outcomes[_compare_walk(from, to, whole)] = true
				_sweep_flight(from, to)
		dungeon.free()
	check_eq(outcomes.size(), 2, "some rooms are cut off, and some are not")


func _compare_walk(from, to, whole) -> bool:
	var question = [Rooms.corner(from), Rooms.corner(to), World.walker()]
	var joined = Rooms.mapper_of(from).callv("find_path", question)
	var one = whole.callv("find_path", question)
	check_eq(joined.code, one.code, joined.description)
	var is_found = one.code == NavPathResult.FOUND
	check_eq(Rooms.mapper_of(to).callv("is_reachable", question), is_found)
	var capsule = CapsuleShape3D.new()
	capsule.radius = 0.39
	capsule.height = 1.6
	var middles = Array(joined.path).map(func(it): return it + Vector3.UP * 0.95)
	check_eq(World.first_contact(self, middles, capsule), -1, str(joined.path))
	return is_found


func _sweep_flight(from, to):
	var ends = [from, to].map(func(it): return Rooms.corner(it) + Vector3.UP * 2)
	var settings = World.settings({agent_radius = 0.4})
	var path = Rooms.mapper_of(from).find_path(ends[0], ends[1], settings).path
	check(path.size() > 0)
	check_eq(World.first_contact(self, path, World.sphere(0.39)), -1, str(path))


func test_bodies_a_crowd_and_place_queries_cross_the_seams():
	var rooms = await row(3)
	var from = Rooms.corner(rooms[0])
	var to = Rooms.corner(rooms[2])
	var crowd = NavCrowd3D.new()
	crowd.settings = World.walker()
	add_child(crowd)
	var id = crowd.add_agent(from + Vector3.LEFT * 4)
	crowd.target_position = to + Vector3.FORWARD * 5
	var walker = Walker.new(self, from, to)
	var flyer = Flyer.new(self, "CharacterBody3D", to + Vector3.UP * 2)
	flyer.navigator.target_position = from + Vector3.UP * 2
	await Flyer.fly(self, [flyer], 15)
	await Walker.arrive(self, [walker], 10)
	check(flyer.has_landed() and flyer.contacts == 0, flyer.describe())
	await until(
		func(): return crowd.get_agent_position(id).distance_to(crowd.target_position) < 1.1
	)
	var query = NavPlaceQuery.new()
	query.min_distance = 12
	query.max_distance = 16
	var places = Rooms.mapper_of(rooms[0]).find_places(query, from, from, World.walker())
	check(places.size() == 1 and places[0].x > 12, str(places))


func test_an_agent_waits_at_a_freed_room_and_goes_on_when_another_is_added():
	var rooms = await row(4)
	var walker = Walker.new(self, Rooms.corner(rooms[0]), Rooms.corner(rooms[3]))
	await until(walker.navigator.is_target_reachable)
	var scene = load(rooms[2].scene_file_path)
	rooms[2].free()
	await eventually(func(): return not walker.navigator.is_target_reachable())
	await until(walker.navigator.is_navigation_finished)
	check(walker.body.position.x < 12 and walker.body.position.y > -0.1, walker.describe())
	Rooms.place(self, scene, Vector2i(2, 0), 1)
	await eventually(walker.navigator.is_target_reachable)
	await Walker.arrive(self, [walker], 10)


func test_rooms_that_bake_at_run_time_join_too():
	var rooms = []
	for x in 2:
		rooms.append(Rooms.colliders(CROSS))
		rooms[x].position.x = x * Rooms.SIDE
		rooms[x].add_child(NavigationMapper3D.new())
		add_child(rooms[x])
	var walker = Walker.new(self, Rooms.corner(rooms[0]), Rooms.corner(rooms[1]))
	await eventually(walker.navigator.is_target_reachable)
	await Walker.arrive(self, [walker], 10)
	check_eq(walker.walls, [])


func test_saved_rooms_at_any_turn_on_a_ground_are_not_stale():
	var scene = await Rooms.saved(self, CROSS, 0.5)
	ground(120)
	var rooms = range(8).map(func(x): return Rooms.place(self, scene, Vector2i(x - 4, x % 2)))
	var bakes = []
	for index in rooms.size():
		rooms[index].rotation.y = 0.4 * index
		Rooms.mapper_of(rooms[index]).bake_finished.connect(func(_it = null): bakes.append(index))
	for room in rooms:
		var walker = Walker.new(self, Rooms.corner(room), room.to_global(Vector3(-2, 0, 2)))
		await eventually(walker.navigator.is_target_reachable)
		check(not Rooms.mapper_of(room).is_baking())
	check_eq(bakes, [])


func test_fitted_rooms_are_not_stale_for_having_neighbours():
	var scene = await Rooms.saved(self, CROSS, 0.25, true)
	var rooms = range(2).map(func(x): return Rooms.place(self, scene, Vector2i(x, 0)))
	var walker = Walker.new(self, Rooms.corner(rooms[0]), Rooms.corner(rooms[1]))
	await eventually(walker.navigator.is_target_reachable)
	await Walker.arrive(self, [walker], 10)
	check_eq(rooms.map(func(it): return Rooms.mapper_of(it).get_stale_reason()), ["", ""])


func test_a_path_stays_in_a_map_that_does_not_join():
	ground(30)
	var mappers = []
	for x in [0, 8]:
		var level = Node3D.new()
		level.position.x = x
		add_child(level)
		mappers.append(await World.baked(level, Vector3.ONE * 8))
	for joins in [true, false, true]:
		mappers[1].join_maps = joins
		var result = mappers[0].find_path(Vector3.ZERO, Vector3(9, 0, 0), World.walker())
		check_eq(result.path[-1].x > 4, joins, str(result.path))


func test_a_link_leads_from_a_quay_on_to_a_ship_that_sails():
	var levels = [Node3D.new(), Node3D.new()]
	levels[1].position.x = 14
	for level in levels:
		add_child(level)
		ground(10, level)
		var mapper = World.mapper(level, Vector3(11, 8, 11))
		mapper.bake(false)
	var link = NavLink3D.new()
	link.start_position = Vector3(4, 0, 0)
	link.end_position = Vector3(10, 0, 0)
	var walker = Walker.new(self, Vector3(-3, 0, 3), Vector3(16, 0, 2), "Node3D")
	await until(walker.navigator.is_navigation_finished)
	check(walker.body.position.x < 5.1, walker.describe())
	add_child(link)
	for tick in 360:
		levels[1].position.z = 0.5 * sin(tick / 60.0)
		await physics_frames(1)
	check_eq(walker.links.size(), 1)
	check_near(walker.body.position, Vector3(16, 0, 2), 1.2)


func test_a_flyer_passes_from_a_height_grid_into_a_house():
	var scene = await Rooms.saved(self, [0.0, 0.0, 1.6, 0.0])
	World.slab(self, Vector3(200, 1, 200), Vector3.DOWN * 0.4)
	await Land.baked(
		self,
		{position = Vector3(-100, 0, -100), size = Vector2(200, 200), samples_per_dimension = 32}
	)
	Rooms.place(self, scene, Vector2i.ZERO)
	var flyer = Flyer.new(self, "CharacterBody3D", Vector3(30, 3, 5))
	flyer.navigator.target_position = Vector3(2.5, 1.5, 2.5)
	await eventually(flyer.navigator.is_target_reachable)
	await Flyer.fly(self, [flyer], 25)
	check(flyer.has_landed() and flyer.contacts == 0, flyer.describe())
