extends "res://test_case.gd"
## Paths and agents over a NavHeightMapper3D.

const World := preload("res://support/world.gd")
const Land := preload("res://support/land.gd")
const Flyer := preload("res://support/flyer.gd")
const WEST := Vector3(100, 2, 400)
const EAST := Vector3(900, 2, 400)


# Frames that wait for nothing are so short that their share would starve the searches.
func _enter_tree():
	NavigatorManager.get_singleton().dynamic_load_balancing = false


func _exit_tree():
	NavigatorManager.get_singleton().dynamic_load_balancing = true


func test_the_defaults_take_a_pass_but_make_no_detour_for_a_low_ridge():
	for each in [[200.0, true], [10.0, false]]:
		var ridge = func(x, z): return each[0] if absf(x - 500) < 30 and absf(z - 650) > 40 else 0.0
		var mapper = await Land.baked(self, {height_provider = ridge})
		var result = mapper.find_path(WEST, EAST)
		check_eq([result.path[0], result.path[-1], result.start_adjusted], [WEST, EAST, false])
		check_eq(Array(result.path).all(func(point): return point.y < 2.01), each[1], str(each))
		mapper.climb_weight = 0
		mapper.descent_weight = 0
		mapper.altitude_weight = 0
		check_near(mapper.find_path(WEST, EAST).cost, 800, 0.1)


func test_low_ends_are_lifted_and_high_ones_kept():
	var mapper = await _plain()
	mapper.flight_height = 12
	var result = mapper.find_path(WEST, EAST + Vector3.UP * 90)
	check_eq([result.start_adjusted, result.target_adjusted], [true, false])
	check_eq(Array(result.path), [Vector3(100, 12, 400), Vector3(900, 92, 400)])


func test_an_end_outside_is_clamped_and_announced_or_refused():
	var mapper = await _plain()
	var clamps = World.record(mapper.boundary_violated)
	var outside = Vector3(1200, 30, -50)
	expect_warning("outside the map")
	var result = mapper.find_path(WEST, outside, World.settings({clamp_warnings = true}))
	check_eq([clamps, result.target_adjusted], [[[outside, result.path[-1]]], true])
	check_eq(mapper.world_to_cell(result.path[-1]), Vector2i(63, 0))
	result = mapper.find_path(WEST, outside, World.settings({clamp_out_of_bounds = false}))
	check_eq(result.code, NavPathResult.OUT_OF_BOUNDS)


func test_unwalkable_cells_that_meet_at_corners_are_a_wall():
	var mapper = await _plain()
	for at in 64:
		mapper.set_cell_walkable(Vector2i(at, at), false)
	check_eq(mapper.find_path(WEST, EAST).code, NavPathResult.INCOMPLETE)
	var strict = World.settings({accept_incomplete_path = false})
	check_eq(mapper.find_path(WEST, EAST, strict).code, NavPathResult.UNREACHABLE)
	var closed = mapper.cell_to_world(Vector2i(5, 5))
	check_eq(mapper.find_path(WEST, closed).code, NavPathResult.INCOMPLETE)
	check_eq(mapper.find_path(WEST, closed, strict).code, NavPathResult.TARGET_BLOCKED)
	mapper.set_cell_walkable(Vector2i(60, 60), true)
	check_eq(mapper.find_path(WEST, EAST).code, NavPathResult.FOUND)


func test_a_solver_waits_for_the_first_bake_and_hears_of_a_freed_mapper():
	var mapper = NavHeightMapper3D.new()
	mapper.height_image = Land.image(33)
	mapper.height_scale = 200
	add_child(mapper)
	var solver = NavPathSolver.new()
	check_eq(solver.solve(mapper, WEST, EAST), OK)
	check_eq((await solver.path_ready).path, mapper.find_path(WEST, EAST).path)
	solver.solve(mapper, WEST, EAST)
	mapper.free()
	check_eq((await solver.path_ready).code, NavPathResult.NO_MAP)


func test_followers_take_off_cross_mountains_and_touch_nothing():
	var image = Land.image(65)
	for pixel in 65 * 65:
		image.set_pixel(pixel % 65, pixel / 65, image.get_pixel(pixel % 65, pixel / 65) * 20)
	Land.collider(self, image, Vector3.ZERO, Vector2(256, 256), 4)
	var mapper = await Land.baked(self, {size = Vector2(256, 256), samples_per_dimension = 32})
	var flyers = []
	for index in 9:
		var from = Vector3(12, image.get_pixel(3, 5 + index * 6).r * 4 + 1.5, 20 + index * 24)
		flyers.append(Flyer.new(self, Flyer.KINDS[index % 3], from, index / 3))
		flyers[-1].follower.speed = 20
		flyers[-1].navigator.max_speed = 20
		flyers[-1].navigator.avoidance_enabled = index % 2 == 0
		flyers[-1].navigator.target_position = Vector3(240, 0, 240 - index * 24)
	flyers[0].navigator.mapper = mapper
	await Flyer.fly(self, flyers, 60)
	for flyer in flyers:
		check(
			flyer.has_landed() and flyer.contacts == 0,
			"%s: %d" % [flyer.describe(), flyer.contacts]
		)


func test_a_follower_that_is_too_fast_for_the_grid_stays_over_it():
	var hill = func(x, z): return 20 * exp(-Vector2(x - 50, z - 50).length_squared() / 300)
	await Land.baked(self, {height_provider = hill, size = Vector2(100, 100)})
	var flyer = Flyer.new(self, "Node3D", Vector3(5, 0, 50))
	flyer.follower.speed = 60
	flyer.navigator.target_position = Vector3(95, 0, 50)
	var farthest = 0.0
	for _tick in 1200:
		await physics_frames(1)
		farthest = maxf(farthest, flyer.body.position.x)
	check(
		flyer.has_landed() and farthest < 100.3, "%s, as far as %f" % [flyer.describe(), farthest]
	)


func test_a_navigator_searches_again_when_cells_close_and_moves_with_the_grid():
	var mapper = await _plain()
	var navigator = World.agent(self, WEST)
	navigator.target_position = EAST
	await navigator.path_changed
	for z in 40:
		mapper.set_cell_walkable(Vector2i(32, z), false)
	await navigator.path_changed
	check(navigator.get_path_length() > 900)
	position.x = 5000
	check_near(navigator.get_final_position(), EAST + position, 0.01)


func test_what_makes_no_sense_is_refused_by_name():
	var mapper = await _plain()
	check_eq(mapper.find_path(WEST, EAST, World.walker()).code, NavPathResult.INVALID_REQUEST)
	check_eq(mapper.find_path(WEST, Vector3.INF).code, NavPathResult.INVALID_REQUEST)
	var bad = {
		size = Vector2(0, 9), samples_per_dimension = 100000, climb_weight = -1, height_scale = NAN
	}
	for key in bad:
		var before = mapper.get(key)
		expect_error(key + " can't be")
		mapper.set(key, bad[key])
		check_eq(mapper.get(key), before)
	expect_error("outside the grid")
	mapper.set_cell_walkable(Vector2i(64, 0), false)


func _plain():
	return await Land.baked(self, {height_image = Image.create_empty(2, 2, false, Image.FORMAT_RF)})
