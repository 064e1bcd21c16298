extends "res://test_case.gd"
## Scenes and bakes of format version 1.

const World := preload("res://support/world.gd")
const FIXTURE := "res://cases/bake/fixtures/version_1_level.tscn"
## Saved by commit 994c9af under GodotPhysics, with default settings and its bake in a file.
const RELEASED := "res://cases/bake/fixtures/994c9af_level.tscn"
const RELEASED_SHA256 := "54e2cf61ce5911c3235b6984d2562d7f8087befc9e4ca300728c4061b2376591"


func test_it_opens_whole():
	await _check_whole(load(FIXTURE))


func test_a_released_scene_plays_on_its_saved_bake():
	var level = load(RELEASED).instantiate()
	add_child(level)
	var mapper = level.get_node("Mapper")
	var bakes = World.record(mapper.bake_finished)
	var navigator = level.get_node("Walker/Navigator3D")
	await navigator.navigation_finished
	check(navigator.is_target_reached() and bakes.is_empty())
	check_eq(mapper.data.baked_bytes.hex_encode().sha256_text(), RELEASED_SHA256)
	await physics_frames(1)
	# The two engines keep different points of a convex shape, so only one finds the level unchanged.
	check(is_jolt() or mapper.get_stale_reason().is_empty())


func test_the_instances_of_a_released_scene_have_settings_of_their_own():
	var levels = [load(RELEASED).instantiate(), load(RELEASED).instantiate()]
	levels[0].get_node("Walker/Navigator3D").settings.heuristic_weight = 3
	levels.append(load(RELEASED).instantiate())
	for level in levels.slice(1):
		check_eq(level.get_node("Walker/Navigator3D").settings.heuristic_weight, 1.5)
	for level in levels:
		level.free()


func test_it_opens_with_crlf_from_an_odd_folder_on_a_thread():
	var folder = DirAccess.create_temp("voxnav")
	folder.make_dir("mes niveaux été")
	var path = folder.get_current_dir().path_join("mes niveaux été/level.tscn")
	var text = FileAccess.get_file_as_string(FIXTURE).replace("\n", "\r\n")
	FileAccess.open(path, FileAccess.WRITE).store_string(text)
	# Now and then, load_threaded_request() leaks an object in Godot 4.6.
	var thread = Thread.new()
	thread.start(func(): return load(path))
	while thread.is_alive():
		await frames(1)
	await _check_whole(thread.wait_to_finish())


func _check_whole(scene):
	var level = scene.instantiate()
	add_child(level)
	await physics_frames(2)
	var mapper = level.get_node("Mapper")
	var navigator = level.get_node("Walker/Navigator3D")
	check_eq([mapper.get_stale_reason(), navigator.mapper], ["", mapper])
	var top = Vector3(-4, 2, 0)
	var down = mapper.find_path(top, Vector3(4, 0, 0), navigator.settings)
	check_eq(down.links.map(func(link): return link.type), [NavPathResult.LINK_DROP])
	navigator.target_position = top
	for _frame in 600:
		await physics_frames(1)
		if navigator.is_target_reached():
			break
	check(navigator.is_target_reached(), "the walker climbs the ladder")
