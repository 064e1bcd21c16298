extends "res://test_case.gd"

const World := preload("res://support/world.gd")
const MIDDLE := AABB(Vector3(-2, -2, -2), Vector3(4, 4, 4))


func value_at(mapper, position):
	return mapper.get_blocking(mapper.world_to_voxel(position))


func baked(size := Vector3(20, 10, 20), voxel_size := 0.25):
	var mapper = await World.baked(self, size, voxel_size)
	await frames(1)
	return mapper


func check_same_as_a_new_bake(mapper):
	var fresh = await baked(mapper.data.size, mapper.data.voxel_size)
	var size = mapper.data.get_dimensions()
	var differences = 0
	for index in size.x * size.y * size.z:
		var voxel = Vector3i(index % size.x, index / size.x % size.y, index / size.x / size.y)
		differences += int(mapper.get_blocking(voxel) != fresh.get_blocking(voxel))
	check_eq(differences, 0)


func test_a_destroyed_wall_opens_only_within_the_region_and_the_resource_is_kept():
	var wall = World.box(self, Vector3(0.4, 30, 30))
	var mapper = await baked()
	var bytes = mapper.data.baked_bytes
	mapper.set_blocking_in_box(AABB(Vector3(1, 1, 1), Vector3.ONE), 0.5)
	await frames(1)
	wall.queue_free()
	check_eq(mapper.rebake_region(MIDDLE), OK)
	var changed = await mapper.map_changed
	check(changed.encloses(MIDDLE) and MIDDLE.grow(0.3).encloses(changed), str(changed))
	check(mapper.is_reachable(Vector3(-6, 0, 0), Vector3(6, 0, 0)))
	check_eq(value_at(mapper, Vector3(0, 0, 3)), 1.0)
	check_eq(value_at(mapper, Vector3(1.5, 1.5, 1.5)), 0.5)
	check(mapper.data.baked_bytes == bytes)


func test_what_was_built_in_the_same_frame_is_baked_as_a_whole_bake_would():
	var mapper = await baked(Vector3(12, 6, 12), 0.25)
	World.quad(self, 2, Vector3(-3, 0, -3))
	World.add_shape(World.box(self, Vector3.ONE), World.sphere(2.0)).disabled = true
	World.box(self, Vector3.ONE, Vector3(3, 0, 3)).add_to_group("skipped")
	mapper.data.exclusion_groups = ["skipped"]
	var csg = CSGSphere3D.new()
	csg.use_collision = true
	csg.position = Vector3(3, 0, -3)
	add_child(csg)
	var grid = GridMap.new()
	var shape = BoxShape3D.new()
	grid.mesh_library = MeshLibrary.new()
	grid.mesh_library.create_item(0)
	grid.mesh_library.set_item_shapes(0, [shape, Transform3D()])
	grid.set_cell_item(Vector3i(-2, 0, 1), 0)
	add_child(grid)
	var changes = World.record(mapper.map_changed)
	for x in [-4, 0]:
		check_eq(mapper.rebake_region(AABB(Vector3(x, -2, -4), Vector3(4, 4, 8))), OK)
	await mapper.map_changed
	await frames(5)
	check_eq(changes.size(), 1, "they merge")
	check_eq([value_at(mapper, Vector3(-3, 1, 3)), value_at(mapper, Vector3(3, 0, 3))], [1.0, 0.0])
	get_tree().get_first_node_in_group("skipped").free()
	await check_same_as_a_new_bake(mapper)


func test_the_ground_under_a_height_map_and_sources_stay_solid():
	var terrain = HeightMapShape3D.new()
	terrain.map_width = 32
	terrain.map_depth = 32
	World.body(self, terrain, Vector3(0, 4, 0))
	var mapper = World.mapper(self)
	var faces = [Vector3(-9, 4.6, -9), Vector3(9, 4.6, -9), Vector3(0, 4.6, 9)]
	mapper.add_source_faces(PackedVector3Array(faces))
	mapper.bake()
	await mapper.bake_finished
	for y in [-4.0, 4.6]:
		mapper.rebake_region(AABB(Vector3(0, y, 0), Vector3.ONE * 0.2))
		await mapper.map_changed
		check_eq(value_at(mapper, Vector3(0.1, y, 0.1)), 1.0)


func test_it_waits_for_a_running_bake_and_follows_a_turned_level():
	var mapper = World.mapper(self)
	mapper.bake()
	check_eq(mapper.rebake_region(MIDDLE), OK)
	await mapper.bake_finished
	await mapper.map_changed
	World.box(self, Vector3.ONE)
	mapper.rebake_region(MIDDLE)
	transform = Transform3D(Basis(Vector3.UP, 0.6), Vector3(300, 0, 0))
	await mapper.map_changed
	check_eq(value_at(mapper, position), 1.0)


func test_refusals_name_their_cause():
	var mapper = World.mapper(self)
	expect_error("bake first")
	check_eq(mapper.rebake_region(MIDDLE), ERR_UNCONFIGURED)
	mapper = await baked()
	expect_error("not finite")
	check_eq(mapper.rebake_region(AABB(Vector3.INF, Vector3.ONE)), ERR_INVALID_PARAMETER)
	check_eq(mapper.rebake_region(AABB(Vector3.ONE * 99, Vector3.ONE)), ERR_PARAMETER_RANGE_ERROR)
	check("outside the map" in mapper.get_bake_message())
	check_eq(mapper.rebake_region(AABB(Vector3.ONE * -1e30, Vector3.ONE * 2e30)), OK)
	mapper.queue_free()
	await frames(3)


func test_each_call_is_answered_with_its_box_whatever_else_changes_the_map():
	var wall = World.box(self, Vector3(0.4, 30, 30))
	var mapper = await baked()
	var answers = World.record(mapper.region_rebaked)
	var corner = AABB(Vector3(5, 0, 5), Vector3.ONE)
	wall.queue_free()
	mapper.rebake_region(MIDDLE)
	mapper.rebake_region(corner)
	mapper.set_blocking_in_box(corner, 0.5)
	check(mapper.is_rebaking())
	await mapper.region_rebaked
	check_eq(value_at(mapper, Vector3.ZERO), 0.0)
	await frames(1)
	check_eq([answers, mapper.is_rebaking()], [[MIDDLE, corner], false])
