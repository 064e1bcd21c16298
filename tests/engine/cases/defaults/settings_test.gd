extends "res://support/scene_case.gd"
## Whose settings are whose, and that each enum works with all else at its default.

const Land := preload("res://support/land.gd")


func test_built_in_settings_belong_to_the_instance():
	var folder = DirAccess.create_temp("voxnav")
	for form in ["memory", "enemy.tscn", "enemy.scn"]:
		for is_made_by_script in [false, true]:
			var enemy = _enemy(World.settings() if is_made_by_script else null)
			var scene = _packed(enemy)
			if form != "memory":
				var path = folder.get_current_dir().path_join(form)
				ResourceSaver.save(scene, path)
				scene = load(path)
			var copies = [scene.instantiate(), scene.instantiate(), enemy.duplicate()]
			copies.append(copies[0].duplicate())
			for copy in copies:
				add_child(copy)
				check_eq(_settings(copy).agent_radius, 0.75, form)
				_settings(copy).agent_radius = 2
			check_eq(_settings(enemy).agent_radius, 0.75)


func test_a_file_and_what_a_script_hands_out_stay_shared():
	var folder = DirAccess.create_temp("voxnav")
	var path = folder.get_current_dir().path_join("kind.tres")
	ResourceSaver.save(_settings(_enemy(null)), path)
	var shared = load(path)
	var enemy = _enemy(shared)
	for copy in [_packed(enemy).instantiate(), enemy.duplicate()]:
		add_child(copy)
		check_eq(_settings(copy), shared)
	var made = World.settings()
	check_eq([_settings(_enemy(made)), _settings(_enemy(made))], [made, made])


func test_a_mappers_default_settings_belong_to_the_instance_too():
	for mapper in [World.mapper(self), Land.mapper(self)]:
		mapper.default_settings = World.settings()
		for copy in [_packed(mapper).instantiate(), mapper.duplicate()]:
			check(copy.default_settings and copy.default_settings != mapper.default_settings)
			copy.free()


func test_a_follower_arrives_with_any_one_enum_changed():
	ground()
	World.box(self, Vector3(1, 4, 4), Vector3(0, 2, 0))
	var mapper = await World.baked(self, Vector3(24, 12, 24))
	var changes = [
		["settings", "agent_type", [NavPathSettings.AGENT_WALKER]],
		["settings", "grid_type", range(4)],
		["follower", "strategy", range(3)],
		["data", "lod_ratio", [2, 4, 16, 8]],
	]
	for change in changes:
		for value in change[2]:
			var navigator = World.agent(self, Vector3(-5, 0.6, 0))
			var follower = NavFollower3D.new()
			navigator.add_sibling(follower)
			var parts = {settings = navigator.settings, follower = follower, data = mapper.data}
			parts[change[0]].set(change[1], value)
			navigator.target_position = Vector3(5, 0.6, 0)
			await eventually(navigator.get_result)
			await until(navigator.is_target_reached, 10, "%s = %d" % [change[1], value])
			navigator.get_parent().free()


func test_a_height_grid_takes_every_grid_of_open_air():
	var mapper = await Land.baked(self, {height_image = Land.image(9)})
	for grid in [NavPathSettings.GRID_NORMAL, NavPathSettings.GRID_LOW_LOD]:
		var settings = World.settings({grid_type = grid})
		var result = mapper.find_path(Vector3(9, 9, 9), Vector3(900, 9, 900), settings)
		check_eq(result.code, NavPathResult.FOUND)


func _enemy(settings):
	var navigator = World.agent(self, Vector3.ZERO)
	navigator.owner = navigator.get_parent()
	if settings:
		navigator.settings = settings
	navigator.settings.agent_radius = 0.75
	return navigator.get_parent()


func _settings(enemy):
	return enemy.get_node("Navigator3D").settings


func _packed(node):
	var scene = PackedScene.new()
	scene.pack(node)
	return scene
