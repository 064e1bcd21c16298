extends SceneTree
## Starts 1,000 exact searches at once, at 60 frames a second, and reports how the frames fared.
## Its argument is a .3dmap file, with a .3dscen file beside it.

const SEARCHES := 1000
const GIVE_UP_SECONDS := 300

var _mapper := NavigationMapper3D.new()
var _manager := NavigatorManager.get_singleton()
var _scenarios := []
var _pending := 0
var _wrong := 0


func _initialize():
	var file = OS.get_cmdline_user_args()[0]
	Engine.max_fps = 60
	_mapper.auto_bake = NavigationMapper3D.BAKE_NEVER
	_mapper.data.voxel_size = 1.0
	root.add_child(_mapper)
	_load(file)
	print("%d exact searches on %s, begun in one frame.\n" % [SEARCHES, file.get_file()])
	print("| Limit | Mean load | Frame, 99th | Tick, 99th | All answered in | Peak memory |")
	print("|---|--:|--:|--:|--:|--:|")
	await _run("30% of the frame", GIVE_UP_SECONDS)
	var failed = _pending > 0
	_manager.max_frame_time_usec = 1000
	await _run("1,000 µs, for 20 s", 20)
	_manager.max_frame_time_usec = 0
	_manager.use_threads = true
	await _run("`use_threads`", GIVE_UP_SECONDS)
	if _wrong > 0:
		printerr("%d answers did not have the listed length." % _wrong)
	quit(1 if failed or _pending > 0 or _wrong > 0 else 0)


func _load(file):
	var lines = FileAccess.get_file_as_string(file).strip_edges().split("\n")
	var size = lines[0].trim_prefix("voxel").split_floats(" ", false)
	var blocked = PackedInt32Array(Array(" ".join(lines.slice(1)).split_floats(" ", false)))
	_mapper.bake_from_voxels(Vector3i(size[0], size[1], size[2]), blocked)
	lines = FileAccess.get_file_as_string(file.get_basename() + ".3dscen").strip_edges().split("\n")
	for line in lines.slice(2):
		_scenarios.append(line.split_floats(" ", false))


func _run(title, seconds):
	var settings = NavPathSettings.new()
	settings.agent_radius = 0.0
	settings.grid_type = NavPathSettings.GRID_NORMAL
	settings.heuristic_weight = 1.0
	settings.los_optimization = false
	for _frame in 60:
		await process_frame
	var began = Time.get_ticks_msec()
	_pending = SEARCHES
	for index in SEARCHES:
		var row = _scenarios[index % _scenarios.size()]
		var from = _mapper.voxel_to_world(Vector3i(row[0], row[1], row[2]))
		var to = _mapper.voxel_to_world(Vector3i(row[3], row[4], row[5]))
		var solver = NavPathSolver.new()
		solver.path_ready.connect(_take.bind(row[6]))
		solver.solve(_mapper, from, to, settings)
	var frames = []
	var ticks = []
	var loads = []
	await process_frame
	while _pending > 0 and Time.get_ticks_msec() - began < seconds * 1000:
		await process_frame
		frames.append(_manager.get_frame_time_usec() / 1000.0)
		ticks.append(_manager.get_solver_time_usec() / 1000.0)
		loads.append(_manager.get_compute_load())
	var elapsed = "%.1f s" % ((Time.get_ticks_msec() - began) / 1000.0) if _pending == 0 else "-"
	var mean_load = loads.reduce(func(sum, value): return sum + value, 0.0) / maxi(loads.size(), 1)
	var row = [title, mean_load, _percentile(frames), _percentile(ticks), elapsed, _peak_memory()]
	print("| %s | %.1f%% | %.2f ms | %.2f ms | %s | %s |" % row)
	for solver in _manager.get_solvers():
		solver.cancel()


func _take(result, length):
	if result.code != NavPathResult.CANCELLED:
		_pending -= 1
		_wrong += int(absf(result.length - length) > 0.001)


func _percentile(values):
	values.sort()
	return values[int(values.size() * 0.99)] if values else 0.0


## Of the whole process so far. Godot's own figures leave out what an extension allocates.
func _peak_memory():
	var status = FileAccess.open("/proc/self/status", FileAccess.READ)
	while status and not status.eof_reached():
		var line = status.get_line()
		if line.begins_with("VmHWM"):
			return "%d MB" % (line.to_int() * 1024 / 1000000)
	return "unknown"
