extends SceneTree
## Navigators with avoidance chase a moving target among pillars and moving obstacles, at 60 frames
## a second. It reports VoxNav's time in a frame: its own ticks, and the script's calls to it.

const World := preload("res://support/world.gd")
const SIZE := Vector3(100, 24, 100)
const OBSTACLES := 50
const SPEED := 5.0
const WARM_UP_TICKS := 120
const TICKS := 900
const FRAME_USEC := 1000000.0 / 60.0

var _manager := NavigatorManager.get_singleton()
var _random := RandomNumberGenerator.new()
var _target: Node3D
var _obstacles := []
var _navigators := []
var _time := 0.0
var _call_usec := 0
var _answers := 0
var _wait_usec := 0


func _initialize():
	await process_frame
	Engine.max_fps = 60
	# A frame then has one physics tick, however slow it is.
	Engine.max_physics_steps_per_frame = 1
	print("| Navigators | Budget | Ticks | Calls | Both | Of a frame | 99th | Paths/s | Wait |")
	print("|--:|---|--:|--:|--:|--:|--:|--:|--:|")
	await _run(1000, "default")
	_manager.dynamic_load_balancing = false
	var few = await _run(100, "none")
	var many = await _run(1000, "none")
	print("\nTen times the agents cost %.1f times as much." % (many / few))
	quit()


func _run(count, budget):
	var level = Node3D.new()
	root.add_child(level)
	await _build(level, count)
	var ticks = 0.0
	var calls = 0.0
	var totals = []
	for tick in WARM_UP_TICKS + TICKS:
		await physics_frame
		if tick == WARM_UP_TICKS:
			_answers = 0
			_wait_usec = 0
		if tick >= WARM_UP_TICKS:
			ticks += _manager.get_solver_time_usec() / float(TICKS)
			calls += _call_usec / float(TICKS)
			totals.append(_manager.get_solver_time_usec() + _call_usec)
		_step()
	totals.sort()
	var row = [count, budget, ticks / 1000.0, calls / 1000.0, (ticks + calls) / 1000.0]
	row += [100.0 * (ticks + calls) / FRAME_USEC, totals[TICKS * 99 / 100] / 1000.0]
	row += [_answers * 60.0 / TICKS, _wait_usec / 1000.0 / maxi(_answers, 1)]
	print("| %d | %s | %.2f ms | %.2f ms | %.2f ms | %.1f%% | %.2f ms | %d | %.0f ms |" % row)
	level.free()
	return ticks + calls


func _build(level, count):
	_random.seed = 1
	_time = 0.0
	for index in 16:
		var at = Vector3(index % 4 - 1.5, 0, (index >> 2) - 1.5) * 22.0
		World.box(level, Vector3(3, SIZE.y, 3), at)
	await World.baked(level, SIZE, 0.5)
	_target = Node3D.new()
	level.add_child(_target)
	_obstacles.clear()
	for index in OBSTACLES:
		var obstacle = NavObstacle3D.new()
		obstacle.size = Vector3.ONE * 2.0
		level.add_child(obstacle)
		_obstacles.append([obstacle, _anywhere()])
	_navigators.clear()
	for index in count:
		var body = Node3D.new()
		var navigator = Navigator3D.new()
		body.position = _anywhere()
		navigator.avoidance_enabled = true
		navigator.target_node = _target
		navigator.velocity_computed.connect(func(safe): body.position += safe / 60.0)
		navigator.path_ready.connect(_count)
		body.add_child(navigator)
		level.add_child(body)
		_navigators.append([navigator, body])


func _anywhere():
	var unit = Vector3(_random.randf(), _random.randf(), _random.randf())
	return (unit - Vector3.ONE * 0.5) * SIZE * 0.9


func _count(result):
	_answers += 1
	_wait_usec += result.elapsed_usec


## The target circles at 4 m/s, and each obstacle at 2 m/s.
func _step():
	_time += 1.0 / 60.0
	_target.position = Vector3(22, 0, 0).rotated(Vector3.UP, _time * 4.0 / 22.0)
	for pair in _obstacles:
		pair[0].position = pair[1] + Vector3(4, 0, 0).rotated(Vector3.UP, _time / 2.0 + pair[1].x)
	var began = Time.get_ticks_usec()
	for pair in _navigators:
		var navigator: Navigator3D = pair[0]
		if not navigator.is_navigation_finished():
			var body: Node3D = pair[1]
			var next := navigator.get_next_path_position()
			navigator.velocity = body.position.direction_to(next) * SPEED
	_call_usec = Time.get_ticks_usec() - began
