extends "res://support/scene_case.gd"
## The volume covers the level, its border counts, and nobody is led in through a wall.

const Land := preload("res://support/land.gd")


func test_an_untouched_box_grows_over_its_level_and_never_shrinks():
	World.slab(self, Vector3(100, 1, 10), Vector3(30, 0, 0))
	var mapper = await default_mapper()
	await physics_frames(1)
	check_eq(mapper.get_bounds(), AABB(Vector3.ONE * -20, Vector3(101, 40, 40)))
	check_eq([mapper.position, mapper.get_stale_reason()], [Vector3.ZERO, ""])
	var result = mapper.find_path(Vector3(75, 0, 0), Vector3.ZERO, World.walker())
	check_eq([result.code, result.start_adjusted], [NavPathResult.FOUND, false])
	mapper.data = mapper.data.duplicate()
	mapper.bake()
	await mapper.bake_finished
	check_eq(mapper.get_bounds().size.x, 101, "a copy is untouched too")


func test_a_size_that_was_set_is_kept():
	ground(90)
	var mapper = await World.baked(self, Vector3.ONE * 40)
	check_eq(mapper.get_bounds().size, Vector3.ONE * 40)


func test_each_of_two_levels_covers_itself():
	var mappers = []
	for x in [0, 200]:
		var level = Node3D.new()
		level.position.x = x
		ground(60, level)
		mappers.append(NavigationMapper3D.new())
		level.add_child(mappers[-1])
		add_child(level)
	await eventually(func(): return mappers.all(func(it): return it.is_baked()))
	for mapper in mappers:
		check_eq(mapper.get_bounds().size, Vector3(62, 40, 62))


func test_an_endless_ground_is_left_out_of_the_fit_with_a_warning():
	ground(20000)
	World.box(self, Vector3.ONE * 2, Vector3(50, 1, 0))
	var mapper = NavigationMapper3D.new()
	mapper.name = "Mapper%d" % get_instance_id()
	expect_warning("too large for the volume to grow")
	add_child(mapper)
	await mapper.bake_finished
	check_eq(mapper.get_bounds().end, Vector3(52, 20, 20))


func test_a_start_outside_is_found_only_if_the_way_in_is_clear():
	ground(90)
	World.box(self, Vector3(1, 8, 6), Vector3(20, 2, 0))
	var mapper = await World.baked(self)
	for settings in [World.walker(), World.settings()]:
		var lift = Vector3.UP * (0 if settings.agent_type == NavPathSettings.AGENT_WALKER else 2)
		for case in [[0, NavPathResult.OUT_OF_BOUNDS], [8, NavPathResult.FOUND]]:
			var from = Vector3(30, 0, case[0]) + lift
			var solver = NavPathSolver.new()
			solver.solve(mapper, from, lift, settings)
			check_eq((await solver.path_ready).code, case[1])
			await physics_frames(1)
			check_eq(mapper.find_path(from, lift, settings).code, case[1])
			check_eq(mapper.is_reachable(from, lift, settings), case[1] == NavPathResult.FOUND)
	var walker = Walker.new(self, Vector3(30, 0, 0), Vector3.ZERO)
	check("blocks the straight way in" in (await walker.navigator.path_failed).description)
	await physics_frames(30)
	check_near(walker.body.position, Vector3(30, 0, 0), 0.01)


func test_the_same_outside_a_height_grid():
	World.box(self, Vector3(1, 40, 6), Vector3(-10, 0, 5))
	var image = Image.create_empty(2, 2, false, Image.FORMAT_RF)
	var mapper = await Land.baked(self, {size = Vector2(64, 64), height_image = image})
	await physics_frames(1)
	for case in [[5, NavPathResult.OUT_OF_BOUNDS], [30, NavPathResult.FOUND]]:
		check_eq(mapper.find_path(Vector3(-20, 5, case[0]), Vector3(30, 5, 30)).code, case[1])


func test_a_floor_on_or_just_under_the_border_is_a_floor_at_its_true_height():
	for is_mesh in [false, true]:
		var flat = Basis(Vector3.BACK, PI / 2)
		var floor_body = World.quad(self, 30, Vector3.ZERO, flat) if is_mesh else ground()
		for gap in [0.0, 0.03, 0.4]:
			var mapper = World.mapper(self, Vector3(20, 6, 20))
			mapper.position.y = 3 + gap
			mapper.bake(false)
			await mapper.bake_finished
			var result = mapper.find_path(Vector3(-4, 0.5, 0), Vector3(4, 0.5, 0), World.walker())
			check_eq(result.code, NavPathResult.FOUND, result.description)
			check_near(result.path[-1], Vector3(4, 0, 0), 0.01)
			await physics_frames(1)
			check_eq(mapper.get_stale_reason(), "")
			mapper.free()
		floor_body.free()


func test_no_path_touches_a_wall_or_ceiling_on_or_just_past_the_border():
	for gap in [0.0, 0.3]:
		var room = Node3D.new()
		add_child(room)
		World.room(room, 10 + 2 * gap, Vector3.ZERO)
		var mapper = await World.baked(room, Vector3.ONE * 10)
		await physics_frames(2)
		for corner in 8:
			var to = Vector3(corner % 2, corner / 2 % 2, corner / 4) * 9.9 - Vector3.ONE * 4.95
			var path = mapper.find_path(Vector3.ZERO, to).path
			check_eq([path.size(), World.first_contact(self, path, World.sphere(0.5))], [2, -1])
		room.free()


func test_a_region_rebake_sees_past_the_border_too():
	var wall = World.box(self, Vector3(0.2, 4, 4), Vector3(10.4, 0, 0))
	var mapper = await World.baked(self)
	var box = AABB(Vector3(10.3, -2, -2), Vector3(0.2, 4, 4))
	for is_there in [true, false]:
		check_eq(mapper.rebake_region(box), OK)
		await mapper.region_rebaked
		check_eq(is_blocked(mapper, Vector3(9.9, 0, 0)), is_there)
		wall.position.y = 100
		await physics_frames(2)
