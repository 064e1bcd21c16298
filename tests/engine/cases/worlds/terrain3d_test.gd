extends "res://support/scene_case.gd"
## Both mappers bake all of a Terrain3D node, which has no colliders here.

const Land := preload("res://support/land.gd")
const Terrain := preload("res://support/terrain3d.gd")
const PIT := Vector2(-20, 20)

var terrain := Terrain.new()


func height_at(x, z):
	return NAN if PIT.distance_to(Vector2(x, z)) < 3 else 2 * sin(x / 9) + 0.1 * z


func on_ground(x, z):
	return Vector3(x, height_at(x, z), z)


func build():
	terrain.vertex_spacing = 0.5
	for location in [Vector2i(-1, 0), Vector2i(0, 0)]:
		terrain.sculpt(location, height_at)
	add_child(terrain)


func check_voxels(mapper):
	var result = mapper.find_path(on_ground(-28.0, 20.0), on_ground(28.0, 20.0), World.walker())
	check_eq(result.code, NavPathResult.FOUND, result.description)
	for point in result.path:
		check_near(point.y, height_at(point.x, point.z), 0.3)
	check(mapper.cast(Vector3(PIT.x, 9, PIT.y), Vector3(PIT.x, -2, PIT.y)).is_empty(), "the hole")


func test_a_voxel_map_has_every_region_and_hole():
	build()
	check_voxels(await default_mapper())


func test_a_stream_has_it_and_follows_its_sculpting():
	build()
	var mapper = NavigationMapper3D.new()
	mapper.streaming = true
	var anchor = NavBakeAnchor3D.new()
	anchor.radius = 36
	[anchor, mapper].map(add_child)
	await mapper.bake_finished
	check_voxels(mapper)
	terrain.sculpt(Vector2i.ZERO, func(_x, _z): return 10.1)
	await eventually(is_blocked.bind(mapper, Vector3(9, 10.05, 9)))


func test_a_height_grid_has_it():
	build()
	var mapper = await Land.baked(self, {position = Vector3(-32, 0, 0), size = Vector2(64, 32)})
	for point in [on_ground(-28.0, 5.0), on_ground(14.0, 30.0)]:
		check_near(mapper.get_cell_height(mapper.world_to_cell(point)), point.y, 0.4)


func test_a_terrain_on_another_layer_is_left_out():
	terrain.collision_layer = 2
	build()
	ground(4)
	var mapper = await World.baked_with(self, {collision_mask = 1})
	check(not is_blocked(mapper, on_ground(9.0, 5.0)))
