extends SceneTree
## Quits while a task queries a mapper. Its argument is "long", "many" or "unload".

const World := preload("world.gd")

var _mapper
var _is_inside := false


func _initialize():
	await process_frame
	var mode = OS.get_cmdline_user_args()[0]
	if mode == "unload":
		await _unload()
	else:
		World.walled_yard(root)
		_mapper = await World.baked(root, Vector3.ONE * 30)
		# Godot itself aborts if it quits with a lambda in a task, so these are methods.
		WorkerThreadPool.add_task(_search_once if mode == "long" else _search_often)
		while not _is_inside:
			OS.delay_msec(1)
		OS.delay_msec(20)
	print("Quitting.")
	quit()


func _search_once():
	var slow = World.settings({grid_type = NavPathSettings.GRID_NORMAL, heuristic_weight = 0.0})
	_is_inside = true
	_mapper.find_path(Vector3(-9, 2, -9), Vector3(9, 2, -9), slow)


func _search_often():
	var mapper = _mapper
	_is_inside = true
	while is_instance_valid(mapper):
		mapper.find_path(Vector3(-9, 2, -9), Vector3(9, 2, -9))
		if is_instance_valid(mapper):
			mapper.is_reachable(Vector3(-9, 2, -9), Vector3(9, 2, -9))


func _unload():
	await process_frame
	GDExtensionManager.unload_extension("res://addons/voxnav/voxnav.gdextension")
	var closures = root.tree_exiting.get_connections()
	print("Left: %s, %d" % [Performance.get_custom_monitor_names(), closures.size()])
