extends "res://test_case.gd"
## A scene of format version 1, with floors, links and a digest of its level.

const World := preload("res://support/world.gd")
const FIXTURE := "res://cases/bake/fixtures/version_1_level.tscn"


func test_it_opens_whole():
	await _check_whole(load(FIXTURE))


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
