extends "res://support/bake_case.gd"
## A bake lives in its resource: saved, loaded, copied, stale or damaged.

## A sound envelope that claims to hold 2 GiB.
const OVERSIZED := "56584e5601000000a698f1ca010000000000008000"

var _folder := DirAccess.create_temp("voxnav")


func test_a_bake_survives_saving_in_either_form() -> void:
	var data := (await _baked()).data
	data.exclusion_groups = ["props"]
	for file: String in ["map.tres", "map.res"]:
		var loaded: NavigationMapData = _saved_and_loaded(data, file)
		check_eq(loaded.exclusion_groups, data.exclusion_groups)
		check(loaded.is_stale(), "staleness is saved too")
		loaded.exclusion_groups = []
		_check_holds_the_cube(loaded)


func test_a_bake_survives_embedded_in_a_scene() -> void:
	var scene := PackedScene.new()
	scene.pack(await _baked())
	for file: String in ["level.tscn", "level.scn"]:
		var mapper: NavigationMapper3D = _saved_and_loaded(scene, file).instantiate()
		add_child(mapper)
		check(is_blocked(mapper, Vector3(2, 0, 0)))
		_check_holds_the_cube(mapper.data)


func test_a_duplicate_is_independent() -> void:
	var data := (await _baked()).data
	var copy: NavigationMapData = data.duplicate()
	data.clear()
	_check_holds_the_cube(copy)


func test_maps_saved_in_version_1_open() -> void:
	for file: String in ["version_1.tres", "version_1.res"]:
		_check_holds_the_cube(load("res://cases/bake/fixtures/" + file))


func test_each_setting_makes_the_map_stale_until_it_is_put_back() -> void:
	var data := (await _baked()).data
	var changes := {
		size = Vector3(9, 8, 8),
		voxel_size = 0.5,
		probe_size = 0.5,
		collision_mask = 1,
		include_dynamic_bodies = true,
		exclusion_groups = ["props"],
	}
	for property: String in changes:
		var before = data.get(property)
		data.set(property, changes[property])
		check(data.is_baked() and data.is_stale(), property)
		data.set(property, before)
		check(not data.is_stale(), property)


func test_a_voxel_size_that_saving_rounds_is_not_stale() -> void:
	var mapper := add_mapper(Vector3(10, 3.3, 7))
	for voxel_size: float in [0.1, 1.0 / 3.0, 0.7]:
		mapper.data.voxel_size = voxel_size
		await bake(mapper)
		for file: String in ["map.tres", "map.res"]:
			check(not _saved_and_loaded(mapper.data, file).is_stale(), "%s %s" % [voxel_size, file])


func test_clear_drops_the_map_and_keeps_the_settings() -> void:
	var mapper := await _baked()
	mapper.data.clear()
	check(not mapper.is_baked() and not mapper.data.is_stale())
	check(not is_blocked(mapper, Vector3(2, 0, 0)))
	check_eq(mapper.data.size, Vector3(8, 8, 8))
	check(not _saved_and_loaded(mapper.data, "map.res").is_baked())


func test_a_file_that_is_refused_says_why_and_is_saved_again_unchanged() -> void:
	var good := (await _baked()).data.baked_bytes
	var damaged := good.duplicate()
	damaged[30] ^= 1
	var newer := good.duplicate()
	newer[4] = 3
	var files := {
		"checksum": damaged,
		"cut short": good.slice(0, 40),
		"format version 3": newer,
		"unpacks to 2147483648 bytes": OVERSIZED.hex_decode(),
		"is not a VoxNav map": "a level".to_utf8_buffer(),
	}
	for reason: String in files:
		var data := NavigationMapData.new()
		expect_error(reason)
		data.baked_bytes = files[reason]
		for file: String in ["map.tres", "map.res"]:
			expect_error(reason)
			data = _saved_and_loaded(data, file)
			data.voxel_size = 0.5
			check_eq([data.is_baked(), data.baked_bytes], [false, files[reason]], reason)


func test_either_form_opens_from_an_odd_folder_on_a_thread_and_text_with_crlf() -> void:
	_folder.make_dir("mes cartes été")
	for file: String in ["version_1.tres", "version_1.res"]:
		var path := _folder.get_current_dir().path_join("mes cartes été/" + file)
		var bytes := FileAccess.get_file_as_bytes("res://cases/bake/fixtures/" + file)
		if file.ends_with(".tres"):
			bytes = bytes.get_string_from_utf8().replace("\n", "\r\n").to_utf8_buffer()
		FileAccess.open(path, FileAccess.WRITE).store_buffer(bytes)
		var thread := Thread.new()
		thread.start(func(): return load(path).duplicate(true))
		while thread.is_alive():
			await frames(1)
		_check_holds_the_cube(thread.wait_to_finish())


## The scene that the fixtures were baked from, too.
func _baked() -> NavigationMapper3D:
	add_cube(Vector3(2, 0, 0))
	var mapper := add_mapper()
	await bake(mapper)
	return mapper


func _check_holds_the_cube(data: NavigationMapData) -> void:
	var mapper := add_mapper()
	mapper.data = data
	check(data.is_baked() and not data.is_stale())
	check_eq(blocked_count(mapper), CUBE)
	check(
		is_blocked(mapper, Vector3(1.6, -0.4, -0.4)) and is_blocked(mapper, Vector3(2.4, 0.4, 0.4))
	)
	check_eq(mapper.find_path(Vector3(0, 0, 0), Vector3(3.5, 0, 0)).code, NavPathResult.FOUND)


func _saved_and_loaded(resource: Resource, file: String) -> Resource:
	var path := _folder.get_current_dir().path_join(file)
	check_eq(ResourceSaver.save(resource, path), OK)
	return ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE)
