extends "res://support/scene_case.gd"
## A height grid is saved with its scene, and heeds obstacles and links.

const Land := preload("res://support/land.gd")
const FROM := Vector3(-40, 2, 0)
const TO := Vector3(40, 2, 0)


func plain():
	ground(100)
	var values = {position = Vector3(-50, 0, -50), size = Vector2(100, 100)}
	var mapper = await Land.baked(self, values.merged({samples_per_dimension = 20}))
	await frames(1)
	return mapper


func reloaded(mapper, extension):
	var scene = PackedScene.new()
	scene.pack(mapper)
	var path = "user://heights." + extension
	check_eq(ResourceSaver.save(scene, path), OK)
	return ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE).instantiate()


func test_saved_heights_give_the_same_path_with_no_collider_and_no_bake():
	var hill = World.box(self, Vector3(10, 60, 30))
	var mapper = await plain()
	var path = mapper.find_path(FROM, TO).path
	var copies = ["tscn", "scn"].map(func(it): return reloaded(mapper, it))
	mapper.free()
	hill.free()
	for copy in copies:
		add_child(copy)
		check(copy.is_baked() and path.size() > 2)
		check_eq(copy.find_path(FROM, TO).path, path)
		copy.free()


func test_saved_heights_are_raised_where_the_ground_is_higher_now():
	var mapper = await plain()
	var copy = reloaded(mapper, "tscn")
	mapper.free()
	World.box(self, Vector3(10, 60, 30))
	copy.auto_bake = NavHeightMapper3D.BAKE_IF_MISSING
	expect_warning("saved heights are stale")
	add_child(copy)
	await copy.bake_finished
	check_near(copy.get_cell_height(copy.world_to_cell(Vector3.ZERO)), 30.0, 0.1)


func test_damaged_heights_are_refused_and_kept():
	var bytes = (await plain()).data.baked_bytes
	bytes.resize(bytes.size() / 2)
	var data = NavHeightMapData.new()
	expect_error("NavHeightMapData")
	data.baked_bytes = bytes
	check(not data.is_baked())
	check_eq(data.baked_bytes, bytes)


func test_obstacles_and_links_apply():
	var mapper = await plain()
	var obstacle = NavObstacle3D.new()
	obstacle.size = Vector3(10, 200, 30)
	add_child(obstacle)
	await physics_frames(2)
	var path = mapper.find_path(FROM, TO).path
	World.box(self, obstacle.size)
	await physics_frames(2)
	check(path[-1] == TO and World.first_contact(self, path, World.sphere(0.1)) == -1, str(path))
	var link = NavLink3D.new()
	link.start_position = FROM + Vector3.RIGHT * 5
	link.end_position = TO + Vector3.LEFT * 5
	link.travel_cost = 0.1
	add_child(link)
	check_eq(mapper.find_path(FROM, TO).links.size(), 1)
