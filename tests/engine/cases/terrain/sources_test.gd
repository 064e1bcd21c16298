extends "res://test_case.gd"
## Where a NavHeightMapper3D's heights come from, and when.

const World := preload("res://support/world.gd")
const Land := preload("res://support/land.gd")


func test_cells_start_at_the_node():
	var mapper = Land.mapper(self)
	check_eq(mapper.get_cell_size(), Vector2(15.625, 15.625))
	check_eq(mapper.world_to_cell(Vector3(150, 25, 200)), Vector2i(9, 12))
	mapper.position = Vector3(-100, 7, 50)
	mapper.rotation.y = 1
	check_eq(mapper.world_to_cell(Vector3(50, 0, 250)), Vector2i(9, 12))
	check_eq(mapper.world_to_cell(Vector3(-500, 0, 5000)), Vector2i(0, 63))
	check_near(mapper.cell_to_world(Vector2i(1, 0)), Vector3(-76.5625, 7, 57.8125), 0.001)


func test_three_sources_agree_on_an_oblong_offset_terrain_below_zero():
	var image = Land.image(33).get_region(Rect2i(0, 0, 33, 17))
	var corner = Vector3(-700, -300, 120)
	var values = {size = Vector2(320, 160), samples_per_dimension = 8, position = corner}
	Land.collider(self, image, corner, values.size, 80)
	var provider = func(x, z):
		return corner.y + 80 * image.get_pixel(roundi((x + 700) / 10), roundi((z - 120) / 10)).r
	for source in [{}, {height_image = image, height_scale = 80}, {height_provider = provider}]:
		var mapper = await Land.baked(self, values.merged(source))
		for cell in 64:
			var highest = -INF
			for pixel in 15:
				highest = maxf(
					highest, image.get_pixel(cell % 8 * 4 + pixel % 5, cell / 8 * 2 + pixel / 5).r
				)
			var height = mapper.get_cell_height(Vector2i(cell % 8, cell / 8))
			check_near(height, corner.y + 80 * highest, 0.02, str(source.keys()))


func test_images_of_8_and_16_bits_and_floats():
	for format in [Image.FORMAT_L8, Image.FORMAT_RGB8, Image.FORMAT_RH, Image.FORMAT_RF]:
		var image = Image.create_empty(9, 9, false, format)
		image.set_pixel(1, 1, Color(0.6, 0.6, 0.6))
		var values = {height_image = image, height_scale = 100, samples_per_dimension = 2}
		var mapper = await Land.baked(self, values)
		check_near(mapper.get_cell_height(Vector2i(0, 0)), 60, 0.4, str(format))
		check_near(mapper.get_cell_height(Vector2i(1, 0)), 0, 0.001, str(format))
	if ClassDB.class_has_integer_constant("Image", "FORMAT_R16"):
		var format = ClassDB.class_get_integer_constant("Image", "FORMAT_R16")
		var image = Image.create_from_data(
			2, 2, false, format, PackedByteArray([1, 1, 1, 1, 2, 1, 1, 1])
		)
		var values = {height_image = image, height_scale = 65535, samples_per_dimension = 1}
		check_near((await Land.baked(self, values)).get_cell_height(Vector2i.ZERO), 258, 0.01)


func test_a_mast_a_dome_and_a_thin_wall_count_with_their_tops():
	World.slab(self, Vector3(100, 1, 100), Vector3(50, 0, 50))
	World.slab(self, Vector3(0.05, 30, 0.05), Vector3(13, 30, 13))
	World.body(self, World.sphere(4), Vector3(35, 2, 35))
	World.quad(self, 8, Vector3(60, 4, 55))
	World.slab(self, Vector3.ONE, Vector3(85, 50, 85)).collision_layer = 2
	var mapper = Land.mapper(self, {samples_per_dimension = 10, collision_mask = 1})
	await physics_frames(1)
	check_eq(mapper.fit_to_colliders(), OK)
	check_eq([mapper.size, mapper.position], [Vector2(100, 100), Vector3.ZERO])
	mapper.bake()
	await mapper.bake_finished
	for each in [[1, 1, 30], [3, 3, 6], [6, 5, 8], [8, 8, 0], [2, 1, 0]]:
		check_near(mapper.get_cell_height(Vector2i(each[0], each[1])), each[2], 0.001, str(each))
	check_near(mapper.get_bounds().size, Vector3(100, 30, 100), 0.001)


func test_nan_is_a_hole_that_is_not_crossed():
	var image = Image.create_empty(11, 11, false, Image.FORMAT_RF)
	image.fill_rect(Rect2i(4, 0, 3, 9), Color(NAN, 0, 0))
	var provider = func(x, z): return NAN if absf(x - 500) < 190 and z < 890 else 0
	for source in [{height_image = image}, {height_provider = provider}]:
		var mapper = await Land.baked(self, source.merged({samples_per_dimension = 10}))
		check(
			(
				is_nan(mapper.get_cell_height(Vector2i(5, 2)))
				and not mapper.is_cell_walkable(Vector2i(5, 2))
			)
		)
		var result = mapper.find_path(Vector3(50, 2, 50), Vector3(950, 2, 50))
		check(result.code == NavPathResult.FOUND and result.length > 1700, str(result))


func test_a_provider_that_fails_is_named_and_the_old_heights_serve():
	var mapper = await Land.baked(self, {height_provider = func(_x, _z): return 5})
	var gone = Node.new()
	var providers = [func(x, _z): return null if x > 500 else 9.0, gone.get_child]
	gone.free()
	for provider in providers:
		expect_error("height_provider")
		mapper.height_provider = provider
		check_eq(mapper.bake(), OK)
		check_eq(await mapper.bake_finished, ERR_INVALID_PARAMETER)
		check_eq(mapper.get_cell_height(Vector2i.ZERO), 5.0)


func test_a_provider_may_use_cancel_or_free_its_mapper():
	var mapper = Land.mapper(self, {samples_per_dimension = 2})
	mapper.height_provider = func(x, z): return mapper.world_to_cell(Vector3(x, 0, z)).x
	mapper.bake()
	check_eq([await mapper.bake_finished, mapper.get_cell_height(Vector2i.ONE)], [OK, 1.0])
	for provider in [func(_x, _z): mapper.cancel_bake(), func(_x, _z): mapper.free()]:
		mapper.height_provider = provider
		var errors = World.record(mapper.bake_finished)
		mapper.bake()
		await frames(3)
		check_eq(errors, [ERR_SKIP])


func test_heights_are_cached_until_a_rectangle_or_all_is_invalidated():
	var ground = [1.0]
	var values = {height_provider = func(_x, _z): return ground[0], samples_per_dimension = 10}
	var mapper = await Land.baked(self, values)
	var heights = func():
		return [0, 5].map(func(at): return mapper.get_cell_height(Vector2i(at, at)))
	ground[0] = 2.0
	check_eq(mapper.invalidate_cache(Rect2(510, 510, 20, 20)), OK)
	check_eq([heights.call(), mapper.is_baking()], [[1.0, 1.0], true])
	check_eq([await mapper.bake_finished, heights.call()], [OK, [1.0, 2.0]])
	mapper.invalidate_cache()
	await mapper.bake_finished
	check_eq(heights.call(), [2.0, 2.0])
	check_eq(mapper.invalidate_cache(Rect2(-90, 0, 20, 20)), ERR_PARAMETER_RANGE_ERROR)
